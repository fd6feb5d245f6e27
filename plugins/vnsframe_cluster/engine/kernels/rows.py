"""Rows that are read where they lie, dense or sparse, with the centres in the lanes in the place of the clients."""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import inline, kernel, reordering, routine
from vnsframe_cluster.engine.compiler.lanes import (
    WIDTH,
    first_lane,
    load,
    maximum,
    minimum,
    single,
    smallest,
    spread,
    store,
    where,
)
from vnsframe_cluster.engine.kernels.cover import Cover, sum_up_tile
from vnsframe_cluster.engine.kernels.norms import IN_ORDER, SQUARED, block_distances, finish
from vnsframe_cluster.engine.kernels.source import Source, charged


@bundle
class Rows(NamedTuple):
    """The kernels' coordinates are (row × factor − origin) × scale. Sparse rows have their origin at 0."""

    values: np.ndarray
    """[row, axis] or, if sparse, [0, entry]."""
    starts: np.ndarray
    """[row]: its first entry. Empty if the rows are dense."""
    axes: np.ndarray
    """[entry]"""
    factors: np.ndarray
    """[row]: what makes it a unit vector; a row of zeros then lies along one more axis. Empty if all are 1."""
    origin: np.ndarray
    scale: float
    n_rows: int
    as_given: bool
    """Whether the values are the coordinates already."""


@bundle
class Targets(NamedTuple):
    """The points that rows are measured against."""

    columns: np.ndarray
    """[group, axis, point in group]"""
    offsets: np.ndarray
    """[point]: added to each squared distance. Its squared length for sparse rows; infinite past the last."""


@bundle
class Room(NamedTuple):
    """One thread's working space."""

    staged: np.ndarray
    """[32, axis]: the coordinates of a tile's dense rows."""
    squares: np.ndarray
    """[group, row in tile, point in group]"""
    groups: np.ndarray
    """[2, lane]"""


@inline
def factor(rows: Rows, row: int) -> float:
    return rows.factors[row] if len(rows.factors) else 1.0


@inline
def entries(rows: Rows, row: int) -> tuple[np.ndarray, np.ndarray]:
    """The axes and values of a sparse row."""
    start, stop = rows.starts[row], rows.starts[row + 1]
    return rows.axes[start:stop], rows.values[0, start:stop]


@routine
def stage(rows: Rows, row: int, out: np.ndarray) -> None:
    """Write the coordinates of a dense row."""
    values, origin, times, scale = rows.values[row], rows.origin, factor(rows, row), rows.scale
    for axis in range(len(values)):
        out[axis] = (values[axis] * times - origin[axis]) * scale
    if len(rows.factors):
        out[-1] = ((times == 0) - origin[-1]) * scale


@routine
def _measure_sparse(rows: Rows, row: int, columns: np.ndarray, out: np.ndarray) -> None:
    """|x|² − 2 x·c, to which the offsets add |c|²."""
    (axes, values), times = entries(rows, row), factor(rows, row) * rows.scale
    products, length = spread(0.0, columns), 0.0
    for entry in range(len(axes)):
        products = products + load(columns[np.uint32(axes[entry])]) * (values[entry] * times)
        length += (values[entry] * times) ** 2
    if times == 0:
        products, length = load(columns[-1]) * rows.scale, rows.scale**2
    store(out, length - products * 2.0)


@routine
def _measure(rows: Rows, first: int, targets: Targets, room: Room) -> int:
    """Fill room.squares, less the offsets, for up to 32 rows from the first. Returns their number."""
    count = min(WIDTH, rows.n_rows - first)
    if not (len(rows.starts) or rows.as_given):
        for lane in range(count):
            stage(rows, first + lane, room.staged[lane])
    for group in range(len(targets.columns)):
        if len(rows.starts):
            for lane in range(count):
                _measure_sparse(rows, first + lane, targets.columns[group], room.squares[group, lane])
        elif rows.as_given:
            block_distances(targets.columns[group], rows.values[first:], IN_ORDER[:count], SQUARED, room.squares[group])
        else:
            block_distances(targets.columns[group], room.staged, IN_ORDER[:count], SQUARED, room.squares[group])
    return count


