"""The entry point: what this package registers."""

from collections.abc import Iterable
from pathlib import Path

from vnsframe import hookimpl


@hookimpl
def vnsframe_components() -> Iterable[type]:
    from vnsframe_baselines import Abrac, Cigc, Nhca

    return Nhca, Cigc, Abrac


@hookimpl
def vnsframe_recipes() -> Iterable[Path]:
    return sorted((Path(__file__).parent / "recipes").glob("*.yaml"))
