"""Half a matrix without its diagonal, which lacks a row for one place and a column for another."""

import re

import attrs
import numpy as np
import pyarrow as pa

from vnsframe import InputError
from vnsframe_cluster.data.cells import NO_NUMBER, stripped
from vnsframe_cluster.data.costs import is_unsaid
from vnsframe_cluster.data.table import Kind, Table


def with_diagonal(text: str) -> str:
    """Without names or a diagonal, one place has an empty row and another an empty column. Zeros keep them."""

    def filled(line: str) -> list[bool]:
        return [cell.strip().lower() not in NO_NUMBER for cell in line.split(sep)]

    corner = re.match(r"(.{0,4}?)([,;\t|])", text)
    if not corner or corner[1].lower() not in NO_NUMBER:
        return text
    sep, lines = corner[2], text.strip("\n").split("\n")
    if len(lines) < 3 or any(line.count(sep) != len(lines) - 1 for line in lines):
        return text
    one = [True] + [False] * (len(lines) - 1)
    lower = not any(filled(lines[0])) and filled(lines[1]) == one
    if not lower and (any(filled(lines[-1])) or filled(lines[-2]) != one[::-1]):
        return text
    for place, line in enumerate(lines):
        cells = line.split(sep, place + 1)
        if any(filled(cells[place])):
            return text
        lines[place] = sep.join([*cells[:place], "0", *cells[place + 1 :]])
    return "\n".join(lines)


def with_every_place(table: Table) -> Table:
    """As R prints a `dist`, rows run from the second place and columns to the last but one. Or the reverse."""
    size = len(table)
    if table.header is None or not 1 < size < len(table.columns):
        return table
    is_indexed = table.width < len(table.columns)
    naming = table.width if is_indexed else 0
    places, sites = stripped(table.columns[naming]).to_pylist(), range(table.width - size, table.width)
    names = [table.names[site] for site in sites]
    lower = places[:-1] == names[1:]
    if not (lower or places[1:] == names[:-1]) or len({*places, *names}) != size + 1:
        return table
    costs = np.column_stack([table.numbers(site).values for site in sites])
    half = np.tri(size, k=-1, dtype=bool)
    half = half.T if lower else half
    if any(table.numbers(site).words.any() for site in sites) or not is_unsaid(costs[half], costs[~half]):
        return table
    rowless, columnless = (names[0], places[-1]) if lower else (names[-1], places[0])
    if len(table.columns) > size + 1:
        raise InputError(
            f"The matrix is a triangle without a row for '{rowless}', which the other columns need. "
            f"Add that row, and a column for '{columnless}'."
        )

    def padded(cells: pa.ChunkedArray, cell: str) -> pa.ChunkedArray:
        own = stripped(cells).to_pylist()
        return pa.chunked_array([[cell, *own] if lower else [*own, cell]])

    blank = "" if np.isnan(costs[half]).all() else "0"
    columns = [padded(table.columns[site], blank) for site in sites]
    columns.insert(size if lower else 0, pa.chunked_array([[blank] * (size + 1)]))
    place = table.row_number
    return attrs.evolve(
        table,
        columns=[padded(table.columns[naming], rowless), *columns],
        header=[table.header[naming], *([*names, columnless] if lower else [columnless, *names])],
        declared={0: Kind.NAME} | dict.fromkeys(range(1, size + 2), Kind.ELEMENT),
        row_number=lambda row: place(min(max(row - lower, 0), size - 1)),
        notes=[*table.notes, f"Added a row for '{rowless}' and a column for '{columnless}', which the triangle lacks."],
    )
