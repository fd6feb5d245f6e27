"""The CSV files. They keep the input's decimal mark, and a spreadsheet opens them without running any text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from vnsframe_cluster.data.table import Table
from vnsframe_cluster.data.writing import table_csv

if TYPE_CHECKING:
    from vnsframe_cluster.report.answer import Answer


def rows_csv(
    table: Table,
    labels: np.ndarray,
    distances: np.ndarray,
    site_names: list[str] | None,
    flags: np.ndarray | None = None,
) -> bytes:
    """The rows as typed, each with its cluster and distance."""
    added: dict[str, Any] = {"cluster": labels}
    if site_names:
        added["site"] = pa.array([*site_names, ""]).take(labels % (len(site_names) + 1))
    added["distance"] = np.where(np.isinf(distances), np.nan, distances)
    if flags is not None:
        added["flag"] = pa.array(flags, pa.string())
    return table_csv(table, after=added)


def centres_csv(answer: Answer) -> bytes:
    """Each cluster's figures and centre: the whole original row of a medoid, or a mean in the original units."""
    table, sites = answer.dataset.table, answer.candidates
    figures: dict[str, Any] = dict(answer.statistics)
    if sites is None:
        means = dict(zip(answer.dataset.schema.names, np.transpose(answer.original_centres), strict=True))
        return table_csv(table, before=figures, instead=means)
    if sites.is_matrix:
        return table_csv(table, before=figures, instead={"site": answer.site_names})
    return table_csv(sites.table.take(answer.centres), before=figures | {"position": answer.centres + 1})
