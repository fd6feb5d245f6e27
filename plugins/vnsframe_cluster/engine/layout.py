"""Clients and sites laid out for the kernels: scaled, sorted into tiles, and given a way to their costs."""

import math
import threading
from abc import ABC, abstractmethod
from collections import deque
from typing import Any, NamedTuple

import numpy as np

from vnsframe_cluster.engine.kernels import norms
from vnsframe_cluster.engine.kernels.cover import Cover
from vnsframe_cluster.engine.kernels.mixed import Rule
from vnsframe_cluster.engine.kernels.source import STREAMED, Cells, RowCache, Source
from vnsframe_cluster.engine.kernels.tiles import build_tiles

BLOCK = 2**22
"""How many exact costs are computed at a time."""
SPARE_COVERS = 4
"""How many discarded covers are kept for reuse. An iteration discards two."""
WIDEST_DATA_RANGE = 1e15
"""Beyond this multiple of the usual gap between rows, that gap is lost in rounding."""
FILL_ADVICE = "If it stands for a missing value, make it NaN."
SINGLE_ROUNDING = float(np.finfo(np.float32).eps)


class Charge(NamedTuple):
    """What a distance costs, in the terms of `kernels.source.charged`."""

    square: bool
    cap: float
    threshold: float
    unit: float
    """The kernels' costs times this are the caller's."""


class Layout(ABC):
    """The kernels' distances times `unit` are the caller's. Scaling by powers of two keeps integers exact."""

    unit: float
    extent = 1.0
    """The largest number that a cost is computed from."""
    penalty = math.inf
    """What a client costs that no centre reaches. It outweighs any saving on the others."""
    effort = 1
    """How many times longer a coordinate takes than in a kernel."""
    keeps_every_row = False
    """Whether a row of costs is so dear that it should stay in the cache, even if it is seldom used."""

    def __init__(
        self,
        mode: int,
        norm: int,
        clients: np.ndarray,
        sites: np.ndarray,
        weights: np.ndarray,
        eligible: np.ndarray,
        threads: int = 1,
    ) -> None:
        shared, tiles = sites is clients, build_tiles(clients, np.arange(len(clients), dtype=np.int32), threads)
        site_tiles = tiles if shared else build_tiles(sites, np.flatnonzero(eligible), threads)
        tiled = np.zeros(tiles.rows.shape)
        tiled.ravel()[: len(weights)] = weights if mode == STREAMED else weights[tiles.rows.ravel()[: len(weights)]]
        none = np.empty(0, clients.dtype)
        cells = Cells(none.reshape(0, 0, 0), none.reshape(0, 0), Rule(none, none, math.nan))
        rest: Any = None, False, math.inf, math.inf  # A workspace has the cache and the charge.
        self.source = Source(mode, norm, shared, tiles, tiled, site_tiles, sites, sites, cells, *rest)
        self.n_clients, self.eligible = len(clients), eligible.copy()
        self.local = threading.local()
        """Each thread's working space."""
        self.spares: deque[Cover] = deque(maxlen=SPARE_COVERS)

    def charge(self, square: bool = False, cap: float = math.inf, threshold: float = math.inf) -> Charge:
        """The charge for a cap or a threshold on the caller's distances."""
        if threshold < math.inf:
            return Charge(False, 1.0, min(threshold / self.unit, 1e30), 1.0)
        power = 2 if square else 1
        ceiling = min(cap / self.unit, 1e15) ** power if cap < math.inf else self.penalty
        return Charge(square, ceiling, math.inf, self.unit**power)

    def by_row(self, tiled: np.ndarray) -> np.ndarray:
        """Values by tile and lane, in the order of the caller's rows."""
        values = np.empty(self.n_clients + 1, tiled.dtype)
        values[self.source.clients.rows] = tiled
        return values[:-1]

    @abstractmethod
    def in_doubt(self, nearest: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Where rounding could have put the kernels' two least distances in the wrong order."""

    @abstractmethod
    def supply(self, cache: RowCache, sites: np.ndarray, threads: int) -> None:
        """Fill the lines of these sites, which a kernel has left for Python."""


def in_doubt(nearest: np.ndarray, second: np.ndarray, norm: int, axes: int, rounding: float) -> np.ndarray:
    """`Layout.in_doubt` for distances between coordinates that are each off by up to so much."""
    if norm == norms.SQUARED:
        nearest, second = np.sqrt(nearest), np.sqrt(second)
    reach = axes if norm == norms.MANHATTAN else math.sqrt(axes)
    error = 4 * reach * rounding + (axes + 8) * SINGLE_ROUNDING * second
    if norm == norms.ARC:  # Near the far side of a sphere, a small error in the chord is a large one in the arc.
        return (second - nearest <= 8 * error) | (second > 2.5)
    return second - nearest <= 2 * error


def inverse_power_of_two(value: float) -> float:
    return 2.0 ** -max(math.frexp(value)[1], -500)


def read_only(array: np.ndarray) -> np.ndarray:
    """A view through which the array cannot be changed."""
    view = array.view()
    view.flags.writeable = False
    return view
