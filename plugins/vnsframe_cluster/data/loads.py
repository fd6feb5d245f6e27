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
    article = "an" if what[0] in "aeiou" else "a"
    table.refuse(
        ~(found >= 0) | np.isinf(found), column, f"is not {article} {what}: each row needs a number from 0 up."
    )
    return found


def read_capacity(sites: Dataset | None, given: str | Mapping[Any, float]) -> np.ndarray:
    """From a column of the sites' table, or from their names."""
    if sites is not None and isinstance(given, Mapping):
        return by_name({str(name): value for name, value in given.items()}, sites.site_names())
    return read_site_column(sites, str(given), "capacity")


def read_site_column(sites: Dataset | None, column: str, role: str) -> np.ndarray:
    """A number from 0 up for each site."""
    if sites is None:
        raise InputError(f"These sites have no names or columns, so the {role} must be a number for each.")
    if role in sites.by_site:
        return sites.by_site[role]
    if sites.is_matrix:
        raise InputError(f"The sites of a cost matrix have no columns. Give each {role} by name, as in A=90,B=120.")
    try:
        return amounts(sites.table, sites.table.find_one(column) or 0, role, sites.empty)
    except InputError as error:
        raise InputError(f"{sites.source}: {error}") from None


def by_name(given: Mapping[str, Any], sites: list[str]) -> np.ndarray:
    """A site that is not named has no capacity of its own."""
    for name in given.keys() - set(sites):
        raise InputError(f"There is no site '{name}' to give a capacity. {suggest(name, sites[:1000]):.200}")
    return np.array([given.get(name, np.inf) for name in sites])
