"""Inputs that break other clustering libraries, through the estimators and through the command."""

import json
import re
import tracemalloc
import warnings
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from vnsframe import InputError
from vnsframe_cluster import HCVNS, Means, Medoids, VNSKMeans, VNSKMedoids

BLOBS, CLASSES = make_blobs(150, 3, centers=4, cluster_std=0.4, random_state=3)
CIRCLE = np.column_stack([np.cos(turn := np.arange(24) * np.pi / 12), np.sin(turn)])
GRID = np.argwhere(np.ones((5, 5))).astype(float)
both_methods = pytest.mark.parametrize("method", ["medoids", "means"])


def column(*values):
    return np.array(values, float)[:, None]


def through_python(rows, k, method="medoids", weights=None, iterations=None, seconds=None, **options):
    estimator = VNSKMeans if method == "means" else VNSKMedoids
    model = estimator(k, random_state=0, max_iter=iterations, max_time=seconds, **options)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.fit(rows, sample_weight=weights)
    medoids = getattr(model, "medoid_indices_", None)
    notes = [str(warning.message) for warning in caught]
    return SimpleNamespace(
        labels=model.labels_, cost=model.inertia_, medoids=medoids, centres=model.cluster_centers_, warnings=notes
    )


def command_line(
    rows, k, method="medoids", weights=None, iterations=None, seconds=None, metric=None, init=None, recipe=None
):
    np.save("rows.npy", rows if weights is None else np.column_stack([rows, weights]))
    columns = f"--columns 1..{rows.shape[1]}" * (metric != "precomputed")
    options = {
        "--weight": None if weights is None else -1,
        "--metric": metric,
        "--recipe": recipe,
        "--time": seconds,
        "--set stop=null --set": None if iterations is None else f"stop.iterations={iterations}",
    }
    given = " ".join(f"{name} {value}" for name, value in options.items() if value is not None)
    start = f"--set initial=given --set initial.centres={str(init).replace(' ', '')}" if init else ""
    return f"cluster rows.npy -k {k} --method {method} --scale none {columns} {given} {start}"


@pytest.fixture(params=["python", "command"])
def cluster(request, vnsframe):
    def through_command(rows, k, *arguments, **options):
        shown = vnsframe(command_line(rows, k, *arguments, **options) + " --json")
        found = json.loads(shown.out)["solution"]
        medoids = np.array(found["medoid_indices"]) if "medoid_indices" in found else None
        centres = np.array(found["centres"]) if medoids is None else rows[medoids]
        notes = [line for line in shown.err.splitlines() if line.startswith("Warning")]
        return SimpleNamespace(
            labels=np.array(found["labels"]), cost=found["cost"], medoids=medoids, centres=centres, warnings=notes
        )

    return through_python if request.param == "python" else through_command


@pytest.fixture(params=["python", "command"])
def refusal(request, vnsframe):
    def message(*arguments, **options):
        if request.param == "command":
            return vnsframe.error(command_line(*arguments, **options))
        with pytest.raises(ValueError) as error:
            through_python(*arguments, **options)
        return str(error.value)

    return message


@both_methods
@pytest.mark.parametrize(("rows", "distinct"), [(column(4, 4, 4, 9, 9), 2), (np.full((40, 2), 0.1), 1)])
def test_fewer_distinct_points_than_clusters(cluster, method, rows, distinct):
    found = cluster(rows, 3, method)
    assert found.cost == 0
    assert method == "means" or len(set(found.medoids)) == 3
    assert len(found.warnings) == 1
    assert f"only {distinct} distinct" in found.warnings[0]


@both_methods
@pytest.mark.parametrize("rows", [CIRCLE, GRID], ids=["circle", "grid"])
@pytest.mark.parametrize("k", [1, 4, -1, 0], ids=["1", "4", "N-1", "N"])
def test_the_search_ends_among_ties(cluster, method, rows, k):
    k = k if k > 0 else len(rows) + k
    found = cluster(rows, k, method)
    power, apart = 1 + (method == "means"), cdist(rows, rows)
    assert found.cost == pytest.approx(np.sum(cdist(rows, found.centres).min(axis=1) ** power))
    if method == "medoids" and k != 4:
        assert found.cost == pytest.approx(apart.sum(axis=0).min() if k == 1 else (len(rows) - k) * apart[0, 1])


