"""Decomposition under limits."""

from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import VNS, Neighbourhood, Run
from vnsframe_cluster.components.decompose import compact_groups, split_by
from vnsframe_cluster.components.limited import require_limits
from vnsframe_cluster.model.allocation import Allocation
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.solutions import Solution


@attrs.frozen
class Regroup(Neighbourhood[Solution]):
    """Cut the clusters into random compact groups, and solve each with its own clients and limits, side by side."""

    problem_type = Clustering

    each: VNS[Solution]
    """What solves a part, from its present clusters."""
    centres: int = attrs.field(default=26, validator=ge(2))
    """About how many clusters a part has..."""
    rows: int = attrs.field(default=800, validator=ge(1))
    """...or fewer, to have about so many rows..."""
    fewest: int = attrs.field(default=7, validator=ge(2))
    """...but no fewer than this."""

    def check(self, problem: Any) -> None:
        require_limits(self, problem)

    def draw(self, solution: Solution, k: int, run: Run[Solution]) -> Solution:
        problem, space, whole = solution.problem, solution.problem.space, Allocation.of(solution, run)
        size = min(max(self.rows * problem.n_clusters // len(space.weights), self.fewest), self.centres)
        if problem.n_clusters <= 1.5 * size or whole.violation:
            return self.each.search(solution, None, 1, run)
        draft, centres, labels = solution.edit(run), solution.centres.copy(), whole.labels.copy()
        group = compact_groups(draft.places, np.arange(len(centres)), size, run.rng)
        count, site_slots = group.max() + 1, draft.site_slots
        if space.shared:
            site_slots = solution.labels.copy()  # A part's sites are then its clients, which is far quicker to search.
            site_slots[draft.open_sites] = np.arange(len(draft.open_sites))
        clients, sites = (
            split_by(np.append(group, count)[slots], count + 1) for slots in (solution.labels, site_slots)
        )

        def solve(task: tuple[int, Run[Solution]]) -> None:
            number, child = task
            slots, rows = np.flatnonzero(group == number), clients[number]
            if (
                child.expired
                or len(rows) < len(slots)
                or not (space.weights[rows].any() and problem.limits.demand[rows].any())
            ):
                return
            start = whole.part(slots, rows, sites[number]).freeze()
            child.problem, child.started = start.problem, child.clock()
            found = self.each.solve(child, start)
            if (found.labels >= 0).all():
                centres[slots], labels[rows] = problem.renumbered(found.centres, sites[number]), slots[found.labels]

        largest_first = sorted(range(count), key=lambda number: -len(clients[number]))
        run.map(solve, [(number, run.child(objective=self.each.objective, detached=True)) for number in largest_first])
        return Allocation(problem, centres, labels, whole.prices, run).freeze()
