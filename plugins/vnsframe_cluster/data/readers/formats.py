"""Tell a source's format by its content, and read it."""

import re
from os import PathLike
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe_cluster.data.kinds import with_vectors
from vnsframe_cluster.data.opened import Opened
from vnsframe_cluster.data.readers import arff, instances, typed
from vnsframe_cluster.data.readers.delimited import read_delimited
from vnsframe_cluster.data.readers.instances import Costs
from vnsframe_cluster.data.readers.margins import without_margins
from vnsframe_cluster.data.readers.triangles import with_every_place
from vnsframe_cluster.data.readers.unpacking import ZIP, decode, read_bytes
from vnsframe_cluster.data.table import Table
from vnsframe_cluster.data.table_options import NoSheetError, TableOptions

Source = Any
"""A path, `-` for standard input, a file's bytes, a DataFrame, an array, or one that is `Opened`."""
Content = Table | Costs | np.ndarray
_WORKBOOKS = (ZIP, b"\xd0\xcf\x11\xe0")


def read(source: Source, options: TableOptions, *, matrix: bool = False, usual_encoding: str | None = None) -> Content:
    """The rows of a `matrix` may be of growing or shrinking length."""
    options.check_reading()
    if isinstance(source, Opened):
        return source.content
    if isinstance(source, str | PathLike | bytes):
        content = _read_file(source, options, matrix, usual_encoding)
    elif hasattr(source, "iloc"):
        content = typed.read_pandas(source)
        typed.refuse_labels_like_positions(list(source.columns), content, options)
    else:
        content = typed.read_frame(source) if hasattr(source, "columns") else typed.read_array(np.asarray(source))
    if not isinstance(content, Table):
        return content
    content = with_vectors(content)
    return with_every_place(content) if matrix and not options.long else content


def _read_file(source: Source, options: TableOptions, matrix: bool, usual_encoding: str | None) -> Content:
    data, name = (source, "") if isinstance(source, bytes) else (read_bytes(source), Path(source).name)
    if data.startswith(_WORKBOOKS):
        from vnsframe_cluster.data.readers.workbooks import read_workbook

        return without_margins(read_workbook(data, options))
    if options.sheet is not None:
        raise NoSheetError(f"The file is not a workbook, so it has no sheet '{options.sheet}'.")
    if data.startswith(b"\x93NUMPY"):
        return typed.read_npy(data)
    if data.startswith(b"PAR1"):
        return typed.read_parquet(data)

    text, guess = decode(data, options.encoding, usual_encoding)
    del data
    content = _read_text(text, name, options, matrix)
    if isinstance(content, Table):
        content.reading = attrs.evolve(content.reading, encoding=options.encoding or guess)
        if guess and (word := re.search(r"\w{0,20}[^\x00-\x7f]\w{0,20}", text[:100_000])):
            content.notes.append(f"Took the encoding to be {guess}. If '{word[0]}' is garbled, give `encoding`.")
        elif guess:
            content.notes.append(f"Took the encoding to be {guess}. If text is garbled, give `encoding`.")
    return content


def _read_text(text: str, name: str, options: TableOptions, matrix: bool) -> Table | Costs:
    if arff.is_arff(text):
        return arff.read_arff(text)
    if instances.is_tsplib(text):
        return instances.read_tsplib(text)
    if re.match(r"""\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*<(\?xml|!doctype|html)""", text[:2000], re.IGNORECASE):
        raise InputError("The file is JSON, XML or a web page, which cannot be read. Save the table as CSV.")
    if options.sep is None and options.header is None and (graph := instances.read_or_library(text, name)):
        return graph
    return without_margins(read_delimited(text, options, matrix))
