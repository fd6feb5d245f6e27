"""The entry point: what this package registers."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from vnsframe import components_of, hookimpl


@hookimpl
def vnsframe_components() -> Iterable[type]:
    from vnsframe_location import charged, goals, location_problems, placed_medoids, points
    from vnsframe_location.components import annealing, charging, plateaus, ranking, resizing, spreading, tightening
    from vnsframe_location.gis import p_median
    from vnsframe_location.networks import network, road_search

    modules = [points, p_median, location_problems, charged, placed_medoids, goals, network, road_search]
    modules += [spreading, tightening, annealing, charging, resizing, ranking, plateaus]
    return [cls for module in modules for cls in components_of(module) if cls is not location_problems.Location]


@hookimpl
def vnsframe_commands() -> Iterable[Callable[..., Any]]:
    from vnsframe_location.commands import locate

    return [locate]


@hookimpl
def vnsframe_warm_ups() -> Iterable[Callable[[], object]]:
    from vnsframe_location.warm_ups import WARM_UPS

    return WARM_UPS


@hookimpl
def vnsframe_recipes() -> Iterable[Path]:
    return sorted((Path(__file__).parent / "recipes").glob("*.yaml"))
