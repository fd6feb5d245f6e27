"""Spreadsheets: xlsx, xls, xlsb and ods."""

import io
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from vnsframe import InputError
from vnsframe.output import listed
from vnsframe_cluster.data.cells import find_decimal, is_number
from vnsframe_cluster.data.readers.headers import crop, find_layout
from vnsframe_cluster.data.table import Table
from vnsframe_cluster.data.table_options import TableOptions

_SAMPLE_ROWS = 100


def read_workbook(data: bytes, options: TableOptions) -> Table:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        name, rows = _choose_sheet(workbook, options.sheet)
    except CalamineError as error:
        raise InputError(f"The file is not a readable workbook ({error}). If it is a zip archive, unzip it.") from None
    sample = _sample(rows)
    header, body, notes = find_layout(sample, options.header)
    if others := [f"'{other}'" for other in workbook.sheet_names if other != name]:
        notes.append(f"Sheets not read: {listed(others)}. Choose one with --sheet.")
    kept = [row for row in range(body, len(rows)) if rows[row].count("") < len(rows[row])]
    if not kept:
        raise InputError(f"Sheet '{name}' has no rows of data.")

    filled = [rows[row] for row in kept]
    cells = [list(map(itemgetter(column), filled)) for column in range(len(rows[0]))]
    plain = [set(map(type, column)) == {float} for column in cells]

    # Only numbers stored as text say anything about the decimal mark. True numbers are then spelt to match.
    texts = [
        [] if own else [cell for cell in column if type(cell) is str] for column, own in zip(cells, plain, strict=True)
    ]
    decimal = options.decimal or find_decimal(list(map(_text, texts)), either=False)
    columns = [
        _numbers(column) if own and decimal == "." else _text([_spell(cell, decimal) for cell in column])
        for column, own in zip(cells, plain, strict=True)
    ]
    columns, names = crop(columns, None if header is None else sample[header])
    words = f"sheet '{name}', " + ("no header" if header is None else f"header in row {body}")
    return Table(columns, names, words, ";" if decimal == "," else ",", decimal, lambda row: kept[row] + 1, notes)


def _choose_sheet(workbook: CalamineWorkbook, wanted: str | int | None) -> tuple[str, list[list[Any]]]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is None:
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or names
    else:
        known = {str(position): name for position, name in enumerate(names, 1)}
        known |= {name.casefold(): name for name in names}
        if str(wanted).casefold() not in known:
            raise InputError(f"There is no sheet '{wanted}'. The sheets are {listed(names)}.")
        names = [known[str(wanted).casefold()]]

    longest: tuple[str, list[list[Any]]] = ("", [])
    for name in names:
        rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        if sum(any(map(is_number, row)) for row in _sample(rows)) > 2:
            return name, rows
        longest = max(longest, (name, rows), key=lambda sheet: len(sheet[1]))
    return longest


def _sample(rows: list[list[Any]]) -> list[list[str]]:
    return [[_spell(cell, ".").strip() for cell in row] for row in rows[:_SAMPLE_ROWS]]


def _spell(cell: Any, decimal: str) -> str:
    return repr(cell).removesuffix(".0").replace(".", decimal) if isinstance(cell, float) else str(cell)


def _text(cells: list[str]) -> pa.ChunkedArray:
    return pa.chunked_array([cells], pa.string())


def _numbers(cells: list[float]) -> pa.ChunkedArray:
    numbers = np.array(cells)
    whole = (numbers % 1 == 0).all() and np.abs(numbers).max() < 2**53  # Arrow would write a long ID with an exponent.
    return pa.chunked_array([numbers.astype(np.int64) if whole else numbers])
