"""The layout of rows whose distances only Python can give: a matrix, a library's metric or a function."""

import functools
from collections.abc import Callable

import numpy as np

from vnsframe import InputError, in_threads
from vnsframe_cluster.engine.compiler.decorators import clock
from vnsframe_cluster.engine.kernels import norms
from vnsframe_cluster.engine.kernels.source import SUPPLIED, RowCache, supply
from vnsframe_cluster.engine.landmarks import choose_landmarks, stand_in_coordinates
from vnsframe_cluster.engine.layout import (
    BLOCK,
    FILL_ADVICE,
    SINGLE_ROUNDING,
    WIDEST_DATA_RANGE,
    Layout,
    inverse_power_of_two,
    read_only,
)

WIDEST_COST_RANGE = 1e11
"""In a matrix, a cost beyond this multiple of the usual smallest one stands for infinity, and drowns the others."""
MIRRORED_AT_ONCE = 32
"""The pairs among the sites of one call are computed in both directions. Fewer waste less, and make more calls."""
SHORTEST_SHARE = 2e-4
"""The fewest seconds of work for which another thread is woken."""
FINEST_WEIGHT_GAP = 1e-6
"""As a share of all weight. A finer one needs a larger penalty, beside which the other costs lose their digits."""


class SuppliedLayout(Layout):
    """It takes its scale, and coordinates of a kind, from the costs to a few sites."""

    def __init__(
        self,
        costs: Callable[..., np.ndarray],
        weights: np.ndarray,
        eligible: np.ndarray,
        *,
        shared: bool,
        effort: int = 1,
        mirrored: bool = False,
        parallel: bool = False,
        squared: bool = False,
        matrix: np.ndarray | None = None,
        largest: float = 0.0,
        unreachable: bool = False,
    ) -> None:
        """`costs` gives [client, site] for some sites, and for all clients or some.

        If they are columns of a `matrix`, it is read directly. If they are `mirrored`, a cached row also serves as a
        column. If they are `parallel`, threads may each ask for those of some clients.
        """
        self._mirrored = mirrored
        self._widest = WIDEST_COST_RANGE if matrix is not None else WIDEST_DATA_RANGE ** (2 if squared else 1)
        self._costs, self._matrix, self.effort, self.keeps_every_row = costs, matrix, effort, matrix is None
        landmarks = choose_landmarks(np.flatnonzero(eligible))
        began, block = clock(), costs(landmarks)
        self._shares = parallel * (clock() - began) / block.size / SHORTEST_SHARE
        """How many threads one cost can keep busy."""
        finite = np.where(np.isfinite(block), block, 0.0)
        self._detail = np.median(np.where(finite > 0, finite, np.inf).min(axis=0))
        largest = max(largest, finite.max())
        self._check_range(largest)
        self.unit = 1 / inverse_power_of_two(largest)
        if unreachable and matrix is not None:
            # A client that no site reaches would draw every jump to itself.
            reachable = weights * (np.min(matrix, axis=1, where=eligible, initial=np.inf) < np.inf)
            weights = reachable if reachable.any() else weights
            self.penalty = penalty_for(weights)
        scaled = np.fmin(block / self.unit, 2.0)
        clients, sites = stand_in_coordinates(costs, landmarks, scaled, None if shared else len(eligible))
        super().__init__(SUPPLIED, norms.SQUARED, clients, sites, weights, eligible)

    def in_doubt(self, nearest: np.ndarray, second: np.ndarray) -> np.ndarray:
        return second - nearest <= 4 * SINGLE_ROUNDING * second + 1e-37

    def supply(self, cache: RowCache, sites: np.ndarray, threads: int) -> None:
        index = self.source.clients.rows
        # Each kind of array that reaches a kernel compiles it again, so writable ones arrive as read-only too.
        if self._matrix is not None:
            sites = np.sort(sites)
            supply(cache, index, sites, read_only(self._matrix), sites, 1 / self.unit)
            return
        step = max(1, min(BLOCK // self.n_clients, MIRRORED_AT_ONCE if self._mirrored else BLOCK))
        for start in range(0, len(sites), step):
            some = sites[start : start + step]
            if self._mirrored:
                block = self._with_mirror(cache, some, sites[start:], threads)
            else:
                block = np.ascontiguousarray(self._shared_out(some, None, threads))
            self._check_range(np.fmax.reduce(block, axis=None))
            supply(cache, index, some, read_only(block), np.arange(len(some), dtype=np.int32), 1 / self.unit)

    def _with_mirror(self, cache: RowCache, sites: np.ndarray, unfilled: np.ndarray, threads: int) -> np.ndarray:
        """A client whose own row is cached has its costs there already."""
        known, block = cache.line >= 0, np.empty((self.n_clients, len(sites)))
        known[unfilled] = False
        block[known] = cache.rows.reshape(len(cache.rows), -1)[np.ix_(cache.line[known], self._places[sites])]
        block[known] *= self.unit
        block[~known] = self._shared_out(sites, np.flatnonzero(~known), threads)
        return block

    def _shared_out(self, sites: np.ndarray, clients: np.ndarray | None, threads: int) -> np.ndarray:
        """The costs from these clients, or from all, on as many of the threads as they repay."""
        count = self.n_clients if clients is None else len(clients)
        if (threads := min(threads, count, int(count * len(sites) * self._shares))) < 2:
            return self._costs(sites, clients)
        parts = np.array_split(np.arange(count) if clients is None else clients, threads)
        return np.concatenate(in_threads(functools.partial(self._costs, sites), parts, threads))

    @functools.cached_property
    def _places(self) -> np.ndarray:
        """[client]: its place in a cached row."""
        return self.by_row(np.arange(self.source.weights.size).reshape(self.source.weights.shape))

    def _check_range(self, largest: float) -> None:
        if largest > self._widest * max(self._detail, 1.0):
            raise InputError(
                f"A cost of {largest:g} would drown the others, which go down to about {self._detail:g}. "
                + ("In a matrix, mark an unreachable pair with inf." if self._matrix is not None else FILL_ADVICE)
            )


def penalty_for(weights: np.ndarray) -> float:
    """A cost that makes reaching more weight worth more than all costs of up to 1 together."""
    distinct = np.unique(weights[weights > 0])
    gap = max(np.diff(distinct).min(initial=np.inf), FINEST_WEIGHT_GAP * weights.sum())
    return float(np.float32(min(4 * weights.sum() / min(distinct[0], gap), 1e30)))
