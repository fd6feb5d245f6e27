"""The cheapest way to keep every load within its limits, if a client may be split: successive shortest paths.

The graph has a node for each cluster. Its edge from one cluster to another is a heap of the clients that could make
that move, by what a unit of their demand would add to the cost. A last node, the hub, lends out the room between
each cluster's limits. Prices keep every edge's length from being negative, and old ones make a warm start.
"""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import inline, kernel, routine
from vnsframe_cluster.engine.kernels.pairing import Pool, pop, push, wide

FINISHED, PAUSED, POOL_IS_FULL = range(3)


@bundle
class Network(NamedTuple):
    near: np.ndarray
    """[client, choice]: a cluster, or -1."""
    costs: np.ndarray
    flow: np.ndarray
    """[client, choice]: how much of the demand goes there."""
    demand: np.ndarray
    low: np.ndarray
    high: np.ndarray
    target: np.ndarray
    """[cluster]: the load that it aims at. That is `high` if its price is above the hub's, and `low` if below."""
    excess: np.ndarray
    """[node]: the load over the target."""
    price: np.ndarray
    crumb: float
    """An amount this small is rounding."""


@bundle
class Edges(NamedTuple):
    """A hash table of the pairs of clusters, in which each cluster's edges are linked."""

    tail: np.ndarray
    head: np.ndarray
    root: np.ndarray
    following: np.ndarray
    first: np.ndarray


@bundle
class Tree(NamedTuple):
    """Dijkstra's working space. `distance` is infinite between searches."""

    distance: np.ndarray
    parent: np.ndarray
    move: np.ndarray
    """[node]: the move that leads to it, as (client × choices + from) × choices + to; or -1 to or from the hub."""
    seen: np.ndarray
    counts: np.ndarray
    """[3]: how many nodes are in `seen`, the nearest node that lacks load, and the work done."""


@kernel
def begin(net: Network) -> None:
    """Send each client to its cheapest choice at the present prices, the first in a tie, and set the targets."""
    hub = len(net.low)
    for i in range(len(net.near)):
        best, least = -1, np.inf
        for choice in range(net.near.shape[1]):
            value = net.costs[i, choice] + net.demand[i] * net.price[net.near[i, choice]]
            best, least = (choice, value) if value < least else (best, least)
        if best >= 0:
            net.flow[i, best] = net.demand[i]
            net.excess[net.near[i, best]] += net.demand[i]
    for j in range(hub):
        within = min(max(net.excess[j], net.low[j]), net.high[j])
        net.target[j] = net.high[j] if net.price[j] > 0 else net.low[j] if net.price[j] < 0 else within
        net.excess[j] -= net.target[j]
        net.excess[hub] -= net.excess[j]


@inline
def offer(net: Network, edges: Edges, moves: Pool, i: int, choice: int) -> None:
    """List the moves of a client away from this choice."""
    width, tail, mask, share = net.near.shape[1], net.near[i, choice], len(edges.tail) - 1, 1 / net.demand[i]
    for other in range(width):
        head = net.near[i, other]
        if other == choice or head < 0:
            continue
        cell = (wide(tail) * len(net.low) + head) * 2654435761 & mask
        while edges.tail[cell] != tail or edges.head[cell] != head:
            if edges.tail[cell] < 0:
                edges.tail[cell], edges.head[cell], edges.root[cell] = tail, head, -1
                edges.following[cell], edges.first[tail] = edges.first[tail], cell
            else:
                cell = (cell + 1) & mask
        key = (net.costs[i, other] - net.costs[i, choice]) * share
        edges.root[cell] = push(moves, wide(edges.root[cell]), key, (i * width + choice) * width + other)


@kernel
def list_moves(net: Network, edges: Edges, moves: Pool) -> None:
    for i in range(len(net.near)):
        for choice in range(net.near.shape[1]):
            if net.flow[i, choice] > 0:
                offer(net, edges, moves, i, choice)


@inline
def reach(net: Network, tree: Tree, queue: Pool, root: int, tail: int, head: int, distance: float, move: int) -> int:
    if not distance < tree.distance[head]:
        return root
    if tree.distance[head] == np.inf:
        tree.seen[tree.counts[0]] = head
        tree.counts[0] += 1
    tree.distance[head], tree.parent[head], tree.move[head] = distance, tail, move
    if net.excess[head] >= -net.crumb:
        return push(queue, root, distance, head)
    if tree.counts[1] < 0 or distance < tree.distance[tree.counts[1]]:
        tree.counts[1] = head
    return root


