"""The start, the shakes and the descent for clusters under limits."""

import math
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, le, lt

from vnsframe import VNS, Component, Initial, InputError, LocalSearch, Neighbourhood, Run
from vnsframe_cluster.components.pacing import Converged
from vnsframe_cluster.components.starts import Random
from vnsframe_cluster.model.allocation import Allocation
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.solutions import Solution

FEW_ROWS = 300
"""With more rows, mending is so dear that it waits for a flow that beats that of the current solution."""
SMALLER = 5
"""A sample is at least so many times smaller than the data..."""
LEAST_SAMPLE = 1500, 40
"""...and is drawn only if it has so many rows, and so many for each cluster."""
VAST = 10
"""With so many times more rows than a sample has, further passes gain too little, and `converged` asks for none."""
WORTH_SHOWING = 0.9995
"""A long descent reports its solution whenever it has fallen to this share of the best."""


def require_limits(component: Component, problem: Any) -> None:
    if not problem.limits:
        raise InputError(f"'{component.name}' is for clusters with limits or outliers, and the problem has none.")


@attrs.frozen
class Unlimited(Initial[Solution]):
    """Search without the limits, and then assign the clients within them. Likely outliers are left out first."""

    problem_type = Clustering

    search: VNS[Solution]
    """What solves the problem without limits. It needs an `initial`."""
    sample: VNS[Solution] | None = None
    """With many rows, what goes on from there on a sample, whose limits are in proportion."""

    def check(self, problem: Any) -> None:
        require_limits(self, problem)

    def build(self, run: Run[Solution]) -> Solution:
        problem, space = run.problem, run.problem.space
        free = problem.with_space(space)
        if problem.limits.outliers:
            costs = space.weights * Random().build(run.child(free)).edit(run).nearest
            weights = space.weights.copy()
            weights[np.argpartition(costs, -problem.limits.outliers)[-problem.limits.outliers :]] = 0
            free = problem.with_space(attrs.evolve(space, weights=weights)) if weights.any() else free
        guide = self.search.solve(run.child(free, self.search.objective))
        draft = Allocation(problem, guide.centres, run=run)
        size = min(problem.sample_size, len(space.weights) // SMALLER)
        if self.sample is not None and size >= min(
            max(LEAST_SAMPLE[0], LEAST_SAMPLE[1] * problem.n_clusters), problem.sample_size
        ):
            part, sites = draft.sample(size, run.rng, guide.edit(run).labels)
            found = self.sample.solve(run.child(part.problem, self.sample.objective), part.solve(flows=1).freeze())
            draft = Allocation(
                problem, problem.renumbered(found.centres, sites), None, Allocation.of(found).prices, run
            )
            if len(space.weights) > VAST * problem.sample_size and not draft.solve(flows=1).violation:
                draft.recentre(run.rng)
                run.memory(Converged, list).append(True)
                return draft.freeze()
        draft.solve(flows=1).make_room()
        return draft.freeze()


@attrs.frozen
class Allot(LocalSearch[Solution]):
    """Lloyd's steps under limits: assign the clients by a cheapest flow, and move each centre to suit its own."""

    problem_type = Clustering

    stride: float = attrs.field(default=1.7, validator=[ge(1), lt(2)])
    """Until the gains are small, a mean moves this multiple of the way, which saves steps."""
    tolerance: float = attrs.field(default=1e-4, validator=ge(0))
    """It stops when a step gains less than this share of a cluster's mean cost."""
    hope: float = attrs.field(default=0.15, validator=ge(0))
    """It gives up when a step gains less than this share of the way down to the current solution's cost."""

    def check(self, problem: Any) -> None:
        require_limits(self, problem)

    def search(self, solution: Solution, neighbourhood: Any, k: int, run: Run[Solution]) -> Solution:
        draft, goal, cost, stride = Allocation.of(solution, run), run.current.value, math.inf, self.stride
        draft.make_room()
        if draft.splits and len(draft.labels) > FEW_ROWS and not draft.violation:
            goal = min(goal, Allocation.of(run.current.solution).relaxed + draft.charges)
        while not run.expired:
            before, cost = cost, draft.reassign() + draft.charges
            if cost == math.inf:
                break
            if cost < WORTH_SHOWING * run.best.value and not draft.splits:
                run.report(run.score(draft.freeze()))
            if before - cost <= self.hope * (cost - goal) and cost > goal:
                return min(run.score(draft.freeze()), run.score(solution)).solution if not draft.splits else solution
            if before - cost <= self.tolerance * cost / len(draft.centres):
                if stride == 1 or draft.centres.ndim == 1:
                    break
                stride = 1.0
            if not draft.recentre(run.rng, stride):
                break
        if draft.splits and cost > goal + self.tolerance * cost and not solution.violation:
            return solution
        if draft.mend():
            draft.recentre(run.rng)
        return min(run.score(draft.freeze()), run.score(solution)).solution


@attrs.frozen
class Relocate(Neighbourhood[Solution]):
    """Move k centres to where clients cost much, or clusters are full. Their clients keep their labels."""

    problem_type = Clustering

    most: int = attrs.field(default=2, validator=ge(1))
    """The largest k."""
    local: float = attrs.field(default=0.4, validator=[ge(0), le(1)])
    """The share of moves that take a centre from next door. The others take one that is little missed."""

    def check(self, problem: Any) -> None:
        require_limits(self, problem)

    def sizes(self, run: Run[Solution]) -> int:
        return self.most

    def draw(self, solution: Solution, k: int, run: Run[Solution]) -> Solution:
        draft = Allocation.of(solution, run)
        for _ in range(k):
            draft.jump(self.local, run.rng)
        return draft.freeze()


@attrs.frozen
class Reshuffle(Neighbourhood[Solution]):
    """Anneal in compiled code. Each trial moves a site or a client, and shifts whole clients to mend the limits."""

    problem_type = Clustering

    trials: int = attrs.field(default=100, validator=ge(1))
    """How many there are for each cluster."""
    work: float = attrs.field(default=5e5, validator=ge(1))
    """How many clients they may look at for each cluster, which cuts them short where clusters are large."""
    heat: float = attrs.field(default=0.3, validator=ge(0))
    """The first temperature, as a share of a client's mean cost. It falls evenly to 0."""
    pairs: int = attrs.field(default=2_500_000, validator=ge(0))
    """With more pairs of a client and a site than this, or with free centres, only clients move."""

    def check(self, problem: Any) -> None:
        require_limits(self, problem)

    def draw(self, solution: Solution, k: int, run: Run[Solution]) -> Solution:
        draft, space = Allocation.of(solution, run), solution.problem.space
        pairs = len(space.weights) * len(space.candidates) * (1 if space.speed != "interpreted" else 100)
        sites = draft.centres.ndim == 1 and pairs <= self.pairs
        if sites or draft.splits:
            k = len(draft.centres)
            draft.anneal(self.trials * k, self.work * k, self.heat, run.rng, sites)
        return draft.freeze()
