"""A source as the values, weights and classes of a problem."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe.output import listed, with_flags
from vnsframe_cluster.data.cells import stripped
from vnsframe_cluster.data.features import Feature
from vnsframe_cluster.data.roles import naming_column
from vnsframe_cluster.data.schema import Schema
from vnsframe_cluster.data.table import Table
from vnsframe_cluster.data.table_options import TableOptions


@attrs.frozen(eq=False, kw_only=True, slots=False)
class Dataset:
    """A file, ready to cluster. Every array has one entry for each of the file's rows, in order."""

    values: np.ndarray = attrs.field(repr=False)
    """Scaled values with NaN for missing cells; or costs from rows to sites, with inf for unreachable."""
    table: Table = attrs.field(repr=False)
    """The rows as typed."""
    schema: Schema = attrs.field(repr=False)
    """The columns of `values`. Those of a matrix are its sites."""
    options: TableOptions = attrs.field(repr=False)
    source: str = ""
    weights: np.ndarray | None = attrs.field(default=None, repr=False)
    demand: np.ndarray | None = attrs.field(default=None, repr=False)
    by_site: dict[str, np.ndarray] = attrs.field(factory=dict, repr=False)
    """What the columns of a long table give for each site, by their roles."""
    classes: np.ndarray | None = attrs.field(default=None, repr=False)
    """An integer code for each row's true class."""
    ranges: list[float] | None = attrs.field(default=None, repr=False)
    """For Gower's distance, if some values are too wild to count: each column's range without them."""
    n_clusters: int | None = None
    """The file's own number of centres."""
    left_out: dict[str, str] = attrs.field(factory=dict)
    """Why each other column is not clustered."""

    @property
    def is_matrix(self) -> bool:
        return self.schema.metric == "precomputed"

    @property
    def categorical(self) -> np.ndarray:
        return np.array([feature.categories is not None for feature in self.schema.features])

    @cached_property
    def gaps(self) -> np.ndarray:
        """How many of each row's values are missing."""
        if self.is_matrix or not np.isnan(self.values.min()):
            return np.zeros(len(self.values), int)
        return np.count_nonzero(np.isnan(self.values), axis=1)

    @property
    def empty(self) -> np.ndarray:
        """For each row, whether it has no values."""
        return self.gaps == self.values.shape[1]

    @property
    def incomplete(self) -> np.ndarray:
        """The rows that have some values but not all."""
        return np.flatnonzero((self.gaps > 0) & ~self.empty)

    @cached_property
    def name_column(self) -> int | None:
        if self.options.long:
            return 0
        return naming_column(self.table, [] if self.is_matrix else self.schema.locate(self.table))

    def row_names(self, rows: np.ndarray) -> list[str]:
        """What the first column of names calls these rows. Without one, they are #1, #2 and so on."""
        cells = [""] * len(rows) if self.name_column is None else self._texts(self.name_column, rows)
        return [cell or f"#{row + 1}" for row, cell in zip(rows, cells, strict=True)]

    def site_names(self, sites: np.ndarray | None = None) -> list[str]:
        """The names of these sites, or of all: the columns of a matrix, or else the rows."""
        sites = np.arange(self.values.shape[self.is_matrix]) if sites is None else sites
        if not self.is_matrix:
            return self.row_names(sites)
        return [self.schema.features[site].name for site in sites]

    def originals(self, rows: np.ndarray) -> list[list[float | str | None]]:
        """The clustered columns of these rows, as the file has them."""

        def cells(feature: Feature, column: int, coded: np.ndarray) -> list[Any]:
            if feature.truths:
                return [{"false": False, "true": True}.get(cell.lower()) for cell in self._texts(column, rows)]
            if feature.is_number:
                return self.table.numbers(column).values[rows].tolist()
            return [None if gap else cell for cell, gap in zip(self._texts(column, rows), np.isnan(coded), strict=True)]

        columns = map(cells, self.schema.features, self.schema.locate(self.table), self.values[rows].T)
        return [list(row) for row in zip(*columns, strict=True)]

    def _texts(self, column: int, rows: np.ndarray) -> list[str]:
        return stripped(self.table.columns[column].take(rows)).to_pylist()

    def refuse_missing(self, method: str, otherwise: str = "ignore their columns, or use medoids") -> None:
        """Name the missing cells of rows that are not empty, for a method that cannot use them."""
        if len(rows := self.incomplete):
            columns, count = self.schema.locate(self.table), self.gaps[rows].sum()
            cells = np.argwhere(np.isnan(self.values[rows[:5]]))[:5]
            places = "; ".join(self.table.place(int(rows[row]), columns[feature]) for row, feature in cells)
            raise InputError(
                f"{self.source}: {method} cannot use missing cells, and there are {count:,}: {places}"
                f"{'; and more' if count > 5 else ''}. Fill them in, or {otherwise}."
            )

    @property
    def notes(self) -> list[str]:
        """What was decided in reading, and the options that would decide otherwise."""
        return list(map(with_flags, self.table.notes))

    def account(self) -> list[str]:
        """How the file was read, in sentences."""
        table, names = self.table, self.schema.names
        lines = [f"Read {len(table):,} rows from {Path(self.source).name}: {table.format}."]
        lines.append(f"Used {len(names):,} {'site' if self.is_matrix else 'column'}(s): {listed(names)}.")
        for reason in dict.fromkeys(self.left_out.values()):
            lines.append(
                f"Left out ({reason}): {listed([name for name, why in self.left_out.items() if why == reason])}."
            )
        if len(rows := self.incomplete) and self.schema.metric == "dtw":
            lines.append(f"{len(rows):,} series end before the last column.")
        elif len(rows):
            lines.append(
                f"{self.gaps[rows].sum():,} cell(s) in {len(rows):,} row(s) are missing; "
                "distances use the columns that both rows have."
            )
        if empty := np.count_nonzero(self.empty):
            lines.append(f"{empty:,} row(s) have no values, and get cluster -1.")
        return lines + self.notes
