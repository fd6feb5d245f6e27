"""Rows that are read where they lie (wide, spherical, sparse or very many), against plain dense arithmetic."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from tests.cluster.instances import assert_draft_holds, draw_rows, draw_weights, instances, new_run, summing, transforms
from vnsframe import InputError, load_recipe
from vnsframe_cluster import Hartigan, Means, Medoids, SumOfSquares, VNSKMeans, VNSKMedoids
from vnsframe_cluster.components import pacing, sample, starts
from vnsframe_cluster.engine import blocks, row_descents
from vnsframe_cluster.engine.kernels.tiles import MANY_AXES
from vnsframe_cluster.model import clustering, site_drafts, space, validation


@pytest.fixture(autouse=True, scope="module")
def small_limits():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(validation, "DENSE_LIMIT", 0)
        patch.setattr(blocks, "LEAST_BLOCK", 2**16)
        patch.setattr(row_descents, "LEAST_BLOCK", 2**14)
        yield


def plain_costs(rows, centres, metric):
    rows, centres = np.asarray(rows, float), np.asarray(centres, float)
    return np.nan_to_num(cdist(rows, centres, "cosine" if metric == "cosine" else "sqeuclidean"), nan=1.0)


@st.composite
def streamed_means(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    metric, sparse = draw(st.sampled_from(["euclidean", "cosine"])), draw(st.booleans())
    count, axes = (
        draw(st.sampled_from([2, 7, 33, 300])),
        draw(st.sampled_from([48, 70] if metric == "euclidean" else [3, 70])),
    )
    rows = draw_rows(draw, rng, count, axes) * (rng.random((count, axes)) < (0.2 if sparse else 1))
    rows[:, 0] += draw(st.sampled_from([1, 1e6] if metric == "euclidean" else [1]))
    rows = rows.astype(draw(st.sampled_from([np.float32, np.float64])))
    k, weights = draw(st.integers(1, min(count, 70))), draw_weights(draw, rng, count)
    problem = Means(csr_array(rows) if sparse else rows, k, metric=metric, weights=weights)
    return problem, rows, problem.solution_at(rng.choice(count, k, replace=False))


@given(streamed_means())
def test_streamed_means_hold_what_plain_arithmetic_gives(case):
    problem, rows, start = case
    run, weights = new_run(problem, SumOfSquares()), problem.space.weights
    found = Hartigan().search(start, None, 1, run)
    assert problem.space.is_streamed
    assert found.cost <= start.cost * (1 + 1e-6) + 1e-9
    for solution in (start, found):
        costs, draft = plain_costs(rows, solution.centres, problem.metric), solution.edit(run)
        least, scale = costs.min(axis=1), plain_costs(rows, rows[:9], problem.metric).max()
        np.testing.assert_allclose(costs[np.arange(len(rows)), solution.labels], least, atol=1e-11 * scale + 1e-14)
        assert solution.cost == pytest.approx(weights @ least, rel=1e-9, abs=1e-9 * scale + 1e-12)
        np.testing.assert_allclose(draft.nearest, least, atol=1e-4 * scale + 1e-6)
        if problem.n_clusters > 1:
            np.testing.assert_allclose(draft.second, np.sort(costs, axis=1)[:, 1], atol=1e-4 * scale + 1e-6)
        gain = weights @ np.maximum(least - plain_costs(rows, rows[:1], problem.metric)[:, 0], 0)
        assert draft.gains([0])[0] == pytest.approx(gain, abs=(1e-4 * scale + 1e-6) * weights.sum())


@given(st.data())
def test_streamed_sites_price_and_swap_as_a_matrix_does(data):
    instance = data.draw(instances(("euclidean", "sqeuclidean", "cosine"), separate_sites=False))
    problem, transform = instance.problem, data.draw(transforms(instance))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(space, "MOST_TILED_CELLS", 0)
        assert problem.space.is_streamed
    draft = instance.start().edit(new_run(problem, summing(transform)))
    assert_draft_holds(instance, draft)
    if problem.n_fixed < problem.n_clusters:
        before = draft.cost
        changes = draft.try_swaps(draft.closed(problem.space.candidates)[:9])
        assert draft.cost == pytest.approx(before + changes[changes < 0].sum(), abs=1e-5 * before + 1e-12)
        before = draft.cost
        list(draft.settle(problem.space.candidates, 8, 0.05, 0.0, 0.0))
        assert draft.cost <= before
        assert list(draft.centres[: problem.n_fixed]) == list(problem.fixed)
        assert len(set(draft.centres)) == problem.n_clusters
        assert_draft_holds(instance, draft)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cosine"])
@pytest.mark.parametrize("offset", [0, 1e7])
def test_sparse_medoids_are_priced_as_dense_ones(metric, offset):
    rng = np.random.default_rng(0)
    rows = rng.random((150, 40)) * (rng.random((150, 40)) < 0.2)
    rows[:, 0] += 1 + offset * (metric != "cosine")
    costs, solution = cdist(rows, rows, metric), Medoids(csr_array(rows), 4, metric=metric).solution([3, 50, 70, 99])
    slots, changes = solution.edit().best_swaps(np.arange(100, 150))
    for site, slot, change in zip(range(100, 150), slots, changes, strict=True):
        swapped = costs[:, [*np.delete(solution.centres, slot), site]].min(axis=1).sum()
        assert change == pytest.approx(swapped - solution.cost, abs=1e-4)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_a_thorough_descent_leaves_no_row_better_off_in_its_second_cluster(metric, form):
    rows = np.random.default_rng(0).normal(size=(200, 50)) + 0.3
    problem = Means(form(rows), 9, metric=metric)
    run = new_run(problem, SumOfSquares())
    found = Hartigan(tolerance=0, rough=0).search(problem.solution_at(np.arange(9)), None, 1, run)
    points = rows / np.linalg.norm(rows, axis=1, keepdims=True) if metric == "cosine" else rows

    def cost(labels):
        groups = [points[labels == slot] for slot in set(labels)]
        if metric == "cosine":
            return sum(len(group) - np.linalg.norm(group.sum(axis=0)) for group in groups)
        return sum(np.sum((group - group.mean(axis=0)) ** 2) for group in groups)

    assert found.cost == pytest.approx(cost(found.labels))
    for row, second in enumerate(np.argsort(plain_costs(rows, found.centres, metric), axis=1)[:, 1]):
        assert cost(np.where(np.arange(200) == row, second, found.labels)) >= found.cost - 1e-9


def topics(count, axes, dtype=np.float32):
    rng = np.random.default_rng(0)
    groups = np.arange(count) % 12
    return (rng.normal(0, 2, (12, axes))[groups] + rng.normal(size=(count, axes))).astype(dtype), groups


@pytest.mark.parametrize("rows", [np.random.default_rng(0).normal(size=(5, 64)), np.zeros((5, 3))])
def test_spherical_centres_are_unit_vectors_even_with_one_for_each_row(rows):
    centres = VNSKMeans(5, metric="cosine", random_state=0).fit(rows).cluster_centers_
    np.testing.assert_allclose(np.linalg.norm(centres, axis=1), 1)


def test_spherical_means_heed_directions_alone():
    rows, groups = topics(600, 20, float)
    rows *= np.random.default_rng(1).lognormal(0, 3, (600, 1))
    rows[:60] = 0
    model = VNSKMeans(12, metric="cosine", random_state=0).fit(rows)
    np.testing.assert_allclose(np.linalg.norm(model.cluster_centers_, axis=1), 1)
    assert len(set(zip(groups[60:], model.labels_[60:], strict=True))) == 12
    np.testing.assert_allclose(model.transform(rows), plain_costs(rows, model.cluster_centers_, "cosine"), atol=1e-12)
    assert model.inertia_ == pytest.approx(model.transform(rows).min(axis=1).sum())


@pytest.mark.parametrize("axes", [3, space.WIDE - 1, space.WIDE])
def test_float32_rows_get_float32_centres_with_their_exact_cost(axes):
    rows = topics(500, axes)[0] + 1000
    model = VNSKMeans(12, random_state=0).fit(rows)
    costs = plain_costs(rows, model.cluster_centers_, "euclidean")
    assert model.cluster_centers_.dtype == np.float32
    np.testing.assert_array_equal(model.labels_, costs.argmin(axis=1))
    assert model.inertia_ == pytest.approx(costs.min(axis=1).sum(), rel=1e-12)


@pytest.mark.parametrize("model", [VNSKMeans(12), VNSKMeans(12, metric="cosine"), VNSKMedoids(12)])
def test_a_mapped_file_is_not_copied(model, tmp_path, monkeypatch):
    monkeypatch.setattr(space, "MOST_TILED_CELLS", 2**21)
    monkeypatch.setitem(clustering.SAMPLE_SIZES, "compiled", (400, 20))
    monkeypatch.setattr(starts, "FEWEST_DRAWN", 400)
    rows, groups = topics(30_000, 400)
    np.save(tmp_path / "rows.npy", rows)
    mapped = np.load(tmp_path / "rows.npy", mmap_mode="r")
    model.set_params(random_state=0).fit(mapped)
    tracemalloc.start()
    model.fit(mapped)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows.nbytes / 2
    assert len(set(zip(groups, model.labels_, strict=True))) == 12


@pytest.mark.parametrize("model", [VNSKMeans, VNSKMedoids])
@pytest.mark.parametrize(
    ("count", "axes", "sparse"), [(9000, 16, False), (1500, MANY_AXES + 30, False), (900, 60, True)]
)
def test_the_number_of_threads_changes_nothing(model, count, axes, sparse, monkeypatch):
    monkeypatch.setattr(site_drafts, "LONG_VISIT", 0)
    rows = topics(count, axes)[0]
    rows = csr_array(rows * (rows > 2)) if sparse else rows
    one, *others = (model(20, random_state=0, n_jobs=jobs, max_iter=25).fit(rows) for jobs in (1, 2, 5))
    for other in others:
        np.testing.assert_array_equal(other.labels_, one.labels_)
        np.testing.assert_array_equal(other.history_["cost"], one.history_["cost"])


def test_screening_offers_each_regions_best_site_when_it_sees_every_client():
    rows = topics(200, 60, float)[0]
    draft, allowed = Medoids(rows, 3).solution([0, 1, 2]).edit(), np.arange(200) > 2
    sites, changes = draft.screen(allowed, 256), draft.best_swaps(np.arange(3, 200))[1]
    assert len(set(sites)) == 7
    assert sites[0] == 3 + changes.argmin()


def test_means_refuse_other_metrics_and_centres_too_large_to_hold():
    with pytest.raises(InputError, match="euclidean or cosine"):
        VNSKMeans(2, metric="manhattan").fit(np.eye(3))
    with pytest.raises(InputError, match="Means are dense"):
        VNSKMeans(200).fit(csr_array(([1.0] * 200, (range(200), range(200))), (200, 2**20)))


@pytest.mark.parametrize("far", [False, True])
def test_very_many_rows_are_shaken_only_if_the_sample_leaves_some_far_out(far, monkeypatch):
    monkeypatch.setitem(clustering.SAMPLE_SIZES, "compiled", (200, 10))
    monkeypatch.setattr(pacing, "LONG_PASS", 1e4)
    monkeypatch.setattr(sample, "_has_far_rows", lambda *_: far)
    tallies = load_recipe("kmeans.yaml", problem=Means(topics(2000, 60)[0], 12), seed=0).run().tallies
    assert sum(tally.tries for (name, _), tally in tallies.items() if name == "breathe") == 2 * far


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_too_few_distinct_rows_are_reported(metric, dtype):
    with pytest.warns(UserWarning, match="only 8 distinct points"):
        VNSKMeans(12, metric=metric, random_state=0).fit(topics(8, 64, dtype)[0].repeat(200, axis=0))
