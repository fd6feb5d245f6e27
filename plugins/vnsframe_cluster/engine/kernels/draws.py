"""Random choices that favour the clients who are served worst. The caller brings the uniform numbers."""

import numpy as np

from vnsframe_cluster.engine.kernels.compiler import inline, kernel, routine
from vnsframe_cluster.engine.kernels.cover import Cover, Scratch, add_up
from vnsframe_cluster.engine.kernels.lanes import (
    WIDTH,
    double,
    first_lane,
    largest,
    load,
    minimum,
    spread,
    store,
    total,
)
from vnsframe_cluster.engine.kernels.neighbours import Shortlist, shortlist_nearest
from vnsframe_cluster.engine.kernels.norms import SQUARED
from vnsframe_cluster.engine.kernels.source import Source, bounds, costs, hold


@inline
def draw_client(source: Source, cover: Cover, uniform: float) -> tuple[int, int]:
    """The tile and lane of a client, drawn in proportion to its weighted cost."""
    rest, tile, last = uniform * cover.cost[0], 0, len(cover.label) - 1
    while tile + WIDTH <= last and rest >= total(load(cover.tile_cost[tile:])):
        rest, tile = rest - total(load(cover.tile_cost[tile:])), tile + WIDTH
    while tile < last and rest >= cover.tile_cost[tile]:
        rest, tile = rest - cover.tile_cost[tile], tile + 1
    lane = 0
    while lane + 1 < WIDTH and source.clients.rows[tile, lane + 1] >= 0:
        rest -= source.weights[tile, lane] * cover.nearest[tile, lane]
        if rest < 0:
            break
        lane += 1
    return tile, lane


@routine
def site_for(source: Source, scratch: Scratch, shortlist: Shortlist, tile: int, lane: int) -> int:
    """The client itself, or else the allowed site nearest to it. The shortlist has one place."""
    if source.shared and shortlist.allowed[source.clients.rows[tile, lane]]:
        return source.clients.rows[tile, lane]
    for axis in range(len(scratch.point)):
        scratch.point[axis] = source.clients.columns[tile, axis, lane]
    shortlist_nearest(shortlist, source.sites, scratch.point, SQUARED, scratch.pull[0])
    return shortlist.sites[0]


@inline
def _saving(source: Source, cover: Cover, site: int, opening: bool) -> float:
    """What opening the site saves. While centres are being added, `reach` is a tile's largest nearest cost."""
    saving = spread(0.0, cover.tile_cost)
    for group in range(len(cover.reach) // WIDTH):
        tiles = bounds(source, site, group) < load(cover.reach[group * WIDTH :])
        while tiles:
            tile = group * WIDTH + first_lane(tiles)
            tiles &= tiles - 1
            before, weight = load(cover.nearest[tile]), load(source.weights[tile])
            after = minimum(before, costs(source, site, tile))
            saving = saving + (double(before) - double(after)) * weight
            if opening:
                store(cover.nearest[tile], after)
                cover.reach[tile], cover.tile_cost[tile] = largest(after), total(double(after) * weight)
    return total(saving)


@kernel
def add_centres(
    source: Source,
    cover: Cover,
    scratch: Scratch,
    shortlist: Shortlist,
    sites: np.ndarray,
    uniforms: np.ndarray,
    slot: int,
) -> int:
    """From this slot on, open for each row of uniforms the best of the sites that it draws. Returns the next slot.

    This is greedy k-means++. A slot that already names a site keeps it. Only `nearest` and the costs are maintained.
    """
    for draws in uniforms:
        count = len(draws) if cover.centres[slot] < 0 else 1
        for i in range(count):
            tile, lane = draw_client(source, cover, draws[i])
            given = cover.centres[slot]
            sites[i] = given if given >= 0 else site_for(source, scratch, shortlist, tile, lane)
        if not hold(source, sites[:0], sites[:count]):
            break
        chosen, most = sites[0], 0.0
        for site in sites[: count if count > 1 else 0]:
            saving = _saving(source, cover, site, False)
            if saving > most:
                chosen, most = site, saving
        _saving(source, cover, chosen, True)
        cover.centres[slot], slot = chosen, slot + 1
        add_up(cover)
    return slot


@kernel
def savings(source: Source, cover: Cover, scratch: Scratch, sites: np.ndarray, out: np.ndarray) -> None:
    """What opening each site would save."""
    if hold(source, sites[:0], sites):
        for i in range(len(sites)):
            out[i] = _saving(source, cover, sites[i], False)
