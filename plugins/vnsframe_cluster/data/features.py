"""One clustered column: how its cells become numbers, in the file it was fitted to and in any other."""

from __future__ import annotations

import re
import unicodedata

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe.output import format_cell, listed
from vnsframe_cluster.data import dates
from vnsframe_cluster.data.cells import AmbiguousError, factorise, stripped
from vnsframe_cluster.data.kinds import kind_of
from vnsframe_cluster.data.table import Kind, Table

_TRUTHS = {"true": "1", "false": "0"}


@attrs.frozen
class Feature:
    """Its values are `(number - offset) / spread * weight`, or positions in `categories`."""

    name: str
    position: int
    categories: tuple[str, ...] | None = None
    offset: float = 0.0
    spread: float = 1.0
    weight: float = 1.0
    unit: str | None = None
    """What was written beside the numbers, perhaps nothing. None if that is not known."""
    levels: tuple[str, ...] | None = None
    """Categories in order. The number is the position among them."""
    date_order: dates.Order | None = None
    """For dates, which are counted in days."""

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
            return cls(name, column, _categories(table, column, exact=kind is Kind.CATEGORY))
        if (numbers := table.numbers(column)).flagged:
            table.notes.append(f"In column '{name}', took the letters after some numbers for flags, and dropped them.")
        return cls(name, column, unit=numbers.unit)

    def encode(self, table: Table, column: int) -> np.ndarray:
        """The cells in their own unit. Each category that was not seen in fitting gets a code of its own."""
        if self.date_order:
            days = dates.as_days(table.texts(column), self.date_order)
            table.refuse(days.words, column, "is not a date. Write it as 2024-01-31, or leave the column out.")
            return days.values
        if (known := self.levels or self.categories) is None:
            return self._numbers(table, column)
        cells, found = factorise(stripped(table.columns[column]))
        codes = np.array(self.codes(found, table.marks(column)))[cells]
        if self.levels:
            table.refuse(codes >= len(known), column, f"has no rank. The ranks are {listed(known)}.")
        return codes

    def codes(self, names: list[str], marks: tuple[str, ...] = ()) -> list[float]:
        """The code of each name: that of the same category, or else of one spelt alike. NaN for one of the marks."""
        known = self.levels or self.categories or ()
        exact = {name: code for code, name in enumerate(known)}
        alike = {_key(name): code for name, code in reversed(exact.items())}
        alike = {_whole_number(name): code for name, code in reversed(exact.items())} | alike
        unseen: dict[str, int] = {}

        def code(name: str) -> float:
            if name in exact:
                return exact[name]
            if name.lower() in marks:
                return np.nan
            for key in (_key(name), _whole_number(name)):
                if key in alike:
                    return alike[key]
            return unseen.setdefault(key, len(known) + len(unseen))

        return list(map(code, names))

    @property
    def is_number(self) -> bool:
        return self.categories is None and self.levels is None and self.date_order is None

    def format(self, number: float) -> str:
        """An unscaled value, or a mean of them, as the user would write it."""
        if self.is_number or np.isnan(number):
            return format_cell(number)
        return dates.format_day(number) if self.date_order else (self.levels or self.categories or ())[round(number)]

    def _numbers(self, table: Table, column: int) -> np.ndarray:
        if kind_of(table, column) in (Kind.TEXT, Kind.CATEGORY):
            cells, found = factorise(stripped(table.columns[column]))
            truths = [_TRUTHS.get(word := name.lower(), "nan" * (word in table.marks(column))) for name in found]
            if all(truths):
                return np.array(truths, float)[cells]
            advice = " To cluster text, use `metric='gower'`."
        else:
            advice = " If it is no column of numbers, leave it out with `ignore`, or name it with `categorical`."
        values, unit = table.values(column, advice), table.numbers(column).unit
        if self.unit is not None and unit not in ("", "%" * (not self.unit), self.unit):
            was = f"in {self.unit}" if self.unit else "without a unit"
            raise InputError(f"Column '{self.name}' is in {unit}, but was {was} when it was clustered. Convert it.")
        return values


def _date_order(table: Table, column: int) -> dates.Order:
    cells = table.texts(column)
    if len(orders := dates.possible_orders(cells)) > 1:
        raise AmbiguousError(
            f"In column '{table.names[column]}', dates such as '{cells.drop_null()[0]}' could begin with the day or "
            "with the month. Write them as 2024-01-31, or leave the column out with `ignore`."
        )
    return orders[0] if orders else "year"


def _categories(table: Table, column: int, *, exact: bool) -> tuple[str, ...]:
    """The first spelling of each category."""
    found, marks = factorise(stripped(table.columns[column]))[1], table.marks(column)
    names, about = [name for name in found if name.lower() not in marks], f"In column '{table.names[column]}'"
    if not table.missing and "na" in marks and (mark := next((own for own in found if own in ("NA", "Na")), None)):
        # North America, Namibia and sodium stand among codes of two letters.
        alike = [name for name in names if re.fullmatch("[A-Z]{2}" if mark == "NA" else "[A-Z][a-z]", name)]
        if 2 * len(alike) > len(names):
            table.notes.append(f"{about}, '{mark}' is a code like '{alike[0]}'. For a gap, say `missing='{mark}'`.")
            names = [name for name in found if name == mark or name.lower() not in marks]
        else:
            table.notes.append(f"{about}, '{mark}' is a missing value. If it is a category, say `missing=''`.")
    if exact:
        return tuple(names)
    first: dict[str, str] = {}
    if merged := [f"'{name}' as '{first[_key(name)]}'" for name in names if first.setdefault(_key(name), name) != name]:
        table.notes.append(f"{about}, counted {listed(merged, 5)}.")
    return tuple(first.values())


def _key(category: str) -> str:
    """`Gold`, `gold` and `GOLD.` are one category. In a short code, such as the genotype `Aa`, case may matter."""
    text = unicodedata.normalize("NFKC", category)
    return text.casefold().removesuffix(".") if len(text) > 2 else text


def _whole_number(category: str) -> str:
    """A key that survives a trip through another program, which may write 1 as `1.0`, `01` or `True`."""
    number = re.fullmatch(r"(-?)0*(\d+)(\.0+)?", category)
    return number[1] + number[2] if number else _TRUTHS.get(category.lower(), _key(category))
