"""The caches of one solution, and how a draft gets a copy of them that it may change."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from vnsframe_cluster.engine.kernels.cover import Cover, assign_tiles, blank_cover, sync
from vnsframe_cluster.engine.kernels.hartigan import Clusters
from vnsframe_cluster.engine.kernels.source import DIRECT
from vnsframe_cluster.engine.layout import Charge, Layout
from vnsframe_cluster.engine.workspace import WORK, Workspace

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

FEWEST_TILES_IN_A_BLOCK = 64
"""Fewer would spend more on the call than on the tiles."""

_serials = itertools.count(1)


class State:
    """A cover and, for free centres, their clusters. Once a solution holds it, nothing changes it.

    When a state is discarded its cover is kept. The next copy then only has to undo the tiles in which that cover
    differs, so an iteration costs what it changes, however many clients there are.
    """

    __slots__ = ("charge", "clusters", "cover", "layout", "settled_by")

    def __init__(
        self, layout: Layout, charge: Charge, cover: Cover, clusters: Clusters | None = None, settled_by: object = None
    ) -> None:
        self.layout, self.charge, self.cover, self.clusters = layout, charge, cover, clusters
        self.settled_by = settled_by
        """The descent for which the cover's marks of settled centres hold."""
        cover.serial[0] = next(_serials)

    def __del__(self) -> None:
        self.layout.spares.append(self.cover)

    @property
    def workspace(self) -> Workspace:
        """The calling thread's."""
        return Workspace.of(self.layout, len(self.cover.centres), self.charge, self.clusters is not None)

    def copy(self) -> State:
        try:
            spare = self.layout.spares.pop()
        except IndexError:
            spare = None
        if spare is not None and spare.places.shape == self.cover.places.shape:
            sync(spare, self.cover)
        else:
            spare = Cover(*[array.copy() for array in self.cover])
        clusters = self.clusters and Clusters(*[array.copy() for array in self.clusters])
        return State(self.layout, self.charge, spare, clusters, self.settled_by)


def assigned_cover(
    layout: Layout, charge: Charge, sites: np.ndarray, places: np.ndarray, n_fixed: int, mapper: Mapper = map
) -> Cover:
    """Every client at its two nearest centres, which stand at these places. Free centres have the site -1.

    The tiles are filled in blocks that depend on the data alone, which the mapper may share between threads.
    """
    key = (layout, len(sites), charge, bool(sites[0] < 0))
    source = Workspace.of(*key).source
    cover, n_tiles = blank_cover(source, sites, n_fixed), len(source.weights)
    cover.serial[0] = next(_serials)
    step = (
        max(FEWEST_TILES_IN_A_BLOCK, WORK // (len(sites) * source.clients.columns[0].size))
        if source.mode == DIRECT
        else n_tiles
    )
    if step >= n_tiles:
        Workspace.of(*key).call(assign_tiles, cover, places, 0, n_tiles)
        return cover

    def fill(start: int) -> np.ndarray:
        own = cover._replace(loss=np.zeros_like(cover.loss), slack=cover.slack.copy(), cost=np.zeros(1))
        Workspace.of(*key).call(assign_tiles, own, places, start, min(start + step, n_tiles))
        return own.loss

    for loss in list(mapper(fill, range(0, n_tiles, step))):
        cover.loss[:] += loss
    Workspace.of(*key).call(assign_tiles, cover, places, 0, 0)  # Adds up the cost.
    return cover
