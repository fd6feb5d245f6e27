"""Tell a file's format by its content, and read it."""

import gzip
import io
import re
import sys
import zlib
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa

from vnsframe import InputError
from vnsframe_cluster.data.costs import shortest_paths
from vnsframe_cluster.data.readers.delimited import read_delimited, split
from vnsframe_cluster.data.readers.headers import without_total_row
from vnsframe_cluster.data.table import Table
from vnsframe_cluster.data.table_options import TableOptions

Source = Any
"""A path, `-` for standard input, a DataFrame or an array."""
MAX_BYTES = 4 << 30
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")


class Graph(NamedTuple):
    """A p-median instance."""

    costs: np.ndarray
    n_clusters: int


def read(source: Source, options: TableOptions) -> Table | Graph | np.ndarray:
    """The content of a file, or of standard input for `-`."""
    if not isinstance(source, str | PathLike):
        return _frame(source) if hasattr(source, "columns") else _rows(np.asarray(source))
    if options.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {options.decimal!r}.")
    data = _bytes(source)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from vnsframe_cluster.data.readers.workbooks import read_workbook

        return without_total_row(read_workbook(data, options))
    if options.sheet is not None:
        raise InputError(f"The file is not a workbook, so it has no sheet '{options.sheet}'.")
    if data.startswith(b"\x93NUMPY"):
        return _array(data)
    if data.startswith(b"PAR1"):
        return _parquet(data)
    text = _text(data, options.encoding)
    del data
    if re.match(r"(?:\s*%.*\n)*\s*@relation", text[:100_000], re.IGNORECASE):
        return _arff(text)
    if re.search(r"^ *DIMENSION *: *[0-9]+ *$", text[:2000], re.MULTILINE) and "_SECTION" in text[:2000]:
        return _tsplib(text)
    if re.match(r"""\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*<(\?xml|!doctype|html)""", text[:2000], re.IGNORECASE):
        raise InputError("The file is JSON, XML or a web page, which cannot be read. Save the table as CSV.")
    if options.sep is None and options.header is None and (graph := _or_library(text, Path(source).name)):
        return graph
    return without_total_row(read_delimited(text, options))


def _bytes(source: Source) -> bytes:
    try:
        if str(source) == "-":
            data = _drain(sys.stdin.buffer)
        elif (size := Path(source).stat().st_size) > MAX_BYTES:
            raise InputError(f"The file has {size / 2**30:.1f} GiB; the limit is {MAX_BYTES >> 30} GiB.")
        else:
            data = Path(source).read_bytes()
        if data.startswith(b"\x1f\x8b"):
            data = _drain(gzip.GzipFile(fileobj=io.BytesIO(data)))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{getattr(error, 'strerror', None) or error}.") from None
    return data


def _drain(stream: BinaryIO | gzip.GzipFile) -> bytes:
    """In pieces, since `read(n)` reserves all n bytes at once."""
    data = io.BytesIO()
    while data.write(stream.read(1 << 20)):
        if data.tell() > MAX_BYTES:
            raise InputError(f"The data exceeds the limit of {MAX_BYTES >> 30} GiB.")
    return data.getvalue()


def _text(data: bytes, encoding: str | None) -> str:
    import chardet

    encoding = encoding or chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("The file is not text, a workbook, Parquet or .npy. If it is text, give its --encoding.")
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"The text cannot be read as {encoding} ({error}). Give its --encoding.") from None


def _array(data: bytes) -> np.ndarray:
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except (ValueError, EOFError, MemoryError) as error:
        raise InputError(f"The array cannot be read: {error}") from None
    return _rows(array)


def _rows(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2) or not array.size:
        raise InputError(f"The array must hold rows of numbers, but has type {array.dtype} and shape {array.shape}.")
    return array.reshape(len(array), -1).astype(np.float64, copy=False)


def _parquet(data: bytes) -> Table:
    import pyarrow.parquet

    try:
        stored = pyarrow.parquet.ParquetFile(pa.BufferReader(data)).read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The Parquet file cannot be read: {error}") from None
    return _typed(stored, "Parquet")


