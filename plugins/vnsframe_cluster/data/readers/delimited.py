"""Text tables. Of a few dialects, the one that gives the most numeric consistent table is kept."""

import csv
import functools
import io
import re
from collections import Counter
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from vnsframe import InputError
from vnsframe_cluster.data.cells import AmbiguousError, find_decimal, is_number, is_word
from vnsframe_cluster.data.readers.headers import Layout, crop, find_layout
from vnsframe_cluster.data.readers.margins import without_footer
from vnsframe_cluster.data.readers.triangles import with_diagonal
from vnsframe_cluster.data.table import Kind, Table
from vnsframe_cluster.data.table_options import Reading, TableOptions

_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
_SPELLINGS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLE_CHARACTERS, _SAMPLE_LINES, _SAMPLE_CELLS = 20_000, 50, 200
_LONG_LINE, _SAMPLE_LONG_LINES = 2000, 12
_END = "\n\n\n"
"""Blank lines added to the text. Only an unclosed quote takes them into a cell."""


class _Dialect(NamedTuple):
    """The first rows of a file under one separator."""

    sep: str
    rows: list[list[str]]
    width: int
    """The usual number of cells in a row."""

    @classmethod
    def of(cls, sample: str, sep: str) -> "_Dialect":
        records = _records(_squeezed(sample) if sep == " " else sample, sep)
        rows = [[cell.strip() for cell in row] for row in records]
        widths = Counter(len(row) for row in reversed(rows) if any(row))
        return cls(sep, rows, widths.most_common(1)[0][0] if widths else 0)

    @property
    def full_rows(self) -> list[list[str]]:
        return [row for row in self.rows if len(row) == self.width and any(row)]

    def score(self) -> tuple[float, int]:
        """Numbers count for a dialect, and so do rows of the usual width; numbers left unsplit count against it."""
        rows = self.full_rows
        cells = [cell for row in rows for cell in row[:_SAMPLE_CELLS]]
        numbers = [cell for cell in cells if is_number(cell)]
        if self.width == 1 and not _could_be_one_column(cells):
            return 0, 0
        others = "".join(_SEPARATORS).replace(self.sep, "").replace(" ", "")
        unsplit = re.compile(rf"[{others}] *[-+.]?[0-9]|[0-9][{others}]|^[-0-9.]+ +[-0-9. ]+$")
        faults = sum(bool(unsplit.search(cell)) and not is_number(cell) for cell in cells)
        share = (len(numbers) - faults) / max(len(cells), 1)
        return len(rows) * (2 + share), len(numbers)


def read_delimited(text: str, options: TableOptions, matrix: bool) -> Table:
    text = _squared(with_diagonal(text)) if matrix else text
    dialect = _choose_dialect(text, options)
    text, footer = without_footer(text, dialect.sep, dialect.width)
    dialect = _choose_dialect(text, options) if footer else dialect
    sep, width = dialect.sep, dialect.width
    header, named_in, (_, body, notes, units) = _find_header(dialect, options.header)
    if sep == " ":
        text = _squeezed(text)
    elif all(f"{sep} " in line for line in _sample(text).splitlines()[body:] if line.strip()):
        text = text.replace(f'{sep} "', f'{sep}"')  # Arrow sees a quote only at the very start of a cell.

    columns, declared = _split(text, sep, width, body), {}
    clearly_split = sep != "," or '\n"' in _sample(text)
    if header is not None and len(header) == width - 1 and _has_row_names(columns, clearly_split):
        header, declared = ["", *header], {0: Kind.NAME}  # As R writes it.
    columns, names = crop(columns, header)
    if header is not None and (len(header) < len(columns) or any(header[len(columns) :])):
        raise InputError(
            f"Row {named_in} has {len(header)} column names, but the rows below have {len(columns)} cells. "
            "Name every column, and quote any cell that holds the separator."
        )

    decimal = options.decimal or find_decimal(columns, either=sep == ";", point_is_usual=sep == "," and width > 1)
    layout = f"text separated by {_SEPARATORS.get(sep, repr(sep))}" if width > 1 else "one column of text"
    layout += ", decimal commas" if decimal == "," else ""
    layout += ", no header" if header is None else f", header in row {named_in}"
    return Table(
        columns,
        names,
        layout,
        sep,
        decimal,
        row_number=functools.partial(_row_number, text, sep, width, body),
        notes=notes + footer,
        declared=declared,
        units=units,
        reading=Reading(sep, decimal, options.header or header is not None),
    )


