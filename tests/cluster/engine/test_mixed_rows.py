"""Missing cells, categories and column weights in the kernels, against the formula in NumPy."""

import numpy as np
import pytest
from hypothesis import given, strategies as st

from tests.cluster.instances import Instance, assert_draft_holds, draw_rows
from vnsframe import InputError
from vnsframe_cluster import Medoids, Norm, VNSKMedoids
from vnsframe_cluster.engine import mixed_layout
from vnsframe_cluster.metrics.coordinates import Gower


def plain_costs(clients, sites, name, farthest):
    gaps = np.ma.masked_invalid(np.abs(clients[:, None] - sites))
    squares, width = (gaps**2).mean(axis=2) * clients.shape[1], clients.shape[1]
    costs = {"sqeuclidean": squares, "euclidean": squares**0.5, "manhattan": gaps.mean(axis=2) * width}
    return costs.get(name, gaps.max(axis=2)).filled(farthest)


def gower_costs(clients, sites, metric):
    gaps = np.abs(clients[:, None] - sites)
    gaps = np.ma.masked_invalid(np.where(metric.categorical, np.sign(gaps), gaps / metric.ranges))
    return np.ma.average(gaps, axis=2, weights=metric.column_weights).filled(1.0)


@st.composite
def mixed_instances(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    name = draw(st.sampled_from(["gower", "gower", "euclidean", "sqeuclidean", "manhattan", "chebyshev"]))
    count, width = draw(st.sampled_from([2, 33, 200, 1100])), draw(st.sampled_from([2, 3, 6]))
    extra = draw(st.sampled_from([0, 60]))
    rows, metric = draw_rows(draw, rng, count + extra, width) + draw(st.sampled_from([0, 1e6])), name
    if name == "gower":
        nominal = rng.random(width) < draw(st.sampled_from([0.4, 1]))
        rows[:, nominal] = rng.integers(rng.integers(1, 14, width), size=rows.shape)[:, nominal] / 10
        metric = Gower(nominal, column_weights=rng.uniform(0.1, 5, width) if draw(st.booleans()) else None)
    lost = rng.random(rows.shape) < draw(st.sampled_from([0.002, 0.1, 0.6]))
    lost[np.arange(len(rows)), rng.integers(width, size=len(rows))] = False
    rows[lost] = np.nan
    clients, sites, weights = rows[:count], rows[count:] if extra else rows, rng.uniform(0.5, 2, count)
    problem = Medoids(clients, 1, metric=metric, sites=sites if extra else None, weights=weights)
    problem = problem.with_clusters(min(draw(st.sampled_from([1, 4, 40])), len(problem.space.candidates)))
    fitted = problem.space.metric
    costs = (
        gower_costs(clients, sites, fitted) if name == "gower" else plain_costs(clients, sites, name, fitted.farthest)
    )
    return Instance(problem, costs, weights, rng)


@given(mixed_instances(), st.sampled_from([-1, 2]))
def test_mixed_rows_cost_what_the_formula_says_from_boxes_or_cached_rows(instance, most_open):
    problem, costs, weights, rng = instance
    space = problem.space
    assert space.speed == "compiled"
    np.testing.assert_allclose(space.costs(np.arange(costs.shape[1])), costs, rtol=1e-12, atol=1e-8)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mixed_layout, "MOST_OPEN", most_open)
        draft = problem.solution(rng.choice(space.candidates, problem.n_clusters, replace=False)).edit()
    for site in rng.permutation(draft.closed(space.candidates))[:4]:
        savings = weights @ np.maximum(costs[:, draft.centres].min(axis=1, keepdims=True) - costs, 0)
        np.testing.assert_allclose(draft.gains(np.arange(costs.shape[1])), savings, atol=3 * instance.rounding)
        draft.swap(rng.integers(problem.n_clusters), site)
        assert_draft_holds(instance, draft)
    assert draft.freeze().cost == pytest.approx(instance.cost(draft.centres), abs=1e-5)


@pytest.mark.parametrize("levels", [2, 5, 11])
def test_a_box_of_equal_rows_is_no_farther_than_they_are(levels):
    rng = np.random.default_rng(levels)
    rows = rng.integers(levels, size=(30, 4))[rng.integers(30, size=3000)] / 7
    problem = Medoids(rows, 3, metric=Gower([True, False, False, False], column_weights=[0.7, 0.3, 1.1, 0.9]))
    instance = Instance(problem, gower_costs(rows, rows[:60], problem.space.metric), np.ones(3000), rng)
    draft = problem.solution([0, 1, 2]).edit()
    for site in range(3, 60):
        draft.swap(site % 3, site)
        assert_draft_holds(instance, draft)


@pytest.mark.parametrize("metric", ["euclidean", Gower([False, False, False, True])])
def test_planted_groups_with_missing_cells_get_their_best_medoids(metric):
    rng, groups = np.random.default_rng(0), np.arange(3000) % 6
    rows = np.column_stack([rng.normal(size=(3000, 3)) + 40 * groups[:, None], 40 * groups])
    rows[:, 1:][rng.random((3000, 3)) < 0.15] = np.nan
    rows[7] = np.nan
    model, space = VNSKMedoids(6, metric=metric, random_state=0).fit(rows), Medoids(rows, 6, metric=metric).space
    assert model.labels_[7] == -1
    members = [np.flatnonzero((groups == group) & (space.weights > 0)) for group in range(6)]
    best = sum(space.costs(some[space.eligible[some]], some).sum(axis=0).min() for some in members)
    assert model.inertia_ == pytest.approx(best, rel=1e-3)


def test_rows_that_share_no_column_are_refused_by_a_norm_with_no_cost_for_them():
    gappy = type("Gappy", (Norm,), {"takes_missing": True})
    with pytest.raises(InputError, match="'gappy' gave nan"):
        VNSKMedoids(2, metric=gappy).fit([[0, np.nan], [np.nan, 1], [2, np.nan], [np.nan, 3]])


@pytest.mark.parametrize("weights", [[1], [1, 0], [1, np.inf], [1, np.nan]])
def test_gower_refuses_column_weights_that_do_not_fit(weights):
    with pytest.raises(InputError, match="a weight above 0 for each of the 2 columns"):
        VNSKMedoids(1, metric=Gower(column_weights=weights)).fit([[0, 1], [2, 3]])
