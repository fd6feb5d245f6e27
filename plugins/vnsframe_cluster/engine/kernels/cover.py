"""The cover: each client's two nearest centres, repaired tile by tile as centres move.

To move a centre: `release` it, change it, `claim` for it, and `repair`. A centre is known by its slot, 0 to K − 1.
"""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import inline, kernel, routine
from vnsframe_cluster.engine.compiler.lanes import (
    EVERY_LANE,
    WIDTH,
    Lanes,
    double,
    first_lane,
    largest,
    load,
    maximum,
    minimum,
    single,
    smallest,
    spread,
    store,
    total,
    where,
)
from vnsframe_cluster.engine.kernels.norms import distances, four_distances
from vnsframe_cluster.engine.kernels.source import DIRECT, Source, bounds, by_coordinates, charged, costs, hold
from vnsframe_cluster.engine.kernels.tiles import box_to_points, groups, point_to_boxes


@bundle
class Cover(NamedTuple):
    centres: np.ndarray
    """[slot]: the site."""
    places: np.ndarray
    """[slot, axis]: the coordinates. There are no axes unless the source is direct."""
    place_columns: np.ndarray
    """[group, axis, slot in group]: the same again."""
    label: np.ndarray
    """[tile, lane]: the slot of the nearest centre."""
    runner_up: np.ndarray
    nearest: np.ndarray
    second: np.ndarray
    reach: np.ndarray
    """[tile]: the largest second cost. A site whose bound is above it means nothing to the tile. NaN past the last."""
    tile_cost: np.ndarray
    loss: np.ndarray
    """[slot]: what closing the centre would cost. Infinite where it must stay open."""
    slack: np.ndarray
    """[slot]: how many clients may yet join or leave before the centre counts as unsettled, which is below 0.

    This is a don't-look bit that wears out gradually.
    """
    cost: np.ndarray
    """[0]: the total."""
    stamp: np.ndarray
    """[tile]: the serial of the cover that last assigned it. Two covers agree on each tile whose stamps are equal."""
    serial: np.ndarray
    """[0]"""


@bundle
class Scratch(NamedTuple):
    """Working space, of no meaning between kernel calls."""

    marked: np.ndarray
    """[group]: the mask of the tiles that await repair."""
    tiles: np.ndarray
    slots: np.ndarray
    targets: np.ndarray
    gaps: np.ndarray
    deltas: np.ndarray
    pull: np.ndarray
    point: np.ndarray
    member: np.ndarray
    """[tile, lane]: for free centres, the cluster whose sums include the client."""


