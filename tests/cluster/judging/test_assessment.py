import attrs
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples

from tests.benchmarks import populations
from tests.benchmarks.trust import posed
from vnsframe import Iterations, load_recipe
from vnsframe_cluster import Means, Medoids, assess
from vnsframe_cluster.choose_k import choose_k
from vnsframe_cluster.judging.assessment import STABLE
from vnsframe_cluster.judging.marks import marks
from vnsframe_cluster.judging.stability import best_overlaps
from vnsframe_cluster.judging.structure import structure

from .test_separation import blobs, first_three


def recipe_for(problem):
    return load_recipe(f"k{problem.name}.yaml", problem=problem, seed=0)


def solved(problem):
    return attrs.evolve(recipe_for(problem).search, stop=Iterations(20)).run(problem, seed=0).solution


def forms(rows, k):
    return {
        "means": Means(rows, k),
        "medoids": Medoids(rows, k),
        "canberra": Medoids(rows, k, metric="canberra"),
        "matrix": Medoids(cdist(rows[:300], rows[:300]), k, metric="precomputed"),
        "sites": Medoids(rows, k, sites=rows[:50] + 0.1),
        "outliers": Medoids(rows[:300], k, outliers=3),
    }


@pytest.mark.parametrize("form", ["means", "medoids", "canberra", "matrix", "sites", "outliers"])
def test_planted_groups_are_clear_and_stable(form):
    found = assess(solved(forms(blobs(2400), 3)[form]))
    assert found.headline == "clear groups"
    assert found.stability.min() > 0.97
    assert found.sentences[-1].startswith("Every cluster is stable")


@pytest.mark.parametrize("k", [1, 2, 7])
@pytest.mark.parametrize("draw", ["random", "standard_normal"])
def test_noise_has_no_clear_groups_at_a_single_k(draw, k):
    found = assess(solved(Means(getattr(np.random.default_rng(k), draw)((300, 4)), k)))
    assert (found.headline, found.better_k) == ("no clear groups", None)


@pytest.mark.parametrize("kind", populations.MASSES | populations.OTHER_MASSES)
def test_one_mass_of_any_shape_has_no_clear_groups(kind):
    made = (populations.MASSES | populations.OTHER_MASSES)[kind](np.random.default_rng(0), (300, 3))
    found = assess(solved(posed(populations.as_population(made), 4, turn=len(kind))))
    assert (found.headline, found.better_k) == ("no clear groups", None)


@pytest.mark.parametrize("kind", populations.GROUPS | populations.OTHER_GROUPS)
def test_groups_of_any_shape_are_clear(kind):
    made = (populations.GROUPS | populations.OTHER_GROUPS)[kind](np.random.default_rng(0), (300, 3), np.arange(300) % 3)
    assert structure(solved(posed(populations.as_population(made), 3, turn=len(kind)))).clear


def test_a_narrow_group_beside_a_wide_one_is_clear():
    rows = np.random.default_rng(0).lognormal(0, 0.4, (600, 1)) * np.repeat([1, 10], 300)[:, None]
    assert structure(solved(Medoids(rows, 2))).clear


@pytest.mark.parametrize("is_group", [True, False])
def test_a_rare_group_among_many_rows_is_told_from_a_long_tail(is_group):
    rows = np.random.default_rng(0).lognormal(0, 0.3 if is_group else 1.5, (20_000, 2))
    rows[:40] += 30 * is_group
    assert structure(solved(Means(rows, 2 if is_group else 5))).clear is is_group


@pytest.mark.parametrize("grouped", [True, False])
def test_very_many_groups_in_many_columns_are_told_from_long_tails(grouped):
    rng, classes = np.random.default_rng(0), np.arange(2000) % 200
    rows = rng.normal(size=(2000, 200)) + 0.7 * rng.normal(size=(200, 200))[classes]
    if grouped:
        solution = Means(rows, 200).solution(rows.reshape(10, 200, 200).mean(axis=0))
    else:
        solution = solved(Means(rng.lognormal(0, 1.3, (2000, 20)), 200))
    assert structure(solution).clear is grouped


def test_leaving_out_outliers_makes_no_groups_of_noise():
    assert structure(solved(Means(np.random.default_rng(0).random((300, 1)), 4, outliers=0.2))).clear is False


