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
TREE_SITES, TREE_AXES = 1000, 6
"""A k-d tree of the sites pays from so many of them, on up to so many axes."""
ORDERS = {"manhattan": 1, "chebyshev": np.inf}


class Pairs(NamedTuple):
    """The sites of client i are sites[starts[i] : starts[i + 1]], in any order, and likewise their costs."""

    starts: np.ndarray
    sites: np.ndarray
    costs: np.ndarray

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


def pairs_within(space: Space, radius: float, clients: np.ndarray) -> Pairs:
    """A tree only shortlists: the metric's own costs decide."""
    parts, order = [], []
    for members, sites in _blocks(space, radius, clients):
        costs = space.costs(sites, clients[members]) if len(sites) else np.empty((len(members), 0))
        places = np.flatnonzero(costs <= min(radius, np.finfo(float).max))
        starts = np.searchsorted(places, np.arange(len(members) + 1) * len(sites))
        parts.append(Pairs(starts, np.tile(sites, len(members))[places], costs.ravel()[places]))
        order.append(members)
    found, listed = Pairs.stack(parts), np.concatenate([np.empty(0, int), *order])
    return found if (np.diff(listed) > 0).all() else found.of(np.argsort(listed))


def shortest_costs(space: Space, clients: np.ndarray) -> np.ndarray:
    """Each client's cost at the eligible site that is nearest to it."""
    least, sites = np.zeros(len(clients)), space.candidates
    own_sites = space.shared and isinstance(space.metric, Norm)
    others = np.flatnonzero(~space.eligible[clients]) if own_sites else np.arange(len(clients))
    if space._tree is not None and len(others):
        metric: Any = space.metric
        points = metric.coordinates(space.clients[clients[others]])
        nearest = sites[space._tree.query(np.nan_to_num(points), p=ORDERS.get(metric.norm, 2))[1]]
        for start in range(0, len(others), GROUP):
            some = slice(start, start + GROUP)
            least[others[some]] = space.costs(nearest[some], clients[others[some]]).diagonal()
        return least
    for members in _batches(others, len(sites)):
        least[members] = space.costs(sites, clients[members]).min(axis=1)
    return least


def site_tree(space: Space) -> Any:
    """A k-d tree of the candidates' coordinates, or None where it would not pay."""
    metric = space.metric
    if not (space.has_coordinates and isinstance(metric, Norm) and len(space.candidates) >= TREE_SITES):
        return None
    if metric.coordinates(space.sites[space.candidates[:1]]).shape[1] > TREE_AXES:
        return None
    from scipy.spatial import KDTree

    return KDTree(metric.coordinates(space.sites[space.candidates]))


def _batches(members: np.ndarray, n_sites: int) -> Iterator[np.ndarray]:
    step = max(8, BLOCK // max(n_sites, 1))
    return (members[start : start + step] for start in range(0, len(members), step))


def _blocks(space: Space, radius: float, clients: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Positions among the clients, each with the sites that may be within the radius of any of them."""
    sites = space.candidates
    if len(clients) < 4 * GROUP or space._tree is None:
        yield from ((members, sites) for members in _batches(np.arange(len(clients)), len(sites)))
        return
    from scipy.spatial import KDTree

    metric: Any = space.metric
    points, order = np.nan_to_num(metric.coordinates(space.clients[clients])), ORDERS.get(metric.norm, 2)
    length = (radius / metric.factor) ** (
        0.5 if metric.norm == "sqeuclidean" else 1
    )  # An arc is longer than its chord.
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
