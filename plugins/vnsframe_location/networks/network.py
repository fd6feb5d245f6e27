"""Places on a road network."""

from __future__ import annotations

import functools
import os
import warnings
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe.output import counted, listed
from vnsframe_cluster import TableOptions
from vnsframe_location.amounts import as_amounts
from vnsframe_location.gis.layer_options import LayerOptions
from vnsframe_location.networks.road_search import hubs
from vnsframe_location.places import MOST_CELLS, Places
from vnsframe_location.units import unit_named

if TYPE_CHECKING:  # They need pandas and SciPy, which a command that only lists this plugin should not wait for.
    from vnsframe_location.networks.road_areas import RoadArea
    from vnsframe_location.networks.roads import Roads
    from vnsframe_location.networks.spots import Spots

FOR_ANY_FILE = ("decimal", "encoding", "missing")
FOR_ONE_FILE = ("sep", "header", "sheet")
"""These describe the clients' file or, if they have none, the edge list."""
FOR_POINTS = ("ignore", "categorical", "column_weights", "label", "scale", "long")
SHORTLIST_CELLS, FEWEST_LISTED = 25_000_000, 100
"""How many costs a shortlist is made for, and its least length. A longer one gives better sites, later."""


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class Network(Places, LayerOptions, TableOptions):
    """Clients and sites at the nodes of a road network. A trip costs the length of its shortest path."""

    graph: Any = attrs.field(kw_only=False, metadata={"path": True})
    """A GIS layer of lines, an edge list or GraphML; in Python, also a NetworkX graph or a SciPy sparse matrix."""
    network_layer: str | None = None
    """The layer of a GIS file that holds the roads, if it has several."""
    clients: Any = attrs.field(default=None, metadata={"path": True})
    """Names of nodes, pairs of coordinates, or a table or GIS layer that has either. The default is every node."""
    sites: Any = attrs.field(default=None, metadata={"path": True})
    """The candidates, given likewise. The default is the clients themselves."""
    eligible: Any = None
    """For each site, whether it may be opened."""
    length: str | int | None = None
    """The column that a trip adds up, such as minutes. The default is a line's length, `length`, or the only one."""
    ends: str | None = None
    """An edge list's two columns of nodes, as in `from,to`. The default is found from their names."""
    directed: bool | None = None
    """Whether each edge runs one way. By default a graph or a matrix says, and an edge list's run both ways."""
    outward: bool = False
    """Whether trips run from the site to the client, as an ambulance's do."""
    nodes: Any = attrs.field(default=None, metadata={"path": True})
    """A table of the nodes with their coordinates and any other columns, such as people."""
    node: str | int | None = None
    """The column of the clients and of the sites that names their nodes. The default is one called `node`."""
    largest_part: bool = False
    """Whether to keep only the largest part of the network in which every node reaches every other."""

    __eq__, __hash__ = object.__eq__, object.__hash__

    @functools.cached_property
    def roads(self) -> Roads:
        from vnsframe_location.networks.road_sources import read_roads

        own = () if isinstance(self.clients, str | os.PathLike) else FOR_ONE_FILE
        keys = {name: getattr(self, name) for name in ("length", "directed", "ends", "nodes", "crs")}
        roads = read_roads(self.graph, self._options(*own), layer=self.network_layer, **keys)
        return roads.largest_part() if self.largest_part else roads

    @functools.cached_property
    def client_spots(self) -> Spots:
        from vnsframe_location.networks.spots import Spots, find_spots

        roads, options = self.roads, self._options("columns", *FOR_ONE_FILE)
        if self.clients is None:
            source = self.graph if self.nodes is None else self.nodes
            return Spots(nodes=np.arange(len(roads)), names=roads.names, table=roads.table, source=source)
        return find_spots(roads, self.clients, "client", options, self.node, self.layer, self.crs)

    @functools.cached_property
    def site_spots(self) -> Spots:
        from vnsframe_location.networks.spots import find_spots

        if self.sites is None:
            return self.client_spots
        options = attrs.evolve(self._options("columns"), sheet=self.sites_sheet)
        return find_spots(self.roads, self.sites, "site", options, self.node, self.sites_layer, self.crs)

    @functools.cached_property
    def area(self) -> RoadArea:  # type: ignore[override]
        from vnsframe_location.networks.road_areas import RoadArea
        from vnsframe_location.networks.routes import Routes

        self._refuse_unused()
        clients, sites = self.client_spots, self.site_spots
        weights = self._amounts(self.weight if self.weights is None else self.weights, "weight", clients, 0)
        if weights is not None and not weights.any():
            raise InputError("No client has any weight.")
        fixed = self.fixed_sites(len(sites.nodes), sites.called, sites.table)
        area = RoadArea(
            weights=np.ones(len(clients.nodes)) if weights is None else weights,
            eligible=self._eligible(fixed),
            fixed=fixed,
            demand=self._amounts(self.demand, "demand", clients),
            capacity=self._amounts(self.capacity, "capacity", sites, np.inf),
            opening_costs=self._amounts(self.opening_costs, "opening cost", sites),
            routes=Routes(self.roads.directed_arcs(self.outward), clients.nodes, sites.nodes),
            names=(clients.names, sites.names),
        )
        for caution in self._cautions(area.weights):
            warnings.warn(caution, stacklevel=1)
        return area

    @functools.cached_property
    def shortlist(self) -> np.ndarray:  # type: ignore[override]
        """Where all would be too many: the hubs of the network, which are the centres of quick medians."""
        area, room = self.area, SHORTLIST_CELLS // len(self.area.weights)
        if len(area.weights) * len(area.eligible) <= MOST_CELLS:
            return super().shortlist
        return hubs(self, max(room, FEWEST_LISTED))

    @property
    def notes(self) -> list[str]:
        """How everything was read, in sentences."""
        notes, arcs = list(self.roads.notes), self.roads.arcs
        if (arcs != arcs.T).nnz:
            notes.append(f"Trips run from the {'site to the client' if self.outward else 'client to the site'}.")
        notes += [note for spots, what in self._spots for note in spots.notes(what)]
        if self.limits and len(self.shortlist) < (n_sites := self.area.eligible.sum()):
            notes.append(f"To keep the limits, only {len(self.shortlist):,} hubs of the {n_sites:,} sites were tried.")
        return notes

    @property
    def cautions(self) -> list[str]:
        """What may not have been meant, in sentences. Each was a warning too."""
        return self._cautions(self.area.weights)

    @property
    def unit(self) -> str:
        return self.roads.unit or unit_named(self.roads.length)

    def _cautions(self, weights: np.ndarray) -> list[str]:
        far = [caution for spots, what in self._spots for caution in spots.cautions(what)]
        return [*self.roads.cautions, *far, *self._on_cut_off(weights)]

    def _on_cut_off(self, weights: np.ndarray) -> list[str]:
        parts, clients = self.roads.parts, self.client_spots
        if not len(cut_off := np.flatnonzero(self.roads.cut_off(self.outward)[clients.nodes] & (weights > 0))):
            return []
        n_parts = len(np.unique(parts[clients.nodes[cut_off]]))
        return [
            f"The largest part of the network cannot serve {counted(len(cut_off), 'client')} in "
            f"{counted(n_parts, 'other part')}: {listed(clients.called(cut_off), 5)}. Reaching them comes first, so "
            "they may take sites of their own. To use the largest part alone, say `largest_part=True`."
        ]

    @property
    def _spots(self) -> list[tuple[Spots, str]]:
        return [(self.client_spots, "client"), (self.site_spots, "site")][: 1 + (self.sites is not None)]

    def _options(self, *names: str) -> TableOptions:
        return TableOptions(**{name: getattr(self, name) for name in (*FOR_ANY_FILE, *names)})

    def _refuse_unused(self) -> None:
        if self.weights is not None and self.weight is not None:
            raise InputError("Give `weights` or `weight`, not both.")
        for name in FOR_POINTS:
            if getattr(self, name) not in (getattr(TableOptions(), name), []):
                raise InputError(f"Trips on a network follow its roads, so `{name}` cannot apply.")
        for layer, source in (("layer", "clients"), ("sites_layer", "sites")):
            if getattr(self, layer) is not None and getattr(self, source) is None:
                raise InputError(f"`{layer}` is a layer of the file of {source}, which is not given.")
        if self.clients is None and self.sites is None and (self.node is not None or self.columns):
            raise InputError("`node` and `columns` say where the clients or the sites are, and none are given.")

    def _amounts(self, given: Any, what: str, spots: Spots, unnamed: float = np.nan) -> np.ndarray | None:
        from vnsframe_cluster import naming

        if isinstance(given, str):
            if spots.table is None:
                raise InputError(f"There is no table to take the {what} '{given}' from. Give one, or give `nodes`.")
            with naming(spots.source):
                given = spots.table.values(spots.table.find_one(given) or 0)
        return as_amounts(given, what, len(spots.nodes), spots.called, unnamed)

    def _eligible(self, fixed: tuple[int, ...]) -> np.ndarray:
        count = len(self.site_spots.nodes)
        given = np.full(count, True) if self.eligible is None else np.array(self.eligible, object)
        if given.shape != (count,) or not all(isinstance(one, bool | np.bool_) for one in given):
            raise InputError(f"`eligible` must be true or false for each of the {count:,} sites.")
        return given.astype(bool) | np.isin(np.arange(count), fixed)
