"""Float64 distances on the caller's own rows, and the scaled copy of those rows that the search works on."""

import numpy as np

from vnsframe_cluster.engine.compiler.decorators import kernel
from vnsframe_cluster.engine.compiler.lanes import (
    EVERY_LANE,
    WIDTH,
    absolute,
    first_lane,
    load,
    minimum,
    smallest,
    spread,
    store,
    total,
)
from vnsframe_cluster.engine.kernels.mixed import Rule, mixed_distances
from vnsframe_cluster.engine.kernels.norms import IN_ORDER, four_distances
from vnsframe_cluster.engine.kernels.tiles import aligned, groups, lay_columns


def as_columns(points: np.ndarray) -> np.ndarray:
    """[group, axis, lane], with the last point repeated to fill the last group."""
    columns = aligned((groups(len(points)), points.shape[1], WIDTH), points.dtype)
    _fill_columns(np.require(points, requirements=["C", "W"]), np.arange(len(points), dtype=np.int32), columns)
    return columns


@kernel
def _fill_columns(points: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> None:
    for group in range(len(columns)):
        lay_columns(points, rows[group * WIDTH : (group + 1) * WIDTH], columns[group])


@kernel
def all_distances(rows: np.ndarray, columns: np.ndarray, norm: int, out: np.ndarray) -> None:
    for start in range(0, len(rows), 4):
        count = min(4, len(rows) - start)
        for group in range(len(columns)):
            found = four_distances(columns[group], rows[start:], IN_ORDER, 0, count, norm)
            for i in range(count):
                store(out[start + i, group * WIDTH :], found[i])


@kernel
def least_distances(
    rows: np.ndarray, columns: np.ndarray, first: int, norm: int, labels: np.ndarray, out: np.ndarray
) -> None:
    """Lower `out` to each row's distance from its nearest point, the first in a tie. They count from `first`."""
    for start in range(0, len(rows), 4):
        count = min(4, len(rows) - start)
        for group in range(len(columns)):
            four = four_distances(columns[group], rows[start:], IN_ORDER, 0, count, norm)
            for i in range(count):
                if four[i] < out[start + i]:
                    out[start + i] = smallest(four[i])
                    labels[start + i] = first + group * WIDTH + first_lane(four[i] == out[start + i])


@kernel
def all_mixed_distances(rows: np.ndarray, columns: np.ndarray, norm: int, rule: Rule, out: np.ndarray) -> None:
    for group in range(len(columns)):
        for i in range(len(rows)):
            store(out[i, group * WIDTH :], mixed_distances(columns[group], rows[i], norm, rule))


@kernel
def rescale(rows: np.ndarray, origin: np.ndarray, scale: float, out: np.ndarray) -> None:
    for i in range(len(rows)):
        for axis in range(len(origin)):
            out[i, axis] = (rows[i, axis] - origin[axis]) * scale


@kernel
def extent(rows: np.ndarray, origin: np.ndarray, farthest: np.ndarray) -> None:
    """Raise `farthest` to how far the rows lie from the origin along each axis."""
    for i in range(len(rows)):
        for axis in range(len(origin)):
            farthest[axis] = max(farthest[axis], abs(rows[i, axis] - origin[axis]))


@kernel
def crowded(rows: np.ndarray, probes: np.ndarray, radii: np.ndarray) -> int:
    """The mask of the 32 probes, stored column by column, with a distinct row within their radius on every axis."""
    found = 0
    for i in range(len(rows)):
        close, equal = EVERY_LANE ^ found, EVERY_LANE
        for axis in range(len(probes)):
            gaps = absolute(load(probes[axis]) - rows[i, axis])
            close, equal = close & (gaps < load(radii)), equal & (gaps == 0.0)
            if not close:
                break
        found |= close & ~equal
    return found


@kernel
def best_subset(costs: np.ndarray, nearest: np.ndarray, chosen: np.ndarray, best: np.ndarray) -> None:
    """Try every set of so many rows of `costs`, for the least sum of the columns' minima.

    The sets are walked depth first. nearest[depth] holds the minima before that depth's choice, and row 0 is given.
    """
    depth, least = 0, np.inf
    chosen[0] = -1
    while depth >= 0:
        chosen[depth] += 1
        if chosen[depth] > len(costs) - len(chosen) + depth:
            depth -= 1
            continue
        sums = spread(0.0, costs)
        for start in range(0, costs.shape[1], WIDTH):
            minima = minimum(load(nearest[depth, start:]), load(costs[chosen[depth], start:]))
            store(nearest[depth + 1, start:], minima)
            sums = sums + minima
        if depth + 1 < len(chosen):
            chosen[depth + 1] = chosen[depth]
            depth += 1
        elif total(sums) < least:
            least = total(sums)
            for i in range(len(chosen)):
                best[i] = chosen[i]
