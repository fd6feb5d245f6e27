"""The entry point: what this package registers."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from vnsframe import hookimpl


@hookimpl
def vnsframe_components() -> Iterable[type]:
    from vnsframe_cluster.components import (
        decompose,
        means,
        neighbourhoods,
        objectives,
        pacing,
        relax,
        searchers,
        settle,
        shakes,
        starts,
        strong_starts,
    )
    from vnsframe_cluster.problems import Means, Medoids

    return (
        *(Medoids, Means),
        *(starts.Random, starts.KMeansPlusPlus, starts.Build, starts.Given, strong_starts.Sample, strong_starts.Merge),
        *(neighbourhoods.Knn, neighbourhoods.All, shakes.Swap, shakes.Jump, shakes.Probe),
        *(searchers.Pam, searchers.Clarans, searchers.KMedoids, searchers.KMeans, settle.Settle, means.Hartigan),
        *(objectives.QC, objectives.SumOfDistances, objectives.SumOfSquares),
        *(objectives.DaviesBouldin, objectives.MedoidSilhouette),
        *(
            neighbourhoods.Pool,
            relax.Relax,
            decompose.Decompose,
            decompose.Divide,
            pacing.Escalate,
            pacing.Wander,
            pacing.Converged,
        ),
    )


@hookimpl
def vnsframe_commands() -> Iterable[Callable[..., Any]]:
    from vnsframe_cluster.commands import assign, cluster

    return cluster, assign


@hookimpl
def vnsframe_recipes() -> Iterable[Path]:
    return sorted((Path(__file__).parent / "recipes").glob("*.yaml"))
