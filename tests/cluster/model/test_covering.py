"""Pairs within a radius, and the search for a cover, against dense tables."""

import attrs
import numpy as np
from hypothesis import given, strategies as st

from vnsframe import VNS, Iterations, Run
from vnsframe_cluster import ClientSum, Covering, KMeansPlusPlus, Medoids, Pairs, Reach, Transform


def as_table(pairs, n_sites):
    table = np.full((len(pairs.starts) - 1, n_sites), np.inf)
    table[np.repeat(np.arange(len(table)), np.diff(pairs.starts)), pairs.sites] = pairs.costs
    assert np.isfinite(table).sum() == len(pairs.sites)
    return table


@given(
    st.sampled_from(["euclidean", "sqeuclidean", "manhattan", "chebyshev", "haversine", "cosine", "canberra"]),
    st.sampled_from([(0, 9), (5, 40), (255, 1300), (300, 1300)]),
    st.booleans(),
    st.sampled_from([0, 0.003, 0.1, 1]),
)
def test_the_pairs_within_a_radius_are_those_of_the_whole_table(metric, sizes, shared, share):
    rng, (n_clients, n_sites) = np.random.default_rng(0), sizes
    rows, sites = rng.integers(1, 80, (2, n_sites, 2)).astype(float)
    eligible, clients = rng.random(n_sites) < 0.9, rng.integers(n_sites, size=n_clients)
    space = Medoids(rows, 1, metric=metric, sites=None if shared else sites, eligible=eligible).space
    costs = np.where(eligible, space.costs(np.arange(n_sites)), np.inf)
    radius, costs = np.quantile(costs[:50, eligible], share, method="lower"), costs[clients]
    pairs = space.within(radius, clients)
    np.testing.assert_array_equal(as_table(pairs, n_sites), np.where(costs <= radius, costs, np.inf))
    np.testing.assert_array_equal(as_table(pairs.transposed(n_sites), n_clients).T == 0, costs <= radius)
    nearest, least = space.shortest(clients)
    np.testing.assert_allclose([least, costs[np.arange(n_clients), nearest]], [costs.min(axis=1)] * 2, atol=1e-12)


@given(st.integers(1, 60), st.integers(4, 30), st.integers(0, 1), st.integers(0, 2))
def test_a_covering_reports_what_its_centres_leave_uncovered(n_clients, n_sites, n_fixed, surplus):
    rng = np.random.default_rng(n_clients)
    covers, weights = rng.random((n_clients, n_sites)) < 0.15, rng.uniform(0.1, 9, n_clients)
    centres, run = rng.permutation(n_sites)[:4], Run(Medoids("iris", 1), ClientSum(), rng)
    covering = Covering(Pairs.of_table(covers), weights, centres, n_fixed, surplus=surplus)
    covering.search(1e5, run)
    assert len(set(covering.best)) == 4 - surplus and list(covering.best[:n_fixed]) == list(centres[:n_fixed])
    np.testing.assert_allclose(covering.least, weights[~covers[:, covering.best].any(axis=1)].sum())
    assert surplus or covering.least <= weights[~covers[:, centres].any(axis=1)].sum() + 1e-9


@attrs.frozen
class Uncovered(ClientSum):
    transform = Transform(threshold=0.095)


def test_reach_covers_rows_that_are_too_many_for_a_table_of_all_pairs():
    problem = Medoids(np.random.default_rng(0).random((7000, 2)), 60)
    search = VNS(initial=KMeansPlusPlus(), opening=Reach(), objective=Uncovered(), stop=Iterations(1))
    result = search.run(problem, seed=0)
    assert result.initial_objective > 100 and result.objective == 0
