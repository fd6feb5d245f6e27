"""The files of a comparison: its tables, its figures, and one page that holds them all."""

from __future__ import annotations

import base64
import importlib.metadata
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vnsframe.errors import InputError, suggest
from vnsframe.experiments.results import statistics, tables
from vnsframe.experiments.results.paper_table import paper_table
from vnsframe.experiments.results.plotter import Plotter, chart_table
from vnsframe.output.comparison_files import PAGE
from vnsframe.output.locked_folder import LockedFolder
from vnsframe.output.pages import fill_page
from vnsframe.output.style import data_address, image
from vnsframe.recipes.yaml_text import dump_yaml

if TYPE_CHECKING:
    from vnsframe.experiments.results.comparison import Comparison

MAX_PLOTTED_INSTANCES = 40


def save(comparison: Comparison, folder: LockedFolder) -> None:
    with folder.saving():
        for name, content in _files(comparison):
            folder.write(name, content)


def _files(comparison: Comparison) -> Iterator[tuple[str, str | bytes]]:
    _check_charts(comparison)
    titled, setting = list(_titled_tables(comparison)), _setting(comparison)
    yield "runs.csv", tables.to_csv(comparison.runs)
    yield "tables.md", _markdown(titled, setting)
    yield "tables.tex", _latex(titled, setting)
    plotter = Plotter(comparison)
    pictures = {chart.name: image(plotter.chart(chart), "png") for chart in comparison.experiment.charts}
    for name, picture in pictures.items():
        yield f"{name}.png", picture
    yield PAGE, _page(comparison, plotter, pictures)


def _check_charts(comparison: Comparison) -> None:
    """Only a run that succeeded tells which measures there are."""
    known = comparison.runs.select_dtypes("number").columns
    for chart in comparison.experiment.charts:
        if chart.measure not in known and comparison.runs["error"].isna().any():
            choices = suggest(chart.measure, known)
            raise InputError(f"No run has the measure '{chart.measure}' of '{chart.name}'. {choices}")


def _markdown(titled: list[tuple[Any, ...]], setting: str) -> str:
    sections = [f"## {tables.escape_markdown(title)}\n\n{tables.to_markdown(*table)}" for title, *table in titled]
    return "\n".join([*sections, f"## Setting\n\n{tables.escape_markdown(setting)}\n"])


def _latex(titled: list[tuple[Any, ...]], setting: str) -> str:
    sections = [f"% {' '.join(title.split())}\n\\fitted{{%\n{tables.to_latex(*table)}}}\n" for title, *table in titled]
    return "\n".join([f"% {' '.join(setting.split())}\n", tables.FITTED, *sections])


def _titled_tables(comparison: Comparison) -> Iterator[tuple[Any, ...]]:
    """Each title and table, and perhaps which cells are bold."""
    yield from ((_caption(comparison), *page) for page in paper_table(comparison).pages())
    yield f"Summary of {comparison.measure}", comparison.summary
    yield "Mean ranks", comparison.ranks
    for chart in comparison.experiment.charts:
        yield chart.title, chart_table(comparison, chart)
    optional = {
        "Friedman tests": comparison.friedman,
        "Wilcoxon tests": comparison.tests,
        "Better than the best known": comparison.records,
        "Failed runs": comparison.failures,
    }
    yield from ((title, table) for title, table in optional.items() if len(table))


def _caption(comparison: Comparison) -> str:
    quality = comparison.quality
    note = ". Figures are of the usable runs, and the bold gap is the best among the recipes with the most of them"
    return f"Results by {quality.measure}{note if quality.any_unusable else ''}"


def _setting(comparison: Comparison) -> str:
    machines = dict.fromkeys(
        entry.machine or "an unrecorded machine" for _, entry in comparison.finished if not entry.error
    )
    return f"{comparison.headline} Run on {'; and on '.join(machines) or 'no machine with success'}."


def _parameters(comparison: Comparison) -> dict[str, str]:
    """As YAML: each recipe's search on the first instance, and each instance's problem and stopping rules."""
    searches: dict[str, Any] = {}
    instances: dict[str, Any] = {}
    for task in comparison.experiment.tasks:
        if task.recipe not in searches:
            searches[task.recipe] = {k: v for k, v in task.resolved.items() if k not in ("format", "problem") and v}
        if task.instance not in instances:
            instances[task.instance] = {key: task.resolved[key] for key in ("problem", "stop")}
    shown = dict(list(instances.items())[:MAX_PLOTTED_INSTANCES])
    return {**{f"Recipe {name}": dump_yaml(data) for name, data in searches.items()}, "Instances": dump_yaml(shown)}


def _page(comparison: Comparison, plotter: Plotter, pictures: dict[str, bytes]) -> str:
    tests = {name: rows.drop(columns="instance") for name, rows in comparison.tests.groupby("instance")}
    charts = [
        (chart, base64.b64encode(pictures[chart.name]).decode(), chart_table(comparison, chart))
        for chart in comparison.experiment.charts
    ]
    return fill_page(
        Path(__file__).with_name("comparison.html"),
        comparison=comparison,
        experiment=comparison.experiment,
        charts=charts,
        instances=list(_instances(comparison, plotter)),
        tests=tests,
        pages=paper_table(comparison).pages(),
        caption=_caption(comparison),
        setting=_setting(comparison),
        parameters=_parameters(comparison),
        plotted=len(plotter.recipes),
        version=importlib.metadata.version("vnsframe"),
        all_instances=statistics.ALL,
        max_plotted_instances=MAX_PLOTTED_INSTANCES,
        statistics=statistics,
        tables=tables,
    )


def _instances(comparison: Comparison, plotter: Plotter) -> Iterator[dict[str, Any]]:
    succeeded = {
        task.instance for task, entry in comparison.finished if not entry.error and task.recipe in plotter.recipes
    }
    for n, (name, summary) in enumerate(comparison.summary.groupby("instance", sort=False)):
        plotted = name in succeeded and n < MAX_PLOTTED_INSTANCES
        waits = plotter.times_to_target(name) if plotted else None
        yield {
            "name": name,
            "best_known": comparison.experiment.best_known(name),
            "summary": summary.drop(columns="instance").dropna(axis=1, how="all"),
            "boxes": plotted and data_address(plotter.boxes(name)),
            "curves": plotted and data_address(plotter.curves(name)),
            "waits": waits and data_address(waits),
        }
