"""Noise that is like some rows, but has no groups."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

COMMON = 0.1
"""A column moves in steps if one value holds this share of the rows. Smaller steps do not pass for gaps."""
DENSEST = 0.2
"""A column's peak is in the middle of the shortest stretch that holds this share of its values."""
HEAP = 1.5
"""A common value at the end of a column is a heap if it is so many times as common as the next."""
ADJOINS = 3.0
"""A heap of equal values that is more interquartile ranges away from the rest of its column is a group of its own."""
CORRECTIONS = 3
"""Ties weaken a correlation, so that of the noise is measured and corrected so many times."""


def uniform_like(points: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Uniform noise with exactly the points' mean and covariance."""
    drawn, mean = rng.random(points.shape), weights @ points
    drawn -= weights @ drawn
    return (
        drawn @ _power(drawn.T * weights @ drawn, -0.5) @ _power((points - mean).T * weights @ (points - mean), 0.5)
        + mean
    )


def has_common_value(column: np.ndarray) -> bool:
    counts = np.unique(column[~np.isnan(column)], return_counts=True)[1]
    return len(counts) > 1 and counts.max() >= max(3, COMMON * len(column))


def is_evenly_spaced(column: np.ndarray) -> bool:
    """Whether most of its values are one step from the next, as counts and ages are."""
    gaps = np.diff(np.unique(column[~np.isnan(column)]))
    return not len(gaps) or bool(np.median(gaps) < 1.5 * gaps.min())


def columns_like(rows: Any, categories: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Iterator[Any]:
    """Draws in the rows' own columns, which lack the cells that the rows lack.

    A column of categories keeps its values, unrelated to the others. Columns of numbers keep their skew, their steps
    and, by a Gaussian copula, their correlations, but each has one peak. Sparse rows swap their values' columns.
    """
    while not isinstance(rows, np.ndarray):
        yield type(rows)((rows.data, rng.permutation(rows.indices), rows.indptr), rows.shape).tocoo().tocsr()
    typical = rows[weighted_draw(weights, len(rows))].astype(float)
    numbers = [column for column in np.flatnonzero(~categories) if not np.isnan(typical[:, column]).all()]
    values = np.array([_with_one_peak(typical[:, column]) for column in numbers]).reshape(-1, len(rows)).T
    mixing, variables = _copula(typical[:, numbers], values, rng), _variables(typical, categories)
    while True:
        noise = typical.copy()
        for variable in variables:
            noise[:, variable] = rng.permutation(typical[:, variable])
        noise[:, numbers] = _in_order_of(rng.standard_normal(values.shape) @ mixing, values)
        yield np.where(np.isnan(rows) | np.isnan(noise), rows, noise)


def weighted_draw(weights: np.ndarray, size: int) -> np.ndarray:
    """So many positions, each about as often as its share of the weight asks."""
    return np.searchsorted(np.cumsum(weights), (np.arange(size) + 0.5) / size * weights.sum())


def _variables(rows: np.ndarray, categories: np.ndarray) -> list[list[int]]:
    """The columns of each categorical variable. Dummy columns, which are adjacent and never set together, are one."""
    is_set = rows > np.fmin.reduce(rows)
    found: list[list[int]] = []
    for column in np.flatnonzero(categories).tolist():
        if found and found[-1][-1] == column - 1 and not is_set[is_set[:, column]][:, found[-1]].any():
            found[-1].append(column)
        else:
            found.append([column])
    return found


def _with_one_peak(column: np.ndarray) -> np.ndarray:
    """As many values in rising order, whose gaps shrink up to the peak and then grow: Grenander's estimate.

    A heap at either end, such as the zeros of those who bought nothing, stays as it is if it adjoins the rest.
    """
    values = np.quantile(column[~np.isnan(column)], np.linspace(0, 1, len(column)), method="nearest")
    inner = np.ones(len(values), bool)
    distinct, counts = np.unique(values, return_counts=True)
    for place, beside in ((0, 1), (-1, -2)) if len(distinct) > 1 else ():
        if counts[place] >= max(COMMON * len(values), HEAP * counts[beside]):
            end = distinct[place]
            near, lower, upper = np.quantile(np.abs(values[values != end] - end), [0.05, 0.25, 0.75])
            inner &= (values != end) | (near > ADJOINS * (upper - lower) > 0)
    if len(np.unique(rest := values[inner])) < 2:
        return values
    step = np.diff(distinct).min()
    starts, ends = np.searchsorted(rest, rest), np.searchsorted(rest, rest, side="right")
    spread = rest + step * ((np.arange(len(rest)) - starts + 0.5) / (ends - starts) - 0.5)  # Ties fill their step.
    span = max(1, int(DENSEST * len(rest)))
    gaps, peak = np.diff(spread), int(np.argmin(spread[span:] - spread[:-span])) + span // 2
    gaps = np.append(-rising_fit(-gaps[:peak]), rising_fit(gaps[peak:]))
    values[inner] = rest[0] + step * np.round((spread[0] - rest[0] + np.append(0, np.cumsum(gaps))) / step)
    return values


def rising_fit(values: np.ndarray) -> np.ndarray:
    """Isotonic regression, by pooling adjacent violators. SciPy's takes longer to import than a verdict takes."""
    sums, counts = values, np.ones(len(values), np.intp)
    while (falls := np.diff(sums / counts) < 0).any():
        starts = np.flatnonzero(np.append(True, ~falls))
        sums, counts = np.add.reduceat(sums, starts), np.add.reduceat(counts, starts)
    return np.repeat(sums / counts, counts)


def _copula(columns: np.ndarray, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """What mixes Gaussian noise so that the values, put in its order, have the columns' rank correlations."""
    if not columns.size:
        return np.zeros((0, 0))
    wanted, drawn = _rank_correlations(columns), rng.standard_normal(values.shape)
    drawn = drawn @ _power(drawn.T @ drawn, -0.5)
    correlations = wanted
    for _ in range(CORRECTIONS):
        reached = _rank_correlations(_in_order_of(drawn @ _power(correlations, 0.5), values))
        correlations = np.clip(correlations + wanted - reached, -1, 1)
    return _power(correlations, 0.5)


def _rank_correlations(columns: np.ndarray) -> np.ndarray:
    """A missing cell is in the middle, and a constant column is related to no other."""
    ranks = np.zeros(columns.shape)
    for column, own in zip(columns.T, ranks.T, strict=True):
        known = ~np.isnan(column)
        _, places, counts = np.unique(column[known], return_inverse=True, return_counts=True)
        own[known] = (np.cumsum(counts) - (counts + len(places)) / 2)[places]
    ranks /= np.maximum(np.linalg.norm(ranks, axis=0), 1e-300)
    return np.where(np.eye(len(ranks.T)), 1.0, ranks.T @ ranks)


def _in_order_of(drawn: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.take_along_axis(values, drawn.argsort(axis=0).argsort(axis=0), axis=0)


def _power(covariance: np.ndarray, power: float) -> np.ndarray:
    variances, axes = np.linalg.eigh(covariance)
    return axes * np.maximum(variances, 1e-300 + 1e-14 * variances.max(initial=0)) ** power @ axes.T
