"""Shakes: neighbourhoods to draw from."""

import math

import attrs
import numpy as np
from attrs.validators import ge, gt, le

from vnsframe import Neighbourhood, Run
from vnsframe_cluster.components.regions import in_batches, scrambled
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.free_clustering import FreeClustering
from vnsframe_cluster.model.seeding import Seeding
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution

FEWEST_RIVALS = 3
"""A jump that is not local chooses what to close among at least about this many centres."""
FEWEST_ADDED = 4
"""Fewer centres would take as long, and change less."""
MERGING_PASSES = 4
"""How many of Hartigan's passes come before clusters are merged."""


@attrs.frozen
class Swap(Neighbourhood[Solution]):
    """Move k random centres to random sites."""

    problem_type = Clustering

    most: int = attrs.field(default=5, validator=ge(1))
    """The largest k."""

    def sizes(self, run: Run[Solution]) -> int:
        return max(1, min(self.most, run.problem.n_clusters - run.problem.n_fixed))

    def draw(self, solution: Solution, k: int, run: Run[Solution]) -> Solution:
        problem, draft = solution.problem, solution.edit(run)
        free, movable = draft.closed(problem.space.candidates), problem.n_clusters - problem.n_fixed
        count = min(k, movable, len(free))
        slots = problem.n_fixed + run.rng.choice(movable, count, replace=False)
        for slot, site in zip(slots, run.rng.choice(free, count, replace=False), strict=True):
            draft.swap(slot, site)
        return draft.freeze()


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
        draft, fewest = solution.edit(run), min(1.0, FEWEST_RIVALS / solution.problem.n_clusters)
        for _ in range(k):
            kind = run.rng.random()
            draft.jump(self.tries, 0.0 if kind < self.local else fewest ** ((1 - kind) / (1 - self.local)), run.rng)
        return draft.freeze()


@attrs.frozen
class Breathe(Neighbourhood[Solution]):
    """Add many centres where the error is high, refine them a little, and merge the cheapest pairs of clusters again.

    It is for streamed rows, where moving one centre takes as long as moving all. Elsewhere it draws from `otherwise`.
    """

    problem_type = FreeClustering

    otherwise: Neighbourhood[Solution] = attrs.field(factory=Jump)
    """The shake for other problems. It also gives the number of sizes."""
    least: float = attrs.field(default=0.1, validator=gt(0))
    """How many are added, as a share of K, is drawn from this..."""
    most: float = attrs.field(default=0.6, validator=gt(0))
    """...to this."""

    def sizes(self, run: Run[Solution]) -> int:
        return self.otherwise.sizes(run)

    def draw(self, solution: Solution, k: int, run: Run[Solution]) -> Solution:
        problem = solution.problem
        if not problem.space.is_streamed:
            return self.otherwise.draw(solution, k, run)
        added = math.ceil(problem.n_clusters * self.least * (self.most / self.least) ** run.rng.random())
        crowded = problem.with_clusters(
            min(problem.n_clusters + max(added, FEWEST_ADDED), len(problem.space.candidates))
        )
        centres = Seeding(crowded, run, after=solution).finish(growth=1.0)
        return problem.solution(thinned(crowded.solution(centres), problem.n_clusters, run))


def thinned(crowded: Solution, count: int, run: Run[Solution]) -> np.ndarray:
    """So many centres, from refining those of a solution a little and merging them."""
    draft = crowded.edit(run)
    if crowded.problem.space.is_streamed:
        draft.refine(MERGING_PASSES)
    return draft.merged(count, MERGING_PASSES)


@attrs.frozen
class Probe(Neighbourhood[Solution]):
    """Make the improving swaps among some random sites, taking every site in turn.

    It finds what a descent near the middle of a cluster cannot: a better centre on the far side of a gap.
    """

    problem_type = SiteClustering

    size: int = attrs.field(default=128, validator=ge(1))
    """How many sites each draw prices. Without coordinates, it is multiplied by the number of sites for each client."""

    def draw(self, solution: Solution, k: int, run: Run[Solution]) -> Solution:
        waiting: list[np.ndarray] = run.memory(self, list)
        if not waiting:
            space = solution.problem.space
            order = scrambled(solution.problem, space.candidates, int(run.rng.integers(2**31)))
            surplus = 1 if space.has_coordinates else max(1, len(order) // len(space.weights))
            waiting += in_batches(order, self.size * surplus)
        draft = solution.edit(run)
        draft.try_swaps(waiting.pop())
        return draft.freeze()
