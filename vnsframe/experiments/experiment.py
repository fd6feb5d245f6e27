"""An experiment: what is to be run, and what the results are compared by."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from vnsframe.errors import InputError, suggest
from vnsframe.experiments.sections import Section, moved, refusal, written
from vnsframe.experiments.tasks import Packer, Task
from vnsframe.overrides import apply_overrides, put
from vnsframe.recipe import Source, load_recipe
from vnsframe.registry import Registry
from vnsframe.storage import FORMAT
from vnsframe.yaml_text import plain, read_yaml

MAX_RUNS = 100_000
DEFAULT_SEEDS = 10
KEYS = ("title", "recipes", "instances", "seeds", "seconds", "measure", "maximise", "figures", "format")


@attrs.frozen
class Variant:
    """A recipe or an instance, at one point of its grid."""

    name: str
    family: str
    """The name without the point."""
    data: Mapping[str, Any]
    point: dict[str, Any]
    best_known: float | None = None


@attrs.frozen
class Chart:
    """A figure that the experiment asks for."""

    name: str
    title: str
    measure: str
    instances: tuple[str, ...]
    sizes: tuple[float, ...] = ()
    """The size of each instance, if the measure is drawn against it."""
    axis: str = "size"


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
    if not isinstance(data, Mapping) or not data.get("recipes"):
        raise InputError(f"'{name}' lists no `recipes`, so it is not an experiment. For a recipe, use `vnsframe run`.")
    top = Section(name, apply_overrides(data, overrides))
    top.allow(*KEYS)
    if (version := top.value("format", int, FORMAT)) != FORMAT:
        raise InputError(f"The experiment has format {version}, but this version of vnsframe reads format {FORMAT}.")

    recipe_sections, instance_sections, seeds = _recipe_sections(top), _instance_sections(top), _seeds(top)
    _check_size(sum(map(Section.grid_size, recipe_sections)), sum(map(Section.grid_size, instance_sections)), seeds)
    seeds = range(seeds) if isinstance(seeds, int) else seeds
    recipes = _distinct(variant for section in recipe_sections for variant in _recipes(section, registry))
    instances = _distinct(variant for section in instance_sections for variant in _instances(section))
    seconds, packer, tasks = top.value("seconds", float), Packer(registry, plugins), []
    for instance in instances:
        packed = [_task(recipe, instance, seconds, packer) for recipe in recipes]
        _check_grids(recipes, packed)
        # Recipes take turns, so a change in the machine's load falls on all of them.
        tasks += [attrs.evolve(task, seed=seed) for seed in seeds for task in packed]

    shared = len({(task.instance, task.goal) for task in tasks}) == len(instances)
    measure = top.value("measure", str, "objective" if shared else None)
    charts = _charts(top.section("figures"), [instance.name for instance in instances], measure or "objective")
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
    if isinstance(top.data.get("instances"), list):
        raise refusal(top.placed("instances"), "Give each instance a name, as in `instances: {small: {data: a.csv}}`.")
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


def _recipes(section: Section, registry: Registry) -> Iterator[Variant]:
    """An entry is a recipe written in place, or names one under `recipe` and changes it by its other keys."""
    source = section.data.get("recipe", section.data.get("type"))  # `--set` turns a bare name into a `type`.
    changes = {key: value for key, value in section.data.items() if key not in ("recipe", "type", "grid")}
    base = _changed({}, changes) if source is None else _changed(_read_recipe(source, registry), _dotted(changes))
    for name, point in section.grid_points():
        yield Variant(name, str(section.key), _changed(base, point), _cells(point))


def _dotted(changes: Mapping[Any, Any], prefix: str = "") -> dict[Any, Any]:
    """A mapping changes only its own keys, unless it is a whole component or all of the stopping rules."""
    flat: dict[Any, Any] = {}
    for key, value in changes.items():
        partial = isinstance(value, Mapping) and "type" not in value and key != "stop"
        flat |= _dotted(value, f"{prefix}{key}.") if partial else {moved(f"{prefix}{key}", key): value}
    return flat


def _read_recipe(source: Any, registry: Registry) -> Mapping[str, Any]:
    if not isinstance(source, str | Path):
        raise InputError(f"`recipe` must be a file or the name of a bundled recipe, not {written(source)}.")
    beside = getattr(source, "folder", Path.cwd()) / Path(source).expanduser()
    bundled = [path for path in registry.recipes if str(source) in (path.name, path.stem)]
    if not (beside.is_file() or bundled):
        choices = suggest(source, (path.name for path in registry.recipes))
        raise refusal(source, f"'{source}' is neither a file in {beside.parent} nor a bundled recipe. {choices}")
    path = beside if beside.is_file() else bundled[0] if len(bundled) == 1 else registry.find_recipe(source)
    return Section(source, read_yaml(path)).data


def _instances(section: Section) -> Iterator[Variant]:
    keys = {key: value for key, value in section.data.items() if key not in ("best_known", "grid")}
    if (best_known := section.value("best_known", float)) is not None and section.grid_size() > 1:
        raise refusal(section.placed("best_known"), "One `best_known` cannot hold for a whole grid of instances.")
    for name, point in section.grid_points():
        yield Variant(name, str(section.key), keys | point, _cells(point), best_known)


def _cells(point: dict[Any, Any]) -> dict[str, Any]:
    return {str(key): value if isinstance(value, int | float) else written(value) for key, value in point.items()}


def _changed(data: Mapping[str, Any], changes: Mapping[Any, Any], *above: str) -> Mapping[str, Any]:
    """The data after changes like those of `--set`. A new `type` goes first, since it drops what it does not take."""
    for key, value in sorted(changes.items(), key=lambda change: (str(change[0]).count("."), _sets_other(change[0]))):
        data = put(data, [moved(part, key) for part in (*above, *str(key).split("."))], value)
    return data


def _sets_other(key: Any) -> bool:
    return str(key).rpartition(".")[2] != "type"


def _distinct(variants: Iterable[Variant]) -> tuple[Variant, ...]:
    variants = tuple(variants)
    [(name, count)] = Counter(variant.name for variant in variants).most_common(1)
    if count > 1:
        raise InputError(f"'{name}' appears {count} times in the experiment. Each needs a name of its own.")
    return variants


def _task(recipe: Variant, instance: Variant, seconds: float | None, packer: Packer) -> Task:
    try:
        data = _changed(recipe.data, instance.data, "problem")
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


def _charts(figures: Section, instances: list[str], measure: str) -> tuple[Chart, ...]:
    """A figure that names no instances shows those that no other figure names."""
    charts = [_chart(Section(name, keys), instances, measure) for name, keys in figures]
    named = {instance for chart in charts for instance in chart.instances}
    rest = tuple(instance for instance in instances if instance not in named) or tuple(instances)
    return tuple(chart if chart.instances else attrs.evolve(chart, instances=rest) for chart in charts)


def _chart(section: Section, instances: list[str], measure: str) -> Chart:
    section.allow("title", "measure", "instances", "sizes", "axis")
    if not re.fullmatch(r"\w[\w.-]{0,99}", name := str(section.key)):
        raise refusal(section.key, f"'{name}' will name a file, so it may hold only letters, digits and - _ .")
    sizes = {str(key): size for key, size in plain(section.value("sizes", dict[Any, float], {})).items()}
    if not all(0 < size < float("inf") for size in sizes.values()):
        raise refusal(section.placed("sizes"), "Sizes must be above 0, since they go on a logarithmic axis.")
    shown = sorted(sizes, key=sizes.__getitem__) or list(map(str, section.value("instances", list[Any], [])))
    for instance in shown:
        if instance not in instances:
            raise refusal(section.key, f"There is no instance '{instance}'. {suggest(instance, instances)}")
    title, measure = section.value("title", str, name), section.value("measure", str, measure)
    return Chart(name, title, measure, tuple(shown), tuple(sorted(sizes.values())), section.value("axis", str, "size"))
