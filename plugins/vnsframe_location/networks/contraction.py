"""A smaller network with the same shortest paths, in which shortcuts stand for the nodes that are taken out."""

import numpy as np
from scipy.sparse import csr_array

from vnsframe_location.networks.roads import links_of, shortest_arcs

MOST_NEIGHBOURS = 5
"""A node with more stays, since it would need too many shortcuts."""
LEAST_SHARE = 0.02
"""A round that would take out a smaller share of the nodes is not made."""


def contracted(arcs: csr_array, needed: np.ndarray, enough: int = 1) -> tuple[csr_array, np.ndarray]:
    """The arcs between the nodes that stay, and those nodes in rising order. They include the needed ones.

    It ends early once there are few enough.
    """
    nodes, is_needed = np.arange(arcs.shape[0]), np.bincount(needed, minlength=arcs.shape[0]) > 0
    rng = np.random.default_rng(0)
    while len(nodes) > enough and (leaving := _leaving(arcs, ~is_needed[nodes], rng)).mean() > LEAST_SHARE:
        arcs, nodes = _bypassed(arcs, leaving), nodes[~leaving]
    return arcs, nodes


def _leaving(arcs: csr_array, may_leave: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """[node]: whether it has few neighbours, and goes before all of them. So no two that leave are neighbours."""
    links = links_of(arcs)
    degrees = np.diff(links.indptr)
    leaving = may_leave & (degrees <= MOST_NEIGHBOURS) & (degrees > 0)
    turns = np.where(leaving, degrees + rng.random(len(degrees)), np.inf)
    tails = np.repeat(np.arange(len(degrees)), degrees)
    leaving[tails[turns[links.indices] <= turns[tails]]] = False
    return leaving


def _bypassed(arcs: csr_array, leaving: np.ndarray) -> csr_array:
    """Without these nodes, and with a shortcut for each way through one of them."""
    tails, heads, lengths = np.repeat(np.arange(len(leaving)), np.diff(arcs.indptr)), arcs.indices, arcs.data
    entering = np.flatnonzero(leaving[heads])
    onward = arcs[heads[entering]]
    first = np.repeat(entering, np.diff(onward.indptr))
    kept, numbers = ~(leaving[tails] | leaving[heads]), np.cumsum(~leaving) - 1
    return shortest_arcs(
        numbers[-1] + 1,
        numbers[np.append(tails[kept], tails[first])],
        numbers[np.append(heads[kept], onward.indices)],
        np.append(lengths[kept], lengths[first] + onward.data),
    )
