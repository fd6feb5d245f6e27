"""The start, the shakes and the descent for clusters under limits."""

import math
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, le, lt

from vnsframe import VNS, Component, Initial, InputError, LocalSearch, Neighbourhood, Run
from vnsframe_cluster.components.headway import Headway
from vnsframe_cluster.components.starts import Random
from vnsframe_cluster.model.allocation import Allocation
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.solutions import Solution

FEW_ROWS = 300
"""With more rows, mending is so dear that it waits for a flow that gains what the last mending added..."""
FADING = 0.9
"""...of which each descent leaves this share, lest one unlucky mending be the last."""
SMALLER = 5
"""A sample is at least so many times smaller than the data..."""
LEAST_SAMPLE = 1500, 40
"""...and is drawn only if it has so many rows, and so many for each cluster."""
VAST = 10
"""With so many times more rows than a sample has, further passes gain too little, and `converged` asks for none."""
DEARER = 100
"""For how many pairs one counts, if Python computes its cost."""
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
        problem, n_rows = run.problem, len(run.problem.space.weights)
        guide = self.search.solve(run.child(_without_limits(run), self.search.objective))
        draft, size = Allocation(problem, guide.centres, run=run), min(problem.sample_size, n_rows // SMALLER)
        enough = min(max(LEAST_SAMPLE[0], LEAST_SAMPLE[1] * problem.n_clusters), problem.sample_size)
        if self.sample is not None and size >= enough:
            part, sites = draft.sample(size, run.rng, guide.edit(run).labels)
            found = self.sample.solve(run.child(part.problem, self.sample.objective), part.solve(flows=1).freeze())
            centres, prices = problem.renumbered(found.centres, sites), Allocation.of(found).prices
            draft = Allocation(problem, centres, None, prices, run)
        draft.solve(flows=1).make_room()
        if not problem.space.unreachable:
            draft.recentre(run.rng)
        if self.sample is not None and n_rows > VAST * problem.sample_size and not draft.violation:
            Headway.of(run).converged = True
        return draft.freeze()


def _without_limits(run: Run[Solution]) -> Clustering:
    """The rows that are farthest from random centres, which seldom stand on outliers, lose their weight."""
    space, count = run.problem.space, run.problem.limits.outliers
    free, weights = run.problem.with_space(space), space.weights.copy()
    if count:
        costs = weights * Random().build(run.child(free)).edit(run).nearest
        weights[np.argpartition(costs, -count)[-count:]] = 0
    return free.with_space(attrs.evolve(space, weights=weights)) if count and weights.any() else free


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
        draft, added = Allocation.of(solution, run), run.memory(self, lambda: [0.0])
        draft.make_room()
        added[0] *= FADING
        goal = run.current.value - (added[0] if len(draft.labels) > FEW_ROWS else 0.0)
        cost = self._descend(draft, goal, run)
        found = [run.score(solution)]
        if (cost <= goal or solution.violation or not draft.splits) and draft.mend():
            added[0] = max(draft.cost + draft.charges - cost, 0.0) if draft.splits else 0.0
            if solution.problem.space.unreachable:  # Recentring may break what holds now.
                found.append(run.score(draft.freeze()))
            if cost <= goal:
                draft.recentre(run.rng)
            found.append(run.score(draft.freeze()))
        # Whatever is better than the current solution has centres that suit its clients.
        if (best := min(found)) < run.current or best.solution is run.current.solution:
            draft = Allocation.of(best.solution, run)
            best = min(best, run.score(draft.freeze())) if draft.recentre(run.rng) else best
        return best.solution

    def _descend(self, draft: Allocation, goal: float, run: Run[Solution]) -> float:
        """Returns the cost of the last flow."""
        cost, stride = math.inf, self.stride if draft.centres.ndim == 2 else 1.0
        while not run.expired and (found := draft.reassign() + draft.charges) < math.inf:
            gain, cost = cost - found, found
            if cost < WORTH_SHOWING * run.best.value and not draft.splits:
                run.report(run.score(draft.freeze()))
            slow = gain <= self.tolerance * cost / len(draft.centres)
            if gain < self.hope * (cost - goal) or (slow and stride == 1):
                break
            if not draft.recentre(run.rng, stride := 1.0 if slow else stride):
                break
        return cost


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

    trials: int = attrs.field(default=40, validator=ge(1))
    """How many there are for each cluster."""
    work: float = attrs.field(default=2e5, validator=ge(1))
    """How many clients they may look at for each cluster, which cuts them short where clusters are large."""
    heat: float = attrs.field(default=0.4, validator=ge(0))
    """The first temperature, as a share of a client's mean cost. It falls evenly to 0."""
    pairs: int = attrs.field(default=2_500_000, validator=ge(0))
    """With more pairs of a client and a site than this, or with free centres, only clients move."""
    rows: int = attrs.field(default=160, validator=ge(1))
    """So too with more rows for each cluster, or a quarter of that without demands. `relocate` then does as well."""

    def check(self, problem: Any) -> None:
        require_limits(self, problem)

    def draw(self, solution: Solution, k: int, run: Run[Solution]) -> Solution:
        draft, space = Allocation.of(solution, run), solution.problem.space
        pairs = len(space.weights) * len(space.candidates) * (DEARER if space.speed == "interpreted" else 1)
        rows = self.rows if draft.splits else self.rows / 4
        small = pairs <= self.pairs and len(space.weights) <= rows * len(draft.centres)
        sites = small and draft.centres.ndim == 1
        if sites or draft.splits:
            count = len(draft.centres)
            draft.anneal(self.trials * count, self.work * count, self.heat, run.rng, sites)
        return draft.freeze()
