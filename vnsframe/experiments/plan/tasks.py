"""A planned run, in a form that any machine can carry out and that is known by its contents."""

from __future__ import annotations

import copy
import functools
import pickle
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import attrs

from vnsframe.interfaces import Problem
from vnsframe.output.files import write_atomically
from vnsframe.recipes.build import Assembler
from vnsframe.recipes.recipe import Recipe, load_search
from vnsframe.recipes.yaml_text import Text, map_texts
from vnsframe.registry.registry import Registry, import_file


@attrs.frozen(eq=False, kw_only=True)
class Task:
    recipe: str
    instance: str
    seed: int = 0
    resolved: dict[str, Any]
    """The resolved recipe, without a seed."""
    files: dict[str, str]
    """The name under which each of its data files travels."""
    plugins: dict[str, str]
    """The same for the plugin files."""
    installed: frozenset[str]
    """The installed plugins that it uses. A worker imports no others."""
    has_own_code: bool
    """Whether it runs any code but vnsframe's, which might read files that the recipe does not name."""
    digest: str
    """Stands for the recipe, the contents of its files, and the code of its components."""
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
        registry = _registry(folder, tuple(self.plugins.items()), self.installed)

        def locate(text: str) -> str:
            return Text.at(str(folder / self.files[text]) if text in self.files else text, "", folder)

        data = map_texts(self.resolved, locate)
        held = copy.deepcopy(self.originals) or {
            part: pickle.loads((folder / name).read_bytes()) for part, name in self.objects.items()
        }
        problem = Assembler(registry).field("problem", held.get("problem", data["problem"]), Problem)
        return Recipe(problem, held.get("search") or load_search(data, type(problem), registry=registry), self.seed)


@functools.cache
def _registry(folder: Path, plugins: tuple[tuple[str, str], ...], installed: frozenset[str]) -> Registry:
    return Registry.load([_imported(Path(path), folder / name) for path, name in plugins], installed=installed)


@functools.cache
def _imported(own: Path, sent: Path) -> ModuleType:
    """Importing a plugin again would compile its functions again. It runs in its own place, if it is there too."""
    return import_file(own if own.is_file() and own.read_bytes() == sent.read_bytes() else sent)


def stage(files: Mapping[str, bytes], folder: Path) -> None:
    """Put the files where `Task.unpack` finds them. Their names stand for their contents, so each is written once."""
    for name, content in files.items():
        if not (folder / name).exists():
            write_atomically(folder / name, content)
