import numpy as np
import pytest
from hypothesis import assume, given
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, davies_bouldin_score

from tests.cluster.instances import instances
from vnsframe import VNS, Iterations
from vnsframe.components.descent import FirstImprovement
from vnsframe_cluster import QC, DaviesBouldin, Knn, Means, Medoids, MedoidSilhouette, Pam, Random, VNSKMeans
from vnsframe_cluster.model import measures
from vnsframe_cluster.model.measures import adjusted_rand_index


@given(instances(("euclidean", "manhattan", "precomputed"), separate_sites=False))
def test_qc_follows_its_definition(instance):
    solution, weights = instance.start(), instance.weights
    own = solution.centres[solution.labels]
    within, between = (
        np.average(solution.distances, weights=weights),
        weights @ instance.costs[np.ix_(own, own)] @ weights,
    )
    assert measures.qc(solution) == pytest.approx(within / (between / weights.sum() ** 2) if between else np.inf)


@given(instances(("euclidean", "manhattan")))
def test_the_medoid_silhouette_follows_its_definition(instance):
    solution = instance.start()
    assume(len(solution.centres) > 1)
    nearest, second = np.sort(instance.costs[:, solution.centres], axis=1)[:, :2].T
    widths = [1 - a / b if b else 0 for a, b in zip(nearest, second, strict=True)]
    assert measures.medoid_silhouette(solution) == pytest.approx(np.average(widths, weights=instance.weights), abs=1e-4)


def test_davies_bouldin_about_the_means_equals_scikit_learns():
    rows = Means("blobs-300", 6).space.clients
    solution = Means(rows, 6).solution(VNSKMeans(6, random_state=0).fit(rows).cluster_centers_)
    assert measures.davies_bouldin(solution) == pytest.approx(davies_bouldin_score(rows, solution.labels))


def test_with_one_cluster_the_sum_of_distances_decides_in_the_place_of_qc():
    problem = Medoids("blobs-200", 1)
    result = VNS(initial=Random(), neighbourhood=Knn(200), local_search=Pam(), objective=QC(), stop=Iterations(1)).run(
        problem, seed=0
    )
    assert result.objective == np.inf
    assert result.solution.cost == pytest.approx(cdist(problem.space.clients, problem.space.clients).sum(axis=0).min())


@pytest.mark.parametrize("objective", [QC(), DaviesBouldin(), MedoidSilhouette()], ids=repr)
def test_any_objective_can_be_searched_directly(objective):
    search = VNS(
        initial=Random(), neighbourhood=Knn(5), local_search=FirstImprovement(), objective=objective, stop=Iterations(1)
    )
    run = search.new_run(Medoids("blobs-90", 3), seed=0)
    found = search.solve(run)
    assert run.best.value < run.start.value
    assert min(objective.evaluate(other, run) for other in Knn(5).neighbours(found, 1, run)) >= run.best.value


@pytest.mark.parametrize(("rows", "classes", "clusters"), [(1, 1, 1), (5, 1, 1), (6, 1, 4), (4, 99, 99), (300, 3, 7)])
def test_the_adjusted_rand_index_equals_scikit_learns(rows, classes, clusters):
    rng = np.random.default_rng(0)
    truth, labels = rng.integers(classes, size=rows).astype(str), rng.integers(-1, clusters - 1, size=rows)
    assert adjusted_rand_index(truth, labels) == pytest.approx(adjusted_rand_score(truth, labels))
