"""The example plugin, found through its own entry point as if it were installed."""

import json
import tomllib
from pathlib import Path

import numpy as np
import pytest

from tests.fuzzing import damaged_text, fuzz
from vnsframe import InputError, load_recipe
from vnsframe.cli import main
from vnsframe.testing import check_component
from vnsframe_discrete import Insert, Random, Reverse

EXAMPLE = Path(__file__).parents[1] / "examples" / "tsp-plugin"


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    (info := tmp_path / "vnsframe_tsp-0.1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    entries = "".join(f"{name} = {module}\n" for name, module in project["entry-points"]["vnsframe"].items())
    (info / "entry_points.txt").write_text(f"[vnsframe]\n{entries}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLE)
    monkeypatch.chdir(tmp_path)


def write_grid(path, kind="EUC_2D", dimension=48):
    """A 6 × 8 grid with a spacing of 10, whose shortest tour is 480 long."""
    cities = np.random.default_rng(0).permutation([(10 * x, 10 * y) for x in range(6) for y in range(8)])
    lines = [f"{number} {x} {y}" for number, (x, y) in enumerate(cities, 1)]
    head = ["NAME: grid", f"DIMENSION : {dimension}", f"EDGE_WEIGHT_TYPE: {kind}", "NODE_COORD_SECTION"]
    Path(path).write_text("\r\n".join([*head, *lines, "EOF"]))


@pytest.mark.parametrize("seed", range(3))
def test_the_command_finds_the_shortest_tour_of_a_grid(seed, capsys):
    write_grid("grid.tsp")
    with pytest.raises(SystemExit, match="0"):
        main(
            ["run", "tsp-gvns.yaml", "--set=problem.data=grid.tsp", "--set=stop.target=480", f"--seed={seed}", "--json"]
        )
    document = json.loads(capsys.readouterr().out)
    assert document["objective"] == 480
    assert sorted(document["solution"]["tour"]) == list(range(48))


def test_the_recipe_runs_without_a_data_file_and_passes_its_checks():
    recipe = load_recipe("tsp-gvns", ["stop={iterations: 5}", "acceptance=skewed"], seed=0)
    result = recipe.run()
    assert result.objective < result.initial_objective / 3
    few_cities = type(recipe.problem)(np.random.default_rng(0).uniform(0, 100, (15, 2)))
    assert recipe.search.run(few_cities, seed=0, check=True).iterations == 5


@pytest.mark.parametrize("cities", [5, 9])
def test_every_component_keeps_its_contract_and_every_delta_is_true(cities):
    from vnsframe_tsp.problem import TSP, DoubleBridge, Length

    problem = TSP(np.random.default_rng(1).uniform(0, 100, (cities, 2)))
    for component in (problem, Length(), DoubleBridge(), Reverse(), Insert()):
        check_component(component, problem=problem, initial=Random(), objective=Length())


@pytest.mark.parametrize(("fault", "message"), [({"kind": "GEO"}, "not GEO"), ({"dimension": 50}, "has 48 cities")])
def test_a_file_that_would_be_misread_is_refused(fault, message):
    write_grid("grid.tsp", **fault)
    with pytest.raises(InputError, match=message):
        load_recipe("tsp-gvns", ["problem.data=grid.tsp"]).run()


def test_a_damaged_file_is_read_or_refused():
    from vnsframe_tsp.problem import TSP

    cities = "".join(f"{number} {number**2} 1.5\n" for number in range(1, 7))
    text = f"NAME: six\nDIMENSION: 6\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{cities}EOF\n"

    def read(text):
        Path("six.tsp").write_bytes(text.encode())
        distances = TSP("six.tsp").distances
        assert distances.shape == (6, 6) and np.isfinite(distances).all()

    fuzz(400, lambda rng: damaged_text(text, rng), read)
