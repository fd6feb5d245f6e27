"""Each model against brute force, an exact solver or a planted answer."""

import warnings

import attrs
import numpy as np
import pytest
from hypothesis import assume, given, strategies as st
from scipy.spatial.distance import cdist

from tests.location.exact import capacitated_optimum, fewest_sites, instances, rank, subsets
from vnsframe import InputError, Target
from vnsframe_cluster import LimitsError
from vnsframe_location import MODELS, Points, Question, locate
from vnsframe_location.components import annealing, attempts


def quietly(**keys):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "No open site reaches|The data has only")
        return locate(seed=0, n_jobs=1, **keys)


@pytest.mark.parametrize("model", MODELS)
@given(instances(), st.booleans())
def test_every_model_finds_the_best_sites(model, instance, any_number):
    costs, keys, rng = instance
    weights, fixed, n_sites = keys["weights"], keys["fixed"], costs.shape[1]
    count = int(rng.integers(max(1, len(fixed)), n_sites + 1))
    count = None if model == "set-cover" or (model == "fixed-charge" and any_number) else count
    radius = rng.choice(costs[np.isfinite(costs)]) * (1 + 1e-14) if model.endswith("cover") else None
    charges = rng.random(n_sites) * 10.0 ** rng.integers(4) if model == "fixed-charge" else None
    best = min(rank(model, costs, weights, sites, radius, charges) for sites in subsets(n_sites, fixed, count))
    asked = keys | {"model": model, "n_sites": count, "radius": radius, "opening_costs": charges}
    covered = radius is None or costs[weights > 0].min(axis=1) <= radius
    if not (np.all(covered) if model == "set-cover" else np.any(covered)):
        with pytest.raises(InputError, match=r"covers no client|No site is within"):
            quietly(**asked)
        return
    plan = quietly(**asked)
    assert plan.sites.tolist() in subsets(n_sites, fixed, count)
    assert rank(model, costs, weights, plan.sites, radius, charges) == pytest.approx(best, rel=1e-6)
    assert np.nan_to_num(plan.objective) == pytest.approx(abs(best[1]), rel=1e-6)
    trips = costs[:, plan.sites].min(axis=1)
    np.testing.assert_allclose(plan.trips, trips)
    np.testing.assert_allclose(np.where(plan.assignment < 0, np.inf, costs[range(len(costs)), plan.assignment]), trips)


@given(instances(gaps=False), st.sampled_from(["median", "counted", "free"]))
def test_capacities_are_kept_at_the_least_cost(instance, kind):
    costs, keys, rng = instance
    (n_clients, n_sites), fixed = costs.shape, keys["fixed"]
    assume(n_clients <= 14)
    count = None if kind == "free" else int(rng.integers(max(1, len(fixed)), n_sites + 1))
    demand = rng.integers(1, 6, n_clients).astype(float)
    capacity = np.ceil(demand.sum() / (count or 3) * rng.uniform(0.9, 2, n_sites))
    charges = np.zeros(n_sites) if kind == "median" else rng.random(n_sites) * 60
    keys |= {} if kind == "median" else {"model": "fixed-charge", "opening_costs": charges}
    best = capacitated_optimum(costs, keys["weights"], demand, capacity, charges, fixed, count)
    if best is None:
        with pytest.raises(LimitsError):
            quietly(n_sites=count, demand=demand, capacity=capacity, **keys)
        return
    plan = quietly(n_sites=count, demand=demand, capacity=capacity, **keys)
    assert set(plan.assignment) | set(fixed) <= set(plan.sites)
    assert (np.bincount(plan.assignment, demand, n_sites) <= capacity).all()
    cost = costs[range(n_clients), plan.assignment] @ keys["weights"] + charges[plan.sites].sum()
    assert plan.objective == pytest.approx(cost) and cost == pytest.approx(best, rel=1e-6, abs=1e-6)


def test_the_centre_and_the_set_cover_agree_with_an_exact_solver_while_clients_are_added():
    points = np.random.default_rng(0).random((150, 2))
    costs, worst = cdist(points, points), quietly(clients=points, model="centre", n_sites=6).objective
    assert len(points) > 6 * attempts.FEW_CLIENTS
    assert fewest_sites(costs < worst * (1 - 1e-9)) > 6
    assert quietly(clients=points, model="set-cover", radius=0.17).objective == fewest_sites(costs <= 0.17)


def rings(count, size):
    """Far apart, each of radius 1 around its first point, and full of other points."""
    rng = np.random.default_rng(0)
    turns, lengths = rng.random((count, size)), np.where(np.arange(size) % 4, rng.uniform(0.1, 1, (count, size)), 1)
    lengths[:, 0] = 0
    points = (np.exp(2j * np.pi * turns) * lengths + 10 * np.arange(count)[:, None]).ravel()
    return np.column_stack([points.real, points.imag])


@pytest.mark.parametrize("sampled", [False, True])
@pytest.mark.parametrize(
    ("keys", "best"),
    [
        ({"model": "centre", "n_sites": 4}, 1.0),
        ({"model": "set-cover", "radius": 1 + 1e-9}, 4),
        ({"model": "max-cover", "n_sites": 3, "radius": 1 + 1e-9}, 900),
    ],
)
def test_planted_covers_are_found_whether_or_not_sites_and_clients_are_sampled(keys, best, sampled, monkeypatch):
    if sampled:
        for name in ("FEW_SITES", "MANY_TRIPS"):
            monkeypatch.setattr(attempts, name, 20)
        for name in ("MOST_SITES", "SAMPLE_SITES", "SAMPLE_CLIENTS"):
            monkeypatch.setattr(annealing, name, 30)
    search = Question(places := Points(rings(4, 300)), **keys).search
    until_found = attrs.evolve(search, stop=[*search.stop, Target(best * (1 + 1e-9 * (best == 1)))])
    plan = quietly(clients=places, recipe=until_found, **keys)
    assert plan.objective == pytest.approx(best) and not (plan.sites % 300).any()


def test_fixed_charges_among_more_sites_than_a_batch_open_one_for_each_group():
    points = rings(12, 100)
    charges = np.where(np.arange(1200) % 100 == 7, 150.0, 400.0)
    plan = quietly(clients=points, model="fixed-charge", opening_costs=charges)
    assert plan.sites.tolist() == list(range(7, 1200, 100))


def test_a_site_dearer_than_any_trip_is_opened_for_a_client_whom_no_other_reaches():
    costs = np.array([[1, np.inf, 2], [np.inf, 1, np.inf], [3, np.inf, 1]])
    plan = locate(costs, model="fixed-charge", metric="precomputed", opening_costs=[5, 1e9, 7])
    assert plan.sites.tolist() == [0, 1] and plan.objective == 1e9 + 10


def test_a_trip_is_within_the_radius_that_its_decimals_add_up_to():
    line = np.array([[0.1], [0.4], [0.7]])
    assert quietly(clients=line, model="set-cover", radius=0.3).sites.tolist() == [1]
    plan = quietly(clients=line, model="max-cover", n_sites=1, radius=0.3)
    assert (plan.objective, plan.share_within(0.3), len(plan.left_out)) == (3, 1, 0)


def test_sites_that_a_full_cover_does_not_need_shorten_trips():
    line, weights = np.array([0, 1, 2, 3, 4, 10, 11, 12, 99.0])[:, None], [1] * 8 + [0]
    for seed in range(8):
        plan = locate(line, weights=weights, model="max-cover", n_sites=3, radius=2, seed=seed)
        assert plan.objective == 8 and plan.served.all()
