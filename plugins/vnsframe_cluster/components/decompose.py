"""Decomposition, for many centres."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, optional

from vnsframe import VNS, Run, StagedSearch
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.parts import Part
from vnsframe_cluster.model.solutions import Solution

LARGEST_GROUP = 1.5
"""A group is cut while it has more than this multiple of the centres asked for."""
UNEVEN_CUT = 0.35
"""The least share of a group on one side of a cut. Less moves the borders further from round to round."""
WORTH_A_THREAD = 1e5
"""With fewer clients times effort in a part, threads would spend longer waiting for Python's lock than they save."""


@attrs.frozen
class Decompose(StagedSearch[Solution]):
    """Cut the centres into random compact groups, and solve each with its own clients, side by side.

    A client can only gain from the centres outside its group, so the whole gains at least what the parts do.
    """

    problem_type = Clustering

    each: VNS[Solution]
    """What solves a part, from its present centres."""
    centres: int = attrs.field(default=50, validator=ge(1))
    """About how many centres a part has."""
    rounds: int = attrs.field(default=1, validator=ge(1))
    """How many times the problem is cut, each time along other lines."""
    least: int = attrs.field(default=1, validator=ge(1))
    """With fewer centres than this it does nothing."""
    streamed: int | None = attrs.field(default=None, validator=optional(ge(1)))
    """If given, the same for streamed rows of few columns, whose parts are tiled. Wide ones are then left alone."""

    def stages(self, solution: Solution, neighbourhood: Any, k: int, run: Run[Solution]) -> Iterator[Solution]:
        space, least = solution.problem.space, float(self.least)
        if space.is_streamed and self.streamed:
            least = np.inf if space.is_wide else self.streamed
        if solution.problem.n_clusters < least:
            return
        for _ in range(self.rounds):
            if not run.expired:
                yield (solution := self._round(solution, self.each.within(neighbourhood), run))

    def _round(self, solution: Solution, each: VNS[Solution], run: Run[Solution]) -> Solution:
        problem, draft, centres = solution.problem, solution.edit(run), solution.centres.copy()
        group = compact_groups(draft.places, np.arange(len(centres)), self.centres, run.rng)
        clients, sites = (split_by(group[slots], group.max() + 1) for slots in (draft.labels, draft.site_slots))

        def solve(task: tuple[int, Run[Solution]]) -> None:
            number, child = task
            slots = np.flatnonzero(group == number)
            if child.expired or len(sites[number]) < len(slots) or not problem.space.weights[clients[number]].any():
                return
            part = Part(problem, clients[number], sites[number], n_clusters=len(slots))
            child.problem, child.started = part.problem, child.clock()
            centres[slots] = part.lift(each.solve(child, part.lower(centres[slots])))

        tasks = [(number, run.child(objective=each.objective, detached=True)) for number in range(len(clients))]
        work = len(draft.labels) / len(tasks) * problem.space.effort
        list((run.map if work >= WORTH_A_THREAD else map)(solve, tasks))
        return problem.solution(centres)


def compact_groups(places: np.ndarray, slots: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Each slot's group, from cuts across the line between two random centres."""
    group, waiting, count = np.empty(len(places), int), [slots], 0
    while waiting:
        slots = waiting.pop()
        if len(slots) <= LARGEST_GROUP * size:
            group[slots], count = count, count + 1
            continue
        ends = places[rng.choice(slots, 2, replace=False)]
        ordered = slots[np.argsort(np.sum(places[slots] * (ends[0] - ends[1]), axis=1), kind="stable")]
        waiting += np.split(ordered, [max(1, round(len(slots) * rng.uniform(UNEVEN_CUT, 1 - UNEVEN_CUT)))])
    return group


def split_by(groups: np.ndarray, count: int) -> list[np.ndarray]:
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups, minlength=count))[:-1])
