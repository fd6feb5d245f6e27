"""One call from a table to an answer. `vnsframe cluster` is this call, with its options parsed from text."""

from __future__ import annotations

import contextlib
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import attrs

from vnsframe import InputError, Recipe, Result, thread_count
from vnsframe.cli import RunOptions
from vnsframe.output import progress_bar
from vnsframe_cluster.analysis import frames, planning
from vnsframe_cluster.analysis.answer import Answer
from vnsframe_cluster.analysis.file_names import FILES
from vnsframe_cluster.analysis.k_values import values_of_k
from vnsframe_cluster.analysis.saving import save
from vnsframe_cluster.analysis.solving import solve
from vnsframe_cluster.analysis.stored_model import Model
from vnsframe_cluster.choose_k import Runner
from vnsframe_cluster.data.table_options import Columns
from vnsframe_cluster.model.metric import Metric
from vnsframe_cluster.report.statements import warn_of_unreached

Place = str | PathLike[str]


def cluster(
    data: Any,
    k: int | Iterable[int] | str | None = None,
    *,
    criterion: str | None = None,
    method: str | None = None,
    metric: str | Metric | Callable[..., float] | None = None,
    metric_params: Mapping[str, Any] | None = None,
    columns: Columns = (),
    ignore: Columns = (),
    categorical: Any = None,
    column_weights: Mapping[Any, float] | None = None,
    weight: str | int | None = None,
    weights: Any = None,
    label: str | int | None = None,
    scale: str = "auto",
    sites: Any = None,
    sites_sheet: str | int | None = None,
    open_sites: str | int | Sequence[str | int] = (),
    open_column: str | None = None,
    long: bool = False,
    size_min: float | None = None,
    size_max: float | None = None,
    balanced: bool | float = False,
    demand: Any = None,
    capacity: Any = None,
    outliers: float = 0,
    sep: str | None = None,
    decimal: str | None = None,
    header: bool | int | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    missing: Any = (),
    start: Answer | Place | None = None,
    recipe: Place | None = None,
    overrides: str | Sequence[str] = (),
    seed: int | None = None,
    max_time: float | None = None,
    plugins: Sequence[Place] = (),
    out: Place | None = None,
    force: bool = False,
    check: bool = False,
    n_jobs: int | None = None,
    progress: bool = False,
    run: Runner | None = None,
) -> Answer:
    """Cluster the rows of a DataFrame, an array or a file, as `vnsframe cluster` does.

    Parameters
    ----------
    k : int, range, list or text such as "2..10"
        The number of clusters, or those to choose from by the `criterion`.
    method : "medoids" (the default) or "means"
    metric, metric_params
        A name such as "manhattan", "cosine", "gower", "haversine" or "precomputed", a `Metric`, or a function.
    columns, ignore, categorical, column_weights, label, scale
        Which columns count, and how. By default the numeric ones do, standardised if their units differ.
    weight, weights
        A column of row weights, or an array of them.
    sites, sites_sheet, open_sites, open_column, long
        Candidate sites, those that must stay open, and whether each row is an origin, a destination and a cost.
    size_min, size_max, balanced, demand, capacity, outliers
        Limits on the clusters' loads, and the share or the number of rows to leave out.
    sep, decimal, header, encoding, sheet, missing
        How to read a file, where the guess is wrong, and what marks a missing cell.
    start : an earlier answer, or its folder
    recipe, overrides, seed, max_time, plugins, check, n_jobs
        The search, as `--recipe`, `--set`, `--seed`, `--time`, `--plugin`, `--check` and `--jobs` give it.
    out, force
        A folder to save in. It is claimed before the search, so that a refusal loses nothing.
    progress : bool
        Whether to show a bar for each search.
    run : function from a recipe to its result
        Runs each search, in the place of the usual way.
    """
    ks, data, sites = values_of_k(k, criterion), frames.as_source(data), frames.as_source(sites)
    _check_type("the name or position of a column", str | numbers.Integral, weight=weight, label=label)
    _check_type("a whole number", numbers.Integral, seed=seed, n_jobs=n_jobs)
    _check_type("a number of seconds", numbers.Real, max_time=max_time)
    frames.check_aligned(data, weights=weights, demand=demand)
    options = RunOptions(
        overrides=planning.as_list(overrides),
        seed=seed,
        seconds=max_time,
        out=None if out is None else Path(out).expanduser(),
        force=force,
        plugins=list(map(Path, planning.as_list(plugins))),
    )
    run = run or _runner(thread_count(-1 if n_jobs is None else n_jobs), check, progress)
    with options.folder(FILES) or contextlib.nullcontext() as folder:
        earlier = start.model if isinstance(start, Answer) else Model.read(Path(start).expanduser()) if start else None
        written = planning.read_recipe(recipe, options.registry)
        sites = data if sites is None and sites_sheet is not None else sites
        problem = planning.new_problem(
            data,
            method or planning.method_of(written) or (earlier.method if earlier else "medoids"),
            earlier,
            options.registry,
            metric=metric,
            metric_params=metric_params,
            columns=columns,
            ignore=[*planning.as_list(ignore), *planning.as_list(open_column if sites is None else None)],
            categorical=categorical,
            column_weights=column_weights,
            weight=weight,
            weights=weights,
            label=label,
            scale=scale,
            sites=sites,
            sites_sheet=sites_sheet,
            long=long,
            size_min=size_min,
            size_max=size_max,
            balanced=balanced,
            demand=demand,
            capacity=capacity,
            outliers=outliers,
            sep=sep,
            decimal=decimal,
            header=header,
            encoding=encoding,
            sheet=sheet,
            missing=missing,
        )
        source = planning.default_recipe(problem) if recipe is None else str(recipe)
        loaded = options.load(source, problem, ["seed=0"] if written.get("seed") is None else [])
        loaded = planning.fit_to_data(loaded, ks, list(map(str, planning.as_list(open_sites))), open_column, earlier)
        found = solve(loaded, ks, criterion, run, options.registry)
        found = attrs.evolve(found, index=frames.own_index(data, found.dataset))
        if folder:
            save(found, folder)
    warn_of_unreached(found.dataset, found.distances)
    return Answer(found)


def _check_type(wanted: str, kind: Any, **given: Any) -> None:
    for name, value in given.items():
        if value is not None and not isinstance(value, kind):
            advice = " For an array, give `weights`." if name == "weight" else ""
            raise InputError(f"`{name}` must be {wanted}, not of type {type(value).__name__}.{advice}")


def _runner(threads: int, check: bool, progress: bool) -> Runner:
    def run(recipe: Recipe) -> Result[Any]:
        search, problem = recipe.search.checked() if check else recipe.search, recipe.problem
        own = search.new_run(problem, seed=recipe.seed, threads=threads, open_ended=False)
        with progress_bar(own, f"k = {own.problem.n_clusters}", shown=progress):
            search.solve(own)
        return Result.of(own)

    return run
