import json
import sys

import numpy as np
import pytest

from tests.discrete.small import instance
from tests.discrete.test_parts import search_for
from vnsframe import Always, InputError
from vnsframe.experiments import tune

pytest.importorskip("optuna")

TUNING = """\
recipes: {timid: {recipe: walk.yaml, shake.width: 0.01}}
instances:
  near: {data: near.txt}
  far: {data: far.txt}
seeds: 8
tune:
  trials: 12
  parameters:
    shake.width: {low: 0.001, high: 100, log: true}
    acceptance: [better, {type: threshold, worse: {low: 0, high: 0.1}}]
"""
COMMAND = "tune", "tuning.yaml", "--plugin", "walk.py", "--jobs", 1


@pytest.fixture(autouse=True)
def tuning(folder):
    (folder / "tuning.yaml").write_text(TUNING)


def test_a_poor_qap_recipe_becomes_significantly_better_on_unseen_instances():
    instances = {f"qap{seed}": instance("swap", seed, n=12)[0] for seed in range(4)}
    _, objective, moves = instance("swap", seed=0)
    poor = search_for(objective, 150, shake=moves(times=9), acceptance=Always())
    parameters = {"shake.times": {"low": 1, "high": 9}, "acceptance": [Always(), {"type": "annealing"}, "better"]}
    tuned = tune(
        {"recipes": {"poor": poor}, "instances": instances, "seeds": 2, "tune": {"parameters": parameters, "trials": 8}}
    )
    assert tuned.better == "tuned" and tuned.parameters["acceptance"] != {"type": "always"}
    assert set(tuned.comparison.runs.instance) == {"qap0", "qap3"} and tuned.comparison.runs.seed.min() == 2


def test_a_feasible_recipe_is_tuned_to_beat_an_infeasible_one_of_higher_profit():
    problem, objective, moves = instance("knapsack", seed=0, n=20)
    idle = search_for(objective, 0, shake=moves())
    section = {"parameters": {"stop.iterations": [0, 40, 300]}, "trials": 8}
    tuned = tune({"recipes": {"idle": idle}, "instances": {"one": problem}, "seeds": 4, "tune": section})
    assert (tuned.parameters, tuned.better) == ({"stop.iterations": 300}, "tuned")
    original, best = (runs for _, runs in tuned.comparison.runs.groupby("recipe"))
    assert original.objective.max() > best.objective.max() and original.violation.any() and not best.violation.any()


def test_losers_drop_out_early_and_the_saved_recipe_is_the_winner(command, folder):
    status, out, _ = command(*COMMAND, "--out", "out", "--json")
    document = json.loads(out)
    assert (status, document["better"]) == (0, "tuned")
    assert {trial["runs"] for trial in document["trials"]} == {4, 8}
    lines = [json.loads(line) for line in (folder / "out/journal.jsonl").read_text().splitlines()]
    assert {(line["instance"], line["seed"] < 8) for line in lines} == {("near", True), ("far", False)}

    last = document["comparison"]["runs"][-1]
    rerun = "run", "out/best.yaml", "--plugin", "walk.py", "--set", "problem.data=far.txt", "--seed", last["seed"]
    assert json.loads(command(*rerun, "--json")[1])["objective"] == last["objective"]
    assert command("compare", *COMMAND[1:], "--set", "seeds=1", "--out", "out")[0] == 0
    assert (folder / "out/best.yaml").exists()


def test_a_tuning_that_was_broken_off_ends_as_an_unbroken_one(folder, no_report):
    whole = tune("tuning.yaml", plugins=["walk.py"], out="out")
    lines = (journal := folder / "out/journal.jsonl").read_text().splitlines(keepends=True)
    journal.write_text("".join(lines[:37]))
    resumed = tune("tuning.yaml", plugins=["walk.py"], out="out")
    assert resumed.trials.equals(whole.trials) and resumed.recipe == whole.recipe
    assert journal.read_text().count("\n") == len(lines)


def test_the_original_stays_if_nothing_beats_it_and_a_failing_choice_loses():
    tuned = tune(
        "tuning.yaml", {"tune.parameters": {"shake.width": [0], "shake.trick": ["", "raise"]}}, plugins=["walk.py"]
    )
    assert (tuned.parameters, tuned.better, tuned.recipe["shake"]["width"]) == ({}, None, 0.01)
    assert np.array_equal(tuned.trials.error.notna(), tuned.trials["shake.trick"] == "raise")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("shake.width: {", "shake.widht: {", "line 9: .*Did you mean 'width'"),
        ("low: 0.001", "low: 0", "line 9: .*above 0"),
        ("[better,", "[beter,", "Did you mean 'better'"),
        ("low: 0, ", "low: -1, ", "must be >= 0"),
        ("trials: 12", "trials: 1000000", "limit is 100,000"),
        ("trials: 12", "test: [near, far]", "none is left"),
        ("    shake.width: {", "    seed: [1, 2]\n    shake.width: {", "changes no run"),
        ("trials: 12", "test: [faar]", "Did you mean 'far'"),
        ("shake.width: {", "objective.scale: {", "changes what is measured"),
        ("{low: 0.001, high: 100, log: true}", "3", "needs a list of choices, or a range"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(folder, old, new, message):
    (folder / "tuning.yaml").write_text(TUNING.replace(old, new))
    with pytest.raises(InputError, match=message):
        tune("tuning.yaml", plugins=["walk.py"])


def test_a_missing_extra_says_what_to_install(monkeypatch, command):
    monkeypatch.setitem(sys.modules, "optuna", None)
    assert "pip install optuna" in command(*COMMAND)[2]
