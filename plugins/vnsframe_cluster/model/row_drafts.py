"""Drafts on a streamed space. They price moves as any draft does, but to make one they assign all clients anew."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from vnsframe_cluster.engine import row_descents
from vnsframe_cluster.engine.kernels import norms
from vnsframe_cluster.engine.kernels.middles import OVERSHOOT
from vnsframe_cluster.engine.row_layout import RowLayout
from vnsframe_cluster.model.drafts import Draft
from vnsframe_cluster.model.free_drafts import FreeDraft
from vnsframe_cluster.model.site_drafts import SiteDraft
from vnsframe_cluster.model.solutions import Solution

WORTH_A_PASS = 0.05
"""Centres stay put if moving them saves their clusters less than this share of what a round must gain."""


class _RowDraft(Draft):
    """It never changes a state, so it always stands for a solution."""

    @property
    def centres(self) -> np.ndarray:
        return self.freeze().centres.copy()

    @property
    def places(self) -> np.ndarray:
        return self._as_places(self.freeze().centre_values)

    @property
    def _layout(self) -> RowLayout:
        layout: Any = self._state.layout
        return layout

    def _as_places(self, values: np.ndarray) -> np.ndarray:
        return self._layout.places(self._as_points(values))

    def _as_points(self, values: np.ndarray) -> np.ndarray:
        metric: Any = self.problem.space.metric
        return metric.coordinates(values)

    def adopt(self, other: Solution, slots: np.ndarray) -> None:
        centres = self.centres
        slots = slots[~np.isin(other.centres[slots], centres)] if centres.ndim == 1 else slots
        centres[slots] = other.centres[slots]
        self._rebuild(centres)

    def _move(self, slot: int, site: int) -> None:
        centres = self.centres
        centres[slot] = self.problem.as_centres([site])[-1]
        self._rebuild(centres)

    def _is_settled(self, descent: object, enough: float) -> bool:
        """Whether the last round was one of this descent, and gained too little for another."""
        last: Any = self._state.settled_by
        return last is not None and last[0] == descent and last[1] <= enough

    def _middles(self, weights: np.ndarray, passes: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The clusters' means and masses, after so many passes of Hartigan's moves. An empty one keeps its centre."""
        layout, cover = self._layout, self._state.cover
        totals = row_descents.cluster_totals(layout, cover, weights, self._threads)
        if passes:
            row_descents.move_rows(layout, cover, totals, passes, self._threads)
        means, mass = totals.sums, totals.mass
        divisors = np.sqrt(np.einsum("ij,ij->i", means, means)) if layout.unit_rows else mass
        means /= np.where(divisors > 0, divisors, 1.0)[:, None]
        if (origin := totals.origin + layout.shift[: means.shape[1]]).any():
            means += origin
        means[divisors <= 0] = self.freeze().centre_values[divisors <= 0]
        return means, np.where(divisors > 0, mass, 0.0)

    def _means(self) -> np.ndarray:
        return self._as_places(self._middles(self._layout.source.weights)[0])

    def _near(self, points: np.ndarray, count: int, allowed: np.ndarray) -> np.ndarray:
        def nearest(sites: np.ndarray, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            best = (
                np.argsort(distances, axis=1, kind="stable")[:, :count] if count > 1 else distances.argmin(1)[:, None]
            )
            return np.take_along_axis(sites, best, axis=1), np.take_along_axis(distances, best, axis=1)

        def of_block(start: int, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            places = np.flatnonzero(allowed[start : start + distances.shape[1]])
            if not len(places):
                return np.empty((len(points), 0), int), distances[:, :0]
            return nearest(np.broadcast_to(start + places, (len(points), len(places))), distances[:, places])

        found = np.full((len(points), max(count, 0)), -1, np.int32)
        if found.size and allowed.any():
            blocks = self._layout.measure(points, of_block, self._threads)
            sites = nearest(*map(np.hstack, zip(*blocks, strict=True)))[0]
            found[:, : sites.shape[1]] = sites
        return found


class RowFreeDraft(_RowDraft, FreeDraft):
    """A round is one pass to add up the clusters, Hartigan's moves row by row, and one pass to assign the rows."""

    def _round(self, passes: int, enough: float, marks: object) -> None:
        if self._is_settled(passes, enough):
            return
        before, (centres, mass) = self.freeze(), self._middles(self._layout.source.weights, passes)
        cost, empty = self.cost, np.flatnonzero(mass == 0)
        if len(empty):
            rng = self._run.rng if self._run else np.random.default_rng(0)
            drawn = np.unique(self._workspace.draw(self._state.cover, rng.random(len(empty))))
            centres[empty[: len(drawn)]] = self.problem.as_centres(drawn)
        if self.problem.space.clients.dtype == np.float32:
            centres[:] = centres.astype(np.float32)
        moves = centres - before.centres
        if len(empty) or np.einsum("i,ij,ij->", mass, moves, moves) > WORTH_A_PASS * enough:
            self._begin(Solution(self.problem, centres))
        if self.cost > cost * (1 + 1e-6):
            self._begin(before)
        self._state.settled_by = passes, cost - self.cost

    def _to_merge(self, passes: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        centres, mass = self._middles(self._layout.source.weights, passes)
        return centres, self._as_places(centres), mass


class RowSiteDraft(_RowDraft, SiteDraft):
    """Its descent moves all centres at once, each to the best of the sites near the middle of its cluster."""

    def try_swaps(self, sites: Any, slots: Any = None) -> np.ndarray:
        sites = self._eligible(sites)
        best, changes = self._scan(sites, slots, -np.inf)
        for i in np.flatnonzero(changes < 0):
            best[i : i + 1], changes[i : i + 1] = self._scan(
                sites[i, None], None if slots is None else best[i], -np.inf
            )
            if changes[i] < 0:
                self._move(best[i], sites[i])
        return changes

    def _settle(
        self, allowed: np.ndarray, marks: object, candidates: int, slack: float, tolerance: float, hope: float
    ) -> Iterator[None]:
        marks = "all" if allowed is self._layout.eligible else marks
        while not self._expired():
            before, cost, first = self.freeze(), self.cost, self.problem.n_fixed
            if self._is_settled(marks, max(tolerance * cost / len(before.centres), hope * (cost - self.to_beat))):
                return
            centres = np.append(before.centres[:first], self._central_sites(allowed)[first:])
            if not np.array_equal(centres, before.centres):
                self._rebuild(centres)
            if self.cost > cost:
                self._begin(before)
            self._state.settled_by = marks, cost - self.cost
            yield

    def _central_sites(self, allowed: np.ndarray) -> np.ndarray:
        """For a sum of distances, the middle is one step of Weiszfeld's from the centre."""
        source, cover = self._workspace.source, self._state.cover
        pull = source.weights if source.cap == np.inf else source.weights * (cover.nearest < source.cap)
        if source.norm == norms.EUCLIDEAN and not source.square:
            pull = np.divide(pull, cover.nearest, out=np.zeros(pull.shape), where=cover.nearest > 0)
        middles = self._middles(pull)[0]
        middles = self._as_points(middles + (middles - self.freeze().centre_values) * OVERSHOOT)
        return row_descents.central_sites(self._layout, source, cover, middles, allowed, self._threads)

    def _has_room_for(self, count: int) -> bool:
        return False
