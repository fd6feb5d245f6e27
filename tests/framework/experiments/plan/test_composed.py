"""Experiments on what Python has in memory, and on files that no field declares."""

import importlib
import subprocess
import sys
from pathlib import Path

import attrs
import numpy as np
import pytest

from tests.discrete.small import instance, optimum
from tests.discrete.test_parts import SCHEMES, search_for
from vnsframe.experiments import compare, load_experiment
from vnsframe.experiments.plan.fingerprints import fingerprint

SCRIPT = """
import sys, attrs, numpy as np
from functools import cached_property
from vnsframe import *
from vnsframe.experiments import load_experiment
from vnsframe_discrete import Bits, Flip, Random

WEIGHTS = np.arange(4)
def helper(bits):
    return 1 * bits

@attrs.frozen
class Mine(Bits):
    size: int
    @cached_property
    def offset(self):
        return 5

class Worth(Objective):
    maximise = False
    def evaluate(self, bits, run):
        return WEIGHTS @ helper(bits) + run.problem.offset + (bits[0] in {"a", "b", "c"})

def digest():
    search = VNS(initial=Random(), shake=Flip(), objective=Worth(), stop=Iterations(3))
    return load_experiment({"recipes": {"mine": search}, "instances": {"one": Mine(4)}}).tasks[0].digest
"""


@pytest.mark.parametrize("jobs", [1, 2])
def test_searches_and_problems_from_python_are_compared_and_their_solutions_kept(jobs, folder):
    problem, objective, moves = instance("knapsack", seed=0, n=10)
    tabu = search_for(objective, 9, **SCHEMES["tabu"](moves))
    best = optimum(problem, objective, tabu.new_run(problem))
    recipes = {"tabu": tabu, "idle": {"recipe": tabu, "local_search": None, "stop.iterations": 0}}
    source = {"recipes": recipes, "instances": {"ten": {"problem": problem, "best_known": best}}}
    comparison = compare(source, {"seeds": 6}, jobs=jobs, out="out" if jobs == 1 else None)
    assert comparison.failures.error.tolist() == []
    assert comparison.tests.better.tolist() == ["tabu"] and "higher is better" in comparison.headline
    assert comparison.table.iloc[0]["tabu"][["best", "mean gap %", "hits"]].tolist() == [best, 0, 6]
    alone = tabu.run(problem, seed=4).solution
    assert problem.restore(comparison.solutions["tabu", "ten", 4]).tolist() == alone.tolist()
    if jobs == 1:
        page = (folder / "out/report.html").read_text()
        assert "Time to target" in page and "usable cores" in page and "patience: 15" in page


def test_an_array_is_known_by_its_contents():
    def digest(data):
        source = {"recipes": ["walk.yaml"], "instances": {"mine": {"data": data}}}
        return load_experiment(source, plugins=["walk.py"]).tasks[0].digest

    assert digest(np.eye(2)) == digest(np.eye(2)) != digest(np.eye(2)[::-1])


def test_code_is_known_again_in_another_session_unless_anything_that_it_reads_has_changed():
    def digest(script):
        exec(script, namespace := {"__name__": "__main__"})
        return namespace["digest"]()

    changes = {
        "arange(4)": "ones(4)",
        "1 * bits": "2 * bits",
        "return 5": "return 6",
        "= False": "= True",
        "e(4)}": "e(5)}",
    }
    assert len({digest(SCRIPT), *(digest(SCRIPT.replace(*change)) for change in changes.items())}) == 6
    elsewhere = subprocess.run([sys.executable, "-c", f"{SCRIPT}\nprint(digest())"], capture_output=True, text=True)
    assert elsewhere.stdout.strip() == digest(SCRIPT)


def test_a_file_that_plain_text_names_is_known_by_its_contents(trial, folder):
    before = trial("instances.near.folder=far.txt").tasks[0].digest
    (folder / "far.txt").write_text("999")
    assert trial("instances.near.folder=far.txt").tasks[0].digest != before


def test_all_the_files_of_a_shapefile_travel_together_and_count_as_its_data(trial, folder):
    def task():
        return trial("instances.near.data=map.shp").tasks[0]

    for name in ("map.shp", "map.dbf", "map.csv"):
        (folder / name).write_text("7")
    before = task()
    shapes, table = map(Path, before.files.values())
    assert (shapes.name, table) == ("map.shp", shapes.with_suffix(".dbf"))
    (folder / "map.dbf").write_text("8")
    assert task().digest != before.digest


def test_an_override_keeps_the_order_of_the_instances(trial):
    assert [instance.name for instance in trial("instances.near.floor=2").instances] == ["near", "far"]


def test_a_library_in_a_folder_of_its_own_goes_by_its_name(folder, monkeypatch):
    (record := folder / "vendored-1.dist-info").mkdir()
    (record / "RECORD").write_text("vendored.py,,\n")
    monkeypatch.syspath_prepend(folder)
    prints = {}
    for name in ("vendored", "handwritten"):
        (folder / f"{name}.py").write_text("RATE = 1\ndef rate():\n    return RATE\n")
        module = importlib.import_module(name)
        before, module.RATE = fingerprint(module.rate, ""), 2
        prints[name] = fingerprint(module.rate, "") == before
    assert prints == {"vendored": True, "handwritten": False}


def test_a_plugin_may_read_a_file_beside_it(trial, folder):
    with (folder / "walk.py").open("a") as plugin:
        plugin.write('BESIDE = Path(__file__).with_name("far.txt").read_text()\n')
    assert compare(trial("seeds=1")).runs.error.isna().all()


def test_an_instance_has_its_own_budget_and_target(trial):
    experiment = trial("seconds=9", "instances.near.iterations=4", "instances.far.target=300", "seeds=1")
    stops = {task.instance: task.resolved["stop"] for task in experiment.tasks}
    assert stops == {"near": {"iterations": 4}, "far": {"seconds": 9, "target": 300}}


def test_a_problems_own_key_is_not_taken_for_a_limit():
    problem, objective, moves = instance("cut", seed=0)
    aimed = attrs.make_class("Aimed", {"target": attrs.field(default=0)}, (type(problem),), frozen=True)(problem.data)
    search = search_for(objective, shake=moves())
    [task] = load_experiment(
        {"recipes": {"a": search}, "instances": {"b": {"problem": aimed, "target": 7}}, "seeds": 1}
    ).tasks
    assert (task.resolved["problem"]["target"], task.target) == (7, None)
