"""Whether there are groups at all, or only noise that any clustering would cut up as well.

As in the gap statistic, the rows are compared with uniform noise along their principal axes. The noise has their
weights and their covariance, and k-means divides both alike. Gaussian noise divides less well than uniform noise does.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import attrs
import numpy as np
from threadpoolctl import threadpool_limits

from vnsframe_cluster.judging.separation import RowSample, squared
from vnsframe_cluster.model.metric import Norm
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.space import Space

MOST_ROWS, MOST_AXES, MOST_CLUSTERS = 800, 20, 160
"""What is looked at. More would find fainter or finer groups, and take longer."""
DRAWS, STARTS, PASSES, TRIES = 6, 2, 12, 5
"""How many sets of noise are drawn; and for k-means on each, the starts, Lloyd's passes and the tries for each seed."""
MARGIN, DEVIATIONS = 0.035, 2.0
"""Groups must beat the noise by this much, and by so many of its standard deviations. More misses faint groups."""
FEW_COLUMNS = 8
"""Up to here, noise is also drawn in the columns and sent through a metric that bends them. It doubles the time."""
FEW_WITH_CATEGORIES = 64
"""The same for rows with categories or missing cells. Among more, their steps are too small to pass for gaps."""
LEAST_COMPLETE = 0.25
"""Missing cells distort the axes, so only complete rows are looked at if every cluster has this share of them."""
MOST_BY_CHANCE = 0.65
"""Noise with categories counts as no better separated than this, since few categories are groups in their own right."""
OTHER_KS, ROWS_IN_A_GROUP = (2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 27, 36, 50), 8
"""Where groups are looked for if the given k shows none, as far as the sample has so many rows for each."""
ALL_BUT_STRAYS = 0.98
"""A k at which one cluster holds this share has found only stray rows, and is not suggested."""


class Structure(NamedTuple):
    """A separation is the mean of 1 − nearest / second-nearest distance to a cluster's mean."""

    clear: bool | None
    """None if there is no telling: for one cluster or too many, or where clients have no distances."""
    separation: float = math.nan
    of_noise: float = math.nan

    @property
    def excess(self) -> float:
        return self.separation - self.of_noise

    @property
    def document(self) -> dict[str, Any]:
        return {"clear_structure": self.clear, "separation": self.separation, "separation_of_noise": self.of_noise}


def structure(solution: Solution, sample: RowSample | None = None) -> Structure:
    """Whether the solution's clusters are further apart than those that noise would give."""
    cloud = Cloud.of(solution, sample)
    return cloud.structure() if cloud else Structure(None)


def structure_or_better_k(solution: Solution, sample: RowSample | None = None) -> tuple[Structure, int | None]:
    """The same, and if the clusters are not clear, a k at which some are."""
    if not (cloud := Cloud.of(solution, sample)):
        return Structure(None), None
    found = cloud.structure()
    better_k = None if found.clear else cloud.clearest_k()
    return Structure(False) if len(solution.centres) == 1 and not better_k else found, better_k


