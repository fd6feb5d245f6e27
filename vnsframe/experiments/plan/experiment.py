"""An experiment: what is to be run, and what the results are compared by."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from vnsframe.components.stopping import Iterations, Seconds, Target
from vnsframe.errors import InputError, suggest
from vnsframe.experiments.plan.charts import Chart, read_charts
from vnsframe.experiments.plan.packer import Packer
from vnsframe.experiments.plan.sections import Section, moved, refusal
from vnsframe.experiments.plan.tasks import Task
from vnsframe.experiments.plan.variants import Variant, distinct, instance_variants, on_instance, recipe_variants
from vnsframe.interfaces import Problem
from vnsframe.output.versions import EXPERIMENT
from vnsframe.recipes.overrides import Overrides, apply_overrides
from vnsframe.recipes.recipe import Recipe, Source, load_recipe
from vnsframe.recipes.yaml_text import read_yaml
from vnsframe.registry.registry import Registry
from vnsframe.vns import VNS

MAX_RUNS = 100_000
DEFAULT_SEEDS = 10
KEYS = ("title", "recipes", "instances", "seeds", "seconds", "measure", "maximise", "figures", "tune", "format")
EFFORTS = ("seconds", "iterations", "time to best", "time to target")
"""The measures of what a run took, which are no use if it has missed its target."""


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

    def best_known(self, instance: str) -> float | None:
        return self._best_known[instance]

    @functools.cached_property
    def _best_known(self) -> dict[str, float | None]:
        return {instance.name: instance.best_known for instance in self.instances}

    @functools.cached_property
    def _targets(self) -> dict[tuple[str, str], float]:
        return {(task.instance, task.goal): task.target for task in self.tasks if task.target is not None}

    def stops_at(self, task: Task) -> float | None:
        """The target in its stopping rules or, so that no recipe escapes it, in those of its rivals."""
        return self._targets.get((task.instance, task.goal)) if task.target is None else task.target

    def target(self, task: Task) -> float | None:
        """The objective that a run should reach: the one that it stops at or, failing that, the best known."""
        if (target := self.stops_at(task)) is None and self.measure in ("objective", *EFFORTS):
            return self.best_known(task.instance)
        return target

    def check_measure(self, task: Task, measures: Iterable[str]) -> None:
        """Refuse to rank by what a run lacks. Only a finished run tells which measures its problem offers."""
        offered = [*measures, "seconds", "iterations", "time to best"]
        if self.target(task) is not None:
            offered.append("time to target")
        if self.measure is None:
            raise InputError(
                "The recipes differ in their objective or problem, so their objectives cannot be compared. "
                f"Say what can with `measure`, as in --set measure='{offered[0]}'. {suggest('', offered)}"
            )
        if self.measure not in (*offered, "objective"):
            choices = suggest(self.measure, [*offered, "objective"])
            raise InputError(f"'{task.recipe}' on '{task.instance}' has no measure '{self.measure}'. {choices}")


def load_experiment(source: Source, overrides: Overrides = (), *, plugins: Iterable[str | Path] = ()) -> Experiment:
    """Read the experiment in a file, in a bundled file of that name or in a mapping, and check all of its recipes."""
    plan = Plan(source, overrides, plugins)
    return plan.experiment(plan.recipes, plan.instances, plan.seeds)


class Plan:
    """An experiment's file, read. It makes the experiment for any of its instances, and any recipes and seeds."""

    def __init__(self, source: Source, overrides: Overrides, plugins: Iterable[str | Path]) -> None:
        files = [Path(plugin) for plugin in plugins]
        self.registry = registry = Registry.load(files)
        self.top = top = _read(source, overrides, registry)
        recipes, instances, seeds = _recipe_sections(top), _instance_sections(top), _seeds(top)
        check_size(sum(map(Section.grid_size, recipes)), sum(map(Section.grid_size, instances)), seeds)
        self.recipes = distinct(variant for section in recipes for variant in recipe_variants(section, registry))
        self.instances = distinct(variant for section in instances for variant in instance_variants(section))
        self.seeds: tuple[int, ...] = tuple(range(seeds) if isinstance(seeds, int) else seeds)
        self.seconds: float | None = top.value("seconds", float)
        self._packer = Packer(registry, files)
        self._tasks: dict[tuple[str, str], Task] = {}

    def experiment(self, recipes: Sequence[Variant], instances: Sequence[Variant], seeds: Sequence[int]) -> Experiment:
        top, tasks = self.top, []
        for instance in instances:
            packed = [self.task(recipe, instance) for recipe in recipes]
            _check_grids(recipes, packed)
            # Recipes take turns, so a change in the machine's load falls on all of them.
            tasks += [attrs.evolve(task, seed=seed) for seed in seeds for task in packed]

        shared = len({(task.instance, task.goal) for task in tasks}) == len(instances)
        measure = top.value("measure", str, "objective" if shared else None)
        charts = read_charts(top.section("figures"), [one.name for one in self.instances], measure or "objective")
        return Experiment(
            title=top.value("title", str, Path(top.key).stem),
            recipes=tuple(recipes),
            instances=tuple(instances),
            seeds=tuple(seeds),
            seconds=self.seconds,
            measure=measure,
            maximise=self._maximises(measure, tasks),
            charts=charts,
            tasks=tuple(tasks),
            files=self._packer.files,
        )

    def _maximises(self, measure: str | None, tasks: list[Task]) -> bool:
        said = self.top.value("maximise", bool)
        if measure != "objective":
            return bool(said)
        if len({task.maximise for task in tasks}) > 1:
            raise InputError("One objective is maximised and another minimised, so they cannot be compared.")
        if said not in (None, tasks[0].maximise):
            message = "The objective itself says whether it is maximised; `maximise` is for another `measure`."
            raise refusal(self.top.placed("maximise"), message)
        return tasks[0].maximise

    def task(self, recipe: Variant, instance: Variant) -> Task:
        """With the seed 0. Variants are known by their names."""
        if (names := (recipe.name, instance.name)) not in self._tasks:
            try:
                self._tasks[names] = self._packer.pack(*names, self.recipe(recipe, instance))
            except InputError as error:
                raise InputError(f"'{recipe.name}' cannot run on '{instance.name}'. {error}") from None
        return self._tasks[names]

    def recipe(self, recipe: Variant, instance: Variant) -> Recipe:
        """The instance's budget takes the place of the experiment's, and its target that of the recipe's."""
        data, limits = on_instance(recipe, instance, self.registry)
        own = {Seconds: limits.value("seconds", float), Iterations: limits.value("iterations", int)}
        budget = [(rule, limit) for rule, limit in own.items() if limit is not None]
        if not all(limit >= 0 for _, limit in budget):
            raise InputError("Its budget must be 0 or more.")
        loaded = load_recipe(data, registry=self.registry, seconds=0 if budget else self.seconds)
        if loaded.search.initial is None:
            raise InputError("The search needs an `initial` component.")
        rules = loaded.search.stop
        if budget:
            rules = (*(rule(limit) for rule, limit in budget), *(rule for rule in rules if isinstance(rule, Target)))
        if (target := limits.value("target", float)) is not None:
            rules = (*(rule for rule in rules if not isinstance(rule, Target)), Target(target))
        return attrs.evolve(loaded, search=attrs.evolve(loaded.search, stop=rules))


