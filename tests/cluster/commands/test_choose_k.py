import attrs
import numpy as np
import pytest
from sklearn.metrics import calinski_harabasz_score

from vnsframe import Seconds, load_recipe
from vnsframe_cluster import Means, Medoids
from vnsframe_cluster.choose_k import choose_k

RNG = np.random.default_rng(0)
CENTRES = np.repeat([[0, 0], [10, 0], [5, 9], [100, 0], [100, 14]], [150, 150, 150, 20, 20], axis=0)
ROWS = CENTRES + RNG.normal(size=CENTRES.shape)


def recipe_for(problem, **settings):
    return load_recipe(f"k{problem.name}.yaml", problem=problem, seed=0, **settings)


@pytest.mark.parametrize("kind", [Medoids, Means])
def test_near_clusters_are_told_apart_beside_far_ones(kind):
    choice = choose_k(recipe_for(kind(ROWS, 1)), range(1, 11))
    assert [trial.k for trial in choice.trials] == list(range(1, 11))
    assert choice.recipe.problem.n_clusters == len(choice.result.solution.centres) == 5


def test_the_score_of_means_is_that_of_scikit_learn():
    choice = choose_k(recipe_for(Means(ROWS, 1)), range(4, 7))
    expected = calinski_harabasz_score(ROWS, choice.result.solution.labels)
    assert choice.trials[1].calinski_harabasz == pytest.approx(expected)


def test_the_score_of_medoids_uses_the_overall_medoid():
    choice = choose_k(recipe_for(Medoids(ROWS, 1)), range(4, 7))
    distances = np.linalg.norm(ROWS[:, None] - ROWS, axis=2)
    total, within = np.sum(distances[distances.sum(axis=0).argmin()] ** 2), np.sum(choice.result.solution.distances**2)
    assert choice.trials[1].calinski_harabasz == pytest.approx(
        (total - within) / 4 / (within / (len(ROWS) - 5)), rel=1e-3
    )


def test_a_time_limit_covers_the_whole_choice():
    limits = []

    def run(recipe):
        limits.extend(rule.limit for rule in recipe.search.stop)
        return attrs.evolve(recipe.search, stop=Seconds(0)).run(recipe.problem)

    choose_k(recipe_for(Medoids(ROWS, 1), seconds=8), range(2, 6), run)
    assert limits == [1, 1, 1, 1, 4]


def test_an_interrupted_choice_keeps_the_best_k_so_far():
    def run(recipe):
        return attrs.evolve(recipe.run(), cancelled=recipe.problem.n_clusters == 4)

    choice = choose_k(recipe_for(Medoids(ROWS, 1)), range(2, 8), run)
    assert (choice.result.cancelled, choice.recipe.problem.n_clusters, choice.trials[0].k) == (True, 5, 4)
