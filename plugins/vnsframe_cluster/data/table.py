"""A file's cells, as typed, before any column has a role."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

import attrs
import numpy as np
import pyarrow as pa

from vnsframe import InputError, did_you_mean
from vnsframe.output import listed
from vnsframe_cluster.data.cells import Numbers, parse
from vnsframe_cluster.data.table_options import Columns


@attrs.define(eq=False, slots=False)
class Table:
    """Columns of equal length. They hold text, except where the format itself stores numbers."""

    columns: list[pa.ChunkedArray]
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
    names: list[str] = attrs.field(init=False)
    """A distinct name for each column."""
    _numbers: dict[int, Numbers] = attrs.field(init=False, factory=dict)

    def __attrs_post_init__(self) -> None:
        typed = [" ".join(name.split()) for name in self.header or [""] * len(self.columns)]
        uses = Counter(typed)
        self.names = [
            f"column_{position}" if not name else f"{name} ({position})" if uses[name] > 1 else name
            for position, name in enumerate(typed, 1)
        ]

    def __len__(self) -> int:
        return len(self.columns[0])

    def numbers(self, column: int) -> Numbers:
        if column not in self._numbers:
            self._numbers[column] = parse(self.columns[column], self.decimal)
        return self._numbers[column]

    def values(self, column: int, advice: str = "") -> np.ndarray:
        """The column's numbers, with NaN for missing cells. A word among them is an error."""
        values, words = self.numbers(column)
        self.refuse(words, column, f"is not a number. Correct it, or empty it if it is missing.{advice}")
        return values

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
        columns = [column.take(rows) for column in self.columns]
        return attrs.evolve(self, columns=columns, row_number=lambda row: place(int(rows[row])))

    def find(self, references: Columns) -> list[int]:
        """The columns meant by names, positions, lists and ranges. A name wins over a position."""
        references = [references] if isinstance(references, str | int) else references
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

    def _find(self, reference: str) -> list[int]:
        width = len(self.columns)
        if (column := self.named(reference)) is not None:
            return [column]
        if "," in reference and reference.strip(", "):
            return self.find([part for part in reference.split(",") if part.strip()])
        if re.fullmatch(r"-?[0-9]{1,9}", reference):
            if not 1 <= abs(position := int(reference)) <= width:
                raise InputError(f"There is no column {position}: positions run from 1 to {width}.")
            return [position - 1 if position > 0 else width + position]
        if len(ends := reference.split("..")) == 2 and all(ends):
            first, last = sorted(self._find(end.strip())[0] for end in ends)
            return list(range(first, last + 1))
        hint = did_you_mean(reference, self.names)
        raise InputError(f"There is no column '{reference}'. {hint}The columns are {listed(self.names)}.")
