"""One thread's way into the kernels: a source with its own row cache, and scratch space."""

import weakref
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from vnsframe import InputError, Run
from vnsframe_cluster.kernels.cover import Cover, new_scratch
from vnsframe_cluster.kernels.lanes import WIDTH
from vnsframe_cluster.kernels.neighbours import new_shortlist
from vnsframe_cluster.kernels.source import CACHED, DIRECT, SUPPLIED, WANTED, RowCache
from vnsframe_cluster.kernels.tiles import aligned, groups
from vnsframe_cluster.layout import Layout
from vnsframe_cluster.metrics import Function, Norm, Precomputed

T = TypeVar("T")

CACHE_BYTES = 2**28
"""The row cache of one thread. It grows past this only to hold the centres' own rows."""
CACHE_LIMIT_BYTES = 2**32
BATCH = 256
"""The most sites that a kernel is given at once."""
WORK = 2**26
"""About how many coordinates a kernel may go through in one call, which keeps deadlines and Ctrl-C prompt."""


class Workspace:
    """What the cache holds never changes a result, so it outlives runs and is shared by all that one thread makes."""

    def __init__(self, layout: Layout, n_centres: int, free_centres: bool, earlier: "Workspace | None") -> None:
        self.n_centres = n_centres
        self._layout = weakref.proxy(layout)  # The layout holds this, and a cycle would keep both alive.
        source, metric = layout.source, layout.space.metric
        n_sites, row_bytes = len(source.points), source.weights.size * 4
        mode, lines = source.mode, min(n_sites, CACHE_BYTES // row_bytes)
        if isinstance(metric, Norm | Precomputed):
            # Touching fresh memory costs more than such a row does, so there are lines only for rows in regular use.
            lines = min(lines, max(24 * n_centres + 2 * BATCH, CACHE_BYTES // 8 // row_bytes))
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
        wanted, cache.counters[WANTED] = cache.wanted[: cache.counters[WANTED]], 0
        try:
            self._layout.supply(cache, wanted)
        except BaseException:  # A metric's error or Ctrl-C must not leave unfilled lines for a later run.
            cache.site[cache.line[wanted]] = -1
            cache.line[wanted] = -1
            raise
        return True

    def batches(self, count: int, run: Run[Any] | None = None) -> Iterator[slice]:
        """Cut a list of sites into the parts that one kernel call can take. They end early if the run expires."""
        for start in range(0, count, self._batch):
            if run is not None and run.expired:
                return
            yield slice(start, start + self._batch)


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
