"""Size limits, capacities and outliers, against an exact solver and on planted answers."""

import itertools
import pickle

import attrs
import numpy as np
import pytest
from hypothesis import given
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.metrics.pairwise import cosine_distances

from tests.cluster.limited import Case, cases
from vnsframe import InputError, Iterations, load_search
from vnsframe_cluster import (
    Allocation,
    ClusterObjective,
    LimitsError,
    Means,
    Medoids,
    VNSKMeans,
    VNSKMedoids,
)
from vnsframe_cluster.model import assignment, clustering

BOTH = pytest.mark.parametrize("estimator", [VNSKMeans, VNSKMedoids])
ROWS = make_blobs([200, 60, 30, 10], random_state=0)[0]
DEMAND = np.random.default_rng(0).integers(1, 20, len(ROWS))


def search(**changes):
    return attrs.evolve(load_search("limited-kmedoids.yaml", Medoids), **changes)


@given(cases())
def test_the_search_finds_the_optimum_or_refuses_where_there_is_none(case):
    if (optimum := case.optimum()) is None:
        with pytest.raises(LimitsError):
            search().run(case.problem(), seed=0).solution.require_feasible()
    else:
        result = search().run(case.problem(), seed=0)
        assert case.cost_of(result.solution) == pytest.approx(optimum) == result.objective


@given(cases(demands=[False], most_clusters=12, most_rows=40))
def test_unit_demands_are_assigned_optimally_to_given_centres(case):
    opened = list(dict.fromkeys([*case.fixed, *range(case.k)]))[: case.k]
    solution, optimum = case.problem().solution(opened), case.optimum(opened)
    assert bool(solution.violation) == (optimum is None)
    assert optimum is None or case.cost_of(solution) == pytest.approx(optimum, abs=1e-6)


@given(cases())
def test_a_search_with_no_iterations_keeps_any_limits_that_can_be_kept(case):
    if (optimum := case.optimum()) is not None:
        result = search(stop=[Iterations(0)]).run(case.problem(), seed=0)
        assert case.cost_of(result.solution) >= optimum - 1e-6


@pytest.mark.parametrize("guessed", [False, True])
def test_equal_sizes_among_many_centres_match_the_hungarian_method(guessed, monkeypatch):
    monkeypatch.setattr(assignment, "ROWS_FOR_PRICES", (50 if guessed else 1000, 1))
    centres = np.random.default_rng(0).normal(0, 6, (50, 2))
    costs = np.repeat(cdist(ROWS, centres, "sqeuclidean"), 6, axis=1)
    solution = Means(ROWS, 50, balanced=True).solution(centres)
    assert solution.cost == pytest.approx(costs[linear_sum_assignment(costs)].sum())


@pytest.mark.parametrize("demand", [None, [3, 1, 4, 1, 5, 2, 2, 6, 1]])
def test_balanced_means_match_brute_force(demand):
    rows, sizes, found = ROWS[:9], demand or [1] * 9, []
    for labels in map(np.array, itertools.product(range(3), repeat=8)):
        labels = np.append(labels, 0)
        if np.ptp(np.bincount(labels, sizes, 3)) <= 1:
            found.append(sum(rows[labels == own].var(axis=0).sum() * np.sum(labels == own) for own in range(3)))
    assert VNSKMeans(3, balanced=True, random_state=0).fit(rows, demand=demand).inertia_ == pytest.approx(min(found))


@BOTH
@pytest.mark.parametrize("budget", [{"max_time": 0}, {"max_iter": 0}, {"max_iter": 2, "init": "random"}])
def test_limits_hold_under_any_budget(estimator, budget):
    model = estimator(7, balanced=True, random_state=0, **budget).fit(ROWS, demand=DEMAND)
    assert np.bincount(model.labels_, DEMAND).tolist() == model.loads_.tolist()
    assert np.ptp(model.loads_) <= 1


@pytest.mark.parametrize(
    ("demand", "loads"),
    [([10, 1, 1, 1, 1], [2, 2, 10]), ([3, 3, 2, 2, 2, 6], [6, 6, 6]), ([0.5, 0.5, 0.5, 0.5], [0.5, 0.5, 1])],
)
def test_balanced_demands_are_as_equal_as_they_can_be(demand, loads):
    assert sorted(VNSKMeans(3, balanced=True, random_state=0).fit(ROWS[: len(demand)], demand=demand).loads_) == loads


