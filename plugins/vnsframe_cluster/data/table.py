"""A file's cells, as typed, before any column has a role."""

from __future__ import annotations

import enum
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

import attrs
import numpy as np
import pyarrow as pa

from vnsframe import InputError, did_you_mean
from vnsframe.output import listed
from vnsframe_cluster.data.array_columns import ArrayColumns
from vnsframe_cluster.data.cells import MISSING, Distinct, Numbers, factorise, is_number, parse, stripped, trimmed
from vnsframe_cluster.data.table_options import Columns, Reading


class Kind(enum.Enum):
    """What a column holds."""

    NUMBER = enum.auto()
    ELEMENT = enum.auto()
    """Numbers that are part of a vector, a point or a matrix, and so are never identifiers."""
    TEXT = enum.auto()
    CATEGORY = enum.auto()
    RANK = enum.auto()
    """Categories in an order."""
    DATE = enum.auto()
    NAME = enum.auto()
    """The names of the rows."""


@attrs.define(eq=False, slots=False)
class Table:
    """Columns of equal length. They hold text, except where the format itself stores numbers."""

    columns: Sequence[pa.ChunkedArray]
    header: Sequence[str] | None
    """The column names as typed."""
    format: str
    """How the file was read, in words."""
    sep: str = ","
    decimal: str = "."
    row_number: Callable[[int], int] = lambda row: row + 1
    """Where a row stands in the file, as an editor or a spreadsheet numbers it."""
    notes: list[str] = attrs.field(factory=list)
    coordinates: bool = False
    """Whether the format itself says that the numbers are coordinates."""
    metric: str | None = None
    """The metric that the format itself declares."""
    weight: str | None = None
    """The column in which the format itself gives weights."""
    declared: dict[int, Kind] = attrs.field(factory=dict)
    """The types that the format or the user declares. The others are guessed."""
    levels: dict[int, tuple[str, ...]] = attrs.field(factory=dict)
    """The categories of each column of ranks, from the lowest."""
    units: dict[str, str] = attrs.field(factory=dict)
    """Those that are given apart from the cells, by the names of the columns."""
    vectors: dict[str, range] = attrs.field(factory=dict)
    """The columns that each vector was spread into. Positions count it as one."""
    missing: tuple[str, ...] = ()
    """The user's marks of a missing cell, in lower case."""
    reading: Reading = attrs.field(factory=Reading)
    names: list[str] = attrs.field(init=False)
    """A distinct name for each column."""
    guessed: dict[int, Kind] = attrs.field(init=False, factory=dict)
    """The types that have been guessed so far."""
    _numbers: dict[int, Numbers] = attrs.field(init=False, factory=dict)
    _distinct: dict[int, Distinct] = attrs.field(init=False, factory=dict)

    def __attrs_post_init__(self) -> None:
        typed = [" ".join(name.split()) for name in self.header or [""] * len(self.columns)]
        uses = Counter(typed)
        self.names = [
            f"column_{position}" if not name else f"{name} ({position})" if uses[name] > 1 else name
            for position, name in enumerate(typed, 1)
        ]

    def __len__(self) -> int:
        return len(self.columns[0] if self.array is None else self.array)

    @property
    def array(self) -> np.ndarray | None:
        """The cells, if they are those of a large array."""
        return self.columns.rows if isinstance(self.columns, ArrayColumns) else None

    @property
    def width(self) -> int:
        """How many columns there are, without the index of a DataFrame, which follows them."""
        width = len(self.columns)
        while width > 1 and self.declared.get(width - 1) is Kind.NAME:
            width -= 1
        return width

    def numbers(self, column: int) -> Numbers:
        if isinstance(self.columns, ArrayColumns):
            return self.columns.numbers(column)
        if column not in self._numbers:
            self._numbers[column] = parse(self.columns[column], self.decimal, self.missing)
        return self._numbers[column]

    def distinct(self, column: int) -> Distinct:
        """The cells as text without surrounding spaces. A null is an empty text."""
        if column not in self._distinct:
            self._distinct[column] = factorise(stripped(self.columns[column]))
        return self._distinct[column]

    def marks(self, column: int) -> tuple[str, ...]:
        """What stands for a missing cell in a column of text. A format with types has a null of its own."""
        return ("", *self.missing) if self.missing or column in self.declared else MISSING

    def texts(self, column: int, rows: int | None = None) -> pa.ChunkedArray:
        """The column's first cells, or all, as text with null for missing ones."""
        return trimmed(self.columns[column][:rows], self.marks(column))

    def values(self, column: int, advice: str = "") -> np.ndarray:
        """The column's numbers, with NaN for missing cells. A word among them is an error."""
        numbers = self.numbers(column)
        if numbers.words.any():
            self.refuse(numbers.words, column, f"is not a number. {self._remedy(column)}{advice}")
        return numbers.values

    def _remedy(self, column: int) -> str:
        words = self.numbers(column).words
        row = int(np.argmax(words))
        if is_number(cell := self.columns[column][row].as_py().strip()):
            return "Its unit, flag or decimal mark is not that of the rest of the column. Correct it."
        remedy = f"Correct it; or, if it marks a missing value, say `missing={cell[:40]!r}`."
        others = (self.numbers(other) for other in range(len(self.columns)))
        heads = self.header is None or all(other.words[row] or np.isnan(other.values[row]) for other in others)
        if self.reading.header is not None and row < 20 and heads and not words[row + 1 : row + 2].any():
            return f"If this row names the columns, say `header={self.row_number(row)}`. Otherwise: {remedy}"
        return remedy

    def refuse(self, faulty: np.ndarray, column: int, complaint: str) -> None:
        """Raise an error that names the first faulty cell of the column, if there is one."""
        if count := np.count_nonzero(faulty):
            row = int(np.argmax(faulty))
            more = f" (and {count - 1:,} more)" if count > 1 else ""
            raise InputError(f"{self.place(row, column)}: {self.quote(row, column)}{more} {complaint}")

    def place(self, row: int, column: int) -> str:
        return f"row {self.row_number(row)}, column '{self.names[column]}'"

    def quote(self, row: int, column: int) -> str:
        cell = self.columns[column][row].as_py()
        return "an empty cell" if cell in (None, "") else repr(str(cell).strip()[:40])

    def take(self, rows: np.ndarray) -> Table:
        """A table of these rows, which still knows where they stand in the file."""
        place = self.row_number
        columns = [own.take(rows) for own in self.columns] if self.array is None else ArrayColumns(self.array[rows])
        return attrs.evolve(self, columns=columns, row_number=lambda row: place(int(rows[row])))

    def with_columns(self, values: Mapping[str, np.ndarray]) -> Table:
        """A table with these numbers in the columns of their names, or else in new ones."""
        columns, header, declared = list(self.columns), list(self.header or self.names), dict(self.declared)
        for name, own in values.items():
            column = len(columns) if (found := self.named(name)) is None else found
            columns[column : column + 1] = [pa.chunked_array([pa.array(own, from_pandas=True)])]
            header[column : column + 1] = [name]
            declared.pop(column, None)
        return attrs.evolve(self, columns=columns, header=header, declared=declared, notes=[*self.notes])

    def spread(self, vectors: Mapping[int, list[pa.ChunkedArray]]) -> Table:
        """A table with the elements of some columns in their place."""
        columns: list[pa.ChunkedArray] = []
        declared: dict[int, Kind] = {}
        header, levels, spans = [], {}, {}
        for old, name in enumerate(self.header or self.names):
            new, parts = len(columns), vectors.get(old)
            columns += parts or [self.columns[old]]
            header += [f"{self.names[old]}[{part}]" for part in range(len(parts))] if parts else [name]
            if parts:
                spans[self.names[old]] = range(new, len(columns))
                declared |= dict.fromkeys(range(new, len(columns)), Kind.ELEMENT)
            elif old in self.declared:
                declared[new], levels[new] = self.declared[old], self.levels.get(old, ())
        return attrs.evolve(self, columns=columns, header=header, declared=declared, levels=levels, vectors=spans)

    def find(self, references: Columns) -> list[int]:
        """The columns meant by names, positions, lists and ranges. A name wins over a position."""
        if isinstance(references, str) or not isinstance(references, Iterable):
            references = [references]
        return list(dict.fromkeys(column for reference in references for column in self._find(str(reference).strip())))

    def find_one(self, reference: str | int | None) -> int | None:
        if reference is None:
            return None
        found = self.find(reference)
        if len(found) != 1:
            raise InputError(f"'{reference}' must be one column.")
        return found[0]

    def named(self, name: str) -> int | None:
        """The column of that name, in any letter case if none has it exactly."""
        alike = self._by_folded_name.get(name.casefold(), [])
        exact = [column for column in alike if self.names[column] == name] or alike
        return exact[0] if len(exact) == 1 else None

    @cached_property
    def _by_folded_name(self) -> dict[str, list[int]]:
        columns = defaultdict(list)
        for column, name in enumerate(self.names):
            columns[name.casefold()].append(column)
        return columns

    @cached_property
    def _positions(self) -> list[range]:
        """The columns at each position of the file."""
        inner = {column for span in self.vectors.values() for column in span[1:]}
        starts = [column for column in range(self.width + 1) if column not in inner]
        return list(map(range, starts, starts[1:]))

    def _find(self, reference: str) -> list[int]:
        width = len(self._positions)
        if (column := self.named(reference)) is not None:
            return [column]
        for name, span in self.vectors.items():
            if name.casefold() == reference.casefold():
                return list(span)
        if "," in reference and reference.strip(", "):
            return self.find([part for part in reference.split(",") if part.strip()])
        if re.fullmatch(r"-?[0-9]{1,9}", reference):
            if not 1 <= abs(position := int(reference)) <= width:
                raise InputError(f"There is no column {position}: positions run from 1 to {width}.")
            return list(self._positions[position - 1 if position > 0 else position])
        if len(ends := reference.split("..")) == 2 and all(ends):
            found = [column for end in ends for column in self._find(end.strip())]
            return list(range(min(found), max(found) + 1))
        hint = did_you_mean(reference, self.names)
        raise InputError(f"There is no column '{reference}'. {hint}The columns are {listed(self.names)}.")
