"""Columns of weights, demands and capacities. Light to import."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from vnsframe import InputError, suggest

if TYPE_CHECKING:
    from vnsframe_cluster.data.dataset import Dataset
    from vnsframe_cluster.data.table import Table


def amounts(table: Table, column: int, what: str, empty_rows: Any = False) -> np.ndarray:
    """Only an empty row may lack one."""
    found = table.values(column)
    found = np.where(empty_rows & np.isnan(found), 0.0, found)
    table.refuse(~(found >= 0) | np.isinf(found), column, f"is not a {what}: each row needs a number from 0 up.")
    return found


def by_destination(table: Table, destination: int, column: int, sites: list[str]) -> np.ndarray:
    """The capacity of each site of a long table, which every row to that site gives."""
    from vnsframe_cluster.data.cells import factorise, stripped

    given, (codes, names) = amounts(table, column, "capacity"), factorise(stripped(table.columns[destination]))
    first = given[np.unique(codes, return_index=True)[1]]
    table.refuse(given != first[codes], column, "differs from the first row of the same destination.")
    return _by_name(dict(zip(names, first, strict=True)), sites)


def read_capacity(sites: Dataset | None, given: str | Mapping[Any, float]) -> np.ndarray:
    """From a column of the sites' table, or from their names."""
    if sites is None:
        raise InputError("These sites have no names or columns, so `capacity` must be a number for each.")
    if isinstance(given, Mapping):
        return _by_name({str(name): value for name, value in given.items()}, sites.site_names())
    if sites.capacity is not None:
        return sites.capacity
    if sites.is_matrix:
        raise InputError("The sites of a cost matrix have no columns. Give their capacities by name, as in A=90,B=120.")
    try:
        return amounts(sites.table, sites.table.find_one(given) or 0, "capacity", sites.empty)
    except InputError as error:
        raise InputError(f"{sites.source}: {error}") from None


def _by_name(given: Mapping[str, Any], sites: list[str]) -> np.ndarray:
    """A site that is not named has no capacity of its own."""
    for name in given.keys() - set(sites):
        raise InputError(f"There is no site '{name}' to give a capacity. {suggest(name, sites[:1000]):.200}")
    return np.array([given.get(name, np.inf) for name in sites])
