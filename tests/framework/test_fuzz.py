"""Whatever the framework reads, however damaged, ends in a result or a clear refusal."""

import itertools
import json
from importlib.metadata import entry_points
from pathlib import Path

import pytest

from tests.discrete.small import CLASSES, EXAMPLES
from tests.fuzzing import damaged_data, damaged_text, fuzz
from vnsframe import Checkpoint, Registry, load_recipe
from vnsframe.cli.run_command import stored_start
from vnsframe.experiments import compare, load_experiment
from vnsframe.experiments.plan.experiment import Plan
from vnsframe.experiments.running.journal import Journal
from vnsframe.experiments.tuning.tuner import Tuner
from vnsframe.output import to_json
from vnsframe.recipes.yaml_text import dump_yaml

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

PLUGINS = [EXAMPLES / "knapsack.py"]
REGISTRY = Registry.load(PLUGINS, installed=["vnsframe", "vnsframe_discrete"])
NUMBERS = "4 1 0\n5 6 7 8\n2 3 4 5\n7\n"
SMALL = {"problem": {"type": "knapsack", "data": "goods.txt"}, "initial": "empty", "objective": "profit"}
SMALL |= {"shake": {"type": "flip", "most": 2}, "stop": {"iterations": 3}}
RECIPE = SMALL | {
    "shake": [
        {"type": "flip", "most": 2, "share": 0.1},
        {"type": "destroy_repair", "destroy": "stretch", "repair": {"type": "greedy", "by": "flip"}, "most": 0.5},
    ],
    "neighbourhood": "flip",
    "opening": [{"type": "first_improvement", "steps": 2}],
    "local_search": {
        "type": "vns",
        "local_search": {"type": "tabu", "tenure": 2, "patience": 2, "penalty_rate": 1.1},
        "acceptance": {"type": "annealing", "worse": 0.1, "end": 0.5},
        "stop": {"stagnation": {"limit": 1, "gain": 0.1}},
    },
    "acceptance": {"type": "late_acceptance", "length": 2},
    "change": {"type": "adaptive", "reaction": 0.5},
    "seed": 1,
    "format": 2,
}
EXPERIMENT = {
    "recipes": {"a": SMALL | {"grid": {"shake.most": [1, 3]}}, "b": {"recipe": "small.yaml", "acceptance": "always"}},
    "instances": {"one": {"data": "goods.txt", "best_known": 13, "target": 13, "iterations": 2}},
    "seeds": [0, 1],
    "measure": "objective",
    "title": "Goods",
    "figures": {"boxes": {"instances": ["one"]}, "growth": {"sizes": {"one": 4}, "axis": "n"}},
}
TUNE = {
    "trials": 2,
    "test": [],
    "parameters": {
        "shake.most": {"low": 1, "high": 8, "log": True},
        "acceptance": ["better", {"type": "threshold", "worse": {"choices": [0.1, {"low": 0.2, "high": 0.5}]}}],
    },
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, installed):
    installed += entry_points(group="vnsframe", name="vnsframe_discrete")
    monkeypatch.chdir(tmp_path)
    Path("goods.txt").write_text(NUMBERS)
    Path("small.yaml").write_text(dump_yaml(SMALL))


def written(name, text):
    Path(name).write_bytes(text.encode())
    return Path(name)


def run_briefly(source, overrides=()):
    recipe = load_recipe(source, overrides, registry=REGISTRY, seconds=0.01)
    result = recipe.run(callbacks=[lambda _, run: run.iteration > 3])
    dump_yaml(recipe.resolved()).encode()
    assert result.objective == recipe.problem.profits @ result.solution


def test_recipes():
    fuzz(300, lambda rng: damaged_data(RECIPE, rng), run_briefly)


def test_the_yaml_of_recipes():
    text = dump_yaml(SMALL) + "acceptance: &a better  # Plain.\nstart_title: 'The start'\nopening: []\n"
    fuzz(200, lambda rng: damaged_text(text, rng), lambda text: run_briefly(written("recipe.yaml", text)))


def test_overrides():
    overrides = ["shake.0.most=3", "shake.1.repair.by=flip", "stop={iterations: 2}", "local_search.type=tabu", "seed=3"]
    fuzz(200, lambda rng: damaged_text(rng.choice(overrides), rng), lambda text: run_briefly(RECIPE, [text]))


def test_experiments():
    fuzz(150, lambda rng: damaged_data(EXPERIMENT, rng), lambda data: load_experiment(data, plugins=PLUGINS))


def test_tuning_domains():
    optuna = pytest.importorskip("optuna")
    study, numbers = optuna.create_study(sampler=optuna.samplers.RandomSampler(0)), itertools.count()

    def draw(section):
        tuner = Tuner(Plan({"recipes": {"a": SMALL}, "seeds": 1, "tune": section}, (), PLUGINS))
        drawn = tuner.domains.draw(study.ask(), str(next(numbers)))
        assert drawn and drawn.keys() <= section["parameters"].keys()

    fuzz(80, lambda rng: damaged_data(TUNE, rng), draw)


def test_journals(monkeypatch):
    monkeypatch.setattr("vnsframe.experiments.Comparison.save", lambda *_: None)
    experiment = load_experiment({"recipes": {"a": SMALL}, "seeds": 2}, plugins=PLUGINS)
    compare(experiment, out="out")
    first, second = Path("out/journal.jsonl").read_text().splitlines()

    def damaged(rng):
        return damaged_text(first, rng) if rng.random() < 0.3 else json.dumps(damaged_data(json.loads(first), rng))

    def resume(line):
        written("out/journal.jsonl", f"{line}\n{second}\n")
        assert json.loads(second)["key"] in Journal(Path("out/journal.jsonl")).read()
        assert len(compare(experiment, out="out").runs) == 2

    fuzz(80, damaged, resume)


def test_checkpoints():
    recipe = load_recipe(SMALL, registry=REGISTRY, seed=0)
    whole = recipe.run(checkpoint=Checkpoint("run.json"))
    text = Path("run.json").read_text()

    def damaged(rng):
        return damaged_text(text, rng) if rng.random() < 0.5 else json.dumps(damaged_data(json.loads(text), rng))

    def resume(text):
        assert recipe.run(checkpoint=Checkpoint(written("run.json", text))).history == whole.history

    fuzz(200, damaged, resume)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        (SMALL, {}),
        ("basic-vns", {"problem": {"type": "medoids", "data": "blobs-20", "n_clusters": 3}}),
        ("limited-kmeans", {"problem": {"type": "means", "data": "blobs-20", "n_clusters": 3, "outliers": 1}}),
    ],
    ids=["bits", "medoids", "means"],
)
def test_stored_results(name, changes, installed):
    installed[:] = entry_points(group="vnsframe")
    recipe = load_recipe(name, changes | {"stop": {"iterations": 0}}, registry=Registry.load(PLUGINS), seed=0)
    result = recipe.run()
    document = {"format": 1, "objective": result.objective, "solution": recipe.problem.describe(result.solution)}
    document = json.loads(to_json(document))

    def start(data):
        recipe.run(start=stored_start(written("result.json", json.dumps(data)), recipe))

    fuzz(100, lambda rng: damaged_data(document, rng), start)


def test_number_files():
    def read(text):
        problem = CLASSES["Knapsack"](written("goods.txt", text))
        problem.prepare()
        assert problem.weights.shape == (len(problem.capacities), len(problem.profits))

    fuzz(400, lambda rng: damaged_text(NUMBERS, rng), read)
