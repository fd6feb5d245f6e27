import json
from pathlib import Path

import attrs
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import calinski_harabasz_score, silhouette_score

from tests.benchmarks import decisions, labelled
from vnsframe import InputError, Seconds, load_recipe
from vnsframe_cluster import Means, Medoids
from vnsframe_cluster.choose_k import choose_k
from vnsframe_cluster.judging.criteria import TITLES

RNG = np.random.default_rng(0)
CENTRES = np.repeat([[0, 0], [10, 0], [5, 9], [100, 0], [100, 14]], [150, 150, 150, 20, 20], axis=0)
ROWS = CENTRES + RNG.normal(size=CENTRES.shape)
LINE = np.repeat([0, 20, 40], 100)[:, None] + RNG.normal(size=(300, 1))


def recipe_for(problem, **settings):
    return load_recipe(f"k{problem.name}.yaml", problem=problem, seed=0, **settings)


@pytest.mark.parametrize("kind", [Medoids, Means])
def test_near_clusters_are_told_apart_beside_far_ones(kind):
    choice = choose_k(recipe_for(kind(ROWS, 1)), range(1, 11))
    assert [trial.k for trial in choice.trials] == list(range(1, 11))
    assert choice.recipe.problem.n_clusters == len(choice.result.solution.centres) == 5


@pytest.mark.parametrize("kind", [Medoids, Means])
def test_the_scores_are_those_of_scikit_learn(kind):
    choice = choose_k(recipe_for(kind(ROWS, 1)), range(4, 7))
    trial, labels = choice.trials[1], choice.result.solution.labels
    assert trial.calinski_harabasz == pytest.approx(calinski_harabasz_score(ROWS, labels))
    assert trial.silhouette == pytest.approx(silhouette_score(ROWS, labels))


@pytest.mark.parametrize("kind", [Medoids, Means])
@pytest.mark.parametrize(("data", "most", "k"), [(LINE, 10, 3), (LINE, 30, 3), ("iris", 10, 3), ("wine", 20, 3)])
def test_the_vote_finds_known_groups(kind, data, most, k):
    verdict = choose_k(recipe_for(kind(data, 1, scale="auto")), range(2, most + 1)).verdict
    assert (verdict.k, verdict.structure.clear, verdict.cautions) == (k, True, [])


@pytest.mark.parametrize("criterion", TITLES)
def test_a_named_criterion_decides_alone(criterion):
    choice = choose_k(recipe_for(Medoids(LINE, 1)), range(2, 21), criterion=criterion)
    k = choice.recipe.problem.n_clusters
    assert choice.verdict.votes == {criterion: k}
    assert k > 10 if criterion == "calinski-harabasz" else k == 3


@pytest.mark.parametrize("shape", [(200, 1), (300, 2), (40, 3), (150, 30)])
@pytest.mark.parametrize("kind", ["uniform", "normal"])
def test_noise_has_no_clear_structure_and_a_wider_range_is_not_advised(shape, kind):
    rows = getattr(np.random.default_rng(1), kind)(size=shape)
    verdict = choose_k(recipe_for(Means(rows, 1)), range(2, 9)).verdict
    assert (verdict.structure.clear, verdict.widen) == (False, None)


def test_a_winner_without_structure_yields_to_a_favourite_with_it(monkeypatch):
    grid = np.repeat(np.mgrid[:4, :4].reshape(2, -1).T * 8, 15, axis=0) + np.random.default_rng(0).normal(size=(240, 2))
    votes = {"silhouette": 2, "calinski-harabasz": 2, "knee": 16}
    monkeypatch.setattr("vnsframe_cluster.judging.k_comparison.elect", lambda *_: (2, votes))
    verdict = choose_k(recipe_for(Means(grid, 1)), range(2, 19)).verdict
    assert (verdict.k, verdict.structure.clear) == (16, True)
    assert "clear groups, which 2 does not" in verdict.reason


def test_noise_is_one_cluster_if_the_range_allows_it():
    choice = choose_k(recipe_for(Means(np.random.default_rng(1).random((200, 2)), 1)), range(1, 7))
    assert len(choice.result.solution.centres) == 1


