"""The names of nodes are text, so that 7, 7.0 and "7" are one node in every source."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from vnsframe_cluster import Table

NODE = re.compile(r"(nearest|network)?(node|vertex|junction)(id|name|no|number)?")
"""What a column of nodes is called, as `bare` gives it."""
IDENTIFIER = re.compile("osmid|id|name|index")
"""What it may be called, where nothing else says where the rows are."""


def bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def called(table: Table, pattern: re.Pattern[str]) -> int | None:
    """The first column with such a name."""
    return next((column for column, name in enumerate(table.names) if pattern.fullmatch(bare(name))), None)


def as_names(values: Iterable[Any]) -> np.ndarray:
    def name(value: Any) -> str:
        if isinstance(value, tuple):
            return f"({', '.join(map(name, value))})"
        return str(int(value)) if isinstance(value, float | np.floating) and value % 1 == 0 else str(value).strip()

    return np.array([*map(name, values)], object)


def names_in(table: Table, column: int) -> pa.ChunkedArray:
    cells = table.columns[column]
    if pa.types.is_floating(cells.type) and pc.all(pc.equal(cells, pc.floor(cells))).as_py():
        cells = cells.cast(pa.int64(), safe=False)
    cells = pc.utf8_trim_whitespace(cells.cast(pa.string())).fill_null("")
    table.refuse(pc.equal(cells, "").to_numpy(), column, "names no node.")
    return pc.replace_substring_regex(cells, r"^(-?[0-9]+)\.0+$", r"\1")  # A program that had a gap in the column.


def numbers_of(wanted: Any, names: Any) -> np.ndarray:
    """The place of each wanted name among the names, or -1."""
    return pd.Index(np.asarray(names), object).get_indexer(pd.Index(np.asarray(wanted), object))
