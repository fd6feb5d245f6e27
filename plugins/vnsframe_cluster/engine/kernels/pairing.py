"""Pairing heaps that share one pool of nodes. A heap is known by its root, which is -1 if it is empty."""

from typing import Any, NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import inline, routine

wide: Any = np.int64
"""A routine compiles again for each type of integer, so those from narrow arrays are widened."""


@bundle
class Pool(NamedTuple):
    key: np.ndarray
    item: np.ndarray
    child: np.ndarray
    sibling: np.ndarray
    used: np.ndarray
    """[1]: how many nodes have been handed out."""


def new_pool(size: int) -> Pool:
    return Pool(np.empty(size), np.empty(size, np.int64), *np.empty((2, size), np.int32), np.zeros(1, np.int64))  # type: ignore[call-arg]


@inline
def meld(pool: Pool, a: int, b: int) -> int:
    if a < 0 or b < 0:
        return max(a, b)
    if pool.key[b] < pool.key[a]:
        a, b = b, a
    pool.sibling[b], pool.child[a] = pool.child[a], b
    return a


@inline
def push(pool: Pool, root: int, key: float, item: int) -> int:
    node = pool.used[0]
    pool.used[0] += 1
    pool.key[node], pool.item[node], pool.child[node] = key, item, -1
    return meld(pool, root, node)


@routine
def pop(pool: Pool, root: int) -> int:
    """The heap without its root: its children are melded in pairs, and the pairs from last to first."""
    node, pairs = wide(pool.child[root]), wide(-1)
    while node >= 0:
        other = wide(pool.sibling[node])
        following = wide(pool.sibling[other] if other >= 0 else -1)
        pair = meld(pool, node, other)
        pool.sibling[pair] = pairs
        node, pairs = following, pair
    while pairs >= 0:
        following = wide(pool.sibling[pairs])
        node, pairs = meld(pool, node, pairs), following
    return node
