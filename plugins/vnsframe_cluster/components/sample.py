"""Searching a sample, for many rows."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, optional

from vnsframe import VNS, Run, StagedSearch
from vnsframe_cluster.components.headway import Headway
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.parts import Part
from vnsframe_cluster.model.solutions import Solution

WORTH_SHOWING = 0.9
"""On its way, a search shows its solution on all rows at this share of the last cost shown. Each costs a pass."""
POOR_GUIDE = 0.5
"""If the cost falls below this share, the solution that guided the sample hid what matters, and another is drawn."""
FAR, WORTH_A_CENTRE = 8, 0.3
"""Rows that cost so many times the mean may hide a group, if together they cost this share of what a centre saves."""


def _has_far_rows(solution: Solution, run: Run[Solution]) -> bool:
    draft, weights = solution.edit(run), solution.problem.space.weights
    far = np.flatnonzero((nearest := draft.nearest) > FAR * draft.cost / weights.sum())
    return bool(np.sum(weights[far] * nearest[far]) > WORTH_A_CENTRE * draft.losses.min())


def descended(search: VNS[Solution], solution: Solution, run: Run[Solution]) -> Solution:
    """The solution after one descent by the search's own searcher."""
    if search.local_search is None:
        return solution
    return search.local_search.search(solution, search.neighbourhood[0] if search.neighbourhood else None, 1, run)


def needs_sampling(problem: Clustering, size: int) -> bool:
    """Whether a sample of this size is small enough to repay its drawing."""
    return len(problem.space.weights) > 2 * size


@attrs.frozen
class Sample(StagedSearch[Solution]):
    """Search a weighted sample of the clients from the given centres, and then descend on all of them.

    Small and remote groups are drawn more often than their weight says. On data under twice its size it does nothing.
    """

    problem_type = Clustering

    each: VNS[Solution]
    """What searches a sample. Its local search makes the descent on all clients."""
    size: int | None = attrs.field(default=None, validator=optional(ge(1)))
    """The default is 20,000, or 200 for each centre if that is more; with slower metrics, less."""

    def stages(self, solution: Solution, neighbourhood: Any, k: int, run: Run[Solution]) -> Iterator[Solution]:
        problem, each = solution.problem, self.each.within(neighbourhood)
        if not needs_sampling(problem, size := self.size or problem.sample_size):
            return
        headway = Headway.of(run)
        headway.sampling = True
        while not run.expired:
            guide = solution.edit(run).cost
            for lifted in self._search(each, solution, Part.sample(solution, size, run), run):
                yield lifted
            solution = lifted
            if not solution.edit(run).cost < POOR_GUIDE * guide:
                break
        headway.sampling = False
        if each.local_search is not None and not run.expired:
            solution = descended(each, solution, run)
            headway.sampled_at, headway.far_rows = run.iteration + 1, _has_far_rows(solution, run)
            yield solution

    def _search(self, each: VNS[Solution], start: Solution, part: Part, run: Run[Solution]) -> Iterator[Solution]:
        """The sample's best solution on all clients: after large gains, ever more seldom, and at the end."""
        child = run.child(part.problem, each.objective)
        shown, not_before = None, 1
        for _ in each.steps(child, part.lower(start.centres)):
            last = shown or child.start
            if child.iteration >= not_before and last.value - child.best.value > (1 - WORTH_SHOWING) * abs(last.value):
                shown, not_before = child.best, 4 * child.iteration
                yield start.problem.solution(part.lift(shown.solution))
        if shown is not child.best:
            yield start.problem.solution(part.lift(child.best.solution))
