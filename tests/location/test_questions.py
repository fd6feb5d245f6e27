"""What `locate` takes and refuses, its curve, and its recipes."""

import pickle

import numpy as np
import pandas as pd
import pytest

from vnsframe import VNS, InputError, Iterations, load_recipe
from vnsframe_cluster import LimitsError
from vnsframe_location import Spread, WorstTrip, locate

TOWNS = pd.DataFrame({"town": list("ABCDE"), "x": [0, 1, 2, 10, 14.0], "y": 0.0, "people": [5, 1, 1, 2, 1]})
DEPOTS = pd.DataFrame({"depot": ["West", "Mid", "East"], "x": [0, 5, 11.0], "y": 0.0, "rent": [3, 1, 4], "room": 4})
TIMES = pd.DataFrame(
    [["a", "P", 1, 2, 5], ["a", "Q", 4, 2, 1], ["b", "P", 2, 1, 5], ["b", "Q", 3, 1, 1], ["c", "R", 2, 3, 9]],
    columns=["from", "to", "minutes", "people", "rent"],
)


def test_a_plan_says_who_goes_where_and_who_is_left_out():
    plan = locate(TOWNS, sites=DEPOTS, weights="people", model="max-cover", n_sites=2, radius=1, fixed="East")
    assert (plan.site_names, plan.objective, plan.assignment.tolist()) == (["West", "East"], 8, [0, 0, 0, 2, 2])
    assert [plan.client_names[client] for client in plan.left_out] == ["C", "E"]
    assert (plan.mean_trip, plan.worst_trip, plan.loads.tolist(), plan.served.tolist()) == (0.8, 3, [3, 2], [7, 3])
    assert plan.share_within([0, 1, 2.5, 3]).tolist() == [0.5, 0.8, 0.9, 1]
    assert pickle.loads(pickle.dumps(plan)).site_names == plan.site_names


def test_the_median_carries_its_lower_bound():
    plan = locate(TOWNS, weights="people", n_sites=2)
    assert plan.objective == 7 and plan.lower_bound == pytest.approx(7)


def test_opening_costs_and_capacities_come_from_columns():
    keys = {"sites": DEPOTS, "model": "fixed-charge", "opening_costs": "rent", "weights": "people"}
    assert locate(TOWNS, **keys).objective == 7 + 8
    with pytest.raises(LimitsError, match="The client 'A' fits nowhere"):
        locate(TOWNS, capacity="room", demand="people", **keys)
    plan = locate(TOWNS, capacity={"West": 5, "Mid": 2, "East": 3}, demand="people", **keys)
    assert plan.assignment.tolist() == [0, 1, 1, 2, 2] and plan.objective == 8 + 12


def test_a_long_table_gives_opening_costs_and_leaves_absent_pairs_unreachable():
    plan = locate(TIMES, long=True, model="fixed-charge", weights="people", opening_costs="rent")
    assert plan.site_names == ["P", "R"] and plan.objective == 14 + 10
    with pytest.warns(UserWarning, match="No open site reaches 1 client.*: c"):
        plan = locate(TIMES.iloc[:, :3], long=True, model="centre", n_sites=1)
    assert (plan.objective, plan.assignment.tolist(), plan.left_out.tolist()) == (2, [0, 0, -1], [2])


def test_a_range_gives_the_curve_and_the_fewest_sites_that_do_best():
    plan = locate(TOWNS, weights="people", model="max-cover", n_sites=range(1, 6), radius=1)
    assert [one.objective for one in plan.curve] == [7, 9, 10, 10, 10] and len(plan.sites) == 3
    plan = locate(TOWNS, weights="people", model="fixed-charge", n_sites=range(1, 5), opening_costs=3.5)
    assert [one.objective for one in plan.curve] == [40.5, 14, 13.5, 15] and len(plan.sites) == 3


def test_a_curve_never_worsens_however_poor_the_search():
    starts = VNS(initial=Spread(), objective=WorstTrip(), stop=Iterations(0))
    points = np.random.default_rng(0).random((60, 2))
    curve = locate(points, model="center", n_sites=range(1, 20), recipe=starts, max_time=0, seed=0).curve
    assert (np.diff([plan.objective for plan in curve]) <= 0).all() and len(curve[-1].sites) == 19


def test_a_curve_starts_at_the_sites_that_must_stay_open():
    with pytest.warns(UserWarning, match="k cannot be 1, 6. .* includes the 2 that must stay open"):
        plan = locate(TOWNS, weights="people", n_sites=range(1, 7), fixed=["A", "B"])
    assert [len(one.sites) for one in plan.curve] == [2, 3, 4, 5]


