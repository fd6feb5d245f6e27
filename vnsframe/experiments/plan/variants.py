"""The recipes and instances that the entries of an experiment stand for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from vnsframe.errors import InputError
from vnsframe.experiments.plan.sections import Section, moved, refusal, written
from vnsframe.interfaces import Problem
from vnsframe.recipes.overrides import put
from vnsframe.recipes.recipe import Recipe
from vnsframe.recipes.yaml_text import read_yaml
from vnsframe.registry.fields import parameters
from vnsframe.registry.registry import Registry
from vnsframe.vns import VNS

LIMITS = ("seconds", "iterations", "target")
"""The keys of an instance that say when its runs end, unless its problem has a parameter of that name."""


@attrs.frozen
class Variant:
    """A recipe or an instance, at one point of its grid."""

    name: str
    family: str
    """The name without the point."""
    data: Mapping[str, Any]
    point: dict[str, Any]
    best_known: float | None = None


def recipe_variants(section: Section, registry: Registry) -> Iterator[Variant]:
    """An entry is a recipe written in place, or names one under `recipe` and changes it by its other keys."""
    source = section.data.get("recipe", section.data.get("type"))  # `--set` turns a bare name into a `type`.
    changes = {key: value for key, value in section.data.items() if key not in ("recipe", "type", "grid")}
    base = changed({}, changes) if source is None else changed(_read_recipe(source, registry), _dotted(changes))
    for name, point in section.grid_points():
        yield Variant(name, str(section.key), changed(base, point), as_cells(point))


def _dotted(changes: Mapping[Any, Any], prefix: str = "") -> dict[Any, Any]:
    """A mapping changes only its own keys, unless it is a whole component or all of the stopping rules."""
    flat: dict[Any, Any] = {}
    for key, value in changes.items():
        partial = isinstance(value, Mapping) and "type" not in value and key != "stop"
        flat |= _dotted(value, f"{prefix}{key}.") if partial else {moved(f"{prefix}{key}", key): value}
    return flat


def _read_recipe(source: Any, registry: Registry) -> Mapping[str, Any]:
    if isinstance(source, Recipe):
        return {"problem": source.problem, **_read_recipe(source.search, registry)}
    if isinstance(source, VNS):
        data = {name: getattr(source, field.name) for name, field in parameters(VNS).items()}
        rules = {rule.name: rule for rule in source.stop}  # By name, so that `stop.iterations` finds its rule.
        return data | {"stop": rules} if len(rules) == len(source.stop) else data
    if not isinstance(source, str | Path):
        raise InputError(f"`recipe` must be a file, the name of a bundled recipe or a search, not {written(source)}.")
    try:
        path = registry.find_recipe(source, getattr(source, "folder", Path()))
    except InputError as error:
        raise refusal(source, str(error)) from None
    return Section(source, read_yaml(path)).data


def instance_variants(section: Section) -> Iterator[Variant]:
    """An entry gives keys of the recipe's problem or, in Python, a whole problem under `problem`."""
    keys = {key: value for key, value in section.data.items() if key not in ("best_known", "grid")}
    if (best_known := section.value("best_known", float)) is not None and section.grid_size() > 1:
        raise refusal(section.placed("best_known"), "One `best_known` cannot hold for a whole grid of instances.")
    for name, point in section.grid_points():
        yield Variant(name, str(section.key), keys | point, as_cells(point), best_known)


def on_instance(recipe: Variant, instance: Variant, registry: Registry) -> tuple[Mapping[str, Any], Section]:
    """The recipe's data with the instance's problem, and the instance's own budget and target."""
    keys, data = dict(instance.data), recipe.data
    if isinstance(keys.get("problem"), Problem):
        data = {**data, "problem": keys.pop("problem")}
    problem = keys.get("type", data.get("problem"))
    problem = problem.get("type") if isinstance(problem, Mapping) else problem
    named = (cls for cls in registry.of_kind("problem") if isinstance(problem, str) and cls.name == problem)
    cls: type = next(named, type(problem))
    limits = {key: keys.pop(key) for key in list(keys) if key in LIMITS and key not in parameters(cls)}
    return changed(data, keys, "problem"), Section(instance.name, limits)


def as_cells(point: dict[Any, Any]) -> dict[str, Any]:
    """For a table: numbers as they are, and anything else as text."""
    return {str(key): value if isinstance(value, int | float) else written(value) for key, value in point.items()}


def changed(data: Mapping[str, Any], changes: Mapping[Any, Any], *above: str) -> Mapping[str, Any]:
    """The data after changes like those of `--set`. A new `type` goes first, since it drops what it does not take."""
    for key in sorted(changes, key=_turn):
        data = put(data, [moved(part, key) for part in (*above, *str(key).split("."))], changes[key])
    return data


def _turn(key: Any) -> tuple[int, bool]:
    parts = str(key).split(".")
    return len(parts), parts[-1] != "type"


def distinct(variants: Iterable[Variant]) -> tuple[Variant, ...]:
    variants = tuple(variants)
    [(name, count)] = Counter(variant.name for variant in variants).most_common(1)
    if count > 1:
        raise InputError(f"'{name}' appears {count} times in the experiment. Each needs a name of its own.")
    return variants
