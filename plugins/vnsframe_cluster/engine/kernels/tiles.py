"""Tiles: rows sorted into compact groups of 32, each stored column by column with its bounding box."""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.kernels.compiler import inline, kernel, routine
from vnsframe_cluster.engine.kernels.lanes import WIDTH, Lanes, largest, load, maximum, smallest, spread
from vnsframe_cluster.engine.kernels.norms import finish, fold


class Tiles(NamedTuple):
    """Tiles come in groups of 32, so that whatever is known of each tile can be handled as lanes too."""

    rows: np.ndarray
    """[tile, lane]: the row. Lanes past the last row hold -1, with the coordinates of the last row."""
    columns: np.ndarray
    """[tile, axis, lane]"""
    low: np.ndarray
    """[group, axis, tile in group]: a corner of the box. Infinite past the last tile."""
    high: np.ndarray


def groups(count: int) -> int:
    """How many groups of 32 hold this many things."""
    return -(-count // WIDTH)


def aligned(shape: tuple[int, ...], dtype: type | np.dtype) -> np.ndarray:
    """An empty array that starts on a cache line, so that no vector load straddles two."""
    size = np.dtype(dtype).itemsize
    for length in shape:
        size *= length
    memory = np.empty(size + 64, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.__array_interface__["data"][0] % 64)


def build_tiles(points: np.ndarray, rows: np.ndarray) -> Tiles:
    """Tile the given rows of `points`."""
    count, axes = groups(len(rows)), points.shape[1]
    index = np.full(count * WIDTH, -1, np.int32)
    index[: len(rows)] = rows
    low = np.full((groups(count), axes, WIDTH), np.inf, points.dtype)
    tiles = Tiles(index.reshape(count, WIDTH), aligned((count, axes, WIDTH), points.dtype), low, low.copy())
    _build(points, index[: len(rows)], np.empty(len(rows), points.dtype), np.empty((2, axes)), tiles)
    return tiles


@kernel
def _build(points: np.ndarray, order: np.ndarray, keys: np.ndarray, moments: np.ndarray, tiles: Tiles) -> None:
    count = len(tiles.rows)
    for tile in range(count):
        # Walk down the k-d tree to this tile; a node is split when its first tile comes up.
        first, stop = 0, count
        while stop - first > 1:
            middle = (first + stop) // 2
            if first == tile:
                _split(points, order[first * WIDTH : stop * WIDTH], (middle - first) * WIDTH, keys, moments)
            first, stop = (first, middle) if tile < middle else (middle, stop)
        _lay_out(points, order[tile * WIDTH : (tile + 1) * WIDTH], tiles, tile)


@routine
def _split(points: np.ndarray, rows: np.ndarray, count: int, keys: np.ndarray, moments: np.ndarray) -> None:
    """Bring to the front the `count` rows that are lowest along the axis where a sample varies most."""
    sums, squares, origin = moments[0], moments[1], points[rows[0]]
    for axis in range(len(sums)):
        sums[axis] = squares[axis] = 0.0
    for draw in range(WIDTH):
        point = points[rows[draw * len(rows) // WIDTH]]
        for axis in range(len(sums)):
            sums[axis] += point[axis] - origin[axis]
            squares[axis] += (point[axis] - origin[axis]) * (point[axis] - origin[axis])
    widest, most = 0, -1.0
    for axis in range(len(sums)):
        variation = squares[axis] - sums[axis] * sums[axis] / WIDTH
        if variation > most:
            widest, most = axis, variation
    for i in range(len(rows)):
        keys[i] = points[np.uint32(rows[i]), widest]
    _select(keys, rows, count)


@routine
def _select(keys: np.ndarray, rows: np.ndarray, count: int) -> None:
    """Quickselect. The pivot's place is scrambled, so that no ordinary order of the input is slow."""
    start, stop, scramble = 0, len(rows), 1
    while start < count < stop:
        scramble = (scramble * 48271) % 2147483647
        a, b, c = keys[start + scramble % (stop - start)], keys[(start + stop) // 2], keys[count]
        pivot = max(min(a, b), min(max(a, b), c))
        edge = _partition(keys, rows, start, stop, pivot, False)
        if edge == start:
            start = _partition(keys, rows, start, stop, pivot, True)
        elif edge <= count:
            start = edge
        else:
            stop = edge


@inline
def _partition(keys: np.ndarray, rows: np.ndarray, start: int, stop: int, pivot: float, or_equal: bool) -> int:
    """Lomuto's partition. It swaps at every step, which is faster than a branch that cannot be predicted."""
    edge = np.uint64(start)
    for i in range(np.uint64(start), np.uint64(stop)):
        key, row = keys[i], rows[i]
        keys[i], rows[i] = keys[edge], rows[edge]
        keys[edge], rows[edge] = key, row
        edge += np.uint64(key <= pivot if or_equal else key < pivot)
    return int(np.int64(edge))


@routine
def _lay_out(points: np.ndarray, rows: np.ndarray, tiles: Tiles, tile: int) -> None:
    columns = tiles.columns[tile]
    for lane in range(WIDTH):
        point = points[rows[min(lane, len(rows) - 1)]]
        for axis in range(len(point)):
            columns[axis, lane] = point[axis]
    for axis in range(len(columns)):
        tiles.low[tile // WIDTH, axis, tile % WIDTH] = smallest(load(columns[axis]))
        tiles.high[tile // WIDTH, axis, tile % WIDTH] = largest(load(columns[axis]))


@inline
def point_to_boxes(tiles: Tiles, group: int, point: np.ndarray, norm: int) -> Lanes:
    """A lower bound on the distance from the point to any row, for each tile of the group."""
    folded = spread(0.0, tiles.low)
    for axis in range(len(point)):
        outside = maximum(load(tiles.low[group, axis]) - point[axis], point[axis] - load(tiles.high[group, axis]))
        folded = fold(folded, maximum(outside, 0.0), norm)
    return finish(folded, norm)


@inline
def box_to_points(tiles: Tiles, tile: int, columns: np.ndarray, norm: int) -> Lanes:
    """The same bound between one tile and 32 points that are stored column by column."""
    folded = spread(0.0, columns)
    group, member = tile // WIDTH, tile % WIDTH
    for axis in range(len(columns)):
        column = load(columns[axis])
        outside = maximum(tiles.low[group, axis, member] - column, column - tiles.high[group, axis, member])
        folded = fold(folded, maximum(outside, 0.0), norm)
    return finish(folded, norm)
