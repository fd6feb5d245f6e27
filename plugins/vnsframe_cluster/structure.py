"""Whether there are groups at all, or only noise that any clustering would cut up as well.

As in the gap statistic, the rows are compared with uniform noise along their principal axes. The noise has their
weights and their covariance, and k-means divides both alike. Gaussian noise divides less well than uniform noise does.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import attrs
import numpy as np

from vnsframe_cluster.model.metric import Norm
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.separation import RowSample

MOST_ROWS, MOST_AXES, MOST_CLUSTERS = 800, 20, 160
"""What is looked at. More would find fainter or finer groups, and take longer."""
DRAWS, STARTS, PASSES, TRIES = 6, 2, 12, 5
"""How many sets of noise are drawn; and for k-means on each, the starts, Lloyd's passes and the tries for each seed."""
MARGIN, DEVIATIONS = 0.035, 2.0
"""Groups must beat the noise by this much, and by so many of its standard deviations. More misses faint groups."""


class Structure(NamedTuple):
    """A separation is the mean of 1 − nearest / second-nearest distance to a cluster's mean."""

    clear: bool | None
    """None if there is no telling: for one cluster or too many, or where clients have no distances."""
    separation: float = math.nan
    of_noise: float = math.nan

    @property
    def excess(self) -> float:
        return self.separation - self.of_noise


def structure(solution: Solution, sample: RowSample | None = None) -> Structure:
    """Whether the solution's clusters are further apart than those that noise would give."""
    cloud = Cloud.of(solution, sample)
    return cloud.structure() if cloud else Structure(None)


@attrs.frozen(eq=False)
class Cloud:
    """A sample's distinct rows, as points on their principal axes."""

    points: np.ndarray
    weights: np.ndarray
    """Shares, which sum to 1."""
    labels: np.ndarray
    repeated: bool
    """Whether most rows are copies of others."""
    pole: np.ndarray | None
    """The centre of the unit sphere on which the points lie, if they do, as under the cosine metric."""

    @classmethod
    def of(cls, solution: Solution, sample: RowSample | None = None) -> Cloud | None:
        """None where clients have no distances. A sample that is small enough lends its own."""
        if sample is None or len(sample.rows) > MOST_ROWS:
            sample = RowSample.of(solution, MOST_ROWS)
        space, spherical = sample.space, False
        if space.has_coordinates and isinstance(space.metric, Norm):
            rows = space.metric.coordinates(space.clients[sample.rows])
            squares, spherical = _squares(rows, rows), np.allclose(np.linalg.norm(rows, axis=1), 1, 1e-3)
        elif (squares := sample.squares) is None:
            return None
        kept, twins = np.unique((squares == 0).argmax(axis=1), return_inverse=True)
        weights = np.bincount(twins, sample.weights) / sample.weights.sum()
        placed = _principal_coordinates(np.vstack([squares[np.ix_(kept, kept)], np.ones(len(kept))]), weights)
        points, pole = placed[:-1], placed[-1]
        spherical = spherical and np.allclose(np.linalg.norm(points - pole, axis=1), 1, 1e-2)
        repeated = len(sample.rows) + sample.repeats.sum() >= 2 * len(kept)
        return cls(points, weights, solution.labels[sample.rows[kept]], bool(repeated), pole if spherical else None)

    def structure(self, k: int | None = None) -> Structure:
        """That of the solution's clusters, or of k others."""
        labels = np.unique(self.labels, return_inverse=True)[1] if k is None else None
        k = k or len(np.unique(self.labels))
        if not 1 < k <= MOST_CLUSTERS or not self.points.shape[1]:
            return Structure(False if len(self.points) == 1 else None)
        if k >= len(self.points):
            return Structure(self.repeated or None)
        rng = np.random.default_rng(0)
        own = self._separation(self.points, k, rng, labels)
        noise = [self._separation(self._noise(rng), k, rng) for _ in range(DRAWS)]
        usual = float(np.mean(noise))
        return Structure(bool(own - usual > MARGIN + DEVIATIONS * np.std(noise)), own, usual)

    def _noise(self, rng: np.random.Generator) -> np.ndarray:
        drawn = rng.random(self.points.shape)
        drawn -= self.weights @ drawn
        variances, axes = np.linalg.eigh(drawn.T * self.weights @ drawn)
        noise = drawn @ (axes / np.sqrt(np.maximum(variances, 1e-30))) @ axes.T * np.sqrt(self.weights @ self.points**2)
        if self.pole is None:
            return noise
        return (noise - self.pole) / np.linalg.norm(noise - self.pole, axis=1, keepdims=True)

    def _separation(
        self, points: np.ndarray, k: int, rng: np.random.Generator, labels: np.ndarray | None = None
    ) -> float:
        starts = [_seeded(points, self.weights, k, rng) for _ in range(STARTS)] if labels is None else [labels]
        fits = (_lloyd(points, self.weights, start) for start in starts)
        squares = min(fits, key=lambda fit: self.weights @ fit.min(axis=1))
        nearest, second = np.partition(squares, 1, axis=1).T[:2]
        ratios = np.divide(nearest, second, out=np.ones(len(points)), where=second > 0)
        return float(1 - self.weights @ np.sqrt(ratios))


def _principal_coordinates(squares: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Classical scaling of squared distances [row, point]. The first rows are the points; any others are only placed."""
    offsets = squares - weights @ squares[: len(weights)]
    products = -0.5 * (offsets - (offsets @ weights)[:, None]) * np.sqrt(weights)
    variances, axes = np.linalg.eigh(products[: len(weights)] * np.sqrt(weights)[:, None])
    # A metric that is not Euclidean has negative variances, and positive ones as small are its artefacts too.
    kept = np.flatnonzero(variances > max(-variances[0], 1e-12 * variances[-1]))[-MOST_AXES:]
    return products @ (axes[:, kept] / np.sqrt(variances[kept]))


def _seeded(points: np.ndarray, weights: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """The labels of greedy k-means++. The kernels would have to be compiled for it, and these points are few."""
    labels, nearest = (
        np.zeros(len(points), np.intp),
        _squares(points, points[[rng.choice(len(points), p=weights)]])[:, 0],
    )
    for label in range(1, k):
        ends = np.cumsum(weights * nearest)
        tried = np.minimum(_squares(points[np.searchsorted(ends, rng.random(TRIES) * ends[-1])], points), nearest)
        best = tried[(tried @ weights).argmin()]
        labels[best < nearest], nearest = label, best
    return labels


def _lloyd(points: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """[point, cluster]: the squared distances to the means, once the labels have settled."""
    clusters = np.arange(max(2, labels.max() + 1))[:, None]
    for _ in range(PASSES):
        members = (labels == clusters) * weights
        squares = _squares(points, members @ points / np.maximum(members.sum(axis=1, keepdims=True), 1e-300))
        if np.array_equal(labels, labels := squares.argmin(axis=1)):
            break
    return squares


def _squares(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    from scipy.spatial.distance import cdist

    return cdist(points, others, "sqeuclidean")
