import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score, pairwise_distances
from sklearn.metrics.pairwise import haversine_distances, nan_euclidean_distances
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from vnsframe import InputError
from vnsframe_cluster import HCVNS, Build, Medoids, VNSKMeans, VNSKMedoids
from vnsframe_cluster.model import validation

NORMS = ("euclidean", "l2", "nan_euclidean", "sqeuclidean", "manhattan", "cityblock", "l1", "chebyshev")
SCIPY_METRICS = (
    *("braycurtis", "canberra", "correlation", "dice", "hamming", "jaccard", "jensenshannon", "mahalanobis"),
    *("minkowski", "rogerstanimoto", "russellrao", "seuclidean", "sokalsneath", "yule"),
)
IRIS = load_iris().data
AS_IN_KMEANS = dict.fromkeys(
    ["check_sample_weight_equivalence_on_dense_data", "check_sample_weight_equivalence_on_sparse_data"],
    "A random start draws differently from repeated rows, as that of scikit-learn's KMeans does.",
)


@pytest.mark.filterwarnings("ignore:The data has only")
@parametrize_with_checks([VNSKMedoids(), VNSKMeans(), HCVNS()], expected_failed_checks=lambda _: AS_IN_KMEANS)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("metric", [*NORMS, "cosine", *SCIPY_METRICS])
def test_each_metric_agrees_with_scipy_or_scikit_learn(metric):
    binary = metric in ("dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule")
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.random((150, 12)) < 0.5, np.ones(150)]) if binary else IRIS
    weights = rng.integers(0, 4, 150)
    copies = rows.repeat(weights, axis=0)
    model = VNSKMedoids(3, metric=metric, random_state=0).fit(rows, sample_weight=weights)
    fitted = {"seuclidean": {"V": copies.var(axis=0, ddof=1)}, "mahalanobis": {"VI": np.linalg.pinv(np.cov(copies.T))}}
    reference = cdist if metric in SCIPY_METRICS else pairwise_distances
    costs = reference(rows, rows[model.medoid_indices_], metric, **fitted.get(metric, {}))
    np.testing.assert_allclose(model.transform(rows), costs, atol=1e-6)
    assert model.inertia_ == pytest.approx(weights @ costs.min(axis=1)) == -model.score(rows, sample_weight=weights)


def test_haversine_takes_radians_as_in_scikit_learn_or_degrees_on_request():
    degrees = np.random.default_rng(0).uniform([-90, -180], [90, 180], (300, 2))
    model = VNSKMedoids(4, metric="haversine", random_state=0).fit(np.radians(degrees))
    assert model.inertia_ == pytest.approx(
        haversine_distances(np.radians(degrees), model.cluster_centers_).min(axis=1).sum()
    )
    in_km = VNSKMedoids(4, metric="haversine", metric_params={"radians": False}, random_state=0).fit(degrees)
    assert in_km.inertia_ == pytest.approx(model.inertia_ * 6371.0088)
    with pytest.raises(InputError, match="convert degrees"):
        model.fit(degrees)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan", "chebyshev"])
def test_large_sparse_data_stays_sparse(metric, monkeypatch):
    monkeypatch.setattr(validation, "DENSE_LIMIT", 0)
    rows = sparse.csr_array(IRIS * (IRIS > 1))
    model = VNSKMedoids(3, metric=metric, random_state=0).fit(rows)
    assert sparse.issparse(model.cluster_centers_)
    assert model.inertia_ == pytest.approx(VNSKMedoids(3, metric=metric, random_state=0).fit(rows.toarray()).inertia_)
    np.testing.assert_array_equal(model.predict(rows.toarray()), model.labels_)


def test_a_function_clusters_objects_of_any_kind():
    words = ["cat", "cart", "card", "cord", "mountain", "fountain", "mountains"]
    model = VNSKMedoids(2, metric=lambda a, b: len(set(a) ^ set(b)), random_state=0).fit(words)
    assert adjusted_rand_score(model.labels_, [0, 0, 0, 0, 1, 1, 1]) == 1
    assert list(model.cluster_centers_) == [words[i] for i in model.medoid_indices_]
    assert model.predict(["mount"])[0] == model.labels_[-1]
    series = [np.full(length, level) for length, level in [(3, 0.0), (5, 0.1), (4, 9.0), (2, 9.2)]]
    labels = VNSKMedoids(2, metric=lambda a, b: abs(a.mean() - b.mean())).fit_predict(series)
    assert labels[0] == labels[1] != labels[2] == labels[3]


def test_a_costly_function_is_called_on_few_pairs():
    points, calls = np.random.default_rng(0).normal(size=(10_000, 2)) @ [1, 1j], 0

    def distance(a, b):
        nonlocal calls
        calls += 1
        return abs(a - b)

    model = VNSKMedoids(10, metric=distance, random_state=0).fit(points.tolist())
    assert calls < 0.1 * 10_000 * 9_999 / 2
    assert model.inertia_ < 1.01 * VNSKMedoids(10, random_state=0).fit(np.c_[points.real, points.imag]).inertia_


