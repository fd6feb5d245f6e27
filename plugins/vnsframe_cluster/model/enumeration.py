"""The optimum of a small problem, by trying every set of sites."""

import math

import numpy as np

from vnsframe import Run
from vnsframe_cluster.engine.compiler.lanes import WIDTH
from vnsframe_cluster.engine.kernels.exact import best_subset
from vnsframe_cluster.engine.kernels.tiles import groups
from vnsframe_cluster.engine.supplied_layout import penalty_for
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution

STEPS_FOR_A_COST = 4
"""A step here is one client under one set of sites. Each unit of a cost's effort takes about this many."""


def optimal_sites(problem: SiteClustering, run: Run[Solution], work: float) -> np.ndarray | None:
    """The sites whose cost is least under the run's transform, or None if finding them takes more steps than `work`."""
    space, count = problem.space, problem.n_clusters - problem.n_fixed
    n_free, width = len(space.candidates) - problem.n_fixed, groups(len(space.weights)) * WIDTH
    depth = min(count, n_free + 1 - count, 64)  # Beyond this the number is too large anyway, and slow to find.
    if not count or width * (math.comb(n_free + 1, depth) + n_free * space.effort * STEPS_FOR_A_COST) > work:
        return None

    sites, weighted = problem.as_centres(space.candidates), space.weights > 0
    costs = problem.descended(run.objective)(space.costs(sites)[weighted].T)
    reachable = np.isfinite(costs).any(axis=0)
    if space.unreachable and reachable.any():
        largest = np.max(costs, where=np.isfinite(costs), initial=0.0) or 1.0
        costs = np.minimum(costs, largest * penalty_for(space.weights[weighted][reachable]))
    table = np.zeros((len(sites), width))
    table[:, : reachable.sum()] = costs[:, reachable] * space.weights[weighted][reachable]

    nearest, best = np.empty((count + 1, width)), np.arange(count)
    nearest[0] = table[: problem.n_fixed].min(axis=0, initial=np.inf)
    best_subset(table[problem.n_fixed :], nearest, best.copy(), best)
    return sites[problem.n_fixed + best]
