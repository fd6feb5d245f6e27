"""Fitting demands into clusters with no regard to cost. It shows how even loads can be, and is the last resort."""

from typing import Any

import numpy as np

from vnsframe_cluster.engine.kernels.choices import deal

LOOKED_AT = 48, 2048
"""How many rows of one cluster, and of all, are paired in the search for an exchange."""
MOST_EXACT = 600
"""Up to so many pairs of a row and a cluster, HiGHS is asked where exchanges fail..."""
MOST_NODES = 3000
"""...for about a second at the most."""


def excess(loads: np.ndarray, low: Any, high: Any) -> float:
    """By how much the loads break their limits, rounding aside."""
    return float(_outside(loads, low * (1 - 1e-10), high * (1 + 1e-10)).sum())


def pack(demand: np.ndarray, low: np.ndarray, high: np.ndarray, outliers: int) -> np.ndarray | None:
    """Labels that keep the limits, with K for an outlier; or None. The heaviest rows are left out, or the lightest."""
    k, ranked = len(low), np.argsort(demand, kind="stable")
    for kept in [ranked[: len(ranked) - outliers], ranked[outliers:]][: 1 + bool(outliers)]:
        labels = np.full(len(demand), k)
        labels[kept] = exchanged(demand[kept], low, high)
        if not excess(np.bincount(labels, demand, k + 1)[:k], low, high):
            return labels
    exact = _exactly(demand, low, high, outliers)
    return None if exact is None or excess(np.bincount(exact, demand, k + 1)[:k], low, high) else exact


def level(demand: np.ndarray, k: int) -> float:
    """The mean load of the clusters, without those that a single row fills beyond it."""
    largest = np.sort(demand)[::-1][: k - 1]
    return float(np.min((demand.sum() - np.append(0, np.cumsum(largest))) / np.arange(k, 0, -1)))


def split_evenly(demand: np.ndarray, k: int, enough: float) -> np.ndarray:
    """Labels under which the greatest load is little above the least. A difference of `enough` ends the search."""
    aims = np.maximum(np.sort(demand)[::-1][:k], level(demand, k))
    found = [exchanged(demand, aims - enough / 2, aims + enough / 2)]
    if np.ptp(np.bincount(found[0], demand, k)) > enough + np.ptp(aims):
        mean = np.full(k, demand.sum() / k)
        found += [exact for exact in [_exactly(demand, mean, mean, 0, even=True)] if exact is not None]
    return min(found, key=lambda labels: np.ptp(np.bincount(labels, demand, k)))


def _outside(loads: np.ndarray, low: Any, high: Any) -> np.ndarray:
    return np.maximum(np.maximum(loads - high, low - loads), 0.0)


def exchanged(demand: np.ndarray, low: np.ndarray, high: np.ndarray, start: np.ndarray | None = None) -> np.ndarray:
    """The exchanges that cut the squared excess most. Without a start, rows are first dealt out by size."""
    k, rng, labels = len(low), np.random.default_rng(0), np.empty(len(demand), int) if start is None else start
    if start is None:
        deal(np.array(demand), np.argsort(-demand, kind="stable"), high.copy(), labels)
    loads, failed = np.bincount(labels, demand, k), np.zeros(k, bool)
    # A row of no demand stands in each cluster, so that a plain move is an exchange too.
    sizes, labels = np.append(demand, np.zeros(k)), np.append(labels, np.arange(k))
    for _ in range(100 + 10 * k):
        if not (outside := _outside(loads, low, high))[~failed].any():
            break
        worst, labels[-k:] = np.argmax(outside * ~failed), np.arange(k)
        members, others = np.flatnonzero(labels[:-k] == worst), np.arange(len(demand))
        ours = np.append(rng.permutation(members)[: LOOKED_AT[0]], len(demand) + worst)
        others = others if len(others) <= LOOKED_AT[1] else rng.integers(len(demand), size=LOOKED_AT[1])
        theirs = np.append(others, len(demand) + np.arange(k))
        to, moved = labels[theirs], sizes[ours, None] - sizes[theirs]
        change = _outside(loads[worst] - moved, low[worst], high[worst]) ** 2 - outside[worst] ** 2
        change += _outside(loads[to] + moved, low[to], high[to]) ** 2 - outside[to] ** 2
        change[:, to == worst] = 0
        a, b = np.unravel_index(change.argmin(), change.shape)
        if change[a, b] < -1e-9 * outside[worst] ** 2:
            labels[ours[a]], labels[theirs[b]], failed[:] = to[b], worst, False
            loads[worst] -= moved[a, b]
            loads[to[b]] += moved[a, b]
        else:
            failed[worst] = True
    return labels[:-k]


def _exactly(
    demand: np.ndarray, low: np.ndarray, high: np.ndarray, outliers: int, even: bool = False
) -> np.ndarray | None:
    """The variables are each row's cluster, and how far all loads may fall below and rise above their limits."""
    n, k, unit = len(demand), len(low), demand.max()
    if n * k > MOST_EXACT:
        return None
    from scipy.optimize import Bounds, LinearConstraint, milp

    def rule(rows: np.ndarray, below: float, above: float, least: Any, most: Any) -> Any:
        return LinearConstraint(np.hstack([rows, np.tile([below, above], (len(rows), 1))]), least, most)

    loads, size = np.kron(demand / unit, np.eye(k, k + 1)), n * (k + 1)
    rules = [
        rule(np.kron(np.eye(n), np.ones(k + 1)), 0, 0, 1, 1),
        rule(np.tile(np.eye(k + 1)[-1:], n), 0, 0, outliers, outliers),
        rule(loads, 1, 0, low / unit, np.inf),
        rule(loads, 0, -1, -np.inf, high / unit),
    ]
    found = milp(
        np.append(np.zeros(size), [1, 1]),
        constraints=rules,
        integrality=np.append(np.ones(size), [0, 0]),
        bounds=Bounds(0, np.append(np.ones(size), [np.inf if even else 0] * 2)),
        options={"node_limit": MOST_NODES},
    ).x
    return None if found is None else found[:size].reshape(n, k + 1).argmax(axis=1)