@pytest.mark.parametrize(
    ("rows", "k", "options", "words"),
    [
        (BLOBS, 0, {}, ["0", "from 1"]),
        (BLOBS, 151, {}, ["151", "150"]),
        (BLOBS, 151, {"method": "means"}, ["151", "150"]),
        (BLOBS[:0], 1, {}, ["0 sample|must hold rows"]),
        (np.vstack([BLOBS, [0, np.inf, 0]]), 2, {}, ["inf", "finite"]),
        (np.vstack([BLOBS, [0, -np.inf, 0]]), 2, {"method": "means"}, ["inf", "finite"]),
        (BLOBS, 2, {"weights": np.r_[-3.0, np.ones(149)]}, ["-3", "at least 0|from 0 up"]),
        (BLOBS, 2, {"init": [2, 2]}, ["2 more than once", "distinct"]),
        (BLOBS, 2, {"init": [2, 150]}, ["150", "from 0 to 149"]),
        (BLOBS, 2, {"metric": "euclidian"}, ["euclidian", "euclidean"]),
        (np.exp(-cdist(BLOBS, BLOBS)), 2, {"metric": "precomputed"}, ["similarity"]),
        (np.array([[0, np.nan], [1, 0]]), 1, {"metric": "precomputed"}, ["NaN"]),
    ],
)
def test_bad_input_is_refused_with_the_value_and_what_is_allowed(refusal, rows, k, options, words):
    message = refusal(rows, k, **options)
    assert all(re.search(word, message) for word in words), message


def test_weights_count_as_repeated_rows(cluster):
    found = cluster(column(0, 2, 20), 1, weights=[1, 1, 50])
    assert (found.medoids.tolist(), found.cost) == ([2], 38)
    counts = np.random.default_rng(0).integers(1, 4, 150)
    for method in ("medoids", "means"):
        assert cluster(BLOBS, 4, method, counts).cost == pytest.approx(
            cluster(BLOBS.repeat(counts, axis=0), 4, method).cost
        )


def test_a_row_without_weight_is_still_a_candidate(cluster):
    rows = np.array([[1.0, 0], [-0.5, 0.9], [-0.5, -0.9], [0, 0]])
    assert cluster(rows, 1, weights=[1, 1, 1, 0]).medoids.tolist() == [3]


@pytest.mark.parametrize("init", ["random", "kmeans++", "build"])
def test_weights_count_in_seeding(init):
    weights = np.where(np.arange(150) == 77, 1e9, 1.0)
    assert through_python(BLOBS, 1, weights=weights, iterations=0, init=init).medoids.tolist() == [77]


@both_methods
@pytest.mark.parametrize("sizes", [(100, 100, 100), (25_000, 24_995, 5)], ids=["sorted", "remote"])
def test_each_far_group_gets_a_centre(cluster, method, sizes):
    groups = np.repeat([0, 1, 2], sizes)
    rows = np.random.default_rng(0).normal(size=(len(groups), 2)) + np.array([[0, 0], [50, 0], [0, 20_000]])[groups]
    found = cluster(rows, 3, method)
    assert adjusted_rand_score(found.labels, groups) == 1
    assert method == "means" or sorted(groups[found.medoids]) == [0, 1, 2]


@both_methods
@pytest.mark.parametrize("budget", [{"iterations": 0}, {"iterations": 1}, {"seconds": 0}, {"seconds": 0.002}], ids=str)
def test_any_budget_gives_nearest_labels_and_their_cost(cluster, method, budget):
    rows = np.random.default_rng(0).normal(size=(3000, 5))
    found = cluster(rows, 20, method, **budget)
    apart = cdist(rows, found.centres)
    np.testing.assert_array_equal(found.labels, apart.argmin(axis=1))
    assert found.cost == pytest.approx(np.sum(apart.min(axis=1) ** (1 + (method == "means"))), rel=1e-12)