def _find_header(dialect: _Dialect, given: bool | int | None) -> tuple[list[str] | None, int, Layout]:
    """The names, if any, and the number of their row."""
    rows = [_mend_preamble(row, dialect) for row in dialect.rows]
    layout = find_layout(rows, given)
    if layout.header is not None:
        return rows[layout.header], layout.header + 1, layout
    above = rows[layout.body - 1] if layout.body else []
    # Too short to be a header, but no title either.
    are_names = dialect.sep != " " and given is None and len(above) > 1 and all(map(is_word, above))
    return above if are_names else None, layout.body, layout


def _row_number(text: str, sep: str, width: int, body: int, row: int) -> int:
    """It is counted only when a message needs it."""
    records = islice(enumerate(_records(text, sep), 1), body, None)
    kept = (number for number, cells in records if len(cells) == width)
    return next(islice(kept, row, None), body + row + 1)


def _split(text: str, sep: str, width: int, skip: int) -> list[pa.ChunkedArray]:
    """The columns of text that follow the first `skip` rows. Blank lines are not rows."""
    lines = (line[0] for line in re.finditer(r".*\n", text))
    start = sum(map(len, islice(lines, _lines_in(text, sep, skip))))
    faults: list[pyarrow.csv.InvalidRow] = []

    def on_other_width(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f"{sep} \t`"):
            faults.append(row)
        return "error" if faults else "skip"

    names = [str(column) for column in range(width)]
    try:
        columns = pyarrow.csv.read_csv(
            pa.py_buffer((text + _END).encode()).slice(len(text[:start].encode())),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
            pyarrow.csv.ParseOptions(delimiter=sep, newlines_in_values=True, invalid_row_handler=on_other_width),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ).columns
    except pa.ArrowInvalid as error:
        if not faults:
            raise InputError(f"The text is not a table: {error}") from None
        row = faults[0]
        line = _line_of(row.text, text, start)
        raise InputError(
            f"Line {line} has {row.actual_columns} cell(s) where the others have {width}: {row.text[:60]!r}. "
            "Look for a missing or extra separator or quote; or, if the line is no row of the table, delete it."
        ) from None
    if len(columns[-1]) and (last := columns[-1][-1].as_py()).endswith(_END):
        raise InputError(f"The quote before {last[:40]!r} is never closed.")
    return columns


def _line_of(row: str, text: str, start: int) -> int:
    """Arrow counts rows, and not lines. It drops a byte-order mark before the first."""
    found = re.compile(rf"(?m)^\ufeff?{re.escape(row.partition(chr(10))[0])}$").search(text, start)
    return text.count("\n", 0, found.start() if found else start) + 1


def _choose_dialect(text: str, options: TableOptions) -> _Dialect:
    sample = _sample(text)
    if options.sep is not None:
        sep = _SPELLINGS.get(options.sep, options.sep)
        if len(sep) != 1 or not sep.isascii() or sep in '"\r\n\0':
            raise InputError(f"The separator must be one character, 'tab' or 'space', not {options.sep!r}.")
        return _Dialect.of(sample, sep)

    # Of the separators that are absent, one stands for all: it gives the reading as a single column.
    present = [sep for sep in _SEPARATORS if sep in sample]
    dialects = [_Dialect.of(sample, sep) for sep in present + [sep for sep in ",;\t" if sep not in present][:1]]
    scored = sorted(((dialect.score(), dialect) for dialect in dialects), key=lambda pair: pair[0], reverse=True)
    (score, best), *others = scored
    for other_score, other in others:
        if other_score[0] == score[0] > 0 and (best.sep, best.width, other.width) == (",", 2, 1):
            if options.decimal:
                return other if options.decimal == "," else best
            raise AmbiguousError(
                f"A row such as '{other.full_rows[0][0]}' could be two columns or one number with a decimal comma. "
                "Say which: `sep=','` or `decimal=','`"
            )
        if other_score == score and score[1] and other.full_rows != best.full_rows and other.sep != " ":
            raise AmbiguousError(
                f"The cells could be separated by {_SEPARATORS[best.sep]} or by {_SEPARATORS[other.sep]}. "
                "Say which with `sep`."
            )
    return best


