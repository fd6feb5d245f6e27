"""The sites that cover the most weight, whatever they cost."""

from typing import Any

import numpy as np

from vnsframe import InputError, Run
from vnsframe_cluster.engine.kernels.weighting import (
    LAST_GAIN,
    STEP,
    UNCOVERED,
    Lists,
    Presses,
    cover_more,
    open_centres,
)
from vnsframe_cluster.engine.workspace import WORK
from vnsframe_cluster.model.pairs import Pairs
from vnsframe_cluster.model.solutions import Solution

CALLS_IN_A_SPELL = 16
"""A step here reads memory at random, so a call gets this many times less work than other kernels' do."""
STEP_WORK = 50
"""What a step takes besides its lists, in pairs read."""


class Covering:
    """A search by swaps for centres that cover every client, which presses harder on those that stay uncovered.

    Each client needs a weight above 0. The first `n_fixed` centres stay. Of the others, the
    `surplus` that are least missed are closed at once. `pressure` goes on from that of an earlier search.
    """

    def __init__(
        self,
        pairs: Pairs,
        weights: np.ndarray,
        centres: np.ndarray,
        n_fixed: int = 0,
        *,
        surplus: int = 0,
        pressure: np.ndarray | None = None,
    ) -> None:
        pressure = weights if pressure is None else pressure
        if not len(pairs.starts) - 1 == len(weights) == len(pressure) or not (np.minimum(weights, pressure) > 0).all():
            raise InputError("A covering needs a weight above 0 for each client of its pairs.")
        if not 0 <= surplus <= len(centres) - max(n_fixed, 1) or min(np.min(centres), pairs.sites.min(initial=0)) < 0:
            raise InputError("A covering needs sites as its centres, and must keep one of them and all fixed ones.")
        by_site = pairs.transposed(max(pairs.sites.max(initial=0), np.max(centres)) + 1)
        lists = _as_lists(by_site), _as_lists(pairs)
        self._state = state = _opened(lists, weights, pressure, centres, n_fixed, surplus)
        if surplus:
            self._state = _opened(lists, weights, pressure, state.centres[state.centres >= 0], n_fixed, 0)
        sizes = np.diff(by_site.starts).astype(float)
        self.step_work = STEP_WORK + float(np.sum(sizes * (sizes + 4))) / max(len(weights), 1) + len(centres)
        """About how many pairs a step reads."""

    @property
    def best(self) -> np.ndarray:
        """The centres that have left the least weight uncovered, which is `least`."""
        return self._state.best.copy()

    @property
    def least(self) -> float:
        return float(self._state.least[0])

    @property
    def pressure(self) -> np.ndarray:
        return self._state.pressure.copy()

    def search(self, work: float, run: Run[Any], goal: float = 0.0, patient: bool = False) -> float:
        """Go on until no more weight than the goal is uncovered, or so many pairs are read. Returns how many were.

        If `patient`, they are counted from the last gain.
        """
        state, counters = self._state, self._state.counters
        first, steps, spent = counters[STEP], 64, 0.0
        while self.least > goal and not (spent and run.expired):
            step_work = self.step_work + counters[UNCOVERED]
            if (left := work / step_work - (counters[STEP] - max(first, patient * counters[LAST_GAIN]))) <= 0:
                break
            steps, before = 1 + int(min(4 * steps, left, WORK / CALLS_IN_A_SPELL / step_work)), counters[STEP]
            cover_more(state, run.rng.random(steps), float(goal))
            spent += (counters[STEP] - before) * step_work
        return spent


def _as_lists(pairs: Pairs) -> Lists:
    return Lists(pairs.starts.astype(int), pairs.sites.astype(np.int32, copy=False).view(np.uint32))


def _opened(
    lists: tuple[Lists, Lists],
    weights: np.ndarray,
    pressure: np.ndarray,
    centres: np.ndarray,
    n_fixed: int,
    surplus: int,
) -> Presses:
    n_clients, k, slots = len(weights), len(centres), np.arange(len(centres) + 2)
    state = Presses(
        clients_of=lists[0],
        sites_of=lists[1],
        weights=np.array(weights, float),
        pressure=np.array(pressure, float),
        coverage=np.zeros(n_clients, np.int32),
        owner=np.zeros(n_clients, int),
        account=np.full(n_clients, k, np.uint32),
        uncovered=np.arange(n_clients),
        position=np.arange(n_clients),
        centres=np.array(centres, int),
        loss=np.where((slots < n_fixed) | (slots >= k), np.inf, 0.0),
        relief=np.zeros(k + 2),
        touched=np.zeros(k + 4, np.uint32),
        moved=np.full(len(lists[0].starts) - 1, -2),
        best=np.array(centres, int),
        least=np.array([np.inf]),
        counters=np.array([n_clients, 0, 0]),
    )
    open_centres(state, int(surplus))
    return state


def covering_sites(start: Solution, covers: np.ndarray | Pairs, run: Run[Solution], patience: float) -> np.ndarray:
    """Centres found from the start's, given which sites cover each client: as pairs, or as a mask of all.

    It ends when all are covered that can be, or once it has read `patience` pairs since it last gained.
    """
    problem, space = start.problem, start.problem.space
    if not isinstance(covers, Pairs):
        if covers.shape != (len(space.weights), len(space.eligible)) or covers.dtype != bool:
            raise InputError("`covers` must be true or false for each client and site.")
        covers = Pairs.of_table(covers)
    covers = covers if space.eligible.all() else covers.where(space.eligible[covers.sites])
    wanted = np.flatnonzero((space.weights > 0) & (np.diff(covers.starts) > 0))
    covers = covers if len(wanted) == len(space.weights) else covers.of(wanted)
    if not len(wanted):
        return start.centres.copy()
    covering = Covering(covers, space.weights[wanted], start.centres, problem.n_fixed)
    exhausted = 4 * len(covers.sites) * problem.n_clusters * covering.step_work  # As a tiny problem soon is.
    covering.search(min(patience, exhausted), run, patient=True)
    return covering.best
