"""A road network as arrays, whatever it was read from."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np
from scipy.sparse import csgraph, csr_array

from vnsframe_location.gis.systems import DEGREES, as_system, is_projected

if TYPE_CHECKING:
    from vnsframe_cluster import Table


@attrs.frozen(eq=False, slots=False, kw_only=True, repr=False)
class Roads:
    """Nodes, numbered from 0, and the shortest arc from each to each of its neighbours."""

    names: np.ndarray
    """[node]: text."""
    arcs: csr_array
    """[from, to]: lengths. A zero that is stored is an arc. A road that runs both ways is two arcs."""
    length: str | None = None
    """What the source calls the lengths."""
    unit: str = ""
    """That of the lengths, if the format says it."""
    coordinates: np.ndarray | None = None
    """[node]: x and y, or longitude and latitude; NaN where they are unknown."""
    crs: str | None = None
    table: Table | None = None
    """[node]: what else the source says of it."""
    dropped: Any = ()
    """The names of the nodes outside the largest part, if only that is kept."""
    notes: tuple[str, ...] = ()
    """How it was read, in sentences."""
    cautions: tuple[str, ...] = ()
    """What its user may not have meant."""

    def __len__(self) -> int:
        return len(self.names)

    @functools.cached_property
    def edges(self) -> np.ndarray:
        """[edge]: its two nodes. Each pair is listed once."""
        links = links_of(self.arcs).tocoo()
        return np.column_stack([links.row, links.col])[links.row < links.col]

    @functools.cached_property
    def parts(self) -> np.ndarray:
        """[node]: its part, in which every node reaches every other. They are numbered from the largest."""
        labels = csgraph.connected_components(self.arcs, connection="strong")[1]
        return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]

    def directed_arcs(self, outward: bool) -> csr_array:
        """In the direction from a client to its site, where trips run `outward` from the site or else towards it."""
        return csr_array(self.arcs.T) if outward else self.arcs

    def cut_off(self, outward: bool) -> np.ndarray:
        """[node]: whether no site in the largest part could serve it."""
        arcs, start = self.directed_arcs(outward).T, self.parts.argmin()
        served = csgraph.breadth_first_order(arcs, start, return_predecessors=False)
        return np.bincount(served, minlength=len(self)) == 0

    def take(self, nodes: np.ndarray) -> Self:
        """The network between these nodes, in this order."""
        return attrs.evolve(
            self,
            names=self.names[nodes],
            arcs=self.arcs[nodes][:, nodes],
            coordinates=None if self.coordinates is None else self.coordinates[nodes],
            table=None if self.table is None else self.table.take(nodes),
        )

    def largest_part(self) -> Self:
        kept = self.take(np.flatnonzero(self.parts == 0))
        note = f"Kept the largest part, which has {len(kept):,} of the {len(self):,} nodes."
        return attrs.evolve(kept, dropped=self.names[self.parts > 0], notes=(*self.notes, note))

    @functools.cached_property
    def system(self) -> Any:
        """Its `crs`, as `transformed` takes it."""
        return None if self.crs is None else DEGREES if self.crs.upper() == DEGREES else as_system(self.crs)

    @property
    def geographic(self) -> bool:
        """Whether the coordinates are degrees."""
        return self.coordinates is not None and self.crs is not None and not is_projected(self.system)


def shortest_arcs(n_nodes: int, tails: np.ndarray, heads: np.ndarray, lengths: np.ndarray) -> csr_array:
    """Of parallel arcs the shortest counts. Loops, and closed roads of infinite length, are dropped."""
    kept = np.flatnonzero((tails != heads) & (lengths < np.inf))
    pairs = tails[kept].astype(np.int64) * n_nodes + heads[kept]
    order = np.argsort(pairs, kind="stable")
    firsts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
    least, kept = np.minimum.reduceat(lengths[kept[order]].astype(float), firsts), kept[order[firsts]]
    return csr_array((least, (tails[kept].astype(np.int32), heads[kept].astype(np.int32))), shape=(n_nodes, n_nodes))


def links_of(arcs: csr_array) -> csr_array:
    """[node, node]: whether an arc joins them in either direction."""
    pattern = csr_array((np.ones(arcs.nnz, bool), arcs.indices, arcs.indptr), shape=arcs.shape)
    return csr_array(pattern + pattern.T)