def _could_be_one_column(cells: list[str]) -> bool:
    """A program writes a fixed number of decimals or drops trailing zeros, so `4,5` over `12,30` is two columns."""
    numbers = [cell for cell in cells if is_number(cell)]
    decimals = [re.fullmatch(r"[-+]?[0-9]+,([0-9]+)", cell) for cell in cells if "," in cell]
    if 2 * len(numbers) < len(cells) or not all(decimals) or any(re.search(" [0-9]", cell) for cell in numbers):
        return False
    digits = [match[1] for match in decimals if match]
    padded = any(re.fullmatch("[0-9]+0", own) for own in digits)
    return len(digits) < len(numbers) or len(set(map(len, digits))) == 1 or not padded


def _mend_preamble(row: list[str], dialect: _Dialect) -> list[str]:
    """Uncomment a header as NumPy writes it, and rejoin a title that was split at its spaces."""
    if row and row[0] == "#" and len(row) == dialect.width + 1:
        return row[1:]
    if row and len(row) == dialect.width and row[0].startswith("# "):
        return [row[0][2:], *row[1:]]
    is_title = len(row) not in (dialect.width, dialect.width - 1) and 2 * sum(map(is_word, row)) > len(row)
    return [" ".join(row)] if dialect.sep == " " and is_title else row


def _has_row_names(columns: list[pa.ChunkedArray], clearly_split: bool) -> bool:
    """Unless the cells are `clearly_split`, a first cell of digits might be half of a number with a decimal comma."""
    first, last = columns[0][:100].to_pylist(), columns[-1][:100].to_pylist()
    counted = first == [str(row + 1) for row in range(len(first))]
    names = all(is_word(cell) or (clearly_split and cell.isdecimal()) for cell in first)
    return any(last) and (counted or (names and len(set(first)) == len(first)))


def _squared(text: str) -> str:
    """Pad the rows of a lower triangle that stop at the diagonal, each one cell longer than the last."""

    def lines_of(text: str, sep: str) -> list[str]:
        return (_squeezed(text) if sep == " " else text).strip("\n").split("\n")

    for sep in _SEPARATORS:
        counts = [len(row) for row in _records("\n".join(lines_of(_sample(text), sep)), sep)]
        if len(counts) > 2 and set(np.diff(counts[1:])) == {1}:
            lines = lines_of(text, sep)
            counts = [len(row) for row in _records("\n".join(lines), sep)]
            gap, width = " ?" if sep == " " else sep, max(counts)
            if width * len(lines) > 4 * len(text):  # A triangle fills half of its square.
                break
            first = 1 if counts[0] > counts[1] else 0  # A header is left as it is.
            padded = [line + gap * (width - count) for line, count in zip(lines, counts, strict=False)]
            return "\n".join([*lines[:first], *padded[first:]])
    return text


def _sample(text: str) -> str:
    """The first lines: many short ones, or a few long ones."""
    ends = [line.end() for line in islice(re.finditer(r"\n", text), _SAMPLE_LINES)]
    ends = [end for start, end in pairwise([0, *ends]) if end - start > _LONG_LINE][_SAMPLE_LONG_LINES:][:1] or ends
    end = text.find("\n", max(_SAMPLE_CHARACTERS, *ends[-1:], 0))
    return text if end < 0 else text[:end]


def _squeezed(text: str) -> str:
    return "\n".join([" ".join(line.split()) for line in text.split("\n")])


def _records(text: str, sep: str) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    return csv.reader(io.StringIO(text), delimiter=sep, skipinitialspace=True)


def _lines_in(text: str, sep: str, records: int) -> int:
    """How many lines the first records take: a quoted cell may hold line breaks."""
    reader = _records(_sample(text), sep)
    list(islice(reader, records))
    return reader.line_num
