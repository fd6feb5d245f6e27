"""Screening sites where boxes prune nothing: each is priced against the tiles around its own, and no others."""

import numpy as np

from vnsframe_cluster.engine.compiler.decorators import kernel
from vnsframe_cluster.engine.compiler.lanes import WIDTH, load, spread, total
from vnsframe_cluster.engine.kernels.cover import Cover
from vnsframe_cluster.engine.kernels.norms import block_distances
from vnsframe_cluster.engine.kernels.source import Source, charged
from vnsframe_cluster.engine.kernels.swaps import begin_pricing, cheapest, price_tile


@kernel
def screen(
    source: Source,
    cover: Cover,
    sites: np.ndarray,
    around: np.ndarray,
    block: np.ndarray,
    deltas: np.ndarray,
    out: np.ndarray,
) -> None:
    """For each row of 32 sites, their best swaps' changes as far as that row of `around` shows: upper bounds."""
    for row in range(len(sites)):
        for i in range(WIDTH):
            begin_pricing(cover, deltas[i])
            out[row, i] = 0.0
        for tile in around[row]:
            block_distances(source.clients.columns[tile], source.points, sites[row], source.norm, block)
            for i in range(WIDTH):
                offered = charged(source, load(block[i]))
                out[row, i] += total(price_tile(source, cover, tile, offered, deltas[i], spread(0.0, deltas)))
        for i in range(WIDTH):
            out[row, i] += deltas[i, cheapest(deltas[i])]
