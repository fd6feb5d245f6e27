"""A planned run, in a form that any machine can carry out and that is known by its contents."""

from __future__ import annotations

import functools
import hashlib
import importlib.metadata
import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from vnsframe.errors import InputError
from vnsframe.interfaces import Component
from vnsframe.output.files import write_atomically
from vnsframe.recipes.dump import IN_MEMORY
from vnsframe.recipes.recipe import Recipe, load_recipe
from vnsframe.recipes.yaml_text import Text
from vnsframe.registry.fields import parameters, parts
from vnsframe.registry.registry import Registry


@attrs.frozen(eq=False)
class Task:
    recipe: str
    instance: str
    seed: int
    resolved: dict[str, Any]
    """The resolved recipe, without a seed."""
    files: dict[str, str]
    """The name under which each of its data files travels."""
    plugins: tuple[str, ...]
    """The same for the plugin files."""
    digest: str
    """Stands for the recipe, the contents of its files, and the versions of its plugins."""
    goal: str
    """The same for the problem and the objective alone."""
    objective_title: str

    @property
    def key(self) -> str:
        """What the journal knows this run by."""
        return f"{self.digest}-{self.seed}"

    def unpack(self, folder: Path) -> Recipe:
        """A new recipe, and so a new problem, from the files that `stage` put in the folder."""
        registry = _registry(tuple(folder / name for name in self.plugins))

        def locate(text: str) -> str:
            return Text.at(str(folder / self.files[text]) if text in self.files else text, "", folder)

        return load_recipe(_map_text(self.resolved, locate), registry=registry, seed=self.seed)


@functools.cache
def _registry(plugins: tuple[Path, ...]) -> Registry:
    """Importing a plugin file again would compile its functions again."""
    return Registry.load(plugins)


def stage(files: Mapping[str, bytes], folder: Path) -> None:
    """Put the files where `Task.unpack` finds them. Their names stand for their contents, so each is written once."""
    for name, content in files.items():
        if not (folder / name).exists():
            write_atomically(folder / name, content)


class Packer:
    """Turns recipes into tasks. It reads each file once, so the runs see what was hashed even if the file changes."""

    def __init__(self, registry: Registry, plugins: list[Path]) -> None:
        self.registry = registry
        self.files: dict[str, bytes] = {}
        self._names: dict[str, str] = {}
        self._plugins = tuple(self._add(str(plugin)) for plugin in dict.fromkeys(plugins))
        entries = importlib.metadata.entry_points(group="vnsframe")
        self._versions = {entry.name: entry.dist.version for entry in entries if entry.dist}

    def pack(self, name: str, instance: str, recipe: Recipe) -> Task:
        components = [*_walk(recipe.problem), *_walk(recipe.search)]
        files = {path: self._add(path) for component in components for path in _paths(component)}
        resolved = {key: value for key, value in recipe.resolved().items() if key != "seed"}
        if IN_MEMORY in json.dumps(resolved):
            raise InputError("It holds an object, such as an array, that a recipe cannot. Save that to a file.")
        portable = _map_text(resolved, lambda text: files.get(text, text))
        versions = sorted({self._versions.get(self.registry.components.get(type(c), ""), "") for c in components})
        digest, goal = _digest(portable, self._plugins, versions), _digest(portable["problem"], portable["objective"])
        return Task(name, instance, 0, resolved, files, self._plugins, digest, goal, recipe.objective_title)

    def _add(self, path: str) -> str:
        if path not in self._names:
            if not Path(path).is_file():
                raise InputError(f"{path} is not a file.")
            content = Path(path).read_bytes()
            self._names[path] = f"{hashlib.sha256(content).hexdigest()[:32]}/{Path(path).name}"
            self.files[self._names[path]] = content
        return self._names[path]


def _walk(component: Component) -> Iterator[Component]:
    yield component
    for part in parts(component):
        yield from _walk(part)


def _paths(component: Component) -> Iterator[str]:
    """The files that its fields name. Loading has made them absolute, and left the names of data sets as they were."""
    for field in parameters(type(component)).values():
        value = getattr(component, field.name)
        for item in value if isinstance(value, list | tuple) else [value]:
            named = isinstance(item, str) and field.metadata.get("path")
            if named and item == "-":
                raise InputError("Standard input can be read only once. Save the data to a file.")
            if isinstance(item, Path) or (named and Path(item).is_absolute()):
                yield str(Path(item).absolute())


def _map_text(data: Any, change: Callable[[str], str]) -> Any:
    if isinstance(data, dict):
        return {key: _map_text(value, change) for key, value in data.items()}
    if isinstance(data, list):
        return [_map_text(item, change) for item in data]
    return change(data) if isinstance(data, str) else data


def _digest(*data: Any) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:32]