@routine
def find_path(net: Network, edges: Edges, moves: Pool, tree: Tree, queue: Pool, source: int) -> int:
    """The nearest node that lacks load, or -1. Prices rise so that the path to it has no length."""
    hub, width, price, flow = len(net.low), net.near.shape[1], net.price, net.flow.reshape(-1)
    queue.used[0], tree.counts[0], tree.counts[1] = 0, 0, -1
    root, limit = reach(net, tree, queue, -1, -1, source, 0.0, -1), np.inf
    while root >= 0 and queue.key[root] < limit:
        here, tail = queue.key[root], queue.item[root]
        root = pop(queue, root)
        if here > tree.distance[tail]:
            continue
        if tail == hub:
            for head in range(hub):
                if net.target[head] > net.low[head] + net.crumb:
                    root = reach(net, tree, queue, root, hub, head, here + max(price[head] - price[hub], 0.0), -1)
        elif net.target[tail] < net.high[tail] - net.crumb:
            root = reach(net, tree, queue, root, tail, hub, here + max(price[hub] - price[tail], 0.0), -1)
        cell = edges.first[tail]
        while cell >= 0:
            head, top = wide(edges.head[cell]), wide(edges.root[cell])
            while top >= 0:  # A client that has left is dropped only when its move would matter.
                distance = here + max(moves.key[top] + price[head] - price[tail], 0.0)
                if distance >= min(tree.distance[head], limit):
                    break
                if flow[moves.item[top] // width] > 0:
                    root = reach(net, tree, queue, root, tail, head, distance, moves.item[top])
                    break
                edges.root[cell] = top = pop(moves, top)
            cell = edges.following[cell]
            tree.counts[2] += 1
        limit = tree.distance[tree.counts[1]] if tree.counts[1] >= 0 else np.inf
    for node in tree.seen[: tree.counts[0]]:
        price[node] += max(limit - tree.distance[node], 0.0) if limit < np.inf else 0.0
        tree.distance[node] = np.inf
    return tree.counts[1]


@routine
def send(net: Network, edges: Edges, moves: Pool, tree: Tree, source: int, sink: int) -> None:
    """Move as much as the path allows."""
    hub, width, flow = len(net.low), net.near.shape[1], net.flow.reshape(-1)
    amount, head = min(net.excess[source], -net.excess[sink]), sink
    while head != source:
        tail = tree.parent[head]
        if head == hub:
            amount = min(amount, net.high[tail] - net.target[tail])
        else:
            amount = min(amount, net.target[head] - net.low[head] if tail == hub else flow[tree.move[head] // width])
        head = tail
    net.excess[source] -= amount
    net.excess[sink] += amount
    head = sink
    while head != source:
        tail = tree.parent[head]
        if head == hub:
            net.target[tail] += amount
        elif tail == hub:
            net.target[head] -= amount
        else:
            left, choice = divmod(tree.move[head], width)
            i = left // width
            if net.flow[i, choice] == 0:
                offer(net, edges, moves, i, choice)
            net.flow[i, choice] += amount
            flow[left] = flow[left] - amount if flow[left] - amount > 1e-12 * net.demand[i] else 0.0
        head = tail


@kernel
def drain(net: Network, edges: Edges, moves: Pool, tree: Tree, queue: Pool, work: int) -> int:
    """Send every excess that has a path to a node that lacks load."""
    tree.counts[2] = 0
    for source in range(len(net.excess)):
        while net.excess[source] > net.crumb:
            if moves.used[0] + len(net.low) * net.near.shape[1] > len(moves.key):
                return POOL_IS_FULL
            sink = find_path(net, edges, moves, tree, queue, source)
            if sink < 0:
                break
            send(net, edges, moves, tree, source, sink)
            if tree.counts[2] > work:
                return PAUSED
    return FINISHED


@kernel
def round_off(net: Network, chosen: np.ndarray) -> float:
    """Each client's largest flow or, without demand, its least cost. Returns the cost of the split clients."""
    cost = 0.0
    for i in range(len(net.near)):
        best, flow, costs = 0, net.flow[i], net.costs[i]
        for choice in range(len(flow)):
            if flow[choice] > 0:
                cost += costs[choice] * (flow[choice] / net.demand[i])
            if flow[choice] > flow[best] or (flow[choice] == flow[best] and costs[choice] < costs[best]):
                best = choice
        chosen[i] = best
        cost += costs[best] if flow[best] == 0 and costs[best] < np.inf else 0.0
    return cost