def _read(source: Source, overrides: Overrides, registry: Registry) -> Section:
    data = source if isinstance(source, Mapping) else read_yaml(registry.find_recipe(source))
    name = "experiment" if isinstance(source, Mapping) else Path(source).name
    if isinstance(data, Mapping) and not {"problem", "objective"} & set(data):
        Section(name, data).allow(*KEYS)
    if not isinstance(data, Mapping) or not data.get("recipes"):
        raise InputError(f"'{name}' lists no `recipes`, so it is not an experiment. For a recipe, use `vnsframe run`.")
    top = Section(name, apply_overrides(data, overrides))
    top.allow(*KEYS)
    EXPERIMENT.check(top.value("format", int, EXPERIMENT.version), f"'{name}'")
    return top


def _recipe_sections(top: Section) -> list[Section]:
    listed = top.data["recipes"]
    if isinstance(listed, list) and all(isinstance(item, str | Path) for item in listed):
        entries = [(moved(Path(item).stem, item), item) for item in listed]
    else:
        entries = list(top.section("recipes")) if isinstance(listed, Mapping) else []
    if not entries:
        raise refusal(top.placed("recipes"), "'recipes' must be a list of files, or map a name to each recipe.")
    whole = str | Path | VNS | Recipe
    return [Section(name, {"recipe": item} if isinstance(item, whole) else item) for name, item in entries]


def _instance_sections(top: Section) -> list[Section]:
    listed = top.data.get("instances")
    if isinstance(listed, list) or any(isinstance(keys, str) for _, keys in top.section("instances")):
        example = "`instances: {small: {data: a.csv}}`"
        raise refusal(top.placed("instances"), f"Give each instance a name and its problem's keys, as in {example}.")
    entries = [
        (name, {"problem": keys} if isinstance(keys, Problem) else keys) for name, keys in top.section("instances")
    ]
    return [Section(*entry) for entry in entries or [("default", {})]]


def _seeds(top: Section) -> Any:
    seeds = top.value("seeds", int | list[int], DEFAULT_SEEDS)
    is_count = isinstance(seeds, int) and seeds > 0
    is_list = isinstance(seeds, list) and min(seeds, default=-1) >= 0 and len(set(seeds)) == len(seeds)
    if not (is_count or is_list):
        raise refusal(top.placed("seeds"), "'seeds' must be a count from 1, or a list of distinct seeds from 0.")
    return seeds


def check_size(recipes: int, instances: int, seeds: int | list[int]) -> None:
    count = seeds if isinstance(seeds, int) else len(seeds)
    if (runs := recipes * instances * count) > MAX_RUNS:
        raise InputError(
            f"The experiment has {runs:,} runs ({recipes:,} recipes × {instances:,} instances × {count:,} seeds), "
            f"and the limit is {MAX_RUNS:,}."
        )


def _check_grids(recipes: Iterable[Variant], tasks: Iterable[Task]) -> None:
    seen: dict[tuple[str, str], str] = {}
    for recipe, task in zip(recipes, tasks, strict=True):
        if (twin := seen.setdefault((recipe.family, task.digest), recipe.name)) != recipe.name:
            raise InputError(
                f"'{twin}' and '{recipe.name}' are the same on '{task.instance}'. "
                "The instance's keys, `seconds` and `seeds` replace what a recipe's grid says of them."
            )
