"""Tiles: rows sorted into compact groups of 32, each stored column by column with its bounding box."""

from typing import NamedTuple

import numpy as np

from vnsframe import in_threads
from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import inline, kernel, reordering, routine
from vnsframe_cluster.engine.compiler.lanes import WIDTH, Lanes, largest, load, maximum, smallest, spread
from vnsframe_cluster.engine.kernels.norms import finish, fold

MANY_AXES = 33
"""From so many axes boxes prune little. Tiles are then cut in any direction, and rows of costs are cached."""
POWER_STEPS = 4
"""More find a better direction to cut in, and take longer."""
SHARED_CELLS = 2**20
"""A node this large has its halves built side by side."""


@bundle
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


def build_tiles(points: np.ndarray, rows: np.ndarray, threads: int = 1) -> Tiles:
    """Tile the given rows of `points`."""
    count, axes = groups(len(rows)), points.shape[1]
    index = np.full(count * WIDTH, -1, np.int32)
    order, keys = index[: len(rows)], np.empty(len(rows), points.dtype)
    order[:] = rows
    low = np.full((groups(count), axes, WIDTH), np.inf, points.dtype)
    tiles = Tiles(index.reshape(count, WIDTH), aligned((count, axes, WIDTH), points.dtype), low, low.copy())

    def build(span: tuple[int, int], threads: int) -> None:
        first, stop = span
        shared = threads > 1 and (stop - first) * WIDTH * (points.shape[1] + 32) > SHARED_CELLS and stop - first > 1
        _build(points, order, keys, np.empty((3, points.shape[1]), points.dtype), tiles, first, stop, shared)
        if shared:
            middle = (first + stop) // 2
            in_threads(lambda half: build(half, (threads + 1) // 2), [(first, middle), (middle, stop)], threads)

    if points.shape[1]:  # Without axes there is nothing to sort by.
        build((0, len(tiles.rows)), threads)
    return tiles


@kernel
def _build(
    points: np.ndarray,
    order: np.ndarray,
    keys: np.ndarray,
    spare: np.ndarray,
    tiles: Tiles,
    root_first: int,
    root_stop: int,
    once: bool,
) -> None:
    """Make the tiles under one node of a k-d tree, or only split it `once`."""
    for tile in range(root_first, root_stop):
        # Walk down the tree to this tile; a node is split when its first tile comes up.
        first, stop = root_first, root_stop
        while stop - first > 1:
            middle = (first + stop) // 2
            if first == tile:
                rows, their_keys = order[first * WIDTH : stop * WIDTH], keys[first * WIDTH :]
                _find_keys(points, rows, their_keys, spare)
                _select(their_keys, rows, (middle - first) * WIDTH)
                if once:
                    return
            first, stop = (first, middle) if tile < middle else (middle, stop)
        _lay_out(points, order[tile * WIDTH : (tile + 1) * WIDTH], tiles, tile)


@routine
def _find_keys(points: np.ndarray, rows: np.ndarray, keys: np.ndarray, spare: np.ndarray) -> None:
    """Where the rows lie along the axis in which a sample varies most or, with many axes, along such a direction."""
    mean, direction, turned = spare[0], spare[1], spare[2]
    for axis in range(len(mean)):
        mean[axis] = direction[axis] = 0.0
    for draw in range(WIDTH):
        point = points[rows[draw * len(rows) // WIDTH]]
        for axis in range(len(mean)):
            mean[axis] += point[axis] * np.float32(1 / WIDTH)
    for draw in range(WIDTH):
        point = points[rows[draw * len(rows) // WIDTH]]
        for axis in range(len(mean)):
            direction[axis] += (point[axis] - mean[axis]) * (point[axis] - mean[axis])
    widest = 0
    for axis in range(len(mean)):
        widest = axis if direction[axis] > direction[widest] else widest
    if len(mean) < MANY_AXES:
        for i in range(len(rows)):
            keys[i] = points[np.uint32(rows[i]), widest]
        return
    for axis in range(len(mean)):
        direction[axis] = axis == widest
    for _ in range(POWER_STEPS):
        _turn(points, rows, mean, direction, turned)
    for i in range(len(rows)):
        keys[i] = _along(points[rows[i]], mean, direction)


@routine
def _turn(points: np.ndarray, rows: np.ndarray, mean: np.ndarray, direction: np.ndarray, turned: np.ndarray) -> None:
    """One step of the power method, towards the principal direction of a sample."""
    for axis in range(len(mean)):
        turned[axis] = 0.0
    for draw in range(2 * WIDTH):
        point = points[rows[draw * len(rows) // (2 * WIDTH)]]
        length = _along(point, mean, direction)
        for axis in range(len(mean)):
            turned[axis] += (point[axis] - mean[axis]) * length
    largest_part = np.float32(1e-30)
    for axis in range(len(mean)):
        largest_part = max(largest_part, abs(turned[axis]))
    for axis in range(len(mean)):
        direction[axis] = turned[axis] / largest_part


@reordering
def _along(point: np.ndarray, origin: np.ndarray, direction: np.ndarray) -> float:
    length = point.dtype.type(0)
    for axis in range(len(point)):
        length += (point[axis] - origin[axis]) * direction[axis]
    return length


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
def lay_columns(points: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> None:
    """Store up to 32 rows column by column. The last of them fills the lanes that are left."""
    last = len(rows) - 1
    for lane in range(0, WIDTH, 4):
        p, q = points[rows[min(lane, last)]], points[rows[min(lane + 1, last)]]
        r, s = points[rows[min(lane + 2, last)]], points[rows[min(lane + 3, last)]]
        for axis in range(len(columns)):
            columns[axis, lane], columns[axis, lane + 1] = p[axis], q[axis]
            columns[axis, lane + 2], columns[axis, lane + 3] = r[axis], s[axis]


@routine
def _lay_out(points: np.ndarray, rows: np.ndarray, tiles: Tiles, tile: int) -> None:
    columns = tiles.columns[tile]
    lay_columns(points, rows, columns)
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
