"""The searches of the centre and of set covering: each asks for a little more than it has, and seeks a cover."""

from abc import abstractmethod
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import LocalSearch, Run
from vnsframe_location.components.attempts import Aim, Attempt
from vnsframe_location.components.spreading import covering_all
from vnsframe_location.location_problems import Centre, Location, SetCover
from vnsframe_location.places import Siting

BOLDEST, TIMIDEST = 0.2, 2e-3
"""The gain that is asked for, as a share. A failure halves it, and below the second any gain will do."""
ENOUGH = 0.25
"""This share of the gain that is asked for will do."""
LESS = 1 - 1e-9
"""A trip or a weight counts as smaller below this share of another."""
ANY_TRIP = 1e300
"""A radius that covers all clients who are reached."""
SMALL, SHORTEST = 3e4, 0.01
"""With fewer pairs of a client and a site than the first, a spell is shorter in proportion, down to the second."""
LARGE = 2e6
"""With more pairs of a client and a centre, there is so much to move that a spell is longer in proportion."""


@attrs.define
class _Quest:
    attempts: list[Attempt]
    boldness: float = BOLDEST
    task: tuple[Siting, Aim] | None = None
    """What the attempts began from, and what they seek."""


@attrs.frozen
class _Tightening(LocalSearch[Siting]):
    work: float = attrs.field(default=5e6, validator=ge(1))
    """How many pairs of a client and a site an attempt reads before it gives up for this iteration."""
    attempts: int = attrs.field(default=2, validator=ge(1))
    """How many are made side by side."""

    def search(self, solution: Siting, neighbourhood: Any, k: int, run: Run[Siting]) -> Siting:
        quest = run.cache(self, lambda: _Quest([Attempt(run.child(detached=True)) for _ in range(self.attempts)]))
        if (aim := self._aim(solution, quest.boldness, run)) is None:
            run.bound = run.score(solution).value
            return solution
        is_new, quest.task, work = quest.task != (solution, aim), (solution, aim), self._spell(solution, run.problem)

        def advance(attempt: Attempt) -> Siting | None:
            if is_new:
                attempt.begin(solution, aim)
            return attempt.advance(work)

        if found := [run.score(one) for one in run.map(advance, quest.attempts) if one is not None]:
            quest.boldness = float(np.clip(1.5 * quest.boldness, TIMIDEST, BOLDEST))
            return min(found).solution
        quest.boldness = quest.boldness / 2 * (quest.boldness > TIMIDEST)
        return solution

    def _spell(self, solution: Siting, problem: Location) -> float:
        shorter = np.clip(len(problem.clients) * len(problem.candidates) / SMALL, SHORTEST, 1)
        return self.work * shorter * max(1.0, len(problem.clients) * len(solution.centres) / LARGE)

    @abstractmethod
    def _aim(self, solution: Siting, boldness: float, run: Run[Siting]) -> Aim | None:
        """None if nothing can be better."""


@attrs.frozen
class ShrinkRadius(_Tightening):
    """Seek sites that cover every client within a radius below the worst trip.

    While some are out of reach, it seeks in turn to reach more weight, and to shorten the trips of as much.
    """

    problem_type = Centre

    def _aim(self, solution: Siting, boldness: float, run: Run[Siting]) -> Aim | None:
        problem = run.problem
        if problem.n_sites == len(problem.area.fixed):
            return None
        trips = solution.distances[problem.reachable]
        worst = trips.max(where=trips < np.inf, initial=0.0)
        if missed := problem.area.weights[problem.reachable][trips == np.inf].sum():
            if run.iteration % 2 or not worst:
                return Aim(ANY_TRIP, np.inf, spare=missed * LESS)
            return Aim(worst * LESS * (1 - boldness), np.inf, spare=missed / LESS)
        least = problem.shortest_trips[problem.reachable].max(initial=0.0)
        if worst * LESS <= least:
            return None
        return Aim(max(least, worst * LESS * (1 - boldness)), worst, enough=worst * LESS * (1 - ENOUGH * boldness))


@attrs.frozen
class DropSites(_Tightening):
    """Close the sites that are least missed, and seek to cover every client with the rest."""

    problem_type = SetCover

    def search(self, solution: Siting, neighbourhood: Any, k: int, run: Run[Siting]) -> Siting:
        return super().search(covering_all(solution, run), neighbourhood, k, run)

    def _aim(self, solution: Siting, boldness: float, run: Run[Siting]) -> Aim | None:
        movable, radius = len(solution.centres) - max(1, len(run.problem.area.fixed)), run.problem.longest
        return Aim(radius, radius, surplus=1 + int(boldness * (movable - 1))) if movable else None