@attrs.frozen(eq=False)
class Cloud:
    """A sample's distinct rows, as points on their principal axes, and noise like them."""

    solution: Solution
    rows: np.ndarray
    points: np.ndarray
    weights: np.ndarray
    """Shares, which sum to 1."""
    repeated: bool
    """Whether most rows are copies of others."""
    noises: list[list[np.ndarray]]
    """The draws of each kind of noise."""
    ceiling: float
    """The most separation that the noise is credited with."""

    @classmethod
    def of(cls, solution: Solution, sample: RowSample | None = None) -> Cloud | None:
        """None where clients have no distances. A sample that is small enough lends its own."""
        space, metric = solution.problem.space, solution.problem.space.metric
        categories = _categories(space)
        is_sparse = hasattr(space.clients, "tocsr") and space.speed == "compiled"
        in_columns = categories.any() or is_sparse or _is_bent(space)
        size = MOST_ROWS // 2 if in_columns else MOST_ROWS
        sample = sample if sample and len(sample.rows) <= size else RowSample.of(solution, size)
        if space.is_mixed:
            sample = _complete_rows(solution, sample)
            in_columns |= space.clients.shape[1] <= FEW_WITH_CATEGORIES and np.isnan(space.clients[sample.rows]).any()
        if space.has_coordinates and isinstance(metric, Norm):
            rows = metric.coordinates(space.clients[sample.rows])
            squares: np.ndarray | None = _squares(rows, rows)
        else:
            squares = sample.squares
        if squares is None:
            return None
        kept, twins = np.unique((squares == 0).argmax(axis=1), return_inverse=True)
        weights, rng = np.bincount(twins, sample.weights) / sample.weights.sum(), np.random.default_rng(0)
        repeated = bool(len(sample.rows) + sample.repeats.sum() >= 2 * len(kept))
        if not repeated and len(kept) > 2 and np.ptp(squares[squares > 0]) <= 1e-9 * squares.max():
            kept, weights = kept[:1], np.ones(1)  # Rows that are all equally far apart have no axes to be placed on.
        points = _principal_coordinates(squares[np.ix_(kept, kept)], weights)
        if isinstance(metric, Norm) and metric.norm == "arc":
            points = points[:, -2:]  # Places lie on a surface, and its curvature is no structure.
        noises = [[_noise_like(points, weights, rng) for _ in range(DRAWS)]]
        if in_columns and len(kept) > 1:
            rows = space.clients[sample.rows[kept]]
            drawn = (_noise_in_columns(rows, categories, weights, rng) for _ in range(DRAWS))
            noises.append(
                [_principal_coordinates(squared(metric, metric.pairwise(own, own)), weights) for own in drawn]
            )
        return cls(
            solution, sample.rows[kept], points, weights, repeated, noises, MOST_BY_CHANCE if categories.any() else 1.0
        )

    def structure(self, k: int | None = None) -> Structure:
        """That of the solution's clusters, or of k others."""
        slots, labels = np.unique(self.solution.labels[self.rows], return_inverse=True)
        if len(self.points) == 1:
            return Structure(False)
        if (
            (is_own := k is None)
            and len(slots) > min(MOST_CLUSTERS, len(self.points) / 4)
            and (many := self._of_many())
        ):
            return many
        k = k or len(slots)
        if not 1 < k <= MOST_CLUSTERS:
            return Structure(None)
        if k >= len(self.points):
            return Structure(self.repeated or None)
        own = self._divided(self.points, k, rng := np.random.default_rng(0))
        if is_own:  # The solution had a better search than the noise gets, so it may only lower the figure.
            own = min(own, _separation(self.points, self.weights, [labels]))
        return self._against_noise(own, k, rng)

    def clearest_k(self) -> int | None:
        """About how many groups there are, if any k gives clear ones. A quick look finds the one k to test."""
        rng = np.random.default_rng(0)

        def excess(k: int) -> float:
            return self._divided(self.points, k, rng, 1) - max(self._divided(own[0], k, rng, 1) for own in self.noises)

        def is_division(k: int) -> bool:
            return np.bincount(_seeded(self.points, self.weights, k, rng), self.weights).max() < ALL_BUT_STRAYS

        ks = (k for k in OTHER_KS if k * ROWS_IN_A_GROUP <= len(self.points) and is_division(k))
        k = max(ks, key=excess, default=None)
        # The best of many tries flatters noise, so it must pass by more.
        return k if k and (found := self.structure(k)).clear and found.excess > 2 * MARGIN else None

    def _of_many(self) -> Structure | None:
        """Where the sample is too small for the clusters, its rows are measured against all the solution's centres.

        The separation of noise depends on the rows in a cluster, and hardly on k. So noise is cut into fewer, as large.
        """
        solution, space = self.solution, self.solution.problem.space
        size = np.count_nonzero(space.weights) / len(solution.centres)
        k = int(len(self.points) / min(size, 2 * ROWS_IN_A_GROUP))
        if size < ROWS_IN_A_GROUP or k < 2 or self.repeated:
            return None
        squares = squared(space.metric, space.metric.pairwise(space.clients[self.rows], solution.centre_values))
        return self._against_noise(_mean_separation(squares, self.weights), k, np.random.default_rng(0))

    def _against_noise(self, own: float, k: int, rng: np.random.Generator) -> Structure:
        noise = max(([self._divided(points, k, rng) for points in draws] for draws in self.noises), key=sum)
        usual = min(float(np.mean(noise)), self.ceiling)
        return Structure(bool(own - usual > MARGIN + DEVIATIONS * np.std(noise)), own, usual)

    def _divided(self, points: np.ndarray, k: int, rng: np.random.Generator, starts: int = STARTS) -> float:
        """The separation that k-means gives these points."""
        return _separation(points, self.weights, [_seeded(points, self.weights, k, rng) for _ in range(starts)])


def _is_bent(space: Space) -> bool:
    """Whether the metric may crowd evenly spread rows together, as those on angles and shares do in few columns."""
    metric, rows = space.metric, space.clients
    if metric.values not in ("numbers", "non-negative") or metric.speed == "interpreted":
        return False
    straight = isinstance(metric, Norm) and metric.name != "cosine"
    return not straight and isinstance(rows, np.ndarray) and rows.shape[1] <= FEW_COLUMNS


