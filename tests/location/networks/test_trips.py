import pickle
import warnings

import numpy as np
import pytest
from hypothesis import given
from scipy.sparse import csgraph

from tests.location.networks.graphs import lattice, networks, standing
from vnsframe import InputError
from vnsframe_location import Network
from vnsframe_location.networks import routes


def dense(pairs, n_sites):
    costs = np.full((len(pairs.starts) - 1, n_sites), np.inf)
    costs[np.repeat(np.arange(len(costs)), np.diff(pairs.starts)), pairs.sites] = pairs.costs
    assert np.isfinite(costs).sum() == len(pairs.sites)
    return costs


@given(networks())
def test_trips_on_a_network_are_shortest_paths(drawn):
    network, costs, rng = drawn
    area, (n_clients, n_sites) = network.area, costs.shape
    for clients in (np.arange(n_clients), rng.integers(n_clients, size=1)):
        assert area.costs(np.arange(n_sites), clients) == pytest.approx(costs[clients])
        for radius in (0, 1, 2, np.inf):
            wanted = np.where(costs <= radius, costs, np.inf)[clients]
            assert dense(area.within(radius, clients), n_sites) == pytest.approx(wanted)
            assert area.layout  # Laying it out for the other kernels must leave these lengths as they are.
    sites = area.with_fixed(rng.permutation(n_sites)[: rng.integers(1, n_sites + 1)])
    siting = pickle.loads(pickle.dumps(area.siting(sites)))
    assert siting.distances == pytest.approx(costs[:, sites].min(axis=1))
    padded = np.column_stack([costs[:, sites], np.full(n_clients, np.inf)])
    assert padded[np.arange(n_clients), siting.labels] == pytest.approx(siting.distances)
    assert np.array_equal(siting.labels < 0, np.isinf(siting.distances))


@given(networks())
def test_a_draft_on_a_network_prices_and_moves_as_brute_force_does(drawn):
    network, costs, rng = drawn
    area, n_fixed = network.area, len(network.area.fixed)
    start = area.siting(np.array([0]))
    draft, before = start.edit(), start.edit().standing

    def change(sites):
        weight, cost = np.subtract(standing(costs, area.weights, sites), standing(costs, area.weights, draft.centres))
        return weight * area.layout.penalty + cost

    for _ in range(12):
        centres = draft.centres
        closed, slots = np.setdiff1d(np.arange(costs.shape[1]), centres), range(n_fixed, len(centres))
        assert draft.standing == pytest.approx(standing(costs, area.weights, centres), abs=1e-9)
        assert draft.gains(closed) == pytest.approx([-change([*centres, site]) for site in closed], abs=1e-9)
        if len(centres) > 1:
            assert draft.losses[n_fixed:] == pytest.approx([change(np.delete(centres, s)) for s in slots], abs=1e-9)
        refunds = rng.random(len(centres))
        for site, slot, found in zip(closed, *draft.best_swaps(closed, refunds), strict=True) if slots else ():
            changes = {other: change([*np.delete(centres, other), site]) - refunds[other] for other in slots}
            assert found == pytest.approx(changes[slot]) == min(changes.values())
        if len(closed) and slots and rng.random() < 0.3:
            draft.swap(slot := rng.choice(slots), site := rng.choice(closed))
            assert draft.centres[slot] == site
        elif len(closed) and (len(centres) == 1 or rng.random() < 0.6):
            draft.open(rng.choice(closed))
        else:
            draft.close(rng.choice(slots))
    assert start.edit().standing == before
    assert draft.freeze().edit().standing == pytest.approx(area.siting(draft.centres).edit().standing)


def test_nodes_without_a_client_or_a_site_are_taken_out_and_no_trip_changes():
    arcs, rng = lattice(30), np.random.default_rng(0)
    arcs.data[rng.random(arcs.nnz) < 0.1] = np.inf
    clients, sites = rng.integers(900, size=(2, 20))
    with warnings.catch_warnings(action="ignore"):
        area = Network(arcs, clients=clients, sites=sites).area
    assert area.routes.n_nodes < 450
    assert area.costs(np.arange(20)) == pytest.approx(csgraph.dijkstra(arcs, indices=clients)[:, sites])


def test_lists_that_take_many_calls_are_joined_in_order(monkeypatch):
    monkeypatch.setattr(routes, "BLOCK", 50)
    arcs = lattice(12)
    area, costs = Network(arcs).area, csgraph.dijkstra(arcs)
    assert area.costs(np.arange(144)) == pytest.approx(costs)
    assert dense(area.within(7.0, np.arange(144)), 144) == pytest.approx(np.where(costs <= 7, costs, np.inf))


def test_a_draft_grows_past_its_first_slots():
    arcs = lattice(25)
    draft = Network(arcs).area.siting(np.array([0])).edit()
    for site in range(1, 600):
        draft.open(site)
    assert draft.cost == pytest.approx(csgraph.dijkstra(arcs, indices=range(600), min_only=True).sum())


def test_a_draft_refuses_moves_that_make_no_sense():
    draft = Network(lattice(3), fixed=[4], eligible=np.arange(9) > 0).area.siting(np.array([4, 5])).edit()
    for move, complaint in [
        (lambda: draft.open(5), "open already"),
        (lambda: draft.open(0), "not eligible"),
        (lambda: draft.gains([9]), "there is none"),
        (lambda: draft.close(0), "slot 0"),
        (lambda: draft.swap(2, 3), "slot 2"),
    ]:
        with pytest.raises(InputError, match=complaint):
            move()
    assert draft.centres.tolist() == [4, 5]
