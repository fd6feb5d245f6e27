"""Jumps: open a site where the error is high, and close a centre elsewhere that is little missed."""

import numpy as np

from vnsframe_cluster.kernels.compiler import kernel
from vnsframe_cluster.kernels.cover import Cover, Scratch
from vnsframe_cluster.kernels.draws import draw_client, site_for
from vnsframe_cluster.kernels.neighbours import Shortlist
from vnsframe_cluster.kernels.source import Source, hold
from vnsframe_cluster.kernels.swaps import cheapest, price


@kernel
def choose_jump(
    source: Source,
    cover: Cover,
    scratch: Scratch,
    shortlist: Shortlist,
    sites: np.ndarray,
    uniforms: np.ndarray,
    odds: float,
    local: bool,
) -> tuple[int, int]:
    tries = len(sites)
    for i in range(tries):
        tile, lane = draw_client(source, cover, uniforms[i])
        sites[i] = site_for(source, scratch, shortlist, tile, lane)
    best, closed, opened = np.inf, -1, -1
    if hold(source, cover.centres, sites):
        for i in range(tries):
            tile, lane = draw_client(source, cover, uniforms[i])
            gain = price(source, cover, cover.loss, sites[i], scratch.deltas)
            deltas = scratch.deltas
            if local:
                slot = np.int64(cover.runner_up[tile, lane])
            else:
                for s in range(len(cover.centres)):
                    if uniforms[tries + s] > odds:
                        deltas[s] = np.inf
                deltas[cover.label[tile, lane]] = np.inf
                slot = cheapest(deltas)
            taken = False
            for c in cover.centres:
                taken |= c == sites[i]
            if gain + deltas[slot] < best and not taken:
                best, closed, opened = gain + deltas[slot], slot, sites[i]
    return closed, opened
