"""Annealing a cover: centres slide to nearby sites, priced from a table that is kept up to date.

With its centre at a site, a slot would alone cover table[slot, site] + table[K, site]: what it now covers alone, and
what nobody covers. So a price takes two reads, and a move one pass over the sites of each client whose account changes.
"""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster import bundle, inline, kernel

NOW, BEST = range(2)
OFFER_WORK = 30
"""What an offer takes besides its sites, in pairs read."""


@bundle
class Rows(NamedTuple):
    """The items of row i are items[starts[i] : starts[i + 1]]. They are unsigned, which spares a test of each."""

    starts: np.ndarray
    items: np.ndarray


@bundle
class Slides(NamedTuple):
    clients_of: Rows
    sites_of: Rows
    weights: np.ndarray
    centres: np.ndarray
    """The K sites that may move."""
    is_open: np.ndarray
    coverage: np.ndarray
    """[client]: how many of them cover it, and 2 more for each open site that stays."""
    owner: np.ndarray
    """[client]: the sum of their slots, which is the slot if there is one."""
    account: np.ndarray
    """[client]: the row of the table that holds its weight: the slot that alone covers it, K for none, or else -1."""
    table: np.ndarray
    """[account, site]: the weight within the site's radius."""
    best: np.ndarray
    uncovered: np.ndarray
    """The weight that is so NOW, and under the BEST centres."""


@inline
def _count(state: Slides, site: int, slot: int, change: int) -> None:
    state.is_open[site] = change > 0
    for client in state.clients_of.items[state.clients_of.starts[site] : state.clients_of.starts[site + 1]]:
        state.coverage[client] += change
        state.owner[client] += change * slot


@inline
def _book(state: Slides, client: int) -> int:
    """Move the client's weight to the account that its coverage calls for. Returns the work."""
    k, coverage, old = len(state.centres), state.coverage[client], state.account[client]
    new = k if coverage == 0 else state.owner[client] if coverage == 1 else -1
    if new == old:
        return 1
    state.account[client], weight = new, state.weights[client]
    sites = state.sites_of.items[state.sites_of.starts[client] : state.sites_of.starts[client + 1]]
    state.uncovered[NOW] += weight * (int(new == k) - int(old == k))
    for account, change in ((old, -weight), (np.int32(new), weight)):
        if account >= 0:
            row = state.table[account]
            for site in sites:
                row[site] += change
    return 2 * len(sites)


@kernel
def begin_slides(state: Slides, staying: np.ndarray) -> None:
    for site in staying:
        _count(state, site, 0, 2)
    for slot in range(len(state.centres)):
        _count(state, state.centres[slot], slot, 1)
    for client in range(len(state.weights)):
        _book(state, client)
    state.uncovered[BEST] = state.uncovered[NOW]


@inline
def _choose(state: Slides, slot: int, sites: np.ndarray, first: int, slack: float) -> int:
    """The first closed site from this place on that loses less than the slack, or -1."""
    own, free = state.table[slot], state.table[len(state.centres)]
    least = own[state.centres[slot]] - slack
    for part in (sites[first:], sites[:first]):
        for site in part:
            if own[site] + free[site] > least and not state.is_open[site]:
                return site
    return -1


@kernel
def slide(state: Slides, uniforms: np.ndarray, far: float, heat: float, work: float) -> float:
    """For each two uniform numbers, offer a centre the sites of one of its clients, or with the odds `far` of any.

    It returns the work done, early if that is more than was given.
    """
    k, done = len(state.centres), 0.0
    for turn in range(len(uniforms)):
        # Drawing is dear, so the later digits of each number serve as further ones.
        slot, where, luck = int(uniforms[turn, 0] * k), uniforms[turn, 0] * k % 1, uniforms[turn, 1]
        old = state.centres[slot]
        own = state.clients_of.items[state.clients_of.starts[old] : state.clients_of.starts[old + 1]]
        if where < far or not len(own):
            client = int(where * 1024 % 1 * len(state.weights))
        else:
            client = own[int(where * 1024 % 1 * len(own))]
        sites = state.sites_of.items[state.sites_of.starts[client] : state.sites_of.starts[client + 1]]
        new = _choose(state, slot, sites, int(luck * 4096 % 1 * len(sites)), -heat * np.log(1 - luck))
        done += len(sites) + OFFER_WORK
        if new >= 0:
            state.centres[slot] = new
            _count(state, old, slot, -1)
            _count(state, new, slot, 1)
            for site in (old, new):
                for client in state.clients_of.items[state.clients_of.starts[site] : state.clients_of.starts[site + 1]]:
                    done += 2 + _book(state, client)
            if state.uncovered[NOW] < state.uncovered[BEST]:
                state.uncovered[BEST] = state.uncovered[NOW]
                for each in range(k):
                    state.best[each] = state.centres[each]
        if done > work:
            break
    return done
