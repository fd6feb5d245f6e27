"""Between pandas and the tables that are read. pandas is imported late, since a command on a file needs none."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from vnsframe import InputError
from vnsframe_cluster.data.dataset import Dataset
from vnsframe_cluster.data.writing import typed_columns, unused_name
from vnsframe_cluster.model.validation import as_rows

if TYPE_CHECKING:
    import pandas as pd


def as_source(data: Any) -> Any:
    """A path, `-` or a frame, so that there is a table to report on. Columns that the user adds later are not in it."""
    if isinstance(data, str | PathLike):
        return data if data == "-" else Path(data).expanduser()
    if data is None or (hasattr(data, "columns") and not hasattr(data, "iloc")):
        return data
    import pandas as pd

    if hasattr(data, "tocsr") and not isinstance(data := as_rows(data), np.ndarray):
        raise InputError("A report needs dense data, and this is too large to be made so. The estimators take it.")
    try:
        return pd.DataFrame(data, copy=False).copy(deep=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"The data must be a DataFrame, an array of rows or a path. {error}") from None


def check_aligned(data: Any, **beside: Any) -> None:
    """A Series is taken by position, which would mix up its rows if it is in another order than the frame."""
    for name, series in beside.items():
        if hasattr(series, "iloc") and hasattr(data, "iloc") and not series.index.equals(data.index):
            raise InputError(f"`{name}` has another index than the data. Align it, or give its `to_numpy()`.")


def own_index(data: Any, dataset: Dataset) -> pd.Index | None:
    """The frame's index, if its rows are those that were clustered. Those of a long table are not."""
    same_rows = hasattr(data, "iloc") and not dataset.options.long and len(data) == len(dataset.table)
    return data.index if same_rows else None


def row_index(data: Any, dataset: Dataset) -> pd.Index:
    """Else the origins of a long table, or positions."""
    import pandas as pd

    if (index := own_index(data, dataset)) is not None:
        return index
    if dataset.options.long:
        return pd.Index(dataset.table.columns[0].to_pylist(), name=dataset.table.names[0])
    return pd.RangeIndex(len(dataset.table))


def given_rows(data: Any, dataset: Dataset, rows: np.ndarray | None = None) -> pd.DataFrame:
    """These rows, or all: those of the user's own frame, or of the table that was read."""
    if own_index(data, dataset) is not None:
        return data if rows is None else data.iloc[rows]
    table = dataset.table if rows is None else dataset.table.take(rows)
    frame = pa.table(typed_columns(table, {})).to_pandas()
    return frame.set_axis(row_index(data, dataset)) if rows is None else frame


def with_columns(frame: pd.DataFrame, added: Mapping[str, Any]) -> pd.DataFrame:
    """A copy with further columns, which yield to the names that it has."""
    return frame.assign(**{unused_name(name, map(str, frame.columns)): values for name, values in added.items()})
