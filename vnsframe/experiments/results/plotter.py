"""The plots of a comparison. A recipe has the same colour in all of them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, LogLocator, NullLocator

from vnsframe.experiments.plan.charts import Chart
from vnsframe.experiments.plan.experiment import EFFORTS
from vnsframe.experiments.plan.tasks import Task
from vnsframe.experiments.results.statistics import ROUNDING, growth
from vnsframe.experiments.running.journal import Entry
from vnsframe.output.style import PALETTE, say_instead, styled
from vnsframe.output.text import format_cell

if TYPE_CHECKING:
    from vnsframe.experiments.results.comparison import Comparison

MAX_RECIPES = 20
MAX_PANELS = 30
MARKERS = "os^vDPX<>*"
EARLIEST = 1e-6
"""In seconds. A logarithmic axis has no 0."""
SHOWN = 0.03
"""The least share of the fall from the start that a convergence plot shows. More gives more context and less detail."""


def chart_table(comparison: Comparison, chart: Chart) -> pd.DataFrame:
    """The figures behind a chart: a mean for each recipe and instance or, against sizes, a median and its growth."""
    groups = comparison.values(chart.measure).groupby("instance")
    table = (groups.median() if chart.sizes else groups.mean()).reindex(list(chart.instances)).T
    if chart.sizes:
        table[f"power of {chart.axis}"] = [round(growth(np.array(chart.sizes), row), 2) for row in table.to_numpy()]
    return table.rename_axis(index="recipe", columns=None).reset_index(allow_duplicates=True)


class Plotter:
    """Each public method returns a figure."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        leaders = set(comparison.ranks["recipe"][:MAX_RECIPES])
        self.recipes = [recipe.name for recipe in comparison.experiment.recipes if recipe.name in leaders]
        self._colours = dict(zip(self.recipes, PALETTE, strict=False))
        self._values = comparison.values(comparison.measure)
        self._runs: dict[str, list[tuple[Task, Entry]]] = {}
        for task, entry in comparison.finished:
            if task.recipe in self._colours:
                self._runs.setdefault(task.instance, []).append((task, entry))

    @styled()
    def chart(self, chart: Chart) -> Figure:
        """One of the experiment's `figures`."""
        figure = self._growth(chart) if chart.sizes else self._panels(chart)
        figure.suptitle(chart.title, x=0.01, ha="left", fontweight="bold")
        return figure

    @styled()
    def boxes(self, instance: str) -> Figure:
        """The measure of each recipe over the seeds."""
        figure = Figure((9, 0.8 + 0.3 * len(self.recipes)), layout="constrained")
        self._draw_boxes(figure.subplots(), self._values.loc[instance], self.comparison.measure_title)
        return figure

    @styled()
    def curves(self, instance: str) -> Figure:
        """A panel for each objective, with the runs of each recipe that has it."""
        comparison = self.comparison
        panels: dict[tuple[str, bool], dict[str, list[Entry]]] = {}
        for task, entry in self._runs[instance]:
            if not entry.error:
                panels.setdefault((task.objective_title, task.maximise), {}).setdefault(task.recipe, []).append(entry)
        of_objective = comparison.measure in ("objective", *EFFORTS) and len(panels) == 1
        figure = Figure((9, 3 * math.ceil(len(panels) / 3) + 0.3), layout="constrained")
        lines: dict[str, Any] = {}
        for axes, ((title, maximise), recipes) in zip(_grid(figure, len(panels), 3), panels.items(), strict=False):
            known = comparison.experiment.best_known(instance) if of_objective or title == comparison.measure else None
            lines |= self._draw_curves(axes, recipes, -1 if maximise else 1, known)
            axes.set(xlabel="seconds", ylabel=title)
        return self._with_legend(figure, lines)

    @styled()
    def times_to_target(self, instance: str) -> Figure | None:
        """The share of each recipe's runs that had reached the target by each time. None if no run did."""
        runs, target = self.comparison.runs, self.comparison.experiment.target
        if "time to target" not in runs:
            return None
        runs = runs[(runs["instance"] == instance) & runs["recipe"].isin(self.recipes)]
        if runs["time to target"].isna().all():
            return None
        first, last = max(runs["time to target"].min(), EARLIEST) / 1.5, max(runs["seconds"].max(), EARLIEST) * 1.1
        targets = {format_cell(value, 10) for task, _ in self._runs[instance] if (value := target(task)) is not None}
        figure, lines = Figure((9, 3), layout="constrained"), {}
        axes = figure.subplots()
        for name, waits in runs.groupby("recipe", sort=False)["time to target"]:
            times = np.sort(waits.dropna().clip(lower=EARLIEST))
            shares = np.array([*range(len(times) + 1), len(times)]) / len(waits)
            style: Any = {"color": self._colours[name], "marker": ".", "markevery": slice(1, -1)}
            [lines[name]] = axes.step([first, *times, last], shares, where="post", **style)
        axes.set(xlabel="seconds", ylabel=f"share that reached {' or '.join(sorted(targets))}", ylim=(-0.03, 1.03))
        axes.set_xlim(first, last)
        _logarithmic(axes, "x")
        axes.grid()
        return self._with_legend(figure, lines)

    def _with_legend(self, figure: Figure, lines: dict[str, Any]) -> Figure:
        names = [name for name in self.recipes if name in lines]
        columns = max(1, 100 // (8 + max(map(len, names), default=0)))
        figure.set_figheight(figure.get_figheight() + 0.2 * math.ceil(len(names) / columns))
        figure.legend([lines[name] for name in names], names, loc="outside lower center", ncols=columns)
        return figure

    def _panels(self, chart: Chart) -> Figure:
        values, instances = self.comparison.values(chart.measure), chart.instances[:MAX_PANELS]
        columns = min(len(instances), 2 if len(instances) == 4 else 3)
        figure = Figure(
            (10, 0.4 + math.ceil(len(instances) / columns) * (0.9 + 0.25 * len(self.recipes))), layout="constrained"
        )
        for n, (axes, instance) in enumerate(zip(_grid(figure, len(instances), columns), instances, strict=False)):
            self._draw_boxes(axes, values[values.index.get_level_values("instance") == instance], chart.measure)
            axes.set_title(instance)
            axes.tick_params(labelleft=n % columns == 0)
            axes.locator_params(axis="x", nbins=4)
        return figure

    def _draw_boxes(self, axes: Axes, values: pd.DataFrame, measure: str) -> None:
        """The dots keep a recipe visible whose box has no width."""
        samples = [column[np.isfinite(column)] for column in values[self.recipes].to_numpy().T]
        if not any(map(len, samples)):
            say_instead(axes, "No run has a usable, finite result.")
            return
        counts = (f" ({len(sample)} of {len(values)})" if len(sample) < len(values) else "" for sample in samples)
        for n, count in enumerate(counts, 1):
            axes.annotate(count, (1, n), xycoords=("axes fraction", "data"), va="center", fontsize=7.5)
        style = {"patch_artist": True, "showfliers": False, "widths": 0.6, "medianprops": {"color": "black"}}
        drawn = axes.boxplot(samples, orientation="horizontal", tick_labels=self.recipes, **style)  # type: ignore[arg-type]
        for n, (box, sample, colour) in enumerate(zip(drawn["boxes"], samples, self._colours.values(), strict=True), 1):
            box.set(facecolor=(colour, 0.25), edgecolor=colour)
            axes.plot(sample, n + np.linspace(-0.2, 0.2, len(sample) + 2)[1:-1], ".", color=colour, markersize=4)
        axes.set(xlabel=measure, ylim=(len(samples) + 0.5, 0.5))
        axes.grid(axis="x")
        _cut_off_stray(axes, samples)

    def _growth(self, chart: Chart) -> Figure:
        figure, table = Figure((8, 4.2), layout="constrained"), chart_table(self.comparison, chart).set_index("recipe")
        axes, lines, labels = figure.subplots(), [], []
        for n, (name, colour) in enumerate(self._colours.items()):
            *medians, power = table.loc[name]
            lines += axes.plot(chart.sizes, medians, color=colour, marker=MARKERS[n % len(MARKERS)], markersize=5)
            labels.append(f"{name}: power {format_cell(power)}")
        axes.set(xlabel=chart.axis, ylabel=f"{chart.measure}, median of the seeds")
        positive = 0 < axes.dataLim.y0 <= axes.dataLim.y1 < math.inf
        axes.set_xlim(chart.sizes[0] / 1.15, chart.sizes[-1] * 1.15)
        _logarithmic(axes, "xy" if positive else "x")
        axes.xaxis.set_major_locator(FixedLocator(chart.sizes, nbins=8))
        axes.grid()
        figure.legend(lines, labels, loc="outside right center")
        return figure

    def _draw_curves(
        self, axes: Axes, recipes: dict[str, list[Entry]], sign: int, known: float | None
    ) -> dict[str, Any]:
        """The median of the best value so far, in a band from the first to the third quartile."""
        lines, curves = {}, []
        for name, entries in recipes.items():
            first = max(EARLIEST, min(entry.history[0][0] for entry in entries))
            times = np.geomspace(first, max(first, *(entry.seconds for entry in entries)) * 1.01, 160)
            low, median, high = quartiles(entries, times, sign)
            colour = self._colours[name]
            [lines[name]] = axes.step(times, median, where="post", color=colour, marker="o", markevery=[-1], ms=4)
            axes.fill_between(times, low, high, step="post", color=colour, alpha=0.15, linewidth=0)
            curves.append((times, sign * low, sign * median, sign * high))
        if not any(np.isfinite(median).any() for _, _, median, _ in curves):
            say_instead(axes, "No recipe had a feasible, finite result in over half of its runs.")
            return lines
        _zoom_in(axes, curves, sign, known)
        _logarithmic(axes, "x" if np.isfinite(axes.dataLim.x0) else "")
        if known is not None:
            axes.axhline(known, color="0.2", linestyle="--", linewidth=0.8)
            place: Any = {"xycoords": ("axes fraction", "data"), "xytext": (3, 2), "textcoords": "offset points"}
            axes.annotate("best known", (0, known), fontsize=8, in_layout=False, **place)
        axes.grid()
        return lines


def _zoom_in(axes: Axes, curves: list[Any], sign: int, known: float | None) -> None:
    """Show where the curves end and how they come there, which the fall from the start would squash into a line."""
    times, low, median, high = np.array(curves).transpose(1, 0, 2)  # As costs, each [recipe, time].
    if not np.isfinite(median).any():
        return
    reference = math.nan if known is None else sign * known
    upper = np.fmax(median, high)
    best, worst = np.nanmin([*low.ravel(), reference]), np.nanmax([*upper.ravel(), reference])
    ends = np.nanmax(upper[:, -1], initial=best) - best
    span = np.nanmax([1.5 * ends, SHOWN * (np.nanmax(median) - best), reference - best])
    if span > ROUNDING * abs(best):
        span = min(span, worst - best)
        axes.set_ylim(*sorted([sign * (best - 0.08 * span), sign * (best + 1.08 * span)]))
        axes.set_xlim(times[low <= best + 1.08 * span].min(initial=times.max()) / 1.5, times.max() * 1.2)


def _cut_off_stray(axes: Axes, samples: list[np.ndarray]) -> None:
    """If one recipe strays so far that the others could not be told apart, end the axis early and say what is lost."""
    drawn = sorted((n for n, sample in enumerate(samples) if len(sample)), key=lambda n: samples[n].max())
    if len(drawn) < 3:
        return
    least, stray = min(samples[n].min() for n in drawn), samples[drawn[-1]]
    span = samples[drawn[-2]].max() - least
    if 1e-6 * abs(least) < span < (stray.max() - least) / 8:
        axes.set_xlim(least - span / 10, end := least + 2 * span)
        note = f"{np.sum(stray > end)} beyond, up to {format_cell(stray.max(), 3)} →"
        lift = 0.5 if stray.min() <= end else 0  # Clear of the box, if any of it shows.
        axes.text(end, drawn[-1] + 1 - lift, note, ha="right", va="center", fontsize=7.5)


def quartiles(entries: list[Entry], times: np.ndarray, sign: int = 1) -> np.ndarray:
    """Of the runs' best values by each time, best first. NaN stands for none yet, which counts as the worst."""
    bests = []
    for entry in entries:
        seconds, values = np.array(entry.history).T
        bests.append(np.append(np.inf, sign * values)[np.searchsorted(seconds, times * (1 + 1e-9), "right")])
    # Interpolating towards infinity would give NaN even where the quartile is finite.
    found = np.mean([np.quantile(bests, [0.25, 0.5, 0.75], axis=0, method=way) for way in ("lower", "higher")], axis=0)
    return np.where(np.isfinite(found), sign * found, np.nan)


def _logarithmic(axes: Axes, which: str) -> None:
    """With plain numbers, since the usual powers of ten need the maths parser that users' names must not meet."""
    for letter in which:
        axes.set(**{f"{letter}scale": "log"})
        axis = getattr(axes, f"{letter}axis")
        low, high = axis.get_view_interval()
        locator = LogLocator(subs=(1,) if high > 50 * low else (1, 2, 5))
        axis.set(
            major_locator=locator, major_formatter=lambda value, _: format_cell(value), minor_locator=NullLocator()
        )


def _grid(figure: Figure, count: int, columns: int) -> Sequence[Axes]:
    columns = min(columns, count)
    return [figure.add_subplot(math.ceil(count / columns), columns, n + 1) for n in range(count)]