def test_missing_cells_use_the_shared_columns_and_an_empty_row_has_no_cluster():
    rows = np.where(np.random.default_rng(0).random(IRIS.shape) < 0.1, np.nan, IRIS)
    rows[5] = np.nan
    model = VNSKMedoids(3, random_state=0).fit(rows)
    assert not np.isnan(model.cluster_centers_).any()
    assert np.flatnonzero(model.labels_ < 0).tolist() == [5]
    np.testing.assert_allclose(model.transform(rows), nan_euclidean_distances(rows, model.cluster_centers_), atol=1e-6)
    with pytest.raises(InputError, match="Means cannot use missing values"):
        VNSKMeans(3).fit(rows)


def test_a_new_row_may_lack_cells_that_the_fitted_ones_had():
    model, rows = VNSKMedoids(3, random_state=0).fit(IRIS), IRIS[::50].copy()
    rows[1, 0] = np.nan
    np.testing.assert_allclose(model.transform(rows), nan_euclidean_distances(rows, model.cluster_centers_), atol=1e-6)
    np.testing.assert_array_equal(model.predict(rows), model.labels_[::50])


@pytest.mark.parametrize("metric", ["euclidean", "chebyshev", "cosine", "haversine", "canberra", "gower"])
def test_an_empty_row_changes_nothing(metric):
    rows = IRIS[:, :2]
    with_gap = np.insert(rows, 7, np.nan, axis=0)
    plain, gapped = (
        VNSKMedoids(
            2, metric=metric, metric_params={"radians": False} if metric == "haversine" else None, random_state=0
        ).fit(X)
        for X in (rows, with_gap)
    )
    assert gapped.labels_[7] == -1
    assert gapped.inertia_ == pytest.approx(plain.inertia_)


def test_gower_takes_a_mixed_frame():
    frame = pd.DataFrame({"age": [20, 22, 60, 64, np.nan], "town": ["a", "a", "b", "b", "b"]})
    model = VNSKMedoids(2, metric="gower", init=[0, 2], max_iter=0).fit(frame)
    np.testing.assert_allclose(model.transform(frame)[:, 0], [0, 1 / 44, 42 / 44, 1, 1])
    assert model.cluster_centers_.tolist() == [[20, "a"], [60, "b"]]
    assert model.predict(pd.DataFrame({"age": [61], "town": ["new"]})).tolist() == [1]


def test_unreachable_pairs_are_covered_before_cost_counts():
    costs = np.array([[1, 900, np.inf], [1, 900, np.inf], [np.inf, 900, 1], [np.inf, np.inf, np.inf]])
    model = VNSKMedoids(1, metric="precomputed", random_state=0).fit(costs, sample_weight=[1e6, 1e6, 1e-3, 1])
    assert model.medoid_indices_.tolist() == [1]
    assert model.labels_.tolist() == [0, 0, 0, -1]
    problem = Medoids(costs, 2, metric="precomputed")
    assert problem.describe(problem.solution([0, 2])) == {
        "labels": [0, 0, 1, -1],
        "cost": 3,
        "medoid_indices": [0, 2],
        "unreached": [3],
    }


@pytest.mark.parametrize("estimator", [VNSKMedoids, VNSKMeans])
def test_history_falls_to_the_inertia_and_a_budget_is_used_in_full(estimator):
    model = estimator(8, max_iter=200, random_state=0).fit(IRIS)
    assert model.n_iter_ == 200
    assert np.all(np.diff(model.history_["cost"]) <= 0)
    assert np.all(np.diff(model.history_["seconds"]) > 0)
    assert model.history_["cost"][-1] == model.inertia_


@pytest.mark.parametrize("init", ["random", "k-means++", "build", Build(), [0, 50, 100], IRIS[[0, 50, 100]]], ids=str)
@pytest.mark.parametrize("estimator", [VNSKMedoids, VNSKMeans])
def test_every_form_of_init_leads_to_the_optimum_of_iris(estimator, init):
    optimum = {VNSKMedoids: 98.13115488, VNSKMeans: 78.85144143}[estimator]
    assert estimator(3, init=init, random_state=0).fit(IRIS).inertia_ == pytest.approx(optimum)


@pytest.mark.parametrize("searcher", ["pam", "clarans", "kmedoids", "kmeans"])
def test_hcvns_improves_qc_with_each_searcher(searcher):
    history = HCVNS(3, local_search=searcher, random_state=0).fit(IRIS).history_
    assert history["cost"][-1] < history["cost"][0]


