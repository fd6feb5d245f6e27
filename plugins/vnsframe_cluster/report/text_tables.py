"""The tables of clusters and of trials, as text for the terminal and the page."""

import math
from collections import Counter

import numpy as np

from vnsframe.output import format_cell, format_number
from vnsframe_cluster.report.findings import Findings
from vnsframe_cluster.report.phrases import clipped

TextTable = tuple[list[str], list[list[str]]]
"""A header and rows."""
HEADINGS = {
    "cost": "cost",
    "silhouette": "silhouette",
    "calinski_harabasz": "Calinski-Harabasz",
    "knee": "knee",
    "medoid_silhouette": "medoid silhouette",
    "davies_bouldin": "Davies-Bouldin",
}


def cluster_table(found: Findings, limit: int) -> TextTable:
    """The largest clusters, as text."""
    columns = {
        name.replace("_", " "): list(map(format_cell, own[:limit].tolist())) for name, own in found.statistics.items()
    }
    for name, own in found.scores.items():
        if not np.isnan(own).all():
            columns[name] = list(map(format_stability if name == "stability" else _score, own[:limit]))
    names = found.site_names[:limit] if found.site_names else typical_names(found, limit)
    columns["site" if found.site_names else "typical row"] = list(map(clipped, names))
    return _by_rows(columns)


def typical_names(found: Findings, limit: int) -> list[str]:
    """What the typical rows of the largest clusters are called: by a column of names, or by the frame's index."""
    rows = np.array([portrait.row for portrait in found.portraits[:limit]])
    names, column = found.dataset.row_names(rows.clip(0)), found.dataset.name_column
    uses = Counter(names[cluster] for cluster in np.flatnonzero(rows >= 0))

    def called(row: int, name: str) -> str:
        position = f"#{row + 1}" if found.index is None else f"index {found.index[row]}"
        if name == f"#{row + 1}":
            return position
        if uses[name] > 1:
            return f"{name} ({position})"
        return f"{found.dataset.table.names[column]} {name}" if column is not None and name.isdecimal() else name

    return [called(row, name) if row >= 0 else "" for row, name in zip(rows.tolist(), names, strict=True)]


def curves(found: Findings) -> dict[str, list[float]]:
    """The trials' measures that are shown, by field: the cost, the usual voters, and any other with a say."""
    if found.verdict is None:
        return {}
    voters = [voter.replace("-", "_") for voter in found.verdict.votes]
    fields = dict.fromkeys(["cost", "silhouette", "calinski_harabasz", "knee", *voters])
    columns = {field: [getattr(trial, field) for trial in found.trials] for field in fields}
    return {field: values for field, values in columns.items() if not np.isnan(values).all()}


def trial_table(found: Findings) -> TextTable:
    columns = {"k": [str(trial.k) for trial in found.trials]}
    for field, values in curves(found).items():
        columns[HEADINGS[field]] = list(map(format_number if field == "cost" else format_cell, values))
    if any(trial.unreached for trial in found.trials):
        columns["unreached"] = [format_cell(trial.unreached) for trial in found.trials]
    columns[""] = ["chosen" if trial.k == found.k else "" for trial in found.trials]
    return _by_rows(columns)


def format_stability(stability: float) -> str:
    """Rounded down, or an unstable cluster could show the figure of a stable one."""
    return _score(stability if math.isnan(stability) else math.floor(100 * stability + 1e-9) / 100)


def _score(score: float) -> str:
    return "–" if math.isnan(score) else f"{score:z.2f}"


def _by_rows(columns: dict[str, list[str]]) -> TextTable:
    return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]
