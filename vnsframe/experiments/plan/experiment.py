"""An experiment: what is to be run, and what the results are compared by."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import attrs

from vnsframe.errors import InputError, suggest
from vnsframe.experiments.plan.charts import Chart, read_charts
from vnsframe.experiments.plan.sections import Section, moved, refusal
from vnsframe.experiments.plan.tasks import Packer, Task
from vnsframe.experiments.plan.variants import Variant, changed, distinct, instance_variants, recipe_variants
from vnsframe.output.versions import EXPERIMENT
from vnsframe.recipes.overrides import apply_overrides
from vnsframe.recipes.recipe import Source, load_recipe
from vnsframe.recipes.yaml_text import read_yaml
from vnsframe.registry.registry import Registry

MAX_RUNS = 100_000
DEFAULT_SEEDS = 10
KEYS = ("title", "recipes", "instances", "seeds", "seconds", "measure", "maximise", "figures", "format")


@attrs.frozen
class Experiment:
    title: str
    recipes: tuple[Variant, ...]
    instances: tuple[Variant, ...]
    seeds: tuple[int, ...]
    seconds: float | None
    measure: str | None
    """What the recipes are compared by; None if the experiment does not say and they share no objective."""
    maximise: bool
    charts: tuple[Chart, ...]
    tasks: tuple[Task, ...] = attrs.field(repr=False)
    files: dict[str, bytes] = attrs.field(repr=False)
    """The data files and plugins, under the names that the tasks know them by."""

    def check_measure(self, task: Task, measures: Iterable[str]) -> None:
        """Refuse to rank by what a run lacks. Only a finished run tells which measures its problem offers."""
        offered = [*measures, "seconds", "iterations"]
        if self.measure is None:
            raise InputError(
                "The recipes differ in their objective or problem, so their objectives cannot be compared. "
                f"Say what can with `measure`, as in --set measure='{offered[0]}'. {suggest('', offered)}"
            )
        if self.measure not in (*offered, "objective"):
            choices = suggest(self.measure, [*offered, "objective"])
            raise InputError(f"'{task.recipe}' on '{task.instance}' has no measure '{self.measure}'. {choices}")


def load_experiment(source: Source, overrides: Iterable[str] = (), *, plugins: Iterable[Path] = ()) -> Experiment:
    """Read the experiment in a file, in a bundled file of that name or in a mapping, and check all of its recipes."""
    plugins = [Path(plugin) for plugin in plugins]
    registry = Registry.load(plugins)
    data = source if isinstance(source, Mapping) else read_yaml(registry.find_recipe(source))
    name = "experiment" if isinstance(source, Mapping) else Path(source).name
    if isinstance(data, Mapping) and not {"problem", "objective"} & set(data):
        Section(name, data).allow(*KEYS)
    if not isinstance(data, Mapping) or not data.get("recipes"):
        raise InputError(f"'{name}' lists no `recipes`, so it is not an experiment. For a recipe, use `vnsframe run`.")
    top = Section(name, apply_overrides(data, overrides))
    top.allow(*KEYS)
    EXPERIMENT.check(top.value("format", int, EXPERIMENT.version), f"'{name}'")

    recipe_sections, instance_sections, seeds = _recipe_sections(top), _instance_sections(top), _seeds(top)
    _check_size(sum(map(Section.grid_size, recipe_sections)), sum(map(Section.grid_size, instance_sections)), seeds)
    seeds = range(seeds) if isinstance(seeds, int) else seeds
    recipes = distinct(variant for section in recipe_sections for variant in recipe_variants(section, registry))
    instances = distinct(variant for section in instance_sections for variant in instance_variants(section))
    seconds, packer, tasks = top.value("seconds", float), Packer(registry, plugins), []
    for instance in instances:
        packed = [_task(recipe, instance, seconds, packer) for recipe in recipes]
        _check_grids(recipes, packed)
        # Recipes take turns, so a change in the machine's load falls on all of them.
        tasks += [attrs.evolve(task, seed=seed) for seed in seeds for task in packed]

    shared = len({(task.instance, task.goal) for task in tasks}) == len(instances)
    measure = top.value("measure", str, "objective" if shared else None)
    charts = read_charts(top.section("figures"), [instance.name for instance in instances], measure or "objective")
    title, maximise = top.value("title", str, Path(name).stem), top.value("maximise", bool, False)
    if maximise and measure in (None, "objective"):
        raise refusal(top.placed("maximise"), "An objective is always minimised; `maximise` is for another `measure`.")
    return Experiment(
        title, recipes, instances, tuple(seeds), seconds, measure, maximise, charts, tuple(tasks), packer.files
    )


def _recipe_sections(top: Section) -> list[Section]:
    listed = top.data["recipes"]
    if isinstance(listed, list) and all(isinstance(item, str | Path) for item in listed):
        entries = [(moved(Path(item).stem, item), item) for item in listed]
    else:
        entries = list(top.section("recipes")) if isinstance(listed, Mapping) else []
    if not entries:
        raise refusal(top.placed("recipes"), "'recipes' must be a list of files, or map a name to each recipe.")
    return [Section(name, {"recipe": item} if isinstance(item, str | Path) else item) for name, item in entries]


def _instance_sections(top: Section) -> list[Section]:
    listed = top.data.get("instances")
    if isinstance(listed, list) or any(isinstance(keys, str) for _, keys in top.section("instances")):
        example = "`instances: {small: {data: a.csv}}`"
        raise refusal(top.placed("instances"), f"Give each instance a name and its problem's keys, as in {example}.")
    return [Section(name, keys) for name, keys in top.section("instances")] or [Section("default", {})]


def _seeds(top: Section) -> Any:
    seeds = top.value("seeds", int | list[int], DEFAULT_SEEDS)
    if not (seeds > 0 if isinstance(seeds, int) else seeds and min(seeds) >= 0 and len(set(seeds)) == len(seeds)):
        raise refusal(top.placed("seeds"), "'seeds' must be a count from 1, or a list of distinct seeds from 0.")
    return seeds


def _check_size(recipes: int, instances: int, seeds: int | list[int]) -> None:
    count = seeds if isinstance(seeds, int) else len(seeds)
    if (runs := recipes * instances * count) > MAX_RUNS:
        raise InputError(
            f"The experiment has {runs:,} runs ({recipes:,} recipes × {instances:,} instances × {count:,} seeds), "
            f"and the limit is {MAX_RUNS:,}."
        )


def _task(recipe: Variant, instance: Variant, seconds: float | None, packer: Packer) -> Task:
    try:
        data = changed(recipe.data, instance.data, "problem")
        return packer.pack(recipe.name, instance.name, load_recipe(data, registry=packer.registry, seconds=seconds))
    except InputError as error:
        raise InputError(f"'{recipe.name}' cannot run on '{instance.name}'. {error}") from None


def _check_grids(recipes: Iterable[Variant], tasks: Iterable[Task]) -> None:
    seen: dict[tuple[str, str], str] = {}
    for recipe, task in zip(recipes, tasks, strict=True):
        if (twin := seen.setdefault((recipe.family, task.digest), recipe.name)) != recipe.name:
            raise InputError(
                f"'{twin}' and '{recipe.name}' are the same on '{task.instance}'. "
                "The instance's keys, `seconds` and `seeds` replace what a recipe's grid says of them."
            )
