"""Covering by clause weighting: swap in a site that covers a random uncovered client, and press those that stay so."""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.kernels.compiler import inline, kernel

UNCOVERED, STEP, LAST_GAIN = range(3)


class Lists(NamedTuple):
    """The items of list i are items[starts[i] : starts[i + 1]]."""

    starts: np.ndarray
    items: np.ndarray


class Covering(NamedTuple):
    clients_of: Lists
    sites_of: Lists
    weights: np.ndarray
    pressure: np.ndarray
    """[client]: its weight, and as much again for each step that failed to cover it."""
    coverage: np.ndarray
    """[client]: how many centres cover it."""
    owner: np.ndarray
    """[client]: the sum of their slots, which is the slot if there is one."""
    uncovered: np.ndarray
    """The clients with a coverage of 0, in the first counters[UNCOVERED] places."""
    position: np.ndarray
    """[client]: its place among those."""
    centres: np.ndarray
    loss: np.ndarray
    """[slot]: the pressure of the clients that only this centre covers. Infinite where it must stay open."""
    relief: np.ndarray
    """[slot]: working space."""
    moved: np.ndarray
    """[site]: the step at which it was last opened or closed. It may not move in the next, which is a tabu."""
    best: np.ndarray
    least: np.ndarray
    """[0]: the weight that the `best` centres leave uncovered."""
    counters: np.ndarray


@inline
def _open(state: Covering, slot: int) -> None:
    site = state.centres[slot]
    for client in state.clients_of.items[state.clients_of.starts[site] : state.clients_of.starts[site + 1]]:
        if state.coverage[client] == 0:
            state.loss[slot] += state.pressure[client]
            state.counters[UNCOVERED] -= 1
            last = state.uncovered[state.counters[UNCOVERED]]
            state.uncovered[state.position[client]], state.position[last] = last, state.position[client]
        elif state.coverage[client] == 1:
            state.loss[state.owner[client]] -= state.pressure[client]
        state.coverage[client] += 1
        state.owner[client] += slot


@inline
def _close(state: Covering, slot: int) -> None:
    site = state.centres[slot]
    for client in state.clients_of.items[state.clients_of.starts[site] : state.clients_of.starts[site + 1]]:
        state.coverage[client] -= 1
        state.owner[client] -= slot
        if state.coverage[client] == 0:
            state.uncovered[state.counters[UNCOVERED]], state.position[client] = client, state.counters[UNCOVERED]
            state.counters[UNCOVERED] += 1
        elif state.coverage[client] == 1:
            state.loss[state.owner[client]] += state.pressure[client]
    state.loss[slot] = 0.0


@inline
def _best_swap(state: Covering, target: int) -> tuple[float, int, int]:
    """The change in uncovered pressure, the slot and the site. In a tie, the sites that have rested longest win."""
    least, oldest, closed, opened, step = np.inf, 0, -1, -1, state.counters[STEP]
    for site in state.sites_of.items[state.sites_of.starts[target] : state.sites_of.starts[target + 1]]:
        if state.moved[site] == step - 1:
            continue
        gain = 0.0
        for client in state.clients_of.items[state.clients_of.starts[site] : state.clients_of.starts[site + 1]]:
            if state.coverage[client] == 0:
                gain += state.pressure[client]
            elif state.coverage[client] == 1:
                state.relief[state.owner[client]] += state.pressure[client]
        for slot in range(len(state.centres)):
            change, state.relief[slot] = state.loss[slot] - state.relief[slot] - gain, 0.0
            if change <= least and change < np.inf and state.moved[state.centres[slot]] != step - 1:
                recency = state.moved[site] + state.moved[state.centres[slot]]
                if change < least or recency < oldest:
                    least, oldest, closed, opened = change, recency, slot, site
    return least, closed, opened


@kernel
def cover_more(state: Covering, uniforms: np.ndarray) -> None:
    """Take a step for each uniform number, until all are covered. The first call opens the centres."""
    counters = state.counters
    for slot in range(len(state.centres) if counters[STEP] == 0 else 0):
        _open(state, slot)
    for uniform in uniforms:
        counters[STEP] += 1
        left = 0.0
        for client in state.uncovered[: counters[UNCOVERED]]:
            left += state.weights[client]
        if left < state.least[0] * (1 - 1e-12):
            state.least[0], counters[LAST_GAIN] = left, counters[STEP]
            for slot in range(len(state.centres)):
                state.best[slot] = state.centres[slot]
        if counters[UNCOVERED] == 0:
            return
        change, slot, site = _best_swap(state, state.uncovered[int(uniform * counters[UNCOVERED])])
        if slot >= 0:
            _close(state, slot)
            state.moved[site] = state.moved[state.centres[slot]] = counters[STEP]
            state.centres[slot] = site
            _open(state, slot)
        for client in state.uncovered[: counters[UNCOVERED] if change >= 0 else 0]:
            state.pressure[client] += state.weights[client]