def blank_cover(source: Source, centres: np.ndarray, n_fixed: int) -> Cover:
    """A cover in which no client has a centre yet."""
    shape, slots = source.weights.shape, groups(len(centres)) * WIDTH
    axes = source.points.shape[1] if source.mode == DIRECT else 0
    reach = np.full(groups(shape[0]) * WIDTH, np.nan, np.float32)
    loss = np.full(slots, np.inf)
    loss[n_fixed : len(centres)] = 0
    return Cover(
        centres,
        np.empty((len(centres), axes), source.points.dtype),
        np.full((slots // WIDTH, axes, WIDTH), np.inf, source.points.dtype),
        np.zeros(shape, np.int32),
        np.zeros(shape, np.int32),
        np.zeros(shape, np.float32),
        np.zeros(shape, np.float32),
        reach,
        np.zeros(len(reach)),
        loss,
        np.full(slots, -1.0),
        np.zeros(1),
        np.zeros(shape[0], np.int64),
        np.zeros(1, np.int64),
    )


def new_scratch(source: Source, n_centres: int) -> Scratch:
    n_tiles, slots = len(source.weights), groups(n_centres) * WIDTH
    axes, dtype = source.points.shape[1], source.points.dtype
    return Scratch(
        np.zeros(groups(n_tiles), np.int64),
        np.empty(n_tiles + 1, np.int32),
        np.empty(slots + 1, np.int32),
        np.empty(WIDTH, np.int32),
        np.full(slots, np.inf, np.float32),
        np.empty(slots),
        np.empty((max(axes, 1), WIDTH), dtype),
        np.empty(axes, dtype),
        np.empty(source.weights.shape, np.int32),
    )


@inline
def scatter(sums: np.ndarray, label: np.ndarray, values: Lanes, mask: int) -> None:
    """Add the values in the lanes of the mask to the sums of their labels, one label at a time."""
    labels = load(label)
    while mask:
        slot = label[first_lane(mask)]
        same = (labels == slot) & mask
        sums[np.uint32(slot)] += total(where(same, values, 0.0))
        mask ^= same


@inline
def fallback_costs(cover: Cover, tile: int) -> Lanes:
    """What `loss` charges each client for losing its centre. A lone centre has no runner-up, and is charged nothing."""
    second = load(cover.second[tile])
    return double(where(second < np.inf, second, load(cover.nearest[tile])))


@inline
def _count_loss(weights: np.ndarray, cover: Cover, tile: int, sign: float) -> None:
    extra = fallback_costs(cover, tile) - double(load(cover.nearest[tile]))
    scatter(cover.loss, cover.label[tile], extra * load(weights[tile]) * sign, EVERY_LANE)


@inline
def place(cover: Cover, slot: int, point: np.ndarray) -> None:
    for axis in range(cover.places.shape[1]):
        cover.places[slot, axis] = cover.place_columns[slot // WIDTH, axis, slot % WIDTH] = point[axis]


@inline
def tiles_in_reach(source: Source, cover: Cover, slot: int, group: int) -> int:
    """The mask of the group's tiles where the centre may be one of a client's nearest two."""
    if source.mode == DIRECT:
        gaps = charged(source, single(point_to_boxes(source.clients, group, cover.places[slot], source.norm)))
    else:
        gaps = bounds(source, cover.centres[slot], group)
    return gaps <= load(cover.reach[group * WIDTH :])


@inline
def cluster_tiles(source: Source, cover: Cover, slot: int, tiles: np.ndarray) -> int:
    """List the tiles that hold the centre's clients, and return their number."""
    count = 0
    for group in range(len(cover.reach) // WIDTH):
        mask = tiles_in_reach(source, cover, slot, group)
        while mask:
            tiles[count] = group * WIDTH + first_lane(mask)
            count += (load(cover.label[tiles[count]]) == slot) != 0
            mask &= mask - 1
    return count


@inline
def release(source: Source, cover: Cover, marked: np.ndarray, slot: int) -> None:
    """Mark the tiles that rely on a centre which is about to move."""
    for group in range(len(marked)):
        mask = tiles_in_reach(source, cover, slot, group) & ~marked[group]
        while mask:
            tile = group * WIDTH + first_lane(mask)
            if (load(cover.label[tile]) == slot) | (load(cover.runner_up[tile]) == slot):
                marked[group] |= mask & -mask
            mask &= mask - 1


@inline
def claim(source: Source, cover: Cover, marked: np.ndarray, slot: int) -> None:
    """Mark the tiles that have a use for a centre which has moved."""
    for group in range(len(marked)):
        mask = tiles_in_reach(source, cover, slot, group) & ~marked[group]
        while mask:
            tile = group * WIDTH + first_lane(mask)
            if by_coordinates(source):
                found = distances(source.clients.columns[tile], cover.places[slot], source.norm)
                offered = charged(source, single(found))
            else:
                offered = costs(source, cover.centres[slot], tile)
            if offered < load(cover.second[tile]):
                marked[group] |= mask & -mask
            mask &= mask - 1


@routine
def repair(source: Source, cover: Cover, scratch: Scratch) -> None:
    """Reassign the marked tiles. The rows of the centres must be held."""
    for slot in range(0, len(cover.loss), WIDTH):
        store(scratch.deltas[slot:], load(cover.loss[slot:]))
    reach = 0.0
    for group in range(len(scratch.marked)):
        while scratch.marked[group]:
            tile = group * WIDTH + first_lane(scratch.marked[group])
            scratch.marked[group] &= scratch.marked[group] - 1
            _count_loss(source.weights, cover, tile, -1.0)
            _assign(source, cover, scratch, tile, cover.reach[tile] if cover.reach[tile] >= 0 else reach)
            _count_loss(source.weights, cover, tile, 1.0)
            reach = cover.reach[tile]
    add_up(cover)

    # What remains of a loss that fell by orders of magnitude is mostly rounding error.
    collapsed = 0
    for slot in range(0, len(cover.loss), WIDTH):
        collapsed |= load(scratch.deltas[slot:]) > (load(cover.loss[slot:]) + cover.cost[0]) * 1e3
    if collapsed:
        for slot in range(len(cover.loss)):
            cover.loss[slot] = 0.0 if cover.loss[slot] < np.inf else np.inf
        for tile in range(len(cover.label)):
            _count_loss(source.weights, cover, tile, 1.0)


@inline
def add_up(cover: Cover) -> None:
    cost = spread(0.0, cover.tile_cost)
    for tile in range(0, len(cover.tile_cost), WIDTH):
        cost = cost + load(cover.tile_cost[tile:])
    cover.cost[0] = total(cost)


@inline
def _assign(source: Source, cover: Cover, scratch: Scratch, tile: int, limit: float) -> None:
    """Offer the tile the centres whose bounds are within the limit, and widen it until no other can matter."""
    _measure_gaps(source, cover, scratch.gaps, tile)
    nearest = second = spread(np.inf, cover.nearest)
    label = runner_up = spread(0, cover.label)
    offered, reach = -1.0, np.inf
    while True:
        count, beyond = _slots_between(scratch.gaps, len(cover.centres), offered, limit, scratch.slots)
        for start in range(0, count, 4):
            found = _four_costs(source, cover, tile, scratch.slots, start, count)
            for i in range(min(4, count - start)):
                slot, cost = scratch.slots[start + i], found[i]
                runner_up = where(cost < nearest, label, where(cost < second, slot, runner_up))
                label = where(cost < nearest, slot, label)
                nearest, second = minimum(nearest, cost), minimum(second, maximum(nearest, cost))
        reach = largest(second)
        if not beyond < reach:
            break
        offered, limit = limit, min(reach, max(limit + limit, beyond))

    moved = (label == load(cover.label[tile])) ^ EVERY_LANE
    scatter(cover.slack, cover.label[tile], spread(-1.0, cover.slack), moved)
    store(cover.label[tile], label)
    scatter(cover.slack, cover.label[tile], spread(-1.0, cover.slack), moved)
    store(cover.runner_up[tile], runner_up)
    store(cover.nearest[tile], nearest)
    store(cover.second[tile], second)
    sum_up_tile(source, cover, tile)


@inline
def sum_up_tile(source: Source, cover: Cover, tile: int) -> None:
    cover.reach[tile], cover.stamp[tile] = largest(load(cover.second[tile])), cover.serial[0]
    cover.tile_cost[tile] = total(double(load(cover.nearest[tile])) * load(source.weights[tile]))


@inline
def _measure_gaps(source: Source, cover: Cover, gaps: np.ndarray, tile: int) -> None:
    """The bound between the tile and each centre."""
    if source.mode == DIRECT:
        for group in range(len(cover.place_columns)):
            found = box_to_points(source.clients, tile, cover.place_columns[group], source.norm)
            store(gaps[group * WIDTH :], charged(source, single(found)))
    else:
        for slot in range(len(cover.centres)):
            gaps[slot] = source.cache.bounds[source.cache.line[cover.centres[slot]], tile // WIDTH, tile % WIDTH]
        for slot in range(0, len(cover.centres), WIDTH):
            store(gaps[slot:], charged(source, load(gaps[slot:])))


@inline
def _slots_between(gaps: np.ndarray, n_centres: int, low: float, high: float, slots: np.ndarray) -> tuple[int, float]:
    """List the slots with low < gap ≤ high. Returns their number, and the smallest gap above."""
    count, beyond = 0, spread(np.inf, gaps)
    for start in range(0, n_centres, WIDTH):
        gap, present = load(gaps[start:]), (1 << min(WIDTH, n_centres - start)) - 1
        beyond = minimum(beyond, where((gap > high) & present, gap, np.inf))
        mask = (gap > low) & (gap <= high) & present
        while mask:
            slots[count] = start + first_lane(mask)
            count += 1
            mask &= mask - 1
    return count, smallest(beyond)


@inline
def _four_costs(
    source: Source, cover: Cover, tile: int, slots: np.ndarray, start: int, stop: int
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    if by_coordinates(source):
        a, b, c, d = four_distances(source.clients.columns[tile], cover.places, slots, start, stop, source.norm)
        return (
            charged(source, single(a)),
            charged(source, single(b)),
            charged(source, single(c)),
            charged(source, single(d)),
        )
    return (
        costs(source, cover.centres[slots[start]], tile),
        costs(source, cover.centres[slots[min(start + 1, stop - 1)]], tile),
        costs(source, cover.centres[slots[min(start + 2, stop - 1)]], tile),
        costs(source, cover.centres[slots[min(start + 3, stop - 1)]], tile),
    )


@kernel
def assign_tiles(source: Source, cover: Cover, scratch: Scratch, places: np.ndarray, start: int, stop: int) -> None:
    """Fill these tiles of a blank cover. Threads may fill others, if each has sums of its own in its cover."""
    if hold(source, cover.centres, cover.centres):
        for slot in range(len(cover.centres)):
            place(cover, slot, places[slot])
        for tile in range(start, stop):
            scratch.marked[tile // WIDTH] |= 1 << (tile % WIDTH)
        repair(source, cover, scratch)


@kernel
def sync(target: Cover, cover: Cover) -> None:
    """Make a discarded cover equal to this one. Only the tiles that either has changed since they parted are copied."""
    for tile in range(len(cover.stamp)):
        if target.stamp[tile] != cover.stamp[tile]:
            store(target.label[tile], load(cover.label[tile]))
            store(target.runner_up[tile], load(cover.runner_up[tile]))
            store(target.nearest[tile], load(cover.nearest[tile]))
            store(target.second[tile], load(cover.second[tile]))
            target.reach[tile], target.tile_cost[tile] = cover.reach[tile], cover.tile_cost[tile]
            target.stamp[tile] = cover.stamp[tile]
    for group in range(len(cover.place_columns)):
        store(target.loss[group * WIDTH :], load(cover.loss[group * WIDTH :]))
        store(target.slack[group * WIDTH :], load(cover.slack[group * WIDTH :]))
        for axis in range(cover.places.shape[1]):
            store(target.place_columns[group, axis], load(cover.place_columns[group, axis]))
    for slot in range(len(cover.centres)):
        target.centres[slot] = cover.centres[slot]
        for axis in range(cover.places.shape[1]):
            target.places[slot, axis] = cover.places[slot, axis]
    target.cost[0] = cover.cost[0]
