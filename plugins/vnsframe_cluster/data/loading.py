"""Load a source as a dataset: by choosing its columns, or by the schema of an earlier one."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from os import PathLike
from typing import Any

import attrs
import numpy as np
import pyarrow as pa

from vnsframe import InputError
from vnsframe_cluster.data.array_columns import LARGE_ARRAY, ArrayColumns
from vnsframe_cluster.data.cells import is_number
from vnsframe_cluster.data.dataset import Dataset
from vnsframe_cluster.data.features import Feature
from vnsframe_cluster.data.loads import amounts, by_name
from vnsframe_cluster.data.long_tables import first_rows, pivot
from vnsframe_cluster.data.opened import Opened
from vnsframe_cluster.data.parallel import shared_out
from vnsframe_cluster.data.readers.formats import Content, Source, read
from vnsframe_cluster.data.readers.instances import Costs
from vnsframe_cluster.data.readers.unpacking import read_bytes
from vnsframe_cluster.data.roles import choose_columns, remarks_on, weight_column
from vnsframe_cluster.data.scaling import fit_scale, tamed, with_column_weights
from vnsframe_cluster.data.schema import Schema
from vnsframe_cluster.data.table import Kind, Table
from vnsframe_cluster.data.table_options import NoSheetError, TableOptions
from vnsframe_cluster.model.metric import Metric
from vnsframe_cluster.model.validation import as_weights


def load(source: Source, options: TableOptions, metric: Metric) -> Dataset:
    """Read a file, standard input for `-`, a DataFrame or an array, and choose and scale its columns."""
    with naming(source) as name:
        content = read(source, options, matrix=metric.values == "costs")
        return attrs.evolve(_from_content(content, options, metric), source=name)


def load_with(schema: Schema, source: Source, options: TableOptions, *, same_sheet: bool = True) -> Dataset:
    """Read a source with the columns, codes and scales that were fitted to another, and as that one was read.

    `options` come first. A file that cannot be read in the earlier way is read on its own terms.
    """
    options = attrs.evolve(options, missing=options.missing or schema.missing)
    with naming(source) as name:
        source = read_bytes(source) if isinstance(source, str) and source == "-" else source
        if same_sheet and options.sheet is None and schema.reading.sheet is not None:
            with contextlib.suppress(NoSheetError):
                return _by_schema(schema, source, attrs.evolve(options, sheet=schema.reading.sheet), name)
        return _by_schema(schema, source, options, name)


def load_like(dataset: Dataset, source: Source) -> Dataset:
    """Candidate sites, with the columns, codes and scales of the clients."""
    return load_with(dataset.schema, source, TableOptions(sheet=dataset.options.sites_sheet), same_sheet=False)


def open_source(source: Source, options: TableOptions) -> Opened:
    """Read a file, a DataFrame or an array now, so that it need not be read again."""
    with naming(source) as name:
        content = read(source, options)
        return Opened(name, _as_table(content, options) if isinstance(content, Table) else content)


def load_table(source: Source, options: TableOptions) -> Table:
    """The cells of a file, a DataFrame or an array, before any column has a role."""
    if isinstance(content := read(source, options), Costs):
        raise InputError(f"The file gives costs between numbered places ({content.format}), and has no columns.")
    return _as_table(content, options)


def whole_table(data: Any) -> Table:
    """Every column of a DataFrame, an array or a list of rows, without an index. Positions match them, not names."""
    if hasattr(data, "iloc") or not hasattr(data, "columns"):
        import pandas as pd

        data = pd.DataFrame(data).reset_index(drop=True)
    return _as_table(read(data, TableOptions()), TableOptions())


@contextlib.contextmanager
def naming(source: Source) -> Iterator[str]:
    """Put the source's name before any `InputError`."""
    name = "the data" if not isinstance(source, str | PathLike) else "standard input" if source == "-" else str(source)
    name = source.name if isinstance(source, Opened) else name
    try:
        yield name
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def _by_schema(schema: Schema, source: Source, options: TableOptions, name: str) -> Dataset:
    """Of two faults, one in a cell says more than a failure to find the columns."""
    kept = {key: getattr(schema.reading, key) for key in ("sep", "decimal", "header") if getattr(options, key) is None}
    faults: dict[str, InputError] = {}
    as_before = attrs.evolve(options, **kept)
    for attempt in [options] if as_before == options else [as_before, options]:
        stage = "columns"
        try:
            table = _matching_table(schema, source, attempt)
            stage = "cells"
            values, table = _values_by(schema, table)
            attempt = attrs.evolve(attempt, long=bool(schema.pair_columns))
            return Dataset(values=values, table=table, schema=schema, options=attempt, source=name)
        except InputError as fault:
            faults[stage] = fault
    raise faults.get("cells") or faults["columns"]


