"""A sample's rows as points on their principal axes, with noise to compare them with."""

from __future__ import annotations

from functools import cached_property
from itertools import islice
from typing import Any

import attrs
import numpy as np

from vnsframe_cluster.judging import noise
from vnsframe_cluster.judging.division import squares_between
from vnsframe_cluster.judging.row_sample import RowSample, squared
from vnsframe_cluster.model.metric import Norm
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.space import Space

MOST_ROWS, MOST_AXES = 800, 20
"""What is looked at. More would find fainter or finer groups, and take longer."""
DRAWS = 6
"""How many sets of noise of each kind are drawn."""
FEW_COLUMNS = 64
"""Up to here, noise is also drawn in the rows' own columns. Among more, no one column can make gaps by itself."""
FEW_FOR_ANGLES = 8
"""Up to here, a metric on angles or shares may crowd evenly spread rows together."""
NEAR_OUTLIER = 3.0
"""Outliers are looked at too, up to so many times the greatest distance in a cluster. Farther ones distort the axes."""
LEAST_COMPLETE = 0.25
"""Missing cells distort the axes, so only complete rows are looked at if every cluster has this share of them."""


@attrs.frozen(eq=False, slots=False)
class Cloud:
    solution: Solution
    rows: np.ndarray
    values: Any
    """The rows, as the metric takes them."""
    points: np.ndarray
    weights: np.ndarray
    """Shares, which sum to 1."""
    repeated: bool
    """Whether most rows are copies of others."""
    has_false_gaps: bool
    """Whether the columns or the metric may make gaps by themselves, as categories and counts do."""

    @classmethod
    def of(cls, solution: Solution, sample: RowSample | None = None) -> Cloud | None:
        """None where clients have no distances. A sample that is small enough lends its own."""
        if len(solution.outliers):
            solution, sample = _with_near_outliers(solution), None
        space = solution.problem.space
        size = MOST_ROWS // 2 if _is_bent(space) or space.is_mixed else MOST_ROWS
        sample = sample if sample and len(sample.rows) <= size else RowSample.of(solution, size)
        sample = _complete_rows(solution, sample) if space.is_mixed else sample
        squares = _squares(space, space.clients[sample.rows]) if _is_straight(space) else sample.squares
        if squares is None:
            return None
        distinct, twins = np.unique((squares == 0).argmax(axis=1), return_inverse=True)
        repeated = bool(len(sample.rows) + sample.repeats.sum() >= 2 * len(distinct))
        columns = space.clients[sample.rows].T if _is_narrow(space) else []
        has_steps = any(map(noise.has_common_value, columns))
        is_grid = repeated and len(columns) > 0 and all(map(noise.is_evenly_spaced, columns))

        if len(distinct) == 1 or (not repeated and np.ptp(squares[squares > 0]) <= 1e-9 * squares.max()):
            kept, weights = distinct[:1], sample.weights[:1]  # Rows that are all equally far apart have no axes.
        elif is_grid:  # Few rows are possible, so each copy is a draw of its own, as in the noise.
            kept = noise.weighted_draw(sample.weights, int(min(size, np.sum(1 + sample.repeats))))
            weights = np.ones(len(kept))
        elif has_steps:
            kept, weights = np.arange(len(twins)), sample.weights
        else:
            kept, weights = distinct, np.bincount(twins, sample.weights)
        rows, weights = sample.rows[kept], weights / weights.sum()
        values = space.clients[rows]
        points = _placed(space, values, weights, squares[np.ix_(kept, kept)])
        has_gaps = space.is_mixed and bool(np.isnan(columns).any())
        return cls(
            solution, rows, values, points, weights, repeated, has_steps or is_grid or has_gaps or _is_bent(space)
        )

    @cached_property
    def uniform_noise(self) -> list[np.ndarray]:
        rng = np.random.default_rng(0)
        return [noise.uniform_like(self.points, self.weights, rng) for _ in range(DRAWS)]

    @cached_property
    def column_noise(self) -> list[np.ndarray]:
        """It is drawn in the columns and sent through the metric."""
        space, rows = self.solution.problem.space, self.values
        draws = noise.columns_like(rows, _categories(space, rows), self.weights, np.random.default_rng(0))
        return [_placed(space, drawn, self.weights) for drawn in islice(draws, DRAWS)]

    @cached_property
    def without_categories(self) -> Cloud | None:
        """The same rows by their numbers alone, if they have both. The steps of categories can drown groups there."""
        space, rows = self.solution.problem.space, self.values
        if not isinstance(rows, np.ndarray):
            return None
        categories, lows = _categories(space, rows), np.fmin.reduce(rows)
        if categories.all() or not (rows > lows)[:, categories].any():
            return None
        values = np.where(categories, lows, rows)
        return attrs.evolve(self, values=values, points=_placed(space, values, self.weights))