def _frame(frame: Any) -> Table | np.ndarray:
    if list(frame.columns) == list(range(len(frame.columns))) and np.asarray(frame).dtype.kind in "biuf":
        return _rows(np.asarray(frame))
    try:
        stored = pa.Table.from_pandas(frame, preserve_index=False) if hasattr(frame, "iloc") else pa.table(frame)
    except (pa.ArrowException, ValueError) as error:
        raise InputError(f"The DataFrame cannot be read: {error}") from None
    return _typed(stored, "DataFrame")


def _typed(stored: pa.Table, format: str) -> Table:
    def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
        if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
            return column
        try:
            return column.cast(pa.int8() if pa.types.is_boolean(column.type) else pa.string())
        except pa.ArrowException:
            return pa.chunked_array([[None if cell is None else str(cell) for cell in column.to_pylist()]], pa.string())

    if not stored.num_rows or not stored.num_columns:
        raise InputError("There are no rows of data.")
    return Table([plain(column) for column in stored.columns], stored.column_names, format)


def _arff(text: str) -> Table:
    """Only the names are taken from the declarations: files declare numeric columns nominal."""
    head, *rest = re.split(r"(?im)^[ \t]*@data\b.*", text, maxsplit=1)
    declared = re.findall(r"""(?im)^[ \t]*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))""", head)
    lines = ["" if line.startswith("%") else line for line in map(str.strip, "".join(rest).split("\n"))]
    if not declared or not any(lines):
        raise InputError("The ARFF file has no attributes or no rows of data.")
    if next(filter(None, lines)).startswith("{"):
        raise InputError("Sparse ARFF is not supported. Save the file as dense ARFF or as CSV.")
    lines[:0] = [""] * head.count("\n")
    rows, body = np.flatnonzero(np.fromiter(map(bool, lines), bool)), "\n".join(lines)
    quote = "'" if "'" in body and re.search(r"(?m)(^|,) *'", body) else '"'
    body = re.sub(f", +{quote}", f",{quote}", body) if quote in body else body
    columns = split(body, ",", len(declared), quote=quote)
    return Table(columns, ["".join(name) for name in declared], "ARFF", row_number=lambda row: int(rows[row]) + 1)


def _tsplib(text: str) -> Table:
    head, found, rest = text.partition("NODE_COORD_SECTION")
    if not found:
        raise InputError("The TSPLIB file has no NODE_COORD_SECTION; only files with coordinates can be read.")
    rows = [line.split() for line in re.split(r"(?m)^\s*[A-Z]", rest, maxsplit=1)[0].splitlines() if line.strip(" :")]
    dimension = int(re.findall(r"DIMENSION *: *([0-9]+)", text)[0])
    if len(rows) != dimension or {len(row) for row in rows} not in ({3}, {4}):
        raise InputError(f"The TSPLIB file declares {dimension:,} points, but its {len(rows):,} rows do not give them.")
    columns = [pa.chunked_array([column]) for column in zip(*rows, strict=True)]
    above = head.count("\n") + 1
    names = ["id", *"xyz"][: len(columns)]
    return Table(columns, names, "TSPLIB", row_number=lambda row: above + row + 1, coordinates=True)


def _or_library(text: str, name: str) -> Graph | None:
    """`vertices edges p`, then exactly that many lines of `i j length`. Anything else is a table of three columns."""
    start = re.match(r"\s*([0-9]{1,9}) +([0-9]{1,9}) +([0-9]{1,9}) *\n\s*[0-9]+ +[0-9]+ +[0-9.]+ *\n", text)
    if not start:
        return None
    vertices, edges, p = map(int, start.groups())
    try:
        rows = np.loadtxt(io.StringIO(text), ndmin=2)[1:]
    except ValueError:
        rows = np.empty((0, 3))
    ends = rows[:, :2]
    if len(rows) == edges and 1 <= p <= vertices and ((ends >= 1) & (ends <= vertices) & (ends % 1 == 0)).all():
        return Graph(shortest_paths(vertices, ends.astype(np.int64) - 1, rows[:, 2]), p)
    if name.startswith("pmed"):
        raise InputError(f"The file declares {edges:,} edges between {vertices:,} vertices, but does not list them.")
    return None
