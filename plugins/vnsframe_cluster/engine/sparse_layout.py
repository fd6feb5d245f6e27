"""The layout of sparse rows whose centres are sites, under Euclidean norms."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vnsframe_cluster.engine.blocks import READING, in_blocks
from vnsframe_cluster.engine.distances import squared_lengths
from vnsframe_cluster.engine.kernels import norms
from vnsframe_cluster.engine.kernels.postings import Index, Lines, compute_sparse_rows
from vnsframe_cluster.engine.kernels.source import RowCache
from vnsframe_cluster.engine.supplied_layout import SuppliedLayout
from vnsframe_cluster.engine.survey import without_offsets


class SparseLayout(SuppliedLayout):
    """Its scale and tiles are those of any supplied costs, but a kernel computes its rows."""

    def __init__(
        self,
        rows: Any,
        norm: int,
        factor: float,
        costs: Callable[..., np.ndarray],
        weights: np.ndarray,
        eligible: np.ndarray,
    ) -> None:
        super().__init__(costs, weights, eligible, shared=True, squared=norm == norms.SQUARED)
        rows = without_offsets(rows.astype(float, copy=False))[0]
        tiled = rows[np.maximum(self.source.clients.rows.ravel(), 0)]
        self._index = Index(_lines(rows), _lines(tiled.tocsc()), squared_lengths(tiled), norm, factor / self.unit)
        postings = np.diff(self._index.postings.starts).astype(float)
        self._row_work = (np.sum(postings**2) / self.n_clients + 2 * self.n_clients) * READING
        noise = 256 * np.finfo(float).eps * self._index.lengths.max()
        self._noise = (noise if norm == norms.SQUARED else np.sqrt(noise)) * self._index.scale

    def in_doubt(self, nearest: np.ndarray, second: np.ndarray) -> np.ndarray:
        return super().in_doubt(nearest + np.float32(2 * self._noise), second)

    def supply(self, cache: RowCache, sites: np.ndarray, threads: int) -> None:
        def fill(start: int, stop: int) -> None:
            compute_sparse_rows(self._index, cache, sites[start:stop], np.empty(len(self._index.lengths)))

        in_blocks(fill, len(sites), self._row_work, threads)


def _lines(matrix: Any) -> Lines:
    return Lines(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data)
