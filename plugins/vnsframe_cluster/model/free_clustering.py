"""Centres that may stand anywhere: k-means."""

from __future__ import annotations

from typing import Any, Self

import numpy as np

from vnsframe import InputError, Objective
from vnsframe_cluster.engine.kernels.hartigan import Clusters, move_centres
from vnsframe_cluster.engine.layout import Charge
from vnsframe_cluster.engine.state import State, assigned_state
from vnsframe_cluster.model import validation
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.free_drafts import FreeDraft
from vnsframe_cluster.model.metric import Metric
from vnsframe_cluster.model.row_drafts import RowFreeDraft
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.space import Space, build_space
from vnsframe_cluster.model.transform import Transform

MOST_CENTRE_CELLS = 2**27
"""A search holds several copies of the centres, each of up to a gigabyte at this size."""


def check_centre_cells(cells: int) -> None:
    if cells > MOST_CENTRE_CELLS:
        raise InputError(
            f"Means are dense, so these would have {cells:,} cells, and the limit is {MOST_CENTRE_CELLS:,}. "
            "Use fewer clusters or columns, or medoids."
        )


class FreeClustering(Clustering):
    """A solution's centres are rows of coordinates. The space's costs are squares, and its sites are the clients."""

    transform = Transform(power=2)
    _drafts = FreeDraft, RowFreeDraft
    _free = True

    @staticmethod
    def _space_of(data: Any, metric: Metric, weights: Any) -> Space:
        return build_space(data, metric, weights=weights, free=True)

    def prepare(self) -> None:
        super().prepare()
        check_centre_cells(self.n_clusters * self.space.clients.shape[1])

    def restrict(
        self, clients: np.ndarray, sites: np.ndarray, weights: np.ndarray | None = None, n_clusters: int | None = None
    ) -> Self:
        weights = self.space.weights[clients] if weights is None else weights
        return self.with_space(self.space.restrict(clients, clients, weights), n_clusters)

    def solution(self, centres: Any) -> Solution:
        """The solution with centres at these coordinates."""
        centres = np.array(validation.as_dense(validation.as_rows(centres)), float, order="C")
        shape = (self.n_clusters, self.space.clients.shape[1])
        if centres.shape != shape:
            raise InputError(
                f"The centres must be {shape[0]} rows of {shape[1]} numbers; their shape is {centres.shape}."
            )
        if validation.has_missing(centres):
            raise InputError(f"Centre {np.isnan(centres).any(axis=1).argmax()} (from 0) has a missing value (NaN).")
        return Solution(self, self._allowed(centres))

    def as_centres(self, given: Any) -> np.ndarray:
        if np.ndim(given) != 1:
            return self._allowed(validation.as_dense(validation.as_rows(given)).astype(float, copy=False))
        rows = self.space.clients[validation.as_sites(given, len(self.space.eligible), "centres")]
        return self._allowed(validation.as_dense(rows).astype(float, copy=False))

    def _allowed(self, centres: np.ndarray) -> np.ndarray:
        """Spherical centres are unit vectors. Those that are so to within float32 stay exactly as they are."""
        if not self.space.metric.directional:
            return centres
        lengths = np.sqrt(np.einsum("ij,ij->i", centres, centres))[:, None]
        if (off := np.abs(lengths - 1) > 1e-7).any():
            centres = centres / np.where(off & (lengths > 0), lengths, 1.0)
            centres[lengths[:, 0] == 0, 0] = 1.0  # Any direction is as good as another.
        return centres

    def centre_values(self, centres: np.ndarray) -> Any:
        return centres

    def between(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return self.as_distances(self.space.metric.pairwise(sources, targets))

    def on_sites(self, solution: Solution) -> Solution:
        return self.solution(self.space.clients[self.space.nearest_sites(solution.centres)])

    def renumbered(self, centres: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        return centres

    def descended(self, objective: Objective[Solution] | None) -> Transform:
        return self.transform

    def as_distances(self, costs: np.ndarray) -> np.ndarray:
        return np.sqrt(costs)

    def distance(self, a: Solution, b: Solution) -> float:
        matched = np.unique(self.assign(b.centres, a.centres)[0])
        return 1 - len(matched) / self.n_clusters

    def describe(self, solution: Solution) -> dict[str, Any]:
        return {**super().describe(solution), "centres": solution.centres.tolist()}

    def restore(self, described: Any) -> Solution:
        return self.solution(described["centres"])

    def _charge(self, transform: Transform) -> Charge:
        return self.space._layout.charge()

    def _state(self, centres: np.ndarray, transform: Transform, threads: int) -> State:
        layout: Any = self.space._laid_out(threads)
        metric: Any = self.space.metric
        k, places = len(centres), layout.places(metric.coordinates(centres))
        state = assigned_state(layout, self._charge(transform), np.full(k, -1, np.int32), places, 0, threads)
        if not self.space.is_streamed:
            sums = np.zeros(centres.shape), np.zeros(k), np.zeros(k, int)
            state.clusters = Clusters(*sums, centres.copy(), places, np.full(k, -1))
            state.workspace.call(move_centres, state.cover, layout.frame, state.clusters, np.empty(0, np.int64))
        return state
