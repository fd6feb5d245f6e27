"""Whether and how the columns are scaled and weighted. A row's weight counts as that many copies of it."""

import numbers
from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe.output import listed
from vnsframe_cluster.data.kinship import common_scale, repeats
from vnsframe_cluster.data.parallel import shared_out
from vnsframe_cluster.data.roles import may_be_identifier
from vnsframe_cluster.data.schema import Schema
from vnsframe_cluster.data.spreads import Column, without_wild
from vnsframe_cluster.data.table import Table
from vnsframe_cluster.data.table_options import TableOptions
from vnsframe_cluster.model.metric import Metric

_OR_STANDARD = " To weigh them equally, use `scale='standard'`."
MOST_AXES = 3
"""Up to so many columns that clients share with separate sites are a place."""
_UNWEIGHTED = ("haversine", "geo", "seuclidean", "mahalanobis", "canberra", "hamming")
"""Metrics under which multiplying a column changes nothing, or makes nonsense."""


def tamed(schema: Schema, columns: list[np.ndarray], table: Table, outliers: Any) -> list[np.ndarray]:
    """The columns without the wild values of rows that may be left out, or else the very same list.

    One slip of the keyboard would otherwise flatten its column.
    """
    if not isinstance(outliers, numbers.Real) or not 0 < float(outliers) < len(table):  # The limits say what is wrong.
        return columns
    if table.coordinates or schema.metric in ("precomputed", "haversine"):
        return columns
    most = int(float(outliers) * len(table) if outliers < 1 else float(outliers))

    def tame(at: int) -> np.ndarray:
        return columns[at] if schema.features[at].labels else without_wild(columns[at], most)

    found = shared_out(tame, range(len(columns)), len(table))
    if not (names := [name for name, old, new in zip(schema.names, columns, found, strict=True) if new is not old]):
        return columns
    table.notes.append(f"With outliers, the wildest values do not count in the spread of: {listed(names, 5)}.")
    return found


def fit_scale(
    schema: Schema,
    columns: list[np.ndarray],
    table: Table,
    options: TableOptions,
    metric: Metric,
    weights: np.ndarray | None,
) -> Schema:
    """Fit the scale that applies, and say in the table's notes what was decided and why."""
    scale, notes = options.scale, table.notes
    if schema.metric == "precomputed":
        notes.append("Not scaled: the values are costs.")
        return schema
    if table.coordinates or schema.metric == "haversine":
        notes.append("Not scaled: the columns are coordinates.")
        return schema
    if scale == "none":
        notes.append("Not scaled, since the scale is 'none'.")
        return schema

    weights = weights if weights is not None and weights.any() else None  # The problem refuses weights that are all 0.
    found = shared_out(lambda pair: Column.of(*pair, weights), zip(schema.names, columns, strict=True), len(table))
    codes = [feature.categories is not None for feature in schema.features]
    varying = [column for column, coded in zip(found, codes, strict=True) if column.deviation and not coded]
    if schema.metric == "gower":
        notes.append("Not scaled: Gower's distance has its own scale.")
    elif scale != "auto":
        notes.append(f"Scaled the columns: {scale}.")
        schema = schema.with_scale(scale, shared_out(lambda column: column.scaled_by(scale), found, len(table)))
    elif not metric.scalable:
        notes.append(f"Not scaled: the metric '{metric.name}' takes the values as they are.")
    elif options.has_sites and len(columns) <= MOST_AXES:
        notes.append("Not scaled: with separate sites, the columns are taken for coordinates." + _OR_STANDARD)
    elif len(varying) < 2:
        notes.append("Not scaled: there are no two columns that vary.")
    elif evidence := common_scale(varying, named=table.header is not None):
        notes.append(f"Not scaled: {evidence}.{_OR_STANDARD}")
    else:
        notes += _why_standardised(varying, schema, table)
        schema = schema.with_scale("standard", [column.scaled_by("standard") for column in found])

    if constant := [column.name for column in found if not column.deviation and len(table) > 1]:
        notes.append(f"Constant, and so no help in telling rows apart: {listed(constant, 5)}.")
    if copies := [f"'{copy}' repeats '{original}'" for copy, original in repeats(varying)]:
        notes.append(f"{listed(copies, 5)}, perhaps in another unit. A repeat counts twice; `ignore` leaves it out.")
    return schema


def with_column_weights(schema: Schema, table: Table, given: Mapping[Any, Any], metric: Metric) -> Schema:
    if schema.metric in _UNWEIGHTED or metric.values == "boolean":
        raise InputError(f"The metric {schema.metric} cannot weight columns.")
    weights = {feature.position: 1.0 for feature in schema.features}
    for reference, weight in given.items():
        if not isinstance(weight, numbers.Real) or not 0 < float(weight) < np.inf:
            raise InputError(f"The weight of '{reference}' must be a number above 0, not {weight!r}.")
        if not (columns := [column for column in table.find(reference) if column in weights]):
            raise InputError(f"'{reference}' has a weight, but is not clustered; {listed(schema.names)} are.")
        weights |= dict.fromkeys(columns, float(weight))
    table.notes.append(f"Weighted the columns: {listed([f'{name} × {weight:g}' for name, weight in given.items()])}.")
    features = (attrs.evolve(feature, weight=weights[feature.position]) for feature in schema.features)
    return attrs.evolve(schema, features=tuple(features))


def _why_standardised(varying: list[Column], schema: Schema, table: Table) -> list[str]:
    narrowest, *_, widest = sorted(varying, key=lambda column: column.deviation)
    ratio = widest.deviation / narrowest.deviation
    spreads = f": '{widest.name}' has {ratio:,.0f} times the spread of '{narrowest.name}'" if ratio >= 2 else ""
    notes = [f"Standardised the columns, since they seem to be of different kinds{spreads}. "]
    notes[0] += "To keep the units, use `scale='none'`."
    if may_be_identifier(table, schema.features[schema.names.index(widest.name)].position):
        notes.append(f"If '{widest.name}' is an identifier, leave it out with `ignore='{widest.name}'`.")
    return notes
