"""`vnsframe cluster`."""

import functools
from pathlib import Path
from typing import Annotated

from typer import Option

from vnsframe import cli
from vnsframe_cluster.commands import options

FILES = ("rows.csv", "centres.csv", "report.html")


def cluster(
    file: options.FileArgument,
    k: Annotated[
        str | None,
        Option("-k", "--clusters", metavar="K|A..B", help="The number of clusters, or a range to choose from."),
    ] = None,
    method: Annotated[
        str | None, Option(metavar="medoids|means", help="Centres that are rows (the default), or free centres.")
    ] = None,
    metric: Annotated[
        str | None,
        Option(
            metavar="NAME", help="For medoids: euclidean, manhattan, cosine, gower, haversine, precomputed and more."
        ),
    ] = None,
    columns: Annotated[
        list[str] | None,
        Option(metavar="COLUMNS", help="The columns to cluster: names or positions from 1, as in age,3..5."),
    ] = None,
    ignore: Annotated[list[str] | None, Option(metavar="COLUMNS", help="Columns to leave out. Repeatable.")] = None,
    weight: Annotated[str | None, Option(metavar="COLUMN", help="The column of weights, such as demand.")] = None,
    label: Annotated[str | None, Option(metavar="COLUMN", help="True classes, to score the result against.")] = None,
    scale: Annotated[
        str, Option(metavar="HOW", help="none, standard, robust, minmax, or auto: standard if the units differ.")
    ] = "auto",
    sites: Annotated[
        Path | None, Option(metavar="FILE", help="Candidate sites, with the same columns. The default is the rows.")
    ] = None,
    sites_sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet that holds the candidate sites.")] = None,
    open_sites: Annotated[
        list[str] | None,
        Option("--open", metavar="SITES", help="Sites that must stay open, by name or number. They count towards K."),
    ] = None,
    open_column: Annotated[
        str | None, Option(metavar="COLUMN", help="The column that says yes or 1 for each site that must stay open.")
    ] = None,
    long: Annotated[bool, Option("--long", help="Each row is an origin, a destination and a cost.")] = False,
    sep: options.SepOption = None,
    decimal: options.DecimalOption = None,
    header: options.HeaderOption = None,
    encoding: options.EncodingOption = None,
    sheet: options.SheetOption = None,
    start: Annotated[Path | None, Option(metavar="RESULT", help="Start from the centres of an earlier result.")] = None,
    source: Annotated[
        str | None, Option("--recipe", metavar="RECIPE", help="The search: a YAML file or a bundled recipe.")
    ] = None,
    overrides: cli.SetOption = None,
    seed: Annotated[
        int | None, Option(min=0, metavar="N", help="The default is the recipe's seed, or else 0, so a run repeats.")
    ] = None,
    seconds: cli.TimeOption = None,
    out: cli.OutOption = None,
    force: cli.ForceOption = False,
    json: cli.JsonOption = False,
    plugins: cli.PluginOption = None,
    check: cli.CheckOption = False,
    jobs: cli.JobsOption = None,
) -> None:
    """Cluster the rows of a file, or choose sites to serve them."""
    folder = cli.OutputFolder(out, force, FILES) if out else None

    import pyarrow

    from vnsframe import Registry, load_recipe
    from vnsframe_cluster.choose_k import Choice, choose_k
    from vnsframe_cluster.commands import planning
    from vnsframe_cluster.commands.model import Model
    from vnsframe_cluster.report import terminal
    from vnsframe_cluster.report.answer import Answer

    if jobs:
        pyarrow.set_cpu_count(jobs)
    registry, earlier, ks = Registry.load(plugins or ()), Model.read(start) if start else None, planning.parse_k(k)
    written = planning.read_recipe(source, registry)
    method = method or planning.method_of(written) or (earlier.method if earlier else "medoids")
    if earlier and earlier.method == method:
        metric = metric or earlier.schema.metric
    problem = planning.new_problem(
        file,
        method,
        metric=metric,
        sites=sites or (Path(file) if sites_sheet else None),
        columns=columns or (),
        ignore=[*(ignore or ()), *([open_column] if open_column and not (sites or sites_sheet) else ())],
        weight=weight,
        label=label,
        scale=scale,
        long=long,
        sep=sep,
        decimal=decimal,
        header=options.parse_header(header),
        encoding=encoding,
        sheet=sheet,
        sites_sheet=sites_sheet,
    )
    overrides = [*(["seed=0"] if written.get("seed") is None else []), *(overrides or ())]
    source = source or f"k{method}.yaml"
    recipe = load_recipe(source, overrides, problem=problem, registry=registry, seed=seed, seconds=seconds)
    recipe = planning.fit_to_data(recipe, ks, open_sites or (), open_column, earlier)

    run = functools.partial(cli.run_recipe, jobs=jobs, check=check)
    answer = Answer(*(choose_k(recipe, ks, run) if len(ks) > 1 else Choice(recipe, run(recipe), [])))
    if folder:
        from vnsframe_cluster.commands.saving import save

        save(answer, folder)
    terminal.warn_of_unreached(answer.dataset, answer.distances)
    if json:
        cli.print_json(answer.document | Model.entry(answer))
    else:
        terminal.print_answer(answer)
        print(
            f"\nSaved in {out}: open report.html." if out else "\nTo save the clusters and a report, add --out FOLDER."
        )
    cli.exit_if_cancelled(answer.result)
