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
from vnsframe_cluster.judging.separation import MOST_ROWS, RowSample
from vnsframe_cluster.metrics.supplied import Precomputed
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution

RESAMPLES, FEWEST_RESAMPLES = 12, 4
"""Each costs a short search. The error falls with the root of their number."""
ITERATIONS = 15
"""Of that search. With fewer, its own misses would count against the clusters."""
ROWS_PER_CLUSTER, FEWEST_PER_CLUSTER = 10, 4
"""A sample grows to hold so many rows for each cluster. If it cannot hold the latter, it says nothing."""
WORK = 4e8
"""Rows times centres times the effort of a cost, over all resamples."""


def stability(solution: Solution, sample: RowSample) -> np.ndarray:
    """[slot]: from 0 to 1. NaN for an empty cluster, under limits on loads, or with too many clusters for a sample."""
    problem, k = solution.problem, len(solution.centres)
    unknown, affordable = np.full(k, np.nan), WORK / (k * _effort(problem))
    size = min(ROWS_PER_CLUSTER * k, int(affordable / FEWEST_RESAMPLES))
    if size > len(sample.rows) and not sample.is_whole and problem.space.speed == "compiled":
        sample = RowSample.drawn(solution, size)
    too_few = len(sample.rows) < FEWEST_PER_CLUSTER * k and not sample.is_whole
    if too_few or k == 1 or not len(sample.rows) or (problem.limits and problem.limits.on_loads):
        return unknown
    part, places = _part(solution, sample)
    search, rng, weights = _short_search(problem), np.random.default_rng(0), np.zeros(len(part.space.weights))
    copies = 1 + sample.repeats * sample.is_whole  # Many copies of a row vary less than one does.
    overlaps = []
    for _ in range(int(np.clip(affordable / len(sample.rows), FEWEST_RESAMPLES, RESAMPLES))):
        weights[places] = sample.weights * rng.gamma(copies) / copies
        found = search.run(part.with_space(attrs.evolve(part.space, weights=weights.copy())), seed=rng).solution
        overlaps.append(best_overlaps(solution.labels[sample.rows], found.labels[places], sample.weights, k))
    return np.mean(overlaps, axis=0)


def best_overlaps(labels: np.ndarray, others: np.ndarray, weights: np.ndarray, k: int) -> np.ndarray:
    """[slot]: the greatest Jaccard index between its rows and those of one of the other clusters."""
    mass, best = np.bincount(labels, weights, k), np.full(k, np.nan)
    others = others + 1  # Rows without a cluster are at 0, and match none.
    pairs, numbers = np.unique(labels * (k + 1) + others, return_inverse=True)
    (own, other), shared = np.divmod(pairs, k + 1), np.bincount(numbers, weights)
    np.fmax.at(best, own, (other > 0) * shared / (mass[own] + np.bincount(others, weights)[other] - shared))
    return np.minimum(best, 1.0)


def _effort(problem: Clustering) -> int:
    """That of a cost in a resample. A slow metric's are worked out once."""
    return problem.space.effort if problem.space.speed == "compiled" else 8


def _part(solution: Solution, sample: RowSample) -> tuple[Clustering, np.ndarray]:
    """The problem on the sample, in which the solution's centres may be chosen again; and the sample's rows in it."""
    problem, space, rows = solution.problem, solution.problem.space, sample.rows
    if not isinstance(problem, SiteClustering):
        return problem.restrict(rows, rows), np.arange(len(rows))
    if space.shared:
        clients = sites = np.union1d(rows, solution.centres)
    else:
        some = np.random.default_rng(0).permutation(space.candidates)[: MOST_ROWS**2 // space.effort // len(rows) * 8]
        clients, sites = rows, np.union1d(some[:MOST_ROWS], solution.centres)
    part = problem.restrict(clients, sites)
    if space.speed != "compiled":
        costs, numbers = np.nan_to_num(part.space.costs(np.arange(len(sites)))), np.arange(len(sites))
        matrix = attrs.evolve(part.space, metric=Precomputed(), clients=costs, sites=numbers, largest=costs.max())
        return part.with_space(matrix), np.searchsorted(clients, rows)
    return part, np.searchsorted(clients, rows)


def _short_search(problem: Clustering) -> VNS[Solution]:
    common: dict[str, Any] = {"shake": Jump(), "neighbourhood": All(), "stop": Iterations(ITERATIONS)}
    if isinstance(problem, SiteClustering):
        return VNS(initial=KMeansPlusPlus(), local_search=Settle(), objective=SumOfDistances(), **common)
    return VNS(initial=Merge(), local_search=Hartigan(), objective=SumOfSquares(), **common)
