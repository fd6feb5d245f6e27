"""Annealing over sites and labels together. Each trial moves a centre or a client, and then mends the limits."""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import inline, kernel, routine
from vnsframe_cluster.engine.kernels.pairing import wide
from vnsframe_cluster.engine.kernels.shifts import Loading, descend, press, shift, touch, value

DRAWS = 6
"""How many uniform numbers a trial takes."""
CLIENT_MOVES, FAR_MOVES = 0.1, 0.3
"""The shares of trials that move a client, and a centre from anywhere. The rest move a centre from next door."""
SCATTERING = 0.3
"""The odds that a moved centre's clients go straight to their nearest, full or not. The others wait for the descent."""
ROUNDS = 12
"""How many times a trial raises the penalties before it is given up."""
DECAY = 0.9
"""What a trial multiplies the penalties of its clusters by. So each stays near the least that keeps its limits."""


@bundle
class Sites(NamedTuple):
    """The weighted costs of all pairs, both ways round. Where the centres stay, the arrays are empty."""

    by_client: np.ndarray
    by_site: np.ndarray
    nearby: np.ndarray
    """[client, rank]: its nearest sites."""
    capacity: np.ndarray
    charge: np.ndarray
    """[site]: what it costs to open."""
    movable: np.ndarray
    """The slots whose centres may move."""
    sums: np.ndarray
    """[site]: working space."""


@bundle
class Copies(NamedTuple):
    """All that a trial changes lies in `live`, so that one copy undoes it."""

    live: np.ndarray
    current: np.ndarray
    best: np.ndarray


@inline
def copy(source: np.ndarray, target: np.ndarray) -> None:
    for word in range(len(source)):
        target[word] = source[word]


@inline
def position(items: np.ndarray, item: int) -> int:
    for place in range(len(items)):
        if items[place] == item:
            return place
    return -1


@routine
def place(state: Loading, sites: Sites, j: int, site: int) -> None:
    """Move a centre with its clients, and keep each client's choices the nearest, in order."""
    old, new, last = sites.by_site[state.centres[j]], sites.by_site[site], state.near.shape[1] - 1
    state.centres[j], state.high[j] = site, sites.capacity[site]
    touch(state, j, 0.0)
    member = state.first[j]
    while member >= 0:
        state.own[member], member = new[member], state.after[member]
    for i in range(len(new)):
        worst = state.costs[i, last]
        if min(old[i], new[i]) > worst:
            continue
        near, costs, entering, cost = state.near[i], state.costs[i], j, np.float64(new[i])
        at = position(near, j)
        if at < 0 and cost >= worst:
            continue
        if cost > worst:  # Another centre may now be the nearer.
            for k in range(len(state.centres)):
                other = sites.by_client[i, state.centres[k]]
                if worst <= other < cost and position(near, k) < 0:
                    entering, cost = k, np.float64(other)
        at = last if at < 0 else at
        while at < last and costs[at + 1] < cost:
            near[at], costs[at], at = near[at + 1], costs[at + 1], at + 1
        while at > 0 and costs[at - 1] > cost:
            near[at], costs[at], at = near[at - 1], costs[at - 1], at - 1
        near[at], costs[at] = entering, cost


@routine
def recentre(state: Loading, sites: Sites, since: int) -> bool:
    """Move each cluster that has changed since that sweep to its best site, and say whether any moved."""
    moved, sums = False, sites.sums
    for j in sites.movable:
        if state.changed[j] < since:
            continue
        copy(sites.charge, sums)
        member, load, rate = state.first[j], state.load[j], state.rate[j]
        while member >= 0:
            costs = sites.by_client[member]
            for site in range(len(sums)):
                sums[site] += costs[site]
            member = state.after[member]
            state.work[0] += len(sums) // 64
        best = wide(state.centres[j])
        least = (sums[best] + rate * max(load - state.high[j], 0.0)) * (1 - 1e-5)
        for site in range(len(sums)):
            if sums[site] < least:
                total = sums[site] + rate * max(load - sites.capacity[site], 0.0)
                if total < least and position(state.centres, site) < 0:
                    best, least = site, total
        if best != state.centres[j]:
            place(state, sites, j, best)
            moved = True
    return moved


@routine
def disturb(state: Loading, sites: Sites, draws: np.ndarray) -> bool:
    """Move a random client, or a centre to a site near it. Returns whether that was possible."""
    i, width = int(draws[0] * len(state.label)), state.near.shape[1]
    if draws[1] < CLIENT_MOVES or not len(sites.movable):
        choice = int(draws[2] * min(width, 3))
        if state.near[i, choice] == state.label[i] or state.costs[i, choice] == np.inf:
            return False
        shift(state, i, choice)
        state.own[i] = -1e30  # It may not simply go back.
        descend(state)
        state.own[i] = state.costs[i, choice]
        touch(state, state.label[i], 0.0)
        return True
    site = wide(sites.nearby[i, int(draws[2] ** 2 * sites.nearby.shape[1])])
    j = wide(state.near[i, int(draws[3] ** 2 * width)])
    if draws[1] > 1 - FAR_MOVES:
        j = sites.movable[int(draws[3] * len(sites.movable))]
    if not sites.movable[0] <= j <= sites.movable[-1] or position(state.centres, site) >= 0:
        return False
    place(state, sites, j, site)
    member = wide(state.first[j])
    while member >= 0:
        following = wide(state.after[member])
        if state.costs[member, 0] == np.inf:
            return False
        if state.own[member] == np.inf or (draws[5] < SCATTERING and state.near[member, 0] != j):
            shift(state, member, 0)
        member = following
    return True


@inline
def total(state: Loading, sites: Sites) -> float:
    cost = value(state)
    for j in sites.movable:
        cost += sites.charge[state.centres[j]]
    return cost


@routine
def recover(state: Loading, sites: Sites, since: int, ceiling: float) -> float:
    """The value once all limits are kept again, or infinity as soon as it is clear that it will pass the ceiling."""
    for _ in range(ROUNDS):
        descend(state)
        for _ in range(ROUNDS):
            since, earlier = state.changed[-1], since
            if not recentre(state, sites, earlier):
                break
            descend(state)
        cost = total(state, sites)
        if not cost < ceiling:
            break
        if not press(state):
            return cost
    return np.inf


@kernel
def anneal(
    state: Loading,
    sites: Sites,
    copies: Copies,
    draws: np.ndarray,
    heat: float,
    work: int,
    values: np.ndarray,
    least_rate: float,
) -> int:
    """Trials from a state that keeps the limits, until the work is done. `values` are the current and the best."""
    if values[0] == np.inf:
        values[0] = values[1] = total(state, sites)
    for trial in range(len(draws)):
        if state.work[0] >= work:
            return trial
        state.changed[-1] += 1
        began, ceiling = state.changed[-1], values[0] - heat * np.log(1 - draws[trial, 4])
        cost = recover(state, sites, began, ceiling) if disturb(state, sites, draws[trial]) else np.inf
        if cost < ceiling:
            copy(copies.live, copies.current)
            values[0] = cost
            if cost < values[1] - state.crumb:
                copy(copies.live, copies.best)
                values[1] = cost
        else:
            copy(copies.current, copies.live)
        for j in range(len(state.rate)):
            if state.changed[j] >= began:
                state.rate[j] = min(max(state.rate[j] * DECAY, least_rate), 1e9 * least_rate)
    return len(draws)