@kernel
def measure_rows(rows: Rows, first: int, targets: Targets, norm: int, room: Room, out: np.ndarray) -> None:
    """out[point, i] gets the distance from row first + i. Its width is a whole number of tiles."""
    for start in range(0, out.shape[1], WIDTH):
        count = _measure(rows, first + start, targets, room)
        for point in range(len(out)):
            line, squares = out[point, start:], room.squares[point // WIDTH]
            for lane in range(WIDTH):
                line[lane] = squares[min(lane, count - 1), point % WIDTH] + targets.offsets[point]
            store(line, finish(maximum(load(line), 0.0), norm))


@inline
def _two_least(targets: Targets, room: Room, lane: int) -> tuple[int, int, float, float]:
    """The row's two nearest points, and their squared distances. No branch here depends on the data."""
    nearest = second = spread(np.inf, room.squares)
    best = runner_up = spread(0, room.groups)
    for group in range(len(room.squares)):
        found = load(room.squares[group, lane]) + load(targets.offsets[group * WIDTH :])
        runner_up = where(found < nearest, best, where(found < second, group, runner_up))
        best = where(found < nearest, group, best)
        nearest, second = minimum(nearest, found), minimum(second, maximum(nearest, found))
    least = smallest(nearest)
    winner = first_lane(nearest == least)
    rest = where(1 << winner, second, nearest)
    next_least = smallest(rest)
    other = first_lane(rest == next_least)
    store(room.groups[0], best)
    store(room.groups[1], where(1 << winner, runner_up, best))
    return room.groups[0, winner] * WIDTH + winner, room.groups[1, other] * WIDTH + other, least, next_least


@kernel
def assign_rows(source: Source, cover: Cover, rows: Rows, targets: Targets, room: Room, first: int, stop: int) -> None:
    """Fill these tiles of a blank cover. Threads may fill others, if each has losses of its own in its cover."""
    for tile in range(first, stop):
        label, runner_up = cover.label[tile], cover.runner_up[tile]
        nearest, second, weights = cover.nearest[tile], cover.second[tile], source.weights[tile]
        for lane in range(_measure(rows, tile * WIDTH, targets, room)):
            label[lane], runner_up[lane], nearest[lane], second[lane] = _two_least(targets, room, lane)
        for found in (nearest, second):
            costs = charged(source, single(finish(maximum(load(found), 0.0), source.norm)))
            store(found, where(load(found) < np.inf, costs, np.inf))
        if len(cover.centres) > 1:
            for lane in range(WIDTH):
                cover.loss[np.uint32(label[lane])] += (np.float64(second[lane]) - nearest[lane]) * weights[lane]
        sum_up_tile(source, cover, tile)


@reordering
def _squared_gap(values: np.ndarray, times: float, point: np.ndarray) -> float:
    square = 0.0
    for axis in range(len(values)):
        square += (values[axis] * times - point[axis]) ** 2
    return square


@kernel
def own_squares(
    rows: Rows, first: int, labels: np.ndarray, points: np.ndarray, lengths: np.ndarray, out: np.ndarray
) -> None:
    """From each row, times its factor, to the point of its label, in float64. `lengths` are the points' squares."""
    for i in range(len(out)):
        point, times = points[labels[i]], factor(rows, first + i)
        if len(rows.starts):
            (axes, values), out[i] = entries(rows, first + i), lengths[labels[i]]
            for entry in range(len(axes)):
                out[i] += values[entry] * times * (values[entry] * times - 2 * point[axes[entry]])
            out[i] += 1 - 2 * point[-1] if times == 0 else 0.0
        else:
            out[i] = _squared_gap(rows.values[first + i], times, point)
            out[i] += ((times == 0) - point[-1]) ** 2 if len(rows.factors) else 0.0


@reordering
def _squared_length(values: np.ndarray) -> float:
    square = 0.0
    for i in range(len(values)):
        square += np.float64(values[i]) * values[i]
    return square


@kernel
def squared_lengths(rows: Rows, first: int, out: np.ndarray) -> None:
    """Of the rows as they are."""
    for i in range(len(out)):
        out[i] = _squared_length(entries(rows, first + i)[1] if len(rows.starts) else rows.values[first + i])