@pytest.mark.parametrize("metric", ["manhattan", "cosine", "canberra", "gower", lambda a, b: abs(a - b).max()])
def test_the_cost_is_that_of_the_labels_under_any_metric(metric):
    rows, weights = ROWS[:60], np.arange(60) % 3
    model = VNSKMedoids(4, metric=metric, size_min=14, size_max=16, max_iter=2, random_state=0)
    model.fit(rows, sample_weight=weights)
    assert 14 <= min(np.bincount(model.labels_)) <= max(np.bincount(model.labels_)) <= 16
    assert model.inertia_ == pytest.approx(weights @ model.transform(rows)[range(60), model.labels_])


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("form", [np.float32, sparse.csr_array])
def test_centres_are_the_means_of_their_rows_without_the_outliers(metric, form):
    model = VNSKMeans(3, metric=metric, balanced=True, outliers=0.02, max_iter=3, random_state=0).fit(form(ROWS))
    rows = ROWS / np.linalg.norm(ROWS, axis=1, keepdims=True) if metric == "cosine" else ROWS
    means = np.array([rows[model.labels_ == own].mean(axis=0) for own in range(3)])
    means /= np.linalg.norm(means, axis=1, keepdims=True) if metric == "cosine" else 1
    assert model.cluster_centers_ == pytest.approx(means, abs=1e-5)
    assert np.bincount(model.labels_ + 1).tolist() == [6, 98, 98, 98]


@BOTH
def test_far_rows_are_the_outliers_and_pull_no_centre(estimator):
    far = np.random.default_rng(0).normal(0, 1000, (9, 2))
    model = estimator(4, outliers=9, random_state=0).fit(np.vstack([far, ROWS]))
    assert model.outlier_indices_.tolist() == list(range(9))
    assert model.inertia_ == pytest.approx(estimator(4, random_state=0).fit(ROWS).inertia_, rel=1e-3)


@BOTH
@pytest.mark.parametrize("demand", [None, DEMAND])
def test_a_sample_and_parts_keep_the_limits_on_any_number_of_threads(estimator, demand, monkeypatch):
    monkeypatch.setitem(clustering.SAMPLE_SIZES, "compiled", (100, 1))
    one, two = (
        estimator(30, balanced=0.1, max_iter=4, n_jobs=jobs, random_state=0).fit(ROWS, demand=demand) for jobs in (1, 2)
    )
    assert one.labels_.tolist() == two.labels_.tolist()
    assert np.abs(one.loads_ / one.loads_.mean() - 1).max() <= 0.1 + 1e-9
    assert one.inertia_ < one.history_["cost"][0]


def test_unreachable_pairs_are_never_used():
    costs = cdist(ROWS[:30], ROWS[30:40])
    costs[costs > 4] = np.inf
    costs = costs[np.isfinite(costs).any(axis=1)]
    case = Case(costs, 5, np.ones(len(costs)), DEMAND[: len(costs)], 0, np.full(10, 75), 0, ())
    assert case.cost_of(search().run(case.problem(), seed=0).solution) == pytest.approx(case.optimum())


def test_an_unreached_row_is_no_outlier_and_has_no_load():
    costs = np.array([[1, 9], [2, 9], [50, 60], [9, 1], [np.inf, np.inf]])
    solution = search().run(Medoids(costs, 2, metric="precomputed", size_max=2, outliers=1), seed=0).solution
    assert (solution.outliers.tolist(), solution.unreached.tolist(), solution.cost) == ([2], [4], 4)


def test_another_recipe_keeps_the_limits():
    model = VNSKMedoids(3, balanced=True, recipe="basic-vns.yaml", max_iter=3, random_state=0).fit(ROWS[:30])
    assert model.loads_.tolist() == [10, 10, 10]


def test_a_solution_keeps_its_labels_when_stored_and_when_its_draft_changes():
    problem = Medoids(ROWS, 5, size_max=620, demand=DEMAND, outliers=3)
    solution = search(stop=[Iterations(1)]).checked().run(problem, seed=0).solution
    draft, labels = Allocation.of(solution), solution.labels.tolist()
    draft.jump(0.0, np.random.default_rng(0))
    draft.reassign()
    for kept in (pickle.loads(pickle.dumps(solution)), problem.restore(problem.describe(solution))):
        assert kept.labels.tolist() == labels != draft.freeze().labels.tolist()


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class Charged(Medoids):
    @property
    def opening_costs(self):
        return np.arange(len(self.space.eligible)) % 4 * 9.0


class WithCharges(ClusterObjective):
    def evaluate(self, solution, run):
        return np.inf if solution.violation else solution.cost + solution.problem.opening_costs[solution.centres].sum()


def test_a_plugins_opening_costs_are_searched_with_the_capacities():
    case = Case(cdist(ROWS[:25], ROWS[25:37]), 4, np.ones(25), DEMAND[:25], 0, 55.0 + 3 * np.arange(12), 0, ())
    result = search(objective=WithCharges()).run(problem := case.problem(Charged), seed=0)
    assert result.objective == pytest.approx(case.optimum(charges=problem.opening_costs))


