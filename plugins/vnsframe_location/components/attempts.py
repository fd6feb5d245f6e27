"""Putting every client within a radius, by covering a few of them and adding those who are then missed."""

from typing import NamedTuple

import numpy as np

from vnsframe import Run
from vnsframe_cluster import Covering, Pairs
from vnsframe_location.components.shortlists import drawn_evenly, farthest, near_centres
from vnsframe_location.places import Siting

FEW_CLIENTS = 12
"""With no more than so many clients for each centre, nearly all are hard to cover, so all are taken at once."""
FEW_SITES = 5000
"""Up to so many candidates are all used."""
DRAWN, NEARBY = 40, 20
"""Of more, so many are drawn for each centre, beside so many near it. More make each step slower."""
ONE_IN, MOST_ADDED = 3, 3
"""Of so many clients whom a solution misses, one is taken on beside the farthest, up to so many for each centre."""
MANY_TRIPS, ROUGHNESS = 2e6, 1e-3
"""With more pairs of a client and a centre, a draft finds the trips much sooner, to within this share."""
ROUNDING = 1e-12
"""By this share, a cost in the pairs may differ from the same cost in a solution."""


class Aim(NamedTuple):
    radius: float
    widest: float
    """No later aim has a larger radius."""
    surplus: int = 0
    """How many of the start's centres must go."""
    spare: float = 0.0
    """The weight that may stay beyond the radius."""
    enough: float = 0.0
    """A worst trip that is taken if it turns up on the way. The last few clients take the most rounds to cover."""


class Attempt:
    """It keeps its hard clients, and the pressure on them, from one aim to the next."""

    _aim: Aim
    _pairs: Pairs
    _covering: Covering

    def __init__(self, run: Run[Siting]) -> None:
        self._run, self._problem, self._area = run, run.problem, run.problem.area
        self._is_stuck = False
        """Whether its last spell ended without covering even the clients that it has."""
        self._clear()

    def begin(self, start: Siting, aim: Aim) -> None:
        problem, k, self._aim = self._problem, len(start.centres), aim
        self._pairs = _within(self._pairs, aim.widest)
        self._is_stuck = False
        has_sample = self._area is not problem.area and self._area.eligible[start.centres].all()
        if len(problem.candidates) > max(FEW_SITES, 2 * DRAWN * k) and not has_sample:
            self._draw_sites(start)
        few = len(problem.reachable) <= FEW_CLIENTS * k
        self._add(problem.reachable if few else farthest(problem.reachable, start.labels, start.distances))
        self._cover_from(start.centres, aim.surplus)

    def advance(self, work: float) -> Siting | None:
        """The solution that is aimed at, or None once so much work has failed to cover the hard clients."""
        problem, aim = self._problem, self._aim
        if self._is_stuck and self._area is not problem.area:
            self._draw_sites(nearest := problem.solution(self._covering.best))
            self._cover_from(nearest.centres)
        while not self._run.expired:
            self._covering.search(work, self._run, aim.spare)
            self._pressure, self._is_stuck = self._covering.pressure / self._weights, self._covering.least > aim.spare
            if self._is_stuck:
                break
            solution = problem.solution(self._covering.best)
            labels, trips = self._trips(solution)
            missed = problem.reachable[trips[problem.reachable] > aim.radius]
            if problem.area.weights[missed].sum() <= aim.spare:
                return solution
            self._learn_from(solution.centres, missed, labels, trips)
            if trips[problem.reachable].max() < aim.enough:
                return solution
        return None

    def _draw_sites(self, around: Siting) -> None:
        problem, rng = self._problem, self._run.rng
        drawn = drawn_evenly(problem, around, min(DRAWN * len(around.centres), len(problem.candidates)), rng)
        self._area = problem.area.among(np.append(drawn, near_centres(problem, around, self._aim.radius, NEARBY, rng)))
        clients = self._clients
        self._clear()
        self._add(clients)

    def _trips(self, solution: Siting) -> tuple[np.ndarray, np.ndarray]:
        """Each client's slot and trip. They may be a little too short, if even so they miss the aim."""
        problem, aim = self._problem, self._aim
        if len(solution.centres) * len(problem.clients) > MANY_TRIPS and not aim.spare:
            draft = solution.edit()
            trips = draft.nearest * (1 - ROUGHNESS)
            if trips[problem.reachable].max() > max(aim.radius, aim.enough):
                return draft.labels, trips
        return solution.labels, solution.distances

    def _learn_from(self, centres: np.ndarray, missed: np.ndarray, labels: np.ndarray, trips: np.ndarray) -> None:
        """Take on each centre's farthest client, and some others if they are many or unreached."""
        if len(new := self._run.rng.permutation(missed[~self._is_hard[missed]])):
            others = np.append(new[labels[new] < 0], new[::ONE_IN][1:])[: MOST_ADDED * len(centres)]
            self._add(np.append(farthest(new, labels, trips), others))
        else:  # Only rounding had put these within the radius.
            theirs = np.repeat(np.isin(self._clients, missed), np.diff(self._pairs.starts))
            self._pairs = self._pairs.where(~(theirs & np.isin(self._pairs.sites, centres)))
        self._cover_from(centres)

    @property
    def _weights(self) -> np.ndarray:
        """They matter only if some clients must be left out."""
        return self._area.weights[self._clients] if self._aim.spare else np.ones(len(self._clients))

    def _clear(self) -> None:
        self._clients, self._pairs, self._pressure = np.empty(0, int), Pairs.stack([]), np.empty(0)
        self._is_hard = np.zeros(len(self._area.weights), bool)

    def _add(self, clients: np.ndarray) -> None:
        if not len(clients := np.unique(clients[~self._is_hard[clients]])):
            return
        self._is_hard[clients] = True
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
