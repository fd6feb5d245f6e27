"""How well a solution's labels separate the rows, whatever its centres are. A weight is that many copies of its row."""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

import attrs
import numpy as np

from vnsframe_cluster.model.measures import cluster_sums
from vnsframe_cluster.model.metric import Metric, Norm
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.space import Space

MOST_ROWS = 2000
"""The largest sample. Its error falls with the root of this, and its time and memory grow with the square."""
PAIR_BUDGET = 3e8
"""How many steps of a kernel a sample's distances may take. Wide rows and slow metrics get a smaller sample."""
CELLS_IN_CACHE = 1 << 16
"""How many cells of all rows are worked on at once."""
EVEN_SHARE = 0.3
"""The share of a sample that is spread evenly over the clusters, so that small ones are seen."""


@attrs.frozen(eq=False, slots=False)
class RowSample:
    """Rows that stand for all. Solutions on one space may share it, so that its distances are measured once."""

    space: Space
    rows: np.ndarray
    weights: np.ndarray
    """How many rows each stands for."""
    repeats: np.ndarray
    """How many of those are further copies of itself."""
    is_whole: bool
    """Whether it holds every row that has a cluster and a weight."""

    @classmethod
    def of(cls, solution: Solution, size: int = MOST_ROWS) -> RowSample:
        """One of at most this size, and small enough for the distances between all its rows."""
        return cls.drawn(solution, min(size, int(math.sqrt(PAIR_BUDGET / solution.problem.space.effort))))

    @classmethod
    def drawn(cls, solution: Solution, size: int) -> RowSample:
        """All rows that have a cluster and a weight or, if they are too many, the same draw of them every time."""
        space, labels, copies = solution.problem.space, solution.labels, copies_of(solution.problem.space)
        rows = np.flatnonzero((labels >= 0) & (copies > 0))
        chances, is_whole = np.ones(len(rows)), len(rows) <= size
        if not is_whole:
            mass = np.bincount(labels[rows], copies[rows])
            even = EVEN_SHARE / np.count_nonzero(mass) / mass[labels[rows]]
            chances = np.minimum(size * copies[rows] * (even + (1 - EVEN_SHARE) / mass.sum()), 1.0)
            # Sequential Poisson sampling: a fixed size, whatever the order of the rows.
            drawn = np.sort(np.argpartition(np.random.default_rng(0).random(len(rows)) / chances, size)[:size])
            rows, chances = rows[drawn], chances[drawn]
        return cls(space, rows, copies[rows] / chances, np.maximum(copies[rows] - 1, 0), is_whole)

    @functools.cached_property
    def distances(self) -> np.ndarray | None:
        """[row, row], as the mean of both ways. None if some clients have no distance, as in a table of trips."""
        space, rows = self.space, self.rows
        if not relates_clients(space):
            return None
        clients = None if space.is_matrix else space.clients[rows]
        distances = space.between(rows, rows) if space.is_matrix else space.metric.pairwise(clients, clients)
        np.fill_diagonal(distances, 0)
        return distances if space.metric.symmetric else (distances + distances.T) / 2

    @functools.cached_property
    def squares(self) -> np.ndarray | None:
        return None if self.distances is None else squared(self.space.metric, self.distances)

    def sums(self, pairs: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """[row, cluster]: the weighted sum of a value of each pair over the cluster's rows."""
        return (_members(labels, self.weights) @ pairs).T

    def labels(self, solution: Solution) -> np.ndarray:
        """Numbered anew, so that each cluster has a row."""
        return np.unique(solution.labels[self.rows], return_inverse=True)[1]


def relates_clients(space: Space) -> bool:
    """Whether any two clients have a distance."""
    return not space.is_matrix or (space.shared and not space.unreachable)


def squared(metric: Metric, costs: np.ndarray) -> np.ndarray:
    """Squared distances. Some metrics' costs are squares already."""
    return costs if isinstance(metric, Norm) and metric.norm == "sqeuclidean" else costs**2


def copies_of(space: Space) -> np.ndarray:
    """The weights as numbers of rows. Weights that are shares, with a mean under 1, count as one row on average."""
    return space.weights / min(1.0, space.weights.sum() / np.count_nonzero(space.weights))


def silhouette(solution: Solution, sample: RowSample | None = None) -> float:
    """Rousseeuw's mean silhouette, from -1 to 1. It is NaN for one cluster, or where clients have no distances."""
    return silhouettes(solution, sample or RowSample.of(solution))[0]


def silhouettes(solution: Solution, sample: RowSample) -> tuple[float, np.ndarray]:
    """The mean silhouette of all rows, and that of each slot's."""
    labels, weights, k = sample.labels(solution), sample.weights, len(solution.centres)
    if not labels.any() or sample.distances is None:
        return math.nan, np.full(k, np.nan)
    sums = sample.sums(solution.problem.as_distances(sample.distances), labels)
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
    means = _members(labels, weights) @ rows / np.where(mass > 0, mass, 1.0)[:, None]
    between = mass @ np.sum((means - np.average(means, 0, mass)) ** 2, axis=1)
    within, step = 0.0, max(1, CELLS_IN_CACHE // rows.shape[1])
    for start in range(0, len(rows), step):
        offsets = rows[start : start + step] - means[labels[start : start + step]]
        within += weights[start : start + step] @ np.einsum("ij,ij->i", offsets, offsets)
    return float(between), float(within)


def _members(labels: np.ndarray, weights: np.ndarray) -> Any:
    """[cluster, row]: the row's weight in its own cluster."""
    from scipy.sparse import csc_array

    return csc_array((weights, labels, np.arange(len(labels) + 1)))
