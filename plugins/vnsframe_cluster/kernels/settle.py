"""A swap descent that looks only at the centres whose clusters have changed, and only near their middles."""

import numpy as np

from vnsframe_cluster.kernels.compiler import inline, kernel, routine
from vnsframe_cluster.kernels.cover import Cover, Scratch
from vnsframe_cluster.kernels.lanes import count_lanes, double, like, load, spread, store, total, where
from vnsframe_cluster.kernels.neighbours import Shortlist, clear, consider, shortlist_nearest
from vnsframe_cluster.kernels.norms import SQUARED
from vnsframe_cluster.kernels.source import SUPPLIED, Source, hold
from vnsframe_cluster.kernels.swaps import cheapest, cluster_tiles, improves, price, swap


@routine
def propose(source: Source, cover: Cover, scratch: Scratch, slot: int, shortlist: Shortlist) -> tuple[int, int]:
    """Shortlist the sites nearest the middle of the cluster. Returns their number, and the size of the cluster."""
    tiles = scratch.tiles[: cluster_tiles(source, cover, slot, scratch.tiles)]
    size = _find_middle(source, cover, scratch, slot, tiles, source.norm != SQUARED or source.mode == SUPPLIED)
    if source.shared:
        clear(shortlist)
        for tile in tiles:
            consider(shortlist, source.sites, tile, scratch.point, SQUARED, scratch.pull[0])
    else:
        shortlist_nearest(shortlist, source.sites, scratch.point, SQUARED, scratch.pull[0])
    count = 0
    for site in shortlist.sites:
        shortlist.sites[count] = site
        count += site >= 0 and site != cover.centres[slot]
    return count, size


@inline
def _find_middle(source: Source, cover: Cover, scratch: Scratch, slot: int, tiles: np.ndarray, median: bool) -> int:
    """The cluster's mean, or one Weiszfeld step from the centre towards the geometric median."""
    for axis in range(len(scratch.point)):
        store(scratch.pull[axis], spread(0.0, scratch.pull))
    size, mass = 0, spread(0.0, scratch.pull)
    for tile in tiles:
        members, nearest = load(cover.label[tile]) == slot, double(load(cover.nearest[tile]))
        weight = load(source.weights[tile])
        if median:
            weight = where(nearest > 0.0, weight / nearest, 0.0)
        pull = like(where(members, weight, 0.0), scratch.pull)
        size, mass = size + count_lanes(members), mass + pull
        for axis in range(len(scratch.point)):
            store(scratch.pull[axis], load(scratch.pull[axis]) + load(source.clients.columns[tile, axis]) * pull)
    for axis in range(len(scratch.point)):
        found = total(load(scratch.pull[axis])) / total(mass)
        scratch.point[axis] = found if abs(found) < np.inf else source.points[cover.centres[slot], axis]
    return size


@kernel
def find_means(source: Source, cover: Cover, scratch: Scratch, means: np.ndarray) -> None:
    if hold(source, cover.centres, cover.centres):
        for slot in range(len(means)):
            tiles = scratch.tiles[: cluster_tiles(source, cover, slot, scratch.tiles)]
            _find_middle(source, cover, scratch, slot, tiles, False)
            for axis in range(means.shape[1]):
                means[slot, axis] = scratch.point[axis]


@kernel
def settle(source: Source, cover: Cover, scratch: Scratch, shortlist: Shortlist, slack: float, visits: int) -> bool:
    """Make the best shortlisted swap of each unsettled centre. Returns whether all settled within so many visits.

    A settled centre stays so until the fraction `slack` of its clients has come or gone.
    """
    slot, idle = len(cover.centres) - 1, 0
    while idle < len(cover.centres):
        slot, idle = slot + 1 if slot + 1 < len(cover.centres) else 0, idle + 1
        if cover.slack[slot] >= 0:
            continue
        if visits == 0 or not hold(source, cover.centres, shortlist.sites[:0]):
            return False
        count, size = propose(source, cover, scratch, slot, shortlist)
        if not hold(source, cover.centres, shortlist.sites[:count]):
            return False
        cover.slack[slot], visits = slack * size, visits - 1
        best, closed, opened = 0.0, -1, -1
        for site in shortlist.sites[:count]:
            gain = price(source, cover, cover.loss, site, scratch.deltas)
            other = cheapest(scratch.deltas)
            delta = gain + scratch.deltas[other]
            if delta < best and improves(cover, other, delta):
                best, closed, opened = delta, other, site
        if opened >= 0:
            swap(source, cover, scratch, closed, opened)
            idle = 0
    return True
