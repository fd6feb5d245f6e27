"""Exact distances under the kernels' norms, in float64: between whole rows, mixed rows, and sparse rows."""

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


def nearest(clients: np.ndarray, sites: np.ndarray, norm: int) -> tuple[np.ndarray, np.ndarray]:
    labels, found = np.full(len(clients), -1, np.intp), np.empty(len(clients))
    columns, step = exact.as_columns(sites), max(1, 64 * BLOCK // sites.size)
    for start in range(0, len(clients), step):  # Ctrl-C is heard between the calls.
        some = slice(start, start + step)
        exact.least_distances(clients[some], columns, norm, labels[some], found[some])
    return labels, found


def mixed(clients: np.ndarray, sites: np.ndarray, norm: int, rule: Rule) -> np.ndarray:
    if len(clients) > len(sites):  # The longer side fills the lanes.
        return mixed(sites, clients, norm, rule).T
    columns = exact.as_columns(sites)
    out = np.empty((len(clients), len(columns) * columns.shape[2]))
    exact.all_mixed_distances(clients, columns, norm, rule, out)
    return out[:, : len(sites)]


def sparse(clients: Any, sites: Any, norm: int) -> np.ndarray:
    """Between CSR arrays. Squares come from a product, and from the rows' difference wherever that has cancelled."""
    if norm == norms.MANHATTAN:
        from sklearn.metrics.pairwise import manhattan_distances

        return manhattan_distances(clients.copy(), sites.copy())  # It sorts their indices in place.
    lengths = np.add.outer(_squared_lengths(clients), _squared_lengths(sites))
    squares = lengths - 2 * (clients @ sites.T).toarray()
    rows, columns = np.nonzero(squares < CANCELLATION * lengths)
    step = max(1, BLOCK * clients.shape[0] // max(clients.nnz, 1))
    for start in range(0, len(rows), step):
        pairs = rows[start : start + step], columns[start : start + step]
        squares[pairs] = _squared_lengths(clients[pairs[0]] - sites[pairs[1]])
    return squares if norm == norms.SQUARED else np.sqrt(squares)


def _squared_lengths(rows: Any) -> np.ndarray:
    return rows.multiply(rows).sum(axis=1)
