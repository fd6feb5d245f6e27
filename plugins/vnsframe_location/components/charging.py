"""The shake and the descent of fixed charges: open a site, close one, or swap two."""

from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import LocalSearch, Neighbourhood, Run
from vnsframe_location.location_problems import FixedCharge
from vnsframe_location.places import Siting, SitingDraft

LEAST_GAIN = 1e-10
"""A move must save this share of the cost, or it may be rounding."""
FOR_EACH_CENTRE = 12
"""A batch of candidates has at least so many for each centre whose clients have changed."""
BARGAINS = 32
"""Every batch also has so many of the cheapest sites."""


class _Moves:
    """A draft whose prices count opening costs. No move that it offers for its price leaves more weight unreached."""

    def __init__(self, solution: Siting, run: Run[Siting]) -> None:
        self.run, self.problem, self.draft = run, run.problem, solution.edit(run)
        self.charges, self.free_count = run.problem.area.opening_costs, run.problem.n_sites is None
        self.n_fixed = len(run.problem.area.fixed)

    def closed(self, sites: np.ndarray) -> np.ndarray:
        is_open = np.zeros(len(self.charges), bool)
        is_open[self.draft.centres] = True
        return sites[~is_open[sites]]

    def swaps(self, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slots, changes = self.draft.best_swaps(sites, self.charges[self.draft.centres])
        return slots, changes + self.charges[sites]

    def openings(self, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.full(len(sites), -1), self.charges[sites] - self.draft.gains(sites)

    def make_gains(self, price: Any, sites: np.ndarray) -> bool:
        """Go through the sites that gain, the best first, and price a few of them again after each move."""
        least, made = -LEAST_GAIN * self._total, False
        slots, changes = price(sites)
        waiting = np.argsort(changes, kind="stable")[: np.count_nonzero(changes < least)]
        sites, slots, changes, size = sites[waiting], slots[waiting], changes[waiting], 16
        while len(sites) and not self.run.expired:
            if changes[best := changes.argmin()] < least:
                made |= self._move(slots[best], sites[best])
                sites = np.delete(sites, best)
            else:
                sites, size = sites[len(changes) :], min(2 * size, 64)
            if len(sites):
                slots, changes = price(sites[:size])
        return made

    def close_losers(self) -> bool:
        made, least, needed = False, -LEAST_GAIN * self._total, np.empty(0, int)
        while not self.run.expired:
            centres = self.draft.centres
            changes = self.draft.losses - self.charges[centres]
            if len(needed):
                changes[np.isin(centres, needed)] = np.inf
            if changes[slot := changes.argmin()] >= least:
                break
            made, needed = (True, needed) if self._move(slot, -1) else (made, np.append(needed, centres[slot]))
        return made

    def reach(self) -> None:
        """Serve the clients that are out of reach, whatever it costs, as far as opening or single swaps can."""
        problem, rng = self.problem, self.run.rng
        while self.draft.standing[0] > 0 and not self.run.expired:
            missed = problem.reachable[self.draft.freeze().labels[problem.reachable] < 0]
            if not len(missed):
                return
            sites = np.unique(problem.area.within(np.inf, rng.choice(missed, 1 if self.free_count else 4)).sites)
            sites, before = rng.permutation(sites)[:256], self.draft.standing[0]
            if self.free_count:
                merits = self.draft.gains(sites) * rng.uniform(0.5, 1, len(sites))
                self.draft.open(sites[np.argmin(self.charges[sites] / np.maximum(merits, 1e-200))])
                continue
            slots, changes = self.draft.best_swaps(sites)
            if changes.min() < 0:
                self.draft.swap(slots[changes.argmin()], sites[changes.argmin()])
            if self.draft.standing[0] >= before:
                return

    @property
    def _total(self) -> float:
        return self.draft.standing[1] + self.charges[self.draft.centres].sum()

    def _move(self, slot: int, site: int) -> bool:
        """-1 stands for no slot, or no site. A penalty may be less than a charge, so a move that strands is undone."""
        draft = self.draft
        if slot < 0:
            draft.open(site)
            return True
        unreached, closed = draft.standing[0], draft.centres[slot]
        draft.close(slot) if site < 0 else draft.swap(slot, site)
        if draft.standing[0] <= unreached:
            return True
        draft.open(closed) if site < 0 else draft.swap(slot, closed)
        return False


def _bargains(problem: FixedCharge) -> np.ndarray:
    """The cheapest candidates, if they cost less than the usual one. A batch that is drawn by place would miss them."""
    charges = np.asarray(problem.area.opening_costs)[problem.candidates]
    cheapest = np.argsort(charges, kind="stable")[:BARGAINS]
    return problem.candidates[cheapest[charges[cheapest] < np.median(charges)]]


def _homes(draft: SitingDraft) -> np.ndarray:
    return draft.centres[draft.labels]


@attrs.frozen
class OpenClose(LocalSearch[Siting]):
    """Swap, close and open sites for as long as that pays. Swaps come first, so that a shake is not simply undone."""

    problem_type = FixedCharge

    batch: int = attrs.field(default=500, validator=ge(1))
    """With more candidates, a round prices only so many, from where clients have changed sites."""

    def search(self, solution: Siting, neighbourhood: Any, k: int, run: Run[Siting]) -> Siting:
        moves, few = _Moves(solution, run), len(run.problem.candidates) <= self.batch
        before = None if few or solution is run.current.solution else _homes(run.current.solution.edit(run))
        moves.reach()
        improved = True
        while improved and not run.expired:
            sites = run.problem.candidates if few else self._nearby(moves.draft, before, run)
            before = None if few else _homes(moves.draft)
            improved = moves.make_gains(moves.swaps, moves.closed(sites))
            if moves.free_count and not (few and improved):
                improved |= moves.close_losers() | moves.make_gains(moves.openings, moves.closed(sites))
        return moves.draft.freeze()

    def _nearby(self, draft: SitingDraft, before: np.ndarray | None, run: Run[Siting]) -> np.ndarray:
        """Sites among the clients of the centres that have gained or lost some, and the more the nearer to those."""
        anchors, homes, nearest = run.problem.anchors, _homes(draft), draft.nearest
        stirred = np.full(len(run.problem.area.eligible), before is None)
        if before is not None:
            stirred[homes[homes != before]] = stirred[before[homes != before]] = True
        near = np.flatnonzero((anchors >= 0) & stirred[homes[anchors]])
        size = max(self.batch // 2, FOR_EACH_CENTRE * int(stirred[draft.centres].sum()))
        if len(near) > size:
            labels, costs = draft.labels[anchors[near]], nearest[anchors[near]]
            usual = np.bincount(labels, costs) / np.maximum(np.bincount(labels), 1)
            remoteness = np.divide(costs, usual[labels], out=np.zeros(len(near)), where=costs > 0)
            near = near[np.argpartition(run.rng.random(len(near)) * remoteness**2, size)[:size]]
        others = np.flatnonzero(anchors < 0)
        sites = run.problem.candidates[np.append(near, run.rng.permutation(others)[: self.batch // 2])]
        return np.append(sites, np.setdiff1d(run.cache(_bargains, lambda: _bargains(run.problem)), sites))


@attrs.frozen
class Toggle(Neighbourhood[Siting]):
    """Open, close or move k sites at random. Sites open where clients cost much, and those little missed close."""

    problem_type = FixedCharge

    most: int = attrs.field(default=3, validator=ge(1))
    """The largest k."""

    def sizes(self, run: Run[Siting]) -> int:
        return self.most

    def draw(self, solution: Siting, k: int, run: Run[Siting]) -> Siting:
        moves, rng = _Moves(solution, run), run.rng
        draft, anchors = moves.draft, run.problem.anchors
        odds = np.append(draft.nearest * run.problem.area.weights, 0.0)[anchors]
        ends = np.cumsum(odds + (odds.mean() or 1.0) * np.where(anchors < 0, 1, 0.2))
        for _ in range(k):
            sites = moves.closed(run.problem.candidates[np.searchsorted(ends, rng.random(3) * ends[-1])])
            site = sites[moves.openings(sites)[1].argmin()] if len(sites) else None
            slots = moves.n_fixed + rng.permutation(len(draft.centres) - moves.n_fixed)
            slots = slots[: 1 + int(len(slots) ** rng.random() / 2)]
            slot = slots[(draft.losses - moves.charges[draft.centres])[slots].argmin()] if len(slots) else None
            kind = rng.choice(["open", "close", "swap"]) if moves.free_count else "swap"
            if kind == "close" and slot is not None and len(draft.centres) > 1:
                draft.close(slot)
            elif site is not None and slot is not None and kind != "open":
                draft.swap(slot, site)
            elif site is not None and moves.free_count:
                draft.open(site)
        return draft.freeze()