def test_two_halves_of_one_group_are_not_clear_for_a_far_group_that_they_miss():
    rows = np.random.default_rng(0).normal(size=(2000, 3))
    rows[:20] += 12
    found = assess(solved(Medoids(rows, 2)))
    assert (np.bincount(found.solution.labels).min() > 800, found.clear) == (True, False)


def test_polarised_scores_are_groups_and_the_dummies_of_one_category_are_not():
    rng = np.random.default_rng(0)
    scores, dummies, other = rng.choice([1, 2, 9, 10], 400), np.eye(4)[rng.integers(4, size=400)], rng.normal(size=400)
    assert structure(solved(Medoids(np.c_[scores / 4, other], 2))).clear
    assert structure(solved(Medoids(np.c_[2.3 * dummies, other], 4))).clear is False


@pytest.mark.parametrize("k", [3, 6, 7])
def test_a_category_does_not_drown_groups_in_the_numbers(k):
    rng, classes = np.random.default_rng(0), np.arange(300) % 3
    plans = rng.random(300) < np.take([0.1, 0.8, 0.3], classes)
    assert structure(solved(Medoids(np.c_[blobs(300), plans], k, metric="gower"))).clear


def test_skewed_noise_gives_no_confident_k():
    rows = np.random.default_rng(0).lognormal(size=(400, 3))
    assert "not a finding" in choose_k(recipe_for(Medoids(rows, 2)), range(2, 6)).verdict.reason
    assert choose_k(recipe_for(Means(rows, 2)), range(1, 6)).verdict.k == 1


def test_a_cluster_of_one_row_is_not_called_stable():
    alone = assess(solved(Medoids(blobs(12), 12)))
    assert (alone.headline, alone.document["stable_clusters"]) == ("not judged", None)
    found = assess(solved(Medoids(np.vstack([blobs(60), [[500, 0, 0]]]), 4)))
    assert (
        found.sentences[-1]
        == "Of the 4 clusters, 3 are stable when the rows are resampled; 1 has too few rows to tell."
    )


def awkward(kind, grouped):
    rng = np.random.default_rng(0)
    classes = np.arange(300) % 3 if grouped else np.zeros(300, int)
    if kind == "categories":
        codes = np.where(rng.random((300, 4)) < 0.85 * grouped, classes[:, None], rng.integers(3, size=(300, 4)))
        return Medoids(np.c_[codes, rng.random(300)], 3, metric="gower", categorical=np.arange(5) < 4)
    if kind == "sparse":
        words = np.where(
            rng.random((300, 20)) < 0.5 * grouped, classes[:, None] * 30, rng.integers(500, size=(300, 20))
        )
        words = (words + rng.integers(30, size=words.shape)).ravel()
        return Means(csr_array((np.ones(6000), (np.arange(300).repeat(20), words))), 3, metric="cosine")
    if kind == "many clusters":
        return Means(rng.normal(size=(3000, 2)) + grouped * 9 * np.mgrid[:20, :10].reshape(2, -1).T.repeat(15, 0), 200)
    rows = rng.normal(size=(300, 3)) + 7 * np.eye(3)[classes]
    return Medoids(np.where(rng.random(rows.shape) < 0.1, np.nan, rows), 3)


@pytest.mark.parametrize("kind", ["categories", "sparse", "many clusters", "missing cells"])
def test_groups_are_told_from_noise_in_awkward_data(kind):
    headlines = [assess(solved(awkward(kind, grouped))).headline for grouped in (True, False)]
    assert headlines == ["clear groups", "no clear groups"]


def test_a_column_of_two_values_can_make_groups_and_rows_equally_far_apart_cannot():
    rng = np.random.default_rng(0)
    assert assess(solved(Means(np.c_[np.arange(100) % 2 * 50, rng.normal(size=100)], 2))).clear
    assert assess(solved(Medoids(rng.random((100, 3)), 2, metric="hamming"))).headline == "no clear groups"


def test_a_group_that_is_cut_in_two_is_unstable_and_the_others_are_not():
    solution = solved(Means(blobs(600, 6), 4))
    whole, found = np.bincount(solution.labels) == 200, assess(solution)
    assert found.stability[~whole].max() < STABLE
    assert found.stability[whole].mean() > found.stability[~whole].max()
    scores = silhouette_samples(solution.problem.data, solution.labels)
    assert found.silhouettes == pytest.approx([scores[solution.labels == slot].mean() for slot in range(4)])


