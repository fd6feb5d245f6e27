"""The type of a column, whatever it came from. A declared type beats a guess."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vnsframe_cluster.data.column_names import DATED, words_of
from vnsframe_cluster.data.dates import look_like_dates
from vnsframe_cluster.data.table import Kind, Table


def kind_of(table: Table, column: int) -> Kind:
    if column in table.declared:
        return table.declared[column]
    if column not in table.guessed:
        table.guessed[column] = _guess(table, column)
    return table.guessed[column]


def _guess(table: Table, column: int) -> Kind:
    if not _is_wordy(table, column):
        return Kind.DATE if _are_packed_dates(table, column) else Kind.NUMBER
    return Kind.DATE if look_like_dates(table.texts(column, 1000).drop_null()) else Kind.TEXT


def _are_packed_dates(table: Table, column: int) -> bool:
    """Such as 20240131, under a name that speaks of dates."""
    if not DATED.fullmatch(words_of(table.names[column])):
        return False
    cells = table.texts(column, 1000).drop_null()
    return bool(pc.all(pc.match_substring_regex(cells, "^(19|20)[0-9]{2}[01][0-9][0-3][0-9]$")).as_py())


def _is_wordy(table: Table, column: int) -> bool:
    """If it is not, each word in the column is a slip, or a home-made mark of a missing value."""
    numbers = table.numbers(column)
    values, words = numbers.values, numbers.words
    if not words.any() or np.count_nonzero(words) <= numbers.found:
        return False
    return len(np.unique(values[~np.isnan(values)])) < 5 or len(table.columns[column].filter(words).unique()) > 2


def with_vectors(table: Table) -> Table:
    """Spread each column whose cells are lists of numbers, all of one length, into a column for each element."""
    found = {column: parts for column, cells in enumerate(table.columns) if (parts := _elements(cells))}
    table.columns = columns = list(table.columns)
    for column, cells in enumerate(columns):
        if column not in found and pa.types.is_nested(cells.type):
            columns[column] = as_text(cells.to_pylist())
            table.declared[column] = Kind.TEXT
    return table.spread(found) if found else table


def as_text(cells: list[object]) -> pa.ChunkedArray:
    return pa.chunked_array([[None if cell is None else str(cell) for cell in cells]], pa.string())


def _elements(cells: pa.ChunkedArray) -> list[pa.ChunkedArray]:
    """Text counts if it is written as JSON or NumPy write a list of several."""
    if pa.types.is_string(cells.type):
        if not any(cell and cell[0] == "[" for cell in cells[:20].to_pylist()):
            return []
        cells = pc.if_else(pc.equal(cells, ""), None, cells)
        if not pc.all(pc.match_substring_regex(cells, r"^\[[^\[\]]+[,\s][^\[\]]+\]$")).as_py():
            return []
        cells = pc.split_pattern_regex(pc.utf8_trim(cells, "[] \n"), r"[,\s]+")
    elif not pa.types.is_list(cells.type) or not pa.types.is_floating(cells.type.value_type):
        return []
    if len(lengths := pc.list_value_length(cells).drop_null().unique()) != 1:
        return []
    try:
        numbers = pc.list_flatten(cells).cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return []
    elements = np.full((lengths[0].as_py(), len(cells)), np.nan)
    elements[:, cells.is_valid().to_numpy()] = numbers.reshape(len(cells) - cells.null_count, len(elements)).T
    return [pa.chunked_array([pa.array(element, from_pandas=True)]) for element in elements]
