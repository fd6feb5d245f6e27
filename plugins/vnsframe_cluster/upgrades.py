"""Bringing recipes of format 1 up to date. They sampled and divided inside `initial`, which the `opening` now does."""

from collections.abc import Mapping
from typing import Any

DIVIDE_DEFAULTS = {"least": 2000, "centres": 300, "rounds": 2}


def open_with_searches(recipe: Any) -> Any:
    """The recipe with each start `sample` or `divide`, at any depth, made a plain start and steps of the opening."""
    if isinstance(recipe, list):
        return [open_with_searches(item) for item in recipe]
    if not isinstance(recipe, Mapping):
        return recipe
    initial, opening = _unwrapped(recipe.get("initial"))
    if opening and recipe.get("type") == "restart":
        recipe = {**recipe, "initial": initial}
    elif opening:
        recipe = {**recipe, "initial": initial, "opening": opening}
        if any(step["type"] == "sample" for step in opening) and isinstance(recipe.get("stop"), Mapping):
            recipe["stop"] = {
                name: _sampled(rule) if name == "converged" else rule for name, rule in recipe["stop"].items()
            }
    return {key: value if key == "problem" else open_with_searches(value) for key, value in recipe.items()}


def _unwrapped(initial: Any) -> tuple[Any, list[dict[str, Any]]]:
    """The innermost start, and the searches that were wrapped around it, in the order in which they ran."""
    if isinstance(initial, Mapping) and initial.get("type") == "divide" and "each" in initial:
        inner, opening = _unwrapped(initial.get("initial"))
        kept = {key: value for key, value in initial.items() if key != "initial"}
        return inner, [*opening, DIVIDE_DEFAULTS | kept | {"type": "decompose"}]
    if isinstance(initial, Mapping) and initial.get("type") == "sample" and isinstance(initial.get("search"), Mapping):
        inner, opening = _unwrapped(initial["search"].get("initial"))
        return inner, [*opening, {"each" if key == "search" else key: value for key, value in initial.items()}]
    return initial, []


def _sampled(rule: Any) -> Any:
    if rule is None:
        return None
    return {**(rule if isinstance(rule, Mapping) else {"gain": rule}), "sampled": True}