@pytest.mark.parametrize("k", [1, 2])
def test_a_wrong_k_is_not_taken_for_a_lack_of_groups(k):
    corners = np.array([[x, y] for x in range(4) for y in range(3)]) * 10.0
    found = assess(solved(Means(corners.repeat(30, 0) + np.random.default_rng(0).normal(size=(360, 2)), k)))
    assert (found.better_k, found.headline != "no clear groups") == (12, True)


@pytest.mark.parametrize("spread", [1, 3, 9])
def test_a_chosen_k_and_the_same_k_alone_get_one_verdict(spread):
    rows = blobs(900) + np.random.default_rng(1).normal(0, spread, (900, 3))
    choice = choose_k(recipe_for(Means(rows, 2)), range(2, 6))
    solution = choice.result.solution
    assert assess(solution).structure == assess(solution, choice.verdict).structure == choice.verdict.structure


def test_a_range_that_misses_the_groups_names_them_as_a_single_k_does():
    corners = np.mgrid[:4, :3].reshape(2, -1).T.repeat(30, 0) * 10.0
    choice = choose_k(recipe_for(Means(corners + np.random.default_rng(0).normal(size=(360, 2)), 2)), [2])
    assert assess(choice.result.solution, choice.verdict).sentences == assess(choice.result.solution).sentences
    assert (choice.verdict.better_k, choice.verdict.widen) == (12, "up")


def test_one_stray_row_does_not_make_groups_of_noise():
    rows = np.vstack([np.random.default_rng(0).normal(size=(400, 3)), [[40, 40, 40]]])
    assert assess(solved(Medoids(rows, 2))).headline == "no clear groups"


def test_a_table_of_trips_has_stability_and_marks_but_no_verdict():
    rows = blobs(90)
    costs = cdist(rows, rows[:20])
    found = assess(solved(Medoids(np.where(costs < 7, costs, np.inf), 3, metric="precomputed")))
    assert (found.headline, found.stability.min(), set(found.marks)) == ("not judged", 1, {""})


@pytest.mark.parametrize("kind", [Means, Medoids])
@pytest.mark.parametrize(("columns", "unit"), [(2, 1e-6), (200, 1e6)])
def test_a_row_on_the_border_and_a_row_far_out_are_marked(kind, columns, unit):
    rows = np.random.default_rng(0).normal(size=(200, columns))
    rows[100:, 0] += 30
    rows[0, 0], rows[1, 0] = 14.5, -25
    found = marks(solved(kind(rows * unit, 2)))
    assert (found[0] != "", found[1], set(found[2:])) == (True, "far", {""})


def test_between_goes_by_the_way_to_the_border():
    rows = np.r_[np.linspace(-4, 4.9, 90), np.linspace(6.5, 14, 76), 0, 10, np.nan][:, None]
    found = marks(Medoids(rows, 2).solution([166, 167]))
    assert rows[found == "between"].ravel() == pytest.approx(np.arange(4.1, 4.95, 0.1))
    assert "far" not in found


def test_rows_that_differ_a_little_from_many_copies_are_not_far():
    rows = np.r_[np.zeros(90), np.ones(10), np.full(90, 50), np.full(10, 51), 70][:, None]
    assert np.flatnonzero(marks(Medoids(rows, 2).solution([0, 100])) != "").tolist() == [200]


def test_clusters_under_limits_on_loads_have_no_stability():
    assert np.isnan(assess(first_three(Medoids(blobs(60), 3, balanced=True))).stability).all()


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 99), st.integers(2, 6))
def test_overlaps_are_the_best_jaccard_indices(seed, k):
    rng = np.random.default_rng(seed)
    labels, others, weights = np.arange(30) % k, rng.integers(-1, k, 30), rng.random(30)

    def jaccard(own, other):
        return weights[(labels == own) & (others == other)].sum() / weights[(labels == own) | (others == other)].sum()

    expected = [max(jaccard(own, other) for other in range(k)) for own in range(k)]
    assert best_overlaps(labels, others, weights, k) == pytest.approx(expected)
