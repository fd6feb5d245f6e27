"""A range of k together with each metric and limit, through to the verdict and the page."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, silhouette_score

from vnsframe import load_recipe
from vnsframe_cluster import Means, cluster
from vnsframe_cluster.choose_k import choose_k

RNG, CLASSES = np.random.default_rng(0), np.arange(90) % 3
ROWS = 1 + 9 * np.eye(3)[CLASSES] + RNG.normal(0, 0.6, (90, 3))
WITH_STRAYS = np.vstack([ROWS, RNG.uniform(30, 90, (4, 3)) * [[1], [-1], [1], [-1]]])
BUMPS = np.exp(-((np.arange(16) - RNG.uniform(5, 10, (90, 1))) ** 2) / 4) * np.take([-4, 0, 4], CLASSES)[:, None]
PLACES = np.array([[0, 180], [6, 172], [-6, 188]])[CLASSES] + RNG.normal(0, 0.6, (90, 2))
PAIRS = {
    "gower": (pd.DataFrame(ROWS[:, :2]).assign(plan=np.take(list("ABC"), CLASSES)), {"metric": "gower"}),
    "dtw": (BUMPS + RNG.normal(0, 0.1, BUMPS.shape), {"metric": "dtw"}),
    "cosine": (ROWS * RNG.uniform(1, 50, (90, 1)), {"metric": "cosine"}),
    "haversine": (pd.DataFrame(PLACES, columns=["lat", "lon"]), {"metric": "haversine"}),
    "precomputed": (cdist(ROWS, ROWS), {"metric": "precomputed"}),
    "weights": (WITH_STRAYS, {"weights": np.r_[RNG.uniform(1, 9, 90), np.zeros(4)], "scale": "none"}),
    "size limits": (ROWS, {"size_min": 10, "size_max": 50}),
    "balance": (ROWS, {"balanced": True, "method": "means"}),
    "outliers": (WITH_STRAYS, {"outliers": 4, "scale": "none"}),
}


@pytest.mark.parametrize("kind", PAIRS)
def test_planted_groups_are_found_in_a_range_and_called_clear(kind):
    data, options = PAIRS[kind]
    answer = cluster(data, range(2, 7), **options)
    assert (answer.verdict, adjusted_rand_score(CLASSES, answer.labels[:90])) == ("clear groups", 1)
    assert set(answer.document["choice"]["votes"].values()) == {3}
    assert "Chose k = 3" in repr(answer)
    assert (answer.gap is None) == (kind in ("size limits", "balance", "outliers"))


def test_each_k_is_scored_without_its_own_outliers():
    rows, solutions = np.random.default_rng(1).normal(size=(80, 2)), {}

    def run(recipe):
        solutions[recipe.problem.n_clusters] = (result := recipe.run()).solution
        return result

    choice = choose_k(load_recipe("limited-kmeans.yaml", problem=Means(rows, 2, outliers=8), seed=0), range(2, 6), run)
    assert len({tuple(solution.outliers) for solution in solutions.values()}) > 1
    for trial in choice.trials:
        labels = solutions[trial.k].labels
        assert trial.silhouette == pytest.approx(silhouette_score(rows[labels >= 0], labels[labels >= 0]))


def test_sparse_rows_have_their_k_chosen(monkeypatch):
    monkeypatch.setattr("vnsframe_cluster.model.validation.DENSE_LIMIT", 0)
    words = np.random.default_rng(0).integers(15, size=(90, 20)) + 15 * CLASSES[:, None]
    rows = csr_array((np.ones(words.size), (np.arange(90).repeat(20), words.ravel())), shape=(90, 45))
    choice = choose_k(load_recipe("kmeans.yaml", problem=Means(rows, 2, metric="cosine"), seed=0), range(2, 6))
    assert (choice.verdict.structure.clear, adjusted_rand_score(CLASSES, choice.result.solution.labels)) == (True, 1)
