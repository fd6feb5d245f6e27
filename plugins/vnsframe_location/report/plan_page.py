"""The report of a plan: one page that needs no network and runs no script."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from vnsframe.output import PALETTE, data_address, fill_page, printable, styled
from vnsframe_location.report.briefing import Briefing
from vnsframe_location.report.plan_map import CANDIDATE, LEFT_OUT, ROAD, PlanMap

MOST_SITES, MOST_LEFT_OUT, FARTHEST = 1000, 100, 5
MOST_TICKS = 8


def plan_page(briefing: Briefing, fragment: bool = False) -> str:
    plan = briefing.plan
    plan_map = PlanMap(briefing) if briefing.scene.has_map else None
    return fill_page(
        Path(__file__).with_name("plan.html"),
        fragment=fragment,
        briefing=briefing,
        plan=plan,
        map=plan_map,
        site_colours=[plan_map.colours[slot] for slot in briefing.busiest] if plan_map else None,
        inks={"left_out": LEFT_OUT, "candidate": CANDIDATE, "road": ROAD, "plain": PALETTE[0]},
        share_bars=[(share, 1) for share in plan.share_within(briefing.bands).tolist()],
        sites=briefing.sites(MOST_SITES),
        bars=_bars(briefing),
        clients=briefing.left_out(MOST_LEFT_OUT) if len(plan.left_out) else briefing.farthest(FARTHEST),
        curve_image=_curve_image(briefing) if plan.curve else None,
    )


def _bars(briefing: Briefing) -> list[list[float]]:
    """Each site's load and its capacity, or else its weight twice, as shares of the largest."""
    figures = briefing.site_figures
    filled = figures.get("load", figures["weight"])
    bars = np.column_stack([filled, np.fmax(filled, figures.get("capacity", filled))])
    return (bars[briefing.busiest] / (bars.max() or 1)).tolist()


@styled()
def _curve_image(briefing: Briefing) -> str:
    """The model's own figure against the number of sites."""
    (name, title), figures = next(iter(briefing.curve_titles.items())), briefing.curve_figures
    figure = Figure(figsize=(7.5, 3.6))
    axes = figure.add_axes((0.14, 0.2, 0.83, 0.66))
    axes.plot(figures["sites"], figures[name], marker="o", markersize=4)
    chosen = figures["sites"].index(len(briefing.plan.sites))
    axes.plot(figures["sites"][chosen], figures[name][chosen], "o", color=PALETTE[1], markersize=9)
    unit = f" ({briefing.scene.unit})" if name.endswith("trip") and briefing.scene.unit else ""
    share = f"Share of {briefing.whom} " if name == "share_within" else ""
    axes.set_title(printable(f"{share}{title if share else title.capitalize()}{unit}")[:70])
    axes.set_xlabel("Number of sites")
    axes.xaxis.set_major_locator(MaxNLocator(MOST_TICKS, integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1) if share else StrMethodFormatter("{x:,g}"))
    axes.margins(y=0.15)
    axes.set_ylim(bottom=None if name == "objective" else 0)
    axes.grid(axis="y")
    return data_address(figure)
