import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from vnsframe import load_recipe
from vnsframe.experiments import compare, load_experiment
from vnsframe_cluster import Means, Medoids

ROWS = np.random.default_rng(0).normal(size=(80, 2))
COSTS = cdist(ROWS, ROWS)


def start_and_result(name, problem):
    recipe = load_recipe(name, problem=problem, seed=3)
    run = recipe.search.new_run(problem, seed=3)
    found = recipe.search.solve(run)
    return run.start.solution, found


def test_classic_kmeans_is_lloyds_algorithm():
    start, found = start_and_result("classic-kmeans", Means(ROWS, 5))
    assert found.cost == pytest.approx(KMeans(5, init=start.centres, tol=0).fit(ROWS).inertia_)


def test_classic_pam_ends_where_no_swap_helps():
    _, found = start_and_result("classic-pam", Medoids(ROWS, 4))
    others = (COSTS[:, np.delete(found.centres, slot)].min(axis=1) for slot in range(4))
    assert min(np.minimum(COSTS, rest).sum(axis=1).min() for rest in others) == pytest.approx(found.cost)


def test_classic_kmedoids_ends_with_each_clusters_own_medoid():
    _, found = start_and_result("classic-kmedoids", Medoids(ROWS, 4))
    clusters = [np.flatnonzero(found.labels == slot) for slot in range(4)]
    assert found.cost == pytest.approx(sum(COSTS[np.ix_(rows, rows)].sum(axis=0).min() for rows in clusters))


def test_classic_clarans_restarts_once():
    result = load_recipe("classic-clarans", problem=Medoids(ROWS, 4), seed=0).run()
    assert result.tallies["restart", 1].tries == 1
    assert result.objective < result.initial_objective


def test_the_papers_comparison_runs_and_its_improved_methods_beat_kmeans():
    smaller = ["instances={blobs: {data: blobs-450, n_clusters: 15}}", "figures=null", "seeds=3"]
    comparison = compare(load_experiment("paper-comparison", smaller))
    means = comparison.summary.set_index("recipe")["mean"]
    assert comparison.runs.error.isna().all() and len(means) == 9
    assert means[["NHCA", "CIGC", "ABRAC", "HC_VNS", "HC_VNS by distances", "HC_VNS literal"]].max() < means["K-means"]


def test_a_users_file_joins_the_figure_of_real_data(tmp_path):
    np.save(path := tmp_path / "mine.npy", ROWS)
    experiment = load_experiment("paper-comparison", [f"instances.mine={{data: {path}, n_clusters: 3}}", "seeds=1"])
    assert [chart.name for chart in experiment.charts if "mine" in chart.instances] == ["figure-4"]
