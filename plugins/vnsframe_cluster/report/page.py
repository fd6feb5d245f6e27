"""The HTML report: one file that needs no network and runs no script."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vnsframe.output import PALETTE, counted, data_address, fill_page, format_cell, percent, styled
from vnsframe_cluster.judging.assessment import STABLE, Assessment
from vnsframe_cluster.report import figures, statements, text_tables
from vnsframe_cluster.report.findings import Findings
from vnsframe_cluster.report.glossary import MEANINGS, flag_meaning, search_figures
from vnsframe_cluster.report.phrases import clipped
from vnsframe_cluster.report.projection import project

MAX_CLUSTERS, MAX_PROFILE_CELLS = 1000, 8000
"""What keeps the page to a few megabytes."""
OPEN_CARDS, FOLDED_CARDS = 12, 50
"""Of many clusters, so many show at once, and the others unfold so many at a time."""
LONGEST_ROW_NAME = 200


def render_page(found: Findings, fragment: bool = False) -> str:
    projection, shown, profiles = project(found), min(found.k, MAX_CLUSTERS), found.leading_profiles
    return fill_page(
        Path(__file__).with_name("report.html"),
        fragment=fragment,
        found=found,
        on_trust=statements.on_trust(found),
        cautions=[*statements.cautions(found), statements.unreached_note(found.dataset, found.distances)],
        on_limits=statements.on_limits(found),
        account=statements.account(found),
        trials=text_tables.trial_table(found),
        tone=_tone(found.assessment),
        marked=[(mark, counted(count, "row"), flag_meaning(found, mark)) for mark, count in found.mark_counts.items()],
        cards=_cards(found, shown),
        open_cards=OPEN_CARDS if shown > 2 * OPEN_CARDS else shown,
        folded_cards=FOLDED_CARDS,
        clusters=text_tables.cluster_table(found, shown),
        meanings=MEANINGS,
        colours=PALETTE,
        map_image=_image(partial(figures.draw_map, projection=projection), 7.5, 5.4),
        map_caption=projection.caption,
        numbered=found.k <= figures.MAX_NUMBERED,
        profiles=profiles,
        profiled=range(min(shown, MAX_PROFILE_CELLS // max(len(profiles), 1))),
        curves={
            field: _image(partial(figures.draw_curve, found=found, field=field), 4, 2.4)
            for field in text_tables.curves(found)
        },
        figures=list(search_figures(found)),
        convergence_image=_image(found.result.plot, 7.5, 2.8),
        clipped=clipped,
    )


def _tone(assessment: Assessment) -> str:
    """Green is for clear groups, of which most are not unstable."""
    if assessment.clear is None:
        return ""
    return "good" if assessment.clear and np.mean(assessment.stability < STABLE) <= 0.5 else "doubt"


def _cards(found: Findings, shown: int) -> list[dict[str, Any]]:
    """A bar is a cluster's load against its limit or, without limits, its size."""
    filled = found.loads.get("load", found.sizes)
    bars = np.column_stack([filled, np.fmax(filled, found.loads.get("greatest_load", filled))])
    names, bars = text_tables.typical_names(found, shown), bars / (bars.max() or 1)
    return [
        {
            "number": cluster,
            "size": int(found.sizes[cluster]),
            "share": percent(found.sizes[cluster] / len(found.labels)),
            "facts": _facts(found, cluster),
            "site": clipped(found.site_names[cluster]) if found.site_names else "",
            "bar": bars[cluster].tolist(),
            "description": portrait.description,
            "row": clipped(names[cluster], LONGEST_ROW_NAME),
            "cells": portrait.cells(found.dataset.table),
        }
        for cluster, portrait in enumerate(found.portraits[:shown])
    ]


def _facts(found: Findings, cluster: int) -> list[str]:
    own, facts = {name: values[cluster] for name, values in found.statistics.items()}, []
    if "load" in own:
        ends = {"at least": own.get("least_load", np.nan), "at most": own.get("greatest_load", np.nan)}
        limits = ", ".join(f"{word} {end:,.10g}" for word, end in ends.items() if not np.isnan(end))
        facts.append(f"load {own['load']:,.10g} ({limits or 'no limit'})")
    if "total_weight" in own:
        facts.append(f"weight {format_cell(own['total_weight'])}")
    if own.get("already_open") == "yes":
        facts.append("already open")
    if not np.isnan(stability := found.scores["stability"][cluster]):
        facts.append(f"{'stable' if stability >= STABLE else 'unstable'} ({text_tables.format_stability(stability)})")
    return facts


@styled()
def _image(draw: Callable[[Axes], object], width: float, height: float) -> str:
    """The margins are fixed, in inches, since finding them would draw everything twice."""
    figure = Figure(figsize=(width, height))
    left, bottom, right, top = (1.05, 0.6, 0.2, 0.3) if width > 5 else (0.8, 0.45, 0.1, 0.3)
    draw(axes := figure.add_subplot())
    figure.subplots_adjust(left / width, bottom / height, 1 - right / width, 1 - top / height)
    axes.xaxis.labelpad = axes.yaxis.labelpad = 12 if width > 5 else 2
    return data_address(figure)