@both_methods
@pytest.mark.parametrize(("shift", "factor"), [(1e9, 1), (0, 1e-12), (0, 1e12)])
def test_an_offset_or_a_unit_changes_nothing(cluster, method, shift, factor):
    found = cluster(BLOBS * factor + shift, 4, method)
    assert adjusted_rand_score(found.labels, CLASSES) == 1
    assert found.cost == pytest.approx(
        cluster(BLOBS, 4, method).cost * factor ** (1 + (method == "means")), rel=1e-6, abs=0
    )


@both_methods
def test_fine_detail_survives_beside_a_huge_gap(cluster, method):
    found = cluster(np.vstack([BLOBS, BLOBS + 1e10]), 8, method)
    assert adjusted_rand_score(found.labels, np.append(CLASSES, CLASSES + 4)) == 1


@both_methods
def test_close_float32_rows_have_a_cost(cluster, method):
    found = cluster(column(0.9999, 1.0001, -0.9999, -1.0001).astype(np.float32), 2, method)
    assert found.labels[0] == found.labels[1] != found.labels[2] == found.labels[3]
    assert found.cost == pytest.approx(4e-8 if method == "means" else 4e-4, rel=1e-2)


@pytest.mark.parametrize("metric", ["seuclidean", "mahalanobis", "gower"])
def test_fitted_scales_do_not_depend_on_the_rows_to_label(metric, vnsframe):
    rows = BLOBS * [1, 100, 0.01]
    model = VNSKMedoids(6, metric=metric, random_state=0).fit(rows)
    np.testing.assert_array_equal(model.predict(rows[::-1])[::-1], model.labels_)
    assert [model.predict(row[None])[0] for row in rows] == model.labels_.tolist()

    labels = vnsframe.json(command_line(rows, 6, metric=metric) + " --out result")["solution"]["labels"]
    for some in (slice(None, None, -1), slice(7, 8)):
        np.save("new.npy", rows[some])
        assert vnsframe.json("assign new.npy --using result")["labels"] == labels[some]


def test_the_rows_of_a_matrix_are_the_clients(cluster):
    found = cluster(np.array([[0, 2, 2], [8, 0, 8], [8, 3, 0]]), 1, metric="precomputed")
    assert (found.medoids.tolist(), found.cost) == ([1], 5)


def test_no_single_swap_improves_pam_on_costs_that_are_no_metric(cluster):
    costs = np.random.default_rng(0).integers(1, 1000, (80, 80)) * (1 - np.eye(80))
    found = cluster(costs, 5, metric="precomputed", recipe="classic-pam.yaml")
    for slot in range(5):
        rest = costs[:, np.delete(found.medoids, slot)].min(axis=1)
        assert np.minimum(costs, rest[:, None]).sum(axis=0).min() >= found.cost


