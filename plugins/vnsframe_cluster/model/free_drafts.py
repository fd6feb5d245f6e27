"""Drafts whose centres may stand anywhere."""

from __future__ import annotations

from typing import Any

import numpy as np

from vnsframe_cluster.engine.kernels import hartigan, ward
from vnsframe_cluster.engine.workspace import WORK
from vnsframe_cluster.model.drafts import Draft
from vnsframe_cluster.model.solutions import Solution

PASSES_IN_A_ROUND = 32
"""About how many of Hartigan's passes take the time of one round. So a pass is worth that share of a round's gain."""


class FreeDraft(Draft):
    """Beside what every draft has, it keeps each cluster's sums, for Lloyd's and Hartigan's steps."""

    @property
    def centres(self) -> np.ndarray:
        return self._clusters.centres.copy()

    @property
    def places(self) -> np.ndarray:
        return self._clusters.places.copy()

    def adopt(self, other: Solution, slots: np.ndarray) -> None:
        layout: Any = self._state.layout
        slots, cover = np.array(slots, np.int64), self._own().cover
        self._clusters.centres[slots] = other.centres[slots]
        self._clusters.places[slots] = layout.places(other.centres[slots])
        self._workspace.call(hartigan.move_centres, cover, self._frame, self._clusters, slots)

    def recentre(self, sites: np.ndarray) -> None:
        self.refine(passes=0)

    def refine(self, passes: int, tolerance: float = 0.0, hope: float = 0.0) -> bool:
        """One round of the searcher `hartigan`, with its parameters. Returns whether it gained enough for another."""
        before = self.cost
        if before == 0 or self._expired():
            return False
        enough = max(tolerance * before / self.problem.n_clusters, hope * max(0.0, before - self.to_beat))
        self._round(int(passes), enough, (passes, tolerance, hope))
        return before - self.cost > enough

    def merged(self, count: int, passes: int = 0) -> np.ndarray:
        """So many centres, from merging the cheapest pairs of clusters by Ward's rule, after passes of Hartigan's."""
        state = ward.new_merging(*self._to_merge(passes))
        merges = max(0, len(state.centres) - max(count, 1))
        while merges and not self._expired():
            merges = ward.merge_cheapest(state, merges, 1 + WORK // state.columns.size)
        return self.problem.as_centres(state.centres[np.sort(np.argsort(-state.mass, kind="stable")[:count])])

    def _round(self, passes: int, enough: float, marks: object) -> None:
        cover, uniform = self._own(marks).cover, self._run.rng.random() if self._run else 0.5
        limits = passes, enough / self._unit / PASSES_IN_A_ROUND
        self._workspace.call(hartigan.refine, cover, self._frame, self._clusters, *limits, uniform)

    def _to_merge(self, passes: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The centres, their places and their masses."""
        if passes:
            self.refine(passes)
        return self.centres, self.places, self._clusters.mass

    @property
    def _clusters(self) -> Any:
        return self._state.clusters

    @property
    def _frame(self) -> hartigan.Frame:
        layout: Any = self._state.layout
        return layout.frame

    def _means(self) -> np.ndarray:
        means, clusters = self.places, self._clusters
        held = clusters.size > 0
        means[held] = clusters.sums[held] / clusters.mass[held, None] * self._frame.scale
        return means

    def _move(self, slot: int, site: int) -> None:
        cover, clusters = self._own().cover, self._clusters
        clusters.centres[slot], clusters.places[slot] = self._frame.rows[site], self._workspace.source.points[site]
        self._workspace.call(hartigan.move_centres, cover, self._frame, clusters, np.array([slot], np.int64))
