"""A shake that is guided by a lower bound."""

from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import Neighbourhood, Run
from vnsframe_cluster import proximity
from vnsframe_cluster.components.searchers import Pam
from vnsframe_cluster.problems import Medoids
from vnsframe_cluster.relaxation import Relaxation
from vnsframe_cluster.solutions import Solution


@attrs.frozen
class Relax(Neighbourhood[Solution]):
    """Carry a Lagrangian relaxation further, open the sites that it favours most, and swap among all that it favours.

    It can move many centres at once, and so reaches optima that no short chain of jumps leads to.
    """

    problem_type = Medoids

    steps: int = attrs.field(default=120, validator=ge(1))
    """How many subgradient steps each draw takes."""

    def draw(self, solution: Any, k: int, run: Run[Solution]) -> Solution:
        problem = solution.problem
        if problem.n_fixed == problem.n_clusters or solution.cover.cost[0] == 0:
            return solution
        kept: list[Relaxation] = run.memory(self, list)
        if not kept or kept[0].spent:
            kept[:] = [Relaxation(solution, patience=round(1.5 * kept[0].patience) if kept else 15)]
        relaxation = kept[0]
        for step in range(self.steps):
            if run.expired:
                return solution
            if step % 6 == 0:
                relaxation.widen(
                    proximity.promising_sites(solution, 8 * (step == 0), 20 * problem.n_clusters + 300, run.rng)
                )
            relaxation.step(solution.cover.cost[0])
            if relaxation.spent:
                break
        odds = relaxation.shares * run.rng.uniform(1, 1.5, len(relaxation.shares))
        odds[solution.centres] += 0.02
        odds[list(problem.fixed)] = np.inf
        rounded = problem.solution(np.argpartition(-odds, problem.n_clusters - 1)[: problem.n_clusters])
        return Pam().improve(rounded, np.flatnonzero(odds >= 0.02), run)
