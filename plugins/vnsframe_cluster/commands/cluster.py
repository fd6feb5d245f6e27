"""`vnsframe cluster`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from vnsframe import cli
from vnsframe_cluster.commands.k_options import KOptions
from vnsframe_cluster.commands.limit_options import LimitOptions, with_free_cost
from vnsframe_cluster.commands.reading_options import FileArgument, ReadingOptions, SitingOptions

FILES = ("rows.csv", "centres.csv", "report.html")


def cluster(
    file: FileArgument,
    *,
    clusters: KOptions,
    method: Annotated[
        str | None, Option(metavar="medoids|means", help="Centres that are rows (the default), or free centres.")
    ] = None,
    metric: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="euclidean or cosine; for medoids also manhattan, gower, haversine, precomputed and more.",
        ),
    ] = None,
    siting: SitingOptions,
    categorical: Annotated[
        list[str] | None, Option(metavar="COLUMNS", help="Columns of categories, though they look like numbers.")
    ] = None,
    column_weight: Annotated[
        list[str] | None,
        Option(metavar="COLUMNS=W", help="How many times columns count after scaling, as in age=2. Repeatable."),
    ] = None,
    label: Annotated[str | None, Option(metavar="COLUMN", help="True classes, to score the result against.")] = None,
    scale: Annotated[
        str, Option(metavar="HOW", help="none, standard, robust, minmax, or auto: standard if the units differ.")
    ] = "auto",
    limits: LimitOptions,
    reading: ReadingOptions,
    start: Annotated[Path | None, Option(metavar="RESULT", help="Start from the centres of an earlier result.")] = None,
    source: Annotated[
        str | None, Option("--recipe", metavar="RECIPE", help="The search: a YAML file or a bundled recipe.")
    ] = None,
    options: cli.RunOptions,
) -> None:
    """Cluster the rows of a file, or choose sites to serve them."""
    folder = options.folder(FILES)

    import pyarrow

    from vnsframe_cluster.commands import planning
    from vnsframe_cluster.commands.stored_model import Model
    from vnsframe_cluster.report import terminal

    if options.jobs:
        pyarrow.set_cpu_count(options.jobs)
    registry, earlier, ks = options.registry, Model.read(start) if start else None, clusters.values()
    written = planning.read_recipe(source, registry)
    method = method or planning.method_of(written) or (earlier.method if earlier else "medoids")
    same_metric = earlier if earlier and earlier.method == method and metric in (None, earlier.schema.metric) else None
    problem = planning.new_problem(
        file,
        method,
        metric=same_metric.schema.metric if same_metric else metric,
        metric_params=same_metric.given_params if same_metric else {},
        registry=registry,
        categorical=categorical or None,
        column_weights=planning.column_weights(column_weight or ()),
        label=label,
        scale=scale,
        **siting.fields(file),
        **reading.fields(),
        **(limited := limits.fields()),
    )
    source = source or f"{'limited-' * bool(limited)}k{method}.yaml"
    recipe = options.load(source, problem, ["seed=0"] if written.get("seed") is None else [])
    recipe = planning.fit_to_data(recipe, ks, siting.open_sites or (), siting.open_column, earlier)

    answer = clusters.answer(recipe, options.run)
    answer.result.solution.require_feasible()
    answer = with_free_cost(answer, options.run, registry)
    if folder:
        from vnsframe_cluster.commands.saving import save

        save(answer, folder)
    terminal.warn_of_unreached(answer.dataset, answer.distances)
    if options.json:
        cli.print_json(answer.document | Model.entry(answer))
    else:
        terminal.print_answer(answer)
        print(
            f"\nSaved in {folder.path}: open report.html."
            if folder
            else "\nTo save the clusters and a report, add --out FOLDER."
        )
    cli.exit_if_cancelled(answer.result)
