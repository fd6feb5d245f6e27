"""Objectives for clustering."""

import math
from typing import ClassVar

import attrs

from vnsframe import InputError, Objective, Run
from vnsframe_cluster import measures
from vnsframe_cluster.problems import Clustering
from vnsframe_cluster.solutions import Solution


class ClusterObjective(Objective[Solution]):
    """Where the value is infinite, the fewest clients out of reach decide, and then the problem's own cost."""

    problem_type = Clustering

    def fallback(self, solution: Solution, run: Run[Solution]) -> tuple[float, ...]:
        return (solution.estimate,)


class PowerSum(ClusterObjective):
    """Infinite while a client with weight is out of reach."""

    power: ClassVar[int]

    def evaluate(self, solution: Solution, run: Run[Solution]) -> float:
        if solution.cover.cost[0] > solution.problem.layout.penalty / 2:
            return math.inf
        return solution.estimate if self.power == solution.problem.power else solution.total(self.power)

    def exact(self, solution: Solution, run: Run[Solution]) -> float:
        return math.inf if self.evaluate(solution, run) == math.inf else solution.total(self.power)


@attrs.frozen
class SumOfDistances(PowerSum):
    """The weighted sum of the distances from clients to their centres: the cost of k-medoids and p-median."""

    title = "sum of distances"
    power = 1


@attrs.frozen
class SumOfSquares(PowerSum):
    """The weighted sum of the squared distances from clients to their centres: the cost of k-means."""

    title = "sum of squares"
    power = 2


def value_to_beat(run: Run[Solution]) -> float:
    """The current solution's cost in the kernels' unit, if that cost is what the run minimises; otherwise infinity."""
    if hasattr(run, "current") and isinstance(run.objective, PowerSum) and run.objective.power == run.problem.power:
        return float(run.current.solution.cover.cost[0])
    return math.inf


class Separating(ClusterObjective):
    def check(self, problem: Clustering) -> None:
        if not problem.space.relates_sites or problem.space.unreachable:
            raise InputError(
                f"The objective '{self.name}' needs the distances between sites, which this matrix lacks. "
                "Use sum_of_distances."
            )


@attrs.frozen
class QC(Separating):
    """Q(C): the mean distance from a client to its centre, over that between the centres of two random clients."""

    title = "Q(C)"

    def evaluate(self, solution: Solution, run: Run[Solution]) -> float:
        return measures.qc(solution)


@attrs.frozen
class DaviesBouldin(Separating):
    """The Davies–Bouldin index, taken about the solution's centres."""

    def evaluate(self, solution: Solution, run: Run[Solution]) -> float:
        return measures.davies_bouldin(solution)


@attrs.frozen
class MedoidSilhouette(ClusterObjective):
    """One minus the medoid silhouette, so that lower is better."""

    def evaluate(self, solution: Solution, run: Run[Solution]) -> float:
        return 1 - measures.medoid_silhouette(solution)
