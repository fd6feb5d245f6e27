"""The distance source: where the costs from a site to a tile of clients come from, and a lower bound on them.

Costs are float32 and every sum of them is float64, so a delta is exact for the problem with costs so rounded.
"""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import inline, kernel, routine
from vnsframe_cluster.engine.compiler.lanes import (
    WIDTH,
    Lanes,
    load,
    maximum,
    minimum,
    single,
    smallest,
    spread,
    store,
    where,
)
from vnsframe_cluster.engine.kernels.mixed import Rule, mixed_distances
from vnsframe_cluster.engine.kernels.norms import block_distances, distances
from vnsframe_cluster.engine.kernels.tiles import Tiles, point_to_boxes

DIRECT, CACHED, SUPPLIED, STREAMED = range(4)
"""Costs are computed whenever they are needed; or a site's whole row at once, by kernels or by Python.

Python also fills the covers of a streamed source, so that one serves for pricing alone and holds no centre's row.
"""
SHARED_WORK = 2**26
"""So many coordinates take long enough to repay waking other threads."""

TICK, CURSOR, WANTED = range(3)


@bundle
class RowCache(NamedTuple):
    """The rows of costs of some sites. Each row occupies a line, and the clock algorithm chooses which to reuse."""

    line: np.ndarray
    """[site]: its line, or -1."""
    site: np.ndarray
    """[line]: its site, or -1."""
    held: np.ndarray
    """[line]: the tick at which it was last asked for, or 0 once the cursor has spared it."""
    rows: np.ndarray
    """[line, tile, lane]"""
    bounds: np.ndarray
    """[line, group, tile in group]: the smallest cost in the tile."""
    wanted: np.ndarray
    """The sites whose lines are yet to be filled."""
    counters: np.ndarray
    block: np.ndarray
    """[32, lane]: working space."""


@bundle
class Cells(NamedTuple):
    """Mixed rows, as their costs are computed. Other rows have no columns here."""

    columns: np.ndarray
    """[tile, column, lane]: the clients."""
    sites: np.ndarray
    """[site, column]"""
    rule: Rule


@bundle
class Source(NamedTuple):
    """With supplied rows the coordinates only stand in for the metric: they suggest candidates, but prune nothing."""

    mode: int
    norm: int
    shared: bool
    """Whether the sites are the clients."""
    clients: Tiles
    weights: np.ndarray
    """[tile, lane]"""
    sites: Tiles
    points: np.ndarray
    """[site, axis]"""
    known: np.ndarray
    """The same for bounds, which pass over the NaN that it has where a coordinate is only a guess."""
    cells: Cells
    cache: RowCache
    square: bool
    cap: float
    threshold: float
    """These three say what a distance costs; see `charged`."""


@inline
def charged(source: Source, distances: Lanes) -> Lanes:
    """What clients at these distances cost. It never falls as a distance grows, so it turns bounds into bounds too.

    Every cost and bound that a kernel uses has passed through here. An unreachable pair costs the cap.
    """
    if source.threshold < np.inf:
        return where(distances > source.threshold, spread(1.0, source.cache.rows), 0.0)
    return minimum(distances * distances if source.square else distances, source.cap)


@inline
def by_coordinates(source: Source) -> bool:
    """Whether a cost is computed from coordinates when it is needed, so that a centre need not be a site."""
    return source.mode == DIRECT and not len(source.cells.sites)


@inline
def _from_cells(cells: Cells, site: int, tile: int, norm: int) -> Lanes:
    return single(mixed_distances(cells.columns[tile], cells.sites[site], norm, cells.rule))


@inline
def costs(source: Source, site: int, tile: int) -> Lanes:
    if by_coordinates(source):
        return charged(source, single(distances(source.clients.columns[tile], source.points[site], source.norm)))
    if source.mode == DIRECT:
        return charged(source, _from_cells(source.cells, site, tile, source.norm))
    return charged(source, load(source.cache.rows[source.cache.line[site], tile]))


@inline
def bounds(source: Source, site: int, group: int) -> Lanes:
    """No cost from the site to a tile of the group is below that tile's bound."""
    if source.mode == DIRECT:
        return charged(source, single(point_to_boxes(source.clients, group, source.known[site], source.norm)))
    if source.mode == STREAMED:
        return spread(0.0, source.cache.bounds)
    return charged(source, load(source.cache.bounds[source.cache.line[site], group]))


@routine
def hold(source: Source, kept: np.ndarray, sites: np.ndarray) -> bool:
    """Make the rows of `kept` and `sites` available. False means that Python must first supply the wanted rows."""
    cache = source.cache
    if source.mode == DIRECT:
        return True
    cache.counters[TICK] += 1
    if source.mode == STREAMED:
        kept = kept[:0]
    for asked in (kept, sites):
        for site in asked:
            if cache.line[site] >= 0:
                cache.held[cache.line[site]] = cache.counters[TICK]
    for asked in (kept, sites):
        for site in asked:
            if cache.line[site] < 0:
                _make_room(cache, site)
    columns, wanted = source.clients.columns, cache.wanted[: cache.counters[WANTED]]
    if source.mode == CACHED and 0 < len(wanted) * columns.size < SHARED_WORK:
        compute_rows(columns, source.points, source.cells, source.norm, cache, wanted, 0, len(columns), cache.block)
        cache.counters[WANTED] = 0
    return cache.counters[WANTED] == 0


@inline
def _make_room(cache: RowCache, site: int) -> None:
    line = cache.counters[CURSOR]
    while cache.held[line]:
        if cache.held[line] < cache.counters[TICK]:
            cache.held[line] = 0
        line = (line + 1) % len(cache.site)
    if cache.site[line] >= 0:
        cache.line[cache.site[line]] = -1
    cache.site[line], cache.line[site], cache.held[line] = site, line, cache.counters[TICK]
    cache.counters[CURSOR] = (line + 1) % len(cache.site)
    cache.wanted[cache.counters[WANTED]] = site
    cache.counters[WANTED] += 1


@inline
def keep(cache: RowCache, site: int, tile: int, tile_costs: Lanes) -> None:
    store(cache.rows[cache.line[site], tile], tile_costs)
    cache.bounds[cache.line[site], tile // WIDTH, tile % WIDTH] = smallest(tile_costs)


@kernel
def compute_rows(
    columns: np.ndarray,
    points: np.ndarray,
    cells: Cells,
    norm: int,
    cache: RowCache,
    sites: np.ndarray,
    first: int,
    stop: int,
    block: np.ndarray,
) -> None:
    """Fill these tiles of the sites' lines."""
    for tile in range(first, stop):
        for start in range(0, len(sites), WIDTH):
            some = sites[start : start + WIDTH]
            if len(cells.sites):
                for i in range(len(some)):
                    store(block[i], _from_cells(cells, some[i], tile, norm))
            else:
                block_distances(columns[tile], points, some, norm, block)
            for i in range(len(some)):
                keep(cache, some[i], tile, load(block[i]))


@kernel
def supply(
    cache: RowCache, index: np.ndarray, sites: np.ndarray, block: np.ndarray, columns: np.ndarray, scale: float
) -> None:
    """Fill the sites' lines from these columns of a block whose rows are clients."""
    for tile in range(len(index)):
        for i in range(len(sites)):
            row, column = cache.rows[cache.line[sites[i]], tile], np.uint32(columns[i])
            for lane in range(WIDTH):
                row[lane] = block[np.uint32(max(index[tile, lane], 0)), column] * scale
            keep(cache, sites[i], tile, maximum(load(row), 0.0))
