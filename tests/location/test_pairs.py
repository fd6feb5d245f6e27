"""Features together: each model with networks, limits, fixed sites, ranges, weights of 0 and the other commands."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import block_diag, csgraph, triu

from tests.location.exact import capacitated_optimum, rank, subsets
from tests.location.networks.graphs import lattice
from vnsframe_location import MODELS, locate

ARCS = lattice(6)
CLIENTS, SITES = np.arange(0, 36, 3), np.array([1, 4, 14, 17, 20, 28, 33])
COSTS = csgraph.dijkstra(ARCS)[np.ix_(CLIENTS, SITES)]
WEIGHTS = np.array([3, 0, 1, 2, 0, 5, 1, 1, 0, 2, 4, 1.0])
CHARGES, FIXED, RADIUS = np.array([9, 14, 20, 6, 11, 30, 8.0]), [3], 6.5
PLACES = {
    "matrix": {"clients": COSTS, "metric": "precomputed"},
    "network": {"clients": CLIENTS, "sites": SITES, "network": ARCS},
}


@pytest.fixture(params=PLACES)
def places(request):
    return PLACES[request.param] | {"weights": WEIGHTS, "fixed": FIXED, "seed": 0}


@pytest.mark.parametrize("model", MODELS)
def test_each_model_is_optimal_at_each_k_with_fixed_sites_and_weights_of_0(places, model):
    counts, charges = [None] if model == "set-cover" else [1, 2, 3], CHARGES if model == "fixed-charge" else None
    plan = locate(model=model, n_sites=counts[0] and counts, radius=RADIUS, opening_costs=charges, **places)
    for count, one in zip(counts, plan.curve or [plan], strict=True):
        best = min(rank(model, COSTS, WEIGHTS, sites, RADIUS, charges) for sites in subsets(7, FIXED, count))
        assert one.objective == pytest.approx(abs(best[1])) and 3 in one.sites


@pytest.mark.parametrize(
    ("keys", "exact"),
    [
        ({"capacity": 3}, {"capacity": 3}),
        ({"capacity": 7, "demand": WEIGHTS}, {"capacity": 7, "demand": WEIGHTS}),
        ({"capacity": 4, "demand": np.ones(12)}, {"capacity": 4, "demand": np.ones(12)}),
        ({"size_min": 3}, {"least_load": 3}),
        ({"balanced": True}, {"capacity": 3, "least_load": 3}),
        ({"balanced": True, "outliers": 3}, {"capacity": 2, "least_load": 2, "outliers": 3}),
        ({"outliers": 2}, {"outliers": 2}),
        ({"outliers": 3, "capacity": 2}, {"outliers": 3, "capacity": 2}),
        ({"capacity": 3, "model": "fixed-charge", "opening_costs": CHARGES}, {"capacity": 3}),
        ({"capacity": 2, "model": "fixed-charge", "opening_costs": CHARGES, "n_sites": None}, {"capacity": 2}),
    ],
)
def test_limits_are_kept_at_the_least_cost_and_a_client_without_weight_takes_no_room(places, keys, exact):
    keys, exact = {"n_sites": 3} | keys, {"demand": 1.0 * (WEIGHTS > 0)} | exact
    exact |= {"capacity": np.full(7, exact.get("capacity", 99)), "charges": keys.get("opening_costs", np.zeros(7))}
    plan = locate(**places, **keys)
    assert plan.objective == pytest.approx(
        capacitated_optimum(COSTS, WEIGHTS, fixed=FIXED, count=keys["n_sites"], **exact)
    )
    served = np.flatnonzero(plan.assignment >= 0)
    assert plan.trips[served] == pytest.approx(COSTS[served, plan.assignment[served]], rel=1e-12)
    assert exact.get("least_load", 0) <= plan.loads.min() and plan.loads.max() <= exact["capacity"][0]
    assert len(plan.outliers) == len(plan.left_out) == exact.get("outliers", 0) and not len(plan.unreached)
    idle = served[exact["demand"][served] == 0]
    assert plan.trips[idle] == pytest.approx(COSTS[np.ix_(idle, plan.sites)].min(axis=1))


def test_many_clients_without_weight_are_not_taken_for_outliers():
    points, weights = np.random.default_rng(0).random((300, 2)), np.arange(300) % 6
    plan = locate(points, weights=weights, n_sites=6, balanced=True, outliers=10, max_time=0)
    assert plan.loads.tolist() == [40] * 6 and weights[plan.outliers].all()


@pytest.mark.filterwarnings("ignore:The largest part")
@pytest.mark.parametrize("by_roads", [True, False])
def test_a_client_with_only_a_demand_is_reached_if_it_can_be_and_named_if_not(by_roads):
    arcs = block_diag([lattice(2), lattice(2)])
    places = {"network": arcs} if by_roads else {"clients": csgraph.dijkstra(arcs), "metric": "precomputed"}
    keys = places | {"weights": [5] * 4 + [0] * 4, "demand": np.ones(8), "capacity": 9, "seed": 0}
    assert locate(n_sites=2, **keys).loads.tolist() == [4, 4]
    with pytest.warns(UserWarning, match="No open site reaches 4 clients"):
        assert "Nobody" not in locate(n_sites=1, **keys).summary()


@pytest.mark.parametrize("keys", [{}, {"model": "fixed-charge", "opening_costs": 1}])
def test_an_island_keeps_its_site_though_the_mainland_needs_the_largest(keys):
    costs = np.full((12, 7), np.inf)
    costs[:10, :6], costs[10:, 6] = [1, 1, 1, 50, 60, 70], 5
    capacity = [4, 4, 4, 5, 5, 3, 2]
    for seed in range(3):
        plan = locate(costs, metric="precomputed", n_sites=3, capacity=capacity, seed=seed, **keys)
        assert plan.sites.tolist() == [3, 4, 6]


def test_an_island_whose_site_is_too_small_is_named_with_that_cause():
    costs = np.array([[0, 3, np.inf], [3, 0, np.inf], [np.inf, np.inf, 1], [np.inf, np.inf, 2]])
    with pytest.warns(UserWarning, match="the limits or the number of sites keep it closed"):
        locate(costs, metric="precomputed", n_sites=2, capacity=[4, 4, 1])


def test_a_candidate_that_reaches_nobody_stays_closed():
    costs = np.array([[15, 16, np.inf], [6, np.inf, np.inf], [6, np.inf, np.inf]])
    keys = {"weights": [3, 8, 1], "demand": [2, 0, 2], "opening_costs": [13, 17, 13], "capacity": [3, 3, 4]}
    assert locate(costs, metric="precomputed", model="fixed-charge", seed=0, **keys).objective == 132


@pytest.fixture
def roads(vnsframe):
    edges = triu(ARCS).tocoo()
    pd.DataFrame({"from": edges.row, "to": edges.col, "km": edges.data}).to_csv("roads.csv", index=False)
    return "locate --network roads.csv --open 7"


@pytest.mark.parametrize(
    "options",
    [
        "-k 3",
        "-k 3 --model centre",
        "-k 3 --model max-cover --radius 4",
        "--model set-cover --radius 4",
        "--model fixed-charge --opening-cost 20",
        "--model fixed-charge --opening-cost 20 --capacity 9",
        "-k 3 --balance 0 --outliers 3",
    ],
)
def test_a_plan_on_a_network_is_repeated_and_resumed_from_its_recipe(vnsframe, roads, options):
    objective = vnsframe.json(f"{roads} {options} --set stop.iterations=3 --out plan")["objective"]
    first = vnsframe.json("run plan/recipe.yaml --checkpoint 60 --out again")
    assert first["objective"] == pytest.approx(objective)
    later = vnsframe.json("run --resume again --set stop.iterations=5")
    sign = -1 if "max-cover" in options else 1
    assert sign * later["objective"] <= sign * first["objective"] * (1 + sign * 1e-6)
    assert first["iterations"] <= later["iterations"] <= 5


def test_a_location_recipe_is_compared_and_tuned(vnsframe, roads):
    Path("study.yaml").write_text("""
recipes:
  annealing: {recipe: max-cover.yaml, stop: {iterations: 1}}
instances:
  roads: {places: {type: network, graph: roads.csv}, n_sites: 3, radius: 4}
  points: {places: {type: points, data: blobs-90}, n_sites: 4}
seeds: 2
tune: {trials: 2, test_seeds: 2, parameters: {shake: [anneal, press]}}
""")
    assert "covered weight" in vnsframe("compare study.yaml --jobs 1").out
    vnsframe("tune study.yaml --jobs 1 --out tuned")
    assert vnsframe.json("run tuned/best.yaml")["objective"] > 0


def test_outliers_and_loads_are_reported(vnsframe, roads):
    text = vnsframe(f"{roads} -k 3 --balance 0 --outliers 3").out
    assert "Left out as outliers: 3 clients." in text and text.count(" 11 ") >= 3 and "No open site" not in text
