"""A swap descent that looks only at the centres whose clusters have changed, and only near their middles."""

import numpy as np

from vnsframe_cluster.kernels.compiler import kernel
from vnsframe_cluster.kernels.cover import Cover, Scratch
from vnsframe_cluster.kernels.middles import propose
from vnsframe_cluster.kernels.neighbours import Shortlist
from vnsframe_cluster.kernels.source import Source, hold
from vnsframe_cluster.kernels.swaps import cheapest, improves, price, swap

NEXT_SLOT, COST_BEFORE_SWEEP = range(2)


@kernel
def settle(
    source: Source,
    cover: Cover,
    scratch: Scratch,
    shortlist: Shortlist,
    progress: np.ndarray,
    slack: float,
    least_gain: float,
    goal: float,
    hope: float,
    visits: int,
) -> bool:
    """Sweep over the unsettled centres, making the best shortlisted swap of each. Returns whether it is done.

    A centre stays settled until the share `slack` of its clients has come or gone. The descent is done when a sweep
    gains no more than `least_gain`, or than the share `hope` of the way down to the goal. After so many visits, or for want of
    rows, it breaks off, and goes on from `progress` when called again.
    """
    if not hold(source, cover.centres, shortlist.sites[:0]):
        return False
    while True:
        for slot in range(int(progress[NEXT_SLOT]), len(cover.centres)):
            if cover.slack[slot] >= 0:
                continue
            progress[NEXT_SLOT] = slot
            if visits == 0:
                return False
            count, size = propose(source, cover, scratch, slot, shortlist)
            if not hold(source, cover.centres, shortlist.sites[:count]):
                return False
            cover.slack[slot], visits = slack * size, visits - 1
            best, closed, opened = 0.0, -1, -1
            for site in shortlist.sites[:count]:
                gain = price(source, cover, site, scratch.deltas)
                other = cheapest(scratch.deltas)
                delta = gain + scratch.deltas[other]
                if delta < best and improves(cover, other, delta):
                    best, closed, opened = delta, other, site
            if opened >= 0:
                swap(source, cover, scratch, closed, opened)
        if progress[COST_BEFORE_SWEEP] - cover.cost[0] <= max(least_gain, hope * (cover.cost[0] - goal)):
            return True
        progress[NEXT_SLOT], progress[COST_BEFORE_SWEEP] = 0, cover.cost[0]
