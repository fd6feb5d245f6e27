"""Rows that stand for all, so that judging takes a bounded time. A weight is that many copies of its row."""

from __future__ import annotations

import functools
import math
from contextlib import AbstractContextManager
from typing import Any

import attrs
import numpy as np
from threadpoolctl import ThreadpoolController

from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.metric import Metric, Norm
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.space import Space

MOST_ROWS = 2000
"""The largest sample. Its error falls with the root of this, and its time and memory grow with the square."""
PAIR_BUDGET = 3e8
"""How many steps of a kernel a sample's distances may take. Wide rows and slow metrics get a smaller sample."""
EVEN_SHARE = 0.3
"""The share of a sample that is spread evenly over the clusters, so that small ones are seen."""


@attrs.frozen(eq=False, slots=False)
class RowSample:
    """Rows that stand for all. Solutions on one space may share it, so that its distances are measured once."""

    problem: Clustering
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
        labels, copies = solution.labels, copies_of(solution.problem.space)
        rows = np.flatnonzero((labels >= 0) & (copies > 0))
        chances, is_whole = np.ones(len(rows)), len(rows) <= size
        if not is_whole:
            mass = np.bincount(labels[rows], copies[rows])
            even = EVEN_SHARE / np.count_nonzero(mass) / mass[labels[rows]]
            chances = np.minimum(size * copies[rows] * (even + (1 - EVEN_SHARE) / mass.sum()), 1.0)
            # Sequential Poisson sampling: a fixed size, whatever the order of the rows.
            drawn = np.sort(np.argpartition(np.random.default_rng(0).random(len(rows)) / chances, size)[:size])
            rows, chances = rows[drawn], chances[drawn]
        return cls(solution.problem, rows, copies[rows] / chances, np.maximum(copies[rows] - 1, 0), is_whole)

    @functools.cached_property
    def costs(self) -> np.ndarray | None:
        """[row, row], as the mean of both ways. None if some clients have no distance, as in a table of trips."""
        space, rows = self.problem.space, self.rows
        if not relates_clients(space):
            return None
        clients = None if space.is_matrix else space.clients[rows]
        costs = space.between(rows, rows) if space.is_matrix else space.metric.pairwise(clients, clients)
        np.fill_diagonal(costs, 0)
        return costs if space.metric.symmetric else (costs + costs.T) / 2

    @functools.cached_property
    def distances(self) -> np.ndarray | None:
        return None if self.costs is None else self.problem.as_distances(self.costs)

    @functools.cached_property
    def squares(self) -> np.ndarray | None:
        return None if self.costs is None else squared(self.problem.space.metric, self.costs)

    def sums(self, pairs: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """[row, cluster]: the weighted sum of a value of each pair over the cluster's rows."""
        return (members(labels, self.weights) @ pairs).T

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


def members(labels: np.ndarray, weights: np.ndarray) -> Any:
    """[cluster, row]: the row's weight in its own cluster."""
    from scipy.sparse import csc_array

    return csc_array((weights, labels, np.arange(len(labels) + 1)))


def one_thread() -> AbstractContextManager[Any]:
    """For the products of a sample's matrices, which are so small that threads would only wait for each other."""
    return _libraries().limit(limits=1, user_api="blas")


@functools.cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()