def _matching_table(schema: Schema, source: Source, options: TableOptions) -> Table:
    matrix = schema.metric == "precomputed"
    content = read(source, options, matrix=matrix, usual_encoding=schema.reading.encoding)
    table = _as_table(content.values if isinstance(content, Costs) else content, options)
    if schema.pair_columns:
        table.find(schema.pair_columns)
    else:
        schema.locate(table)
    return table


def _values_by(schema: Schema, table: Table) -> tuple[np.ndarray, Table]:
    """The values, and the table of their rows."""
    if not schema.pair_columns:
        return schema.rows(schema.encode(table)), table
    pairs = pivot(table, table.find(schema.pair_columns), [], schema.names, schema.same_places)
    return pairs.costs[:, : len(schema.features)], pairs.clients


def _from_content(content: Content, options: TableOptions, metric: Metric) -> Dataset:
    lists = options.columns, options.ignore, options.categorical, options.missing, options.load_columns
    takes_all = not (any(lists) or options.long) and options.weight is None and options.label is None
    if options.column_weights and (isinstance(content, Costs) or options.long or metric.values == "costs"):
        raise InputError("Costs have no columns to weight. To weight the clients, use `weight`.")
    if isinstance(content, Costs):
        if not takes_all:
            raise InputError("The file gives costs between numbered places, and has no columns to choose.")
        return _numbered_matrix(content, options)
    if isinstance(content, np.ndarray) and metric.name == "precomputed" and takes_all:
        return _numbered_matrix(Costs(content.astype(float, copy=False), "NumPy array"), options)
    table = _as_table(content, options, as_it_lies=takes_all)
    try:
        return _from_long_table(table, options, metric) if options.long else _from_table(table, options, metric)
    except InputError as error:
        if not (others := [note for note in table.notes if note.startswith("Sheets")]) or options.sheet is not None:
            raise
        raise type(error)(f"{error} This is sheet '{table.reading.sheet}'. {others[0]}") from None


def _as_table(content: Content, options: TableOptions, *, as_it_lies: bool = False) -> Table:
    """With the types and the marks that the user declares."""
    if isinstance(content, np.ndarray):
        columns: Sequence[pa.ChunkedArray] = ArrayColumns(content)
        if not as_it_lies or content.size < LARGE_ARRAY:
            columns = shared_out(columns.__getitem__, range(len(columns)), len(content))
        content = Table(columns, None, "NumPy array", declared=dict.fromkeys(range(len(columns)), Kind.ELEMENT))
    assert isinstance(content, Table)
    if marks := _marks(options.missing, content.decimal):
        content = attrs.evolve(content, missing=marks)
    if options.categorical is not None and options.category_mask is None:
        content.declared |= dict.fromkeys(content.find(options.categorical), Kind.CATEGORY)
    return content


def _marks(given: Any, decimal: str) -> tuple[str, ...]:
    """Commas list several, except in a number with a decimal comma."""
    marks: list[str] = []
    for mark in given if isinstance(given, list | tuple) else [] if given is None else [given]:
        text = mark if isinstance(mark, str) else str(mark).replace(".", decimal)
        marks += [text] if decimal == "," and is_number(text) else text.split(",")
    return tuple(mark.strip().lower() for mark in marks)


