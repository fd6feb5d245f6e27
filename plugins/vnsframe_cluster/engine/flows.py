"""Driving the transport kernels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.kernels import transport
from vnsframe_cluster.engine.kernels.pairing import new_pool

EDGES_IN_A_CALL = 2**21
"""How many edges a kernel looks at before deadlines and Ctrl-C are heard."""


class Flow(NamedTuple):
    chosen: np.ndarray
    """[client]: the choice that takes most of it."""
    prices: np.ndarray
    cost: float
    stuck: bool
    """Whether the choices leave no way to keep the limits."""


def cheapest_flow(
    near: np.ndarray,
    costs: np.ndarray,
    demand: np.ndarray,
    window: tuple[np.ndarray, np.ndarray],
    prices: np.ndarray,
    expired: Callable[[], bool],
) -> Flow | None:
    """Send each client's demand to its choices, from these prices. None if time ran out."""
    (n, width), k, total = near.shape, len(prices), float(demand.sum())
    crumb, (low, high) = 1e-9 * total / n + 1e-13 * total, window
    flow, target, excess = np.zeros(near.shape), np.empty(k), np.zeros(k + 1)
    net = transport.Network(near, costs, flow, demand, low, high, target, excess, np.append(prices, 0.0), crumb)
    transport.begin(net)
    status, room = transport.POOL_IS_FULL if excess.max() > crumb else transport.FINISHED, (2 * n + 4 * k) * width
    while status != transport.FINISHED:
        if status == transport.POOL_IS_FULL:
            moves, pairs, room = new_pool(room), min(room, k * k), room + room // 4
            table = np.full((4, 1 << pairs.bit_length() + (pairs < k * k)), -1, np.int32)
            edges, queue = transport.Edges(*table, np.full(k + 1, -1, np.int32)), new_pool(pairs + 2 * k + 2)  # type: ignore[call-arg]
            tree = transport.Tree(np.full(k + 1, np.inf), *np.empty((3, k + 1), np.int64), np.zeros(3, np.int64))  # type: ignore[call-arg]
            transport.list_moves(net, edges, moves)
        elif expired():
            return None
        status = transport.drain(net, edges, moves, tree, queue, EDGES_IN_A_CALL)
    cost = transport.round_off(net, chosen := np.empty(n, np.intp))
    prices = net.price[:k] - net.price[k]
    return Flow(chosen, prices, cost, bool(excess.max() > (k + 1) * crumb))
