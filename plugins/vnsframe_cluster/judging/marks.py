"""Which rows lie between clusters, and which far from their own.

Both are judged against the rest of the row's cluster, so they mean the same in any units and any number of columns.
"""

from __future__ import annotations

import numpy as np

from vnsframe_cluster.judging.row_sample import squared
from vnsframe_cluster.model.solutions import Solution

MARKS = np.array(["", "between", "far"], object)
NEAR_BORDER = 0.2
"""A row is between clusters if its way to the border is at most this share of the median in its cluster."""
FENCE = 3.0
"""A row is far if its distance is so many interquartile ranges above the upper quartile: Tukey's outer fence."""
RARE = 0.1
"""It must also lie twice as far above the median as this share of its cluster does, for categories come in steps."""
FEW_ROWS = 20
"""The quartiles of a smaller cluster may lie close by chance, so its range counts as at least that of all rows."""


def marks(solution: Solution) -> np.ndarray:
    """[row]: one of `MARKS`. A row without a cluster has none, and one that is both is far."""
    codes, k = np.zeros(len(solution.labels), np.intp), len(solution.centres)
    if (served := solution.labels >= 0).any():
        rows = slice(None) if served.all() else served
        labels = solution.labels[rows]
        codes[rows] = np.where(
            _far(solution.distances[rows], labels, k), 2, _between(_margins(solution)[rows], labels, k)
        )
    return MARKS[codes]


def _far(distances: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    lower, median, upper, tail = _quantiles(distances, labels, k, [0.25, 0.5, 0.75, 1 - RARE])
    ranges = upper - lower
    if (doubted := (np.bincount(labels, minlength=k) < FEW_ROWS) | (ranges == 0)).any():
        # Where most rows are copies, the quartiles are equal, and the usual step away from a centre stands in.
        usual = np.ptp(np.quantile(distances, [0.25, 0.75])) or distances.sum() / max(1, np.count_nonzero(distances))
        ranges = np.maximum(ranges, usual * doubted)
    return distances > np.maximum(upper + FENCE * ranges, 2 * tail - median)[labels]


def _between(margins: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    if not (contested := np.isfinite(margins)).any():
        return contested
    [medians] = _quantiles(margins[contested], labels[contested], k, [0.5])
    return margins <= NEAR_BORDER * medians[labels]


def _margins(solution: Solution) -> np.ndarray:
    """How much larger the squared distance to the nearest other centre is, which is in step with the way to the border.

    It is infinite if there is no other within reach, and 0 for a row that limits keep from a nearer centre.
    """
    problem, space, draft = solution.problem, solution.problem.space, solution.edit()
    own, other = draft.nearest, draft.second
    if problem.limits:
        other = np.where(draft.labels == solution.labels, other, own)
    if space.unreachable:
        other[other > 2 * space.largest] = np.inf
    with np.errstate(invalid="ignore"):
        return squared(space.metric, other) - squared(space.metric, own)


def _quantiles(values: np.ndarray, labels: np.ndarray, k: int, shares: list[float]) -> np.ndarray:
    """[share, slot]: the nearest value at or below each quantile, to seven digits. No value may be negative.

    Such floats sort as their bits do, so one sort of integers orders all clusters at once.
    """
    unit, counts = values.max() or 1.0, np.bincount(labels, minlength=k)
    keys = np.sort(labels.astype(np.int64) << 32 | np.abs(values / unit).astype(np.float32).view(np.uint32))
    places = np.cumsum(counts) - counts + np.outer(shares, counts - 1).astype(np.intp)
    return keys.take(places, mode="clip").astype(np.uint32).view(np.float32).astype(float) * unit