def test_pipelines_grid_search_names_and_pickles():
    frame = pd.DataFrame(make_blobs(120, 3, centers=3, random_state=0)[0], columns=list("abc"))
    pipeline = make_pipeline(StandardScaler(), VNSKMedoids(random_state=0)).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"vnskmedoids__n_clusters": [1, 3]}, cv=2).fit(frame)
    assert list(search.transform(frame).columns) == ["vnskmedoids0", "vnskmedoids1", "vnskmedoids2"]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(search)).predict(frame), search.best_estimator_[-1].labels_)


def test_stranding_a_client_scores_worse_than_any_trip():
    costs = np.array([[1, 900], [1, 900], [np.inf, 900]])
    stranding, serving = (VNSKMedoids(1, metric="precomputed", init=[site], max_iter=0).fit(costs) for site in (0, 1))
    assert stranding.score(costs) < serving.score(costs) == -2700
    assert stranding.score(costs, sample_weight=[9, 9, 0.01]) < serving.score(costs, sample_weight=[9, 9, 0.01])


def test_a_few_costs_that_peak_on_the_diagonal_by_chance_are_not_taken_for_similarities():
    assert VNSKMedoids(1, metric="precomputed").fit(np.array([[9.0, 2], [3, 7]])).inertia_ == 9


@pytest.mark.parametrize(
    ("metric", "parameters"),
    [
        ("minkowski", {"p": [[]]}),
        ("minkowski", {"p": 0}),
        ("minkowski", 3),
        ("minkowski", {"w": -1}),
        ("canberra", {"w": [1, -1]}),
        ("gower", {"ranges": "x"}),
        ("gower", {"column_weights": {"a": 1}}),
        ("euclidean", {"largest": "x"}),
        ("mahalanobis", {"VI": [[1], [1, 2]]}),
    ],
)
def test_a_senseless_parameter_of_a_metric_is_refused(metric, parameters):
    with pytest.raises(InputError):
        VNSKMedoids(2, metric=metric, metric_params=parameters).fit(np.arange(10.0).reshape(5, 2))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_empty_columns_of_hashed_features_change_nothing(metric):
    narrow = sparse.random_array((200, 1500), density=0.01, random_state=0, format="csr")
    wide = sparse.csr_array((narrow.data, narrow.indices * 500, narrow.indptr), (200, 2**20))
    model = VNSKMeans(4, metric=metric, random_state=0).fit(wide)
    assert model.cluster_centers_.shape == (4, 2**20)
    assert np.array_equal(model.predict(wide), model.labels_)
    assert model.score(wide) == pytest.approx(-model.inertia_)
    assert model.inertia_ == pytest.approx(VNSKMeans(4, metric=metric, random_state=0).fit(narrow).inertia_, rel=0.02)


def hashed(count, width=2**15):
    words = np.random.default_rng(0).integers(3000, size=(count, 6)) * (width // 3000)
    return sparse.csr_array((np.ones(words.size), words.ravel(), np.arange(0, words.size + 1, 6)), (count, width))


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "jaccard"])
def test_medoids_of_hashed_words_predict_their_own_labels_and_start_another_fit(metric):
    rows = hashed(300)
    model = VNSKMedoids(5, metric=metric, max_iter=5, random_state=0).fit(rows)
    assert rows.nnz == 1800  # Repeated entries are still there.
    assert np.array_equal(model.predict(rows), model.labels_)
    again = VNSKMedoids(5, metric=metric, max_iter=1, init=model.cluster_centers_, random_state=0).fit(rows)
    assert again.inertia_ <= model.inertia_ * (1 + 1e-9)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("value", [0, 1])
def test_equal_sparse_rows_cost_nothing(metric, value):
    with pytest.warns(UserWarning, match="only 1 distinct"):
        assert VNSKMedoids(2, metric=metric).fit(hashed(1)[[0] * 20] * value).inertia_ == 0


@pytest.mark.parametrize("estimator", [VNSKMeans, VNSKMedoids])
def test_with_outliers_a_row_without_weight_goes_to_its_nearest_centre(estimator):
    for seed in range(4):
        rows = np.random.default_rng(seed).random((200, 5))
        model = estimator(5, outliers=9, max_iter=3, random_state=0).fit(rows, sample_weight=np.arange(200) % 2)
        assert np.array_equal(model.labels_[::2], model.predict(rows[::2]))


def test_medoids_are_whole_rows_even_where_most_rows_have_a_gap():
    rows, groups = make_blobs(600, 4, centers=4, cluster_std=1.2, random_state=1)
    rows[np.random.default_rng(0).random(rows.shape) < 0.2] = np.nan
    model = VNSKMedoids(4, max_iter=30, random_state=0).fit(rows)
    assert not np.isnan(model.cluster_centers_).any()
    assert adjusted_rand_score(groups, model.labels_) > 0.9
