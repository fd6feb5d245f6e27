"""The entry point: what this package registers."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from vnsframe import components_of, hookimpl


@hookimpl
def vnsframe_components() -> Iterable[type]:
    from vnsframe_cluster import problems
    from vnsframe_cluster.components import (
        decompose,
        exhaustive,
        free_descent,
        kick,
        limited,
        neighbourhoods,
        objectives,
        pacing,
        ranking,
        reach,
        regroup,
        relax,
        sample,
        screen,
        searchers,
        settle,
        shakes,
        starts,
        together,
    )
    from vnsframe_cluster.metrics import coordinates, counting, library, supplied, tsplib_distances, warping

    modules = [problems, coordinates, library, counting, warping, starts, neighbourhoods, shakes, kick, relax]
    modules += [objectives, pacing, searchers, settle, free_descent, sample, decompose, exhaustive]
    modules += [reach, screen, together, tsplib_distances, limited, regroup, ranking]
    return [supplied.Precomputed, *(cls for module in modules for cls in components_of(module))]


@hookimpl
def vnsframe_upgrades() -> Iterable[Callable[..., Any]]:
    from vnsframe_cluster.upgrades import open_with_searches

    return [open_with_searches]


@hookimpl
def vnsframe_commands() -> Iterable[Callable[..., Any]]:
    from vnsframe_cluster.commands import assign, cluster

    return cluster, assign


@hookimpl
def vnsframe_recipes() -> Iterable[Path]:
    return sorted((Path(__file__).parent / "recipes").glob("*.yaml"))


@hookimpl
def vnsframe_warm_ups() -> Iterable[Callable[[], object]]:
    from vnsframe_cluster.warm_ups import WARM_UPS

    return WARM_UPS
