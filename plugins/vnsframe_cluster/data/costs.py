"""Costs from clients to sites: from a graph, or from a long table."""

import numpy as np
import pyarrow.compute as pc

from vnsframe import InputError
from vnsframe.output import listed
from vnsframe_cluster.data.cells import factorise, stripped
from vnsframe_cluster.data.table import Table

MAX_CELLS = 500_000_000


def shortest_paths(vertices: int, ends: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Distances in an undirected graph. Of duplicate edges the last counts, as in the published optima."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    _check_size(vertices, vertices)
    if not (lengths >= 0).all():
        raise InputError("An edge has a negative or missing length.")
    pairs, last = np.unique(np.sort(ends, axis=1)[::-1].astype(np.int32), axis=0, return_index=True)
    return dijkstra(csr_array((lengths[::-1][last], tuple(pairs.T)), shape=(vertices, vertices)), directed=False)


def pivot(table: Table, columns: list[int], per_client: list[int]) -> tuple[np.ndarray, Table, list[str]]:
    """The matrix, its clients with their `per_client` columns, and its sites, each in order of appearance."""
    if len(columns) != 3:
        raise InputError(
            "A long table needs an origin, a destination and a cost, but has "
            f"{listed([table.names[column] for column in columns])}. "
            "Name the three, in that order, with --columns."
        )
    (origins, clients), (destinations, sites) = (_places(table, column) for column in columns[:2])
    if set(sites) == set(clients):  # So that the diagonal is each place's cost to itself.
        position = {name: index for index, name in enumerate(clients)}
        destinations, sites = np.array([position[name] for name in sites])[destinations], clients
    _check_size(len(clients), len(sites))

    given = table.values(columns[2])
    table.refuse(given < 0, columns[2], "is negative, which a cost cannot be.")
    given = np.where(np.isnan(given), np.inf, given)
    costs = np.full((len(clients), len(sites)), np.inf)
    costs[origins, destinations] = given
    table.refuse(
        costs[origins, destinations] != given, columns[2], "differs from the cost of the same pair in another row."
    )

    first = np.unique(origins, return_index=True)[1]
    for column in per_client:
        cells = table.columns[column]
        differs = pc.not_equal(cells, cells.take(first[origins])).fill_null(True).to_numpy()
        table.refuse(differs, column, "differs from the first row of the same origin.")
    kept = [columns[0], *per_client]
    rows = Table(
        [table.columns[column].take(first) for column in kept],
        [table.names[column] for column in kept],
        f"{table.format}; {len(table):,} pairs of {table.names[columns[0]]} and {table.names[columns[1]]}",
        table.sep,
        table.decimal,
        lambda row: table.row_number(int(first[row])),
        table.notes,
    )
    return costs, rows, sites


def _places(table: Table, column: int) -> tuple[np.ndarray, list[str]]:
    names = stripped(table.columns[column])
    table.refuse(pc.equal(names, "").to_numpy(), column, "names no place.")
    return factorise(names)


def _check_size(clients: int, sites: int) -> None:
    if clients * sites > MAX_CELLS:
        raise InputError(
            f"{clients:,} clients by {sites:,} sites need {clients * sites:,} costs; the limit is {MAX_CELLS:,}."
        )
