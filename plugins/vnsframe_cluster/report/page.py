"""The HTML report: one file that needs no network and runs no script."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import jinja2
import numpy as np

from vnsframe.cli import format_number
from vnsframe_cluster.report import figures
from vnsframe_cluster.report.answer import Answer, as_text
from vnsframe_cluster.report.projection import project
from vnsframe_cluster.report.terminal import choice_note, unreached_note
from vnsframe_cluster.tables.schema import Feature

MAX_CLUSTERS, MAX_COLUMNS = 100, 30


class Profile(NamedTuple):
    """One column, over all rows and cluster by cluster."""

    name: str
    overall: str
    cells: list[str]
    leanings: np.ndarray
    """How far each cluster is from all rows: from -1 to 1."""


def render_page(answer: Answer) -> str:
    dataset, projection = answer.dataset, project(answer)
    features = () if dataset.is_matrix else dataset.schema.features
    profiles = [_profile(answer, feature, dataset.values[:, column]) for column, feature in enumerate(features)]
    profiles.sort(key=lambda profile: -np.average(profile.leanings**2, weights=answer.sizes + 1e-9))
    template = (Path(__file__).parent / "report.html").read_text(encoding="utf-8")
    page = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return page.from_string(template).render(
        answer=answer,
        name=Path(dataset.source).name,
        k=len(answer.order),
        measures={name: format_number(value) for name, value in answer.document["measures"].items()},
        unreached=unreached_note(dataset, answer.distances),
        map_image=figures.map_image(projection),
        map_caption=projection.caption,
        clusters=answer.cluster_table(MAX_CLUSTERS),
        colours=figures.COLOURS,
        profiles=profiles[:MAX_COLUMNS],
        n_profiles=len(profiles),
        trials_image=figures.trials_image(answer) if answer.trials else None,
        choice=choice_note(answer) if answer.trials else None,
        convergence_image=figures.convergence_image(answer),
        number=format_number,
    )


def _profile(answer: Answer, feature: Feature, values: np.ndarray) -> Profile:
    values = np.ascontiguousarray(values)
    weights = np.where(np.isnan(values), 0.0, answer.problem.space.weights)
    k, known, total = len(answer.order), np.nan_to_num(values), weights.sum() or np.nan
    if feature.categories is None:
        mean, means = known @ weights / total, answer.means(values)
        deviation = np.sqrt((known - mean) ** 2 @ weights / total)
        varies = deviation > 1e-12 * abs(mean)
        leanings = np.nan_to_num((means - mean) / (2 * deviation)).clip(-1, 1) if varies else np.zeros(k)
        overall, *cells = (as_text(value * feature.spread + feature.offset) for value in (mean, *means))
        return Profile(feature.name, overall, cells, leanings)

    def commonest(rows: np.ndarray | slice) -> tuple[str, float]:
        counts = np.bincount(known[rows].astype(int), weights[rows], len(everywhere))
        if not feature.categories or not counts.any():
            return "-", 0.0
        code, share = counts.argmax(), counts.max() / counts.sum()
        return f"{feature.categories[code][:30]} {share:.0%}", max(0.0, share - everywhere[code])

    everywhere = np.bincount(known.astype(int), weights) / total
    found = [commonest(answer.labels == cluster) if cluster < MAX_CLUSTERS else ("", 0.0) for cluster in range(k)]
    return Profile(
        feature.name, commonest(slice(None))[0], [text for text, _ in found], np.array([x for _, x in found])
    )
