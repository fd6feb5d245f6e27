"""The fast metrics. Each folds coordinate differences into one number, then applies an increasing function to it."""

import math

import numpy as np

from vnsframe_cluster.engine.compiler.decorators import inline, reordering, routine
from vnsframe_cluster.engine.compiler.lanes import (
    WIDTH,
    Lanes,
    absolute,
    like,
    load,
    maximum,
    minimum,
    spread,
    sqrt,
    store,
    where,
)

SQUARED, EUCLIDEAN, ARC, MANHATTAN, CHEBYSHEV = range(5)

IN_ORDER = np.arange(WIDTH, dtype=np.int32)
"""Chooses the first 32 points."""

ARCSINE_SERIES = tuple(math.comb(2 * n, n) / 4**n / (2 * n + 1) for n in reversed(range(22)))


@inline
def fold(folded: Lanes, difference: Lanes, norm: int) -> Lanes:
    """Take in the differences along one more coordinate."""
    if norm <= ARC:
        return folded + difference * difference
    if norm == MANHATTAN:
        return folded + absolute(difference)
    return maximum(folded, absolute(difference))


@inline
def finish(folded: Lanes, norm: int) -> Lanes:
    """The distances that folded differences stand for."""
    if norm == EUCLIDEAN:
        return sqrt(folded)
    if norm == ARC:
        return arcsine(minimum(sqrt(folded) * 0.5, 1.0)) * 2.0
    return folded


@inline
def arcsine(x: Lanes) -> Lanes:
    """By its series up to 1/2, and by asin x = π/2 − 2 asin √((1 − x)/2) above."""
    small = x <= 0.5
    x = where(small, x, sqrt((1.0 - x) * 0.5))
    series = x * 0.0
    for coefficient in ARCSINE_SERIES:
        series = series * (x * x) + coefficient
    return where(small, series * x, math.pi / 2 - series * x * 2.0)


@reordering
def squared_distance(a: np.ndarray, b: np.ndarray) -> float:
    result = a.dtype.type(0)
    for axis in range(len(a)):
        result += (a[axis] - b[axis]) * (a[axis] - b[axis])
    return result


@inline
def distances(columns: np.ndarray, point: np.ndarray, norm: int) -> Lanes:
    """From the point to 32 rows that are stored column by column."""
    folded = spread(0.0, columns)
    for axis in range(len(columns)):
        folded = fold(folded, load(columns[axis]) - point[axis], norm)
    return finish(folded, norm)


@inline
def four_distances(
    columns: np.ndarray, points: np.ndarray, chosen: np.ndarray, start: int, stop: int, norm: int
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """`distances` for the points chosen[start : start + 4], in about the time of one. Past `stop`, the last repeats."""
    p, q = points[chosen[start]], points[chosen[min(start + 1, stop - 1)]]
    r, s = points[chosen[min(start + 2, stop - 1)]], points[chosen[min(start + 3, stop - 1)]]
    a = b = c = d = spread(0.0, columns)
    for axis in range(len(columns)):
        column = load(columns[axis])
        a, b = fold(a, column - p[axis], norm), fold(b, column - q[axis], norm)
        c, d = fold(c, column - r[axis], norm), fold(d, column - s[axis], norm)
    return finish(a, norm), finish(b, norm), finish(c, norm), finish(d, norm)


@inline
def _eight_folds(
    columns: np.ndarray, points: np.ndarray, chosen: np.ndarray, start: int, stop: int, norm: int
) -> tuple[Lanes, ...]:
    """The same for eight points, before `finish`. That keeps every arithmetic unit busy."""
    last = stop - 1
    p, q = points[chosen[start]], points[chosen[min(start + 1, last)]]
    r, s = points[chosen[min(start + 2, last)]], points[chosen[min(start + 3, last)]]
    t, u = points[chosen[min(start + 4, last)]], points[chosen[min(start + 5, last)]]
    v, w = points[chosen[min(start + 6, last)]], points[chosen[min(start + 7, last)]]
    a = b = c = d = e = f = g = h = spread(0.0, columns)
    for axis in range(len(columns)):
        column = load(columns[axis])
        a, b = fold(a, column - p[axis], norm), fold(b, column - q[axis], norm)
        c, d = fold(c, column - r[axis], norm), fold(d, column - s[axis], norm)
        e, f = fold(e, column - t[axis], norm), fold(f, column - u[axis], norm)
        g, h = fold(g, column - v[axis], norm), fold(h, column - w[axis], norm)
    return a, b, c, d, e, f, g, h


@routine
def block_distances(columns: np.ndarray, points: np.ndarray, chosen: np.ndarray, norm: int, out: np.ndarray) -> None:
    """out[i] gets the distances from points[chosen[i]] to 32 rows that are stored column by column.

    With many axes this is as fast as a matrix product, and nothing cancels.
    """
    for start in range(0, len(chosen), 8):
        if norm <= ARC:  # A constant norm leaves no branch in the loop that takes nearly all the time.
            folded = _eight_folds(columns, points, chosen, start, len(chosen), SQUARED)
        else:
            folded = _eight_folds(columns, points, chosen, start, len(chosen), norm)
        for i in range(min(8, len(chosen) - start)):
            store(out[start + i], like(finish(folded[i], norm), out))
