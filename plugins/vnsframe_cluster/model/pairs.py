"""The pairs of a client and a site that lie within a radius, found without a table of all pairs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from vnsframe_cluster.model.metric import Norm

if TYPE_CHECKING:
    from vnsframe_cluster.model.space import Space

BLOCK = 2**18
"""So many costs are computed at once."""
GROUP = 64
"""So many nearby clients share one search of the tree. More make fewer calls, and more pairs that are too far."""
TREE_SITES, TREE_CLIENTS, TREE_AXES = 1000, 256, 6
"""A k-d tree of the sites pays from so many of them and so many clients, on up to so many axes."""
ORDERS = {"manhattan": 1, "chebyshev": np.inf}


class Pairs(NamedTuple):
    """The sites of client i are sites[starts[i] : starts[i + 1]], in any order, and likewise their costs."""

    starts: np.ndarray
    sites: np.ndarray
    costs: np.ndarray

    @classmethod
    def of_table(cls, kept: np.ndarray, costs: np.ndarray | None = None, sites: np.ndarray | None = None) -> Pairs:
        """The true cells of a table of clients by sites, or by these sites. Without costs, theirs are 0."""
        starts = np.append(0, np.cumsum(np.count_nonzero(kept, axis=1)))
        sites = np.arange(kept.shape[1], dtype=np.int32) if sites is None else sites
        listed = np.broadcast_to(sites, kept.shape)[kept]
        return cls(starts, listed, np.broadcast_to(0.0, len(listed)) if costs is None else costs[kept])

    @classmethod
    def stack(cls, parts: Sequence[Pairs]) -> Pairs:
        """The clients of each part in turn."""
        counts = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
        sites = np.concatenate([np.empty(0, np.int32), *(part.sites for part in parts)])
        return cls(np.cumsum(counts), sites, np.concatenate([[], *(part.costs for part in parts)]))

    def where(self, kept: np.ndarray) -> Pairs:
        """The same clients, with the pairs for which this is true."""
        places = np.flatnonzero(kept)
        return Pairs(np.searchsorted(places, self.starts), self.sites[places], self.costs[places])

    def of(self, clients: np.ndarray) -> Pairs:
        """These of its clients, in this order."""
        counts = np.diff(self.starts)[clients]
        starts = np.append(0, np.cumsum(counts))
        places = np.arange(starts[-1]) + np.repeat(self.starts[clients] - starts[:-1], counts)
        return Pairs(starts, self.sites[places], self.costs[places])

    def transposed(self, n_sites: int) -> Pairs:
        """The clients of each site, in rising order, at a cost of 0."""
        from scipy.sparse import csr_array

        arrays = np.ones(len(self.sites), bool), self.sites, self.starts.astype(np.int32)
        table = csr_array(arrays, shape=(len(self.starts) - 1, n_sites)).tocsc()
        return Pairs(table.indptr.astype(int), table.indices, np.broadcast_to(0.0, len(self.sites)))


def pairs_within(space: Space, radius: float, clients: np.ndarray) -> Pairs:
    """A tree only shortlists: the metric's own costs decide."""
    parts, order = [], []
    for members, sites in _blocks(space, radius, clients):
        costs = space.costs(sites, clients[members]) if len(sites) else np.empty((len(members), 0))
        parts.append(Pairs.of_table(costs <= min(radius, np.finfo(float).max), costs, sites))
        order.append(members)
    found, listed = Pairs.stack(parts), np.concatenate([np.empty(0, int), *order])
    return found if (np.diff(listed) > 0).all() else found.of(np.argsort(listed))


def shortest_costs(space: Space, clients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each client, the eligible site that is nearest to it, and its cost there."""
    nearest, least, sites = np.array(clients), np.zeros(len(clients)), space.candidates
    own_sites = space.shared and isinstance(space.metric, Norm)
    others = np.flatnonzero(~space.eligible[clients]) if own_sites else np.arange(len(clients))
    if len(others) >= TREE_CLIENTS and space._tree is not None:
        points, order = _points(space, clients[others])
        nearest[others] = sites[space._tree.query(points, p=order)[1]]
        for members in np.split(others, range(GROUP, len(others), GROUP)):
            least[members] = space.costs(nearest[members], clients[members]).diagonal()
        return nearest, least
    for members in _batches(others, len(sites)):
        costs = space.costs(sites, clients[members])
        nearest[members], least[members] = sites[costs.argmin(axis=1)], costs.min(axis=1)
    return nearest, least


def site_tree(space: Space) -> Any:
    """A k-d tree of the candidates' coordinates, or None where it would not pay."""
    metric = space.metric
    if not (space.has_coordinates and isinstance(metric, Norm) and len(space.candidates) >= TREE_SITES):
        return None
    if metric.coordinates(space.sites[space.candidates[:1]]).shape[1] > TREE_AXES:
        return None
    from scipy.spatial import KDTree

    return KDTree(metric.coordinates(space.sites[space.candidates]))


def _points(space: Space, clients: np.ndarray) -> tuple[np.ndarray, float]:
    """The clients in the tree's coordinates, and the order of its norm."""
    metric: Any = space.metric
    return np.nan_to_num(metric.coordinates(space.clients[clients])), ORDERS.get(metric.norm, 2)


def _batches(members: np.ndarray, n_sites: int) -> Iterator[np.ndarray]:
    step = max(8, BLOCK // max(n_sites, 1))
    return (members[start : start + step] for start in range(0, len(members), step))


def _blocks(space: Space, radius: float, clients: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Positions among the clients, each with the sites that may be within the radius of any of them."""
    sites = space.candidates
    if len(clients) < TREE_CLIENTS or space._tree is None:
        yield from ((members, sites) for members in _batches(np.arange(len(clients)), len(sites)))
        return
    from scipy.spatial import KDTree

    metric: Any = space.metric
    points, order = _points(space, clients)
    # An arc is longer than its chord, so its length serves too.
    length = (radius / metric.factor) ** (0.5 if metric.norm == "sqeuclidean" else 1)
    for members in _leaves(KDTree(points, GROUP).tree):
        middle = points[members].mean(axis=0)
        reach = (length + np.linalg.norm(points[members] - middle, order, axis=1).max()) * (1 + 1e-9)
        near = sites[space._tree.query_ball_point(middle, reach, p=order)]
        yield from ((some, near) for some in _batches(members, len(near)))


def _leaves(node: Any) -> Iterator[np.ndarray]:
    if hasattr(node, "idx"):
        yield node.idx
    else:
        yield from _leaves(node.less)
        yield from _leaves(node.greater)
