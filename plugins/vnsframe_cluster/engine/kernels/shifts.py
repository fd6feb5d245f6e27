"""Moving whole clients among their few choices, while loads may break their limits at a rising penalty."""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import inline, kernel, reordering, routine
from vnsframe_cluster.engine.kernels.pairing import wide

RISE = 1.6
"""What a broken limit's penalty is multiplied by after each descent. More mends it sooner, and at a higher cost."""
MOST_SWEEPS = 30
"""Under very large penalties, rounding could keep a descent going for ever."""


@bundle
class Loading(NamedTuple):
    """Costs include each cluster's price for the demand, and a cluster pays that price for the room that it leaves."""

    near: np.ndarray
    costs: np.ndarray
    label: np.ndarray
    own: np.ndarray
    """[client]: the cost in its cluster, which need not be one of its choices."""
    after: np.ndarray
    """[client]: the next in its cluster's list, or -1."""
    first: np.ndarray
    load: np.ndarray
    high: np.ndarray
    fine: np.ndarray
    """[cluster]: its `penalty` now."""
    centres: np.ndarray
    demand: np.ndarray
    low: np.ndarray
    price: np.ndarray
    rate: np.ndarray
    """[cluster]: the penalty for each unit by which its limits are broken."""
    changed: np.ndarray
    """[cluster]: the last sweep in which it changed. One more entry counts the sweeps."""
    work: np.ndarray
    """[1]: about how many clients have been looked at."""
    spare: int
    """The cluster of the outliers, which counts rows whatever their demand; or -1."""
    crumb: float
    """A gain this small is rounding."""


@inline
def size(state: Loading, i: int, j: int) -> float:
    return 1.0 if j == state.spare else state.demand[i]


@inline
def penalty(state: Loading, j: int, load: float) -> float:
    within, price = min(max(load, state.low[j]), state.high[j]), state.price[j]
    return state.rate[j] * abs(load - within) + price * ((state.high[j] if price > 0 else state.low[j]) - within)


@inline
def is_broken(state: Loading, j: int) -> bool:
    return not state.low[j] <= state.load[j] <= state.high[j]


@inline
def touch(state: Loading, j: int, added: float) -> None:
    state.load[j] += added
    state.fine[j], state.changed[j] = penalty(state, j, state.load[j]), state.changed[-1]


@inline
def join(state: Loading, i: int, j: int) -> None:
    state.label[i], state.after[i], state.first[j] = j, state.first[j], i
    touch(state, j, size(state, i, j))


@routine
def shift(state: Loading, i: int, choice: int) -> None:
    j = state.label[i]
    before = state.first[j]
    if before == i:
        state.first[j] = state.after[i]
    else:
        while state.after[before] != i:
            before = state.after[before]
        state.after[before] = state.after[i]
    touch(state, j, -size(state, i, j))
    state.own[i] = state.costs[i, choice]
    join(state, i, state.near[i, choice])


@kernel
def enrol(state: Loading) -> None:
    """Add the clients to their clusters' lists and loads."""
    for j in range(len(state.load)):
        state.first[j] = -1
        touch(state, j, 0.0)
    for i in range(len(state.label)):
        join(state, i, state.label[i])


@routine
def try_choice(state: Loading, i: int, choice: int) -> bool:
    """Move the client there if that gains, alone or by ejecting another to any of that one's choices."""
    j, k, fine, load = state.label[i], state.near[i, choice], state.fine, state.load
    left, entered = load[j] - size(state, i, j), load[k] + size(state, i, k)
    base, leaving = state.costs[i, choice] - state.own[i] - fine[j] - fine[k], penalty(state, j, left)
    noise = state.crumb + 1e-13 * (state.rate[j] * load[j] + state.rate[k] * entered)
    best, ejected, to = min(base + leaving + penalty(state, k, entered), -noise), -1, -1
    gains = best < -noise
    other = -1 if gains and entered <= state.high[k] else state.first[k]
    while other >= 0:
        room = best - base + state.own[other]
        state.work[0] += 1
        for way in range(state.near.shape[1]):
            third = state.near[other, way]
            if state.costs[other, way] < room and third != k:
                change = base + state.costs[other, way] - state.own[other]
                change += penalty(state, k, entered - size(state, other, k))
                if third == j:
                    change += penalty(state, j, left + size(state, other, j))
                else:
                    change += leaving + penalty(state, third, load[third] + size(state, other, third)) - fine[third]
                if change < best:
                    best, ejected, to = change, other, way
        other = state.after[other]
    if ejected >= 0:
        shift(state, wide(ejected), to)
    if gains or ejected >= 0:
        shift(state, i, choice)
    return gains or ejected >= 0


@routine
def descend(state: Loading) -> None:
    """Sweep the clients until no move gains. Only pairs of clusters of which one has just changed are looked at."""
    changed, fine, moved, last = state.changed, state.fine, True, state.changed[-1] + MOST_SWEEPS
    while moved and changed[-1] < last:
        moved, recent = False, changed[-1]
        changed[-1] += 1
        state.work[0] += len(state.label)
        for i in range(len(state.label)):
            j = state.label[i]
            room, fresh = state.own[i] + fine[j] - state.crumb, changed[j] >= recent
            for choice in range(state.near.shape[1]):
                k = state.near[i, choice]
                promising = (state.costs[i, choice] < room + fine[k]) & (k != j) & (fresh | (changed[k] >= recent))
                if promising and try_choice(state, i, choice):
                    moved = True
                    break


@routine
def press(state: Loading) -> bool:
    """Raise the penalty of every broken limit, and say whether there was one."""
    broken = False
    for j in range(len(state.load)):
        if is_broken(state, j):
            state.rate[j] *= RISE
            touch(state, j, 0.0)
            broken = True
    return broken


@reordering
def value(state: Loading) -> float:
    total = 0.0
    for i in range(len(state.own)):
        total += state.own[i]
    for j in range(len(state.fine)):
        total += state.fine[j]
    return total


@kernel
def mend(state: Loading) -> bool:
    """Descend, and say whether all limits are kept. Those that are not are pressed."""
    descend(state)
    return not press(state)
