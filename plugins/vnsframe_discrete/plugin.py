"""The entry point: what this package registers."""

from collections.abc import Iterable
from pathlib import Path

from vnsframe import components_of, hookimpl


@hookimpl
def vnsframe_components() -> Iterable[type]:
    from vnsframe_discrete import beginnings, moves, ruins

    return [cls for module in (beginnings, moves, ruins) for cls in components_of(module)]


@hookimpl
def vnsframe_recipes() -> Iterable[Path]:
    return sorted((Path(__file__).parent / "recipes").glob("*.yaml"))
