"""Jumps: open a site where the error is high, and close a centre that is little missed."""

import numpy as np

from vnsframe_cluster.engine.compiler.decorators import kernel
from vnsframe_cluster.engine.compiler.lanes import WIDTH, load, store, where
from vnsframe_cluster.engine.kernels.cover import Cover, Scratch
from vnsframe_cluster.engine.kernels.draws import draw_client, site_for
from vnsframe_cluster.engine.kernels.neighbours import Shortlist
from vnsframe_cluster.engine.kernels.source import Source, hold
from vnsframe_cluster.engine.kernels.swaps import cheapest, is_open, price


@kernel
def choose_jump(
    source: Source,
    cover: Cover,
    scratch: Scratch,
    shortlist: Shortlist,
    drawn: np.ndarray,
    uniforms: np.ndarray,
    odds: float,
) -> tuple[int, int]:
    """The slot and site of the cheapest of some random swaps, or -1 twice if none of them can be made.

    Each opens the site of a drawn client. It closes that client's second-nearest centre, or a cheaper one among a
    random share `odds` of them all. `uniforms` has a number for each slot, and then one for each draw.
    """
    sites, own, next_door = drawn[0], drawn[1], drawn[2]
    for i in range(len(sites)):
        tile, lane = draw_client(source, cover, uniforms[len(cover.loss) + i])
        sites[i] = site_for(source, scratch, shortlist, tile, lane)
        if i % 2 and not source.shared:  # A good site need not be the nearest to any client.
            place = int(uniforms[len(cover.loss) + i] * 1e6 % 1.0 * source.sites.rows.size)
            anywhere = source.sites.rows[place // WIDTH, place % WIDTH]
            sites[i] = anywhere if anywhere >= 0 else sites[i]
        own[i], next_door[i] = cover.label[tile, lane], cover.runner_up[tile, lane]
    if not hold(source, cover.centres, sites):
        return -1, -1
    best, closed, opened, deltas = np.inf, -1, -1, scratch.deltas
    for i in range(len(sites)):
        gain, slot = price(source, cover, sites[i], deltas), next_door[i]
        kept = deltas[slot]
        for start in range(0, len(deltas), WIDTH):
            store(deltas[start:], where(load(uniforms[start:]) < odds, load(deltas[start:]), np.inf))
        deltas[own[i]], deltas[slot] = np.inf, kept
        slot = cheapest(deltas)
        if gain + deltas[slot] < best and not is_open(cover, sites[i]):
            best, closed, opened = gain + deltas[slot], slot, sites[i]
    return closed, opened
