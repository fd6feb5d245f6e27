"""Covering by clause weighting: swap in a site that covers a random uncovered client, and press those that stay so."""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import inline, kernel

UNCOVERED, STEP, LAST_GAIN = range(3)


@bundle
class Lists(NamedTuple):
    """The items of list i are items[starts[i] : starts[i + 1]]. They are unsigned, which spares a test of each."""

    starts: np.ndarray
    items: np.ndarray


@bundle
class Presses(NamedTuple):
    clients_of: Lists
    sites_of: Lists
    weights: np.ndarray
    pressure: np.ndarray
    """[client]: its weight, and as much again for each step that failed to cover it."""
    coverage: np.ndarray
    """[client]: how many centres cover it."""
    owner: np.ndarray
    """[client]: the sum of their slots, which is the slot if there is one."""
    account: np.ndarray
    """[client]: where its pressure counts: in the slot of its only centre, at K if it has none, or else at K + 1."""
    uncovered: np.ndarray
    """The clients with a coverage of 0, in the first counters[UNCOVERED] places."""
    position: np.ndarray
    """[client]: its place among those."""
    centres: np.ndarray
    loss: np.ndarray
    """[slot]: the pressure of the clients that only this centre covers. Infinite where it must stay open."""
    relief: np.ndarray
    """[account]: working space, which is left at 0."""
    touched: np.ndarray
    """Working space for a list of accounts."""
    moved: np.ndarray
    """[site]: the step at which it was last opened or closed. It may not move in the next, which is a tabu."""
    best: np.ndarray
    least: np.ndarray
    """[0]: the weight that the `best` centres leave uncovered."""
    counters: np.ndarray


@inline
def _open(state: Presses, slot: int) -> None:
    site = state.centres[slot]
    for client in state.clients_of.items[state.clients_of.starts[site] : state.clients_of.starts[site + 1]]:
        if state.coverage[client] == 0:
            state.loss[slot] += state.pressure[client]
            state.account[client] = slot
            state.counters[UNCOVERED] -= 1
            last = state.uncovered[state.counters[UNCOVERED]]
            state.uncovered[state.position[client]], state.position[last] = last, state.position[client]
        elif state.coverage[client] == 1:
            state.loss[state.owner[client]] -= state.pressure[client]
            state.account[client] = len(state.centres) + 1
        state.coverage[client] += 1
        state.owner[client] += slot


@inline
def _close(state: Presses, slot: int) -> None:
    site = state.centres[slot]
    for client in state.clients_of.items[state.clients_of.starts[site] : state.clients_of.starts[site + 1]]:
        state.coverage[client] -= 1
        state.owner[client] -= slot
        if state.coverage[client] == 0:
            state.account[client] = len(state.centres)
            state.uncovered[state.counters[UNCOVERED]], state.position[client] = client, state.counters[UNCOVERED]
            state.counters[UNCOVERED] += 1
        elif state.coverage[client] == 1:
            state.loss[state.owner[client]] += state.pressure[client]
            state.account[client] = state.owner[client]
    state.loss[slot] = 0.0


@inline
def _least_missed(state: Presses) -> int:
    """The slot that may move and loses least, or -1. In a tie, the one that has rested longest."""
    least, oldest, found = np.inf, state.counters[STEP] - 1, -1
    for slot in range(len(state.centres)):
        if state.loss[slot] <= least and state.loss[slot] < np.inf:
            moved = state.moved[state.centres[slot]]
            if moved < (oldest if state.loss[slot] == least else state.counters[STEP] - 1):
                least, oldest, found = state.loss[slot], moved, slot
    return found


@inline
def _best_swap(state: Presses, target: int) -> tuple[int, int]:
    """The slot and the site that leave the least pressure uncovered. In a tie, those that have rested longest.

    A site relieves only the centres whose own clients it covers. Of all others, the one least missed is the best.
    """
    least, oldest, closed, opened, tabu, k = np.inf, 0, -1, -1, state.counters[STEP] - 1, len(state.centres)
    relief, touched, spare = state.relief, state.touched, _least_missed(state)
    for site in state.sites_of.items[state.sites_of.starts[target] : state.sites_of.starts[target + 1]]:
        if state.moved[site] == tabu:
            continue
        touched[0], count = spare, int(spare >= 0)
        for client in state.clients_of.items[state.clients_of.starts[site] : state.clients_of.starts[site + 1]]:
            account = state.account[client]
            touched[count] = account
            count += relief[account] == 0
            relief[account] += state.pressure[client]
        gain = relief[k]
        for slot in touched[:count]:
            change, relief[slot] = state.loss[slot] - relief[slot] - gain, 0.0
            if change <= least and change < np.inf and state.moved[state.centres[slot]] != tabu:
                recency = state.moved[site] + state.moved[state.centres[slot]]
                if change < least or recency < oldest:
                    least, oldest, closed, opened = change, recency, slot, site
    return closed, opened


@kernel
def open_centres(state: Presses, surplus: int) -> None:
    """Open them all, and then close so many again, each the least missed. Those get the site -1."""
    for slot in range(len(state.centres)):
        _open(state, slot)
    for _ in range(surplus):
        slot = _least_missed(state)
        _close(state, slot)
        state.centres[slot], state.loss[slot] = -1, np.inf


@kernel
def cover_more(state: Presses, uniforms: np.ndarray, goal: float) -> None:
    """Take a step for each uniform number, until no more weight than the goal is uncovered."""
    counters = state.counters
    for uniform in uniforms:
        counters[STEP] += 1
        left = 0.0
        for client in state.uncovered[: counters[UNCOVERED]]:
            left += state.weights[client]
        if left < state.least[0] * (1 - 1e-12):
            state.least[0], counters[LAST_GAIN] = left, counters[STEP]
            for slot in range(len(state.centres)):
                state.best[slot] = state.centres[slot]
        if left <= goal:
            return
        slot, site = _best_swap(state, state.uncovered[int(uniform * counters[UNCOVERED])])
        if slot >= 0:
            _close(state, slot)
            state.moved[site] = state.moved[state.centres[slot]] = counters[STEP]
            state.centres[slot] = site
            _open(state, slot)
        for client in state.uncovered[: counters[UNCOVERED]]:
            state.pressure[client] += state.weights[client]
