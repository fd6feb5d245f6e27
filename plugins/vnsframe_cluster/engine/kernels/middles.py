"""The middle of a cluster, and the sites near it: where a better centre is most likely to be."""

import numpy as np

from vnsframe_cluster.engine.compiler.decorators import inline, kernel, reordering, routine
from vnsframe_cluster.engine.compiler.lanes import (
    count_lanes,
    double,
    first_lane,
    like,
    load,
    spread,
    store,
    total,
    where,
)
from vnsframe_cluster.engine.kernels.cover import Cover, Scratch, cluster_tiles
from vnsframe_cluster.engine.kernels.neighbours import Shortlist, clear, consider, offer, shortlist_nearest
from vnsframe_cluster.engine.kernels.norms import SQUARED, squared_distance
from vnsframe_cluster.engine.kernels.source import CACHED, SUPPLIED, Source, hold

OVERSHOOT = 0.5
"""Steps towards the middle fall short, because the cluster moves along with its centre. So each is this much longer."""


@routine
def propose(source: Source, cover: Cover, scratch: Scratch, slot: int, shortlist: Shortlist) -> tuple[int, int]:
    """Shortlist the sites nearest the middle of the cluster. Returns their number, and the size of the cluster."""
    tiles = scratch.tiles[: cluster_tiles(source, cover, slot, scratch.tiles)]
    squares = source.square or (source.norm == SQUARED and source.mode != SUPPLIED)
    size = _find_middle(source, cover, scratch, slot, tiles, not squares)
    for axis in range(len(scratch.point)):
        scratch.point[axis] += (scratch.point[axis] - source.points[cover.centres[slot], axis]) * OVERSHOOT
    if source.mode == SUPPLIED and source.shared:
        scratch.point[-1] = 0.0  # Heights point every way, so they average out.
    clear(shortlist)
    if not source.shared:
        shortlist_nearest(shortlist, source.sites, scratch.point, SQUARED, scratch.pull[0])
    elif _by_rows(source):
        for tile in tiles:
            members = load(cover.label[tile]) == slot
            while members:
                site = source.clients.rows[tile, first_lane(members)]
                members &= members - 1
                offer(shortlist, site, squared_distance(source.points[site], scratch.point))
    else:
        for tile in tiles:
            consider(shortlist, source.sites, tile, scratch.point, SQUARED, scratch.pull[0])
    count = 0
    for site in shortlist.sites:
        shortlist.sites[count] = site
        count += site >= 0 and site != cover.centres[slot]
    return count, size


@inline
def _by_rows(source: Source) -> bool:
    """With many axes a cluster is spread thinly over many tiles, and its own rows are far less to read."""
    return source.shared and source.mode == CACHED


@reordering
def _add_row(sums: np.ndarray, row: np.ndarray, weight: float) -> None:
    for axis in range(len(row)):
        sums[axis] += row[axis] * weight


@routine
def _find_middle(source: Source, cover: Cover, scratch: Scratch, slot: int, tiles: np.ndarray, median: bool) -> int:
    """The cluster's mean, or one Weiszfeld step from the centre towards the geometric median. Returns its size."""
    point, sums = scratch.point, scratch.pull
    for axis in range(len(point)):
        point[axis] = 0.0
        store(sums[axis], spread(0.0, sums))
    size, mass = 0, spread(0.0, sums)
    for tile in tiles:
        members, nearest = load(cover.label[tile]) == slot, double(load(cover.nearest[tile]))
        uncapped = load(cover.nearest[tile]) < source.cap  # A client at the cap does not pull.
        weight = where(uncapped, load(source.weights[tile]), 0.0)
        pull = like(where(members, where(nearest > 0.0, weight / nearest, 0.0) if median else weight, 0.0), sums)
        size, mass = size + count_lanes(members), mass + pull
        if _by_rows(source):
            store(sums[0], pull)
            while members:
                lane = first_lane(members)
                _add_row(point, source.points[source.clients.rows[tile, lane]], sums[0, lane])
                members &= members - 1
        else:
            for axis in range(len(point)):
                store(sums[axis], load(sums[axis]) + load(source.clients.columns[tile, axis]) * pull)
    for axis in range(len(point)):
        found = (point[axis] if _by_rows(source) else total(load(sums[axis]))) / total(mass)
        point[axis] = found if abs(found) < np.inf else source.points[cover.centres[slot], axis]
    return size


@kernel
def find_means(source: Source, cover: Cover, scratch: Scratch, means: np.ndarray) -> None:
    if hold(source, cover.centres, cover.centres):
        for slot in range(len(means)):
            tiles = scratch.tiles[: cluster_tiles(source, cover, slot, scratch.tiles)]
            _find_middle(source, cover, scratch, slot, tiles, False)
            for axis in range(means.shape[1]):
                means[slot, axis] = scratch.point[axis]
