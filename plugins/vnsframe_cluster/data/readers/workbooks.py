"""Spreadsheets: xlsx, xls, xlsb and ods."""

import io
import re
import zipfile
from datetime import timedelta
from operator import itemgetter
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

from vnsframe import InputError
from vnsframe.output import listed
from vnsframe_cluster.data.cells import find_decimal, is_number
from vnsframe_cluster.data.named import MOST_CELLS
from vnsframe_cluster.data.readers.headers import crop, find_layout
from vnsframe_cluster.data.readers.unpacking import check_size
from vnsframe_cluster.data.table import Table
from vnsframe_cluster.data.table_options import NoSheetError, Reading, TableOptions

_SAMPLE_ROWS = 100
_NOTES = re.compile(r"about|contents|cover|(data )?dictionary|codebook|info|legend|metadata|notes?|read ?me", re.I)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Rows = list[list[Any]]
Merge = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of its first cell, and of its last."""


def read_workbook(data: bytes, options: TableOptions) -> Table:
    try:
        if data.startswith(b"PK"):
            check_size(sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()))
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        name, rows, merges = _choose_sheet(workbook, options.sheet)
        merges = _merges_of_ods(data, name) if merges is None else merges
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        raise InputError(f"The file is not a readable workbook ({error}).") from None
    _unmerge(rows, merges, across_from=len(rows))
    sample = _sample(rows)
    header, body, notes, units = find_layout(sample, options.header)
    _unmerge(rows, merges, across_from=body)
    if others := [f"'{other}'" for other in workbook.sheet_names if other != name]:
        notes.append(f"Sheets not read: {listed(others)}. Choose one with `sheet`.")
    kept = [row for row in range(body, len(rows)) if rows[row].count("") < len(rows[row])]
    if not kept:
        raise InputError(f"Sheet '{name}' has no rows of data.")

    columns, decimal = _columns([rows[row] for row in kept], options.decimal)
    columns, names = crop(columns, None if header is None else sample[header])
    words = f"sheet '{name}', " + ("no header" if header is None else f"header in row {header + 1}")
    sep = ";" if decimal == "," else ","
    reading = Reading(decimal=options.decimal, header=options.header or header is not None, sheet=name)
    return Table(columns, names, words, sep, decimal, lambda row: kept[row] + 1, notes, units=units, reading=reading)


def _columns(rows: Rows, decimal: str | None) -> tuple[list[pa.ChunkedArray], str]:
    """And their decimal mark, if none is given."""
    cells = [list(map(itemgetter(column), rows)) for column in range(len(rows[0]))]
    plain = [set(map(type, column)) == {float} for column in cells]

    # Only numbers stored as text say anything about the decimal mark. True numbers are then spelt to match.
    texts = [
        [] if own else [cell for cell in column if type(cell) is str] for column, own in zip(cells, plain, strict=True)
    ]
    decimal = decimal or find_decimal(list(map(_text, texts)), either=False)
    columns = [
        _numbers(column) if own and decimal == "." else _text([_spell(cell, decimal) for cell in column])
        for column, own in zip(cells, plain, strict=True)
    ]
    return columns, decimal


def _choose_sheet(workbook: CalamineWorkbook, wanted: str | int | None) -> tuple[str, Rows, list[Merge] | None]:
    """The first with numbers that is not called notes. Its merges are None if the library cannot tell them."""
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is None:
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or names
    else:
        known = {str(position): name for position, name in enumerate(names, 1)}
        known |= {name.casefold(): name for name in names}
        if str(wanted).casefold() not in known:
            raise NoSheetError(f"There is no sheet '{wanted}'. The sheets are {listed(names)}.")
        names = [known[str(wanted).casefold()]]

    longest: tuple[str, Rows, list[Merge] | None] = ("", [], [])
    for name in sorted(names, key=lambda name: bool(_NOTES.fullmatch(name.strip()))):
        try:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
            merges = sheet.merged_cell_ranges
        except MergedCellsNotSupported:
            sheet, merges = workbook.get_sheet_by_name(name, load_merged_cells=False), None
        if sheet.end and (cells := (sheet.end[0] + 1) * (sheet.end[1] + 1)) > MOST_CELLS:
            raise InputError(f"Sheet '{name}' spans {cells:,} cells from A1; the limit is {MOST_CELLS:,}.")
        rows = sheet.to_python(skip_empty_area=False)
        if sum(any(map(is_number, row)) for row in _sample(rows)) > 2:
            return name, rows, merges
        longest = max(longest, (name, rows, merges), key=lambda sheet: len(sheet[1]))
    return longest


def _merges_of_ods(data: bytes, name: str) -> list[Merge]:
    content = zipfile.ZipFile(io.BytesIO(data)).read("content.xml")
    if b"-spanned" not in content:
        return []

    def count(element: ElementTree.Element, what: str) -> int:
        given = element.get(f"{_ODS}number-{what}", "")
        return int(given) if re.fullmatch("[0-9]{1,9}", given) else 1

    merges, top = [], 0
    sheets = (own for own in ElementTree.fromstring(content).iter(f"{_ODS}table") if own.get(f"{_ODS}name") == name)
    for row in (row for sheet in sheets for row in sheet.iter(f"{_ODS}table-row")):
        left = 0
        for cell in row:
            last = top + count(cell, "rows-spanned") - 1, left + count(cell, "columns-spanned") - 1
            if last != (top, left):
                merges.append(((top, left), last))
            left += count(cell, "columns-repeated")
        top += count(row, "rows-repeated")
    return merges


def _unmerge(rows: Rows, merges: list[Merge], across_from: int) -> None:
    """Repeat merged values downwards, and from some row on across. A title or a footnote stays one cell."""
    for (top, left), (bottom, right) in merges:
        if top < len(rows) and left < len(rows[top]):
            value, is_alone = rows[top][left], rows[top].count("") == len(rows[top]) - 1
            width = 1 if is_alone or top < across_from else min(right + 1, len(rows[top])) - left
            for row in rows[top : bottom + 1]:
                row[left : left + width] = [value] * width


def _sample(rows: Rows) -> list[list[str]]:
    return [[_spell(cell, ".").strip() for cell in row] for row in rows[:_SAMPLE_ROWS]]


def _spell(cell: Any, decimal: str) -> str:
    if isinstance(cell, timedelta):
        return f"{_spell(cell.total_seconds(), decimal)} s"
    return repr(cell).removesuffix(".0").replace(".", decimal) if isinstance(cell, float) else str(cell)


def _text(cells: list[str]) -> pa.ChunkedArray:
    return pa.chunked_array([cells], pa.string())


def _numbers(cells: list[float]) -> pa.ChunkedArray:
    numbers = np.array(cells)
    # Arrow would write a long ID with an exponent.
    whole = (numbers == np.rint(numbers)).all() and np.abs(numbers).max() < 2**53
    return pa.chunked_array([numbers.astype(np.int64) if whole else numbers])
