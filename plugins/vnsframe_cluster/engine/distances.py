"""Exact distances under the kernels' norms, in float64: between whole rows, mixed rows, and sparse rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vnsframe_cluster.engine.kernels import exact, norms
from vnsframe_cluster.engine.kernels.mixed import Rule
from vnsframe_cluster.engine.layout import BLOCK

CANCELLATION = 1e-4
"""A squared distance below this share of the two squared lengths has lost four digits, and is taken again."""


def pairwise(clients: np.ndarray, sites: np.ndarray, norm: int) -> np.ndarray:
    columns = exact.as_columns(sites)
    out = np.empty((len(clients), len(columns) * columns.shape[2]))
    exact.all_distances(clients, columns, norm, out)
    return out[:, : len(sites)]


def nearest(
    clients: np.ndarray, sites: np.ndarray, norm: int, coordinates: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> tuple[np.ndarray, np.ndarray]:
    """Both become coordinates a block at a time, so that neither is copied whole, and Ctrl-C is heard."""
    labels, found = np.full(len(clients), -1, np.intp), np.full(len(clients), np.inf)
    step = max(1, BLOCK // 16 // clients.shape[1])
    for first in range(0, len(sites), 16 * step):
        columns = exact.as_columns(coordinates(sites[first : first + 16 * step]))
        for start in range(0, len(clients), rows := max(4, min(step, 64 * BLOCK // columns.size))):
            some = slice(start, start + rows)
            exact.least_distances(coordinates(clients[some]), columns, first, norm, labels[some], found[some])
    return labels, found


def mixed(clients: np.ndarray, sites: np.ndarray, norm: int, rule: Rule) -> np.ndarray:
    if len(clients) > len(sites):  # The longer side fills the lanes.
        return mixed(sites, clients, norm, rule).T
    columns = exact.as_columns(sites)
    out = np.empty((len(clients), len(columns) * columns.shape[2]))
    exact.all_mixed_distances(clients, columns, norm, rule, out)
    return out[:, : len(sites)]


def sparse(clients: Any, sites: Any, norm: int) -> np.ndarray:
    """From CSR rows to CSR or dense ones. Squares come from a product or, where that cancels, a difference."""
    if norm == norms.MANHATTAN:
        from sklearn.metrics.pairwise import manhattan_distances

        return manhattan_distances(clients.copy(), sites.copy())  # It sorts their indices in place.
    lengths = np.add.outer(squared_lengths(clients), squared_lengths(sites))
    products = clients @ sites.T
    squares = lengths - 2 * (products if isinstance(sites, np.ndarray) else products.toarray())
    rows, columns = np.nonzero(squares < CANCELLATION * lengths)
    step = max(1, BLOCK // (1 + clients.nnz // clients.shape[0] + sites.size // sites.shape[0]))
    for start in range(0, len(rows), step):
        pairs = rows[start : start + step], columns[start : start + step]
        squares[pairs] = squared_lengths(clients[pairs[0]] - sites[pairs[1]])
    return squares if norm == norms.SQUARED else np.sqrt(squares)


def squared_lengths(rows: Any) -> np.ndarray:
    """Of dense or CSR rows."""
    if isinstance(rows, np.ndarray):
        return np.einsum("ij,ij->i", rows, rows)
    owners = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    return np.bincount(owners, rows.data**2, rows.shape[0]).astype(float, copy=False)  # Whole, if there are no entries.
