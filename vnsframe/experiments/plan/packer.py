"""Turning recipes into tasks: gathering what must travel with each, and what it is known by."""

from __future__ import annotations

import functools
import hashlib
import importlib.metadata
import io
import json
import secrets
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import attrs
import cloudpickle

from vnsframe.components.stopping import Target
from vnsframe.errors import InputError
from vnsframe.experiments.plan.fingerprints import DIGITS, file_fingerprint, fingerprint
from vnsframe.experiments.plan.tasks import Task
from vnsframe.interfaces import Component
from vnsframe.recipes.dump import IN_MEMORY, describe_component
from vnsframe.recipes.recipe import Recipe
from vnsframe.recipes.yaml_text import map_texts
from vnsframe.registry.fields import field_values, parameters, texts_in, walk
from vnsframe.registry.registry import FILE_MODULE, Registry, bundled_packages

COMPANIONS = {".shp": (".shx", ".dbf", ".prj", ".cpg")}
"""The formats that are several files with one stem."""


class Packer:
    """It reads each file once, so the runs see what was hashed even if the file changes."""

    def __init__(self, registry: Registry, plugins: list[Path]) -> None:
        self.registry = registry
        self.files: dict[str, bytes] = {}
        self._add_files = functools.cache(self._read_files)
        self._file_fingerprint = functools.cache(file_fingerprint)
        # An object with data that cannot be read is never taken for one of another session. A plugin's class is,
        # or a global such as a lock would keep its runs from being resumed.
        self._fingerprint = functools.partial(fingerprint, unreadable=secrets.token_hex())
        self._class_fingerprint = functools.cache(functools.partial(fingerprint, unreadable=""))
        self._plugins = self._add(str(plugin.absolute()) for plugin in plugins)
        entries = importlib.metadata.entry_points(group="vnsframe")
        self._versions = {entry.name: entry.dist.version for entry in entries if entry.dist}

    def pack(self, name: str, instance: str, recipe: Recipe) -> Task:
        parts: dict[str, Component] = {"problem": recipe.problem, "search": recipe.search}
        components = [component for part in parts.values() for component in walk(part)]
        classes: list[type] = list(dict.fromkeys(map(type, components)))
        own_classes = [cls for cls in classes if cls.__module__.partition(".")[0] not in bundled_packages()]
        installed = frozenset(self.registry.components.get(cls, "") for cls in classes).intersection(self._versions)
        files = self._add(path for component in components for path in _paths(component))
        resolved = {key: value for key, value in recipe.resolved().items() if key != "seed"}
        portable = map_texts(resolved, lambda text: files.get(text, text))
        originals = {key: part for key, part in parts.items() if not self._is_describable(part)}
        prints = {key: self._fingerprint(part) for key, part in originals.items()}

        code = [
            list(self._plugins.values()),
            sorted({self._versions[plugin] for plugin in installed}),
            [self._class_fingerprint(cls) for cls in own_classes if cls in self.registry.components],
        ]
        # Any text may name a file, since a plugin need not declare its paths.
        undeclared = [self._file_fingerprint(text) for text in texts_in(parts) if text not in files]
        objective = recipe.search.objective
        assert objective is not None
        objective_print = None if self._is_describable(objective) else self._fingerprint(objective)
        return Task(
            recipe=name,
            instance=instance,
            resolved=resolved,
            files=files,
            plugins=self._plugins,
            installed=installed,
            has_own_code=bool(own_classes or originals),
            digest=_digest(portable, code, prints, undeclared),
            goal=_digest(portable["problem"], portable["objective"], prints.get("problem"), objective_print),
            objective_title=recipe.objective_title,
            maximise=recipe.maximises,
            target=next((rule.value for rule in recipe.search.stop if isinstance(rule, Target)), None),
            objects={key: self._add_object(part, prints[key]) for key, part in originals.items()},
            originals=originals,
        )

    def _is_describable(self, part: Component) -> bool:
        """Whether a worker can build an equal component from its description."""
        for component in walk(part):
            has_unlisted_state = not attrs.has(type(component)) and field_values(component)
            if type(component) not in self.registry.components or has_unlisted_state:
                return False
            if any(getattr(value, "ndim", 0) for value in field_values(component)):
                return False
        return IN_MEMORY not in json.dumps(describe_component(part))

    def _add(self, paths: Iterable[str]) -> dict[str, str]:
        return {file: name for path in paths for file, name in self._add_files(path).items()}

    def _read_files(self, path: str) -> dict[str, str]:
        """The names under which a file and its companions travel. They share a folder, named after their contents."""
        if not (file := Path(path)).is_file():
            raise InputError(f"{path} is not a file.")
        suffixes = COMPANIONS.get(file.suffix.lower(), ())
        beside = [file.with_suffix(spelt) for suffix in suffixes for spelt in (suffix, suffix.upper())]
        contents = {one: one.read_bytes() for one in (file, *beside) if one.is_file()}
        folder = _digest(*(hashlib.sha256(content).hexdigest() for content in contents.values()))
        self.files.update({f"{folder}/{one.name}": content for one, content in contents.items()})
        return {str(one): f"{folder}/{one.name}" for one in contents}

    def _add_object(self, part: Component, known_by: str) -> str:
        """Pickled for the way to a worker alone. Nothing that is saved holds it."""
        if (name := f"{known_by}/object") not in self.files:
            for module in (sys.modules.get(type(component).__module__) for component in walk(part)):
                if module and module.__name__.startswith(FILE_MODULE):  # A worker could not import it.
                    cloudpickle.register_pickle_by_value(module)
            stream = io.BytesIO()
            try:
                _Pickler(stream).dump(part)
            except Exception as error:
                raise InputError(f"The {part.kind} '{part.name}' cannot be copied for each run: {error}") from error
            self.files[name] = stream.getvalue()
        return name


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if type(value) is functools.cached_property:  # Before Python 3.12 it holds a lock, which cannot be pickled.
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        return super().reducer_override(value)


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


def _digest(*data: Any) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:DIGITS]
