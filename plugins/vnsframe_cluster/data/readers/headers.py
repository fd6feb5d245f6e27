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
from vnsframe_cluster.data.cells import AmbiguousError, is_number, is_word, stripped, unit_of

Row = Sequence[str]
_RULE = re.compile(r"[+=:| ]*-{3}[-+=:| ]*")
_LABEL = re.compile(r"[A-Z]{3} ?[0-9]{4}|[-0-9.]+ ?[°℃℉][CF]?")
"""`USD 2020` and `25°C` name columns as often as they are values."""


class Layout(NamedTuple):
    """Indices into the first rows of a file."""

    header: int | None
    body: int
    notes: list[str]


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
            named = _is_numeric_header(rows[top], [rows[index] for index in filled if index > top], top + 1)
        named = named if header is None else bool(header)
    skipped = [" ".join(filter(None, rows[index])) for index in filled if index < top]
    notes = [f"Skipped {len(skipped)} row(s) above the table, from '{skipped[0][:40]}'."] if skipped else []
    ruled = named and top + 1 < len(rows) and _RULE.fullmatch(" ".join(sorted(rows[top + 1], key=len, reverse=True)))
    notes += [f"Skipped row {top + 2}, which underlines the header."] if ruled else []
    return Layout(top, top + 1 + bool(ruled), notes) if named else Layout(None, top, notes)


def _first_row(rows: Sequence[Row], filled: list[int]) -> tuple[int, bool]:
    """The first row of the table proper, and whether it is made of names."""
    body = [rows[index] for index in filled[len(filled) // 2 :][:50]]
    usual = median_high(sum(map(bool, row)) for row in body)
    numbers = Counter(column for row in body for column, cell in enumerate(row) if is_number(cell))
    words = Counter(column for row in body for column, cell in enumerate(row) if is_word(cell))
    numeric = {column for column, count in numbers.items() if count >= words[column]}

    # Details such as `Year, 2024` look like data, but are narrower than the names that follow.
    widest, detailed = 0, False
    for position, index in enumerate(filled[:20]):
        row = rows[index]
        set_off = position and (detailed or not any(rows[index - 1]))
        if set_off and not any(map(is_number, row)) and sum(map(is_word, row)) > widest:
            filled = filled[position:] if numeric else filled
            break
        widest, detailed = max(widest, sum(map(bool, row))), detailed or any(map(is_number, row))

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


def _is_numeric_header(row: Row, below: list[Row], number: int) -> bool:
    """Whether a row of numbers names the columns, as years, times, wavelengths and pandas' 0, 1, 2 do.

    There are three signs: it runs like an axis, it is unlike the numbers below, and its first cell is unlike theirs.
    Data may show any one by chance. Two are a doubt, unless they are plain.
    """
    columns = [column for column, cell in enumerate(row) if is_number(cell)]
    below = [other for other in below if len(other) >= len(row)]
    if not below or not columns:
        return False
    for column in columns:
        if _LABEL.fullmatch(row[column]) and all(unit_of(other[column]) != unit_of(row[column]) for other in below):
            return True
    labels, corner = [other[0] for other in below], row[0]
    if len(row) > 2 and labels[: len(row) - 1] == list(row[1 : len(labels) + 1]):
        # A matrix repeats its first row in its first column: as names, or by symmetry.
        return not is_number(corner) or len(row) < len(below[0])
    if not corner and len(set(row)) == len(row) > 3 and labels[: len(row) - 2] == list(row[2 : len(labels) + 2]):
        return True  # The rows of a triangle start from the second place.
    counted = [str(label) for label in range(len(labels) + 1)]
    are_names = labels in (counted[1:], counted[:-1]) or all(map(is_word, labels))
    if not corner and are_names and len(set(row)) == len(row) > 2 and all(cell.isdecimal() for cell in row[1:]):
        return True  # An empty corner, between the labels of the rows and those of the columns.

    numbers = np.array([[_value(other[column]) for column in columns] for other in (row, *below)])
    own, rest, steps = numbers[0], numbers[1:], np.diff(numbers)
    steps = -steps if (steps[0] < 0).all() else steps  # An axis may run backwards.
    rising = np.asarray((steps > 0).all(axis=1) & (len(columns) > 1))
    even = rising & (steps == steps[:, :1]).all(axis=1) & ((steps == 1).all(axis=1) | (len(columns) > 2))
    is_even = even[0] and 2 * even[1:].sum() < len(rest)
    is_axis = is_even or (len(columns) > 2 and rising[0] and 2 * rising[1:].sum() < len(rest))
    whole = all(row[column].isdecimal() for column in columns) and len(set(own)) == len(own)
    fractions = whole and not any(other[column].isdecimal() for other in below for column in columns)
    outside = ~((own >= np.fmin.reduce(rest)) & (own <= np.fmax.reduce(rest)))
    is_unlike = (fractions and len(rest) > 2) or (outside.mean() > 0.5 and len(rest) >= 10)
    is_title = (
        corner[:1].isalpha() and not re.search("[0-9]", corner) and all(re.search("[0-9]", own) for own in labels)
    )

    are_years = whole and is_even and 1900 <= own.min() <= own.max() <= 2100
    if are_years and is_unlike and len(columns) > 2:
        return True
    is_usual = 1900 <= own[0] <= 2100 or len(columns) > 3 or (own[0] == 0 and fractions)
    if (whole and is_even and is_usual and (fractions or outside.all())) or (is_axis and fractions and is_title):
        return True
    alone = (is_even and len(columns) > (2 if are_years else 3) and not even[1:].any()) or (
        len(columns) > 6 and is_axis and not rising[1:].any()
    )
    if alone or (fractions and is_unlike and len(columns) > 2) or sum(map(bool, (is_axis, is_unlike, is_title))) > 1:
        raise AmbiguousError(
            f"Row {number} ({', '.join(row[:6])}) could be column names or data. Say `header=True` or `header=False`."
        )
    return False


def _value(cell: str) -> float:
    """Near enough to compare with its neighbours."""
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return np.nan
    return value if np.isfinite(value) else np.nan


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
