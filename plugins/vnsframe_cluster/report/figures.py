"""The report's figures, as SVG whose text the browser sets, so that any script shows."""

from __future__ import annotations

import base64
import io
import warnings

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vnsframe.cli import printable
from vnsframe.plots import draw_convergence
from vnsframe_cluster.report.answer import Answer
from vnsframe_cluster.report.projection import Projection

_PAIRED = [to_hex(colour) for colour in matplotlib.colormaps["tab20"](range(20))]
COLOURS = _PAIRED[::2] + _PAIRED[1::2]
MAX_NUMBERED = 60


def map_image(projection: Projection) -> str:
    figure = Figure(figsize=(10, 6.2))
    axes = figure.add_axes((0.085, 0.09, 0.9, 0.87))
    points, labels, centres, (across, up), _, aspect = projection
    size = float(np.clip(250 / np.sqrt(len(points) + 1), 2.2, 7))
    for shade, colour in enumerate(COLOURS[: len(centres)]):
        own = points[labels % len(COLOURS) == shade]
        axes.plot(*own.T, "o", color=colour, markersize=size, markeredgewidth=0, alpha=0.7, rasterized=True)
    if len(centres) > MAX_NUMBERED:
        axes.plot(*centres.T, "+", color="black", markersize=5, rasterized=True)
    else:
        for cluster, centre in reversed(list(enumerate(centres))):
            ring = {"boxstyle": "circle,pad=0.25", "fc": "white", "ec": COLOURS[cluster % len(COLOURS)], "lw": 1.5}
            axes.annotate(str(cluster), centre, ha="center", va="center", fontsize=9, bbox=ring)
        axes.update_datalim(centres)
    axes.set_xlabel(printable(across)[:80], parse_math=False)
    axes.set_ylabel(printable(up)[:80], parse_math=False)
    axes.set_aspect(aspect or "auto", adjustable="datalim")
    if up == "cluster":
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    _tidy(axes)
    return _data_address(figure)


def convergence_image(answer: Answer) -> str:
    figure = Figure(figsize=(10, 2.8))
    axes = figure.add_axes((0.085, 0.18, 0.9, 0.73))
    draw_convergence(axes, answer.result.history, answer.result.seconds)
    axes.set_ylabel(answer.recipe.objective_title, parse_math=False)
    axes.set_xlim(left=0)
    _tidy(axes)
    return _data_address(figure)


def trials_image(answer: Answer) -> str:
    ks, costs, qcs, silhouettes, scores, _ = np.array(answer.trials).T
    curves = {"Calinski–Harabasz (highest wins)": scores, "cost": costs, "silhouette": silhouettes, "Q(C)": qcs}
    figure = Figure(figsize=(10, 5))
    grid = figure.subplots(
        2, 2, gridspec_kw={"left": 0.085, "right": 0.985, "top": 0.92, "bottom": 0.1, "hspace": 0.55}
    )
    for axes, (title, values) in zip(grid.flat, curves.items(), strict=True):
        axes.axvline(len(answer.order), color=COLOURS[1], linewidth=1)
        axes.plot(ks, values, marker="o", markersize=3)
        axes.set_title(title, fontsize=10)
        axes.set_xlabel("k")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        _tidy(axes)
    return _data_address(figure)


def _tidy(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8)
    axes.ticklabel_format(useOffset=False)


def _data_address(figure: Figure) -> str:
    stream = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure.savefig(stream, format="svg", dpi=150, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return "data:image/svg+xml;base64," + base64.b64encode(stream.getvalue()).decode()
