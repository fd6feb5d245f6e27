"""Load a file as the values, weights and classes of a problem."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vnsframe import InputError
from vnsframe_cluster.tables.cells import AmbiguousError
from vnsframe_cluster.tables.costs import pivot
from vnsframe_cluster.tables.formats import Graph, Points, Source, read
from vnsframe_cluster.tables.options import SCALES, TableOptions
from vnsframe_cluster.tables.roles import are_coordinates, choose_columns
from vnsframe_cluster.tables.schema import Feature, Schema, unlike_units
from vnsframe_cluster.tables.table import Table

_UNITLESS_METRICS = ("hamming", "jaccard")


@attrs.frozen(eq=False, kw_only=True)
class Dataset:
    """A file, ready to cluster. Every array has one entry for each of the file's rows, in order."""

    values: np.ndarray = attrs.field(repr=False)
    """Scaled float64 values with NaN for missing cells; or costs from rows to sites, with inf for unreachable."""
    table: Table = attrs.field(repr=False)
    """The rows as typed."""
    schema: Schema = attrs.field(repr=False)
    """The columns of `values`. Those of a matrix are its sites."""
    options: TableOptions = attrs.field(repr=False)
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

    def like(self, source: Source) -> Dataset:
        """Another file, such as candidate sites, with the same columns, codes and scales."""
        found = TableOptions(decimal=self.options.decimal, encoding=self.options.encoding, long=self.options.long)
        try:
            return load_with(self.schema, source, found)
        except AmbiguousError:
            given = attrs.evolve(found, sep=self.options.sep, header=self.options.header, decimal=self.table.decimal)
            return load_with(self.schema, source, given)


def load(source: Source, options: TableOptions, metric: str = "euclidean") -> Dataset:
    """Read a file, or standard input for `-`, and choose and scale its columns."""
    if options.scale not in SCALES:
        raise InputError(f"The scale must be one of {', '.join(SCALES)}, not '{options.scale}'.")
    with _naming(source):
        content = read(source, options)
        if isinstance(content, Graph):
            return _numbered_matrix(content.costs, "OR-Library graph, shortest paths", options, content.n_clusters)
        if isinstance(content, np.ndarray):
            if metric == "precomputed" and not (options.columns or options.ignore or options.weight or options.label):
                return _numbered_matrix(content, "NumPy array", options)
            chosen = options if options.columns else attrs.evolve(options, columns=("1..-1",))
            return _from_table(_as_table(content), chosen, metric)
        if options.long:
            return _from_long_table(_as_table(content), options)
        return _from_table(_as_table(content), options, metric, coordinates=isinstance(content, Points))


def load_with(schema: Schema, source: Source, options: TableOptions) -> Dataset:
    """Read a file with the columns, codes and scales that were fitted to another."""
    with _naming(source):
        content = read(source, options)
        if isinstance(content, Graph):
            raise InputError("A graph has no rows to match with those of another file.")
        table = _as_table(content)
        if not options.long:
            return Dataset(values=schema.scaled(schema.encode(table)), table=table, schema=schema, options=options)
        own = _from_long_table(table, options)
        columns = {name: column for column, name in enumerate(own.schema.names)}
        padded = np.column_stack([own.values, np.full(len(own.values), np.inf)])
        return attrs.evolve(own, values=padded[:, [columns.get(name, -1) for name in schema.names]], schema=schema)


@contextlib.contextmanager
def _naming(source: Source) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{'Standard input' if str(source) == '-' else source}: {error}") from None


def _as_table(content: Table | Points | np.ndarray) -> Table:
    if isinstance(content, np.ndarray):
        return Table([pa.chunked_array([column]) for column in np.ascontiguousarray(content.T)], None, "NumPy array")
    return content.table if isinstance(content, Points) else content


def _from_table(table: Table, options: TableOptions, metric: str, *, coordinates: bool = False) -> Dataset:
    columns, reasons = choose_columns(table, options, metric)
    schema = Schema.of(table, columns, metric)
    values = schema.encode(table)

    scale = options.scale
    if coordinates or metric in ("haversine", "precomputed", "gower"):
        if scale not in ("none", "auto"):
            what = "Gower's distance has its own scale" if metric == "gower" else "coordinates and costs never are"
            table.notes.append(f"Not scaled: {what}.")
        scale = "none"
    elif scale == "auto":
        scale = "none"
        if metric not in _UNITLESS_METRICS and not are_coordinates(schema.names) and (unlike := unlike_units(values)):
            scale = "standard"
            table.notes.append(
                f"Standardised the columns, since '{schema.names[unlike[0]]}' has {unlike[1]:,.0f} times the median "
                "spread. To keep the units, use --scale none."
            )
    schema = schema.with_scale(values, scale)
    weight, label = table.find_one(options.weight), table.find_one(options.label)
    return Dataset(
        values=schema.scaled(values),
        table=table,
        schema=schema,
        options=options,
        weights=_weights(table, weight, np.isnan(values).all(axis=1)) if weight is not None else None,
        classes=_classes(table, label) if label is not None else None,
        left_out={table.names[column]: why for column, why in reasons.items()},
    )


def _from_long_table(table: Table, options: TableOptions) -> Dataset:
    columns, _ = choose_columns(table, options, "precomputed")
    weight, label = table.find_one(options.weight), table.find_one(options.label)
    costs, clients, sites = pivot(table, columns, [column for column in (weight, label) if column is not None])
    return Dataset(
        values=costs,
        table=clients,
        schema=_sites(sites, has_header=True),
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
    cells = pc.utf8_trim_whitespace(table.columns[column].cast(pa.string())).fill_null("")
    return pc.index_in(cells, cells.unique()).to_numpy().astype(np.int64)
