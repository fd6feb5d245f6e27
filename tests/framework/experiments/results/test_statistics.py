import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from scipy import stats

from vnsframe.experiments import Comparison, compare
from vnsframe.experiments.results.statistics import growth, holm, mean_ranks, paired_tests, wilcoxon


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(-6, 6), max_size=9))
def test_wilcoxon_equals_counting_all_sign_patterns(differences):
    nonzero = np.array([d for d in differences if d])
    ranks = stats.rankdata(np.abs(nonzero))
    sums = [abs(ranks @ signs) for signs in itertools.product((-1, 1), repeat=len(ranks))]
    assert wilcoxon(np.array(differences)) == pytest.approx(np.mean(np.array(sums) >= abs(ranks @ np.sign(nonzero))))


def test_wilcoxon_equals_scipy_on_many_pairs():
    differences = np.random.default_rng(0).normal(0.3, size=60).round(1)
    assert wilcoxon(differences) == pytest.approx(stats.wilcoxon(differences).pvalue)


def test_holm_steps_down_and_never_reorders():
    assert holm(np.array([0.04, 0.01, 0.03, 0.005, 0.9])) == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.9])


def test_ranks_share_ties_ignore_rounding_and_put_failures_last():
    values = pd.DataFrame({"a": [0.1 + 0.2, np.nan], "b": [0.3, np.inf], "c": [1, 5]})
    assert mean_ranks(values).to_dict() == {"a": 2.25, "b": 1.75, "c": 2.0}


def test_tests_are_paired_and_name_the_better_recipe():
    base = np.arange(10) * 100.0
    tests = paired_tests(pd.DataFrame({"a": base + 1, "b": base, "c": [*base[:-1], np.nan]}))
    assert tests[["wins", "ties", "losses"]].to_numpy().tolist() == [[0, 0, 10], [1, 0, 9], [1, 9, 0]]
    assert tests["Holm p"].tolist() == pytest.approx([3 * 2 / 1024, 2 * stats.wilcoxon([-1] * 9 + [9]).pvalue, 1])
    assert tests.better.tolist() == ["b", "", ""]


def test_many_recipes_are_tested_against_the_first_alone():
    assert paired_tests(pd.DataFrame(np.eye(13), columns=list("abcdefghijklm"))).recipe.tolist() == ["a"] * 12


def test_growth_finds_the_power():
    sizes = np.array([10.0, 20, 50, 70])
    assert growth(sizes, np.array([300, 1200, 7500, np.nan])) == pytest.approx(2)


def test_the_summary_follows_from_the_runs(trial):
    comparison = compare(trial("seeds=8"))
    values = comparison.runs.query("recipe == 'bold' and instance == 'near'").objective
    row = comparison.summary.iloc[0]
    expected = [8, values.min(), values.mean(), values.std(), values.max(), 100 * (values.mean() - 1)]
    assert row[["runs", "best", "mean", "sd", "worst", "gap %"]].tolist() == pytest.approx(expected)
    assert comparison.ranks.recipe.tolist() == ["bold", "timid"]
    assert comparison.tests.better.tolist() == ["bold", "bold", ""]


def test_a_maximised_measure_turns_the_order_round(trial):
    comparison = compare(
        trial("instances={far: {data: far.txt, best_known: 400}}", "measure=position", "maximise=true")
    )
    assert comparison.ranks.recipe[0] == "bold"
    assert (comparison.summary.best > comparison.summary.worst).all()
    assert (comparison.runs["gap %"] > 0).all()


@pytest.mark.parametrize("count", [0, 1, 3])
def test_runs_whose_rivals_have_not_finished_are_not_ranked(trial, count):
    whole = compare(trial())
    part = Comparison(whole.experiment, dict(list(whole.entries.items())[:count]))
    assert len(part.runs) == part.summary.runs.sum() == count
    assert part.ranks["mean rank"].dropna().tolist() == ([1, 2] if count == 3 else [])
    assert part.tests.wins.sum() == count // 2
