"""Load a file as the values, weights and classes of a problem."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from functools import cached_property
from os import PathLike
from pathlib import Path

import attrs
import numpy as np
import pyarrow as pa

from vnsframe import InputError
from vnsframe.output import listed
from vnsframe_cluster.data.cells import AmbiguousError, factorise, stripped, trimmed
from vnsframe_cluster.data.costs import pivot
from vnsframe_cluster.data.readers.formats import Graph, Source, read
from vnsframe_cluster.data.roles import choose_columns, naming_column
from vnsframe_cluster.data.scaling import fit_scale
from vnsframe_cluster.data.schema import Feature, Schema
from vnsframe_cluster.data.table import Table
from vnsframe_cluster.data.table_options import SCALES, TableOptions
from vnsframe_cluster.model.metric import Metric


@attrs.frozen(eq=False, kw_only=True, slots=False)
class Dataset:
    """A file, ready to cluster. Every array has one entry for each of the file's rows, in order."""

    values: np.ndarray = attrs.field(repr=False)
    """Scaled float64 values with NaN for missing cells; or costs from rows to sites, with inf for unreachable."""
    table: Table = attrs.field(repr=False)
    """The rows as typed."""
    schema: Schema = attrs.field(repr=False)
    """The columns of `values`. Those of a matrix are its sites."""
    options: TableOptions = attrs.field(repr=False)
    source: str = ""
    weights: np.ndarray | None = attrs.field(default=None, repr=False)
    classes: np.ndarray | None = attrs.field(default=None, repr=False)
    """An integer code for each row's true class."""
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

    def like(self, source: Source) -> Dataset:
        """Another file, such as candidate sites, with the same columns, codes and scales."""
        found = TableOptions(
            decimal=self.options.decimal, encoding=self.options.encoding, sheet=self.options.sites_sheet
        )
        try:
            return load_with(self.schema, source, found)
        except AmbiguousError:
            given = attrs.evolve(found, sep=self.options.sep, header=self.options.header, decimal=self.table.decimal)
            return load_with(self.schema, source, given)

    def row_names(self, rows: np.ndarray) -> list[str]:
        """What the first column of names calls these rows. Without one, they are #1, #2 and so on."""
        table, used = self.table, [] if self.is_matrix else self.schema.locate(self.table)
        column = 0 if self.options.long else naming_column(table, used)
        cells = [""] * len(rows) if column is None else table.columns[column].take(rows).cast(pa.string()).to_pylist()
        return [(cell or "").strip() or f"#{row + 1}" for row, cell in zip(rows, cells, strict=True)]

    def site_names(self, sites: np.ndarray | None = None) -> list[str]:
        """The names of these sites, or of all: the columns of a matrix, or else the rows."""
        sites = np.arange(self.values.shape[self.is_matrix]) if sites is None else sites
        if not self.is_matrix:
            return self.row_names(sites)
        return [self.schema.features[site].name for site in sites]

    def originals(self, rows: np.ndarray) -> list[list[float | str | None]]:
        """The clustered columns of these rows, as the file has them."""
        table = self.table
        columns = [
            table.numbers(column).values[rows].tolist()
            if feature.categories is None
            else trimmed(table.columns[column].take(rows)).to_pylist()
            for feature, column in zip(self.schema.features, self.schema.locate(table), strict=True)
        ]
        return [list(row) for row in zip(*columns, strict=True)]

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

    def account(self) -> list[str]:
        """How the file was read, in sentences."""
        table, names = self.table, self.schema.names
        lines = [f"Read {len(table):,} rows from {Path(self.source).name}: {table.format}."]
        lines.append(f"Used {len(names):,} {'site' if self.is_matrix else 'column'}(s): {listed(names)}.")
        for reason in dict.fromkeys(self.left_out.values()):
            lines.append(
                f"Left out ({reason}): {listed([name for name, why in self.left_out.items() if why == reason])}."
            )
        if len(rows := self.incomplete):
            lines.append(
                f"{self.gaps[rows].sum():,} cell(s) in {len(rows):,} row(s) are missing; "
                "distances use the columns that both rows have."
            )
        if empty := np.count_nonzero(self.empty):
            lines.append(f"{empty:,} row(s) have no values, and get cluster -1.")
        return lines + table.notes


def load(source: Source, options: TableOptions, metric: Metric) -> Dataset:
    """Read a file, standard input for `-`, a DataFrame or an array, and choose and scale its columns."""
    if options.scale not in SCALES:
        raise InputError(f"The scale must be one of {', '.join(SCALES)}, not '{options.scale}'.")
    with _naming(source) as name:
        return attrs.evolve(_from_content(read(source, options), options, metric), source=name)


