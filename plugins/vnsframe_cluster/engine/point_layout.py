"""The layout of rows that have coordinates, from which the kernels compute every distance."""

import functools

import numpy as np

from vnsframe_cluster.engine.blocks import READING, in_blocks
from vnsframe_cluster.engine.compiler.lanes import WIDTH
from vnsframe_cluster.engine.kernels import exact, norms
from vnsframe_cluster.engine.kernels.cover import Cover
from vnsframe_cluster.engine.kernels.hartigan import Frame
from vnsframe_cluster.engine.kernels.screening import screen
from vnsframe_cluster.engine.kernels.source import CACHED, DIRECT, RowCache, Source, compute_rows
from vnsframe_cluster.engine.kernels.tiles import MANY_AXES, Tiles, aligned
from vnsframe_cluster.engine.layout import Layout, in_doubt, inverse_power_of_two, read_only
from vnsframe_cluster.engine.survey import as_places, survey, without_empty_rows

DEAR_AXES = 100
"""With so many axes, a row of costs takes longer to compute than to find room for."""


class PointLayout(Layout):
    """The coordinates are centred and brought within ±1, so that neither offset nor unit costs any precision."""

    def __init__(
        self,
        clients: np.ndarray,
        sites: np.ndarray | None,
        norm: int,
        factor: float,
        weights: np.ndarray,
        eligible: np.ndarray,
        threads: int = 1,
    ) -> None:
        tables = [without_empty_rows(table) for table in (clients, sites) if table is not None]
        origin, extent, dtype = survey(tables, threads)
        scale = 1.0 if norm == norms.ARC else inverse_power_of_two(extent)
        self.unit = factor / scale ** (2 if norm == norms.SQUARED else 1)
        self.frame = Frame(tables[0], origin, scale)

        def rescaled(table: np.ndarray) -> np.ndarray:
            out: np.ndarray = np.empty(table.shape, dtype)
            work = len(origin) * READING
            in_blocks(
                lambda a, b: exact.rescale(read_only(table[a:b]), origin, scale, out[a:b]), len(out), work, threads
            )
            return out

        points = [rescaled(table) for table in tables]
        self.keeps_every_row = len(origin) >= DEAR_AXES
        mode = CACHED if len(origin) >= MANY_AXES else DIRECT
        super().__init__(mode, norm, points[0], points[-1], weights, eligible, threads)

    def places(self, points: np.ndarray) -> np.ndarray:
        """The caller's coordinates as the kernels'."""
        return as_places(points, self.frame.origin, self.frame.scale, self.source.points.dtype)

    def in_doubt(self, nearest: np.ndarray, second: np.ndarray) -> np.ndarray:
        points = self.source.points
        return in_doubt(nearest, second, self.source.norm, points.shape[1], np.finfo(points.dtype).eps * self.extent)

    def supply(self, cache: RowCache, sites: np.ndarray, threads: int) -> None:
        source = self.source
        columns = source.clients.columns

        def fill(start: int, stop: int) -> None:
            block = aligned((WIDTH, WIDTH), np.float32)
            compute_rows(columns, source.points, source.cells, source.norm, cache, sites, start, stop, block)

        in_blocks(fill, len(columns), len(sites) * columns[0].size, threads)

    def screen(self, source: Source, cover: Cover, count: int, threads: int) -> np.ndarray:
        """[tile, lane] of the sites: each one's best swap, as the clients of so many tiles around it see it."""
        rows, order = source.sites.rows, self._tiles_by_nearness
        sites, around = np.maximum(rows, 0), np.ascontiguousarray(order[:, :count])
        changes = np.empty(rows.shape)

        def price(start: int, stop: int) -> None:
            room = aligned((WIDTH, WIDTH), np.float32), aligned((WIDTH, len(cover.loss)), np.float64)
            screen(source, cover, sites[start:stop], around[start:stop], *room, changes[start:stop])

        in_blocks(price, len(rows), around.shape[1] * WIDTH * source.clients.columns[0].size, threads)
        return changes

    @functools.cached_property
    def _tiles_by_nearness(self) -> np.ndarray:
        """[tile of sites, rank]: the nearest tiles of clients, by their means."""
        source = self.source
        of_clients = _means(source.clients)
        of_sites, columns = of_clients if source.shared else _means(source.sites), exact.as_columns(of_clients)
        found = []
        for start in range(0, len(of_sites), 256):
            gaps = np.empty((len(some := of_sites[start : start + 256]), len(columns) * WIDTH), some.dtype)
            exact.all_distances(some, columns, norms.SQUARED, gaps)
            found.append(np.argsort(gaps[:, : len(of_clients)], axis=1)[:, :64].astype(np.int32))
        return np.concatenate(found)


def _means(tiles: Tiles) -> np.ndarray:
    return np.einsum("tal->ta", tiles.columns) / WIDTH
