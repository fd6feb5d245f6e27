"""The cover: each client's two nearest centres, repaired tile by tile as centres move.

To move a centre: `release` it, change it, `claim` for it, and `repair`. A centre is known by its slot, 0 to K − 1.
"""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.kernels.compiler import inline, kernel, routine
from vnsframe_cluster.kernels.lanes import (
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
from vnsframe_cluster.kernels.norms import distances, four_distances
from vnsframe_cluster.kernels.source import DIRECT, Source, bounds, costs, hold
from vnsframe_cluster.kernels.tiles import box_to_points, groups, point_to_boxes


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
    """[slot]: how many clients may yet join or leave before the centre counts as unsettled, which is below 0."""
    cost: np.ndarray
    """[0]: the total."""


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
        np.full(len(centres), -1.0),
        np.zeros(1),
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
        np.empty((axes, WIDTH), dtype),
        np.empty(axes, dtype),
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
    return double(load(cover.second[tile] if len(cover.centres) > 1 else cover.nearest[tile]))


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
        gaps = single(point_to_boxes(source.clients, group, cover.places[slot], source.norm))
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
            if source.mode == DIRECT:
                offered = single(distances(source.clients.columns[tile], cover.places[slot], source.norm))
            else:
                offered = costs(source, cover.centres[slot], tile)
            if offered < load(cover.second[tile]):
                marked[group] |= mask & -mask
            mask &= mask - 1


@routine
def repair(source: Source, cover: Cover, scratch: Scratch) -> None:
    """Reassign the marked tiles."""
    for slot in range(0, len(cover.loss), WIDTH):
        store(scratch.deltas[slot:], load(cover.loss[slot:]))
    reach = 0.0
    cost = spread(0.0, cover.tile_cost)
    for group in range(len(scratch.marked)):
        while scratch.marked[group]:
            tile = group * WIDTH + first_lane(scratch.marked[group])
            scratch.marked[group] &= scratch.marked[group] - 1
            _count_loss(source.weights, cover, tile, -1.0)
            _assign(source, cover, scratch, tile, cover.reach[tile] if cover.reach[tile] >= 0 else reach)
            _count_loss(source.weights, cover, tile, 1.0)
            reach = cover.reach[tile]
        cost = cost + load(cover.tile_cost[group * WIDTH :])
    cover.cost[0] = total(cost)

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
    cover.reach[tile] = reach
    cover.tile_cost[tile] = total(double(nearest) * load(source.weights[tile]))


@inline
def _measure_gaps(source: Source, cover: Cover, gaps: np.ndarray, tile: int) -> None:
    """The bound between the tile and each centre."""
    if source.mode == DIRECT:
        for group in range(len(cover.place_columns)):
            found = box_to_points(source.clients, tile, cover.place_columns[group], source.norm)
            store(gaps[group * WIDTH :], single(found))
    else:
        for slot in range(len(cover.centres)):
            gaps[slot] = source.cache.bounds[source.cache.line[cover.centres[slot]], tile // WIDTH, tile % WIDTH]


@inline
def _slots_between(gaps: np.ndarray, n_centres: int, low: float, high: float, slots: np.ndarray) -> tuple[int, float]:
    """List the slots with low < gap ≤ high. Returns their number, and the smallest gap above."""
    count, beyond = 0, spread(np.inf, gaps)
    for start in range(0, n_centres, WIDTH):
        gap = load(gaps[start:])
        beyond = minimum(beyond, where(gap > high, gap, np.inf))
        mask = (gap > low) & (gap <= high)
        while mask:
            slots[count] = start + first_lane(mask)
            count += slots[count] < n_centres
            mask &= mask - 1
    return count, smallest(beyond)


@inline
def _four_costs(
    source: Source, cover: Cover, tile: int, slots: np.ndarray, start: int, stop: int
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    if source.mode == DIRECT:
        a, b, c, d = four_distances(source.clients.columns[tile], cover.places, slots, start, stop, source.norm)
        return single(a), single(b), single(c), single(d)
    return (
        costs(source, cover.centres[slots[start]], tile),
        costs(source, cover.centres[slots[min(start + 1, stop - 1)]], tile),
        costs(source, cover.centres[slots[min(start + 2, stop - 1)]], tile),
        costs(source, cover.centres[slots[min(start + 3, stop - 1)]], tile),
    )


@kernel
def assign_all(source: Source, cover: Cover, scratch: Scratch, places: np.ndarray) -> None:
    """Fill a blank cover."""
    if hold(source, cover.centres, cover.centres):
        for slot in range(len(cover.centres)):
            place(cover, slot, places[slot])
        for tile in range(len(cover.label)):
            scratch.marked[tile // WIDTH] |= 1 << (tile % WIDTH)
        repair(source, cover, scratch)