def load_with(schema: Schema, source: Source, options: TableOptions) -> Dataset:
    """Read a file with the columns, codes and scales that were fitted to another."""
    with _naming(source) as name:
        content = read(source, options)
        if isinstance(content, Graph):
            raise InputError("A graph has no rows to match with those of another file.")
        table = _as_table(content)
        if schema.pair_columns:
            options = attrs.evolve(options, long=True, columns=schema.pair_columns)
            own = _from_long_table(table, options)
            columns = {site: column for column, site in enumerate(own.schema.names)}
            padded = np.column_stack([own.values, np.full(len(own.values), np.inf)])
            table, values = own.table, padded[:, [columns.get(site, -1) for site in schema.names]]
        else:
            values = schema.rows(schema.encode(table))
        return Dataset(values=values, table=table, schema=schema, options=options, source=name)


@contextlib.contextmanager
def _naming(source: Source) -> Iterator[str]:
    name = "the data" if not isinstance(source, str | PathLike) else "standard input" if source == "-" else str(source)
    try:
        yield name
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def _from_content(content: Table | Graph | np.ndarray, options: TableOptions, metric: Metric) -> Dataset:
    if isinstance(content, Graph):
        return _numbered_matrix(content.costs, "OR-Library graph, shortest paths", options, content.n_clusters)
    if options.long:
        if metric.name not in ("precomputed", "euclidean"):
            raise InputError(f"A long table gives its own costs, so the metric cannot be {metric.name}.")
        return _from_long_table(_as_table(content), options)
    if isinstance(content, np.ndarray):
        if metric.name == "precomputed" and not (options.columns or options.ignore or options.weight or options.label):
            return _numbered_matrix(content, "NumPy array", options)
        options = attrs.evolve(options, columns=options.columns or "1..-1")
    return _from_table(_as_table(content), options, metric)


def _as_table(content: Table | np.ndarray) -> Table:
    if isinstance(content, np.ndarray):
        return Table([pa.chunked_array([column]) for column in np.ascontiguousarray(content.T)], None, "NumPy array")
    return content


def _from_table(table: Table, options: TableOptions, metric: Metric) -> Dataset:
    used, reasons = choose_columns(table, options, metric.name)
    schema = Schema.of(table, used, metric.name)
    columns = schema.encode(table)
    weight, label = table.find_one(options.weight), table.find_one(options.label)
    weights = None if weight is None else _weights(table, weight, np.logical_and.reduce(np.isnan(columns)))
    schema = fit_scale(schema, columns, table, options, metric, weights)
    return Dataset(
        values=schema.rows(columns),
        table=table,
        schema=schema,
        options=options,
        weights=weights,
        classes=None if label is None else _classes(table, label),
        left_out={table.names[column]: why for column, why in reasons.items()},
    )


def _from_long_table(table: Table, options: TableOptions) -> Dataset:
    columns, _ = choose_columns(table, options, "precomputed")
    weight, label = table.find_one(options.weight), table.find_one(options.label)
    costs, clients, sites = pivot(table, columns, [column for column in (weight, label) if column is not None])
    return Dataset(
        values=costs,
        table=clients,
        schema=attrs.evolve(_sites(sites, has_header=True), pair_columns=tuple(table.names[c] for c in columns)),
        options=options,
        weights=_weights(clients, 1, np.zeros(len(clients), bool)) if weight is not None else None,
        classes=_classes(clients, len(clients.columns) - 1) if label is not None else None,
    )


def _numbered_matrix(costs: np.ndarray, format: str, options: TableOptions, n_clusters: int | None = None) -> Dataset:
    if options.columns or options.ignore or options.weight is not None or options.label is not None:
        raise InputError("The file is a graph, which has no columns to choose.")
    return Dataset(
        values=costs,
        table=Table([pa.chunked_array([np.arange(1, len(costs) + 1)])], ["client"], format),
        schema=_sites([str(site + 1) for site in range(costs.shape[1])], has_header=False),
        options=options,
        n_clusters=n_clusters,
    )


def _sites(names: list[str], *, has_header: bool) -> Schema:
    return Schema(tuple(Feature(name, site) for site, name in enumerate(names)), "precomputed", has_header, len(names))


def _weights(table: Table, column: int, empty_rows: np.ndarray) -> np.ndarray:
    weights = table.values(column)
    weights = np.where(empty_rows & np.isnan(weights), 0.0, weights)
    table.refuse(~(weights >= 0) | np.isinf(weights), column, "is not a weight: each row needs a number from 0 up.")
    return weights


def _classes(table: Table, column: int) -> np.ndarray:
    return factorise(stripped(table.columns[column]))[0].astype(np.int64)
