"""The caches of one solution, and how a draft gets a copy of them that it may change."""

from __future__ import annotations

import itertools

import numpy as np

from vnsframe_cluster.engine.blocks import READING, in_blocks
from vnsframe_cluster.engine.compiler.lanes import WIDTH
from vnsframe_cluster.engine.kernels.cover import Cover, assign_tiles, blank_cover, sync
from vnsframe_cluster.engine.kernels.hartigan import Clusters
from vnsframe_cluster.engine.kernels.source import DIRECT
from vnsframe_cluster.engine.layout import Charge, Layout
from vnsframe_cluster.engine.row_layout import CHOOSING, RowLayout
from vnsframe_cluster.engine.workspace import Workspace

_serials = itertools.count(1)


class State:
    """A cover and, for free centres, their clusters. Once a solution holds it, nothing changes it.

    When a state is discarded its cover is kept. The next copy then only has to undo the tiles in which that cover
    differs, so an iteration costs what it changes, however many clients there are.
    """

    __slots__ = ("charge", "clusters", "cover", "layout", "settled_by", "threads")

    def __init__(self, layout: Layout, charge: Charge, cover: Cover, threads: int) -> None:
        self.layout, self.charge, self.cover, self.threads = layout, charge, cover, threads
        self.clusters: Clusters | None = None
        self.settled_by: object = None
        """The descent for which the cover's marks of settled centres hold."""
        cover.serial[0] = next(_serials)

    def __del__(self) -> None:
        self.layout.spares.append(self.cover)

    @property
    def workspace(self) -> Workspace:
        """The calling thread's."""
        return Workspace.of(self.layout, len(self.cover.centres), self.charge, bool(self.cover.centres[0] < 0))

    def copy(self) -> State:
        try:
            spare = self.layout.spares.pop()
        except IndexError:
            spare = None
        if spare is not None and spare.places.shape == self.cover.places.shape:
            sync(spare, self.cover)
        else:
            spare = Cover(*[array.copy() for array in self.cover])
        state = State(self.layout, self.charge, spare, self.threads)
        state.clusters = self.clusters and Clusters(*[array.copy() for array in self.clusters])
        state.settled_by = self.settled_by
        return state


def assigned_state(
    layout: Layout, charge: Charge, sites: np.ndarray, places: np.ndarray, n_fixed: int, threads: int
) -> State:
    """Every client at its two nearest centres, which stand at these places. Free centres have the site -1."""
    key = (layout, len(sites), charge, bool(sites[0] < 0))
    source = Workspace.of(*key).source
    cover, n_tiles = blank_cover(source, sites, n_fixed), len(source.weights)
    state = State(layout, charge, cover, threads)

    def fill(start: int, stop: int) -> np.ndarray:
        own = cover._replace(loss=np.zeros_like(cover.loss), slack=cover.slack.copy(), cost=np.zeros(1))
        Workspace.of(*key).call(assign_tiles, own, places, start, stop)
        return own.loss

    if isinstance(layout, RowLayout):
        layout.assign(source, cover, places, threads)
    elif source.mode == DIRECT:
        work = WIDTH * (source.points.shape[1] + CHOOSING) * (len(sites) / 4 + READING)
        cover.loss[:] += sum(in_blocks(fill, n_tiles, work, threads))
        cover.cost[0] = cover.tile_cost.sum()
    else:
        state.workspace.threads = threads
        state.workspace.call(assign_tiles, cover, places, 0, n_tiles)
    return state
