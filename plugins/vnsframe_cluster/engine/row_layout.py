"""The layout that leaves the rows where they lie: for wide, sparse or very many rows, under Euclidean norms."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from vnsframe_cluster.engine.blocks import READING, in_blocks
from vnsframe_cluster.engine.compiler.lanes import WIDTH
from vnsframe_cluster.engine.kernels import exact, norms, rows as kernels
from vnsframe_cluster.engine.kernels.cover import Cover
from vnsframe_cluster.engine.kernels.rows import Room, Rows, Targets
from vnsframe_cluster.engine.kernels.source import STREAMED, RowCache, Source
from vnsframe_cluster.engine.kernels.tiles import aligned, groups
from vnsframe_cluster.engine.layout import BLOCK, Layout, in_doubt, inverse_power_of_two, read_only
from vnsframe_cluster.engine.survey import (
    SINGLE_PRECISION_RANGE,
    as_places,
    middle,
    probe_rows,
    survey,
    usual_gap,
    without_offsets,
)

T = TypeVar("T")

CHOOSING = 12
"""How many coordinates take as long as it does to weigh one more centre for a row."""
SPARSE_STEP = 4
"""How many dense coordinates take as long as one sparse entry."""
SAFE = 1e5
"""If float32 values reach between this and its inverse, their squares neither overflow nor vanish."""


class RowLayout(Layout):
    """A tile is 32 rows in the caller's order, and has no coordinates of its own and no box.

    So nothing is copied or pruned: a pass measures every row against every centre, on all threads.
    """

    def __init__(
        self,
        rows: Any,
        norm: int,
        factor: float,
        unit_rows: bool,
        weights: np.ndarray,
        eligible: np.ndarray,
        largest: float,
        threads: int,
    ) -> None:
        """`largest` is the greatest magnitude among the values."""
        self.n_clients, self.axes = rows.shape[0], rows.shape[1] + unit_rows
        self.unit_rows, self.is_sparse = unit_rows, not isinstance(rows, np.ndarray)
        self.width = SPARSE_STEP * (1 + rows.nnz / rows.shape[0]) if self.is_sparse else self.axes
        """About how many steps it takes to measure a row against one point."""
        self.dtype: Any
        self.shift = np.zeros(self.axes)
        """What has been taken off the rows already."""
        if not self.is_sparse:
            rows = np.ascontiguousarray(rows)
        elif not unit_rows:
            rows, self.shift = without_offsets(rows)
        self.rows = _as_rows(rows, np.zeros(self.axes))
        if unit_rows:
            lengths = np.sqrt(self._squared_lengths(threads))
            self.rows = self.rows._replace(factors=np.divide(1, lengths, out=lengths, where=lengths > 0))
        if rows.dtype == np.float32 and not (self.is_sparse or unit_rows) and 1 / SAFE < largest < SAFE:
            self.rows, self.dtype, self.extent = self.rows._replace(as_given=True), np.float32, largest
        else:
            origin, extent, self.dtype = self._survey(rows, threads)
            self.rows = self.rows._replace(origin=origin, scale=inverse_power_of_two(extent))
        self.unit = factor / self.rows.scale ** (2 if norm == norms.SQUARED else 1)
        self.effort = 1 + int(self.width) // 8
        nowhere = np.empty((self.n_clients, 0), np.float32)
        super().__init__(STREAMED, norm, nowhere, nowhere, weights, eligible)
        self.spares = type(self.spares)(maxlen=0)  # Every move makes a whole new cover.

    def _survey(self, rows: Any, threads: int) -> tuple[np.ndarray, float, type]:
        if not (self.is_sparse or len(self.rows.factors)):
            return survey([rows], threads)
        probed = probe_rows(self.n_clients)
        probes = np.zeros((WIDTH, self.axes))
        probes[:, : rows.shape[1]] = rows[probed].toarray() if self.is_sparse else rows[probed]
        if len(self.rows.factors):
            probes, extent = probes * self.rows.factors[probed, None], 1.5
        else:
            extent = math.sqrt(self._squared_lengths(threads).max())
        # A sparse row's distance is a difference of squares, and so loses twice the digits.
        range_ = (extent / usual_gap(probes, extent)) ** (2 if self.is_sparse else 1)
        origin = np.zeros(self.axes) if self.is_sparse else middle(probes)
        return origin, extent, np.float64 if range_ > SINGLE_PRECISION_RANGE / 10 else np.float32

    def _squared_lengths(self, threads: int) -> np.ndarray:
        found = np.empty(self.n_clients)
        self.over_rows(lambda start, stop: kernels.squared_lengths(self.rows, start, found[start:stop]), threads)
        return found

    def over_rows(self, function: Callable[[int, int], T], threads: int, most: int = 2**31) -> list[T]:
        """`in_blocks`, for work that is little more than reading the rows."""
        return in_blocks(function, self.n_clients, (self.width + 8) * READING, threads, most)

    def by_row(self, tiled: np.ndarray) -> np.ndarray:
        return tiled.ravel()[: self.n_clients].copy()

    def places(self, points: np.ndarray) -> np.ndarray:
        """The caller's coordinates as the kernels'."""
        return as_places(points, self.rows.origin + self.shift, self.rows.scale, self.dtype)

    def site_places(self, sites: np.ndarray) -> np.ndarray:
        rows, points = self.rows, np.zeros((len(sites), self.axes))
        if self.is_sparse:
            for point, site in zip(points, sites, strict=True):
                span = slice(rows.starts[site], rows.starts[site + 1])
                point[rows.axes[span]] = rows.values[0, span]
        else:
            points[:, : rows.values.shape[1]] = rows.values[sites]
        if len(rows.factors):
            points *= rows.factors[sites, None]
            points[:, -1] = rows.factors[sites] == 0
        return ((points - rows.origin) * rows.scale).astype(self.dtype)

    def assign(self, source: Source, cover: Cover, places: np.ndarray, threads: int) -> None:
        """Fill a blank cover, whose centres stand at these places."""
        targets = self._targets(places)

        def fill(start: int, stop: int) -> np.ndarray:
            own = cover._replace(loss=np.zeros_like(cover.loss))
            kernels.assign_rows(source, own, self.rows, targets, self._room(targets), start, stop)
            return own.loss

        cover.loss[:] += sum(in_blocks(fill, len(source.weights), self._tile_work(targets), threads))
        cover.cost[0] = cover.tile_cost.sum()

    def measure(self, places: np.ndarray, take: Callable[[int, np.ndarray], T], threads: int) -> list[T]:
        """The results of `take` for blocks of distances [place, row], with the first row of each."""
        targets, step = self._targets(places), WIDTH * max(1, BLOCK // 32 // (WIDTH * len(places)))

        def over(first: int, stop: int) -> list[T]:
            room, found = self._room(targets), []
            for start in range(first * WIDTH, stop * WIDTH, step):
                block = np.empty((len(places), min(step, stop * WIDTH - start)), np.float32)
                kernels.measure_rows(self.rows, start, targets, self.source.norm, room, block)
                found.append(take(start, block))
            return found

        blocks = in_blocks(over, len(self.source.weights), self._tile_work(targets), threads)
        return [result for block in blocks for result in block]

    def supply(self, cache: RowCache, sites: np.ndarray, threads: int) -> None:
        lines, flat = cache.line[sites], cache.rows.reshape(len(cache.rows), -1)

        def keep(start: int, block: np.ndarray) -> None:
            flat[lines, start : start + block.shape[1]] = block

        self.measure(self.site_places(sites), keep, threads)

    def own_squares(
        self, labels: np.ndarray, points: np.ndarray, take: Callable[[int, np.ndarray], T], threads: int
    ) -> list[T]:
        """The results of `take` for blocks of exact squares, from each row to the caller's point of its label."""
        points = points - self.shift
        lengths = np.einsum("ij,ij->i", points, points)

        def over(start: int, stop: int) -> T:
            squares = np.empty(stop - start)
            kernels.own_squares(self.rows, start, labels[start:stop], points, lengths, squares)
            return take(start, np.maximum(squares, 0, out=squares))

        return self.over_rows(over, threads)

    def in_doubt(self, nearest: np.ndarray, second: np.ndarray) -> np.ndarray:
        rounding = float(np.finfo(self.dtype).eps)
        if self.is_sparse:
            return second - nearest <= (4 * self.width + 32) * rounding + 1e-6 * second
        return in_doubt(nearest, second, self.source.norm, self.axes, rounding * self.extent)

    def _targets(self, places: np.ndarray) -> Targets:
        offsets = np.full(groups(len(places)) * WIDTH, np.inf, self.dtype)
        offsets[: len(places)] = np.einsum("ij,ij->i", places, places, dtype=float) if self.is_sparse else 0
        return Targets(exact.as_columns(places), offsets)

    def _room(self, targets: Targets) -> Room:
        staged = aligned((WIDTH, 0 if self.is_sparse else self.axes), self.dtype)
        return Room(staged, aligned((len(targets.columns), WIDTH, WIDTH), self.dtype), aligned((2, WIDTH), np.int32))

    def _tile_work(self, targets: Targets) -> float:
        return WIDTH * (self.width + CHOOSING) * (len(targets.offsets) + READING)


def _as_rows(rows: Any, origin: np.ndarray) -> Rows:
    if isinstance(rows, np.ndarray):
        values, starts, axes = rows, np.empty(0, np.int64), np.empty(0, np.int32)
    else:
        values, starts, axes = rows.data[None], rows.indptr.astype(np.int64), rows.indices.astype(np.int32)
    return Rows(read_only(values), starts, axes, np.empty(0), origin, 1.0, rows.shape[0], False)
