"""Changing a recipe's data by `a.b=VALUE`."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from vnsframe.errors import InputError
from vnsframe.recipes.yaml_text import MAX_DEPTH, Text, parse_yaml

Overrides = Iterable[str] | Mapping[str, Any]
"""Texts such as `a.b=VALUE`, whose values are YAML, or a mapping from paths to values."""


class Leftover(Text):
    """A key that was written for another `type`. It is kept if the new type takes it, and dropped if not."""


class _Override(Text):
    """A key that an override wrote."""


def spelling(key: Any) -> Any:
    """The key as the framework spells it."""
    return "neighbourhood" if key == "neighborhood" else key


def apply_overrides(data: Mapping[str, Any], overrides: Overrides) -> dict[str, Any]:
    """A changed copy of the data. A number in a path picks from a list, counting from 0."""
    changed = dict(data)
    for place, path, value in _changes(overrides):
        keys = [_Override.at(key.strip(), place, Path.cwd()) for key in path.split(".")]
        if not all(keys):
            raise InputError(f"{place}: Write KEY=VALUE, such as stop.iterations=50.")
        if len(keys) > MAX_DEPTH:
            raise InputError(f"{place}: This is nested deeper than the limit of {MAX_DEPTH} levels.")
        changed = put(changed, keys, value)
    return changed


def _changes(overrides: Overrides) -> Iterator[tuple[str, str, Any]]:
    """The place, the path and the value of each."""
    if isinstance(overrides, Mapping):
        yield from ((f"The override '{path}'", str(path), value) for path, value in overrides.items())
        return
    for override in [overrides] if isinstance(overrides, str) else overrides:
        place, (path, equals, value) = f"--set {override}", override.partition("=")
        yield place, path if equals else "", parse_yaml(value, place, Path.cwd(), numbered=False)


def put(node: Any, keys: list[Text], value: Any) -> Any:
    """The node with the value at these keys. Nodes are copied, since an alias or the caller may share them."""
    if not keys:
        return value
    key, *rest = keys
    if isinstance(node, list | tuple) and node:
        if len(node) == 1 and not key.isdecimal():
            return [put(node[0], keys, value)]
        if not key.isdecimal() or int(key) >= len(node):
            raise InputError(f"{key.place}: '{key}' must be a position in a list, from 0 to {len(node) - 1}.")
        return [put(item, rest, value) if index == int(key) else item for index, item in enumerate(node)]

    if not isinstance(node, Mapping):
        node = {} if node in (None, [], ()) else {"type": node}
    old = next((item for name, item in node.items() if spelling(name) == spelling(key)), None)
    retyped = key == "type" and not (value is old or (isinstance(value, str) and value == old))

    def renamed(name: Any) -> Any:
        if spelling(name) == spelling(key):
            return key
        return _left_over(name) if retyped else name

    # The key keeps its position, since the order of an experiment's instances and recipes matters.
    return {renamed(name): item for name, item in node.items()} | {key: put(old, rest, value)}


def _left_over(key: Any) -> Any:
    if isinstance(key, _Override):
        return key
    return Leftover.at(key, getattr(key, "place", ""), getattr(key, "folder", Path.cwd()))
