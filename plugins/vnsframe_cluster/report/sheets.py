"""The CSV files. They keep the input's decimal mark, and a spreadsheet opens them without running any text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from vnsframe_cluster.data.table import Table
from vnsframe_cluster.data.writing import table_csv

if TYPE_CHECKING:
    from vnsframe_cluster.report.findings import Findings


def row_columns(
    labels: np.ndarray, distances: np.ndarray, site_names: list[str] | None, flags: np.ndarray
) -> dict[str, np.ndarray]:
    """What is added to each row."""
    sites = {"site": np.array([*site_names, ""], object)[labels]} if site_names else {}
    return {"cluster": labels, **sites, "distance": np.where(np.isinf(distances), np.nan, distances), "flag": flags}


def rows_csv(
    table: Table, labels: np.ndarray, distances: np.ndarray, site_names: list[str] | None, flags: np.ndarray
) -> bytes:
    """The rows as typed, each with its cluster, distance and flag. A large array is not repeated."""
    added = row_columns(labels, distances, site_names, flags)
    return table_csv(
        table, instead=None if table.array is None else {"position": np.arange(len(table)) + 1}, after=added
    )


def centres_csv(found: Findings) -> bytes:
    """Each cluster's figures and centre: the whole original row of a medoid, or a mean in the original units."""
    table, sites = found.dataset.table, found.candidates
    figures: dict[str, Any] = dict(found.statistics)
    after = found.scores | found.descriptions
    if sites is None:
        return table_csv(table, before=figures, instead=found.means_by_column, after=after)
    if sites.is_matrix:
        return table_csv(table, before=figures, instead={"site": found.site_names}, after=after)
    return table_csv(sites.table.take(found.centres), before=figures | {"position": found.centres + 1}, after=after)
