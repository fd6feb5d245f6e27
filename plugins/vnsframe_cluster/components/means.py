"""Descents for free centres."""

import math

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import Run
from vnsframe_cluster.components.objectives import SumOfSquares
from vnsframe_cluster.components.regions import SiteSearch
from vnsframe_cluster.kernels import means
from vnsframe_cluster.problems import Means
from vnsframe_cluster.solutions import MeansSolution, Solution


def descend(
    solution: MeansSolution, run: Run[Solution], passes: int, tolerance: float, goal: float = math.inf, rounds: int = 10**9, hope: float = 0.1
) -> MeansSolution:
    """Refine a fresh copy in rounds, until one gains less than this share of a cluster's mean cost, or than a tenth of the way to the goal."""
    problem, cover = solution.problem, solution.cover
    workspace, goal = problem.workspace, goal / problem.layout.unit
    for _ in range(rounds):
        if run.expired or (before := cover.cost[0]) == 0:
            break
        enough = max(tolerance * before / problem.n_clusters, hope * (before - goal))
        workspace.call(means.refine, cover, problem.frame, solution.clusters, passes, enough / 32, before % 1e-3 * 1e3)
        if before - cover.cost[0] <= enough:
            break
    return solution


@attrs.frozen
class Hartigan(SiteSearch):
    """Move single clients between clusters while that lowers the sum of squares, which Lloyd's steps may not."""

    problem_type = Means

    passes: int = attrs.field(default=8, validator=ge(1))
    """The most passes over the contested clients before all are reassigned."""
    tolerance: float = attrs.field(default=1e-4, validator=ge(0))
    """It stops when a round gains less than this share of a cluster's mean cost."""
    hope: float = 0.1

    def improve(self, solution: MeansSolution, sites: np.ndarray, run: Run[Solution]) -> Solution:
        judged = run.history and isinstance(run.objective, SumOfSquares)
        return descend(solution.copy(self), run, self.passes, self.tolerance, run.current.value if judged else math.inf, hope=self.hope)
