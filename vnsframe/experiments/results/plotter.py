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
from vnsframe.experiments.results.statistics import growth
from vnsframe.experiments.running.journal import Entry
from vnsframe.output.style import PALETTE, image, styled
from vnsframe.output.text import format_cell

if TYPE_CHECKING:
    from vnsframe.experiments.results.comparison import Comparison

MAX_RECIPES = 20
MAX_PANELS = 30
MARKERS = "os^vDPX<>*"


def chart_table(comparison: Comparison, chart: Chart) -> pd.DataFrame:
    """The figures behind a chart: a mean for each recipe and instance or, against sizes, a median and its growth."""
    groups = comparison.values(chart.measure).groupby("instance")
    table = (groups.median() if chart.sizes else groups.mean()).reindex(list(chart.instances)).T
    if chart.sizes:
        table[f"power of {chart.axis}"] = [round(growth(np.array(chart.sizes), row), 2) for row in table.to_numpy()]
    return table.rename_axis(index="recipe", columns=None).reset_index(allow_duplicates=True)


class Plotter:
    """Each public method returns the bytes of an image file."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        leaders = set(comparison.ranks["recipe"][:MAX_RECIPES])
        self.recipes = [recipe.name for recipe in comparison.experiment.recipes if recipe.name in leaders]
        self._colours = dict(zip(self.recipes, PALETTE, strict=False))
        self._values = comparison.values(comparison.measure)

    def chart(self, chart: Chart) -> bytes:
        """As PNG."""
        with styled():
            figure = self._growth(chart) if chart.sizes else self._panels(chart)
            figure.suptitle(chart.title, x=0.01, ha="left", fontweight="bold")
            return image(figure, "png")

    def boxes(self, instance: str) -> bytes:
        """As SVG: the measure of each recipe over the seeds."""
        with styled():
            figure = Figure((9, 0.8 + 0.3 * len(self.recipes)), layout="constrained")
            self._draw_boxes(figure.subplots(), self._values.loc[instance], self.comparison.measure)
            return image(figure, "svg")

    def curves(self, runs: dict[str, dict[str, list[Entry]]]) -> bytes:
        """As SVG: a panel for each objective, with the runs of each recipe that minimises it."""
        with styled():
            figure = Figure((9, 3 * math.ceil(len(runs) / 3) + 0.3), layout="constrained")
            lines: dict[str, Any] = {}
            for axes, (title, recipes) in zip(_grid(figure, len(runs), 3), runs.items(), strict=False):
                lines |= self._draw_curves(axes, {name: recipes[name] for name in self.recipes if name in recipes})
                axes.set(xlabel="seconds", ylabel=title)
            names = [name for name in self.recipes if name in lines]
            columns = max(1, 100 // (8 + max(map(len, names), default=0)))
            figure.set_figheight(figure.get_figheight() + 0.2 * math.ceil(len(names) / columns))
            figure.legend([lines[name] for name in names], names, loc="outside lower center", ncols=columns)
            return image(figure, "svg")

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

    def _draw_curves(self, axes: Axes, recipes: dict[str, list[Entry]]) -> dict[str, Any]:
        """The median of the best value so far, in a band from the first to the third quartile."""
        lines = {}
        for name, entries in recipes.items():
            first = max(1e-6, min(entry.history[0][0] for entry in entries))
            times = np.geomspace(first, max(first, *(entry.seconds for entry in entries)) * 1.01, 80)
            low, median, high = quartiles(entries, times)
            colour = self._colours[name]
            [lines[name]] = axes.step(times, median, where="post", color=colour, marker="o", markevery=[-1], ms=4)
            axes.fill_between(times, low, high, step="post", color=colour, alpha=0.15, linewidth=0)
        _logarithmic(axes, "x" if np.isfinite(axes.dataLim.x0) else "")
        axes.grid()
        return lines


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


def quartiles(entries: list[Entry], times: np.ndarray) -> np.ndarray:
    """Of the runs' best values by each time. A run with no start yet counts as the worst, and NaN stands for that."""
    bests = []
    for entry in entries:
        seconds, values = np.array(entry.history).T
        bests.append(np.append(np.inf, values)[np.searchsorted(seconds, times * (1 + 1e-9), "right")])
    # Interpolating towards infinity would give NaN even where the quartile is finite.
    found = np.mean([np.quantile(bests, [0.25, 0.5, 0.75], axis=0, method=way) for way in ("lower", "higher")], axis=0)
    return np.where(np.isfinite(found), found, np.nan)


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
