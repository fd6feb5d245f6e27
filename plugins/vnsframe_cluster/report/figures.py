"""The report's figures, as SVG whose text the browser sets, so that any script shows."""

from __future__ import annotations

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vnsframe.output import PALETTE, data_address, printable, styled
from vnsframe.plots import draw_convergence
from vnsframe_cluster.report.answer import Answer
from vnsframe_cluster.report.projection import Projection

MAX_NUMBERED = 60


@styled()
def map_image(projection: Projection) -> str:
    figure = Figure(figsize=(10, 6.2))
    axes = figure.add_axes((0.085, 0.09, 0.9, 0.87))
    points, labels, centres, (across, up), _, aspect = projection
    size = float(np.clip(250 / np.sqrt(len(points) + 1), 2.2, 7))
    for shade, colour in enumerate(PALETTE[: len(centres)]):
        own = points[(labels % len(PALETTE) == shade) & (labels >= 0)]
        axes.plot(*own.T, "o", color=colour, markersize=size, markeredgewidth=0, alpha=0.7, rasterized=True)
    axes.plot(*points[labels < 0].T, "x", color="black", markersize=size + 1, rasterized=True)
    if len(centres) > MAX_NUMBERED:
        axes.plot(*centres.T, "+", color="black", markersize=5, rasterized=True)
    else:
        for cluster, centre in reversed(list(enumerate(centres))):
            ring = {"boxstyle": "circle,pad=0.25", "fc": "white", "ec": PALETTE[cluster % len(PALETTE)], "lw": 1.5}
            axes.annotate(str(cluster), centre, ha="center", va="center", fontsize=9, bbox=ring)
        axes.update_datalim(centres)
    axes.set_xlabel(printable(across)[:80])
    axes.set_ylabel(printable(up)[:80])
    axes.set_aspect(aspect or "auto", adjustable="datalim")
    if up == "cluster":
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    return data_address(figure)


@styled()
def convergence_image(answer: Answer) -> str:
    figure = Figure(figsize=(10, 2.8))
    axes = figure.add_axes((0.085, 0.18, 0.9, 0.73))
    draw_convergence(axes, answer.result.history, answer.result.seconds)
    axes.set_ylabel(answer.recipe.objective_title)
    axes.set_xlim(left=0)
    return data_address(figure)


@styled()
def trials_image(answer: Answer) -> str:
    ks, lines = [trial.k for trial in answer.trials], (len(answer.curves) + 1) // 2
    figure = Figure(figsize=(10, 2.5 * lines))
    grid = figure.add_gridspec(lines, 2, left=0.085, right=0.985, top=1 - 0.16 / lines, bottom=0.2 / lines, hspace=0.55)
    for place, (title, values) in enumerate(answer.curves.items()):
        axes = figure.add_subplot(grid[place], sharex=figure.axes[0] if place else None)
        axes.axvline(len(answer.order), color=PALETTE[1], linewidth=1)
        axes.plot(ks, values, marker="o", markersize=3)
        axes.set_title(title + {"cost": "", "Davies-Bouldin": " (lower is better)"}.get(title, " (higher is better)"))
        axes.set_xlabel("k")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return data_address(figure)
