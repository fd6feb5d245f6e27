"""Swaps: open a site and close a centre."""

import numpy as np

from vnsframe_cluster.engine.compiler.decorators import inline, kernel, routine
from vnsframe_cluster.engine.compiler.lanes import (
    WIDTH,
    Lanes,
    double,
    first_lane,
    load,
    maximum,
    minimum,
    smallest,
    spread,
    store,
    total,
    where,
)
from vnsframe_cluster.engine.kernels.cover import (
    Cover,
    Scratch,
    claim,
    cluster_tiles,
    fallback_costs,
    place,
    release,
    repair,
    scatter,
)
from vnsframe_cluster.engine.kernels.source import Source, bounds, costs, hold

ANY_SLOT = -1


@inline
def price(source: Source, cover: Cover, site: int, deltas: np.ndarray) -> float:
    """Price all K swaps that open the site: closing a slot changes the cost by the result + deltas[slot]."""
    begin_pricing(cover, deltas)
    return price_groups(source, cover, site, deltas, 0, len(cover.reach) // WIDTH)


@inline
def begin_pricing(cover: Cover, deltas: np.ndarray) -> None:
    for slot in range(0, len(deltas), WIDTH):
        store(deltas[slot:], load(cover.loss[slot:]))


@inline
def price_groups(source: Source, cover: Cover, site: int, deltas: np.ndarray, start: int, stop: int) -> float:
    """The part of the price that comes from these groups of tiles. Those out of reach have none."""
    gain = spread(0.0, deltas)
    for group in range(start, stop):
        tiles = bounds(source, site, group) < load(cover.reach[group * WIDTH :])
        while tiles:
            tile = group * WIDTH + first_lane(tiles)
            tiles &= tiles - 1
            gain = price_tile(source, cover, tile, costs(source, site, tile), deltas, gain)
    return total(gain)


@inline
def price_tile(source: Source, cover: Cover, tile: int, offered: Lanes, deltas: np.ndarray, gain: Lanes) -> Lanes:
    """Count the tile's clients into the deltas, and return the gain with theirs.

    By the FasterPAM identity, a client at cost d from the site gains min(d − nearest, 0) whichever centre closes, and
    takes max(d, nearest) − second off the loss of its own centre if d < second.
    """
    interested = offered < load(cover.second[tile])
    if not interested:
        return gain
    cost, nearest, weight = double(offered), double(load(cover.nearest[tile])), load(source.weights[tile])
    scatter(deltas, cover.label[tile], (maximum(cost, nearest) - fallback_costs(cover, tile)) * weight, interested)
    return gain + minimum(cost - nearest, 0.0) * weight


@inline
def cheapest(deltas: np.ndarray) -> int:
    least = load(deltas)
    for start in range(WIDTH, len(deltas), WIDTH):
        least = minimum(least, load(deltas[start:]))
    value, start = smallest(least), 0
    while start + WIDTH < len(deltas) and not load(deltas[start:]) == value:  # noqa: SIM201
        start += WIDTH
    return start + first_lane(load(deltas[start:]) == value)


@inline
def improves(cover: Cover, slot: int, delta: float) -> bool:
    """Whether the delta is a gain beyond the rounding of the sums that it came from."""
    return delta < -1e-12 * cover.cost[0] - 1e-13 * cover.loss[slot]


@routine
def swap(source: Source, cover: Cover, scratch: Scratch, slot: int, site: int) -> None:
    release(source, cover, scratch.marked, slot)
    cover.centres[slot] = site
    cover.slack[slot] = -1.0
    place(cover, slot, source.known[site])
    claim(source, cover, scratch.marked, slot)
    repair(source, cover, scratch)


@kernel
def open_last(source: Source, cover: Cover, scratch: Scratch) -> None:
    """Bring a cover up to a centre that has been added at its end."""
    if hold(source, cover.centres, cover.centres):
        slot = len(cover.centres) - 1
        cover.loss[slot], cover.slack[slot] = 0.0, -1.0
        place(cover, slot, source.known[cover.centres[slot]])
        claim(source, cover, scratch.marked, slot)
        repair(source, cover, scratch)


@kernel
def close(source: Source, cover: Cover, scratch: Scratch, shorter: Cover, slot: int) -> None:
    """Close a centre, and give its slot to the last. `shorter` is a view of the cover without the last slot."""
    if hold(source, cover.centres, cover.centres):
        last = len(cover.centres) - 1
        release(source, cover, scratch.marked, slot)
        release(source, cover, scratch.marked, last)
        cover.centres[slot] = cover.centres[last]
        place(cover, slot, source.known[cover.centres[slot]])
        repair(source, shorter, scratch)
        cover.loss[last] = np.inf


@inline
def is_open(cover: Cover, site: int) -> bool:
    found = False
    for slot in range(len(cover.centres)):
        found |= cover.centres[slot] == site
    return found


@kernel
def scan(
    source: Source, cover: Cover, scratch: Scratch, sites: np.ndarray, slots: np.ndarray, deltas: np.ndarray
) -> None:
    """Price the swap of each site for its slot, or for the cheapest if that is ANY_SLOT, and record slot and delta.

    `deltas` comes in holding thresholds: a swap is made if its delta is below its threshold. A gain too small to
    trust counts as 0.
    """
    if hold(source, cover.centres, sites):
        for i in range(len(sites)):
            gain, threshold = price(source, cover, sites[i], scratch.deltas), deltas[i]
            if slots[i] == ANY_SLOT:
                slots[i] = cheapest(scratch.deltas)
            delta = gain + scratch.deltas[slots[i]]
            deltas[i] = delta if improves(cover, slots[i], delta) else max(delta, 0.0)
            if deltas[i] < threshold and not is_open(cover, sites[i]):
                swap(source, cover, scratch, slots[i], sites[i])


@kernel
def cluster_costs(
    source: Source, cover: Cover, scratch: Scratch, slot: int, sites: np.ndarray, out: np.ndarray
) -> None:
    """The change in the cost of the centre's present clients, were each site to serve them instead."""
    if hold(source, cover.centres, sites):
        count = cluster_tiles(source, cover, slot, scratch.tiles)
        for i in range(len(sites)):
            change = spread(0.0, out)
            for tile in scratch.tiles[:count]:
                extra = double(costs(source, sites[i], tile)) - double(load(cover.nearest[tile]))
                change = change + where(load(cover.label[tile]) == slot, extra * load(source.weights[tile]), 0.0)
            out[i] = total(change)
