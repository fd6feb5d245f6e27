"""How well a solution's labels separate the rows, whatever its centres are. A weight is that many copies of its row."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from vnsframe_cluster.judging.row_sample import RowSample, copies_of, members
from vnsframe_cluster.model.measures import cluster_sums
from vnsframe_cluster.model.metric import Norm
from vnsframe_cluster.model.solutions import Solution

CELLS_IN_CACHE = 1 << 16
"""How many cells of all rows are worked on at once."""


def silhouette(solution: Solution, sample: RowSample | None = None) -> float:
    """Rousseeuw's mean silhouette, from -1 to 1. It is NaN for one cluster, or where clients have no distances."""
    return silhouettes(solution, sample or RowSample.of(solution))[0]


def silhouettes(solution: Solution, sample: RowSample) -> tuple[float, np.ndarray]:
    """The mean silhouette of all rows, and that of each slot's."""
    labels, weights, k = sample.labels(solution), sample.weights, len(solution.centres)
    if not labels.any() or sample.distances is None:
        return math.nan, np.full(k, np.nan)
    sums = sample.sums(sample.distances, labels)
    mass, own = np.bincount(labels, weights), (np.arange(len(labels)), labels)
    fellows = mass[labels] - weights + sample.repeats
    inside = np.divide(sums[own], fellows, out=np.zeros(len(labels)), where=fellows > 0)
    sums[own] = np.inf
    outside = (sums / mass).min(axis=1)
    larger = np.maximum(inside, outside)
    scores = np.divide(outside - inside, larger, out=np.zeros(len(labels)), where=(fellows > 0) & (larger > 0))
    slots = solution.labels[sample.rows]
    # A row that is alone only in the sample has an unknown score, and not one of 0.
    weights = weights * ((fellows > 0) | (np.bincount(solution.labels + 1)[slots + 1] == 1) | sample.is_whole)
    with np.errstate(invalid="ignore"):
        by_slot = np.bincount(slots, weights * scores, k) / np.bincount(slots, weights, k)
        return float(weights @ scores / weights.sum()), by_slot


class Squares(NamedTuple):
    """The sums of squared distances between and within the clusters of a partition."""

    between: float
    within: float
    n_clusters: int
    n_rows: float

    @classmethod
    def of(cls, solution: Solution, sample: RowSample | None = None) -> Squares:
        """Euclidean rows give them exactly. For other metrics they come from the pairs in the sample.

        Where clients have no distances, `within` is measured to the centres, and `between` is NaN.
        """
        space, metric = solution.problem.space, solution.problem.space.metric
        norm = metric.norm if isinstance(metric, Norm) else None
        if isinstance(metric, Norm) and space.has_coordinates and norm in ("euclidean", "sqeuclidean"):
            between, within = _exact_squares(metric.coordinates(space.clients), solution.labels, space.weights)
        elif (sample := sample or RowSample.of(solution)).squares is None:
            between, within = math.nan, solution.total(2)
        else:
            labels, weights = sample.labels(solution), sample.weights
            sums = sample.sums(sample.squares, labels) / 2
            within = weights @ (sums[np.arange(len(labels)), labels] / np.bincount(labels, weights)[labels])
            between = weights @ sums.sum(axis=1) / weights.sum() - within
        n_rows = copies_of(space).sum(where=solution.labels >= 0)
        within = within if solution.cost else 0.0  # The mean of equal rows may be rounded.
        return cls(float(between), float(within), int(np.count_nonzero(cluster_sums(solution))), float(n_rows))

    @property
    def calinski_harabasz(self) -> float:
        """The variance between clusters over that within them."""
        between, within, k, n = self
        if math.isnan(between) or not 1 < k < n:
            return math.nan
        return between / (k - 1) / (within / (n - k)) if within else math.inf


def _exact_squares(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The sums of squares between and within clusters."""
    if not (kept := labels >= 0).all():
        rows, labels, weights = rows[kept], labels[kept], weights[kept]
    mass = np.bincount(labels, weights)
    means = members(labels, weights) @ rows / np.where(mass > 0, mass, 1.0)[:, None]
    between = mass @ np.sum((means - np.average(means, 0, mass)) ** 2, axis=1)
    within, step = 0.0, max(1, CELLS_IN_CACHE // rows.shape[1])
    for start in range(0, len(rows), step):
        offsets = rows[start : start + step] - means[labels[start : start + step]]
        within += weights[start : start + step] @ np.einsum("ij,ij->i", offsets, offsets)
    return float(between), float(within)
