"""The caches and deltas of the kernels, against recomputation from a plain matrix."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from vnsframe import VNS, Iterations
from vnsframe_cluster import All, Jump, KMeansPlusPlus, Medoids, Settle, SumOfDistances, proximity, workspace
from vnsframe_cluster.kernels.means import merge_cheapest
from vnsframe_cluster.kernels.tiles import build_tiles

from .instances import VECTOR_METRICS, instances


def assert_caches_hold(instance, solution):
    layout, cover, centres = instance.problem.layout, solution.cover, solution.centres
    index = layout.source.clients.rows
    costs = instance.costs[index[index >= 0]][:, centres]
    ordered = np.sort(np.column_stack([costs, np.full(len(costs), np.inf)]), axis=1)
    close = {"atol": 1e-6 * instance.costs.max() + 1e-12, "rtol": 0}
    np.testing.assert_allclose(cover.nearest[index >= 0] * np.float64(layout.unit), ordered[:, 0], **close)
    np.testing.assert_allclose(cover.second[index >= 0] * np.float64(layout.unit), ordered[:, 1], **close)
    np.testing.assert_allclose(costs[np.arange(len(costs)), cover.label[index >= 0]], ordered[:, 0], **close)
    assert solution.estimate == pytest.approx(instance.cost(centres), abs=instance.rounding)
    for slot in range(instance.problem.n_fixed, len(centres) if len(centres) > 1 else 0):
        loss = instance.cost(np.delete(centres, slot)) - instance.cost(centres)
        assert cover.loss[slot] * layout.unit == pytest.approx(loss, abs=instance.rounding)


@given(instances())
def test_caches_equal_a_recomputation_after_any_swaps(instance):
    solution, problem = instance.start(), instance.problem
    assert_caches_hold(instance, solution)
    for _ in range(5):
        free = np.setdiff1d(np.arange(instance.costs.shape[1]), solution.centres)
        if len(free) and problem.n_fixed < problem.n_clusters:
            slot = instance.rng.integers(problem.n_fixed, problem.n_clusters)
            solution = solution.swap(slot, instance.rng.choice(free))
            assert_caches_hold(instance, solution)


@given(instances())
def test_every_delta_equals_the_recomputed_change(instance):
    solution, problem = instance.start(), instance.problem
    centres, sites = solution.centres, np.setdiff1d(np.arange(instance.costs.shape[1]), solution.centres)[:20]
    for slot in range(problem.n_fixed, problem.n_clusters):
        changes = [instance.cost([*np.delete(centres, slot), site]) - instance.cost(centres) for site in sites]
        deltas = solution.try_swaps(sites, slot, below=-np.inf)[1]
        np.testing.assert_allclose(deltas, changes, atol=instance.rounding)
        assert np.all(solution.best_swaps(sites)[1] <= deltas + instance.rounding)


@given(instances((*VECTOR_METRICS, "canberra", "function")), st.integers(1, 50))
def test_neighbours_are_the_nearest_sites_that_are_not_centres(instance, count):
    solution, space = instance.start(), instance.problem.space
    free = np.setdiff1d(np.arange(instance.costs.shape[1]), solution.centres)
    apart = space.between(np.arange(instance.costs.shape[1]), solution.centres)
    for slot, found in enumerate(proximity.sites_near_centres(solution, count)):
        found = found[found >= 0]
        assert len(set(found)) == len(found)
        assert set(found) <= set(free)
        expected = np.sort(apart[free, slot])[:count]
        np.testing.assert_allclose(np.sort(apart[found, slot]), expected, atol=1e-6 * apart.max() + 1e-12)


@given(st.integers(1, 1200), st.integers(1, 4), st.integers(1, 1000))
def test_tiles_hold_each_row_once_inside_their_boxes(count, axes, distinct):
    points = np.random.default_rng(count).integers(distinct, size=(count, axes)).astype(np.float32)
    tiles = build_tiles(points, np.arange(count))
    assert sorted(tiles.rows[tiles.rows >= 0]) == list(range(count))
    np.testing.assert_array_equal(
        tiles.columns.transpose(0, 2, 1)[tiles.rows >= 0], points[tiles.rows[tiles.rows >= 0]]
    )
    for corner, extreme in ((tiles.low, np.min), (tiles.high, np.max)):
        np.testing.assert_array_equal(
            corner.transpose(0, 2, 1).reshape(-1, axes)[: len(tiles.rows)], extreme(tiles.columns, axis=2)
        )


@given(st.integers(2, 30), st.integers(0, 29))
def test_merges_follow_wards_rule(count, merges):
    rng, merges = np.random.default_rng(count), merges % count
    centres, mass = rng.normal(size=(count, 3)), rng.uniform(1, 9, count)
    slow_centres, slow_mass = centres.copy(), mass.copy()
    for _ in range(merges):
        rises = cdist(slow_centres, slow_centres, "sqeuclidean") / np.add.outer(1 / slow_mass, 1 / slow_mass)
        pair = list(np.unravel_index((rises + np.diag(np.full(len(rises), np.inf))).argmin(), rises.shape))
        merged = np.average(slow_centres[pair], axis=0, weights=slow_mass[pair])
        slow_centres = np.vstack([np.delete(slow_centres, pair, axis=0), merged])
        slow_mass = np.append(np.delete(slow_mass, pair), slow_mass[pair].sum())
    partner, price = np.empty(count, int), np.zeros(count)
    while merges:
        merges = merge_cheapest(centres, mass, merges, partner, price, 7)
    np.testing.assert_allclose(np.sort(centres[mass > 0], axis=0), np.sort(slow_centres, axis=0))


@pytest.mark.parametrize("metric", ["canberra", "precomputed"])
def test_the_size_of_the_row_cache_does_not_change_the_result(metric, monkeypatch):
    rows = np.random.default_rng(0).normal(size=(600, 4))
    data = cdist(rows, rows) if metric == "precomputed" else rows
    search = VNS(
        initial=KMeansPlusPlus(),
        shake=Jump(),
        neighbourhood=All(),
        local_search=Settle(),
        objective=SumOfDistances(),
        stop=Iterations(30),
    )
    roomy = search.run(Medoids(data, 12, metric=metric), seed=0).solution
    monkeypatch.setattr(workspace, "CACHE_BYTES", 1)
    cramped = search.run(Medoids(data, 12, metric=metric), seed=0).solution
    assert len(cramped.problem.workspace.source.cache.site) < 100
    np.testing.assert_array_equal(cramped.centres, roomy.centres)


def test_a_metric_that_fails_once_leaves_no_stale_rows():
    failing = []

    def distance(a, b):
        if failing:
            raise failing.pop()
        return abs(a - b)

    problem = Medoids(list(range(100)), 2, metric=distance)
    problem.solution([0, 1])
    failing.append(OSError())
    with pytest.raises(OSError):
        problem.solution([24, 75])
    assert problem.solution([24, 75]).estimate == 1250
