"""The sums of an annealing, against a dense table."""

import numpy as np
from hypothesis import given, strategies as st

from vnsframe_cluster import Pairs
from vnsframe_location.components.boards import Board
from vnsframe_location.kernels.slides import slide


@given(st.integers(1, 50), st.integers(5, 30), st.integers(1, 4))
def test_the_table_of_an_annealing_prices_every_move(n_clients, n_sites, moving):
    rng = np.random.default_rng(n_clients)
    covers, weights = rng.random((n_clients, n_sites)) < 0.2, rng.uniform(0.1, 9, n_clients)
    centres, pairs = rng.permutation(n_sites)[:4], Pairs.of_table(covers)
    state = Board(np.arange(n_sites), weights, pairs, pairs.transposed(n_sites)).begin(centres, np.arange(moving))
    slide(state, rng.random((200, 2)), 0.3, 5.0, np.inf)
    now, best = (np.append(moved, centres[moving:]) for moved in (state.centres, state.best))
    assert len(set(now)) == len(set(best)) == 4
    left = [weights[~covers[:, sites].any(axis=1)].sum() for sites in (now, best)]
    np.testing.assert_allclose(state.uncovered, left, atol=1e-9)
    for slot in range(moving):
        alone = weights * ~covers[:, np.delete(now, slot)].any(axis=1)
        np.testing.assert_allclose(state.table[slot] + state.table[-1], alone @ covers, atol=1e-9)


@given(st.integers(1, 60), st.integers(1, 8))
def test_a_crossing_keeps_the_count_and_covers_no_less_than_either_parent(n_clients, count):
    rng = np.random.default_rng(n_clients)
    covers, weights = rng.random((n_clients, 20)) < 0.06, rng.uniform(0.1, 9, n_clients)
    pairs, parents = Pairs.of_table(covers), [rng.permutation(20)[:count] for _ in range(2)]
    child = Board(np.arange(20), weights, pairs, pairs.transposed(20)).crossed(*parents)
    assert len(set(child)) == count and set(np.intersect1d(*parents)) <= set(child) <= set(np.union1d(*parents))
    ours, *theirs = (weights @ covers[:, sites].any(axis=1) for sites in (child, *parents))
    assert ours >= max(theirs) - 1e-9


def test_a_crossing_takes_the_better_parts_of_each_parent():
    pairs = Pairs.of_table(np.eye(4, dtype=bool))
    board = Board(np.arange(4), np.array([5.0, 1, 2, 7]), pairs, pairs.transposed(4))
    assert sorted(board.crossed(np.array([0, 1]), np.array([2, 3]))) == [0, 3]
