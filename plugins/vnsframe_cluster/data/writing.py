"""Tables as CSV that keeps the input's decimal mark, and that a spreadsheet opens without running any text."""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Any

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from vnsframe.output import FORMULA
from vnsframe_cluster.data.cells import is_text, parse
from vnsframe_cluster.data.table import Table

Column = tuple[str, pa.ChunkedArray]
Values = Mapping[str, Any]
_CODE = r"^\s*\+?0[0-9]|^\s*[0-9]{16,}\s*$"
"""A leading zero, or more digits than a float holds."""


def table_csv(
    table: Table | None, *, before: Values | None = None, after: Values | None = None, instead: Values | None = None
) -> bytes:
    """The table's cells as typed, or other columns `instead`, between computed ones that yield to their names."""
    like = Table([], None, "") if table is None else table
    own = _typed(like) if instead is None else _computed(instead, like)
    return _csv([*_computed(before or {}, like, own), *own, *_computed(after or {}, like, own)], like)


def typed_columns(table: Table | None, added: Values) -> dict[str, Any]:
    """For a format with types: a file's numbers as numbers, but its codes as text, and then the added columns."""
    columns: dict[str, Any] = {}
    for position, (name, column) in enumerate(zip(table.names, table.columns, strict=True) if table else ()):
        assert table is not None
        if is_text(column) and position not in table.declared and not (numbers := table.numbers(position)).words.any():
            is_code = pc.any(pc.match_substring_regex(column, _CODE)).as_py()
            whole = np.abs(numbers.values).max() < 2**53 and not (numbers.values % 1).any()
            column = column if is_code else numbers.values.astype(np.int64) if whole else numbers.values
        columns[name] = column
    return columns | {unused_name(name, columns): values for name, values in added.items()}


def unused_name(name: str, others: Iterable[str]) -> str:
    taken = {other.strip().casefold() for other in others}
    spellings = (name if copy == 1 else f"{name}_{copy}" for copy in range(1, len(taken) + 2))
    return next(spelt for spelt in spellings if spelt.casefold() not in taken)


def _typed(table: Table) -> list[Column]:
    plain = attrs.evolve(table, missing=()) if table.missing else table  # A user's mark may look like a formula.
    cells = [
        _disarmed(column, plain.numbers(position).words) if is_text(column) else column
        for position, column in enumerate(table.columns)
    ]
    return list(zip(table.header or table.names, cells, strict=True))


def _computed(values: Mapping[str, Any], table: Table, beside: Iterable[Column] = ()) -> list[Column]:
    """Columns of our own, renamed where the user's have their names."""
    taken, columns = [name for name, _ in beside], []
    for name, own in values.items():
        column = pa.chunked_array([pa.array(own, from_pandas=True)])
        if is_text(column):
            column = _disarmed(column, parse(column, table.decimal).words)
        elif table.decimal == ",":
            column = pc.replace_substring(column.cast(pa.string()), ".", ",")
        columns.append((unused_name(name, taken), column))
    return columns


def _disarmed(column: pa.ChunkedArray, words: np.ndarray) -> pa.ChunkedArray:
    """An apostrophe goes before each word that a spreadsheet would take for a formula."""
    if not words.any():
        return column
    formulas = pc.and_(pc.match_substring_regex(column, FORMULA), pa.array(words))
    if not pc.any(formulas).as_py():
        return column
    return pc.if_else(formulas, pc.binary_join_element_wise("'", column, ""), column)


def _csv(columns: list[Column], like: Table) -> bytes:
    sep = ";" if like.sep == ";" or like.decimal == "," else ","
    names = pa.chunked_array([[name for name, _ in columns]], pa.string())
    header = io.StringIO()
    csv.writer(header, delimiter=sep, lineterminator="\n").writerow(
        _disarmed(names, parse(names, like.decimal).words).to_pylist()
    )
    cells = pa.table({str(position): column for position, (_, column) in enumerate(columns)})

    is_ascii = all(
        pc.all(pc.string_is_ascii(own), min_count=0).as_py() for own in (names, *cells.columns) if is_text(own)
    )

    def written(quoting: str) -> bytes:
        stream = io.BytesIO()
        stream.write(header.getvalue().encode("ascii" if is_ascii else "utf-8-sig"))  # Excel needs the mark.
        options = pyarrow.csv.WriteOptions(include_header=False, batch_size=8192, delimiter=sep, quoting_style=quoting)
        pyarrow.csv.write_csv(cells, stream, options)
        return stream.getvalue()

    try:
        return written("none")
    except pa.ArrowInvalid:  # Arrow quotes either every text cell or none.
        return written("needed")
