"""Whether each cluster comes back when the rows are resampled and clustered afresh.

The measure is Hennig's: a cluster's Jaccard overlap with its best match, averaged over the resamples. These are Rubin's
Bayesian bootstrap, which gives every row a random weight, so no resample has too few rows for its clusters.
"""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from vnsframe import VNS, Iterations
from vnsframe_cluster.components.free_descent import Hartigan
from vnsframe_cluster.components.neighbourhoods import All
from vnsframe_cluster.components.objectives import SumOfDistances, SumOfSquares
from vnsframe_cluster.components.settle import Settle
from vnsframe_cluster.components.shakes import Jump
from vnsframe_cluster.components.starts import KMeansPlusPlus, Merge
from vnsframe_cluster.judging.row_sample import MOST_ROWS, PAIR_BUDGET, RowSample
from vnsframe_cluster.metrics.supplied import Precomputed
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.parts import Part
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution

RESAMPLES, FEWEST_RESAMPLES = 12, 4
"""Each costs a short search. The error falls with the root of their number."""
ITERATIONS = 12
"""Of that search. With fewer it finds fewer rivals, and clusters look more stable than they are."""
ROWS_PER_CLUSTER, FEWEST_PER_CLUSTER = 10, 4
"""A sample grows to hold so many rows for each cluster. If it cannot hold the latter, it says nothing."""
WORK, MOST_WORK = 4e7, 8e7
"""Rows times centres times the effort of a cost: what all resamples should take together, and what one may."""
MATRIX_EFFORT, DENSE_CELL = 8, 30
"""That of a cost which has been worked out before, and of a cell of the means of sparse or wide rows."""


def stability(solution: Solution, sample: RowSample) -> np.ndarray:
    """[slot]: from 0 to 1. NaN for a cluster of under two rows, under limits on loads, or with too many clusters."""
    problem, k = solution.problem, len(solution.centres)
    row_work = k * (MATRIX_EFFORT if _is_dear(problem) else problem.space.effort)
    size = min(ROWS_PER_CLUSTER * k, int(MOST_WORK / row_work))
    if size > len(sample.rows) and not sample.is_whole and not _is_dear(problem):
        sample = RowSample.drawn(solution, size)
    too_few = len(sample.rows) < FEWEST_PER_CLUSTER * k and not sample.is_whole
    if too_few or k == 1 or not len(sample.rows) or (problem.limits and problem.limits.on_loads):
        return np.full(k, np.nan)
    work = row_work * len(sample.rows) + (DENSE_CELL * solution.centres.size if problem.space.is_streamed else 0)
    start, places = _on_sample(solution, sample)
    rng, weights = np.random.default_rng(0), np.zeros(len(start.problem.space.weights))
    copies = 1 + sample.repeats * sample.is_whole  # Many copies of a row vary less than one does.
    overlaps = []
    for _ in range(int(np.clip(WORK / work, FEWEST_RESAMPLES, RESAMPLES))):
        weights[places] = sample.weights * rng.gamma(copies) / copies
        found = _solved_again(start, weights.copy(), rng)
        overlaps.append(best_overlaps(solution.labels[sample.rows], found.labels[places], sample.weights, k))
    # No resample leaves a row out, so a cluster of one would always come back.
    sizes = np.bincount(solution.labels + 1, problem.space.weights > 0, k + 1)[1:]
    return np.where(sizes > 1, np.mean(overlaps, axis=0), np.nan)


def best_overlaps(labels: np.ndarray, others: np.ndarray, weights: np.ndarray, k: int) -> np.ndarray:
    """[slot]: the greatest Jaccard index between its rows and those of one of the other clusters."""
    mass, best = np.bincount(labels, weights, k), np.full(k, np.nan)
    others = others + 1  # Rows without a cluster are at 0, and match none.
    pairs, numbers = np.unique(labels * (k + 1) + others, return_inverse=True)
    (own, other), shared = np.divmod(pairs, k + 1), np.bincount(numbers, weights)
    np.fmax.at(best, own, (other > 0) * shared / (mass[own] + np.bincount(others, weights)[other] - shared))
    return np.minimum(best, 1.0)


def _on_sample(solution: Solution, sample: RowSample) -> tuple[Solution, np.ndarray]:
    """The solution on the sample's rows, with its centres and some other sites; and where those rows are in it."""
    problem, space = solution.problem, solution.problem.space
    clients = sites = sample.rows
    if isinstance(problem, SiteClustering) and space.shared:
        clients = sites = np.union1d(sample.rows, solution.centres)
    elif isinstance(problem, SiteClustering):
        count = min(MOST_ROWS, int(PAIR_BUDGET / space.effort / len(clients)))
        sites = np.union1d(np.random.default_rng(0).permutation(space.candidates)[:count], solution.centres)
    start = Part(problem, clients, sites).lower(solution.centres)
    if _is_dear(problem):
        start = _as_matrix(start.problem).solution(start.centres)
    return start, np.searchsorted(clients, sample.rows)


def _is_dear(problem: Clustering) -> bool:
    """Whether the costs between the sample's rows and sites are best worked out once."""
    return isinstance(problem, SiteClustering) and (problem.space.speed != "compiled" or problem.space.is_wide)


def _as_matrix(problem: Clustering) -> Clustering:
    space, sites = problem.space, np.arange(len(problem.space.eligible))
    costs = np.nan_to_num(space.costs(sites))
    return problem.with_space(
        attrs.evolve(space, metric=Precomputed(), clients=costs, sites=sites, largest=costs.max())
    )


def _solved_again(start: Solution, weights: np.ndarray, rng: np.random.Generator) -> Solution:
    """The better of a fresh search and a descent from the start, lest a miss of the search count against a cluster."""
    problem = start.problem.with_space(attrs.evolve(start.problem.space, weights=weights))
    iterations = 1 if problem.space.is_streamed else ITERATIONS  # There each takes several passes.
    common: dict[str, Any] = {"shake": Jump(), "neighbourhood": All(), "stop": Iterations(iterations)}
    if isinstance(problem, SiteClustering):
        search = VNS(initial=KMeansPlusPlus(), local_search=Settle(), objective=SumOfDistances(), **common)
    else:
        search = VNS(initial=Merge(), local_search=Hartigan(), objective=SumOfSquares(), **common)
    fresh, kept = search.new_run(problem, seed=rng), search.new_run(problem, seed=rng)
    search.solve(fresh)
    attrs.evolve(search, stop=Iterations(1)).solve(kept, problem.solution(start.centres))
    return min(fresh.best, kept.best).solution
