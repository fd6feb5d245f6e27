"""Costs from clients to sites: from a graph, a long table or half a matrix."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vnsframe import InputError
from vnsframe.output import listed
from vnsframe_cluster.data.cells import AmbiguousError, factorise, stripped
from vnsframe_cluster.data.table import Table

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


class Pairs(NamedTuple):
    """A long table as a matrix. Clients and sites are in order of appearance."""

    costs: np.ndarray
    clients: Table
    sites: list[str]
    same_places: bool
    """Whether an origin and a destination of one name are one place."""


def pivot(
    table: Table, columns: list[int], per_client: list[int], sites: Sequence[str] = (), same_places: bool | None = None
) -> Pairs:
    """The clients keep their `per_client` columns. `sites` and `same_places` are given if an earlier table set them."""
    if len(columns) != 3:
        raise InputError(
            "A long table needs an origin, a destination and a cost, but has "
            f"{listed([table.names[column] for column in columns])}. "
            "Name the three, in that order, with `columns`."
        )
    given = table.values(columns[2])
    table.refuse(given < 0, columns[2], "is negative, which a cost cannot be.")
    given = np.where(np.isnan(given), np.inf, given)
    (origins, clients), (destinations, found) = (_places(table, column) for column in columns[:2])
    as_client = {name: index for index, name in enumerate(clients)}
    to_itself = np.array([as_client.get(name, -1) for name in found])[destinations] == origins
    places = list(dict.fromkeys([*clients, *found]))
    shared = [name for name in found if name in as_client]
    is_triangle = bool(shared) and _is_triangle(origins, _among(places, found)[destinations], len(places))
    if same_places is None:
        same_places = bool(shared) and not given[to_itself].any()
        all_pairs = is_triangle or len(table) + len(shared) == len(clients) * len(found)
        if same_places and not (to_itself.any() or all_pairs or len(shared) == len(places)) and shared[0].isdecimal():
            raise AmbiguousError(  # Clients and sites may each be numbered from 1.
                f"Origin {shared[0]} and destination {shared[0]} could be one place or two. "
                "Add a row for that pair: with the cost 0 if they are one, or else inf."
            )

    mirror = same_places and is_triangle
    if mirror and len(places) > len(clients) and per_client:
        raise InputError(
            f"Each pair is listed in one direction, so '{places[-1]}' is never an origin and has no "
            f"'{table.names[per_client[0]]}'. Add a row from it to itself, with the cost 0."
        )
    if mirror:
        clients = places
    # Where they are the same, in the same order, so that the diagonal is each place's cost to itself.
    names = list(dict.fromkeys([*sites, *(clients if mirror or set(found) == set(clients) else found)]))
    destinations = _among(names, found)[destinations]
    check_pairs(len(clients), len(names))
    costs = np.full((len(clients), len(names)), np.nan)
    costs[origins, destinations] = given
    table.refuse(
        costs[origins, destinations] != given, columns[2], "differs from the cost of the same pair in another row."
    )
    if mirror:
        own = _among(names, places)
        costs[:, own] = np.fmin(costs[:, own], costs[:, own].T)
        table.notes.append("Each pair is listed once, so its cost holds in both directions.")
    if same_places:
        own = _among(names, clients)
        rows = np.flatnonzero((own >= 0) & np.isnan(costs[np.arange(len(clients)), own]))
        costs[rows, own[rows]] = 0
        if len(rows):
            table.notes.append(
                f"{len(rows):,} place(s) have no row to themselves, and serve themselves at no cost. "
                "If origins and destinations only share names, add one such row with the cost inf."
            )
    costs[np.isnan(costs)] = np.inf

    first = np.unique(origins, return_index=True)[1]
    for column in per_client:
        cells = table.columns[column]
        differs = pc.not_equal(cells, cells.take(first[origins])).fill_null(True).to_numpy()
        table.refuse(differs, column, "differs from the first row of the same origin.")
    kept = [columns[0], *per_client]
    first = np.pad(first, (0, len(clients) - len(first)), "edge")
    origin_table = attrs.evolve(
        table.take(first),
        columns=[pa.chunked_array([clients]), *(table.columns[column].take(first) for column in per_client)],
        header=[table.names[column] for column in kept],
        format=f"{table.format}; {len(table):,} pairs of {table.names[columns[0]]} and {table.names[columns[1]]}",
        declared={},
    )
    return Pairs(costs, origin_table, names, same_places)


def _among(names: Sequence[str], wanted: Sequence[str]) -> np.ndarray:
    """The position of each wanted name, or -1."""
    positions = {name: position for position, name in enumerate(names)}
    return np.array([positions.get(name, -1) for name in wanted])


def _is_triangle(origins: np.ndarray, destinations: np.ndarray, places: int) -> bool:
    """Whether every two places have exactly one row."""
    ends = np.array([origins, destinations], np.int64)[:, origins != destinations]
    count = places * (places - 1) // 2
    return places > 2 and ends.shape[1] == count == len(np.unique(ends.min(axis=0) * places + ends.max(axis=0)))


def _places(table: Table, column: int) -> tuple[np.ndarray, list[str]]:
    names = stripped(table.columns[column])
    table.refuse(pc.equal(names, "").to_numpy(), column, "names no place.")
    return factorise(names)


def check_pairs(clients: int, sites: int) -> None:
    if clients * sites > MAX_CELLS:
        raise InputError(
            f"{clients:,} clients by {sites:,} sites need {clients * sites:,} costs; the limit is {MAX_CELLS:,}."
        )
