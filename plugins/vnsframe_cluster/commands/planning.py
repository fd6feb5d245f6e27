"""From the command's options to a recipe that repeats the run."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from vnsframe import InputError, Recipe, Registry, read_yaml
from vnsframe_cluster.commands.stored_model import Model
from vnsframe_cluster.components.starts import Given
from vnsframe_cluster.data.open_sites import sites_to_keep
from vnsframe_cluster.metrics.lookup import as_metric
from vnsframe_cluster.problems import Means, Medoids

_METHODS = ("medoids", "means")
_WEIGHTED = r"([^=]+)= *([0-9]+(?:\.[0-9]*)?|\.[0-9]+) *(?:,|$)"


def read_recipe(source: str | None, registry: Registry) -> Mapping[str, Any]:
    """A recipe as it was written, without defaults."""
    data = read_yaml(registry.find_recipe(source)) if source else None
    return data if isinstance(data, Mapping) else {}


def method_of(written: Mapping[str, Any]) -> str | None:
    """The kind of problem that a recipe was written for."""
    problem = written.get("problem")
    kind = problem.get("type") if isinstance(problem, Mapping) else problem
    return str(kind) if kind in _METHODS else None


def column_weights(given: Sequence[str]) -> dict[str, float] | None:
    """From `age=2`, `a,b=0.5` or `age=2,spend=3`."""
    weights: dict[str, float] = {}
    for text in given:
        if not re.fullmatch(f"(?:{_WEIGHTED})+", text):
            raise InputError(f"--column-weight must be columns and a number above 0, as in age=2.5, not '{text}'.")
        weights |= {name.strip(): float(weight) for name, weight in re.findall(_WEIGHTED, text)}
    return weights or None


def new_problem(
    file: str,
    method: str,
    *,
    metric: str | None,
    metric_params: Mapping[str, Any],
    registry: Registry,
    sites: Path | None,
    **reading: Any,
) -> Medoids | Means:
    """A problem that has not read its file yet. `fit_to_data` sets its number of clusters."""
    data = file if file == "-" else Path(file)
    if method not in _METHODS:
        raise InputError(f"--method must be medoids or means, not '{method}'.")
    found = as_metric(metric or ("precomputed" if reading["long"] else "euclidean"), metric_params, registry)
    if method == "medoids":
        return Medoids(data, 0, metric=found, sites=sites, **reading)
    if sites or "capacity" in reading or metric not in (None, "euclidean", "sqeuclidean", "cosine"):
        raise InputError(
            "Means place free centres, by Euclidean distance or the cosine. "
            "For --sites, --capacity or another --metric, use medoids."
        )
    return Means(data, 0, metric="cosine" if metric == "cosine" else "euclidean", **reading)


def fit_to_data(
    recipe: Recipe, ks: range, open_sites: Sequence[str], open_column: str | None, earlier: Model | None
) -> Recipe:
    """Fill in what only the data can say: its own k, the numbers of named sites, and where earlier centres lie."""
    problem = recipe.problem
    if not isinstance(problem, Medoids | Means) or (dataset := problem.dataset) is None:
        raise InputError("The problem must stay a clustering of the file; for another, use `vnsframe run`.")
    k = ks[-1] if ks else len(earlier.centres) if earlier else problem.n_clusters or dataset.n_clusters
    if k is None:
        raise InputError("Give the number of clusters, as in -k 5, or a range to choose from, as in -k 2..20.")

    if dataset.is_matrix and getattr(problem, "sites", None):
        raise InputError("The file holds costs, which name their own sites, so --sites cannot be used.")
    if dataset.schema.metric == "haversine":
        for places in filter(None, (dataset, getattr(problem, "site_dataset", None))):
            places.refuse_missing("Haversine distances", "remove their rows")
    if isinstance(problem, Means):
        if open_sites or open_column:
            raise InputError("Means place free centres. To keep sites open, use medoids.")
    elif isinstance(problem, Medoids) and (open_sites or open_column):
        given = sites_to_keep(problem.site_dataset or dataset, open_sites, open_column)
        fixed: Any = sorted({*problem.fixed, *given})
        problem = attrs.evolve(problem, fixed=fixed)
        if (smallest := ks[0] if ks else k) < problem.n_fixed:
            raise InputError(f"-k is {smallest}, but it includes the {problem.n_fixed} sites that are already open.")

    problem = problem.with_clusters(k)
    if earlier is None:
        return attrs.evolve(recipe, problem=problem)
    search = attrs.evolve(recipe.search, initial=Given(centres=earlier.start_for(problem)))
    return Recipe(problem, search, recipe.seed)
