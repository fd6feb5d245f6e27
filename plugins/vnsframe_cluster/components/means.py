"""Descents for free centres."""

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import Run
from vnsframe_cluster.components.objectives import value_to_beat
from vnsframe_cluster.components.regions import SiteSearch
from vnsframe_cluster.kernels import means
from vnsframe_cluster.problems import Means
from vnsframe_cluster.solutions import MeansSolution, Solution


def refine(solution: MeansSolution, run: Run[Solution], passes: int, enough: float = 0.0) -> float:
    """Make one round on a fresh copy, and return the gain in the kernels' unit. With no passes it is Lloyd's step."""
    problem, before = solution.problem, solution.cover.cost[0]
    if before > 0 and not run.expired:
        # A pass costs a fraction of a round, so it is worth making for a fraction of the gain.
        arguments = (problem.frame, solution.clusters, passes, enough / 32, run.rng.random())
        problem.workspace.call(means.refine, solution.cover, *arguments)
    return before - solution.cover.cost[0]


@attrs.frozen
class Hartigan(SiteSearch):
    """Move single clients between clusters while that lowers the sum of squares, even where Lloyd's steps end."""

    problem_type = Means

    passes: int = attrs.field(default=8, validator=ge(1))
    """The most passes over the contested clients in a round, after which all are reassigned."""
    tolerance: float = attrs.field(default=1e-6, validator=ge(0))
    """It stops when a round gains less than this share of a cluster's mean cost."""
    hope: float = attrs.field(default=0.2, validator=ge(0))
    """It gives up when a round gains less than this share of the way down to the current solution's cost."""

    def improve(self, solution: MeansSolution, sites: np.ndarray, run: Run[Solution]) -> Solution:
        solution, goal = solution.copy(self), value_to_beat(run)
        while True:
            cost = solution.cover.cost[0]
            enough = max(self.tolerance * cost / solution.problem.n_clusters, self.hope * max(0.0, cost - goal))
            if refine(solution, run, self.passes, enough) <= enough:
                return solution
