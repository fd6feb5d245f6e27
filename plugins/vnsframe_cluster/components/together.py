"""Many shakes at once, for problems on which each takes long enough to be worth a thread."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import VNS, InputError, Run, Scored, StagedSearch
from vnsframe_cluster.components.headway import Headway
from vnsframe_cluster.components.sample import descended
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.space import Space

LONG, SHORT = 0.1, 1e-4
"""As shares of a solution's longest squared move: the moves that make its gain, and those too small to copy."""
CENTRES_FOR_TWO = 12
"""At first there are two lanes for so many centres. More would find rival gains, and show them late."""


@attrs.frozen
class Together(StagedSearch[Solution]):
    """Make several iterations side by side from one solution, keep the best, and graft the others' gains on to it.

    The lanes have their own generators, so the number of threads does not change the result. On a small problem, or
    where one iteration uses all threads already, it does nothing.
    """

    problem_type = Clustering

    each: VNS[Solution]
    """What makes an iteration. Its stopping rules count those of all lanes."""
    lanes: int = attrs.field(default=8, validator=ge(1))
    """The most iterations that are made at once."""
    least: float = attrs.field(default=2e5, validator=ge(0))
    """With fewer clients times the effort of a cost than this, it does nothing."""

    def check(self, problem: Clustering) -> None:
        if not self.each.stop:
            raise InputError("The search `each` of 'together' needs a stopping rule.")

    def stages(self, solution: Solution, neighbourhood: Any, k: int, run: Run[Solution]) -> Iterator[Solution]:
        space, each = solution.problem.space, self.each.within(neighbourhood)
        if not _suits(space) or len(space.weights) * space.effort < self.least:
            return
        whole = run.child(objective=each.objective)
        for rule in each.stop:
            rule.begin(whole)
        whole.report(whole.score(solution))
        whole.report(whole.score(descended(each, solution, whole)))
        yield whole.best.solution

        endless = attrs.evolve(each, stop=(), opening=())
        lanes = [whole.child(detached=True) for _ in range(self.lanes)]
        steps = [endless.steps(lane, whole.best.solution) for lane in lanes]
        gains: list[tuple[Solution, Solution]] = []

        def advance(number: int) -> Scored[Solution]:
            lane = lanes[number]
            lane.current = lane.best = whole.best
            if number == 0 and gains:
                return lane.score(descended(each, _grafted(whole.best.solution, gains, lane), lane))
            next(steps[number], None)
            return lane.best

        while not (run.expired or (done := any(rule.progress(whole) >= 1 for rule in each.stop))):
            count = min(self.lanes, 2 * max(1, whole.iteration // 4, run.problem.n_clusters // CENTRES_FOR_TWO))
            base, found = whole.best, sorted(run.map(advance, range(count)))
            whole.iteration += count
            whole.report(found[0])
            gains = [(base.solution, other.solution) for other in found[1:] if other < base]
            if whole.best < base:
                yield whole.best.solution
        if not run.expired and done:
            Headway.of(run).converged = True
            yield whole.best.solution


def _suits(space: Space) -> bool:
    """Where rows of costs are dear, threads share their making instead, since each thread has a cache of its own."""
    return (space.has_coordinates or space.is_mixed or space.is_matrix) and not (space.is_streamed or space.is_wide)


def _grafted(solution: Solution, gains: list[tuple[Solution, Solution]], run: Run[Solution]) -> Solution:
    """With the moves of other solutions from their common base, the best first, unless a longer move is in the way."""
    draft = solution.edit(run)
    base = gains[0][0].edit(run).places

    def moves(places: np.ndarray) -> np.ndarray:
        return np.sum((places - base) ** 2, axis=1)

    moved = moves(draft.places)
    for _, other in gains:
        moving = moves(other.edit(run).places)
        long = moving >= LONG * moving.max()
        if not np.any(moved[long] > LONG * moving[long]):
            slots = np.flatnonzero((moving > moved) & (moving > SHORT * moving.max()))
            draft.adopt(other, slots)
            moved[slots] = moving[slots]
    return draft.freeze()