@pytest.mark.parametrize(
    ("limits", "loads", "message"),
    [
        ({"size_max": 3}, {}, "There are 10 rows, but 3 cluster.* hold at most 3 × 3 = 9"),
        ({"size_min": 4}, {}, "must hold at least 3 × 4 = 12"),
        ({"size_max": 30}, {"demand": [1] * 9 + [31]}, "Row 9 .* fits nowhere: its demand is 31"),
        ({"size_max": 10}, {"demand": [6] * 4 + [1] * 6}, "4 rows each fill over half"),
        ({}, {"capacity": [3] * 10}, "3 largest site.* hold at most 9"),
        ({"size_min": 2}, {"capacity": [1] * 8 + [9, 9]}, "Only 2 site"),
        ({"size_min": 5, "size_max": 4}, {}, "is above the greatest"),
        ({"balanced": 0.01}, {}, "none is from 3.3 to"),
        ({"outliers": 8}, {}, "too few are left"),
        ({"size_max": 10}, {"demand": [4] * 6 + [3, 0, 0, 0]}, "found no way"),
        ({"outliers": 1.5}, {}, "whole number of rows, or a share"),
        ({"balanced": 5}, {}, "a share such as"),
        ({"size_max": -1}, {}, "one number from 0 up"),
        ({}, {"demand": [1] * 10}, "only fills limits"),
        ({"size_max": 9}, {"demand": [1] * 9 + [np.nan]}, "Row 9 .* has the demand nan"),
        ({"balanced": True, "outliers": 1}, {"demand": [1] * 10}, "cannot be balanced with outliers"),
    ],
)
def test_limits_that_cannot_be_met_are_refused_with_the_reason(limits, loads, message):
    with pytest.raises(InputError, match=message):
        VNSKMedoids(3, max_iter=1, **limits).fit(ROWS[:10], **loads)


@pytest.mark.parametrize("tolerance", [0.05, 0.02])
def test_tight_limits_on_tiny_clusters_still_give_compact_ones_about_their_means(tolerance):
    rng = np.random.default_rng(0)
    rows, demand = rng.normal(size=(600, 2)), rng.integers(1, 100, 600)
    model = VNSKMeans(200, balanced=tolerance, max_iter=1, random_state=0).fit(rows, demand=demand)
    own = [rows[model.labels_ == cluster] for cluster in range(200)]
    assert model.inertia_ == pytest.approx(sum(some.var(axis=0).sum() * len(some) for some in own))
    assert model.inertia_ < 100  # Labels that ignore cost give about 750.


def test_balance_among_fixed_sites_counts_only_the_rows_that_they_reach():
    costs = np.array([[1, 9, np.inf], [1, 2, np.inf], [1, 2, np.inf], [2, 1, np.inf], *[[np.inf, np.inf, 1]] * 2])
    solution = search().run(Medoids(costs, 2, metric="precomputed", balanced=True, fixed=[0, 1]), seed=0).solution
    assert (solution.loads.tolist(), solution.unreached.tolist()) == ([2, 2], [4, 5])


@pytest.mark.parametrize("seed", range(12))
def test_the_outliers_are_as_many_as_asked_whatever_is_out_of_reach(seed):
    rng = np.random.default_rng(seed)
    costs = np.where(rng.random((12, 6)) < 0.5, rng.random((12, 6)), np.inf)
    problem = Medoids(costs, 2, metric="precomputed", outliers=2, size_max=40, demand=rng.integers(1, 6, 12))
    solution = search(stop=[Iterations(seed % 3)]).run(problem, seed=0).solution
    assert len(solution.outliers) == 2
    assert solution.unreached.tolist() == np.flatnonzero(np.isinf(costs[:, solution.centres]).all(axis=1)).tolist()


@pytest.mark.parametrize("estimator", [VNSKMeans, VNSKMedoids])
@pytest.mark.parametrize("columns", [999, 1000])
@pytest.mark.parametrize("rows", [60, 1100])
def test_documents_are_balanced_by_topic_whether_or_not_they_stay_sparse(estimator, columns, rows):
    rng, topics = np.random.default_rng(0), np.arange(rows) % 4
    words = topics[:, None] * 200 + rng.integers(12, size=(rows, 8))
    documents = csr_array((np.ones(words.size), (np.repeat(np.arange(rows), 8), words.ravel())), (rows, columns))
    model = estimator(4, metric="cosine", balanced=True, max_iter=2, random_state=0).fit(documents)
    assert len(set(zip(topics, model.labels_, strict=True))) == len(set(model.labels_)) == 4
    centres = model.cluster_centers_
    costs = cosine_distances(documents, centres)[np.arange(rows), model.labels_]
    assert model.inertia_ == pytest.approx(costs.sum())


@pytest.mark.parametrize("estimator", [VNSKMeans, VNSKMedoids])
@pytest.mark.parametrize("kept_cells", [0, 2**24])
def test_embeddings_are_balanced_at_the_least_cost_for_their_centres(estimator, kept_cells, monkeypatch):
    monkeypatch.setattr("vnsframe_cluster.model.space.MOST_KEPT_CELLS", kept_cells)
    rows = make_blobs([100, 41, 12], 64, cluster_std=6, random_state=0)[0].astype(np.float32)
    model = estimator(3, metric="cosine", balanced=True, max_iter=3, random_state=0).fit(rows)
    costs = cosine_distances(rows.astype(float), model.cluster_centers_.astype(float)).repeat(51, axis=1)
    assert np.bincount(model.labels_).tolist() == [51, 51, 51]
    assert model.inertia_ == pytest.approx(costs[linear_sum_assignment(costs)].sum(), rel=1e-5)
