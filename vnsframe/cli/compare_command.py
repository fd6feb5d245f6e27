"""`vnsframe compare`."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

from vnsframe.cli.aligned import print_table
from vnsframe.cli.documents import print_json
from vnsframe.cli.experiment_options import ExperimentArgument, ExperimentOptions
from vnsframe.cli.progress import INTERRUPTED
from vnsframe.errors import InputError
from vnsframe.output.text import counted, printable
from vnsframe.output.versions import COMPARISON

if TYPE_CHECKING:
    import pandas as pd

    from vnsframe.experiments import Comparison
    from vnsframe.experiments.running.journal import Entry

RESUMING = " The same command goes on from there."
MOST_FINDINGS = 20


def compare(source: ExperimentArgument, options: ExperimentOptions) -> None:
    """Run recipes × instances × seeds, and compare the results."""
    from vnsframe.experiments import Comparison, load_experiment

    experiment = load_experiment(source, options.changes, plugins=options.plugins or ())
    folder, out = options.folder(source, experiment), options.out
    finished, total = {}, len({task.key for task in experiment.tasks})
    with contextlib.suppress(KeyboardInterrupt), options.runner() as runner:
        for entry in with_progress(runner.entries(experiment), total):
            finished[entry.key] = entry
    if interrupted := len(finished) < total:
        print(f"Interrupted after {len(finished):,} of {total:,} runs.{RESUMING if out else ''}", file=sys.stderr)

    comparison = Comparison(experiment, finished)
    if folder and not interrupted:
        comparison.save(folder)
    if options.json:
        print_json({"format": COMPARISON.version, "cancelled": interrupted, **comparison_document(comparison)})
    elif finished:
        print_comparison(comparison)
        if not interrupted:
            _print_findings(comparison)
            print(f"\nSaved in {out}: open report.html." if out else "\nAdd --out FOLDER for the tests and the report.")
    if interrupted:
        raise typer.Exit(INTERRUPTED)
    if errors := [entry.error for entry in finished.values() if entry.error]:
        raise InputError(f"{len(errors):,} of {total:,} runs failed. The first: {errors[0]}")


def comparison_document(comparison: Comparison) -> dict[str, object]:
    """The tables as lists of rows, with each run's solution in its row."""
    names = "runs", "summary", "ranks", "tests", "friedman", "records"
    tables = {name: records(getattr(comparison, name)) for name in names}
    for row, (_, entry) in zip(tables["runs"], comparison.finished, strict=True):
        row["solution"] = entry.solution
    return {"measure": comparison.measure, **tables}


def with_progress(entries: Iterator[Entry], total: int) -> Iterator[Entry]:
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


def records(table: pd.DataFrame) -> list[dict[str, object]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def print_comparison(comparison: Comparison) -> None:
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
    if len(comparison.records):
        show("Better than the best known: a new record, or a fault in the problem's code", comparison.records)
    if len(comparison.failures):
        show("Failed runs", comparison.failures)


def _print_findings(comparison: Comparison) -> None:
    """The significant differences, with those across all instances first."""
    from vnsframe.experiments.results.statistics import ALL, LEVEL

    tests = comparison.tests
    if tests.empty:
        return
    found = tests[tests["better"] != ""].sort_values("instance", key=lambda names: names != ALL, kind="stable")
    method = f"Wilcoxon tests, Holm p < {LEVEL}"
    print(f"\nSignificant differences ({method}): {len(found):,} of {counted(len(tests), 'pair')}.")
    for test in records(found[:MOST_FINDINGS]):
        worse = test["other"] if test["better"] == test["recipe"] else test["recipe"]
        print(printable(f"On {test['instance']}, {test['better']} beats {worse}, with p = {test['Holm p']:.2g}."))
    if len(found) > MOST_FINDINGS:
        print("The report has the others.")
