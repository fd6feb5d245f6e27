"""The arrays of clients and sites that stand on a network."""

from __future__ import annotations

import functools

import attrs
import numpy as np
from scipy.sparse import csgraph

from vnsframe_cluster import Pairs
from vnsframe_location.networks.contraction import contracted
from vnsframe_location.networks.kernels.service import NONE, Layout
from vnsframe_location.networks.road_sitings import RoadSiting
from vnsframe_location.networks.routes import Routes
from vnsframe_location.places import Area

COARSEST = 10
"""A coarse network has about one node for so many. With fewer, its best sites say less of the whole's."""


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class RoadArea(Area):
    routes: Routes
    names: tuple[np.ndarray, np.ndarray]
    """Of the clients, and of the sites."""

    def costs(self, sites: np.ndarray, clients: np.ndarray | None = None) -> np.ndarray:
        return self.routes.costs(sites, np.arange(len(self.weights)) if clients is None else clients)

    def within(self, radius: float, clients: np.ndarray) -> Pairs:
        return self.routes.within(radius, clients, np.flatnonzero(self.eligible))

    def siting(self, sites: np.ndarray) -> RoadSiting:
        return RoadSiting(self, np.asarray(sites, np.intp))

    def client_names(self, clients: np.ndarray) -> list[str]:
        return self.names[0][clients].tolist()

    def site_names(self, sites: np.ndarray) -> list[str]:
        return self.names[1][sites].tolist()

    def coarse(self, sites: np.ndarray) -> RoadArea:
        """The area on the main junctions, each of which stands for the clients around it.

        Its sites have the same numbers, but only these, the fixed ones and those on the junctions are eligible.
        """
        routes = self.routes
        arcs, junctions = contracted(
            routes.outward, routes.site_nodes[self.with_fixed(sites)], routes.n_nodes // COARSEST
        )
        numbers = np.full(routes.n_nodes, -1)
        numbers[junctions] = range(len(junctions))
        _, _, nearest = csgraph.dijkstra(routes.outward, False, junctions, return_predecessors=True, min_only=True)
        served = nearest[routes.client_nodes] >= 0
        site_nodes = numbers[routes.site_nodes]
        return attrs.evolve(
            self,
            weights=np.bincount(numbers[nearest[routes.client_nodes[served]]], self.weights[served], len(junctions)),
            eligible=self.eligible & (site_nodes >= 0),
            routes=Routes(arcs, np.arange(len(junctions)), np.maximum(site_nodes, 0)),
        )

    @functools.cached_property
    def charges(self) -> np.ndarray:
        """[site]: its opening cost, or 0."""
        return np.zeros(len(self.eligible)) if self.opening_costs is None else np.array(self.opening_costs)

    @functools.cached_property
    def handiest(self) -> np.ndarray:
        """[node]: the eligible site nearest to it, the cheapest in a tie; or NONE if it reaches none."""
        sites = np.flatnonzero(self.eligible)
        sites = sites[np.argsort(self.charges[sites], kind="stable")]
        return np.append(sites, NONE)[self.routes.nearest(self.routes.site_nodes[sites])[0]]

    @functools.cached_property
    def layout(self) -> Layout:
        """A client that reaches no site at all has no weight here, or it would draw every jump to itself."""
        weights = np.bincount(self.routes.client_nodes, self.weights, self.routes.n_nodes) * (self.handiest != NONE)
        return self.routes.layout(weights, np.flatnonzero(self.eligible), len(self.fixed), float(self.charges.sum()))
