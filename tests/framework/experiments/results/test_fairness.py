"""Who wins, on results that are made up for the purpose."""

import numpy as np
import pytest
from scipy import stats

from vnsframe.experiments import Comparison
from vnsframe.experiments.results.paper_table import paper_table
from vnsframe.experiments.results.tables import to_latex, to_markdown
from vnsframe.experiments.running.journal import Entry


@pytest.fixture
def judged(trial):
    """A comparison from each recipe's results, [instance][seed]: an objective, None, or the fields of an entry."""

    def judge(results, *overrides, keys=""):
        first = next(iter(results.values()))
        recipes = ", ".join(f"{name}: {{recipe: walk.yaml, shake.width: {n}}}" for n, name in enumerate(results))
        instances = ", ".join(f"i{n}: {{data: near.txt, floor: {n}, {keys}}}" for n in range(len(first)))
        experiment = trial(f"recipes={{{recipes}}}", f"instances={{{instances}}}", f"seeds={len(first[0])}", *overrides)
        entries = {}
        for task in experiment.tasks:
            given = results[task.recipe][int(task.instance[1:])][task.seed]
            fields = {"seconds": 1.0} | (given if isinstance(given, dict) else {"objective": given})
            history = [[fields["seconds"], fields["objective"]]]
            entries[task.key] = Entry(task.key, "lost") if given is None else Entry(task.key, history=history, **fields)
        return Comparison(experiment, entries)

    return judge


@pytest.mark.parametrize("seeds", [8, 13, 14, 30, 60])
@pytest.mark.parametrize("base", [6124, 10**13])
def test_whole_costs_get_scipys_p_and_effect_size(judged, seeds, base):
    a, b = base + np.random.default_rng(seeds).integers(0, 8, (2, seeds)) + [[0], [1]]
    [test] = judged({"a": [a.tolist()], "b": [b.tolist()]}).tests.to_dict("records")
    assert test["p"] == pytest.approx(stats.wilcoxon(a, b).pvalue)
    assert test["A12"] == pytest.approx(stats.mannwhitneyu(b, a).statistic / seeds**2)


def test_runs_with_an_infinite_objective_are_ranked_by_their_fallbacks(judged):
    def infinite(*fallback):
        return [[{"objective": np.inf, "fallback": list(fallback)}] * 8]

    runs = {"far": infinite(9, 1), "near": infinite(3, 50), "twin": infinite(3, 50 + 1e-9), "finite": [[99] * 8]}
    comparison = judged(runs)
    assert comparison.ranks.to_numpy().tolist() == [["finite", 1], ["near", 2.5], ["twin", 2.5], ["far", 4]]
    assert comparison.tests.better[0] == "near" and "infinite in 24 runs" in comparison.headline


def test_the_unit_of_an_instance_changes_no_test(judged):
    values = np.random.default_rng(0).uniform(1, 1.1, (3, 12, 2)) * [[[1]], [[1.04]], [[1.01]]]
    units = 10.0 ** np.arange(12)[:, None]
    plain, scaled = (judged(dict(zip("abc", (values * unit).tolist(), strict=True))) for unit in (1, units))
    assert plain.tests.p.tolist() == pytest.approx(scaled.tests.p.tolist())
    assert plain.tests.p.iloc[-3] == pytest.approx(stats.wilcoxon(*np.log(values.mean(axis=2))[:2]).pvalue)
    assert scaled.friedman.p.iloc[-1] == pytest.approx(stats.friedmanchisquare(*values.mean(axis=2)).pvalue)
    assert scaled.friedman.p.iloc[0] == pytest.approx(stats.friedmanchisquare(*values[:, 0]).pvalue)


@pytest.mark.parametrize("bad", [None, {"objective": 0.5, "violation": 1.0}])
def test_a_recipe_that_seldom_gives_a_usable_result_loses(judged, bad):
    comparison = judged({"rash": [[1] * 8 + [bad] * 22] * 6, "sound": [[2] * 30] * 6}, keys="best_known: 1")
    assert set(comparison.tests.better) == {"sound"} and comparison.ranks.recipe[0] == "sound"
    assert comparison.summary.iloc[0][["runs", "best", "gap %", "hits"]].tolist() == [8, 1, 0, 8]
    assert comparison.records.empty and comparison.table["rash", "usable runs"][0] == 8
    assert paper_table(comparison).bold.iloc[0][:, "mean gap %"].to_dict() == {"rash": False, "sound": True}


@pytest.mark.parametrize("measure", ["seconds", "time to target"])
def test_a_recipe_that_gives_up_does_not_win_the_race_to_a_target(judged, measure):
    results = {"quitter": [[{"objective": 9, "seconds": 0.1}] * 8], "stayer": [[{"objective": 5, "seconds": 3.0}] * 8]}
    comparison = judged(results, f"measure={measure}", keys="target: 5")
    assert (comparison.tests.better.tolist(), comparison.summary["on target"].tolist()) == (["stayer"], [0, 8])


def test_a_beaten_record_is_pointed_out_and_a_rounded_one_is_not(judged):
    comparison = judged({"a": [[10.12345678, 11], [10.2, 9]]}, keys="best_known: 10.1234568")
    assert comparison.records.to_numpy().tolist() == [["i1", 10.1234568, 9, "a", 1]]
    assert comparison.table["a", "hits"].tolist() == [1, 1]


def test_the_papers_table_has_the_best_in_bold(judged):
    table = paper_table(judged({"a": [[100, 110]], "b": [[102, 102]]}, keys="best_known: 100"))
    assert "| i0 | 100 | **100** | 5.000 | 1 | 1.000 | 102 | **2.000** | 0 | 1.000 |" in to_markdown(*table)
    assert r"i0 & 100 & \textbf{100} & 5.000 & 1 & 1.000 & 102 & \textbf{2.000} & 0 & 1.000 \\" in to_latex(*table)


def test_gaps_hits_and_records_are_of_the_objective_where_an_effort_is_compared(judged):
    comparison = judged({"a": [[90, 100]], "b": [[100, 120]]}, "measure=time to target", keys="best_known: 100")
    assert comparison.table.iloc[0].tolist()[1:5] == [100, 90, -5, 2]
    assert comparison.summary[["hits", "gap %"]].to_numpy().tolist() == [[2, -5], [1, 10]]
    assert comparison.records.found.tolist() == [90]
