"""Finding plugins, and what they offer."""

from __future__ import annotations

import functools
import inspect
import sys
import traceback
import warnings
from collections.abc import Callable, Container, Iterable
from importlib.machinery import SourceFileLoader
from importlib.metadata import distribution, entry_points
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

import pluggy

from vnsframe.errors import InputError, suggest
from vnsframe.interfaces import Component
from vnsframe.output.files import at_home
from vnsframe.registry import hooks
from vnsframe.registry.fields import components_of, provides, works_on

KINDS = ("problem", "initial", "neighbourhood", "local_search", "objective", "acceptance", "change", "stop")
FILE_MODULE = "vnsframe_plugin_"
"""How the name of a module begins that was loaded from a file."""


class Registry:
    """The components, recipes and commands of a set of plugins. Each hook is called when first needed."""

    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("vnsframe")
        self._manager.add_hookspecs(hooks)
        self.failures: dict[str, str] = {}
        """Why each plugin that was left out could not be loaded."""

    @classmethod
    def load(
        cls, plugins: Iterable[str | Path | ModuleType] = (), *, installed: Container[str] | None = None
    ) -> Registry:
        """The installed plugins, or those of them that are named, and these Python files or modules."""
        registry = cls()
        for entry in entry_points(group="vnsframe"):
            if installed is not None and entry.name not in installed:
                continue
            try:
                registry._register(entry.load(), entry.name)
            except Exception as error:
                registry._leave_out(entry.name, error)
        for plugin in dict.fromkeys(plugins):
            name = plugin.__name__ if isinstance(plugin, ModuleType) else str(plugin)
            try:
                registry._add(plugin if isinstance(plugin, ModuleType) else import_file(Path(plugin)), name)
            except Exception as error:
                raise InputError(f"The plugin '{name}' could not be loaded: {_explain(error, name)}") from error
        return registry

    @functools.cached_property
    def components(self) -> dict[type[Component], str]:
        """Each component class, with the name of the plugin that it comes from."""
        return self._collect("vnsframe_components", _component)

    @functools.cached_property
    def recipes(self) -> dict[Path, str]:
        """Each bundled recipe, with the name of its plugin."""
        return self._collect("vnsframe_recipes", Path)

    @functools.cached_property
    def commands(self) -> dict[Callable[..., Any], str]:
        """Each command, with the name of its plugin."""
        return self._collect("vnsframe_commands", lambda command: command)

    @functools.cached_property
    def upgrades(self) -> dict[Callable[[dict[str, Any]], dict[str, Any]], str]:
        """Each upgrade of older recipes, with the name of its plugin."""
        return self._collect("vnsframe_upgrades", lambda upgrade: upgrade)

    @functools.cached_property
    def warm_ups(self) -> dict[Callable[[], object], str]:
        """Each job that compiles code ahead of its use, with the name of its plugin."""
        return self._collect("vnsframe_warm_ups", lambda job: job)

    @property
    def kinds(self) -> list[str]:
        """The framework's kinds of component in the order of a recipe, and then those that plugins bring."""
        return [*KINDS, *sorted({cls.kind for cls in self.components} - set(KINDS))]

    def of_kind(self, kind: str, problem_type: type | None = None) -> list[type[Component]]:
        """The components of one kind; given a problem type, those that work on it."""
        found = [cls for cls in self.components if cls.kind == kind]
        return found if problem_type is None else [cls for cls in found if works_on(cls, problem_type)]

    def find(self, kind: str, name: str, problem_type: type | None = None) -> type[Component]:
        """The component that a recipe means by this name."""
        usable = self.of_kind(kind, problem_type)
        named = [cls for cls in usable if cls.name == name]
        named = [cls for cls in named if not any(self._refines(other, cls) for other in named)]
        if len(named) == 1:
            return named[0]
        if named:
            raise _clash(f"{kind} '{name}'", [f"'{self.components[cls]}' ({cls.__qualname__})" for cls in named])
        choices = suggest(name, (cls.name for cls in usable))
        if any(cls.name == name for cls in self.of_kind(kind)):
            problem = getattr(problem_type, "name", problem_type)
            raise InputError(f"The {kind} '{name}' does not work on the problem '{problem}'. {choices}")
        others = " or ".join(sorted({f"`{cls.kind}`" for cls in self.components if cls.name == name}))
        misplaced = f" The component of that name is of the kind {others}." if others else ""
        raise InputError(f"There is no {kind} '{name}'.{misplaced} {choices}")

    def find_recipe(self, source: str | Path, folder: Path = Path()) -> Path:
        """The file at this path from the folder, else the bundled recipe of this name, with or without `.yaml`."""
        if (file := folder / at_home(source)).exists() and not file.is_dir():
            return file
        named = [path for path in self.recipes if str(source) in (path.name, path.stem)]
        if len(named) > 1:
            raise _clash(f"recipe '{source}'", [f"'{self.recipes[path]}'" for path in named])
        if not named:
            choices = suggest(source, (path.name for path in self.recipes))
            where = "" if folder == Path() else f" in {file.parent}"
            raise InputError(f"'{source}' is neither a file{where} nor a bundled recipe. {choices}")
        return named[0]

    def _refines(self, special: type[Component], general: type[Component]) -> bool:
        """Whether one component is the version of another for a narrower problem type."""
        if special.problem_type in (None, general.problem_type):
            return False
        if general.problem_type is None:  # Its author may just have left the type out, and must hear of the clash.
            return self.components[special] == self.components[general]
        return provides(special.problem_type, general.problem_type)

    def _add(self, module: ModuleType, name: str) -> None:
        """Register a module's hooks. Without a hook for components, it offers the classes that it defines."""
        defined = components_of(module)
        implied = {"vnsframe_components": hooks.hookimpl(lambda: defined)}
        plugin = ModuleType(name)
        vars(plugin).update(implied | vars(module))
        self._register(plugin, name)

    def _register(self, plugin: object, name: str) -> None:
        """pluggy would pass over a hook that is misspelt or unmarked in silence."""
        known = [hook for hook in vars(hooks) if hook.startswith("vnsframe_")]
        for title, _ in inspect.getmembers(plugin, inspect.isroutine):
            marks = self._manager.parse_hookimpl_opts(plugin, title)
            if marks is not None and (marks.get("specname") or title) not in known:
                warnings.warn(
                    f"The plugin '{name}' has the unknown hook '{title}'. {suggest(title, known)}", stacklevel=2
                )
            elif marks is None and title in known:
                warnings.warn(f"The plugin '{name}' must mark its hook '{title}' with @hookimpl.", stacklevel=2)
        self._manager.register(plugin, name)

    def _collect(self, hook: str, convert: Callable[[Any], Any]) -> dict[Any, str]:
        found: dict[Any, str] = {}
        for implementation in getattr(self._manager.hook, hook).get_hookimpls():
            try:
                offered = [convert(item) for item in implementation.function()]
            except Exception as error:
                self._leave_out(implementation.plugin_name, error)
            else:
                found |= {item: implementation.plugin_name for item in offered if item not in found}
        return found

    def _leave_out(self, name: str, error: Exception) -> None:
        self.failures[name] = _explain(error, name)
        warnings.warn(f"The plugin '{name}' could not be loaded: {self.failures[name]}", RuntimeWarning, stacklevel=2)


