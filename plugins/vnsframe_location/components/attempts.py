"""Putting every client within a radius, by covering a few of them and adding those who are then missed."""

from typing import NamedTuple

import numpy as np

from vnsframe import Run
from vnsframe_cluster import Covering, Pairs
from vnsframe_location.components.shortlists import extremes, shortlisted
from vnsframe_location.places import Siting

FEW_CLIENTS = 12
"""With no more than so many clients for each centre, nearly all are hard to cover, so all are taken at once."""
MANY_SITES = 400
"""With more candidates than this for each centre, only so many are drawn..."""
FEWEST_DRAWN = 5000
"""...but no fewer than this in all..."""
NEARBY = 60
"""...beside so many near each centre."""
ROUNDING = 1e-12
"""By this share, a cost in the pairs may differ from the same cost in a solution."""
ROUND_WORK, PAIR_WORK = 2e5, 8
"""What a round of adding clients counts as, in pairs read: at the least, and for each pair that is listed anew."""


class Aim(NamedTuple):
    radius: float
    widest: float
    """No later aim has a larger radius."""
    surplus: int = 0
    """How many of the start's centres must go."""
    spare: float = 0.0
    """The weight that may stay beyond the radius."""


class Attempt:
    """It keeps its hard clients, and the pressure on them, from one aim to the next."""

    _aim: Aim
    _pairs: Pairs
    _covering: Covering

    def __init__(self, run: Run[Siting]) -> None:
        self._run, self._problem, self._area = run, run.problem, run.problem.area
        self.is_stuck = False
        """Whether its last spell ended without covering even the clients that it has."""
        self._clear()

    def begin(self, start: Siting, aim: Aim) -> None:
        problem, k, self._aim = self._problem, len(start.centres), aim
        self._pairs = _within(self._pairs, aim.widest)
        self.is_stuck = False
        if self._drawn(start) < len(problem.candidates):
            self._draw_sites(start)
        few = len(problem.reachable) <= FEW_CLIENTS * k
        self._add(problem.reachable if few else extremes(start, problem.reachable))
        self._cover_from(start.centres, aim.surplus)

    def advance(self, work: float) -> Siting | None:
        """The solution that is aimed at, if about so much more work finds it."""
        problem, aim, left = self._problem, self._aim, work
        if self.is_stuck and self._area is not problem.area:
            self._draw_sites(nearest := problem.solution(self._covering.best))
            self._cover_from(nearest.centres)
        while left > 0 and not self._run.expired:
            left -= self._covering.search(max(left, work / 2), self._run, aim.spare)
            self._pressure, self.is_stuck = self._covering.pressure / self._weights, self._covering.least > aim.spare
            if self.is_stuck:
                break
            solution = problem.solution(self._covering.best)
            missed = problem.reachable[solution.distances[problem.reachable] > aim.radius]
            if problem.area.weights[missed].sum() <= aim.spare:
                return solution
            self._learn_from(solution, missed)
            left -= ROUND_WORK + PAIR_WORK * len(self._pairs.sites) + len(solution.labels) * len(solution.centres)
        return None

    def _drawn(self, solution: Siting) -> int:
        return max(MANY_SITES * len(solution.centres), FEWEST_DRAWN)

    def _draw_sites(self, around: Siting) -> None:
        self._area = shortlisted(self._problem, around, self._aim.radius, self._drawn(around), NEARBY, self._run.rng)
        clients = self._clients
        self._clear()
        self._add(clients)

    def _learn_from(self, solution: Siting, missed: np.ndarray) -> None:
        """Take on each centre's farthest client, and as many of the unreached."""
        if len(new := self._run.rng.permutation(np.setdiff1d(missed, self._clients))):
            self._add(np.append(extremes(solution, new), new[solution.labels[new] < 0][: len(solution.centres)]))
        else:  # Only rounding had put these within the radius.
            theirs = np.repeat(np.isin(self._clients, missed), np.diff(self._pairs.starts))
            self._pairs = self._pairs.where(~(theirs & np.isin(self._pairs.sites, solution.centres)))
        self._cover_from(solution.centres)

    @property
    def _weights(self) -> np.ndarray:
        """They matter only if some clients must be left out."""
        return self._area.weights[self._clients] if self._aim.spare else np.ones(len(self._clients))

    def _clear(self) -> None:
        self._clients, self._pairs, self._pressure = np.empty(0, int), Pairs.stack([]), np.empty(0)

    def _add(self, clients: np.ndarray) -> None:
        if not len(clients := np.setdiff1d(clients, self._clients)):
            return
        whole, widest = self._problem.area, self._aim.widest * (1 + ROUNDING)
        pairs = self._area.within(widest, clients)
        if self._area is not whole and (bare := np.diff(_within(pairs, self._aim.radius).starts) == 0).any():
            pairs = Pairs.stack([pairs.of(np.flatnonzero(~bare)), whole.within(widest, clients[bare])])
            clients = np.append(clients[~bare], clients[bare])
        usual = self._pressure.mean() if len(self._clients) else 1.0
        self._clients, self._pairs = np.append(self._clients, clients), Pairs.stack([self._pairs, pairs])
        self._pressure = np.append(self._pressure, np.full(len(clients), usual))

    def _cover_from(self, centres: np.ndarray, surplus: int = 0) -> None:
        pairs, weights, n_fixed = _within(self._pairs, self._aim.radius), self._weights, len(self._area.fixed)
        self._covering = Covering(pairs, weights, centres, n_fixed, surplus=surplus, pressure=self._pressure * weights)


def _within(pairs: Pairs, radius: float) -> Pairs:
    return pairs if (kept := pairs.costs <= radius * (1 + ROUNDING)).all() else pairs.where(kept)
