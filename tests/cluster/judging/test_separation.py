import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy.optimize import isotonic_regression
from scipy.spatial.distance import cdist
from sklearn.metrics import calinski_harabasz_score, silhouette_score

from vnsframe_cluster import Means, Medoids
from vnsframe_cluster.judging.noise import rising_fit
from vnsframe_cluster.judging.row_sample import RowSample
from vnsframe_cluster.judging.separation import Squares, silhouette
from vnsframe_cluster.judging.structure import structure


def blobs(n_rows, columns=3, seed=0):
    """Row i is in group i % 3."""
    return np.random.default_rng(seed).normal(20, 1, (n_rows, columns)) + 8 * np.eye(3, columns)[np.arange(n_rows) % 3]


def first_three(problem):
    return problem.solution_at(np.arange(3))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(5, 40), st.integers(0, 99), st.sampled_from(["euclidean", "manhattan", "cosine", "braycurtis"]))
def test_the_silhouette_is_that_of_scikit_learn_on_the_copies(n_rows, seed, metric):
    rng = np.random.default_rng(seed)
    rows, copies = rng.random((n_rows, 3)), np.r_[1, 1, 2, rng.integers(0, 4, n_rows - 3)]
    solution = first_three(Medoids(rows, 3, metric=metric, weights=copies))
    expected = silhouette_score(rows.repeat(copies, 0), solution.labels.repeat(copies), metric=metric)
    assert silhouette(solution) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("form", ["medoids", "means", "matrix", "minkowski"])
def test_the_scores_are_those_of_the_partition_however_it_is_given(form):
    rows, copies = blobs(60), np.arange(60) % 4 + 1
    problem = {
        "medoids": Medoids(rows, 3, weights=copies),
        "means": Means(rows, 3, weights=copies),
        "matrix": Medoids(cdist(rows, rows), 3, metric="precomputed", weights=copies),
        "minkowski": Medoids(rows, 3, metric="minkowski", weights=copies),
    }[form]
    solution = first_three(problem)
    expanded = rows.repeat(copies, 0), solution.labels.repeat(copies)
    assert Squares.of(solution).calinski_harabasz == pytest.approx(calinski_harabasz_score(*expanded), rel=1e-5)
    assert silhouette(solution) == pytest.approx(silhouette_score(*expanded), rel=1e-5)


def test_a_sample_estimates_the_silhouette_and_sees_a_tiny_cluster():
    rows = blobs(3000)
    rows[-3:] += 500
    solution = Medoids(rows, 4).solution([0, 1, 2, 2999])
    sample = RowSample.of(solution, 300)
    assert (len(sample.rows), sample.rows[-3:].tolist()) == (300, [2997, 2998, 2999])
    assert silhouette(solution, sample) == pytest.approx(silhouette(solution), abs=0.02)


def test_a_slow_metric_is_called_once_for_each_pair_of_a_small_sample():
    calls = []
    solution = first_three(Medoids(blobs(1000), 3, metric=lambda a, b: calls.append(1) or abs(a - b).sum()))
    sample = RowSample.of(solution)
    calls.clear()
    assert silhouette(solution, sample) > 0.6
    assert structure(solution, sample).clear
    assert len(calls) == len(sample.rows) ** 2 < 40_000


@pytest.mark.parametrize("size", [1, 2, 300])
def test_the_rising_fit_is_that_of_scipy(size):
    values = np.random.default_rng(size).exponential(size=size).round(1) + np.linspace(0, 2, size)
    assert rising_fit(values) == pytest.approx(isotonic_regression(values).x)


def test_empty_rows_are_left_out():
    rows = blobs(60)
    with_gap = first_three(Medoids(np.vstack([rows, [[np.nan] * 3]]), 3))
    assert Squares.of(with_gap) == pytest.approx(Squares.of(first_three(Medoids(rows, 3))))


def test_a_table_of_trips_has_no_silhouette_and_no_verdict():
    solution = first_three(Medoids(blobs(30, 5), 3, metric="precomputed"))
    assert np.isnan([silhouette(solution), Squares.of(solution).calinski_harabasz]).all()
    assert structure(solution).clear is None


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "jensenshannon", "haversine"])
def test_groups_are_told_from_noise_under_any_metric(metric):
    columns, rng = 2 if metric == "haversine" else 3, np.random.default_rng(0)
    assert structure(first_three(Medoids(blobs(150, columns), 3, metric=metric))).clear
    assert structure(first_three(Medoids(rng.random((150, columns)), 3, metric=metric))).clear is False


def test_weights_and_copies_get_one_verdict():
    rng = np.random.default_rng(0)
    rows, copies = rng.random((60, 2)), np.r_[1, 1, 1, rng.integers(1, 12, 57)]
    weighted = structure(first_three(Medoids(rows, 3, weights=copies)))
    assert weighted.clear is False
    assert structure(first_three(Medoids(rows.repeat(copies, 0), 3)))[1:] == pytest.approx(weighted[1:])
