"""With few candidates, limits are best met by going through the sets of sites."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import Run, StagedSearch
from vnsframe_cluster import Allocation, Medoids, Solution

MOST_CANDIDATES = 100
"""With more, it does not even count the sets."""
SET_WORK = 1000
"""What a site of a set takes besides its clients, in costs read."""


@attrs.frozen
class RankSets(StagedSearch[Solution]):
    """Rank all sets of sites by their cost without limits, and try them with the limits until none can be better.

    It does nothing where the sets are too many, or there are outliers, since that cost is then no bound.
    """

    problem_type = Medoids

    work: float = attrs.field(default=2e7, validator=ge(0))
    """The most costs that ranking may read."""
    tries: int = attrs.field(default=100, validator=ge(1))
    """The most sets that are tried."""

    def stages(self, solution: Solution, neighbourhood: Any, k: int, run: Run[Solution]) -> Iterator[Solution]:
        problem, best = run.problem, run.score(solution)
        if not problem.limits or problem.limits.outliers:
            return
        for unreached, cost, sites in sorted(self._bounds(problem))[: self.tries]:
            standing = tuple(run.objective.fallback(best.solution, run)[-2:])
            if run.expired or (not best.violation and (unreached, cost) >= standing):
                break
            draft = Allocation(problem.with_clusters(len(sites)), np.array(sites), run=run).solve()
            best = min(best, run.score(draft.freeze()))
        yield best.solution

    def _bounds(self, problem: Any) -> Iterator[tuple[float, float, tuple[int, ...]]]:
        """The weight out of reach, the cost of the rest and the sites, of each set with room for all it reaches."""
        space, limits, fixed = problem.space, problem.limits, problem.fixed
        free, n_free = np.setdiff1d(space.candidates, fixed).tolist(), problem.n_clusters - len(fixed)
        counts = range(not fixed, len(free) + 1) if getattr(problem, "any_number", False) else [n_free]
        per_set = (len(space.weights) + SET_WORK) * problem.n_clusters
        if len(free) > MOST_CANDIDATES or sum(math.comb(len(free), count) for count in counts) * per_set > self.work:
            return
        columns = dict(zip([*fixed, *free], space.costs(np.array([*fixed, *free])).T, strict=True))
        charges = getattr(problem, "opening_costs", None)
        for chosen in itertools.chain.from_iterable(itertools.combinations(free, count) for count in counts):
            sites = [*fixed, *chosen]
            trips = np.min([columns[site] for site in sites], axis=0)
            reached = np.isfinite(trips)
            if 0 < limits.demand[reached].sum() * (1 - 1e-9) <= limits.most_at(np.array(sites)).sum():
                opening = 0.0 if charges is None else charges[sites].sum()
                cost = np.sum(trips[reached] * space.weights[reached]) + opening
                yield float(space.weights[~reached].sum()), float(cost), tuple(sites)
