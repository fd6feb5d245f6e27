"""`vnsframe compare`."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vnsframe.cli import options
from vnsframe.cli.folder import OutputFolder, print_json
from vnsframe.cli.progress import INTERRUPTED
from vnsframe.cli.summary import print_table
from vnsframe.errors import InputError
from vnsframe.output.comparison_files import JOURNAL
from vnsframe.output.text import printable
from vnsframe.output.versions import COMPARISON
from vnsframe.threads import usable_cores

if TYPE_CHECKING:
    import pandas as pd

    from vnsframe.experiments import Comparison
    from vnsframe.experiments.running.journal import Entry


def compare(
    source: Annotated[str, typer.Argument(metavar="EXPERIMENT", help="A YAML file, or the name of a bundled one.")],
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change the experiment, as in seeds=30. Repeatable."),
    ] = None,
    seconds: options.TimeOption = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="FOLDER", help="Keep the journal and the report here, and resume from here."),
    ] = None,
    force: options.ForceOption = False,
    json: options.JsonOption = False,
    plugins: options.PluginOption = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", min=1, metavar="N", help="Runs to make at once. The default is all usable cores."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Make the runs on this Dask cluster.")
    ] = None,
) -> None:
    """Run recipes × instances × seeds, and compare the results."""
    from vnsframe.experiments import Comparison, load_experiment
    from vnsframe.experiments.results.comparison import input_files, report_files, run_experiment
    from vnsframe.experiments.running.journal import Journal

    if jobs and scheduler:
        raise InputError("A cluster has its own workers, so --jobs cannot go with --scheduler.")
    budget = [] if seconds is None else [f"seconds={seconds}"]
    experiment = load_experiment(source, [*(overrides or ()), *budget], plugins=plugins or ())
    folder = journal = None
    if out:
        journal, inputs = Journal(out / JOURNAL), [source, *(plugins or ()), *input_files(experiment)]
        files = report_files(experiment)
        folder = OutputFolder(out, force, files, usual=False, resume=journal.path.exists(), inputs=inputs)

    finished, total = {}, len({task.key for task in experiment.tasks})
    entries = run_experiment(experiment, journal, jobs or usable_cores(), scheduler)
    with contextlib.suppress(KeyboardInterrupt), contextlib.closing(entries):
        for entry in _with_progress(entries, total):
            finished[entry.key] = entry
    if interrupted := len(finished) < total:
        resume = " The same command goes on from there." if out else ""
        print(f"Interrupted after {len(finished):,} of {total:,} runs.{resume}", file=sys.stderr)

    comparison = Comparison(experiment, finished)
    if folder and not interrupted:
        comparison.save(folder)
    if json:
        tables = {name: _records(getattr(comparison, name)) for name in ("runs", "summary", "ranks", "tests")}
        print_json({"format": COMPARISON.version, "measure": comparison.measure, "cancelled": interrupted, **tables})
    elif finished:
        _print_comparison(comparison)
        if not interrupted:
            print(f"\nSaved in {out}: open report.html." if out else "\nAdd --out FOLDER for the tests and the report.")
    if interrupted:
        raise typer.Exit(INTERRUPTED)
    if errors := [entry.error for entry in finished.values() if entry.error]:
        raise InputError(f"{len(errors):,} of {total:,} runs failed. The first: {errors[0]}")


def _with_progress(entries: Iterator[Entry], total: int) -> Iterator[Entry]:
    if not sys.stderr.isatty():
        yield from entries
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = BarColumn(24), MofNCompleteColumn(), "runs", TimeElapsedColumn(), "{task.description}"
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=2) as progress:
        bar, failed = progress.add_task("", total=total), 0
        for entry in entries:
            failed += entry.error is not None
            progress.update(bar, advance=1, description=f"{failed:,} failed" if failed else "")
            yield entry


def _records(table: pd.DataFrame) -> list[dict[str, object]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _print_comparison(comparison: Comparison) -> None:
    from vnsframe.experiments.results.tables import as_text, numeric_columns

    def show(title: str, table: pd.DataFrame) -> None:
        print(f"\n{printable(title)}")
        print_table(as_text(table).to_numpy().tolist(), list(map(printable, table.columns)), numeric_columns(table))

    print(printable(comparison.headline))
    shown = comparison.summary.drop(columns=["worst", *comparison.other_measures], errors="ignore")
    for instance, rows in shown.groupby("instance", sort=False):
        show(instance, rows.drop(columns="instance").dropna(axis=1, how="all"))
    if len(comparison.experiment.instances) > 1 and comparison.ranks["mean rank"].notna().any():
        show("All instances", comparison.ranks)
    if len(comparison.failures):
        show("Failed runs", comparison.failures)
