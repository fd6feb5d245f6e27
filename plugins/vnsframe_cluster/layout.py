"""A space laid out for the kernels: scaled, sorted into tiles, and given a way to its costs."""

import math
import threading
from typing import Any

import numpy as np

from vnsframe import InputError
from vnsframe_cluster.kernels import exact, norms
from vnsframe_cluster.kernels.source import CACHED, DIRECT, SUPPLIED, RowCache, Source, supply
from vnsframe_cluster.kernels.tiles import build_tiles
from vnsframe_cluster.landmarks import choose_landmarks, stand_in_coordinates
from vnsframe_cluster.metrics import BLOCK, Norm, Precomputed
from vnsframe_cluster.space import Space

FEWEST_AXES_TO_CACHE = 33
"""With fewer axes, boxes prune well and a cost is cheaper to compute than to fetch."""
SINGLE_PRECISION_RANGE = 1e5
"""Coordinates are float32 unless the data's extent is more than this multiple of its finest detail."""
WIDEST_DATA_RANGE, WIDEST_COST_RANGE = 1e15, 1e11
"""Beyond these multiples of the detail, it is lost in the rounding of sums."""


class Layout:
    """Kernel costs times `unit` are the space's. Scaling by powers of two keeps integers exact."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.penalty = math.inf
        """The weighted cost of a client that no centre reaches. It exceeds that of any solution that reaches all."""
        self.local = threading.local()
        """Each thread's working space."""
        if isinstance(space.metric, Norm):
            clients, sites = self._embed(space.metric)
            mode, norm = CACHED if clients.shape[1] >= FEWEST_AXES_TO_CACHE else DIRECT, space.metric.norm
        else:
            clients, sites = self._stand_in()
            mode, norm = SUPPLIED, norms.SQUARED
        tiles = build_tiles(clients, np.arange(len(clients)))
        weights = np.where(tiles.rows >= 0, space.weights[tiles.rows], 0.0)
        site_tiles = tiles if space.shared else build_tiles(sites, space.candidates)
        self.source = Source(mode, norm, space.shared, tiles, weights, site_tiles, sites, None)  # type: ignore[arg-type]

    def _embed(self, metric: Norm) -> tuple[np.ndarray, np.ndarray]:
        """Centre the coordinates and bring them within ±1, so that neither offset nor unit costs any precision."""
        self.rows = _filled(metric.embed(self.space.clients))
        tables = [self.rows] if self.space.shared else [self.rows, _filled(metric.embed(self.space.sites))]
        sample = np.ascontiguousarray(self.rows[:: -(-len(self.rows) // 32)])
        self.origin = np.sort(sample, axis=0)[len(sample) // 2]
        extent = max(exact.extent(table, self.origin) for table in tables)
        self.scale = 1.0 if metric.norm == norms.ARC else _inverse_power_of_two(extent)
        self.unit = metric.factor / self.scale ** (2 if metric.norm == norms.SQUARED else 1)

        gaps = Norm(norms.CHEBYSHEV).pairwise(sample, sample)
        detail = np.sort(np.where(gaps > 0, gaps, np.inf).min(axis=1))[len(sample) // 8]
        if extent > WIDEST_DATA_RANGE * max(detail, 1.0):
            raise InputError(
                f"The data holds a value about {extent:.3g} away from the rest, which lie about {detail:.3g} apart. "
                "If it stands for a missing value, make it NaN."
            )
        dtype = np.float32 if extent <= detail * SINGLE_PRECISION_RANGE else np.float64
        points = [np.empty(table.shape, dtype) for table in tables]
        for table, out in zip(tables, points, strict=True):
            exact.rescale(table, self.origin, self.scale, out)
        return points[0], points[-1]

    def _stand_in(self) -> tuple[np.ndarray, np.ndarray]:
        """Take the scale, and coordinates of a kind, from the costs to a few sites."""
        space = self.space
        landmarks = choose_landmarks(space)
        costs = space.costs(landmarks)
        finite = np.where(np.isfinite(costs), costs, 0.0)
        self.detail = np.median(np.where(finite > 0, finite, np.inf).min(axis=0))
        largest = max(space.largest, finite.max())
        self._check_range(largest)
        self.scale = _inverse_power_of_two(largest)
        self.unit = 1 / self.scale
        if space.unreachable:
            self.penalty = 4 * space.weights.sum()
        return stand_in_coordinates(space, landmarks, np.fmin(costs * self.scale, 2.0))

    def _check_range(self, largest: float) -> None:
        if largest > WIDEST_COST_RANGE * max(self.detail, 1.0):
            raise InputError(
                f"A cost of {largest:g} would drown the others, which go down to about {self.detail:g}. "
                "In a matrix, mark an unreachable pair with inf."
            )

    def supply(self, cache: RowCache, sites: np.ndarray) -> None:
        """Fill the lines of these sites."""
        space, index = self.space, self.source.clients.rows
        if isinstance(space.metric, Precomputed) and not space.unreachable:
            sites = np.sort(sites)
            supply(cache, index, sites, _read_only(space.clients), sites, self.scale)
            return
        step = max(1, BLOCK // len(space.weights))
        for some in np.split(sites, range(step, len(sites), step)):
            block = space.costs(some) * self.scale
            self._check_range(np.max(block, where=np.isfinite(block), initial=0.0) / self.scale)
            if not np.isfinite(block).all():
                unreached = np.divide(self.penalty, space.weights, out=np.ones(len(block)), where=space.weights > 0)
                block = np.where(np.isfinite(block), block, unreached[:, None])
            supply(cache, index, some, _read_only(block), np.arange(len(some), dtype=np.int32), 1.0)


def _filled(rows: np.ndarray) -> np.ndarray:
    """An empty row has no weight and is no site, so it can stand wherever another does."""
    empty = np.isnan(rows[:, 0])
    return np.where(empty[:, None], rows[empty.argmin()], rows) if empty.any() else rows


def _inverse_power_of_two(value: float) -> float:
    return 2.0 ** -max(math.frexp(value)[1], -500)


def _read_only(array: np.ndarray) -> Any:
    """Each kind of array that reaches a kernel compiles it again, so writable ones arrive as read-only too."""
    view = array.view()
    view.flags.writeable = False
    return view
