"""What each release stored opens whole. The files are as that release wrote them, with their paths made relative."""

import json
import shutil
from pathlib import Path

import pytest

from vnsframe import load_recipe
from vnsframe.experiments import compare
from vnsframe.experiments.running.journal import Journal

HERE = Path(__file__).parent


def each(*patterns):
    paths = sorted(path for pattern in patterns for path in HERE.glob(pattern))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: str(path.relative_to(HERE)))


def stored(folder):
    document = json.loads((folder / "result.json").read_text(encoding="utf-8"))
    return document, folder / document["recipe"]["problem"]["data"]


@each("*/recipes/*.yaml")
def test_a_recipe_runs_and_improves_its_start(path):
    result = load_recipe(path, seed=1).run()
    assert result.objective < result.initial_objective


@each("*/results/*")
def test_the_recipe_of_a_result_finds_its_cost_again(path):
    document = stored(path)[0]
    recipe = load_recipe(path / "recipe.yaml", [f"problem.scale={document['data']['scale']}"])  # `auto` may change.
    assert recipe.run().solution.cost == pytest.approx(document["solution"]["cost"])


@each("*/results/*")
def test_a_model_gives_its_own_rows_their_labels_and_cost(path, vnsframe):
    document, data = stored(path)
    assigned = vnsframe.json(f"assign {shutil.copy(data, 'new.csv')} --using {shutil.copytree(path, 'old')}")
    assert assigned["labels"] == document["solution"]["labels"]
    if not document["recipe"]["problem"]["weight"]:
        power = 2 if document["model"]["method"] == "means" else 1
        cost = sum(distance**power for distance in assigned["distances"] if distance is not None)
        assert cost == pytest.approx(document["solution"]["cost"])


@each("*/results/scaled", "*/results/means", "*/results/gower")
def test_a_result_starts_a_new_search(path, vnsframe):
    document, data = stored(path)
    scale = document["data"]["scale"]
    line = f"cluster {shutil.copy(data, 'new.csv')} --start {shutil.copytree(path, 'old')} --scale {scale}"
    assert vnsframe.json(line)["initial_objective"] == pytest.approx(document["objective"])


@each("*/experiment")
def test_a_journal_is_read_whole_and_an_experiment_only_adds_to_it(path, tmp_path):
    old = (path / "journal.jsonl").read_bytes()
    entries = Journal(path / "journal.jsonl").read().values()
    assert [entry.objective for entry in entries] == [json.loads(line)["objective"] for line in old.splitlines()]
    (tmp_path / "journal.jsonl").write_bytes(old)
    assert compare(path / "experiment.yaml", out=tmp_path).runs.error.isna().tolist() == [True] * len(entries)
    assert (tmp_path / "journal.jsonl").read_bytes().startswith(old)


@pytest.mark.parametrize("name", ["written-kmedoids.yaml", "written-kmeans.yaml"])
def test_the_starts_that_sampled_and_divided_become_the_opening_with_their_settings(name):
    changes = ["initial.least=2", "initial.centres=5", "initial.initial.size=300"]
    recipe = load_recipe(HERE / "0.1.0/recipes" / name, changes, seed=0)
    (sample, decompose), [stop] = recipe.search.opening, recipe.search.stop
    assert (sample.size, decompose.least, decompose.centres, decompose.rounds, stop.sampled) == (300, 2, 5, 2, True)
    assert recipe.search.initial == sample.each.initial
    assert load_recipe(recipe.resolved()).search == recipe.search
    assert recipe.run().tallies["decompose", 1].tries == 2
