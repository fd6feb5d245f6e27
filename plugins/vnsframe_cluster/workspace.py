"""One thread's way into the kernels: a source with its own row cache, and scratch space."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from vnsframe import InputError
from vnsframe_cluster.kernels.cover import Cover, new_scratch
from vnsframe_cluster.kernels.lanes import WIDTH
from vnsframe_cluster.kernels.neighbours import new_shortlist
from vnsframe_cluster.kernels.source import CACHED, DIRECT, SUPPLIED, WANTED, RowCache
from vnsframe_cluster.kernels.tiles import aligned, groups
from vnsframe_cluster.layout import Layout
from vnsframe_cluster.metrics import Function, Precomputed

T = TypeVar("T")

CACHE_BYTES = 2**28
"""The row cache of one thread. It may grow to the size of a given matrix, or to hold the centres' own rows."""
CACHE_LIMIT_BYTES = 2**32
BATCH = 256
"""The most sites that a kernel is given at once."""
WORK = 2**26
"""About how many coordinates a kernel may go through in one call, which keeps deadlines and Ctrl-C prompt."""


class Workspace:
    """What the cache holds never changes a result, so it outlives runs and is shared by all that one thread makes."""

    def __init__(self, layout: Layout, n_centres: int, free_centres: bool, earlier: "Workspace | None") -> None:
        self.n_centres = n_centres
        self._supply = layout.supply
        source, metric = layout.source, layout.space.metric
        n_sites, row_bytes = len(source.points), source.weights.size * 4
        budget = min(2**30, max(CACHE_BYTES, n_sites * row_bytes)) if isinstance(metric, Precomputed) else CACHE_BYTES
        mode, lines = source.mode, min(n_sites, budget // row_bytes)
        if mode == CACHED:  # Fresh memory costs more than a computed row, so only the rows in regular use get a line.
            lines = min(lines, 24 * n_centres + 2 * BATCH)
        if free_centres or (mode == CACHED and lines < min(n_sites, 2 * n_centres + BATCH)):
            mode = DIRECT
        lines = 0 if mode == DIRECT else min(n_sites, max(lines, n_centres + BATCH // 4))
        if lines * row_bytes > CACHE_LIMIT_BYTES:
            raise InputError(
                f"This metric needs {lines * row_bytes / 2**30:.1f} GiB for the costs of {n_centres} centres, and the "
                f"limit is {CACHE_LIMIT_BYTES >> 30} GiB. Use fewer clusters or rows, or a metric of the fast path."
            )
        reusable = earlier is not None and len(earlier.source.cache.site) == lines
        cache = earlier.source.cache if earlier and reusable else _new_cache(lines, n_sites, len(source.weights))
        self.source: Any = source._replace(mode=mode, cache=cache)
        self.scratch = new_scratch(self.source, n_centres)
        self.single = new_shortlist(1, layout.space.eligible)
        row_work = source.weights.size * (source.points.shape[1] + 8) * (1000 if isinstance(metric, Function) else 1)
        self.rows_per_call = max(1, WORK // row_work)
        self._batch = min(self.rows_per_call, BATCH if lines in (0, n_sites) else min(BATCH, lines - n_centres))

    def call(self, kernel: Callable[..., T], cover: Cover, *arguments: Any) -> T:
        """Run a kernel that does nothing when it lacks rows, supplying them until it has all."""
        while True:
            result = kernel(self.source, cover, self.scratch, *arguments)
            if not self.supply():
                return result

    def supply(self) -> bool:
        """Fill the rows that the last kernel wanted, and say whether there were any."""
        cache = self.source.cache
        if self.source.mode != SUPPLIED or not cache.counters[WANTED]:
            return False
        self._supply(cache, cache.wanted[: cache.counters[WANTED]])
        cache.counters[WANTED] = 0
        return True

    def batches(self, count: int) -> Iterator[slice]:
        """Cut a list of sites into the parts that one kernel call can take."""
        return (slice(start, start + self._batch) for start in range(0, count, self._batch))


def _new_cache(lines: int, n_sites: int, n_tiles: int) -> RowCache:
    return RowCache(
        np.full(n_sites if lines else 0, -1, np.int32),
        np.full(lines, -1, np.int32),
        np.zeros(lines, np.int64),
        aligned((lines, n_tiles, WIDTH), np.float32),
        aligned((lines, groups(n_tiles), WIDTH), np.float32),
        np.empty(lines, np.int32),
        np.zeros(3, np.int64),
    )
