"""The bases of clustering objectives."""

import math

import numpy as np

from vnsframe import Objective, Run
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.transform import Transform


class ClusterObjective(Objective[Solution]):
    """Where the value is infinite, the least weight out of reach decides, and then the cost of the others."""

    problem_type = Clustering

    def fallback(self, solution: Solution, run: Run[Solution]) -> tuple[float, ...]:
        return solution.edit(run).standing


class ClientSum(ClusterObjective):
    """The weighted sum of `transform` over the clients' distances. The swap searchers descend it directly.

    Unless the transform is bounded, it is infinite while a client with weight is out of reach.
    """

    @property
    def transform(self) -> Transform:
        """A class attribute, or a property that is made from the objective's fields."""
        return Transform()

    def evaluate(self, solution: Solution, run: Run[Solution]) -> float:
        problem, transform = solution.problem, self.transform
        if problem.descended(self) != transform:
            return self.exact(solution, run)
        if problem.space.unreachable and not transform.bounded:
            unreached, cost = problem._draft(solution, transform, run).standing
            return math.inf if unreached else cost
        if problem.space.unreachable:  # The caches leave out the clients that no site reaches.
            return self.exact(solution, run)
        state = solution._state(transform, run)
        return float(state.cover.cost[0]) * state.charge.unit

    def exact(self, solution: Solution, run: Run[Solution]) -> float:
        weights = solution.problem.space.weights
        return float(np.sum(weights * np.where(weights > 0, self.transform(solution.distances), 0.0)))