@pytest.mark.parametrize("recipe", ["kmedoids.yaml", "paper-hcvns.yaml"])
def test_fifty_thousand_rows_need_no_square_array(cluster, recipe):
    rows = np.random.default_rng(0).random((50_000, 2))
    cluster(rows[:200], 5, recipe=recipe, iterations=2)
    tracemalloc.start()
    found = cluster(rows, 5, recipe=recipe, iterations=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # The command's verdict holds the distances within a sample of 2,000 rows.
    assert found.cost == pytest.approx(cdist(rows, found.centres).min(axis=1).sum())


def read_only(rows):
    rows = rows.copy()
    rows.flags.writeable = False
    return rows


@pytest.mark.parametrize("estimator", [VNSKMedoids, VNSKMeans, HCVNS])
@pytest.mark.parametrize(
    "form", [read_only, np.asfortranarray, np.int32, np.float32, sparse.csr_matrix, sparse.coo_array, pd.DataFrame]
)
def test_any_form_of_the_same_table_gives_the_same_result_and_stays_unchanged(estimator, form):
    rows = np.round(BLOBS * 10)
    given = form(rows.copy())
    plain, other = (estimator(6, random_state=0).fit(X) for X in (rows, given))
    np.testing.assert_array_equal(other.labels_, plain.labels_)
    assert other.inertia_ == pytest.approx(plain.inertia_, rel=1e-11 * (form is np.float32), abs=0)
    np.testing.assert_array_equal(given.toarray() if sparse.issparse(given) else given, rows)


@pytest.mark.parametrize("form", [np.asfortranarray, np.int32])
def test_any_form_of_the_same_array_file_gives_the_same_result(cluster, form):
    rows = np.round(BLOBS * 10)
    np.testing.assert_array_equal(cluster(form(rows), 6).labels, cluster(rows, 6).labels)


def test_a_cache_past_its_limit_is_refused_with_the_figure():
    with pytest.raises(InputError, match=r"needs \d+\.\d GiB .* limit is 4 GiB"):
        VNSKMedoids(30_000, metric="canberra").fit(np.random.default_rng(0).random((50_000, 1)))


@pytest.mark.parametrize("big", [1e6, 1e9, np.inf])
def test_a_big_number_for_unreachable_pairs_changes_nothing(cluster, big):
    costs = cdist(BLOBS, BLOBS)
    found = cluster(np.where(costs > 3, big, costs), 8, metric="precomputed", iterations=200)
    assert found.cost == pytest.approx(cluster(costs, 8, metric="precomputed", iterations=200).cost)


@pytest.mark.parametrize("big", [1e18, 1e50, np.finfo(float).max])
def test_a_cost_that_would_drown_the_others_is_refused(big):
    costs = cdist(BLOBS, BLOBS)
    costs[3, 1] = big
    with pytest.raises(InputError, match="mark an unreachable pair with inf"):
        through_python(costs, 1, metric="precomputed")
    with pytest.raises(InputError, match="would drown the others"):
        through_python(range(150), 3, metric=lambda a, b: costs[a, b], recipe="classic-pam.yaml")


@both_methods
def test_a_fill_value_and_an_overflowing_weight_are_refused(refusal, method):
    assert "9.97e+36" in refusal(np.vstack([BLOBS, np.full(3, 9.97e36)]), 5, method)
    assert "1e+160" in refusal(BLOBS, 5, method, np.full(150, 1e160))


def test_means_with_few_rows_leave_an_empty_one_out():
    assert through_python(np.vstack([BLOBS[:4], np.full(3, np.nan)]), 3, "means").labels[-1] == -1


def test_starting_coordinates_are_checked_and_moved_to_distinct_rows():
    assert len(set(through_python(BLOBS, 3, init=BLOBS[[7, 7, 9]], iterations=0).medoids) | {7, 9}) == 3
    with pytest.raises(ValueError, match="`init` has 1 columns"):
        through_python(BLOBS, 3, init=BLOBS[:3, :1])


def test_a_function_gets_large_integers_unrounded():
    hashes = 2**60 + np.array([[0], [1], [48], [49]])
    assert through_python(hashes, 2, metric=lambda a, b: int(a[0] ^ b[0]).bit_count()).cost == 2


def test_a_masked_cell_is_missing():
    hidden = np.ma.masked_greater(np.vstack([BLOBS, [1e9, *BLOBS[0, 1:]]]), 1e8)
    assert adjusted_rand_score(through_python(hidden, 4).labels, [*CLASSES, CLASSES[0]]) == 1


@pytest.mark.parametrize("metric", ["dice", "braycurtis"])
def test_rows_of_zeros_are_equal(metric):
    assert through_python(np.array([[0, 0], [0, 0], [1, 1]]), 2, metric=metric).cost == 0


def test_an_empty_row_is_never_a_site():
    rows = np.vstack([np.full(3, np.nan), BLOBS])
    with pytest.raises(InputError, match="fixed site 0"):
        Medoids(rows, 2, fixed=[0]).prepare()
    gapped, whole = Means(rows, 2), Means(BLOBS, 2)
    centres = BLOBS[:2] + 0.1
    assert gapped.measures(gapped.solution(centres)) == pytest.approx(whole.measures(whole.solution(centres)))
