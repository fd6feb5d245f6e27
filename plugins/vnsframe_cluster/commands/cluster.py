"""`vnsframe cluster`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import attrs
from typer import Option

from vnsframe import InputError, cli
from vnsframe_cluster.analysis import file_names
from vnsframe_cluster.commands.limit_options import LimitOptions
from vnsframe_cluster.commands.reading_options import FileArgument, ReadingOptions, SitingOptions, named_numbers

FILES, DERIVED = file_names.FILES, (file_names.ASSIGNED,)
"""How `--force` knows this command's result, and what was made from it."""


def cluster(
    file: FileArgument,
    *,
    k: Annotated[
        str | None,
        Option("-k", "--clusters", metavar="K|A..B", help="The number of clusters, or a range to choose from."),
    ] = None,
    criterion: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="What chooses k from a range: vote (the default), silhouette, calinski-harabasz, knee, "
            "medoid-silhouette or davies-bouldin.",
        ),
    ] = None,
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
    column_weights: Annotated[
        list[str] | None,
        Option(
            "--column-weight",
            metavar="COLUMNS=W",
            help="Times that columns count after scaling, as in age=2. Repeatable.",
        ),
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
    import pyarrow

    from vnsframe_cluster.analysis import call

    if options.jobs:
        pyarrow.set_cpu_count(options.jobs)
    answer = call.cluster(
        file,
        k,
        criterion=criterion,
        method=method,
        metric=metric,
        categorical=categorical or None,
        column_weights=parse_column_weights(column_weights or ()),
        label=label,
        scale=scale,
        **attrs.asdict(siting, filter=lambda _, value: value is not None),
        **limits.fields(),
        **reading.fields(),
        start=start,
        recipe=source,
        overrides=options.overrides or (),
        seed=options.seed,
        max_time=options.seconds,
        plugins=options.plugins or (),
        out=options.out,
        force=options.force,
        run=options.run,
    )
    if options.json:
        cli.print_json(answer.document)
    elif options.out:
        print(f"{answer}\n\nSaved in {options.out}: open report.html.")
    else:
        print(f"{answer}\n\nTo save the clusters and a report, add --out FOLDER.")
    cli.exit_if_cancelled(answer.result)


def parse_column_weights(given: Sequence[str]) -> dict[str, float] | None:
    """From `age=2`, `a,b=0.5` or `age=2,spend=3`."""
    weights: dict[str, float] = {}
    for text in given:
        if not (pairs := named_numbers(text)):
            raise InputError(f"--column-weight must be columns and a number above 0, as in age=2.5, not '{text}'.")
        weights.update(pairs)
    return weights or None
