"""Sources that declare their types: Parquet, DataFrames and arrays."""

import io
import numbers
from collections.abc import Mapping
from tokenize import TokenError
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from vnsframe import InputError
from vnsframe_cluster.data.array_columns import LARGE_ARRAY
from vnsframe_cluster.data.cells import AmbiguousError, is_word
from vnsframe_cluster.data.kinds import as_text
from vnsframe_cluster.data.readers.unpacking import check_size
from vnsframe_cluster.data.table import Kind, Table
from vnsframe_cluster.data.table_options import TableOptions

_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_LISTS = (types.is_list, types.is_large_list, types.is_fixed_size_list)


def read_npy(data: bytes) -> np.ndarray:
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except (ValueError, EOFError, MemoryError, SyntaxError, TokenError) as error:
        raise InputError(f"The array cannot be read: {error}") from None
    return read_array(array)


def read_array(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2) or not array.size:
        raise InputError(f"The array must hold rows of numbers, but has type {array.dtype} and shape {array.shape}.")
    rows = array.reshape(len(array), -1)
    return rows if rows.dtype == np.float32 and rows.size >= LARGE_ARRAY else rows.astype(np.float64, copy=False)


def read_parquet(data: bytes) -> Table:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        check_size(sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups)))
        check_size(file.metadata.num_rows * file.metadata.num_columns)  # A run of equal cells takes almost no room.
        stored = file.read()
        stored.validate(full=True)
        return _as_pandas_wrote(stored)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, OverflowError) as error:
        raise InputError(f"The Parquet file cannot be read: {error}") from None


def _as_pandas_wrote(stored: pa.Table) -> Table:
    """With the index and the categories that pandas describes beside the columns, if it wrote them."""
    pandas = stored.schema.pandas_metadata or {}
    described = {column["field_name"]: column for column in pandas.get("columns", ())}
    columns = []
    for name, column in zip(stored.column_names, stored.columns, strict=True):
        about = described.get(name, {})
        if about.get("pandas_type") == "categorical" and not types.is_dictionary(column.type):
            column = _as_categories(column, about["metadata"]["ordered"])  # Parquet itself keeps only those of text.
        columns.append(column)
    table = _table(columns, stored.column_names, "Parquet")
    index = pandas.get("index_columns", ())
    table.declared |= {column: Kind.NAME for column, name in enumerate(stored.column_names) if name in index}
    return table


def read_frame(frame: Any) -> Table:
    """Any frame that Arrow can import, such as that of polars."""
    try:
        stored = pa.table(frame)
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise InputError(f"The DataFrame cannot be read: {error}") from None
    return _table(stored.columns, stored.column_names, "DataFrame")


def read_pandas(frame: Any) -> Table | np.ndarray:
    """An index of labels follows the columns."""
    numbered = list(frame.columns) == list(range(frame.shape[1]))
    if numbered and all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in frame.dtypes):
        return read_array(frame.to_numpy(np.float32 if set(frame.dtypes) == {np.dtype(np.float32)} else float))
    labelled = not numbered and (frame.index.name is not None or frame.index.dtype.kind not in "iu")
    series = [column for _, column in frame.items()]
    names = [*map(str, frame.columns)]
    if labelled:
        series.append(frame.index.to_flat_index().map(str).to_series())
        names.append("index" if frame.index.name is None else str(frame.index.name))
        if names[-1] in names[:-1]:
            names[-1] += " (index)"
    columns = list(map(_from_pandas, series))
    table = _table([column for column, _ in columns], None if numbered else names, "DataFrame")
    table.declared = {column: kind for column, kind in table.declared.items() if columns[column][1]}
    if frame.shape[0] == frame.shape[1] and list(frame.columns) == list(frame.index):
        # A matrix: its names are those of places, and say nothing of a role.
        table.declared = dict.fromkeys(range(frame.shape[1]), Kind.ELEMENT) | table.declared
    if labelled:
        table.declared[frame.shape[1]] = Kind.NAME
    return table