def _from_table(table: Table, options: TableOptions, metric: Metric) -> Dataset:
    name = table.metric if table.metric and metric.name == "euclidean" and not options.columns else metric.name
    used, reasons = choose_columns(table, options, name)
    schema = Schema.of(table, used, name)
    columns = schema.encode(table)
    weight, label = weight_column(table, options), table.find_one(options.label)
    demand = table.find_one(options.load_columns.get("demand"))
    empty = False if weight is None and demand is None else np.logical_and.reduce(np.isnan(columns))
    weights = None if weight is None else amounts(table, weight, "weight", empty)
    counts = weights if options.row_weights is None else as_weights(options.row_weights, len(table))
    tame = tamed(schema, columns, table, options.wild_rows)
    schema = fit_scale(schema, tame, table, options, metric, counts)
    if options.column_weights:
        schema = with_column_weights(schema, table, options.column_weights, metric)
    table.notes += remarks_on(table, used, reasons, name, metric.name)
    return Dataset(
        values=table.array if table.array is not None and schema.keeps_every_cell else schema.rows(columns),
        table=table,
        schema=schema,
        options=options,
        weights=weights,
        demand=None if demand is None else amounts(table, demand, "demand", empty),
        classes=None if label is None else _classes(table, label),
        ranges=list(map(_range, tame)) if name == "gower" and tame is not columns else None,
        left_out={table.names[column]: why for column, why in reasons.items()},
    )


def _range(values: np.ndarray) -> float:
    return float(np.nan_to_num(np.fmax.reduce(values) - np.fmin.reduce(values)))


def _from_long_table(table: Table, options: TableOptions, metric: Metric) -> Dataset:
    if metric.name not in ("precomputed", "euclidean"):
        raise InputError(f"A long table gives its own costs, so the metric cannot be {metric.name}.")
    columns, _ = choose_columns(table, options, "precomputed")
    weight, label = table.find_one(options.weight), table.find_one(options.label)
    roles = {role: table.find_one(column) or 0 for role, column in options.load_columns.items()}
    demand = roles.pop("demand", None)
    kept = [own for own in dict.fromkeys([weight, demand, label]) if own is not None]
    costs, clients, sites, same_places = pivot(table, columns, kept)
    schema = attrs.evolve(
        _sites(sites, has_header=True),
        pair_columns=tuple(table.names[column] for column in columns),
        same_places=same_places,
        reading=table.reading,
        missing=table.missing,
    )
    return Dataset(
        values=costs,
        table=clients,
        schema=schema,
        options=options,
        weights=amounts(clients, 1, "weight") if weight is not None else None,
        classes=_classes(clients, 1 + kept.index(label)) if label is not None else None,
        demand=None if demand is None else amounts(clients, 1 + kept.index(demand), "demand"),
        by_site={role: _by_site(table, columns[1], column, sites, role) for role, column in roles.items()},
    )


def _by_site(table: Table, destination: int, column: int, sites: list[str], role: str) -> np.ndarray:
    """An amount such as a capacity, which every row to that site gives."""
    given = amounts(table, column, role)
    first = first_rows(table, destination, given, column, "destination")
    return by_name(dict(zip(table.distinct(destination).texts, given[first], strict=True)), sites)


def _numbered_matrix(costs: Costs, options: TableOptions) -> Dataset:
    clients, sites = costs.values.shape
    return Dataset(
        values=costs.values,
        table=Table([pa.chunked_array([np.arange(1, clients + 1)])], ["client"], costs.format),
        schema=_sites([str(site + 1) for site in range(sites)], has_header=False),
        options=options,
        n_clusters=costs.n_clusters,
    )


def _sites(names: list[str], *, has_header: bool) -> Schema:
    return Schema(tuple(Feature(name, site) for site, name in enumerate(names)), "precomputed", has_header, len(names))


def _classes(table: Table, column: int) -> np.ndarray:
    return table.distinct(column).codes.astype(np.int64)
