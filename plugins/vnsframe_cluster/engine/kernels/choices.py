"""Each client's few best clusters, when every cluster charges a price for each unit of demand."""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import inline, kernel
from vnsframe_cluster.engine.compiler.lanes import WIDTH, first_lane, load, minimum, smallest, store
from vnsframe_cluster.engine.kernels.norms import IN_ORDER, distances, four_distances


@bundle
class Choosers(NamedTuple):
    """Some clients. Each keeps its present cluster as its first choice, so an assignment is never lost."""

    labels: np.ndarray
    weights: np.ndarray
    demand: np.ndarray
    near: np.ndarray
    """[client, choice]: a cluster, or -1 where too few are in reach."""
    costs: np.ndarray
    """[client, choice]: weighted, without the price."""


@inline
def choose(
    clients: Choosers, i: int, width: int, k: int, prices: np.ndarray, found: np.ndarray, priced: np.ndarray
) -> None:
    """`found` holds the client's costs. Like `prices`, which are infinite there, it is padded to whole lanes."""
    weight, own, first = clients.weights[i], clients.labels[i], 0
    ratio = max(clients.demand[i] / weight, 1e-300)
    for start in range(0, len(found), WIDTH):
        store(priced[start:], load(found[start:]) + load(prices[start:]) * ratio)
    if 0 <= own < k and found[own] < np.inf:
        clients.near[i, 0], clients.costs[i, 0], priced[own], first = own, found[own] * weight, np.inf, 1
    for choice in range(first, width):
        least = load(priced)
        for start in range(WIDTH, len(found), WIDTH):
            least = minimum(least, load(priced[start:]))
        value = smallest(least)
        clients.near[i, choice], clients.costs[i, choice] = -1, np.inf
        if not value < np.inf:
            continue
        for start in range(0, len(found), WIDTH):
            mask = load(priced[start:]) == value
            if mask:
                j = start + first_lane(mask)
                clients.near[i, choice], clients.costs[i, choice], priced[j] = j, found[j] * weight, np.inf
                break


@kernel
def choose_by_costs(clients: Choosers, width: int, prices: np.ndarray, scratch: np.ndarray, costs: np.ndarray) -> None:
    for i in range(len(costs)):
        for j in range(costs.shape[1]):
            scratch[0, j] = costs[i, j] if costs[i, j] < np.inf else np.inf
        choose(clients, i, width, costs.shape[1], prices, scratch[0], scratch[1])


@kernel
def choose_by_norm(
    clients: Choosers,
    width: int,
    prices: np.ndarray,
    scratch: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    k: int,
    norm: int,
    factor: float,
) -> None:
    """`scratch` has five rows."""
    for start in range(0, len(rows), 4):
        count = min(4, len(rows) - start)
        for group in range(len(columns)):
            found = four_distances(columns[group], rows[start:], IN_ORDER, 0, count, norm)
            for i in range(count):
                store(scratch[i, group * WIDTH :], found[i] * factor)
        for i in range(count):
            choose(clients, start + i, width, k, prices, scratch[i], scratch[4])


@kernel
def own_costs(
    rows: np.ndarray, columns: np.ndarray, norm: int, labels: np.ndarray, lanes: np.ndarray, out: np.ndarray
) -> None:
    """From each row with a label to that one of the points."""
    for i in range(len(rows)):
        if labels[i] >= 0:
            store(lanes, distances(columns[labels[i] // WIDTH], rows[i], norm))
            out[i] = lanes[labels[i] % WIDTH]


@kernel
def add_rows(rows: np.ndarray, weights: np.ndarray, labels: np.ndarray, origins: np.ndarray, sums: np.ndarray) -> None:
    """Sum each cluster's weighted offsets from its origin. Labels past the last cluster are left out."""
    for i in range(len(rows)):
        j = labels[i]
        if 0 <= j < len(sums):
            for axis in range(rows.shape[1]):
                sums[j, axis] += weights[i] * (rows[i, axis] - origins[j, axis])


@kernel
def deal(demand: np.ndarray, order: np.ndarray, room: np.ndarray, labels: np.ndarray) -> None:
    """Give each client in turn to the cluster with the most room."""
    for i in order:
        best = 0
        for j in range(len(room)):
            best = j if room[j] > room[best] else best
        labels[i] = best
        room[best] -= demand[i]
