"""A swap descent that looks only at the centres whose clusters have changed, and only near their middles."""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import inline, kernel, routine
from vnsframe_cluster.engine.compiler.lanes import WIDTH
from vnsframe_cluster.engine.kernels.cover import Cover, Scratch
from vnsframe_cluster.engine.kernels.middles import propose
from vnsframe_cluster.engine.kernels.neighbours import Shortlist
from vnsframe_cluster.engine.kernels.source import CACHED, Source, hold
from vnsframe_cluster.engine.kernels.swaps import begin_pricing, cheapest, improves, price_groups, swap

NEXT_SLOT, COST_BEFORE_SWEEP = range(2)


@bundle
class Descent(NamedTuple):
    shortlist: Shortlist
    prices: np.ndarray
    """[place in the shortlist]: the site's deltas, and then its gain."""
    ahead: np.ndarray
    """Room for the sites of several visits, whose rows are quicker to compute together."""
    progress: np.ndarray
    slack: float
    """A centre stays settled until this share of its clients has come or gone."""
    least_gain: float
    """It is done when a sweep gains no more than this..."""
    hope: float
    """...or than this share of the way down to the goal."""
    goal: float


@inline
def _best_swap(source: Source, cover: Cover, sites: np.ndarray, prices: np.ndarray) -> tuple[int, int]:
    """The slot and site of the best improving swap, or -1 twice.

    All sites are priced against a few groups of tiles at a time, while those are in the processor's cache.
    """
    n_groups, step = len(cover.reach) // WIDTH, 1 + 64 // source.points.shape[1]
    for i in range(len(sites)):
        begin_pricing(cover, prices[i, :-1])
        prices[i, -1] = 0.0
    for start in range(0, n_groups, step):
        for i in range(len(sites)):
            prices[i, -1] += price_groups(source, cover, sites[i], prices[i], start, min(start + step, n_groups))
    best, closed, opened = 0.0, -1, -1
    for i in range(len(sites)):
        slot = cheapest(prices[i, :-1])
        delta = prices[i, -1] + prices[i, slot]
        if delta < best and improves(cover, slot, delta):
            best, closed, opened = delta, slot, sites[i]
    return closed, opened


@kernel
def visit(source: Source, cover: Cover, scratch: Scratch, descent: Descent, slot: int) -> tuple[int, int]:
    """The site of the visit's best swap, or -1, and the size of the cluster. It only reads a direct source's cover."""
    count, size = propose(source, cover, scratch, slot, descent.shortlist)
    return _best_swap(source, cover, descent.shortlist.sites[:count], descent.prices)[1], size


@inline
def _lacks(source: Source, sites: np.ndarray) -> bool:
    lacking = False
    for site in sites:
        lacking |= source.cache.line[site] < 0
    return lacking


@routine
def _look_ahead(source: Source, cover: Cover, scratch: Scratch, descent: Descent, first: int) -> int:
    """List the sites that the visits from this slot on would try, as things stand. Returns their number."""
    count = 0
    for slot in range(first, len(cover.centres)):
        if cover.slack[slot] < 0 and count + len(descent.shortlist.sites) <= len(descent.ahead):
            for site in descent.shortlist.sites[: propose(source, cover, scratch, slot, descent.shortlist)[0]]:
                descent.ahead[count], count = site, count + 1
    return count


@kernel
def settle(source: Source, cover: Cover, scratch: Scratch, descent: Descent, visits: int) -> bool:
    """Sweep over the unsettled centres, making the best shortlisted swap of each. Returns whether it is done.

    After so many visits, or for want of rows, it breaks off, and goes on from there when it is called again.
    """
    shortlist, progress = descent.shortlist, descent.progress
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
            if source.mode == CACHED and _lacks(source, shortlist.sites[:count]) and len(descent.ahead):
                if not hold(source, cover.centres, descent.ahead[: _look_ahead(source, cover, scratch, descent, slot)]):
                    return False
                count, size = propose(source, cover, scratch, slot, shortlist)
            if not hold(source, cover.centres, shortlist.sites[:count]):
                return False
            cover.slack[slot], visits = descent.slack * size, visits - 1
            closed, opened = _best_swap(source, cover, shortlist.sites[:count], descent.prices)
            if opened >= 0:
                swap(source, cover, scratch, closed, opened)
        gain = progress[COST_BEFORE_SWEEP] - cover.cost[0]
        if gain <= max(descent.least_gain, descent.hope * (cover.cost[0] - descent.goal)):
            return True
        progress[NEXT_SLOT], progress[COST_BEFORE_SWEEP] = 0, cover.cost[0]
