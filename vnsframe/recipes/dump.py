"""From components back to a recipe's data, and to words."""

import collections.abc
import enum
import typing
from pathlib import Path
from typing import Any, Literal

from vnsframe.interfaces import Component, Problem, Stop
from vnsframe.recipes.yaml_text import MAX_VALUES
from vnsframe.registry.fields import alternatives, interface, parameters

IN_MEMORY = "<in memory>"
"""Stands for a value that a recipe cannot hold. Loading it is an error, where a default would be the wrong data."""

_TYPE_NAMES = {
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    str: "text",
    Path: "a path",
    type(None): "null",
    Any: "any value",
    collections.abc.Callable: "a function",
}


def describe_component(component: Component) -> dict[str, Any]:
    """The mapping that builds an equal component, with every default filled in."""
    fields = parameters(type(component)).items()
    arrays = not isinstance(component, Problem)
    return {"type": component.name} | {n: describe_value(getattr(component, f.name), arrays) for n, f in fields}


def describe_value(value: Any, arrays: bool = True) -> Any:
    """A parameter's value as plain data."""
    if isinstance(value, Component):
        return describe_component(value)
    if isinstance(value, enum.Enum):
        return value.value
    if hasattr(value, "tolist") and hasattr(value, "size") and value.size <= MAX_VALUES and (arrays or not value.ndim):
        value = value.tolist()
    if value is None or isinstance(value, bool | int | float):
        return value
    if isinstance(value, str | Path):
        return str(value.absolute() if isinstance(value, Path) else value)
    if isinstance(value, dict):
        return {key: describe_value(item, arrays) for key, item in value.items()}
    if type(value) not in (list, tuple) or len(value) > MAX_VALUES:
        return IN_MEMORY
    items = [describe_value(item, arrays) for item in value]
    if items and all(isinstance(rule, Stop) for rule in value) and len({rule.name for rule in value}) == len(value):
        return {item.pop("type"): next(iter(item.values())) if len(item) == 1 else item for item in items}
    if len(items) == 1 and isinstance(value[0], Component):
        return items[0]
    return IN_MEMORY if IN_MEMORY in items else items


def describe_type(annotation: Any) -> str:
    """What a recipe may write for a parameter with this annotation."""
    origin, inside = typing.get_origin(annotation), typing.get_args(annotation)
    if len(options := alternatives(annotation)) > 1:
        return " or ".join(map(describe_type, options))
    if base := interface(annotation):
        name = "search" if base.name == "vns" else base.kind
        return f"an {name}" if name[0] in "aeiou" else f"a {name}"
    if origin is Literal:
        return " or ".join(map(repr, inside))
    if origin in (list, tuple, collections.abc.Sequence) and inside:
        if interface(inside[0]) is Stop:
            return "stopping rules such as {iterations: 100}"
        item = describe_type(inside[0])
        return f"{item} or a list of them" if interface(inside[0]) else f"a list (each {item})"
    return _TYPE_NAMES.get(origin or annotation) or getattr(annotation, "__name__", str(annotation))
