"""Rows and centres as points on a plane."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vnsframe_cluster.data.column_names import is_longitude
from vnsframe_cluster.data.features import Feature
from vnsframe_cluster.judging.row_sample import one_thread
from vnsframe_cluster.report.findings import Findings
from vnsframe_cluster.report.grouping import Groups

MAX_POINTS, MAX_CELLS, MAX_CATEGORIES = 15_000, 2_000_000, 12
"""What is drawn, what is projected, and how many of a column's categories count. More take longer."""
JITTER_SEED = 20_731
"""Not 0: made-up data often has that seed, and the same numbers again would draw bands."""


class Projection(NamedTuple):
    points: np.ndarray
    labels: np.ndarray
    centres: np.ndarray
    axes: tuple[str, str]
    caption: str
    aspect: float | None
    """How long a unit up is against a unit across, if the plane is a true map."""


def project(found: Findings) -> Projection:
    """Two numeric columns are drawn as they are; anything wider by its first two principal components."""
    dataset, schema = found.dataset, found.dataset.schema
    rows = _sample(found, MAX_CELLS // (found.k if dataset.is_matrix else len(schema.features)))
    labels = found.labels[rows]
    shown = f" {len(rows):,} of the {len(found.labels):,} rows are drawn." if len(rows) < len(found.labels) else ""
    if (labels < 0).any():
        shown += " A black × is an outlier; those far off the map are drawn at its edge."

    if dataset.is_matrix:
        nearest_clients = dataset.values[:, found.centres].argmin(axis=0)
        values = dataset.values[np.ix_(np.append(rows, nearest_clients), found.centres)]
        values = np.minimum(values, np.max(values, where=np.isfinite(values), initial=0.0))
        caption = "Principal components of the costs to the chosen sites; each site is drawn on its nearest client."
    else:
        values = np.vstack([dataset.values[rows], found.centre_values])
        if np.isnan(values).any():
            values = _filled(values, Groups(np.append(labels, range(found.k)), found.k, None), schema.features)
            shown += " A missing number is drawn at its cluster's mean."
        caption = f"Principal components of the {len(schema.features)} columns."

    on_globe = schema.metric in ("haversine", "geo")
    if dataset.is_matrix or len(schema.features) > 2 or not all(feature.is_number for feature in schema.features):
        values = _as_gower_sees(values, schema.features) if schema.metric == "gower" else values
        plane, shares = _principal_plane(values, np.append(labels >= 0, np.ones(found.k, bool)))
        across, up = (f"component {number} ({share:.0%} of the variance)" for number, share in enumerate(shares, 1))
    elif len(schema.features) == 2:
        turn = -1 if on_globe or is_longitude(schema.names[1]) else 1
        plane, (across, up), caption = schema.unscaled(values)[:, ::turn], schema.names[::turn], ""
    else:
        heights = np.append(labels + np.random.default_rng(JITTER_SEED).uniform(-0.3, 0.3, len(rows)), range(found.k))
        plane, across, up, caption = np.column_stack([schema.unscaled(values), heights]), schema.names[0], "cluster", ""
    aspect = 1.0 if dataset.table.coordinates and len(schema.features) == 2 else None
    if on_globe:
        plane = np.column_stack([_across_the_date_line(plane[:, 0]), plane[:, 1]])
        aspect = 1 / max(np.cos(np.radians(plane[:, 1].min() + plane[:, 1].max()) / 2), 0.1)
    return Projection(plane[: len(rows)], labels, plane[len(rows) :], (across, up), (caption + shown).strip(), aspect)


def _across_the_date_line(longitudes: np.ndarray) -> np.ndarray:
    """From 0 to 360, if the places lie around the 180th meridian and a map would otherwise tear them apart."""
    return longitudes % 360 if np.ptp(longitudes % 360) < 180 < np.ptp(longitudes) else longitudes


def _filled(values: np.ndarray, groups: Groups, features: Sequence[Feature]) -> np.ndarray:
    """At the mean of all rows, the missing cells would draw false groups between the real ones."""
    columns = []
    for column, feature in zip(values.T, features, strict=True):
        means = np.append(groups.where(~np.isnan(column)).means(column), np.nan)[groups.labels]
        columns.append(column if feature.categories is not None else np.where(np.isnan(column), means, column))
    return np.column_stack(columns)


def _sample(found: Findings, most: int) -> np.ndarray:
    """Assigned rows and outliers at random, with about 20 at least from each cluster, so that small ones show."""
    most, labels = np.clip(most, 500, MAX_POINTS), found.labels
    least = min(20, most / found.k)
    chance = np.append(np.maximum(most / len(labels), least / np.maximum(found.sizes, 1)), 0.0)
    chances, outliers = chance[labels], found.result.solution.outliers
    chances[outliers] = max(most / len(labels), least / max(len(outliers), 1))
    return np.flatnonzero(np.random.default_rng(0).random(len(labels)) < chances)


def _as_gower_sees(values: np.ndarray, features: Sequence[Feature]) -> np.ndarray:
    """Numbers over their range, and an indicator for each common category."""
    columns = []
    for column, feature in zip(values.T, features, strict=True):
        if feature.categories is not None:
            codes, counts = np.unique(column, return_counts=True)
            columns += [
                (column == code) * feature.weight / np.sqrt(2) for code in codes[np.argsort(-counts)[:MAX_CATEGORIES]]
            ]
        else:
            columns.append(column * feature.weight / (np.fmax.reduce(column) - np.fmin.reduce(column) or 1.0))
    return np.column_stack(columns)


def _principal_plane(values: np.ndarray, counted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All points on the first two components of those that count, and the share of variance of each."""
    known = ~np.isnan(values)
    centred = np.where(known, values - np.nansum(values[counted], axis=0) / known[counted].sum(axis=0).clip(1), 0.0)
    fitted = centred[counted][:: max(1, len(centred) * min(centred.shape[1], 1000) // 250_000)]
    with one_thread():
        _, strengths, directions = np.linalg.svd(fitted, full_matrices=False)
        plane, shares = centred @ directions[:2].T, strengths[:2] ** 2 / ((strengths**2).sum() or 1.0)
    return np.pad(plane, ((0, 0), (0, 2 - len(shares)))), np.pad(shares, (0, 2 - len(shares)))
