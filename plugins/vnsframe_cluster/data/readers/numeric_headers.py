"""Whether a first row of numbers names the columns, as years, times, wavelengths and pandas' 0, 1, 2 do."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vnsframe_cluster.data.cells import AmbiguousError, is_number, is_word, unit_of

Row = Sequence[str]
_LABEL = re.compile(r"[A-Z]{3} ?[0-9]{4}|[-0-9.]+ ?[°℃℉][CF]?")
"""`USD 2020` and `25°C` name columns as often as they are values."""
_MOST_COLUMNS = 500
"""So many of the row's numbers are compared with those below."""


def is_numeric_header(row: Row, below: list[Row], number: int) -> bool:
    """It raises an error where the signs leave a doubt. `number` is the row's place in the file."""
    columns = [column for column, cell in enumerate(row) if is_number(cell)][:_MOST_COLUMNS]
    below = [other for other in below if len(other) >= len(row)]
    if not below or not columns:
        return False
    for column in columns:
        if _LABEL.fullmatch(row[column]) and all(unit_of(other[column]) != unit_of(row[column]) for other in below):
            return True
    if (verdict := _as_matrix(row, below)) is not None:
        return verdict
    signs = _Signs.of(row, below, columns)
    if signs.are_plain:
        return True
    if signs.leave_a_doubt:
        raise AmbiguousError(
            f"Row {number} ({', '.join(row[:6])}) could be column names or data. Say `header=True` or `header=False`."
        )
    return False


def _as_matrix(row: Row, below: list[Row]) -> bool | None:
    """What the labels of the rows say, if they say anything."""
    labels, corner = [other[0] for other in below], row[0]
    if len(row) > 2 and labels[: len(row) - 1] == list(row[1 : len(labels) + 1]):
        # A matrix repeats its first row in its first column: as names, or by symmetry.
        return not is_number(corner) or len(row) < len(below[0])
    if corner or len(set(row)) < len(row):
        return None
    if len(row) > 3 and labels[: len(row) - 2] == list(row[2 : len(labels) + 2]):
        return True  # The rows of a triangle start from the second place.
    counted = [str(label) for label in range(len(labels) + 1)]
    are_names = labels in (counted[1:], counted[:-1]) or all(map(is_word, labels))
    if are_names and len(row) > 2 and all(cell.isdecimal() for cell in row[1:]):
        return True  # An empty corner, between the labels of the rows and those of the columns.
    return None


class _Signs(NamedTuple):
    """Data may show any one of three by chance: it `is_axis`, it `is_unlike` the rest, or it `has_title`."""

    numbers: np.ndarray
    is_whole: bool
    """Its numbers are whole and distinct."""
    above_fractions: bool
    """And none below are whole."""
    is_even: bool
    """It rises or falls in equal steps, as most rows below do not."""
    is_axis: bool
    """It rises or falls, as most rows below do not."""
    is_lone_axis: bool
    """It is a long axis, and no row below is one."""
    all_outside: bool
    """Each number lies outside the range of those below."""
    is_unlike: bool
    has_title: bool
    """Its first cell is a word, above labels with digits."""

    @classmethod
    def of(cls, row: Row, below: list[Row], columns: list[int]) -> "_Signs":
        numbers = np.array([[_value(other[column]) for column in columns] for other in (row, *below)])
        own, rest, steps, count = numbers[0], numbers[1:], np.diff(numbers), len(columns)
        steps = -steps if (steps[0] < 0).all() else steps  # An axis may run backwards.
        rising = np.asarray((steps > 0).all(axis=1) & (count > 1))
        even = rising & (steps == steps[:, :1]).all(axis=1) & ((steps == 1).all(axis=1) | (count > 2))
        is_even = even[0] and 2 * even[1:].sum() < len(rest)
        is_axis = is_even or (count > 2 and rising[0] and 2 * rising[1:].sum() < len(rest))
        is_whole = all(row[column].isdecimal() for column in columns) and len(set(own)) == count
        fractions = is_whole and not any(other[column].isdecimal() for other in below for column in columns)
        outside = ~((own >= np.fmin.reduce(rest)) & (own <= np.fmax.reduce(rest)))
        lone_and_even = is_even and count > (2 if is_whole and _are_years(own) else 3) and not even[1:].any()
        has_digits = [bool(re.search("[0-9]", other[0])) for other in (row, *below)]
        return cls(
            own,
            is_whole,
            fractions,
            is_even,
            is_axis,
            is_lone_axis=lone_and_even or (count > 6 and is_axis and not rising[1:].any()),
            all_outside=bool(outside.all()),
            is_unlike=(fractions and len(rest) > 2) or (outside.mean() > 0.5 and len(rest) >= 10),
            has_title=row[0][:1].isalpha() and not has_digits[0] and all(has_digits[1:]),
        )

    @property
    def are_plain(self) -> bool:
        if self.is_axis and self.above_fractions and self.has_title:
            return True
        if not (self.is_whole and self.is_even):
            return False
        if _are_years(self.numbers) and self.is_unlike and len(self.numbers) > 2:
            return True
        counts_from_zero = self.numbers[0] == 0 and self.above_fractions
        is_usual = _are_years(self.numbers[:1]) or len(self.numbers) > 3 or counts_from_zero
        return is_usual and (self.above_fractions or self.all_outside)

    @property
    def leave_a_doubt(self) -> bool:
        if self.is_lone_axis or (self.above_fractions and self.is_unlike and len(self.numbers) > 2):
            return True
        return sum(map(bool, (self.is_axis, self.is_unlike, self.has_title))) > 1


def _are_years(numbers: np.ndarray) -> bool:
    return bool(1900 <= numbers.min() <= numbers.max() <= 2100)


def _value(cell: str) -> float:
    """Near enough to compare with its neighbours."""
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return np.nan
    return value if abs(value) < 1e300 else np.nan
