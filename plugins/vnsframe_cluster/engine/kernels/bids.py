"""The Lagrangian relaxation of p-median, in which a client may be served any number of times, but pays a bid for it.

The bids take the place of a cover's nearest costs, so that `draws.savings` gives what each site earns from them.
"""

import numpy as np

from vnsframe_cluster.engine.compiler.decorators import kernel
from vnsframe_cluster.engine.compiler.lanes import WIDTH, first_lane, largest, load, maximum, store, where
from vnsframe_cluster.engine.kernels.cover import Cover, Scratch
from vnsframe_cluster.engine.kernels.source import Source, bounds, costs, hold


@kernel
def count_offers(source: Source, cover: Cover, scratch: Scratch, sites: np.ndarray, shortfall: np.ndarray) -> None:
    """Take 1 off a client's shortfall for each of the sites that costs it less than its bid."""
    if hold(source, sites[:0], sites):
        for site in sites:
            for group in range(len(cover.reach) // WIDTH):
                tiles = bounds(source, site, group) < load(cover.reach[group * WIDTH :])
                while tiles:
                    tile = group * WIDTH + first_lane(tiles)
                    tiles &= tiles - 1
                    served, before = costs(source, site, tile) < load(cover.nearest[tile]), load(shortfall[tile])
                    store(shortfall[tile], where(served, before - 1.0, before))


@kernel
def raise_bids(bids: np.ndarray, reach: np.ndarray, direction: np.ndarray, step: float) -> None:
    for tile in range(len(bids)):
        raised = maximum(load(bids[tile]) + load(direction[tile]) * step, 0.0)
        store(bids[tile], raised)
        reach[tile] = largest(raised)