@pytest.mark.parametrize(
    ("data", "ks", "widen"),
    [
        ("blobs-600", range(2, 7), "up"),
        ("blobs-600", range(2, 16), "up"),
        ("blobs-600", range(5, 30, 5), None),
        (LINE, range(3, 9), "down"),
        (LINE[:200], range(2, 9), None),
        (LINE.round(-1), range(2, 4), None),
    ],
)
def test_widening_is_advised_only_where_it_can_help(data, ks, widen):
    assert choose_k(recipe_for(Means(data, 1)), ks).verdict.widen == widen


def test_weights_choose_as_copies_do():
    grid = np.arange(60.0)[:, None]
    copies = 1 + sum(np.exp(-((grid[:, 0] - peak) ** 2) / 4) * 60 for peak in (8, 24, 38, 53)).astype(int)
    weighted, copied = (
        choose_k(recipe_for(problem), range(2, 8))
        for problem in (Means(grid, 1, weights=copies), Means(grid.repeat(copies, 0), 1))
    )
    assert weighted.verdict.k == copied.verdict.k == 4
    assert weighted.trials[2].silhouette == pytest.approx(copied.trials[2].silhouette, rel=0.01)
    assert weighted.trials[2].calinski_harabasz == pytest.approx(copied.trials[2].calinski_harabasz, rel=0.01)


def test_a_few_rows_are_not_given_a_cluster_each():
    assert choose_k(recipe_for(Medoids(LINE[::34], 1)), range(1, 10)).verdict.k == 3


def test_a_table_of_trips_is_judged_by_its_centres():
    recipe = recipe_for(Medoids(np.abs(LINE - np.arange(-4, 45, 2)), 1, metric="precomputed"))
    assert choose_k(recipe, range(1, 8)).verdict.votes == {"medoid-silhouette": 3, "knee": 3}
    with pytest.raises(InputError, match="use vote, knee or medoid-silhouette"):
        choose_k(recipe, range(1, 8), criterion="silhouette")


def test_the_verdict_is_in_the_terminal_the_report_and_the_json(vnsframe):
    np.save("noise.npy", np.random.default_rng(0).random((200, 2)))
    printed = vnsframe("cluster noise.npy -k 2..6 --criterion davies-bouldin --out result").out
    choice = json.loads(Path("result/result.json").read_text(encoding="utf-8"))["choice"]
    assert (choice["criterion"], choice["clear_structure"], choice["widen"]) == ("davies-bouldin", False, None)
    for text in (printed, Path("result/report.html").read_text(encoding="utf-8"), choice["verdict"]):
        assert "no clear groups" in text
        assert "Davies-Bouldin index" in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-k 2..999999999", "1,000 values"),
        ("-k 2..99999999999", "1,000 values"),
        ("-k 2..5 --criterion silouette", "Did you mean 'silhouette'"),
        ("-k 3 --criterion knee", "from a range"),
    ],
)
def test_what_cannot_be_chosen_from_is_refused_before_the_file_is_read(vnsframe, options, message):
    assert message in vnsframe.error(f"cluster absent.csv {options}")


def test_a_time_limit_covers_the_whole_choice():
    limits = []

    def run(recipe):
        limits.extend(rule.limit for rule in recipe.search.stop)
        return attrs.evolve(recipe.search, stop=Seconds(0)).run(recipe.problem)

    choose_k(recipe_for(Medoids(ROWS, 1), seconds=8), range(2, 5), run)
    assert limits == [1, 1, 1, 1, 4]


def test_an_interrupted_choice_keeps_the_best_k_so_far():
    def run(recipe):
        return attrs.evolve(recipe.run(), cancelled=recipe.problem.n_clusters == 4)

    choice = choose_k(recipe_for(Medoids(ROWS, 1)), range(2, 8), run)
    assert (choice.result.cancelled, choice.recipe.problem.n_clusters, choice.trials[0].k) == (True, 5, 4)
    assert "before any k below 4 was tried" in choice.verdict.cautions[0]


def test_the_benchmark_scores_groups_and_noise_apart():
    rng = np.random.default_rng(0)
    cases = [labelled.Case("line", *labelled.line(rng, [0, 20, 40], 20)), *labelled.noise(rng, [("uniform", 60, 2)])]
    table = pd.DataFrame(decisions.outcomes(cases))
    ours, _, peer = decisions.summary({"tuning": table})
    assert (ours["Mean ARI"], ours["Noise called noise"], peer["Right k"]) == ("1.000", "1 of 1", "1 of 1")
    assert [row["Medoids"] for row in decisions.details(table)] == ["3: 1.00"]
