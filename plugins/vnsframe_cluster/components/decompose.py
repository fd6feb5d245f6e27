"""Decomposition, for many centres."""

from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import VNS, Initial, LocalSearch, Run
from vnsframe_cluster.kernels import norms
from vnsframe_cluster.metrics import Norm
from vnsframe_cluster.parts import Part
from vnsframe_cluster.problems import Clustering
from vnsframe_cluster.solutions import MeansSolution, Solution


@attrs.frozen
class Decompose(LocalSearch[Solution]):
    """Cut the centres into random compact groups, and solve each with its own clients, side by side.

    A client can only gain from the centres outside its group, so the whole gains at least what the parts do.
    """

    problem_type = Clustering

    each: VNS[Solution]
    """What solves a part, from its present centres."""
    centres: int = attrs.field(default=50, validator=ge(1))
    """About how many centres a part has."""

    def search(self, solution: Solution, neighbourhood: Any, k: int, run: Run[Solution]) -> Solution:
        problem, each = solution.problem, self.each.within(neighbourhood)
        places = solution.places
        group = _compact_groups(places, np.arange(len(places)), self.centres, run.rng)
        labels, owners = _owners(solution)
        clients, sites = (_split(group[slots], group.max() + 1) for slots in (labels, owners))
        centres = solution.centres.copy()

        def solve(task: tuple[int, Run[Solution]]) -> None:
            number, child = task
            slots = np.flatnonzero(group == number)
            enough = len(clients[number]) >= len(slots) or not isinstance(solution, MeansSolution)
            if child.expired or not (enough and problem.space.weights[clients[number]].any()):
                return
            part = Part(problem, clients[number], sites[number], n_clusters=len(slots))
            child.problem, child.started = part.problem, child.clock()
            centres[slots] = part.lift(each.solve(child, part.lower(centres[slots])))

        run.map(solve, [(number, run.child(objective=each.objective, detached=True)) for number in range(len(clients))])
        return problem.solution(centres)


@attrs.frozen
class Divide(Initial[Solution]):
    """Build a start and, if it has thousands of centres, improve it by `decompose`, on all threads."""

    problem_type = Clustering

    initial: Initial[Solution]
    each: VNS[Solution]
    """What solves a part."""
    least: int = attrs.field(default=2000, validator=ge(1))
    """The fewest centres for which it divides the problem."""
    centres: int = attrs.field(default=300, validator=ge(1))
    """About how many centres a part has."""
    rounds: int = attrs.field(default=2, validator=ge(1))
    """How many times it is divided, each time along other lines."""

    def build(self, run: Run[Solution]) -> Solution:
        solution = self.initial.build(run)
        for _ in range(self.rounds if run.problem.n_clusters >= self.least else 0):
            run.report(run.score(solution))
            if not run.expired:
                solution = Decompose(self.each, self.centres).search(solution, None, 1, run)
        return solution


def _compact_groups(places: np.ndarray, slots: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Each slot's group, from cuts across the line between two random centres."""
    group, waiting, count = np.empty(len(places), int), [slots], 0
    while waiting:
        slots = waiting.pop()
        if len(slots) <= 1.5 * size:
            group[slots], count = count, count + 1
            continue
        ends = places[rng.choice(slots, 2, replace=False)]
        ordered = slots[np.argsort(np.sum(places[slots] * (ends[0] - ends[1]), axis=1), kind="stable")]
        waiting += np.split(ordered, [max(1, round(len(slots) * rng.uniform(0.35, 0.65)))])
    return group


def _owners(solution: Solution) -> tuple[np.ndarray, np.ndarray]:
    """The slot that each client goes with, and each site."""
    source = solution.problem.layout.source
    labels = np.empty(len(solution.problem.space.weights) + 1, int)
    labels[source.clients.rows] = solution.cover.label
    if isinstance(solution, MeansSolution):
        return labels[:-1], labels[:-1]
    owners = labels[:-1].copy() if source.shared else Norm(norms.SQUARED).nearest(source.points, solution.places)[0]
    owners[solution.centres] = np.arange(len(solution.centres))
    return labels[:-1], owners


def _split(groups: np.ndarray, count: int) -> list[np.ndarray]:
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups, minlength=count))[:-1])
