"""A long table, with a row for each pair of an origin and a destination, as a matrix of costs."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np
import pyarrow as pa

from vnsframe import InputError
from vnsframe.output import listed
from vnsframe_cluster.data.cells import AmbiguousError, Distinct
from vnsframe_cluster.data.costs import check_pairs
from vnsframe_cluster.data.table import Table


class Pairs(NamedTuple):
    """Clients and sites are in order of appearance."""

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
            f"{listed([table.names[column] for column in columns])}. Name the three, in that order, with `columns`."
        )
    given = table.values(columns[2])
    table.refuse(given < 0, columns[2], "is negative, which a cost cannot be.")
    given = np.where(np.isnan(given), np.inf, given)
    origins, destinations = _places(table, columns[0]), _places(table, columns[1])
    places = list(dict.fromkeys([*origins.texts, *destinations.texts]))
    is_triangle = _is_triangle(origins, destinations, places)
    if same_places is None:
        same_places = _are_same_places(origins, destinations, given, is_triangle)
    mirror = same_places and is_triangle
    clients = places if mirror else origins.texts

    # Where they are the same, in the same order, so that the diagonal is each place's cost to itself.
    in_order = clients if mirror or set(destinations.texts) == set(clients) else destinations.texts
    sites = list(dict.fromkeys([*sites, *in_order]))
    check_pairs(len(clients), len(sites))
    costs = np.full((len(clients), len(sites)), np.nan)
    cells = origins.codes, _among(sites, destinations.texts)[destinations.codes]
    costs[cells] = given
    table.refuse(costs[cells] != given, columns[2], "differs from the cost of the same pair in another row.")
    if same_places:
        table.notes += _fill_in(costs, _among(sites, clients), mirror)
    costs[np.isnan(costs)] = np.inf
    return Pairs(costs, _client_table(table, columns, per_client, clients), sites, same_places)


def first_rows(table: Table, place_column: int, cells: np.ndarray, column: int, role: str) -> np.ndarray:
    """The first row of each origin or destination, whose other rows must have the same `cells`."""
    codes = table.distinct(place_column).codes
    first = np.unique(codes, return_index=True)[1]
    table.refuse(cells != cells[first[codes]], column, f"differs from the first row of the same {role}.")
    return first


def _places(table: Table, column: int) -> Distinct:
    places = table.distinct(column)
    if "" in places.texts:
        table.refuse(places.codes == places.texts.index(""), column, "names no place.")
    return places


def _among(names: Sequence[str], wanted: Sequence[str]) -> np.ndarray:
    """The position of each wanted name, or -1."""
    positions = {name: position for position, name in enumerate(names)}
    return np.array([positions.get(name, -1) for name in wanted])


def _is_triangle(origins: Distinct, destinations: Distinct, places: list[str]) -> bool:
    """Whether every two places have exactly one row."""
    size = len(places)
    ends = np.array([origins.codes, _among(places, destinations.texts)[destinations.codes]], np.int64)
    ends = ends[:, ends[0] != ends[1]]
    count = size * (size - 1) // 2
    return size > 2 and ends.shape[1] == count == len(np.unique(ends.min(axis=0) * size + ends.max(axis=0)))


def _are_same_places(origins: Distinct, destinations: Distinct, costs: np.ndarray, is_triangle: bool) -> bool:
    """They are, unless a row gives a cost from a name to itself. But clients and sites may each be numbered from 1."""
    as_origin = _among(origins.texts, destinations.texts)
    shared = [name for name, origin in zip(destinations.texts, as_origin, strict=True) if origin >= 0]
    to_itself = as_origin[destinations.codes] == origins.codes
    if not shared or costs[to_itself].any():
        return False
    all_pairs = is_triangle or len(costs) + len(shared) == len(origins.texts) * len(destinations.texts)
    all_shared = len(shared) == len(origins.texts) == len(destinations.texts)
    if shared[0].isdecimal() and not (to_itself.any() or all_pairs or all_shared):
        raise AmbiguousError(
            f"Origin {shared[0]} and destination {shared[0]} could be one place or two. "
            "Add a row for that pair: with the cost 0 if they are one, or else inf."
        )
    return True


def _fill_in(costs: np.ndarray, own_sites: np.ndarray, mirror: bool) -> list[str]:
    """The costs that go without saying: the way back, and from a place to itself. Returns what was done."""
    notes = []
    if mirror:
        costs[:, own_sites] = np.fmin(costs[:, own_sites], costs[:, own_sites].T)
        notes.append("Each pair is listed once, so its cost holds in both directions.")
    rows = np.flatnonzero((own_sites >= 0) & np.isnan(costs[np.arange(len(costs)), own_sites]))
    costs[rows, own_sites[rows]] = 0
    if len(rows):
        notes.append(
            f"{len(rows):,} place(s) have no row to themselves, and serve themselves at no cost. "
            "If origins and destinations only share names, add one such row with the cost inf."
        )
    return notes


def _client_table(table: Table, columns: list[int], per_client: list[int], clients: list[str]) -> Table:
    origin, destination, _ = columns
    first = np.unique(table.distinct(origin).codes, return_index=True)[1]
    for column in per_client:
        if len(clients) > len(first):
            raise InputError(
                f"Each pair is listed in one direction, so '{clients[-1]}' is never an origin and has no "
                f"'{table.names[column]}'. Add a row from it to itself, with the cost 0."
            )
        first_rows(table, origin, table.distinct(column).codes, column, "origin")
    kept = table.take(np.pad(first, (0, len(clients) - len(first)), "edge"))
    return attrs.evolve(
        kept,
        columns=[pa.chunked_array([clients]), *(kept.columns[column] for column in per_client)],
        header=[table.names[column] for column in (origin, *per_client)],
        format=f"{table.format}; {len(table):,} pairs of {table.names[origin]} and {table.names[destination]}",
        declared={},
    )
