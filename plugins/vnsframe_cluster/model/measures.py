"""Measures of a clustering, from the exact assignment. Clients without a centre are left out."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from vnsframe_cluster.engine.layout import BLOCK
from vnsframe_cluster.model.solutions import Solution


def cluster_sums(solution: Solution, values: Any = 1.0) -> np.ndarray:
    """The weighted sum of the values over each cluster; by default, the clusters' weights."""
    weighted = solution.problem.space.weights * np.where(solution.labels >= 0, values, 0.0)
    return np.bincount(solution.labels + 1, weighted, len(solution.centres) + 1)[1:]


def _separations(solution: Solution) -> Iterator[tuple[slice, np.ndarray]]:
    """The distances between centres, some rows at a time."""
    centres, step = solution.centres, max(1, BLOCK // len(solution.centres))
    for start in range(0, len(centres), step):
        yield slice(start, start + step), solution.problem.between(centres[start : start + step], centres)


def qc(solution: Solution) -> float:
    """Q(C): the mean distance from a client to its centre, over that between the centres of two random clients."""
    mass = cluster_sums(solution)
    apart = sum(float(mass[rows] @ block @ mass) for rows, block in _separations(solution))
    return solution.total(1) * float(mass.sum()) / apart if apart > 0 and len(mass) > 1 else math.inf


def davies_bouldin(solution: Solution) -> float:
    """The mean over clusters of the worst ratio of two clusters' summed radii to the distance between their centres."""
    mass = cluster_sums(solution)
    if len(mass) < 2 or not mass.all():
        return math.inf
    radius, slots, worst = cluster_sums(solution, solution.distances) / mass, np.arange(len(mass)), 0.0
    for rows, block in _separations(solution):
        ratios = np.divide(radius[rows, None] + radius, block, out=np.full(block.shape, np.inf), where=block > 0)
        worst += np.max(ratios, axis=1, where=slots[rows, None] != slots, initial=0.0).sum()
    return float(worst) / len(mass)


def medoid_silhouette(solution: Solution) -> float:
    """The weighted mean of 1 − nearest / second-nearest distance to a centre. It is 0 for a single cluster."""
    if len(solution.centres) < 2:
        return 0.0
    draft, problem = solution.edit(), solution.problem
    nearest, second = draft.nearest, draft.second
    ratios = np.divide(nearest, second, out=np.ones(len(second)), where=second > 0)
    return 1 - float(np.average(problem.as_distances(ratios), weights=problem.space.weights))


def adjusted_rand_index(classes: np.ndarray, labels: np.ndarray) -> float:
    """As scikit-learn's, whose import would take a third of a small run's time."""
    first, second = (np.unique(values, return_inverse=True)[1].astype(np.int64) for values in (classes, labels))

    def pairs(groups: np.ndarray) -> int:
        sizes = np.unique(groups, return_counts=True)[1]
        return int(np.sum(sizes * (sizes - 1) // 2))

    in_first, in_second, in_both = pairs(first), pairs(second), pairs(first * len(second) + second)
    if in_first == in_second == in_both:
        return 1.0
    by_chance = in_first * in_second / math.comb(len(first), 2)
    return (in_both - by_chance) / ((in_first + in_second) / 2 - by_chance)
