"""The caches and deltas of the kernels, against recomputation from a plain matrix."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.spatial.distance import cdist

from vnsframe import VNS, Iterations
from vnsframe_cluster import All, Jump, KMeansPlusPlus, Medoids, Settle, SumOfDistances
from vnsframe_cluster.engine import workspace
from vnsframe_cluster.engine.kernels.tiles import build_tiles
from vnsframe_cluster.engine.kernels.ward import merge_cheapest, new_merging


@given(st.integers(1, 1200), st.sampled_from([1, 2, 4, 40]), st.integers(1, 1000))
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


@given(st.integers(2, 80), st.integers(0, 79))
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
    state = new_merging(centres, centres.copy(), mass)
    while merges:
        merges = merge_cheapest(state, merges, 2)
    np.testing.assert_allclose(np.sort(centres[state.mass[:count] > 0], axis=0), np.sort(slow_centres, axis=0))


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
    assert len(cramped.problem.space._layout.local.cache.site) < 100
    np.testing.assert_array_equal(cramped.centres, roomy.centres)


def test_a_metric_that_fails_once_leaves_no_stale_rows():
    failing = []

    def distance(a, b):
        if failing:
            raise failing.pop()
        return abs(a - b)

    problem = Medoids(list(range(100)), 2, metric=distance)
    problem.solution([0, 1]).edit()
    failing.append(OSError())
    with pytest.raises(OSError):
        problem.solution([24, 75]).edit()
    assert problem.solution([24, 75]).edit().cost == 1250
