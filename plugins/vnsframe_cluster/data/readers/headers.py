"""Where a table starts and ends: titles, the header and empty edges."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_high
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vnsframe import InputError
from vnsframe_cluster.data.cells import is_number, is_word, stripped
from vnsframe_cluster.data.column_names import UNIT
from vnsframe_cluster.data.readers.numeric_headers import Row, is_numeric_header

_RULE = re.compile(r"[+=:| ]*-{3}[-+=:| ]*")
_BRACKETED = r"[\[(](?:[^0-9]|(?<=[a-z^-])[0-9]){0,20}[\])]"
"""`(m2)` is a unit, and `(1.50)` an amount."""
_UNIT = re.compile(rf"{_BRACKETED}|[%$€£]|°[CF]?|(?:{UNIT.pattern})(?:/[a-z]+)?[²³]?|units?", re.IGNORECASE)


class Layout(NamedTuple):
    """Indices into the first rows of a file."""

    header: int | None
    body: int
    notes: list[str]
    units: dict[str, str]
    """What a row below the header gives for each name."""


def find_layout(rows: Sequence[Row], header: bool | int | None) -> Layout:
    """Find the header and the first data row among a file's first rows, whose cells are trimmed."""
    filled = [index for index, row in enumerate(rows) if any(row)]
    if not filled:
        raise InputError("The file is empty.")
    if header and header is not True:
        if header - 1 not in filled:
            raise InputError(f"Row {header} cannot be the header: it is empty, or too far down.")
        top, named = header - 1, True
    else:
        top, named = _first_row(rows, filled)
        if header is None and not named:
            named = is_numeric_header(rows[top], [rows[index] for index in filled if index > top], top + 1)
        named = named if header is None else bool(header)
    skipped = [" ".join(filter(None, rows[index])) for index in filled if index < top]
    notes = [f"Skipped {len(skipped)} row(s) above the table, from '{skipped[0][:40]}'."] if skipped else []
    if not named:
        return Layout(None, top, notes, {})
    below = rows[top + 1 : top + 3]
    if below and _RULE.fullmatch(" ".join(sorted(below[0], key=len, reverse=True))):
        return Layout(top, top + 2, [*notes, f"Skipped row {top + 2}, which underlines the header."], {})
    if _are_units(below):
        # The numbers under % have not been divided by 100, as those written with it are.
        given = (cell.strip("[]()").replace("%", "percent") if is_word(cell) else "" for cell in below[0])
        units = {" ".join(name.split()): unit for name, unit in zip(rows[top], given, strict=False)}
        return Layout(top, top + 2, [*notes, f"Skipped row {top + 2}, which gives the units."], units)
    return Layout(top, top + 1, notes, {})


def _are_units(rows: Sequence[Row]) -> bool:
    """Whether the first of the two rows below the header gives units."""
    if len(rows) < 2 or any(map(is_number, rows[0])):
        return False
    words = [(cell, is_number(below)) for cell, below in zip(*rows, strict=False) if is_word(cell)]
    others = [above_number for cell, above_number in words if not _UNIT.fullmatch(cell)]
    # With a name of its own, it is a row of data with marks such as `(D)` in it.
    return any(above_number for _, above_number in words) and all(others) and 2 * len(others) <= len(words)


def _first_row(rows: Sequence[Row], filled: list[int]) -> tuple[int, bool]:
    """The first row of the table proper, and whether it is made of names."""
    body = [rows[index] for index in filled[len(filled) // 2 :][:50]]
    usual = median_high(sum(map(bool, row)) for row in body)
    numbers = Counter(column for row in body for column, cell in enumerate(row) if is_number(cell))
    words = Counter(column for row in body for column, cell in enumerate(row) if is_word(cell))
    numeric = {column for column, count in numbers.items() if count >= words[column]}
    filled = _without_details(rows, filled) if numeric else filled

    top, names = None, 0
    for index in filled:
        row = rows[index]
        cells = [cell for column, cell in enumerate(row) if column in numeric]
        texts, figures = sum(map(is_word, cells)), sum(map(is_number, cells))
        sparse = 2 * sum(map(bool, row)) <= usual
        remark = row[0].startswith(("# ", "```", "sep=")) and sum(map(bool, row)) == 1
        if remark or (sparse and any(map(is_word, row)) and (texts or not figures)):
            if top is None or not texts:
                continue
        elif not numeric:
            below = [rows[later] for later in filled if later > index]
            return index, not any(
                cell and cell == own for other in below for cell, own in zip(row, other, strict=False)
            )
        if texts <= figures:
            return (index, False) if top is None else (top, True)
        # Of several rows of words, the header is the first fullest one since the last blank row or title.
        if len(set(row) - {""}) > names or not any(rows[index - 1]):
            top, names = index, len(set(row) - {""})
    return (filled[0], any(map(is_word, rows[filled[0]]))) if top is None else (top, True)


def _without_details(rows: Sequence[Row], filled: list[int]) -> list[int]:
    """Details of an export, such as `Year, 2024`, look like data, but are narrower than the names that follow."""
    widest, after_numbers = 0, False
    for position, index in enumerate(filled[:20]):
        row = rows[index]
        has_numbers = any(map(is_number, row))
        set_off = position and (after_numbers or not any(rows[index - 1]))
        if set_off and not has_numbers and sum(map(is_word, row)) > widest:
            return filled[position:]
        widest, after_numbers = max(widest, sum(map(bool, row))), after_numbers or has_numbers
    return filled


def crop(columns: list[pa.ChunkedArray], header: Row | None) -> tuple[list[pa.ChunkedArray], Row | None]:
    """Drop the empty rows below a table of text, and the empty, unnamed columns to its right."""

    def filled(column: pa.ChunkedArray) -> np.ndarray:
        return pc.not_equal(stripped(column), "").to_numpy()

    if not any(filled(column[-1:]).any() for column in columns):
        rows = np.flatnonzero(np.logical_or.reduce([filled(column) for column in columns]))
        if not len(rows):
            raise InputError("The file has no rows of data.")
        columns = [column[: rows[-1] + 1] for column in columns]
    names = [*(header or ()), *[""] * len(columns)]
    width = len(columns)
    while not names[width - 1].strip() and not any(filled(columns[width - 1][:end]).any() for end in (1, None)):
        width -= 1
    return columns[:width], None if header is None else names[:width]