@functools.cache
def bundled_packages() -> frozenset[str]:
    """The packages that are installed as part of vnsframe."""
    return frozenset(entry.module.partition(".")[0] for entry in distribution("vnsframe").entry_points)


def _component(cls: Any) -> type[Component]:
    if not (isinstance(cls, type) and issubclass(cls, Component) and hasattr(cls, "kind")):
        raise TypeError(f"{cls!r} is not a subclass of one of the component interfaces")
    return cls


def import_file(path: Path) -> ModuleType:
    """Run a file as a module, without leaving compiled code beside it. Like a script, it may import its neighbours."""
    if (folder := str(path.absolute().parent)) not in sys.path:
        sys.path.append(folder)  # Last, so that it hides no installed module.
    loader = SourceFileLoader(FILE_MODULE + path.stem, str(path.absolute()))
    module = module_from_spec(spec_from_loader(loader.name, loader))  # type: ignore[arg-type]
    sys.modules[loader.name] = module  # Annotations are looked up there.
    exec(compile(path.read_bytes(), loader.path, "exec", dont_inherit=True), vars(module))
    return module


def _explain(error: Exception, file: str) -> str:
    """The error in one line, with its place in the plugin's file if it has one."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f" (line {frame.lineno})" for frame in frames if Path(frame.filename).name == Path(file).name]
    return f"{type(error).__name__}: {error}{lines[-1] if lines else ''}"


def _clash(what: str, plugins: list[str]) -> InputError:
    return InputError(f"The {what} is defined by the plugins {' and '.join(sorted(plugins))}. Rename or remove one.")
