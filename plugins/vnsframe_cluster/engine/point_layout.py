"""The layout of rows that have coordinates, from which the kernels compute every distance."""

import numpy as np

from vnsframe import InputError
from vnsframe_cluster.engine import distances
from vnsframe_cluster.engine.kernels import exact, norms
from vnsframe_cluster.engine.kernels.hartigan import Frame
from vnsframe_cluster.engine.kernels.lanes import WIDTH
from vnsframe_cluster.engine.kernels.source import CACHED, DIRECT
from vnsframe_cluster.engine.layout import FILL_ADVICE, SINGLE_ROUNDING, WIDEST_DATA_RANGE, Layout, inverse_power_of_two

FEWEST_AXES_TO_CACHE = 33
"""With fewer axes, boxes prune well and a cost is cheaper to compute than to fetch."""
SINGLE_PRECISION_RANGE = 1e5
"""Coordinates need float64 if the data's extent is more than this multiple of the gaps between a few rows..."""
SINGLE_PRECISION_DETAIL = 1e-6
"""...or if rows have neighbours within this share of their distance from the origin."""

_PROBES = np.random.default_rng(0).random(WIDTH)
"""Where in the data, as shares of its length, the gaps are looked at. No order of the rows is in step with them."""


class PointLayout(Layout):
    """The coordinates are centred and brought within ±1, so that neither offset nor unit costs any precision."""

    extent = 1.0
    """The largest number that a cost is computed from."""

    def __init__(
        self,
        clients: np.ndarray,
        sites: np.ndarray | None,
        norm: int,
        factor: float,
        weights: np.ndarray,
        eligible: np.ndarray,
    ) -> None:
        tables = [_filled(clients)] if sites is None else [_filled(clients), _filled(sites)]
        probes = tables[0][(_PROBES * len(clients)).astype(int)]
        origin = np.sort(probes, axis=0)[WIDTH // 2]
        extent = max(exact.extent(table, origin) for table in tables)
        scale = 1.0 if norm == norms.ARC else inverse_power_of_two(extent)
        self.unit = factor / scale ** (2 if norm == norms.SQUARED else 1)
        self.frame = Frame(tables[0], origin, scale)

        dtype = np.float64 if _needs_double(tables[0], probes, origin, extent) else np.float32
        points = [np.empty(table.shape, dtype) for table in tables]
        for table, out in zip(tables, points, strict=True):
            exact.rescale(table, origin, scale, out)
        mode = CACHED if len(origin) >= FEWEST_AXES_TO_CACHE else DIRECT
        super().__init__(mode, norm, points[0], points[-1], weights, eligible)

    def in_doubt(self, nearest: np.ndarray, second: np.ndarray) -> np.ndarray:
        points, norm = self.source.points, self.source.norm
        if norm == norms.SQUARED:
            nearest, second = np.sqrt(nearest), np.sqrt(second)
        error = 8 * points.shape[1] * (np.finfo(points.dtype).eps * self.extent + SINGLE_ROUNDING * second)
        # Near the far side of a sphere, a small error in the chord is a large one in the arc.
        return (second - nearest <= 2 * error) | (second > (2.5 if norm == norms.ARC else np.inf))


def _needs_double(rows: np.ndarray, probes: np.ndarray, origin: np.ndarray, extent: float) -> bool:
    gaps = distances.pairwise(probes, probes, norms.CHEBYSHEV)
    detail = np.sort(np.where(gaps > 0, gaps, np.inf).min(axis=1))[WIDTH // 8]
    if extent > WIDEST_DATA_RANGE * max(detail, 1.0):
        raise InputError(
            f"The data holds a value about {extent:.3g} away from the rest, which lie about {detail:.3g} apart. "
            + FILL_ADVICE
        )
    if extent > detail * SINGLE_PRECISION_RANGE:
        return True
    radii = np.abs(probes - origin).max(axis=1) * SINGLE_PRECISION_DETAIL
    return exact.crowded(rows, np.ascontiguousarray(probes.T), radii).bit_count() >= WIDTH // 8


def _filled(rows: np.ndarray) -> np.ndarray:
    """An empty row has no weight and is no site, so it can stand wherever another does."""
    empty = np.isnan(rows[:, 0])
    return np.where(empty[:, None], rows[empty.argmin()], rows) if empty.any() else rows
