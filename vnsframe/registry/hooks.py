"""The hooks through which a plugin registers what it offers. None of them runs during a search."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pluggy

from vnsframe.interfaces import Component

hookspec = pluggy.HookspecMarker("vnsframe")
hookimpl = pluggy.HookimplMarker("vnsframe")


@hookspec
def vnsframe_components() -> Iterable[type[Component]]:
    """Component classes of any kind. Import heavy modules inside the hook, to keep `--help` quick."""
    return ()


@hookspec
def vnsframe_recipes() -> Iterable[Path]:
    """YAML files, which then run by their file name from any folder."""
    return ()


@hookspec
def vnsframe_commands() -> Iterable[Callable[..., Any]]:
    """Typer command functions, each added to `vnsframe` under the function's name."""
    return ()


@hookspec
def vnsframe_upgrades() -> Iterable[Callable[[dict[str, Any]], dict[str, Any]]]:
    """Functions that give a recipe's data in today's form. They see each recipe of an older `format`, or of none."""
    return ()


@hookspec
def vnsframe_warm_ups() -> Iterable[Callable[[], object]]:
    """Small jobs that between them run all the code that the plugin compiles on first use, for `vnsframe compile`."""
    return ()
