"""Shakes: neighbourhoods to draw from."""

from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, le

from vnsframe import Neighbourhood, Run
from vnsframe_cluster.components.regions import closed, scrambled
from vnsframe_cluster.kernels.jumps import choose_jump
from vnsframe_cluster.problems import Clustering, Medoids
from vnsframe_cluster.solutions import Solution


@attrs.frozen
class Swap(Neighbourhood[Solution]):
    """Move k random centres to random sites."""

    problem_type = Clustering

    most: int = attrs.field(default=5, validator=ge(1))
    """The largest k."""

    def sizes(self, run: Run[Solution]) -> int:
        return max(1, min(self.most, run.problem.n_clusters - run.problem.n_fixed))

    def draw(self, solution: Solution, k: int, run: Run[Solution]) -> Solution:
        problem, shaken = solution.problem, solution.copy()
        free, movable = closed(solution, problem.space.candidates), problem.n_clusters - problem.n_fixed
        count = min(k, movable, len(free))
        slots = problem.n_fixed + run.rng.choice(movable, count, replace=False)
        for slot, site in zip(slots, run.rng.choice(free, count, replace=False), strict=True):
            shaken.move(slot, site)
        return shaken


@attrs.frozen
class Jump(Neighbourhood[Solution]):
    """Make k jumps, each opening a site where the error is high and closing a centre that is little missed."""

    problem_type = Clustering

    most: int = attrs.field(default=2, validator=ge(1))
    """The largest k."""
    tries: int = attrs.field(default=5, validator=[ge(1), le(64)])
    """How many swaps are priced for each jump."""
    local: float = attrs.field(default=0.3, validator=[ge(0), le(1)])
    """The share of jumps that close a centre next door. The others choose among a few centres, or many, or all."""

    def sizes(self, run: Run[Solution]) -> int:
        return self.most

    def draw(self, solution: Solution, k: int, run: Run[Solution]) -> Solution:
        workspace, shaken = solution.problem.workspace, solution.copy()
        drawn, fewest = np.empty((3, self.tries), np.int32), min(1.0, 3 / solution.problem.n_clusters)
        for uniforms in run.rng.random((k, len(shaken.cover.loss) + self.tries + 1)):
            kind = float(uniforms[-1])
            odds = 0.0 if kind < self.local else fewest ** ((1 - kind) / (1 - self.local))
            slot, site = workspace.call(choose_jump, shaken.cover, workspace.single, drawn, uniforms, odds)
            if slot >= 0:
                shaken.move(slot, site)
        return shaken


@attrs.frozen
class Probe(Neighbourhood[Solution]):
    """Make the improving swaps among some random sites, taking every site in turn.

    It finds what a descent near the middle of a cluster cannot: a better centre on the far side of a gap.
    """

    problem_type = Medoids

    size: int = attrs.field(default=128, validator=ge(1))
    """How many sites each draw prices."""

    def draw(self, solution: Any, k: int, run: Run[Solution]) -> Solution:
        waiting: list[np.ndarray] = run.memory(self, list)
        if not waiting:
            order = scrambled(solution, solution.problem.space.candidates, int(run.rng.integers(2**31)))
            waiting += [order[start : start + self.size] for start in range(0, len(order), self.size)]
        sites, probed = waiting.pop(), solution.copy()
        for part in solution.problem.workspace.batches(len(sites), run):
            probed.try_swaps(sites[part])
        return probed
