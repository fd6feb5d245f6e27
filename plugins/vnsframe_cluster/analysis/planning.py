"""From the options to a recipe that repeats the run."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs

from vnsframe import InputError, Recipe, Registry, read_yaml
from vnsframe_cluster.analysis.stored_model import Model
from vnsframe_cluster.components.starts import Given
from vnsframe_cluster.data.open_sites import sites_to_keep
from vnsframe_cluster.metrics.lookup import as_metric
from vnsframe_cluster.problems import Means, Medoids

_METHODS = ("medoids", "means")
_OF_MEANS = ("euclidean", "sqeuclidean", "cosine")


def read_recipe(source: Any, registry: Registry) -> Mapping[str, Any]:
    """A recipe as it was written, without defaults."""
    data = read_yaml(registry.find_recipe(str(source))) if source else None
    return data if isinstance(data, Mapping) else {}


def method_of(written: Mapping[str, Any]) -> str | None:
    """The kind of problem that a recipe was written for."""
    problem = written.get("problem")
    kind = problem.get("type") if isinstance(problem, Mapping) else problem
    return str(kind) if kind in _METHODS else None


def new_problem(
    data: Any,
    method: str,
    earlier: Model | None,
    registry: Registry,
    *,
    metric: Any,
    metric_params: Mapping[str, Any] | None,
    sites: Any,
    capacity: Any,
    **fields: Any,
) -> Medoids | Means:
    """A problem that has not read its data yet. `fit_to_data` sets its number of clusters."""
    if method not in _METHODS:
        raise InputError(f"The method must be medoids or means, not '{method}'.")
    if earlier and earlier.method == method and metric in (None, earlier.schema.metric):
        metric, metric_params = earlier.schema.metric, metric_params or earlier.given_params
    found = as_metric(metric or ("precomputed" if fields["long"] else "euclidean"), metric_params, registry)
    if found.values == "objects" and hasattr(data, "columns") and fields["scale"] == "none":
        # With no option at all, the frame would not be read as a table.
        fields["columns"] = as_list(fields["columns"]) or f"1..{len(data.columns)}"
    if method == "medoids":
        return Medoids(data, 0, metric=found, sites=sites, capacity=capacity, **fields)
    if sites is not None or capacity is not None or (metric and found.name not in _OF_MEANS):
        raise InputError(
            "Means place free centres, by Euclidean distance or the cosine. "
            "For sites, capacities or another metric, use medoids."
        )
    return Means(data, 0, metric="cosine" if found.name == "cosine" else "euclidean", **fields)


def default_recipe(problem: Medoids | Means) -> str:
    given = (getattr(problem, name, None) for name in ("size_min", "size_max", "demand", "capacity"))
    limited = problem.balanced is not False or problem.outliers or any(value is not None for value in given)
    return f"limited-k{problem.name}.yaml" if limited else f"k{problem.name}.yaml"


def as_list(given: Any) -> list[Any]:
    """None, one or several."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def fit_to_data(
    recipe: Recipe, ks: Sequence[int], open_sites: Sequence[str], open_column: str | None, earlier: Model | None
) -> Recipe:
    """Fill in what only the data can say: its own k, the numbers of named sites, and where earlier centres lie."""
    problem = recipe.problem
    if not isinstance(problem, Medoids | Means) or (dataset := problem.dataset) is None:
        raise InputError("The problem must stay a clustering of the file; for another, use `vnsframe run`.")
    k = ks[-1] if ks else len(earlier.centres) if earlier else problem.n_clusters or dataset.n_clusters
    if k is None:
        raise InputError("Give the number of clusters, as in `k=5`, or a range to choose from, as in `k='2..20'`.")

    if dataset.is_matrix and problem.has_sites:
        raise InputError("The file holds costs, which name their own sites, so `sites` cannot be used.")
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
            raise InputError(
                f"k includes the {problem.n_fixed} sites that are already open, so it cannot be {smallest}."
            )

    problem = problem.with_clusters(k)
    if earlier is None:
        return attrs.evolve(recipe, problem=problem)
    search = attrs.evolve(recipe.search, initial=Given(centres=earlier.start_for(problem)))
    return Recipe(problem, search, recipe.seed)
