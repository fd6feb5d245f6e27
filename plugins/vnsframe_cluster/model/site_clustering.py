"""Centres that are sites: k-medoids and p-median."""

from __future__ import annotations

from typing import Any, Self

import numpy as np

from vnsframe import InputError, Objective
from vnsframe_cluster.engine.layout import Charge
from vnsframe_cluster.engine.state import State, assigned_state
from vnsframe_cluster.model import validation
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.row_drafts import RowSiteDraft
from vnsframe_cluster.model.site_drafts import SiteDraft
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.sums import ClientSum
from vnsframe_cluster.model.transform import Transform


class SiteClustering(Clustering):
    """A solution's centres are site numbers, with the fixed ones first."""

    transform = Transform()
    _drafts = SiteDraft, RowSiteDraft

    @property
    def opening_costs(self) -> np.ndarray | None:
        """[site]: what a subclass charges for opening it. An `Allocation` then counts that in its cost."""
        return None

    def restrict(
        self, clients: np.ndarray, sites: np.ndarray, weights: np.ndarray | None = None, n_clusters: int | None = None
    ) -> Self:
        space = self.space.restrict(clients, sites, self.space.weights[clients] if weights is None else weights)
        return self.with_space(space, n_clusters, np.flatnonzero(np.isin(sites, self.fixed)).tolist())

    def solution(self, centres: Any) -> Solution:
        """The solution with these sites open. The fixed ones need not be listed."""
        sites = self.as_centres(centres)
        if not (eligible := self.space.eligible[sites]).all():
            raise InputError(
                f"Site {sites[eligible.argmin()]} may not be a centre: it is not eligible, or lacks too many values."
            )
        if len(sites) != self.n_clusters:
            raise InputError(f"There must be {self.n_clusters} centres, any fixed sites included; got {len(sites)}.")
        return Solution(self, sites)

    def as_centres(self, given: Any) -> np.ndarray:
        sites = validation.as_sites(given, len(self.space.eligible), "centres").astype(np.intp)
        return np.concatenate([self.fixed, sites[~np.isin(sites, self.fixed)]]) if self.fixed else sites

    def centre_values(self, centres: np.ndarray) -> Any:
        return self.space.sites[centres]

    def between(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return self.space.between(sources, targets)

    def on_sites(self, solution: Solution) -> Solution:
        return solution

    def renumbered(self, centres: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        return numbers[centres]

    def descended(self, objective: Objective[Solution] | None) -> Transform:
        return objective.transform if isinstance(objective, ClientSum) else self.transform

    def distance(self, a: Solution, b: Solution) -> float:
        return float(np.isin(a.centres, b.centres, invert=True).mean())

    def describe(self, solution: Solution) -> dict[str, Any]:
        unreached = {"unreached": solution.unreached.tolist()} if self.space.unreachable else {}
        return {**super().describe(solution), "medoid_indices": solution.centres.tolist(), **unreached}

    def restore(self, described: Any) -> Solution:
        return self.solution(described["medoid_indices"])

    def _charge(self, transform: Transform) -> Charge:
        return self.space._layout.charge(transform.power == 2, transform.cap, transform.threshold)

    def _state(self, centres: np.ndarray, transform: Transform, threads: int) -> State:
        layout: Any = self.space._laid_out(threads)
        places = layout.site_places(centres) if self.space.is_streamed else layout.source.known[centres]
        return assigned_state(layout, self._charge(transform), centres.astype(np.int32), places, self.n_fixed, threads)
