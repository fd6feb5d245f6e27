"""One thread's way into the kernels: a source with its own row cache, and scratch space."""

import weakref
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from vnsframe import InputError
from vnsframe_cluster.engine.compiler.lanes import WIDTH
from vnsframe_cluster.engine.kernels import draws
from vnsframe_cluster.engine.kernels.cover import Cover, new_scratch
from vnsframe_cluster.engine.kernels.neighbours import new_shortlist
from vnsframe_cluster.engine.kernels.source import CACHED, DIRECT, STREAMED, WANTED, RowCache
from vnsframe_cluster.engine.kernels.tiles import aligned, groups
from vnsframe_cluster.engine.layout import Charge, Layout

T = TypeVar("T")

CACHE_BYTES = 2**28
"""The row cache of one thread. It grows past this only to hold the centres' own rows."""
CACHE_LIMIT_BYTES = 2**32
BATCH = 256
"""The most sites that a kernel is given at once."""
WORK = 2**26
"""About how many coordinates a kernel may go through in one call, which keeps deadlines and Ctrl-C prompt."""
KEPT_WORKSPACES = 4
"""For so many numbers of centres, or charges, in each thread."""


class Workspace:
    """What the cache holds never changes a result, so it outlives runs and is shared by all that one thread makes."""

    def __init__(self, layout: Layout, n_centres: int, charge: Charge, free_centres: bool) -> None:
        self._layout = weakref.proxy(layout)  # The layout holds this, and a cycle would keep both alive.
        source, n_sites = layout.source, len(layout.source.points)
        mode, lines = _plan_cache(layout, n_centres, free_centres)
        cache = getattr(layout.local, "cache", None)
        if cache is None or len(cache.site) < lines:
            cache = layout.local.cache = _new_cache(lines, n_sites, len(source.weights))
            layout.local.workspaces = {}
        self.source: Any = source._replace(
            mode=mode, cache=cache, square=charge.square, cap=charge.cap, threshold=charge.threshold
        )
        self.scratch = new_scratch(self.source, n_centres)
        self.single = new_shortlist(1, layout.eligible)
        self.rows_per_call = max(1, WORK // (source.weights.size * (source.points.shape[1] + 8) * layout.effort))
        self.room = BATCH if lines in (0, n_sites) else min(BATCH, lines - n_centres * (mode != STREAMED))
        """The most sites whose rows can be held at once."""
        self.batch = min(
            self.room, WIDTH * -(-self.rows_per_call // 4) if mode in (CACHED, STREAMED) else self.rows_per_call
        )
        self.threads = 1
        """How many may compute rows."""

    @classmethod
    def of(cls, layout: Layout, n_centres: int, charge: Charge, free_centres: bool) -> "Workspace":
        """The calling thread's."""
        key = (n_centres, charge, free_centres)
        try:
            return layout.local.workspaces[key]
        except (AttributeError, KeyError):
            made = cls(layout, *key)
        if len(layout.local.workspaces) >= KEPT_WORKSPACES:
            layout.local.workspaces.clear()
        return layout.local.workspaces.setdefault(key, made)

    def call(self, kernel: Callable[..., T], cover: Cover, *arguments: Any) -> T:
        """Run a kernel that does nothing when it lacks rows, supplying them until it has all."""
        while True:
            result = kernel(self.source, cover, self.scratch, *arguments)
            if not self.supply():
                return result

    def savings(self, cover: Cover, sites: np.ndarray, expired: Callable[[], bool] = bool) -> np.ndarray:
        """What opening each site would take off the cover's nearest costs."""
        found = np.zeros(len(sites))
        for part in self.batches(len(sites), expired):
            self.call(draws.savings, cover, sites[part], found[part])
        return found

    def draw(self, cover: Cover, uniforms: np.ndarray) -> np.ndarray:
        """The sites of clients that are drawn in proportion to their weighted costs."""
        sites = np.empty(len(uniforms), np.int32)
        self.call(draws.draw_sites, cover, self.single, uniforms, sites)
        return sites

    def supply(self) -> bool:
        """Fill the rows that the last kernel wanted, and say whether there were any."""
        cache = self.source.cache
        if not cache.counters[WANTED]:
            return False
        wanted, cache.counters[WANTED] = cache.wanted[: cache.counters[WANTED]], 0
        try:
            self._layout.supply(cache, wanted, self.threads)
        except BaseException:  # A metric's error or Ctrl-C must not leave unfilled lines for a later run.
            cache.site[cache.line[wanted]] = -1
            cache.line[wanted] = -1
            raise
        return True

    def batches(self, count: int, expired: Callable[[], bool] = bool) -> Iterator[slice]:
        """Cut a list of sites into the parts that one kernel call can take. After the first, they end on expiry."""
        for start in range(0, count, self.batch):
            if start and expired():
                return
            yield slice(start, start + self.batch)


def _plan_cache(layout: Layout, n_centres: int, free_centres: bool) -> tuple[int, int]:
    """The mode of the source, and how many rows its cache must hold."""
    n_sites, row_bytes = len(layout.source.points), layout.source.weights.size * 4
    mode, lines = layout.source.mode, min(n_sites, CACHE_BYTES // row_bytes)
    if mode == STREAMED:
        return mode, min(n_sites, 2 * WIDTH, max(8, lines // 4))
    if not layout.keeps_every_row:
        # Touching fresh memory costs more than such a row does, so there are lines only for rows in regular use.
        lines = min(lines, max(24 * n_centres + 2 * BATCH, CACHE_BYTES // 8 // row_bytes))
    if free_centres or mode == DIRECT or (mode == CACHED and lines < min(n_sites, 2 * n_centres + BATCH)):
        return DIRECT, 0
    lines = min(n_sites, max(lines, n_centres + BATCH // 4))
    if lines * row_bytes > CACHE_LIMIT_BYTES:
        raise InputError(
            f"This metric needs {lines * row_bytes / 2**30:.1f} GiB for the costs of {n_centres} centres, and the "
            f"limit is {CACHE_LIMIT_BYTES >> 30} GiB. Use fewer clusters or rows, or a metric of the fast path."
        )
    return mode, lines


def _new_cache(lines: int, n_sites: int, n_tiles: int) -> RowCache:
    return RowCache(
        np.full(n_sites if lines else 0, -1, np.int32),
        np.full(lines, -1, np.int32),
        np.zeros(lines, np.int64),
        aligned((lines, n_tiles, WIDTH), np.float32),
        aligned((lines, groups(n_tiles), WIDTH), np.float32),
        np.empty(lines, np.int32),
        np.zeros(3, np.int64),
        aligned((WIDTH, WIDTH), np.float32),
    )
