import math

import pytest

from vnsframe import Registry, load_recipe
from vnsframe.recipes.yaml_text import read_yaml

REGISTRY = Registry.load()
RECIPES = sorted(path.name for path in REGISTRY.recipes if "objective" in read_yaml(path))  # The rest are experiments.
SCHEMES = ["reduced-vns", "basic-vns", "general-vns", "skewed-vns", "vnd", "ils", "multi-start"]


@pytest.mark.parametrize("name", RECIPES)
def test_a_bundled_recipe_passes_every_check_and_its_resolved_form_repeats_it(name):
    is_usual = read_yaml(REGISTRY.find_recipe(name))["problem"].get("n_clusters") == 15
    fewer_rows = ["problem.data=blobs-200"] if is_usual else []
    recipe = load_recipe(name, ["stop={iterations: 2}", *fewer_rows], registry=REGISTRY, seed=0)
    result = recipe.run(check=True)
    sign = -1 if recipe.search.objective.maximise else 1
    assert sign * result.objective <= sign * result.initial_objective < math.inf
    assert load_recipe(recipe.resolved(), registry=REGISTRY).run(threads=2).objective == result.objective


@pytest.mark.parametrize("name", SCHEMES)
def test_a_scheme_improves_its_start_and_passes_every_check(name):
    small = ["problem.data=blobs-120", "problem.n_clusters=5", "stop.iterations=30"]
    result = load_recipe(name, small, registry=REGISTRY, seed=0).run(check=True)
    assert result.objective < result.initial_objective