def _with_near_outliers(solution: Solution) -> Solution:
    """The rows farthest from every centre include those between clusters, and leaving them out would dig valleys."""
    problem, space = solution.problem, solution.problem.space
    reach = NEAR_OUTLIER * solution.distances.max(where=solution.labels >= 0, initial=0.0)
    weights = np.where(solution.distances <= reach, space.weights, 0.0)
    return problem.with_space(attrs.evolve(space, weights=weights)).solution(solution.centres)


def _is_straight(space: Space) -> bool:
    return space.has_coordinates and isinstance(space.metric, Norm)


def _is_narrow(space: Space) -> bool:
    """Whether the rows have a few columns, and others like them are quickly measured."""
    is_table = isinstance(space.clients, np.ndarray) and space.metric.values not in ("objects", "costs")
    return is_table and space.speed != "interpreted" and space.clients.shape[1] <= FEW_COLUMNS


def _is_bent(space: Space) -> bool:
    """Whether the metric may crowd unrelated rows together, as it does sparse ones that share no column."""
    metric = space.metric
    if hasattr(space.clients, "tocsr"):
        return space.speed == "compiled"
    is_plain = isinstance(metric, Norm) and not metric.directional
    return _is_narrow(space) and not is_plain and space.clients.shape[1] <= FEW_FOR_ANGLES


def _complete_rows(solution: Solution, sample: RowSample) -> RowSample:
    complete, labels = ~np.isnan(solution.problem.space.clients[sample.rows]).any(axis=1), sample.labels(solution)
    if complete.all() or np.any(np.bincount(labels, complete) < np.floor(LEAST_COMPLETE * np.bincount(labels))):
        return sample
    rows, weights, repeats = (own[complete] for own in (sample.rows, sample.weights, sample.repeats))
    return RowSample(sample.problem, rows, weights, repeats, is_whole=False) if len(rows) > labels.max() + 1 else sample


def _categories(space: Space, rows: Any) -> np.ndarray:
    """[column]: whether it holds categories, by the metric's word or by having two values."""
    metric = space.metric
    if not isinstance(rows, np.ndarray):
        return np.zeros(0, bool)
    found = ~((np.fmin.reduce(rows) < rows) & (rows < np.fmax.reduce(rows))).any(axis=0)
    if isinstance(metric, Norm) and metric.nominal is not None and len(metric.nominal) == len(found):
        return found | np.array(metric.nominal, bool)
    return found | (metric.values == "boolean" or metric.name == "hamming")


def _squares(space: Space, rows: Any) -> np.ndarray:
    """[row, row]. Rows with coordinates are measured in straight lines, which need no more axes than they have."""
    metric: Any = space.metric
    if not _is_straight(space):
        return squared(metric, metric.pairwise(rows, rows))
    coordinates = metric.coordinates(rows)
    return squares_between(coordinates, coordinates)


def _placed(space: Space, rows: Any, weights: np.ndarray, squares: np.ndarray | None = None) -> np.ndarray:
    """On their principal axes, the widest last."""
    metric: Any = space.metric
    if not _is_straight(space) or rows.shape[1] > len(rows):
        return _classical_scaling(_squares(space, rows) if squares is None else squares, weights)
    coordinates = metric.coordinates(rows)
    offsets = coordinates - weights @ coordinates
    variances, axes = np.linalg.eigh(offsets.T * weights @ offsets)
    most = 2 if metric.norm == "arc" else MOST_AXES  # Places lie on a surface, and its curvature is no structure.
    return offsets @ axes[:, variances >= 1e-12 * variances[-1]][:, -most:]


def _classical_scaling(squares: np.ndarray, weights: np.ndarray) -> np.ndarray:
    offsets, roots = squares - weights @ squares, np.sqrt(weights)
    products = -0.5 * (offsets - (offsets @ weights)[:, None]) * roots
    variances, axes = np.linalg.eigh(products * roots[:, None])
    # A metric that is not Euclidean has negative variances, and positive ones as small are its artefacts too.
    kept = np.flatnonzero(variances > max(-variances[0], 1e-12 * variances[-1]))[-MOST_AXES:]
    return products @ (axes[:, kept] / np.sqrt(variances[kept]))