def refuse_labels_like_positions(labels: list[Any], content: Table | np.ndarray, options: TableOptions) -> None:
    """pandas labels columns with whole numbers from 0, where positions count from 1."""
    labelled = {label: column for column, label in enumerate(labels) if isinstance(label, numbers.Integral)}
    by_number = not isinstance(content, Table) or content.header is None
    names = [f"column_{column + 1}" if by_number else str(label) for column, label in enumerate(labels)]
    for option in ("columns", "ignore", "weight", "label", "categorical", "column_weights"):
        given = None if option == "categorical" and options.category_mask else getattr(options, option)
        for number in given if isinstance(given, list | tuple | Mapping) else [given]:
            if isinstance(number, numbers.Integral) and number in labelled and 1 <= abs(int(number)) <= len(labels):
                column = int(number) - 1 if int(number) > 0 else len(labels) + int(number)
                if column != labelled[number]:
                    raise AmbiguousError(
                        f"In `{option}`, {number} could be a column's label or its position from 1. Write "
                        f"'{names[labelled[number]]}' for the column labelled {number}, or '{names[column]}' for "
                        f"the one at that position."
                    )


def _from_pandas(series: Any) -> tuple[pa.ChunkedArray, bool]:
    """The column, and whether it has a type. Numbers with a few marks among them, as from a sheet, have none."""
    import pandas as pd

    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    elif isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    elif isinstance(series.dtype, pd.CategoricalDtype) and series.cat.categories.dtype.kind == "O":
        names = pa.array(map(str, series.cat.categories), pa.string())
        codes = pa.array(series.cat.codes.to_numpy(), mask=series.isna().to_numpy())
        return pa.chunked_array([pa.DictionaryArray.from_arrays(codes, names, ordered=series.cat.ordered)]), True
    try:
        column = pa.array(series, from_pandas=True)
        return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column]), True
    except (pa.ArrowException, TypeError, OverflowError):
        column = as_text([None if gap else cell for cell, gap in zip(series, series.isna(), strict=True)])
        return column, any(is_word(cell.strip()) for cell in column.drop_null().unique().to_pylist())


def _as_categories(column: pa.ChunkedArray, ordered: bool) -> pa.ChunkedArray:
    levels = column.drop_null().unique().sort()
    codes = pc.index_in(column, levels).combine_chunks()
    return pa.chunked_array([pa.DictionaryArray.from_arrays(codes, levels, ordered=ordered)])


def _table(columns: list[pa.ChunkedArray], names: list[str] | None, format: str) -> Table:
    if not columns or not len(columns[0]):
        raise InputError("There are no rows of data.")
    cells, kinds = zip(*map(_plain, columns), strict=True)
    table = Table(list(cells), names, format, declared={column: kind for column, kind in enumerate(kinds) if kind})
    for column in (column for column, kind in enumerate(kinds) if kind is Kind.RANK):
        levels = _plain(pa.chunked_array([chunk.dictionary for chunk in columns[column].chunks]))[0].cast(pa.string())
        table.levels[column] = tuple(pc.utf8_trim_whitespace(levels).unique().to_pylist())
    return table


def _plain(column: pa.ChunkedArray) -> tuple[pa.ChunkedArray, Kind | None]:
    """The cells as numbers, lists of numbers or text, and what they are if they are not numbers."""
    own = column.type
    if types.is_dictionary(own):
        decoded = [_plain(pa.chunked_array([part.dictionary]))[0].take(part.indices) for part in column.chunks]
        cells = pa.chunked_array([chunk for part in decoded for chunk in part.cast(pa.string()).chunks], pa.string())
        return cells, Kind.RANK if own.ordered else Kind.CATEGORY
    if types.is_float16(own):
        return column.cast(pa.float32()), None
    if types.is_integer(own) or types.is_floating(own) or types.is_boolean(own):
        return column, None
    if types.is_null(own):
        return column.cast(pa.int8()), None
    if types.is_decimal(own):
        return column.cast(pa.string()), None
    if types.is_duration(own):
        seconds = pc.divide(column.cast(pa.int64()).cast(pa.float64(), safe=False), float(_PER_SECOND[own.unit]))
        return pc.binary_join_element_wise(seconds.cast(pa.string()), "s", " "), None
    if any(is_list(own) for is_list in _LISTS) and _is_numeric(own.value_type):
        return column.cast(pa.list_(pa.float64()), safe=False), None
    try:
        cells = column.cast(pa.string())
    except pa.ArrowException:
        return as_text(column.to_pylist()), Kind.TEXT
    if types.is_temporal(own):
        return pc.replace_substring_regex(cells, r"( 00:00:00)?\.0+$| 00:00:00$", ""), Kind.DATE
    return cells, Kind.TEXT


def _is_numeric(own: pa.DataType) -> bool:
    return types.is_integer(own) or types.is_floating(own) or types.is_decimal(own) or types.is_boolean(own)
