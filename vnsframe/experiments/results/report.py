"""The files of a comparison: its tables, its figures, and one page that holds them all."""

from __future__ import annotations

import base64
import importlib.metadata
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import jinja2
import pandas as pd

from vnsframe.errors import InputError, suggest
from vnsframe.experiments.results import statistics, tables
from vnsframe.experiments.results.plotter import Plotter, chart_table
from vnsframe.experiments.running.journal import Entry
from vnsframe.output.locked_folder import LockedFolder

if TYPE_CHECKING:
    from vnsframe.experiments.results.comparison import Comparison

MAX_PLOTTED_INSTANCES = 40


def save(comparison: Comparison, folder: LockedFolder) -> None:
    with folder.saving():
        for name, content in _files(comparison):
            folder.write(name, content)


def _files(comparison: Comparison) -> Iterator[tuple[str, str | bytes]]:
    yield "runs.csv", tables.to_csv(comparison.runs)
    for chart in comparison.experiment.charts:
        if (
            chart.measure not in (known := comparison.runs.select_dtypes("number").columns)
            and comparison.runs["error"].isna().any()
        ):
            raise InputError(
                f"No run has the measure '{chart.measure}' of '{chart.name}'. {suggest(chart.measure, known)}"
            )
    titled = list(_titled_tables(comparison))
    markdown = (f"## {tables.escape_markdown(title)}\n\n{tables.to_markdown(table)}" for title, table in titled)
    yield "tables.md", "\n".join(markdown)
    latex = (f"% {' '.join(title.split())}\n{tables.to_latex(table)}" for title, table in titled)
    yield "tables.tex", "\n".join(latex)
    plotter = Plotter(comparison)
    images = {chart.name: plotter.chart(chart) for chart in comparison.experiment.charts}
    for name, image in images.items():
        yield f"{name}.png", image
    yield "report.html", _page(comparison, plotter, images)


def _titled_tables(comparison: Comparison) -> Iterator[tuple[str, pd.DataFrame]]:
    yield f"Summary of {comparison.measure}", comparison.summary
    yield "Mean ranks", comparison.ranks
    for chart in comparison.experiment.charts:
        yield chart.title, chart_table(comparison, chart)
    if len(comparison.tests):
        yield "Wilcoxon tests", comparison.tests
    if len(comparison.failures):
        yield "Failed runs", comparison.failures


def _page(comparison: Comparison, plotter: Plotter, images: dict[str, bytes]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"base64": lambda image: base64.b64encode(image).decode(), "cell": tables.format_cell}
    tests = {name: rows.drop(columns="instance") for name, rows in comparison.tests.groupby("instance")}
    return environment.get_template("report.html.j2").render(
        comparison=comparison,
        experiment=comparison.experiment,
        charts=[(c, images[c.name], chart_table(comparison, c)) for c in comparison.experiment.charts],
        instances=list(_instances(comparison, plotter)),
        tests=tests,
        plotted=len(plotter.recipes),
        version=importlib.metadata.version("vnsframe"),
        all_instances=statistics.ALL,
        max_plotted_instances=MAX_PLOTTED_INSTANCES,
        statistics=statistics,
        tables=tables,
    )


def _instances(comparison: Comparison, plotter: Plotter) -> Iterator[dict[str, Any]]:
    runs: dict[str, dict[str, dict[str, list[Entry]]]] = {}
    for task, entry in comparison.finished:
        if not entry.error and task.recipe in plotter.recipes:
            objectives = runs.setdefault(task.instance, {})
            objectives.setdefault(task.objective_title, {}).setdefault(task.recipe, []).append(entry)
    best_known = {instance.name: instance.best_known for instance in comparison.experiment.instances}
    for n, (name, summary) in enumerate(comparison.summary.groupby("instance", sort=False)):
        plotted = name in runs and n < MAX_PLOTTED_INSTANCES
        yield {
            "name": name,
            "best_known": best_known[name],
            "summary": summary.drop(columns="instance").dropna(axis=1, how="all"),
            "boxes": plotted and plotter.boxes(name),
            "curves": plotted and plotter.curves(runs[name]),
        }
