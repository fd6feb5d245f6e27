"""Drafts whose centres are sites."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from vnsframe import InputError, in_threads
from vnsframe_cluster.engine import distances
from vnsframe_cluster.engine.kernels import norms, swaps, sweeps
from vnsframe_cluster.engine.kernels.neighbours import new_shortlist
from vnsframe_cluster.engine.kernels.source import CACHED, DIRECT
from vnsframe_cluster.engine.kernels.tiles import groups
from vnsframe_cluster.engine.point_layout import PointLayout
from vnsframe_cluster.engine.workspace import Workspace
from vnsframe_cluster.model.drafts import Draft
from vnsframe_cluster.model.solutions import Solution

LONG_VISIT = 2**19
"""With so many coordinates among the clients, a visit to a cluster repays waking a thread."""
VISITS_AT_ONCE = 16
"""More keep more threads busy, and judge by an older solution."""


class SiteDraft(Draft):
    """Beside what every draft has, it makes whole descents of swaps in compiled code."""

    @property
    def centres(self) -> np.ndarray:
        return self._state.cover.centres.astype(np.intp)

    @property
    def places(self) -> np.ndarray:
        return self._workspace.source.points[self._state.cover.centres]

    @property
    def site_slots(self) -> np.ndarray:
        source = self._workspace.source
        if source.shared:
            slots = self.labels
        else:
            slots = distances.nearest(source.points.astype(float), self.places.astype(float), norms.SQUARED)[0]
        slots[self.centres] = np.arange(self.problem.n_clusters)
        return slots

    def try_swaps(self, sites: Any, slots: Any = None) -> np.ndarray:
        """Make in turn each swap that lowers the cost, of a site for its slot or for the best. Returns the changes."""
        sites = self._eligible(sites)
        self._own()
        return self._scan(sites, slots, 0.0)[1]

    def screen(self, allowed: np.ndarray, clients: int) -> np.ndarray:
        """The most promising allowed site of every 32 alike ones, as about so many clients around them see it.

        It is for tiled rows of many columns, where every exact price takes a pass over all clients. Otherwise it gives
        no sites.
        """
        layout, source = self._state.layout, self._workspace.source
        if not (type(layout) is PointLayout and source.mode == CACHED):
            return np.empty(0, np.int32)
        rows, changes = source.sites.rows, layout.screen(source, self._state.cover, groups(clients), self._threads)
        changes[(rows < 0) | ~(allowed & layout.eligible)[rows]] = np.inf
        tiles = np.argsort(least := changes.min(axis=1), kind="stable")[: np.count_nonzero(least < np.inf)]
        return rows[tiles, changes.argmin(axis=1)[tiles]]

    def adopt(self, other: Solution, slots: np.ndarray) -> None:
        for slot in slots:
            if other.centres[slot] not in self._state.cover.centres:
                self.swap(slot, other.centres[slot])

    def cluster_changes(self, slot: int, sites: Any) -> np.ndarray:
        """The change in the cost of the centre's present clients, were each site to serve them all instead."""
        self._check_slot(slot)
        sites, changes = self._as_sites(sites), np.full(len(sites), np.inf)
        for part in self._workspace.batches(len(sites), self._expired):
            self._workspace.call(swaps.cluster_costs, self._state.cover, int(slot), sites[part], changes[part])
        return changes * self._unit

    def settle(self, sites: np.ndarray, candidates: int, slack: float, tolerance: float, hope: float) -> Iterator[None]:
        """The descent of the searcher `settle`, with its parameters. It yields after each spell of work."""
        if not 1 <= candidates <= 64:
            raise InputError(f"A visit takes from 1 to 64 candidates, not {candidates}.")
        allowed = self._state.layout.eligible
        marks: object = (candidates, slack, tolerance, hope)
        if sites is not self.problem.space.candidates:
            among = np.zeros_like(allowed)
            among[sites] = among[self.centres] = True
            allowed, marks = allowed & among, object()
        return self._settle(allowed, marks, candidates, slack, tolerance, hope)

    def _settle(
        self, allowed: np.ndarray, marks: object, candidates: int, slack: float, tolerance: float, hope: float
    ) -> Iterator[None]:
        workspace, layout, cover = self._workspace, self._state.layout, self._own(marks).cover
        descent = sweeps.Descent(
            new_shortlist(candidates, allowed, distinct=True),
            prices=np.empty((candidates, len(cover.loss) + 1)),
            ahead=np.empty(workspace.room if workspace.room >= candidates and layout.keeps_every_row else 0, np.int32),
            progress=np.array([0.0, cover.cost[0]]),
            slack=float(slack),
            least_gain=0.0 if self.problem.space.unreachable else tolerance * cover.cost[0] / len(cover.centres),
            hope=float(hope),
            goal=self.to_beat / self._unit,
        )
        while self._sweep_on_threads(descent):
            yield
            if self._workspace is not workspace:
                return
            cover = self._own(marks).cover
        visits = 1 + max(workspace.batch, workspace.rows_per_call) // candidates
        while not (self._expired() or sweeps.settle(workspace.source, cover, workspace.scratch, descent, visits)):
            if not workspace.supply():
                yield
                if self._workspace is not workspace:
                    return
                cover = self._own(marks).cover

    def _sweep_on_threads(self, descent: sweeps.Descent) -> bool:
        """If visits are long and many, make a sweep of them, several at once. Says whether it did, with a fair gain."""
        state, source = self._state, self._workspace.source
        cover, before = state.cover, state.cover.cost[0]
        slots = np.flatnonzero(cover.slack[: len(cover.centres)] < 0)
        if source.mode != DIRECT or source.clients.columns.size < LONG_VISIT or len(slots) < VISITS_AT_ONCE:
            return False

        def visit(slot: int) -> int:
            shortlist = new_shortlist(len(descent.prices), descent.shortlist.allowed, distinct=True)
            own = descent._replace(shortlist=shortlist, prices=np.empty_like(descent.prices))
            site, size = state.workspace.call(sweeps.visit, cover, own, slot)
            cover.slack[slot] = descent.slack * size
            return site

        for start in range(0, len(slots), VISITS_AT_ONCE):
            if self._expired():
                return False
            sites = np.array(in_threads(visit, slots[start : start + VISITS_AT_ONCE], self._threads), np.int32)
            self._scan(sites[sites >= 0], None, 0.0)
        descent.progress[sweeps.COST_BEFORE_SWEEP] = cover.cost[0]
        return bool(before - cover.cost[0] > max(descent.least_gain, descent.hope * (cover.cost[0] - descent.goal)))

    def recentre(self, sites: np.ndarray) -> None:
        first, centres, allowed = self.problem.n_fixed, self.centres, np.zeros_like(self._state.layout.eligible)
        allowed[sites] = allowed[centres] = True
        allowed[centres[:first]] = False
        means = self._means()[first:]
        centres[first:] = self._near(means, 1, allowed)[:, 0]
        if len(np.unique(centres)) < len(centres):
            for slot, mean in enumerate(means, first):
                centres[slot] = self._near(mean[None], 1, allowed)[0, 0]
                allowed[centres[slot]] = False
        if not np.array_equal(centres, self._state.cover.centres):
            self._rebuild(centres)

    def near_centres(self, count: int) -> np.ndarray:
        space = self.problem.space
        if space.has_coordinates or not space.relates_sites:
            return super().near_centres(count)
        sites, found = self.closed(space.candidates), np.full((self.problem.n_clusters, count), -1)
        if len(sites) <= count:
            found[:, : len(sites)] = sites
            return found
        for slot, centre in enumerate(self.centres):
            found[slot] = sites[np.argpartition(space.between(sites, centre[None])[:, 0], count)[:count]]
        return found

    def open(self, site: int) -> None:
        self._check_site(site)
        if not self._has_room_for(self.problem.n_clusters + 1):
            super().open(site)
            return
        state = self._own()
        centres, places = state.cover.centres, state.cover.places
        self._resize(centres=np.append(centres, np.int32(site)), places=np.concatenate([places, places[:1]]))
        self._workspace.call(swaps.open_last, state.cover)

    def close(self, slot: int) -> None:
        self._check_slot(slot)
        if not self._has_room_for(self.problem.n_clusters - 1):
            super().close(slot)
            return
        cover = self._own().cover
        shorter = {"centres": cover.centres[:-1], "places": cover.places[:-1]}
        self._workspace.call(swaps.close, cover, cover._replace(**shorter), int(slot))
        self._resize(**shorter)

    def _eligible(self, sites: Any) -> np.ndarray:
        sites = self._as_sites(sites)
        if not (eligible := self._state.layout.eligible[sites]).all():
            self._check_site(sites[eligible.argmin()])
        return sites

    def _has_room_for(self, count: int) -> bool:
        """Whether the cover's arrays, which come in groups of 32 slots, suit this many centres too."""
        if groups(count) != groups(self.problem.n_clusters):
            return False
        other = Workspace.of(self._state.layout, count, self._state.charge, False)
        return other.source.mode == self._workspace.source.mode

    def _resize(self, **arrays: Any) -> None:
        self._state.cover = self._state.cover._replace(**arrays)
        self.problem, self._workspace = self.problem.with_clusters(len(arrays["centres"])), self._state.workspace

    def _move(self, slot: int, site: int) -> None:
        sites, slots = np.array([site], np.int32), np.array([slot], np.int32)
        self._workspace.call(swaps.scan, self._own().cover, sites, slots, np.array([np.inf]))
