"""The HTML report: one file that needs no network and runs no script."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from vnsframe.output import PALETTE, fill_page, format_number
from vnsframe_cluster.report import figures
from vnsframe_cluster.report.answer import Answer
from vnsframe_cluster.report.profiles import Profile
from vnsframe_cluster.report.projection import project
from vnsframe_cluster.report.terminal import unreached_note

MAX_CLUSTERS, MAX_COLUMNS = 100, 30


def render_page(answer: Answer, profiles: list[Profile]) -> str:
    dataset, projection = answer.dataset, project(answer)
    return fill_page(
        Path(__file__).parent / "report.html",
        answer=answer,
        name=Path(dataset.source).name,
        k=len(answer.order),
        measures={name: format_number(value) for name, value in answer.document["measures"].items()},
        unreached=unreached_note(dataset, answer.distances),
        map_image=figures.map_image(projection),
        max_numbered=figures.MAX_NUMBERED,
        map_caption=projection.caption,
        clusters=answer.cluster_table(MAX_CLUSTERS),
        bars=_bars(answer),
        colours=PALETTE,
        profiles=profiles[:MAX_COLUMNS],
        n_profiles=len(profiles),
        trials_image=figures.trials_image(answer) if answer.trials else None,
        convergence_image=figures.convergence_image(answer),
    )


def _bars(answer: Answer) -> list[list[float]]:
    """Each cluster's load and its limit, or else its size twice, as shares of the largest."""
    filled = answer.loads.get("load", answer.sizes)
    bars = np.column_stack([filled, np.fmax(filled, answer.loads.get("greatest_load", filled))])
    return (bars / (bars.max() or 1)).tolist()
