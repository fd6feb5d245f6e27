"""The one way in, for a file, a DataFrame, an array or a named set. An option applies, or is refused."""

from __future__ import annotations

import os
import warnings
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe.output import listed
from vnsframe_cluster.data import named
from vnsframe_cluster.data.opened import Opened
from vnsframe_cluster.data.table_options import TableOptions
from vnsframe_cluster.model import validation
from vnsframe_cluster.model.metric import Metric

if TYPE_CHECKING:
    from vnsframe_cluster.data.dataset import Dataset

FOR_FILES = ("sep", "decimal", "header", "encoding", "sheet")
"""The options that say how bytes become cells."""


class Rows(NamedTuple):
    values: Any
    classes: np.ndarray | None = None
    dataset: Dataset | None = None
    """None for an array or for objects with no option to apply, which need no table and are not copied."""


def is_file(data: Any) -> bool:
    """Whether it is a path, standard input or a source that is `Opened`. A named data set is none."""
    return isinstance(data, os.PathLike | Opened) or (isinstance(data, str) and not named.is_named(data))


def read(data: Any, options: TableOptions, metric: Metric) -> Rows:
    classes = None
    if isinstance(data, str) and named.is_named(data):
        data, classes = named.load_named(data)
    if not is_file(data):
        given = [field.name for field in attrs.fields(TableOptions) if _is_set(getattr(options, field.name), field)]
        if misplaced := [name for name in given if name in FOR_FILES]:
            raise InputError(f"`{misplaced[0]}` says how to read a file, but the data is not one.")
        given = [name for name in given if name != "categorical" or options.category_mask is None]
        given += options.load_columns
        is_frame = hasattr(data, "columns")
        if not given and (not is_frame or metric.values == "objects"):
            return Rows(data, classes)
        if is_frame and not given and len(options.category_mask or ()) == len(data.columns):
            options = TableOptions(columns=f"1..{len(data.columns)}")  # The mask speaks of every column.
        data = data if is_frame else _as_array(data, given[0])

    from vnsframe_cluster.data.loading import load

    dataset = load(data, options, metric)
    if hasattr(data, "columns"):
        _warn_of_left_out(dataset)
    return Rows(dataset.values, classes if dataset.classes is None else dataset.classes, dataset)


def _warn_of_left_out(dataset: Dataset) -> None:
    """In Python no summary is printed, so this is the only word of numbers that were not clustered."""
    from vnsframe_cluster.data.roles import ASKED
    from vnsframe_cluster.data.table import Kind

    table = dataset.table
    unasked = [
        f"'{name}' ({why})"
        for column, name in enumerate(table.names)
        if (why := dataset.left_out.get(name, ASKED[0])) not in ASKED
        and table.declared.get(column) is not Kind.NAME
        and table.numbers(column).found
    ]
    if unasked:
        message = f"Left out of the DataFrame: {listed(unasked)}. To decide yourself, give `columns` or `ignore`."
        warnings.warn(message, stacklevel=1)


def _is_set(value: Any, field: attrs.Attribute[Any]) -> bool:
    return len(value) > 0 if isinstance(value, list | tuple) else value != field.default


def _as_array(data: Any, option: str) -> np.ndarray:
    rows = validation.as_rows(data)
    if not isinstance(rows, np.ndarray):
        raise InputError(f"`{option}` needs dense data, and this is too large to be made so.")
    return rows
