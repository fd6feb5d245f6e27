"""The bases of clustering objectives."""

import math

import numpy as np

from vnsframe import Objective, Run
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.transform import Transform


class ClusterObjective(Objective[Solution]):
    """Where the value is infinite, broken limits decide, then the weight out of reach, then the cost of the rest."""

    problem_type = Clustering

    def fallback(self, solution: Solution, run: Run[Solution]) -> tuple[float, ...]:
        if not solution.problem.limits:
            return solution.edit(run).standing
        return solution.violation, solution._allotted.unreached, solution._allotted.cost


class ClientSum(ClusterObjective):
    """The weighted sum of `transform` over the clients' distances. The swap searchers descend it directly.

    Unless the transform is bounded, it is infinite while a client with weight is out of reach. So it is while a limit
    is broken. Outliers cost nothing.
    """

    @property
    def transform(self) -> Transform:
        """A class attribute, or a property that is made from the objective's fields."""
        return Transform()

    def evaluate(self, solution: Solution, run: Run[Solution]) -> float:
        problem, transform = solution.problem, self.transform
        if problem.limits and transform == problem.transform:
            kept = solution._allotted
            return math.inf if kept.violation or kept.unreached else kept.cost
        if problem.limits or problem.descended(self) != transform:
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
        if self.transform == solution.problem.transform and not (
            solution.problem.limits or solution.problem.space.unreachable
        ):
            return solution.cost
        costs = np.where(weights > 0, self.transform(solution.distances), 0.0)
        if solution.problem.limits:
            costs[solution.outliers] = 0.0
        return math.inf if solution.violation else float(np.sum(weights * costs))