def test_a_curve_skips_the_counts_that_capacities_rule_out():
    with pytest.warns(UserWarning, match="rule out k = 1, 2"):
        plan = locate(TOWNS, ignore="people", n_sites=range(1, 5), capacity=2)
    assert [len(one.sites) for one in plan.curve] == [3, 4]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"model": "max-covr"}, "Did you mean.*max-cover"),
        ({"model": "centre"}, "needs the number of sites"),
        ({"n_sites": 4}, "from 1 to 3"),
        ({"n_sites": 1, "fixed": [0, 1]}, "includes the 2 that must stay open"),
        ({"n_sites": 1, "fixed": "Eats"}, "no site 'Eats'"),
        ({"n_sites": range(3, 1)}, "A range must have"),
        ({"model": "max-cover", "n_sites": 1}, "needs a radius"),
        ({"model": "max-cover", "n_sites": 1, "radius": -1}, "radius is -1"),
        ({"model": "max-cover", "n_sites": 1, "radius": 1, "sites": DEPOTS[1:2]}, "covers no client.* is 3"),
        ({"model": "set-cover", "radius": 1.5}, r"2 client.*'E' \(the nearest is at 3\), 'C'"),
        ({"model": "set-cover", "radius": 9, "n_sites": 2}, "finds the number of sites"),
        ({"model": "fixed-charge"}, "needs opening costs"),
        ({"model": "fixed-charge", "opening_costs": [1, -2, 3]}, "opening cost of 'Mid' is -2"),
        ({"model": "fixed-charge", "opening_costs": {"West": 1}}, "'Mid' is missing"),
        ({"model": "fixed-charge", "opening_costs": 1, "capacity": 1}, "5 clients, but 3 sites can hold at most 3 × 1"),
        ({"n_sites": 1, "opening_costs": 1}, "has no opening costs"),
        ({"model": "centre", "n_sites": 2, "capacity": 9}, "centre sends every client to its nearest site"),
        ({"model": "fixed-charge", "opening_costs": 1, "outliers": 1}, "For `outliers`, use the median"),
        ({"n_sites": range(4, 7)}, "k cannot be 4, 5, 6. .* from 1 to 3"),
        ({"n_sites": 2, "size_max": 3}, "Use `capacity`"),
        ({"n_sites": 2, "capacty": 3}, "Did you mean 'capacity'"),
        ({"n_sites": 2, "length": "km"}, "needs a `network`"),
        ({"n_sites": 2, "demand": "people"}, "only fills capacities"),
        ({"n_sites": 2, "max_time": -1}, "time must be 0 seconds or more, not -1"),
    ],
)
def test_bad_input_is_named(keys, message):
    with pytest.raises(InputError, match=message):
        locate(TOWNS, **{"sites": DEPOTS, "weights": "people"} | keys)


@pytest.mark.parametrize("name", ["centre", "max-cover", "set-cover", "fixed-charge", "limited-fixed-charge"])
def test_a_recipe_keeps_the_contracts_and_gives_one_result_on_any_threads(name):
    smaller = (
        ["problem.data=blobs-90", "problem.n_clusters=90"] if "limited" in name else ["problem.places.data=blobs-90"]
    )
    recipe = load_recipe(name, [*smaller, "stop={iterations: 5}"], seed=1)
    one, two = recipe.run(check=True), load_recipe(recipe.resolved()).run(threads=2)
    assert one.solution.centres.tolist() == two.solution.centres.tolist() and one.feasible
    restored = recipe.problem.restore(recipe.problem.describe(one.solution))
    np.testing.assert_array_equal(restored.distances, one.solution.distances)


@pytest.mark.parametrize(
    "keys",
    [
        {"model": "centre", "n_sites": 40},
        {"model": "max-cover", "n_sites": 40, "radius": 0.05},
        {"model": "set-cover", "radius": 0.05},
        {"model": "fixed-charge", "opening_costs": 1},
        {"model": "fixed-charge", "opening_costs": 1, "capacity": 9},
    ],
)
def test_with_no_time_a_plan_is_still_valid(keys):
    plan = locate(np.random.default_rng(0).random((400, 2)), max_time=0, fixed=[3], **keys)
    assert len(set(plan.sites)) == keys.get("n_sites", len(plan.sites)) and 3 in plan.sites
    assert plan.loads.max() <= keys.get("capacity", 400) and (plan.model == "max-cover" or not len(plan.left_out))


def test_small_costs_that_peak_on_the_diagonal_are_not_taken_for_similarities():
    assert locate(np.array([[5, 1], [2, 7]]), metric="precomputed", model="centre", n_sites=1).objective == 5
