"""Costs from clients to sites: from a graph, or from half a matrix."""

import numpy as np

from vnsframe import InputError
from vnsframe_cluster.data.cells import AmbiguousError

MAX_CELLS = 500_000_000


def shortest_paths(vertices: int, ends: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Distances in an undirected graph. Of duplicate edges the last counts, as in the published optima."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    check_pairs(vertices, vertices)
    if not (lengths >= 0).all():
        raise InputError("An edge has a negative or missing length.")
    pairs, last = np.unique(np.sort(ends, axis=1)[::-1].astype(np.int32), axis=0, return_index=True)
    return dijkstra(csr_array((lengths[::-1][last], tuple(pairs.T)), shape=(vertices, vertices)), directed=False)


def complete_matrix(columns: list[np.ndarray]) -> tuple[list[np.ndarray], str]:
    """Fill in what a square matrix leaves unsaid: the diagonal, or one triangle. The note says what was done."""
    size = len(columns)
    if len(columns[0]) != size or size < 2:
        return columns, ""
    if columns[0][-1] > 0 and columns[-1][0] > 0 and not np.isnan(columns[0][0]):
        return columns, ""
    costs, lower = np.column_stack(columns), np.tri(size, k=-1, dtype=bool)
    if (costs.diagonal() > 0).any():
        # A small matrix may have a corner of zeros, or one empty cell, by chance.
        halves = (half for half in (lower, lower.T) if size > (2 if np.isnan(costs[half]).all() else 3))
        if any(is_unsaid(costs[half], costs.T[half]) for half in halves):
            raise AmbiguousError(
                f"The matrix is a triangle whose diagonal is not 0, so it could be of {size} places or of {size + 1}. "
                "If it leaves out each place's cost to itself, add those as 0, with a row and a column for every "
                "place. Otherwise fill in the other triangle."
            )
        return columns, ""
    note = "The diagonal is empty: a place serves itself at no cost." if np.isnan(costs.diagonal()).all() else ""
    if note:
        np.fill_diagonal(costs, 0)
    for half in (lower, lower.T):
        if is_unsaid(costs[half], mirrored := costs.T[half]):
            costs[half], note = mirrored, "The matrix is a triangle, so each cost holds in both directions."
            break
    return list(costs.T), note


def is_unsaid(half: np.ndarray, rest: np.ndarray) -> bool:
    """Whether one triangle of a matrix is left empty, or is filled with zeros."""
    return bool(np.isnan(half).all() or (len(half) > 1 and not half.any() and rest.any()))


def check_pairs(clients: int, sites: int) -> None:
    if clients * sites > MAX_CELLS:
        raise InputError(
            f"{clients:,} clients by {sites:,} sites need {clients * sites:,} costs; the limit is {MAX_CELLS:,}."
        )
