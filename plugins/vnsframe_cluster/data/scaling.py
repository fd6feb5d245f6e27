"""Whether and how the columns are scaled."""

import numpy as np

from vnsframe_cluster.data.parallel import shared_out
from vnsframe_cluster.data.roles import are_coordinates, may_be_identifier
from vnsframe_cluster.data.schema import Schema
from vnsframe_cluster.data.table import Table
from vnsframe_cluster.data.table_options import TableOptions
from vnsframe_cluster.model.metric import Metric

UNIT_RATIO = 20
"""Spreads further apart than this mean different units."""


def fit_scale(
    schema: Schema,
    columns: list[np.ndarray],
    table: Table,
    options: TableOptions,
    metric: Metric,
    weights: np.ndarray | None,
) -> Schema:
    """Fit the scale that applies, and say so in the table's notes."""
    if (scale := options.scale) == "none":
        return schema
    if table.coordinates or schema.metric in ("haversine", "precomputed", "gower"):
        if scale != "auto":
            why = (
                "Gower's distance has its own scale" if schema.metric == "gower" else "coordinates and costs never are"
            )
            table.notes.append(f"Not scaled: {why}.")
        return schema
    if scale != "auto":
        table.notes.append(f"Scaled the columns: {scale}.")
        return schema.with_scale(scale, measure(columns, scale))
    if not metric.scalable or are_coordinates(schema.names):
        return schema
    if not (unlike := unlike_units(measured := measure(columns, "standard"))):
        return schema
    widest, ratio = schema.features[unlike[0]], unlike[1]
    table.notes.append(
        f"Standardised the columns, since '{widest.name}' has {ratio:,.0f} times the median spread. "
        "To keep the units, use --scale none."
    )
    if may_be_identifier(table, widest.position):
        table.notes.append(f"If '{widest.name}' is an identifier, leave it out with --ignore {widest.position + 1}.")
    return schema.with_scale("standard", measured)


def measure(columns: list[np.ndarray], scale: str) -> list[tuple[float, float]]:
    """Each column's offset and spread under a scale."""
    found = shared_out(lambda column: _offset_and_spread(column, scale), columns, len(columns[0]))
    return [(float(offset), float(spread)) for offset, spread in found]


def unlike_units(measured: list[tuple[float, float]]) -> tuple[int, float] | None:
    """The widest column and how many times the lower median spread it has, if that is plainly another unit."""
    spreads = np.array([spread for _, spread in measured])
    varying = np.sort(spreads[spreads > 0])
    ratio = varying[-1] / varying[(len(varying) - 1) // 2] if len(varying) else 1.0
    return (int(spreads.argmax()), float(ratio)) if ratio > UNIT_RATIO else None


def _offset_and_spread(column: np.ndarray, scale: str) -> tuple[float, float]:
    numbers = column[~np.isnan(column)] if np.isnan(column.min()) else column
    if not len(numbers) or not np.ptp(numbers):  # Rounding gives a constant column a tiny deviation.
        return 0.0, 0.0
    if scale == "minmax":
        return numbers.min(), np.ptp(numbers)
    if scale == "robust":
        low, middle, high = np.percentile(numbers, [25, 50, 75])
        return middle, high - low or numbers.std()
    return numbers.mean(), numbers.std()
