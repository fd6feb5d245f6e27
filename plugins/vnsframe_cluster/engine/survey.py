"""A look at the coordinates, to choose the origin, scale and precision in which the kernels take them."""

from typing import Any, NamedTuple

import numpy as np

from vnsframe import InputError
from vnsframe_cluster.engine import distances
from vnsframe_cluster.engine.blocks import READING, in_blocks
from vnsframe_cluster.engine.compiler.lanes import WIDTH
from vnsframe_cluster.engine.kernels import exact, norms
from vnsframe_cluster.engine.layout import FILL_ADVICE, WIDEST_DATA_RANGE, read_only

SINGLE_PRECISION_RANGE = 1e5
"""Coordinates need float64 if the data's extent is more than this multiple of the gaps between a few rows..."""
SINGLE_PRECISION_DETAIL = 1e-6
"""...or if rows have neighbours within this share of their distance from the origin."""

_PROBES = np.random.default_rng(0).random(WIDTH)
"""Where in the data, as shares of its length, the gaps are looked at. No order of the rows is in step with them."""


class Survey(NamedTuple):
    origin: np.ndarray
    extent: float
    """The farthest that any coordinate lies from the origin's."""
    dtype: type


def probe_rows(count: int) -> np.ndarray:
    return (_PROBES * count).astype(int)


def middle(probes: np.ndarray) -> np.ndarray:
    return np.sort(probes, axis=0)[WIDTH // 2]


def usual_gap(probes: np.ndarray, extent: float) -> float:
    """How far apart the closer of the probes lie. An extent beside which that is lost in rounding is refused."""
    gaps = distances.pairwise(probes, probes, norms.CHEBYSHEV)
    detail = np.sort(np.where(gaps > 0, gaps, np.inf).min(axis=1))[WIDTH // 8]
    if extent > WIDEST_DATA_RANGE * max(detail, 1.0):
        raise InputError(
            f"The data holds a value about {extent:.3g} away from the rest, which lie about {detail:.3g} apart. "
            + FILL_ADVICE
        )
    return float(detail)


def survey(tables: list[np.ndarray], threads: int) -> Survey:
    """Of dense, whole rows. The first table holds the clients."""
    clients = tables[0]
    probes = clients[probe_rows(len(clients))].astype(float)
    origin, columns = middle(probes), np.ascontiguousarray(probes.T)
    radii = np.abs(probes - origin).max(axis=1) * SINGLE_PRECISION_DETAIL

    def look(table: np.ndarray) -> list[tuple[float, int]]:
        def at(start: int, stop: int) -> tuple[float, int]:
            rows, farthest = read_only(table[start:stop]), np.zeros(len(origin))
            exact.extent(rows, origin, farthest)
            return farthest.max(), exact.crowded(rows, columns, radii) if table is clients else 0

        return in_blocks(at, len(table), (len(origin) + 16) * READING, threads)

    extents, masks = zip(*(found for table in tables for found in look(table)), strict=True)
    extent, crowded = float(max(extents)), int(np.bitwise_or.reduce(masks)).bit_count() >= WIDTH // 8
    double = extent > usual_gap(probes, extent) * SINGLE_PRECISION_RANGE or crowded
    return Survey(origin, extent, np.float64 if double else np.float32)


def without_empty_rows(rows: np.ndarray) -> np.ndarray:
    """An empty row has no weight and is no site, so it can stand wherever another does."""
    empty = np.isnan(rows[:, 0])
    return np.where(empty[:, None], rows[empty.argmin()], rows) if empty.any() else rows


def as_places(points: np.ndarray, origin: np.ndarray, scale: float, dtype: Any) -> np.ndarray:
    """Points in the kernels' coordinates, and near enough for their squares not to overflow."""
    places = np.empty(points.shape, dtype)
    exact.rescale(read_only(points), origin, scale, places)
    return np.clip(places, -1e12, 1e12, out=places)


def without_offsets(rows: Any) -> tuple[Any, np.ndarray]:
    """Sparse rows less their usual value in each column that most have, whose square would drown the others."""
    from scipy.sparse import csr_array

    probes = rows[probe_rows(rows.shape[0])].toarray()
    shift = np.where(np.abs(usual := middle(probes)) > 10 * probes.std(axis=0), usual, 0.0)
    return rows - csr_array(np.ones((rows.shape[0], 1))) @ csr_array(shift[None]) if shift.any() else rows, shift
