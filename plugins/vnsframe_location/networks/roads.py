"""A road network as arrays, whatever it was read from."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np
from scipy.sparse import csgraph, csr_array

from vnsframe import InputError

if TYPE_CHECKING:
    from vnsframe_cluster import Table

WGS_84 = "EPSG:4326"


@attrs.frozen(eq=False, slots=False, kw_only=True, repr=False)
class Roads:
    """Nodes, numbered from 0, and the shortest arc from each to each of its neighbours."""

    names: np.ndarray
    """[node]: text."""
    arcs: csr_array
    """[from, to]: lengths. A zero that is stored is an arc. A road that runs both ways is two arcs."""
    length: str | None = None
    """What the source calls the lengths."""
    coordinates: np.ndarray | None = None
    """[node]: x and y, or longitude and latitude; NaN where they are unknown."""
    crs: str | None = None
    geographic: bool = False
    """Whether the coordinates are degrees."""
    table: Table | None = None
    """[node]: what else the source says of it."""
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
        return attrs.evolve(kept, notes=(*self.notes, note))

    def from_degrees(self, points: np.ndarray) -> np.ndarray:
        """Longitudes and latitudes in its own system."""
        transformer = _pyproj(str(self.crs)).Transformer.from_crs(WGS_84, self.crs, always_xy=True)
        return np.column_stack(transformer.transform(*points.T))


def is_geographic(crs: str) -> bool:
    if crs.upper() == WGS_84:
        return True
    pyproj = _pyproj(crs)
    try:
        return pyproj.CRS(crs).is_geographic
    except pyproj.exceptions.CRSError:
        raise InputError(f"'{crs:.80}' is not a known system of coordinates, such as EPSG:4326.") from None


def _pyproj(crs: str) -> Any:
    try:
        import pyproj
    except ImportError:
        raise InputError(f"Coordinates in '{crs:.80}' need the GIS extra: pip install 'vnsframe[gis]'.") from None
    return pyproj


def shortest_arcs(n_nodes: int, tails: np.ndarray, heads: np.ndarray, lengths: np.ndarray) -> csr_array:
    """Of parallel arcs the shortest counts. Loops, and closed roads of infinite length, are dropped."""
    kept = np.flatnonzero((tails != heads) & (lengths < np.inf))
    kept = kept[np.argsort(lengths[kept])]
    kept = kept[np.unique(tails[kept].astype(np.int64) * n_nodes + heads[kept], return_index=True)[1]]
    ends = tails[kept].astype(np.int32), heads[kept].astype(np.int32)
    return csr_array((lengths[kept].astype(float), ends), shape=(n_nodes, n_nodes))


def links_of(arcs: csr_array) -> csr_array:
    """[node, node]: whether an arc joins them in either direction."""
    pattern = csr_array((np.ones(arcs.nnz, bool), arcs.indices, arcs.indptr), shape=arcs.shape)
    return csr_array(pattern + pattern.T)
