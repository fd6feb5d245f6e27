"""The searches of the centre and of set covering: each asks for a little more than it has, and seeks a cover."""

from abc import abstractmethod
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import LocalSearch, Run
from vnsframe_location.components.attempts import Attempt
from vnsframe_location.location_problems import Centre, SetCover
from vnsframe_location.places import Siting

BOLDEST, TIMIDEST = 0.1, 2e-3
"""The share that is first asked for. Each failure halves it, and below the second only the least gain is asked."""
LESS = 1 - 1e-9
"""A trip counts as shorter below this share of another."""
SMALL = 3e4
"""With fewer pairs of a client and a site than this, a spell is shorter in proportion."""
MAXS = 1e9

@attrs.define
class _Quest:
    attempts: list[tuple[Attempt, Run[Siting]]]
    boldness: float = BOLDEST
    start: Siting | None = None
    """What the attempts are trying to beat, unless they need a new aim."""


@attrs.frozen
class _Tightening(LocalSearch[Siting]):
    work: float = attrs.field(default=5e6, validator=ge(1))
    """How many pairs of a client and a site an attempt reads in one iteration. It goes on from there in the next."""
    attempts: int = attrs.field(default=2, validator=ge(1))
    """How many are made side by side."""

    def search(self, solution: Siting, neighbourhood: Any, k: int, run: Run[Siting]) -> Siting:
        problem = run.problem
        quest = run.cache(self, lambda: _Quest([(Attempt(problem), run.child(detached=True)) for _ in range(self.attempts)]))
        aim = self._aim(solution, quest.boldness, run)
        if aim is None:
            return solution
        work = self.work * min(1.0, max(1e-2, len(problem.clients) * len(problem.candidates) / SMALL))
        work *= max(1.0, len(problem.clients) * len(solution.centres) / 1e6)

        def advance(task: tuple[Attempt, Run[Siting]]) -> Siting | None:
            attempt, child = task
            if quest.start is not solution:
                attempt.aim(solution, child, **aim)
            return attempt.advance(work, child)

        if found := [run.score(one) for one in run.map(advance, quest.attempts) if one is not None]:
            quest.start = None
            return min(found).solution
        quest.start = None if quest.boldness else solution
        quest.boldness = quest.boldness / 2 * (quest.boldness > TIMIDEST)
        return solution

    @abstractmethod
    def _aim(self, solution: Siting, boldness: float, run: Run[Siting]) -> dict[str, Any] | None:
        """The keywords of `Attempt.aim`, or None if nothing can be better."""


@attrs.frozen
class ShrinkRadius(_Tightening):
    """Seek sites that cover every client within a radius below the worst trip."""

    problem_type = Centre

    def _aim(self, solution: Siting, boldness: float, run: Run[Siting]) -> dict[str, Any] | None:
        problem = run.problem
        trips = solution.distances[problem.reachable]
        worst, least = trips.max(), problem.shortest_trips.max()
        if worst * LESS <= least:
            run.bound = worst
            return None
        return {"radius": max(least, worst * LESS * (1 - boldness)), "widest": worst}


@attrs.frozen
class DropSites(_Tightening):
    """Close the sites that are least missed, and seek to cover every client with the rest."""

    problem_type = SetCover

    def _aim(self, solution: Siting, boldness: float, run: Run[Siting]) -> dict[str, Any] | None:
        problem, k = run.problem, len(solution.centres)
        if not (movable := k - max(1, len(problem.area.fixed))):
            run.bound = k
            return None
        return {"radius": problem.radius, "widest": problem.radius, "surplus": 1 + int(boldness * (movable - 1))}
