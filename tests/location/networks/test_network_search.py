import itertools

import attrs
import numpy as np
import pytest
from hypothesis import given
from scipy.sparse import block_diag, csgraph

from tests.location.networks.graphs import lattice, networks, standing
from vnsframe import InputError, Iterations, load_search
from vnsframe_cluster import VNSKMedoids
from vnsframe_location import Coarsen, FixedCharge, Median, Network, Points, Slide, locate, places
from vnsframe_location.networks import network as network_module, road_walks
from vnsframe_location.networks.road_search import hubs

pytestmark = pytest.mark.filterwarnings("ignore:The largest part", "ignore:No open site reaches")


def without_matrix():
    return attrs.evolve(load_search("network-median.yaml", Median), opening=[Slide()])


def subsets(area, sizes):
    every = itertools.chain.from_iterable(itertools.combinations(range(len(area.eligible)), size) for size in sizes)
    return [list(sites) for sites in every if set(area.fixed) <= set(sites)]


@given(networks(most_sites=8))
def test_the_median_on_a_network_is_that_of_brute_force(drawn):
    network, costs, rng = drawn
    area, k = network.area, int(rng.integers(1, costs.shape[1] + 1))
    best = min(standing(costs, area.weights, sites) for sites in subsets(area, [k]))
    for recipe in (None, without_matrix()):
        plan = locate(network, n_sites=k, seed=0, recipe=recipe)
        assert len(set(plan.sites)) == k and set(area.fixed) <= set(plan.sites)
        assert standing(costs, area.weights, plan.sites) == pytest.approx(best)


@given(networks(most_sites=7, charged=True))
def test_fixed_charges_on_a_network_are_those_of_brute_force(drawn):
    network, costs, _ = drawn
    area = network.area

    def value(sites):
        weight, cost = standing(costs, area.weights, sites)
        return weight, cost + area.opening_costs[sites].sum()

    plan = locate(network, model="fixed-charge", seed=0)
    assert value(plan.sites) == pytest.approx(min(map(value, subsets(area, range(1, costs.shape[1] + 1)))))


def test_without_a_matrix_it_does_as_well_as_with_one():
    arcs = lattice(36)
    plan = locate(network=arcs, n_sites=20, seed=0)
    assert plan.objective == pytest.approx(csgraph.dijkstra(arcs, indices=plan.sites, min_only=True).sum())
    assert (
        plan.objective
        <= 1.002 * VNSKMedoids(20, metric="precomputed", random_state=0).fit(csgraph.dijkstra(arcs)).inertia_
    )


def test_neither_threads_nor_the_length_of_a_spell_change_the_result(monkeypatch):
    problem, search = Median(Network(lattice(40)), 30), attrs.evolve(without_matrix(), stop=Iterations(4))
    alone = search.run(problem, seed=1).solution.centres
    monkeypatch.setattr(road_walks, "WORK", 50)
    assert np.array_equal(search.run(problem, seed=1, threads=3).solution.centres, alone)


def test_the_components_keep_their_contracts():
    search = attrs.evolve(without_matrix(), stop=Iterations(3))
    result = search.run(FixedCharge(Network(lattice(8), opening_costs=15)), seed=0, check=True)
    assert result.objective < result.initial_objective


def test_with_too_few_sites_the_heaviest_islands_are_served():
    sides = [3, 30, 2, 8, 5, 20]
    plan = locate(network=block_diag([lattice(side) for side in sides]), n_sites=3, seed=0)
    assert np.repeat(sides, np.square(sides))[plan.sites].tolist() == [30, 8, 20]


@pytest.mark.parametrize(
    ("keys", "asked"), [({"fixed": [7]}, {"n_sites": 6}), ({"opening_costs": 2500}, {"model": "fixed-charge"})]
)
def test_a_search_of_the_junctions_alone_comes_near_that_of_all_nodes(keys, asked):
    network = Network(block_diag([lattice(40), lattice(2)]), **keys)
    each = attrs.evolve(without_matrix(), stop=Iterations(10))
    coarse = attrs.evolve(each, opening=[Coarsen(each, nodes=0)], stop=Iterations(1))
    plan = locate(network, recipe=coarse, seed=0, **asked)
    assert network.area.coarse(np.array([0])).routes.n_nodes < 800 and not len(plan.left_out)
    assert set(network.area.fixed) <= set(plan.sites)
    assert plan.objective <= 1.03 * locate(network, seed=0, **asked).objective < plan.result.initial_objective


def test_cheap_sites_are_found_among_many_dear_ones():
    charges = np.full(1600, 1e5)
    charges[cheap := np.random.default_rng(0).choice(1600, 6, replace=False)] = 1
    assert set(locate(network=lattice(40), model="fixed-charge", opening_costs=charges, seed=0).sites) == set(cheap)


def test_no_time_still_gives_every_site():
    assert len(set(locate(network=lattice(40), n_sites=70, max_time=0, fixed=[3]).sites) | {3}) == 70


@pytest.mark.parametrize("most_cells", [10**6, 10**4])
def test_capacities_hold_on_all_sites_and_on_a_shortlist(monkeypatch, most_cells):
    monkeypatch.setattr(network_module, "MOST_CELLS", most_cells)
    monkeypatch.setattr(network_module, "SHORTLIST_CELLS", 0)
    arcs = lattice(15)
    plan = locate(network=arcs, n_sites=5, capacity=46, fixed=[200], seed=0)
    assert (len(plan.places.shortlist) < 225) == (most_cells < places.MOST_CELLS / 100)
    assert np.bincount(plan.assignment).max() <= 46 and 200 in plan.sites
    assert plan.trips == pytest.approx(csgraph.dijkstra(arcs)[np.arange(225), plan.assignment])


def test_a_shortlist_has_the_cheapest_sites():
    charges = np.where(np.arange(400) % 50, 1e5, 1)
    assert set(range(0, 400, 50)) <= set(hubs(Network(lattice(20), opening_costs=charges), 40))


def test_the_components_refuse_points():
    with pytest.raises(InputError, match="on a network"):
        without_matrix().run(Median(Points("iris"), 3))
