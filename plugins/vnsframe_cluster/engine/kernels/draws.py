"""Random choices that favour the clients who are served worst. The caller brings the uniform numbers."""

import numpy as np

from vnsframe_cluster.engine.compiler.decorators import inline, kernel, routine
from vnsframe_cluster.engine.compiler.lanes import (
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
from vnsframe_cluster.engine.kernels.cover import Cover, Scratch, add_up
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

    This is greedy k-means++. Only `nearest` and the costs are maintained.
    """
    for draws in uniforms:
        draw_sites(source, cover, scratch, shortlist, draws, sites)
        if not hold(source, sites[:0], sites):
            break
        chosen, most = sites[0], 0.0
        if len(sites) > 1:
            for site in sites:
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


@kernel
def draw_sites(
    source: Source, cover: Cover, scratch: Scratch, shortlist: Shortlist, uniforms: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(out)):
        tile, lane = draw_client(source, cover, uniforms[i])
        out[i] = site_for(source, scratch, shortlist, tile, lane)


@kernel
def open_sites(source: Source, cover: Cover, scratch: Scratch, sites: np.ndarray) -> None:
    """As `add_centres` opens them, but with their rows computed together."""
    if hold(source, sites[:0], sites):
        for site in sites:
            _saving(source, cover, site, True)
        add_up(cover)


@kernel
def sample_clients(
    weights: np.ndarray, cover: Cover, shares: np.ndarray, uniform: float, drawn: np.ndarray, stands_for: np.ndarray
) -> int:
    """Draw at even steps along the tiles, by weight × (shares[label] + shares[-1] × cost), which must sum to 1.

    `drawn` gets the clients' places in the tiles, and `stands_for` their new weights. Returns their number.
    """
    step, count = 1 / len(drawn), 0
    ahead = uniform * step
    for tile in range(len(weights)):
        for lane in range(WIDTH):
            odds = weights[tile, lane] * (shares[cover.label[tile, lane]] + shares[-1] * cover.nearest[tile, lane])
            ahead -= odds
            if ahead < 0 and count < len(drawn):
                drawn[count], stands_for[count] = tile * WIDTH + lane, weights[tile, lane] * max(step / odds, 1.0)
                ahead, count = ahead % step, count + 1
    return count


@kernel
def cluster_masses(weights: np.ndarray, cover: Cover, mass: np.ndarray) -> None:
    for tile in range(len(weights)):
        for lane in range(WIDTH):
            mass[np.uint32(cover.label[tile, lane])] += weights[tile, lane]