def _complete_rows(solution: Solution, sample: RowSample) -> RowSample:
    complete, labels = ~np.isnan(sample.space.clients[sample.rows]).any(axis=1), sample.labels(solution)
    if complete.all() or np.any(np.bincount(labels, complete) < np.floor(LEAST_COMPLETE * np.bincount(labels))):
        return sample
    rows, weights, repeats = (own[complete] for own in (sample.rows, sample.weights, sample.repeats))
    return RowSample(sample.space, rows, weights, repeats, is_whole=False) if len(rows) > labels.max() + 1 else sample


def _categories(space: Space) -> np.ndarray:
    """[column]: whether it holds categories, by the metric's word or by having two values. Empty where none count."""
    metric, rows = space.metric, space.clients
    is_table = isinstance(rows, np.ndarray) and metric.values not in ("objects", "costs")
    if not is_table or metric.speed == "interpreted" or rows.shape[1] > FEW_WITH_CATEGORIES:
        return np.zeros(0, bool)
    some = rows[np.random.default_rng(0).integers(len(rows), size=MOST_ROWS)] if len(rows) > MOST_ROWS else rows
    lows, highs = np.fmin.reduce(some), np.fmax.reduce(some)
    found = (lows < highs) & ~((lows < some) & (some < highs)).any(axis=0)
    if isinstance(metric, Norm) and metric.nominal is not None and len(metric.nominal) == len(found):
        return found | np.array(metric.nominal, bool)
    return found | (metric.values == "boolean" or metric.name == "hamming")


def _noise_in_columns(rows: Any, categories: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Any:
    """Uniform noise for the numbers; and for each column of categories its own values, unrelated to the others.

    It lacks the cells that the rows lack. Sparse rows keep their values, in one another's columns.
    """
    if not isinstance(rows, np.ndarray):
        return type(rows)((rows.data, rng.permutation(rows.indices), rows.indptr), rows.shape).tocoo().tocsr()
    noise = np.take_along_axis(rows, np.asarray(rng.choice(len(rows), rows.shape, p=weights)), axis=0).astype(float)
    numbers = np.flatnonzero(~categories) if categories.any() else np.arange(rows.shape[1])
    lows = np.nan_to_num(np.fmin.reduce(rows[:, numbers]))
    offsets = np.ma.masked_invalid(rows[:, numbers] - lows)
    units = offsets.max(axis=0).filled(0) + 1e-300
    drawn = _noise_like(offsets.filled(offsets.mean(axis=0).filled(0)) / units, weights, rng)
    noise[:, numbers] = lows + np.abs(drawn) * units  # It is reflected, since the metric may refuse negative values.
    return np.where(np.isnan(rows) | np.isnan(noise), rows, noise)


def _noise_like(points: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Uniform noise with exactly the points' mean and covariance."""

    def covariance_to(power: float, offsets: np.ndarray) -> np.ndarray:
        variances, axes = np.linalg.eigh(offsets.T * weights @ offsets)
        return axes * np.maximum(variances, 1e-300 + 1e-14 * variances.max(initial=0)) ** power @ axes.T

    drawn, mean = rng.random(points.shape), weights @ points
    drawn -= weights @ drawn
    return drawn @ covariance_to(-0.5, drawn) @ covariance_to(0.5, points - mean) + mean


def _principal_coordinates(squares: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Classical scaling of squared distances. The widest axis comes last."""
    offsets, roots = squares - weights @ squares, np.sqrt(weights)
    products = -0.5 * (offsets - (offsets @ weights)[:, None]) * roots
    with threadpool_limits(1):  # On a matrix this small, threads only wait for each other.
        variances, axes = np.linalg.eigh(products * roots[:, None])
    # A metric that is not Euclidean has negative variances, and positive ones as small are its artefacts too.
    kept = np.flatnonzero(variances > max(-variances[0], 1e-12 * variances[-1]))[-MOST_AXES:]
    return products @ (axes[:, kept] / np.sqrt(variances[kept]))


def _separation(points: np.ndarray, weights: np.ndarray, starts: list[np.ndarray]) -> float:
    """That of the best k-means from these labels."""
    squares = min((_lloyd(points, weights, start) for start in starts), key=lambda fit: weights @ fit.min(axis=1))
    return _mean_separation(squares, weights)


def _mean_separation(squares: np.ndarray, weights: np.ndarray) -> float:
    nearest, second = np.partition(squares, 1, axis=1).T[:2]
    return float(1 - weights @ np.sqrt(np.divide(nearest, second, out=np.ones(len(weights)), where=second > 0)))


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
