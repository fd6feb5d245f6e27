"""One clustered column: how its cells become numbers, in the file it was fitted to and in any other."""

from __future__ import annotations

import attrs
import numpy as np
import pyarrow as pa

from vnsframe import InputError
from vnsframe.output import format_cell, listed
from vnsframe_cluster.data import dates
from vnsframe_cluster.data.categories import TRUTHS, categories_of, category_codes
from vnsframe_cluster.data.cells import AmbiguousError, as_durations
from vnsframe_cluster.data.kinds import kind_of
from vnsframe_cluster.data.table import Kind, Table


@attrs.frozen
class Feature:
    """Its values are `(number - offset) / spread * weight`, or positions in `categories`."""

    name: str
    position: int
    categories: tuple[str, ...] | None = None
    offset: float = 0.0
    spread: float = attrs.field(default=1.0, validator=attrs.validators.gt(0))
    weight: float = attrs.field(default=1.0, validator=attrs.validators.gt(0))
    unit: str | None = None
    """What was written beside the numbers, perhaps nothing. None if that is not known."""
    levels: tuple[str, ...] | None = None
    """Categories in order. The number is the position among them."""
    date_order: dates.Order | None = None
    """For dates, which are counted in days."""
    truths: tuple[str, str] | None = None
    """For a column of false and true, how it writes them. They count as 0 and 1."""
    are_fractions: bool = True
    """Whether most numbers are at most 1, so that a later `12%` can mean 0.12."""

    @classmethod
    def of(cls, table: Table, column: int, takes_categories: bool) -> Feature:
        name, kind = table.names[column], kind_of(table, column)
        if kind is Kind.RANK:
            table.notes.append(f"Column '{name}' counts by rank: {listed(table.levels[column], 8)}.")
            return cls(name, column, levels=table.levels[column])
        if kind is Kind.DATE:
            table.notes.append(f"Column '{name}' holds dates or times, which count in days.")
            return cls(name, column, date_order=_date_order(table, column))
        if takes_categories and kind in (Kind.TEXT, Kind.CATEGORY, Kind.NAME):
            return cls(name, column, categories_of(table, column, exact=kind is Kind.CATEGORY))
        if (numbers := table.numbers(column)).flagged:
            table.notes.append(f"In column '{name}', took the letters after some numbers for flags, and dropped them.")
        unit, fractions = numbers.unit or table.units.get(name, ""), _are_fractions(numbers.values)
        return cls(name, column, unit=unit, truths=_truths(table, column), are_fractions=fractions)

    @property
    def labels(self) -> tuple[str, ...]:
        """The levels or the categories, if it has either."""
        return self.levels or self.categories or ()

    @property
    def is_number(self) -> bool:
        return self.categories is None and self.levels is None and self.date_order is None

    def encode(self, table: Table, column: int) -> np.ndarray:
        """The cells in their own unit. Each category that was not seen in fitting gets a code of its own."""
        if self.is_number:
            return self._numbers(table, column)
        if self.date_order:
            days = dates.as_days(table.texts(column), self.date_order)
            table.refuse(days.words, column, "is not a date. Write it as 2024-01-31, or leave the column out.")
            return days.values
        cells, texts = table.distinct(column)
        codes = np.array(category_codes(texts, self.labels, table.marks(column)))[cells]
        if self.levels:
            table.refuse(codes >= len(self.levels), column, f"has no rank. The ranks are {listed(self.levels)}.")
        return codes

    def format(self, number: float) -> str:
        """An unscaled value, or a mean of them, as the user would write it."""
        if self.truths and number in (0, 1):
            return self.truths[int(number)]
        if self.is_number or np.isnan(number):
            return format_cell(number)
        return dates.format_day(number) if self.date_order else self.labels[round(number)]

    def refuse_words(self, table: Table) -> None:
        """In the file that is clustered, where other columns or another metric may still be chosen."""
        if not self.is_number or self.truths:
            return
        if kind_of(table, self.position) in (Kind.TEXT, Kind.CATEGORY):
            advice = " To cluster text, use `metric='gower'`."
        else:
            advice = " If it is no column of numbers, leave it out with `ignore`, or name it with `categorical`."
        table.values(self.position, advice)

    def _numbers(self, table: Table, column: int) -> np.ndarray:
        if table.numbers(column).words.any() and _truths(table, column):
            cells, texts = table.distinct(column)
            return np.array([TRUTHS.get(text.lower(), np.nan) for text in texts], float)[cells]
        if self.unit == "s" and table.numbers(column).words.any() and (times := as_durations(table.texts(column))):
            return times.values  # They are all short enough to be times of day.
        values = table.values(column)
        unit = table.numbers(column).unit or table.units.get(table.names[column], "")
        if not self._has_unit(unit, values):
            now, was = (f"in {own}" if own else "without a unit" for own in (unit, self.unit))
            raise InputError(f"Column '{self.name}' is {now}, but was {was} when it was clustered. Convert it.")
        return values

    def _has_unit(self, unit: str, values: np.ndarray) -> bool:
        """Bare numbers are taken to be in the earlier unit. But 12% is read as 0.12, which a bare 12 is not."""
        if self.unit in (None, unit):
            return True
        if not unit:
            return self.unit != "%" or _are_fractions(values)
        return unit == "%" and not self.unit and self.are_fractions


def _are_fractions(values: np.ndarray) -> bool:
    sizes = np.abs(values[:1000])
    return bool(np.count_nonzero(sizes > 1) <= np.count_nonzero(sizes <= 1))


def _truths(table: Table, column: int) -> tuple[str, str] | None:
    """The column's words for false and for true, if it holds nothing else."""
    if kind_of(table, column) not in (Kind.TEXT, Kind.CATEGORY):
        is_declared = table.array is None and pa.types.is_boolean(table.columns[column].type)
        return ("False", "True") if is_declared else None
    words = {text.lower(): text for text in table.distinct(column).texts if text.lower() not in table.marks(column)}
    return (words.get("false", "False"), words.get("true", "True")) if words and words.keys() <= TRUTHS.keys() else None


def _date_order(table: Table, column: int) -> dates.Order:
    cells = table.texts(column)
    if len(orders := dates.possible_orders(cells)) > 1:
        raise AmbiguousError(
            f"In column '{table.names[column]}', dates such as '{cells.drop_null()[0]}' could begin with the day or "
            "with the month. Write them as 2024-01-31, or leave the column out with `ignore`."
        )
    return orders[0] if orders else "year"
