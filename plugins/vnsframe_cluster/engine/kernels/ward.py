"""Ward's merges: the pair of clusters whose union adds least to the sum of squares, again and again."""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import inline, kernel, routine
from vnsframe_cluster.engine.compiler.lanes import WIDTH, first_lane, load, smallest, where
from vnsframe_cluster.engine.kernels.exact import as_columns
from vnsframe_cluster.engine.kernels.norms import SQUARED, block_distances
from vnsframe_cluster.engine.kernels.swaps import cheapest


@bundle
class Merging(NamedTuple):
    """A merge never lowers what a third cluster pays for its cheapest partner, so an old price is a lower bound."""

    centres: np.ndarray
    """[slot, axis]: in the caller's coordinates."""
    places: np.ndarray
    """[slot, axis]: in the kernels'."""
    columns: np.ndarray
    """[group, axis, slot in group]: the same again."""
    mass: np.ndarray
    """[slot]: 0 once the cluster is merged away, and past the last."""
    partner: np.ndarray
    price: np.ndarray
    """[slot]: of the merge with its partner, if that is up to date; otherwise infinite."""
    bound: np.ndarray
    """[slot]: the old price, if it is not; otherwise infinite. All begin at 0."""
    looking: np.ndarray
    """[8]: the clusters that look for partners together."""
    block: np.ndarray
    """[8, lane]"""


def new_merging(centres: np.ndarray, places: np.ndarray, mass: np.ndarray) -> Merging:
    """It changes the centres and the places. An empty cluster gets a little mass, so that it goes first."""
    columns = as_columns(places)
    shares = np.zeros(len(columns) * WIDTH, places.dtype)
    price, bound = np.full((2, len(shares)), np.inf, places.dtype)
    shares[: len(mass)], bound[: len(mass)] = np.maximum(mass / (mass.max() or 1.0), 1e-12), 0
    room = np.empty(8, np.int32), np.empty((8, WIDTH), places.dtype)
    return Merging(centres, places, columns, shares, np.zeros(len(price), np.int32), price, bound, *room)


@routine
def _look(state: Merging) -> None:
    """Bring the lowest bounds up to date."""
    count = 0
    while count < len(state.looking) and state.bound[cheapest(state.bound)] < np.inf:
        state.looking[count] = cheapest(state.bound)
        state.bound[state.looking[count]] = np.inf
        count += 1
    for first in range(0, len(state.mass), WIDTH):
        block_distances(state.columns[first // WIDTH], state.places, state.looking[:count], SQUARED, state.block)
        mass = load(state.mass[first:])
        for i in range(count):
            slot = state.looking[i]
            others = (mass > 0.0) & ~(1 << (slot - first) if first <= slot < first + WIDTH else 0)
            rise = where(others, load(state.block[i]) * mass * state.mass[slot] / (mass + state.mass[slot]), np.inf)
            if rise < state.price[slot]:
                state.price[slot] = smallest(rise)
                state.partner[slot] = first + first_lane(rise == state.price[slot])


@inline
def _merge(state: Merging, a: int, b: int) -> None:
    share = state.mass[b] / (state.mass[a] + state.mass[b])
    for axis in range(state.centres.shape[1]):
        state.centres[a, axis] += (state.centres[b, axis] - state.centres[a, axis]) * share
    for axis in range(state.places.shape[1]):
        state.places[a, axis] += (state.places[b, axis] - state.places[a, axis]) * share
        state.columns[a // WIDTH, axis, a % WIDTH] = state.places[a, axis]
    state.mass[a], state.mass[b] = state.mass[a] + state.mass[b], 0.0
    state.price[b] = state.bound[b] = np.inf
    for first in range(0, len(state.mass), WIDTH):
        partner = load(state.partner[first:])
        jilted = ((partner == a) | (partner == b)) & (load(state.price[first:]) < np.inf)
        while jilted:
            slot = first + first_lane(jilted)
            state.bound[slot], state.price[slot] = state.price[slot], np.inf
            jilted &= jilted - 1


@kernel
def merge_cheapest(state: Merging, merges: int, looks: int) -> int:
    """Make so many merges. After so many looks for partners, it returns the number that are still due."""
    while merges and looks:
        slot = cheapest(state.price)
        if state.price[slot] <= state.bound[cheapest(state.bound)]:
            _merge(state, slot, state.partner[slot])
            merges -= 1
        else:
            _look(state)
            looks -= 1
    return merges
