"""Measures of a clustering, from the exact assignment. Clients without a centre are left out."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from vnsframe_cluster.metrics import BLOCK
from vnsframe_cluster.solutions import MeansSolution, Solution


def cluster_sums(solution: Solution, values: Any = 1.0) -> np.ndarray:
    """The weighted sum of the values over each cluster; by default, the clusters' weights."""
    weighted = solution.problem.space.weights * np.where(solution.labels >= 0, values, 0.0)
    return np.bincount(solution.labels + 1, weighted, len(solution.centres) + 1)[1:]


def _as_distances(solution: Solution, costs: np.ndarray) -> np.ndarray:
    return np.sqrt(costs) if isinstance(solution, MeansSolution) else costs


def _separations(solution: Solution) -> Iterator[tuple[slice, np.ndarray]]:
    """The distances between centres, some rows at a time."""
    space, centres = solution.problem.space, solution.centres
    between = space.metric.pairwise if isinstance(solution, MeansSolution) else space.between
    step = max(1, BLOCK // len(centres))
    for start in range(0, len(centres), step):
        yield slice(start, start + step), _as_distances(solution, between(centres[start : start + step], centres))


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
    cover, weights = solution.cover, solution.problem.layout.source.weights
    ratios = np.divide(cover.nearest, cover.second, out=np.ones(weights.shape), where=cover.second > 0)
    return 1 - float(np.average(_as_distances(solution, ratios), weights=weights))


def summary(solution: Solution, classes: Any = None) -> dict[str, float]:
    """The figures by which methods are compared. Free centres first move to their nearest rows for Q(C)."""
    space = solution.problem.space
    found = {"sum of distances": solution.total(1)}
    on_rows = solution
    if isinstance(solution, MeansSolution):
        found["sum of squares"] = solution.cost
        on_rows = solution.problem.solution_at(space.nearest_sites(solution.centres))
    if space.unreachable:
        found["unreached clients"] = len(solution.unreached)
    elif space.relates_sites:
        found["Q(C)"] = qc(on_rows)
    if classes is not None:
        from sklearn.metrics import adjusted_rand_score

        found["adjusted Rand index"] = float(adjusted_rand_score(classes, solution.labels))
    return found
