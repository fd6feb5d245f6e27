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
