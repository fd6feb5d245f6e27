"""Dijkstra's search, which goes no further at each node than a limit."""

from typing import Any, NamedTuple

import numpy as np

from vnsframe_cluster import Pairs, bundle, inline, kernel, routine

UNSEEN = 2**62
"""Above every key, whether keys are whole numbers or lengths."""
JUNCTION, DEAD_END = -1, -2


@bundle
class Arcs(NamedTuple):
    """A graph in compressed rows."""

    starts: np.ndarray
    ends: np.ndarray
    lengths: np.ndarray
    onward: np.ndarray
    """[arc]: the only arc that continues it, or else JUNCTION or DEAD_END. Only junctions wait in the heap."""


@bundle
class Frontier(NamedTuple):
    """The working space of one thread."""

    keys: np.ndarray
    """[node]: how far it is, or UNSEEN."""
    reached: np.ndarray
    heap_keys: np.ndarray
    heap_nodes: np.ndarray


@inline
def push(frontier: Frontier, size: int, key: Any, node: int) -> int:
    """Returns the heap's new size."""
    keys, nodes, one = frontier.heap_keys, frontier.heap_nodes, np.uint64(1)
    place = np.uint64(size + 1)
    while place > one and keys[place >> one] > key:
        keys[place], nodes[place] = keys[place >> one], nodes[place >> one]
        place = place >> one
    keys[place], nodes[place] = key, node
    return size + 1


@inline
def pop(frontier: Frontier, size: int) -> tuple[Any, int]:
    """The least key and its node. The heap is then one shorter."""
    keys, nodes, one, last = frontier.heap_keys, frontier.heap_nodes, np.uint64(1), np.uint64(size)
    least, place = (keys[one], nodes[one]), one
    while place + place < last:
        child = place + place
        child += np.uint64(keys[child + one] < keys[child])
        if keys[child] >= keys[last]:
            break
        keys[place], nodes[place], place = keys[child], nodes[child], child
    keys[place], nodes[place] = keys[last], nodes[last]
    return least


@routine
def spread(arcs: Arcs, frontier: Frontier, source: int, start: Any, limits: np.ndarray) -> int:
    """Find the nodes whose keys, from `start` at the source, are below their limits all the way there.

    Returns how many it has listed as `reached`. The caller reads each one's key with `take`.
    """
    keys, reached = frontier.keys, frontier.reached
    if start >= limits[source]:
        return 0
    keys[source], reached[0], count, size = start, source, 1, push(frontier, 0, start, source)
    while size:
        key, junction = pop(frontier, size)
        size -= 1
        if key > keys[junction]:
            continue
        for first in range(arcs.starts[junction], arcs.starts[junction + 1]):
            arc, further = np.int32(first), key
            while arc >= 0:
                node = arcs.ends[np.uint32(arc)]
                further += arcs.lengths[np.uint32(arc)]
                if further >= min(keys[node], limits[node]):
                    break
                reached[count] = node
                count += keys[node] == UNSEEN
                keys[node], arc = further, arcs.onward[np.uint32(arc)]
                if arc == JUNCTION:
                    size = push(frontier, size, further, node)
    return count


@inline
def take(frontier: Frontier, place: int) -> tuple[int, Any]:
    """A node that was reached and its key, which is cleared for the next search."""
    node = frontier.reached[place]
    key, frontier.keys[node] = frontier.keys[node], UNSEEN
    return node, key


@bundle
class Lists(NamedTuple):
    """Some sites for each row, in compressed form."""

    starts: np.ndarray
    sites: np.ndarray


@kernel
def list_near(arcs: Arcs, frontier: Frontier, sources: np.ndarray, limits: np.ndarray, at: Lists, near: Pairs) -> int:
    """List the sites within the limits of each source. It stops while there is room, and returns how far it got."""
    filled, work = 0, 0
    for row, source in enumerate(sources):
        if max(filled, work) + len(at.sites) > len(near.costs):
            return row
        count = spread(arcs, frontier, source, 0.0, limits)
        for place in range(count):
            node, key = take(frontier, place)
            for entry in range(at.starts[node], at.starts[node + 1]):
                near.sites[filled], near.costs[filled] = at.sites[entry], key
                filled += 1
        near.starts[row + 1], work = filled, work + count
    return len(sources)
