"""Putting every client within a radius, by covering a few of them and adding those who are then missed."""

import os
import numpy as np

from vnsframe import Run
from vnsframe_cluster import Covering, Pairs
from vnsframe_location.components.shortlists import extremes, shortlisted
from vnsframe_location.location_problems import Location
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
KEEP = 1.0
NEWP = 1.0


class Attempt:
    """It keeps its hard clients from one aim to the next. The radius must never grow beyond the `widest`."""

    _covering: Covering

    def __init__(self, problem: Location) -> None:
        self._problem, self._area = problem, problem.area
        self._clients, self._pairs, self._pressure = np.empty(0, int), Pairs.stack([]), np.empty(0)

    def aim(self, start: Siting, run: Run[Siting], radius: float, widest: float, surplus: int = 0, spare: float = 0.0) -> None:
        """From the start less `surplus` centres, seek to leave no more than a `spare` weight beyond the radius."""
        problem, k = self._problem, len(start.centres)
        self._radius, self._widest, self._spare = radius, widest * (1 + ROUNDING), spare
        self._pairs = self._pairs.where(self._pairs.costs <= self._widest)
        self._pressure = 1 + KEEP * (self._pressure - 1)
        if len(problem.candidates) > (drawn := max(MANY_SITES * k, FEWEST_DRAWN)):
            self._area = shortlisted(problem, start, radius, drawn, NEARBY, run.rng)
            clients, self._clients, self._pairs, self._pressure = self._clients, np.empty(0, int), Pairs.stack([]), np.empty(0)
            self._add(clients)
        few = len(problem.reachable) <= FEW_CLIENTS * k
        self._add(problem.reachable if few else extremes(start, problem.reachable))
        self._cover_from(start.centres, surplus)

    def advance(self, work: float, run: Run[Siting]) -> Siting | None:
        """The solution that was aimed at, if so much more work finds it."""
        problem = self._problem
        while work > 0 and not run.expired:
            work -= self._covering.search(work, run, self._spare)
            self._pressure = self._covering.pressure / self._weights
            if self._covering.least > self._spare:
                return None
            solution = problem.solution(self._covering.best)
            missed = problem.reachable[solution.distances[problem.reachable] > self._radius]
            if problem.area.weights[missed].sum() <= self._spare:
                return solution
            if len(new := np.setdiff1d(missed, self._clients)):
                self._add(np.append(extremes(solution, new), run.rng.permutation(new[solution.labels[new] < 0])[:len(solution.centres)]))
            else:
                self._forget(missed, solution.centres)
            self._cover_from(solution.centres)
            work -= ROUND_WORK + PAIR_WORK * len(self._pairs.sites) + len(solution.labels) * len(solution.centres)
        return None

    @property
    def _weights(self) -> np.ndarray:
        """They matter only if some clients must be left out."""
        return self._area.weights[self._clients] if self._spare else np.ones(len(self._clients))

    def _add(self, clients: np.ndarray) -> None:
        if not len(clients := np.setdiff1d(clients, self._clients)):
            return
        pairs = self._area.within(self._widest, clients)
        if (bare := np.diff(self._within_radius(pairs).starts) == 0).any():  # No site of theirs was drawn.
            pairs = Pairs.stack([pairs.of(np.flatnonzero(~bare)), self._problem.area.within(self._widest, clients[bare])])
            clients = np.append(clients[~bare], clients[bare])
        usual = 1 + NEWP * (self._pressure.mean() - 1) if len(self._clients) else 1.0
        self._clients, self._pairs = np.append(self._clients, clients), Pairs.stack([self._pairs, pairs])
        self._pressure = np.append(self._pressure, np.full(len(clients), usual))

    def _forget(self, clients: np.ndarray, sites: np.ndarray) -> None:
        """Drop the pairs that only rounding has put within the radius."""
        theirs = np.repeat(np.isin(self._clients, clients), np.diff(self._pairs.starts))
        self._pairs = self._pairs.where(~(theirs & np.isin(self._pairs.sites, sites)))

    def _within_radius(self, pairs: Pairs) -> Pairs:
        return pairs.where(pairs.costs <= self._radius * (1 + ROUNDING))

    def _cover_from(self, centres: np.ndarray, surplus: int = 0) -> None:
        pairs, weights, n_fixed = self._within_radius(self._pairs), self._weights, len(self._area.fixed)
        self._covering = Covering(pairs, weights, centres, n_fixed, surplus=surplus, pressure=self._pressure * weights)
