"""Float64 distances on the caller's own rows, and the scaled copy of those rows that the search works on."""

import numpy as np

from vnsframe_cluster.engine.kernels.compiler import kernel
from vnsframe_cluster.engine.kernels.lanes import (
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
from vnsframe_cluster.engine.kernels.norms import distances
from vnsframe_cluster.engine.kernels.tiles import groups


def as_columns(points: np.ndarray) -> np.ndarray:
    """[group, axis, lane], with the last point repeated to fill the last group."""
    rows = np.minimum(np.arange(groups(len(points)) * WIDTH), len(points) - 1)
    return np.ascontiguousarray(points[rows].reshape(-1, WIDTH, points.shape[1]).transpose(0, 2, 1))


@kernel
def all_distances(rows: np.ndarray, columns: np.ndarray, norm: int, out: np.ndarray) -> None:
    for i in range(len(rows)):
        for group in range(len(columns)):
            store(out[i, group * WIDTH :], distances(columns[group], rows[i], norm))


@kernel
def least_distances(rows: np.ndarray, columns: np.ndarray, norm: int, labels: np.ndarray, out: np.ndarray) -> None:
    """Each row's nearest point, the first one in a tie, and the distance to it."""
    for i in range(len(rows)):
        out[i] = np.inf
        for group in range(len(columns)):
            found = distances(columns[group], rows[i], norm)
            if found < out[i]:
                out[i] = smallest(found)
                labels[i] = group * WIDTH + first_lane(found == out[i])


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
def extent(rows: np.ndarray, origin: np.ndarray) -> float:
    """The farthest that any coordinate lies from the origin's."""
    farthest = 0.0
    for i in range(len(rows)):
        in_row = 0.0
        for axis in range(len(origin)):
            in_row = max(in_row, abs(rows[i, axis] - origin[axis]))
        farthest = max(farthest, in_row)
    return farthest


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
