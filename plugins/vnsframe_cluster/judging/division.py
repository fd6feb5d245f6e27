"""A small k-means, which divides a sample and the noise that it is compared with in just the same way.

The search's kernels would have to be compiled for it, and these points are few.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.metrics.coordinates import Sqeuclidean

STARTS, PASSES, TRIES = 2, 12, 5
"""The starts, Lloyd's passes from each, and the tries for each seed. More divide better, and take longer."""


class Division(NamedTuple):
    points: np.ndarray
    weights: np.ndarray
    """Shares, which sum to 1."""
    squares: np.ndarray
    """[point, cluster]: the squared distance to the cluster's mean."""

    @classmethod
    def into(
        cls, k: int, points: np.ndarray, weights: np.ndarray, rng: np.random.Generator, starts: int = STARTS
    ) -> Division:
        """The best of some fresh starts."""
        found = (cls.settled(points, weights, _seeded(points, weights, k, rng)) for _ in range(starts))
        return min(found, key=lambda division: weights @ division.squares.min(axis=1))

    @classmethod
    def settled(cls, points: np.ndarray, weights: np.ndarray, labels: np.ndarray, passes: int = PASSES) -> Division:
        """Where Lloyd's passes lead from these labels."""
        for _ in range(passes):
            squares = squares_between(points, cluster_means(points, weights, labels))
            if np.array_equal(labels, labels := squares.argmin(axis=1)):
                break
        return cls(points, weights, squares)

    @property
    def labels(self) -> np.ndarray:
        return self.squares.argmin(axis=1)

    @property
    def separation(self) -> float:
        return mean_separation(self.squares, self.weights)


def mean_separation(squares: np.ndarray, weights: np.ndarray) -> float:
    """The mean of 1 − nearest / second-nearest distance, from the squared distances to the centres."""
    nearest, second = np.partition(squares, 1, axis=1).T[:2]
    return float(1 - weights @ np.sqrt(np.divide(nearest, second, out=np.ones(len(weights)), where=second > 0)))


def cluster_means(points: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """At least two. That of a cluster without points is the origin."""
    members = np.zeros((max(2, labels.max() + 1), len(points)))
    members[labels, np.arange(len(points))] = weights
    return members @ points / np.maximum(members.sum(axis=1, keepdims=True), 1e-300)


def squares_between(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    return Sqeuclidean().costs(points, others) if points.size else np.zeros((len(points), len(others)))


def _seeded(points: np.ndarray, weights: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """The labels of greedy k-means++."""
    labels = np.zeros(len(points), np.intp)
    nearest = squares_between(points[[rng.choice(len(points), p=weights)]], points)[0]
    for label in range(1, k):
        ends = np.cumsum(weights * nearest)
        seeds = points[np.searchsorted(ends, rng.random(TRIES) * ends[-1])]
        tried = np.minimum(squares_between(seeds, points), nearest)
        best = tried[(tried @ weights).argmin()]
        labels[best < nearest], nearest = label, best
    return labels
