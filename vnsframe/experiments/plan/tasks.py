"""A planned run, in a form that any machine can carry out and that is known by its contents."""

from __future__ import annotations

import contextlib
import copy
import functools
import hashlib
import importlib.metadata
import io
import json
import pickle
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs
import cloudpickle

from vnsframe.components.stopping import Target
from vnsframe.errors import InputError
from vnsframe.experiments.plan.fingerprints import fingerprint
from vnsframe.interfaces import Component, Problem
from vnsframe.output.files import write_atomically
from vnsframe.recipes.build import Assembler
from vnsframe.recipes.dump import IN_MEMORY, describe_component
from vnsframe.recipes.recipe import Recipe, load_search
from vnsframe.recipes.yaml_text import Text
from vnsframe.registry.fields import parameters, walk
from vnsframe.registry.registry import FILE_MODULE, Registry


@attrs.frozen(eq=False)
class Task:
    recipe: str
    instance: str
    seed: int
    resolved: dict[str, Any]
    """The resolved recipe, without a seed."""
    files: dict[str, str]
    """The name under which each of its data files travels."""
    plugins: dict[str, str]
    """The same for the plugin files."""
    digest: str
    """Stands for the recipe, the contents of its files, and the versions of its plugins."""
    goal: str
    """The same for the problem and the objective alone."""
    objective_title: str
    maximise: bool
    target: float | None
    objects: dict[str, str]
    """For a `problem` or a `search` that no recipe could describe, the name under which it travels."""
    originals: dict[str, Any]
    """Those objects themselves, in the process that planned the task."""

    @property
    def key(self) -> str:
        """What the journal knows this run by."""
        return f"{self.digest}-{self.seed}"

    @property
    def needs(self) -> list[str]:
        """The names of all that travels with it."""
        return [*self.files.values(), *self.plugins.values(), *self.objects.values()]

    def unpack(self, folder: Path) -> Recipe:
        """A new recipe, and so a new problem, from the files that `stage` put in the folder."""
        registry = _registry(folder, tuple(self.plugins.items()))

        def locate(text: str) -> str:
            return Text.at(str(folder / self.files[text]) if text in self.files else text, "", folder)

        data = _map_text(self.resolved, locate)
        held = copy.deepcopy(self.originals) or {
            part: pickle.loads((folder / name).read_bytes()) for part, name in self.objects.items()
        }
        problem = Assembler(registry).field("problem", held.get("problem", data["problem"]), Problem)
        return Recipe(problem, held.get("search") or load_search(data, type(problem), registry=registry), self.seed)


@functools.cache
def _registry(folder: Path, plugins: tuple[tuple[str, str], ...]) -> Registry:
    """Importing a plugin again would compile its functions again. It runs in its own place, if it is there too."""
    files = [(Path(path), folder / name) for path, name in plugins]
    return Registry.load(
        own if own.is_file() and own.read_bytes() == sent.read_bytes() else sent for own, sent in files
    )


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
        self._add = functools.cache(self._add_file)
        self._hash = functools.cache(_hash_file)
        self._plugins = {str(plugin.absolute()): self._add(str(plugin)) for plugin in plugins}
        entries = importlib.metadata.entry_points(group="vnsframe")
        self._versions = {entry.name: entry.dist.version for entry in entries if entry.dist}
        self._packages = frozenset(entry.module.partition(".")[0] for entry in entries)

    def pack(self, name: str, instance: str, recipe: Recipe) -> Task:
        search, parts = recipe.search, {"problem": recipe.problem, "search": recipe.search}
        components = [component for part in parts.values() for component in walk(part)]
        files = {path: self._add(path) for component in components for path in _paths(component)}
        resolved = {key: value for key, value in recipe.resolved().items() if key != "seed"}
        portable = _map_text(resolved, lambda text: files.get(text, text))
        versions = sorted({self._versions.get(self.registry.components.get(type(c), ""), "") for c in components})

        originals = {key: part for key, part in parts.items() if not self._is_describable(part)}
        prints = {key: fingerprint(part, self._packages) for key, part in originals.items()}
        objects = {key: self._add_object(part, prints[key]) for key, part in originals.items()}
        # Any text may name a file, since a plugin need not declare its paths.
        undeclared = [found for text in _texts(parts) if text not in files and (found := self._hash(text))]
        digest = _digest(portable, list(self._plugins.values()), versions, *prints.values(), *undeclared)

        assert search.objective is not None
        own = None if self._is_describable(search.objective) else fingerprint(search.objective, self._packages)
        goal = _digest(portable["problem"], portable["objective"], prints.get("problem"), own)
        target = next((rule.value for rule in search.stop if isinstance(rule, Target)), None)
        aim = recipe.objective_title, recipe.maximises, target
        return Task(name, instance, 0, resolved, files, self._plugins, digest, goal, *aim, objects, originals)

    def _is_describable(self, part: Component) -> bool:
        """Whether a worker can build an equal component from its description."""
        for component in walk(part):
            unlisted = not attrs.has(type(component)) and getattr(component, "__dict__", None)
            if type(component) not in self.registry.components or unlisted:
                return False
            if any(getattr(value, "ndim", 0) for value in _values(component)):
                return False
        return IN_MEMORY not in json.dumps(describe_component(part))

    def _add_file(self, path: str) -> str:
        if not Path(path).is_file():
            raise InputError(f"{path} is not a file.")
        content = Path(path).read_bytes()
        self.files[name := f"{hashlib.sha256(content).hexdigest()[:32]}/{Path(path).name}"] = content
        return name

    def _add_object(self, part: Component, known_by: str) -> str:
        """Pickled for the way to a worker alone. Nothing that is saved holds it."""
        if (name := f"{known_by}/object") not in self.files:
            for module in (sys.modules.get(type(component).__module__) for component in walk(part)):
                if module and module.__name__.startswith(FILE_MODULE):  # A worker could not import it.
                    cloudpickle.register_pickle_by_value(module)
            try:
                _Pickler(stream := io.BytesIO()).dump(part)
                self.files[name] = stream.getvalue()
            except Exception as error:
                raise InputError(f"The {part.kind} '{part.name}' cannot be copied for each run: {error}") from error
        return name


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if type(value) is functools.cached_property:  # Before Python 3.12 it holds a lock, which cannot be pickled.
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        return super().reducer_override(value)


def _hash_file(text: str) -> str | None:
    """None if the text names no file."""
    with contextlib.suppress(OSError, ValueError, RuntimeError):
        if (path := Path(text).expanduser()).is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _values(component: Component) -> list[Any]:
    if not attrs.has(cls := type(component)):
        return list(getattr(component, "__dict__", {}).values())
    return [getattr(component, field.name) for field in parameters(cls).values()]


def _texts(data: Any) -> Iterator[str]:
    if isinstance(data, str | Path):
        yield str(data)
    elif isinstance(data, Component | dict):
        yield from _texts(_values(data) if isinstance(data, Component) else list(data.values()))
    elif isinstance(data, list | tuple):
        yield from (text for item in data if not isinstance(item, int | float) for text in _texts(item))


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
