"""Neighbour search: the sites nearest a point."""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import inline, kernel, routine
from vnsframe_cluster.engine.compiler.lanes import WIDTH, first_lane, smallest, store
from vnsframe_cluster.engine.kernels.norms import distances
from vnsframe_cluster.engine.kernels.tiles import Tiles, point_to_boxes


@bundle
class Shortlist(NamedTuple):
    """The nearest allowed sites met so far, as a heap with the farthest on top. Places not yet taken hold site -1."""

    sites: np.ndarray
    distances: np.ndarray
    allowed: np.ndarray
    """[site]"""
    distinct: bool
    """Whether to take only one of the sites at the same distance, so that copies of one row cannot fill the list."""


def new_shortlist(length: int, allowed: np.ndarray, distinct: bool = False) -> Shortlist:
    return Shortlist(np.empty(length, np.int32), np.empty(length), allowed, distinct)


@inline
def clear(shortlist: Shortlist) -> None:
    for i in range(len(shortlist.sites)):
        shortlist.sites[i], shortlist.distances[i] = -1, np.inf


@inline
def consider(shortlist: Shortlist, tiles: Tiles, tile: int, point: np.ndarray, norm: int, spare: np.ndarray) -> None:
    """Shortlist those sites of the tile that are near enough to the point. `spare` is room for one set of lanes."""
    found = distances(tiles.columns[tile], point, norm)
    mask = found < shortlist.distances[0]
    store(spare, found)
    while mask:
        offer(shortlist, tiles.rows[tile, first_lane(mask)], spare[first_lane(mask)])
        mask &= (mask - 1) & (found < shortlist.distances[0])


@inline
def offer(shortlist: Shortlist, site: int, distance: float) -> None:
    sites, keys = shortlist.sites, shortlist.distances
    if distance < keys[0] and site >= 0 and shortlist.allowed[site]:
        if shortlist.distinct:
            for key in keys:
                if key == distance:
                    return
        parent, child = 0, 1
        while child < len(keys):
            child += keys[min(child + 1, len(keys) - 1)] > keys[child]
            if keys[child] <= distance:
                break
            sites[parent], keys[parent] = sites[child], keys[child]
            parent, child = child, 2 * child + 1
        sites[parent], keys[parent] = site, distance


@routine
def shortlist_nearest(shortlist: Shortlist, tiles: Tiles, point: np.ndarray, norm: int, spare: np.ndarray) -> None:
    """Fill the shortlist from all tiles. It begins with the nearest box, so that most of the others are ruled out."""
    clear(shortlist)
    home, least = 0, np.inf
    for group in range(len(tiles.low)):
        gaps = point_to_boxes(tiles, group, point, norm)
        if smallest(gaps) < least:
            home, least = group * WIDTH + first_lane(gaps == smallest(gaps)), smallest(gaps)
    consider(shortlist, tiles, home, point, norm, spare)
    for turn in range(len(tiles.low)):
        group = (home // WIDTH + turn) % len(tiles.low)
        gaps = point_to_boxes(tiles, group, point, norm)
        mask = gaps < shortlist.distances[0]
        while mask:
            tile = group * WIDTH + first_lane(mask)
            if tile != home and tile < len(tiles.rows):
                consider(shortlist, tiles, tile, point, norm, spare)
            mask &= (mask - 1) & (gaps < shortlist.distances[0])


@kernel
def nearest_sites(
    tiles: Tiles, points: np.ndarray, norm: int, shortlist: Shortlist, spare: np.ndarray, out: np.ndarray
) -> None:
    """Row i of `out` gets the allowed sites nearest points[i], in no order, and -1 where there are too few."""
    for i in range(len(points)):
        shortlist_nearest(shortlist, tiles, points[i], norm, spare)
        for j in range(len(shortlist.sites)):
            out[i, j] = shortlist.sites[j]
