"""Sets of sites that moving one centre at a time does not find under limits."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import Run, StagedSearch
from vnsframe_cluster.model.allocation import Allocation
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution

MOST_CANDIDATES = 100
"""With more, it does not even count the sets."""
SET_WORK = 1000
"""What a site of a set takes besides its clients, in costs read."""
RIVALS = 4
"""So many of the least loaded centres are offered to clients who are out of reach."""


@attrs.frozen
class RankSets(StagedSearch[Solution]):
    """Rank all sets of sites by their cost without limits, and try them with the limits until none can be better.

    It does nothing where the sets are too many, or there are outliers, since that cost is then no bound.
    """

    problem_type = SiteClustering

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
        if len(free) > MOST_CANDIDATES or len(free) * len(space.weights) * space.effort > self.work:
            return
        if sum(math.comb(len(free), count) for count in counts) * per_set > self.work:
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


@attrs.frozen
class Reclaim(StagedSearch[Solution]):
    """Move lightly loaded centres to the clients who are out of reach, for as long as the limits allow it.

    Making room for the others may have taken an island's only site.
    """

    problem_type = SiteClustering

    def stages(self, solution: Solution, neighbourhood: Any, k: int, run: Run[Solution]) -> Iterator[Solution]:
        if not (run.problem.limits and run.problem.space.unreachable):
            return
        best = run.score(solution)
        while better := next((one for one in map(run.score, self._moves(best.solution, run)) if one < best), None):
            best = better
            yield best.solution

    def _moves(self, solution: Solution, run: Run[Solution]) -> Iterator[Solution]:
        """To the site that reaches the most weight that is now out of reach, and of equals the roomiest."""
        problem, space = solution.problem, solution.problem.space
        missed = np.flatnonzero(np.isinf(solution.distances) & (space.weights > 0))
        pairs = space.within(np.inf, missed)
        if not len(pairs.sites):
            return
        gains = np.bincount(pairs.sites, np.repeat(space.weights[missed], np.diff(pairs.starts)))
        site = np.lexsort((problem.limits.most_at(np.arange(len(gains))), gains))[-1]
        for slot in problem.n_fixed + np.argsort(solution.loads[problem.n_fixed :], kind="stable")[:RIVALS]:
            if run.expired:
                return
            centres = np.where(np.arange(len(solution.centres)) == slot, site, solution.centres)
            draft = Allocation(problem, centres, run=run).solve()
            yield (_with_more_room(draft, slot) if draft.violation else draft).freeze()


def _with_more_room(draft: Allocation, staying: int) -> Allocation:
    """The smallest of the other centres moves to the largest closed site, to take the load that this slot has left."""
    problem, limits = draft.problem, draft.problem.limits
    slots = np.setdiff1d(np.arange(problem.n_fixed, len(draft.centres)), staying)
    larger = limits.roomiest[~np.isin(limits.roomiest, draft.centres)]
    if limits.capacity is not None and len(slots) and len(larger):
        draft.swap(slots[limits.capacity[draft.centres[slots]].argmin()], larger[0])
    return draft
