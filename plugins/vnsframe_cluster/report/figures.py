"""The report's figures. Each is drawn on given axes, for the page and for a notebook alike."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from vnsframe.output import PALETTE, printable
from vnsframe_cluster.report.findings import Findings
from vnsframe_cluster.report.phrases import clipped
from vnsframe_cluster.report.profiles import Profile
from vnsframe_cluster.report.projection import Projection
from vnsframe_cluster.report.text_tables import HEADINGS

MAX_NUMBERED, MAX_WRITTEN = 60, 8
"""Up to so many clusters, the map numbers their centres, and a plot of profiles writes its cells."""


def draw_map(axes: Axes, projection: Projection) -> None:
    points, labels, centres, (across, up), _, aspect = projection
    size = float(np.clip(200 / np.sqrt(len(points) + 1), 2, 6))
    for shade, colour in enumerate(PALETTE[: len(centres)]):
        own = points[(labels % len(PALETTE) == shade) & (labels >= 0)]
        axes.plot(*own.T, "o", color=colour, markersize=size, markeredgewidth=0, alpha=0.7, rasterized=True)
    axes.plot(
        *_brought_in(points[labels < 0], points[labels >= 0]).T,
        "x",
        color="black",
        markersize=size + 2,
        rasterized=True,
    )
    if len(centres) > MAX_NUMBERED:
        axes.plot(*centres.T, ".", color="black", markersize=3, rasterized=True)
    else:
        for cluster, centre in reversed(list(enumerate(centres))):
            ring = {"boxstyle": "circle,pad=0.3", "fc": "white", "ec": PALETTE[cluster % len(PALETTE)], "lw": 1.5}
            axes.annotate(str(cluster), centre, ha="center", va="center", fontsize=9, bbox=ring)
        axes.update_datalim(centres)
    axes.set_xlabel(printable(clipped(across, 60)), parse_math=False)
    axes.set_ylabel(printable(clipped(up, 50)), parse_math=False)
    axes.set_aspect(aspect or "auto", adjustable="datalim")
    if up == "cluster":
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))


def _brought_in(outliers: np.ndarray, others: np.ndarray) -> np.ndarray:
    """No farther from the other rows than those are wide, or one wild value would squeeze them all into a line."""
    if not len(others):
        return outliers
    least, most = np.fmin.reduce(others), np.fmax.reduce(others)
    return outliers.clip(2 * least - most, 2 * most - least)


def draw_curve(axes: Axes, found: Findings, field: str) -> None:
    """One of the trials' measures against k, with a line at the k that was chosen."""
    axes.axvline(found.k, color=PALETTE[1], linewidth=1)
    ks, values = ([getattr(trial, name) for trial in found.trials] for name in ("k", field))
    axes.plot(ks, values, marker="o", markersize=3)
    better = {"cost": "", "unreached": "", "davies_bouldin": " (lower is better)", "qc": " (lower is better)"}
    axes.set_title(HEADINGS.get(field, field) + better.get(field, " (higher is better)"))
    axes.set_xlabel("k")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def draw_profiles(axes: Axes, profiles: list[Profile], k: int) -> None:
    """A row for each column: red where a cluster is above the mean of all rows, and blue where it is below."""
    axes.imshow([profile.leanings for profile in profiles], cmap="RdBu_r", vmin=-1.6, vmax=1.6, aspect="auto")
    names = [printable(clipped(own.name, 30)) + ("" if own.clustered else " (not clustered)") for own in profiles]
    axes.set_yticks(range(len(profiles)), names, parse_math=False)
    axes.set_xlabel("cluster")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    for place, profile in enumerate(profiles if k <= MAX_WRITTEN else ()):
        for cluster in range(k):
            cell = printable(profile.cell(cluster))
            axes.text(cluster, place, cell, ha="center", va="center", in_layout=False, parse_math=False)
