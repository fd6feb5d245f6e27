"""What people and programs write around the rows of data: totals, averages and notes. All of it is reported."""

import csv
import re
from collections.abc import Callable, Iterable
from itertools import product

import numpy as np
import pyarrow.compute as pc

from vnsframe import InputError
from vnsframe.output import counted, listed
from vnsframe_cluster.data.cells import is_number, is_text, is_word
from vnsframe_cluster.data.readers.subtotals import find_subtotals
from vnsframe_cluster.data.table import Table

_TOTAL = re.compile(r"(grand )?(totals?|totale|totaal|sum|summe|gesamt)\b.{0,10}", re.IGNORECASE)
_STATISTICS: dict[str, Callable[[np.ndarray], float]] = {
    "average|avg|mean|mittelwert|moyenne": np.mean,
    "median": np.median,
    "min|minimum": np.min,
    "max|maximum": np.max,
    "count|n": len,
    r"sd|std|st(d|andard)?\.? ?dev(iation)?": lambda values: values.std(ddof=1),
}
_STATISTIC = re.compile("(?:" + "|".join(f"(?P<_{at}>{own})" for at, own in enumerate(_STATISTICS)) + ")[.:]?", re.I)
_NOTE = re.compile(
    r"\(?[0-9]+ (rows?|records?)( affected| selected| in set.*)?\.?\)?$|©|[*†#]+ +\w"
    r"|((data )?sources?|(foot)?notes?|quelle|fuente|fonte|bron|last updated?) ?:",
    re.IGNORECASE,
)
_MOST_ROWS, _MOST_CHARACTERS = 30, 10_000
"""How far from an end to look. Further would find longer notes, and slow every file."""
_FEW_ROWS = 5
"""Of fewer rows, another is too easily the sum or the mean by chance."""


def without_footer(text: str, sep: str, width: int) -> tuple[str, list[str]]:
    """Cut off the last lines if they are notes, which a row that was cut short is not. With a report of them."""
    lines = text[-_MOST_CHARACTERS:].rstrip().split("\n")[-_MOST_ROWS:]
    if sep == " " and width > 1 and any(line.count("\t") == width - 1 for line in lines):
        sep = "\t"  # A note with as many words as there are columns makes spaces look the better separator.
    first = None
    for at in range(len(lines) - 1, 0, -1):
        if not (line := lines[at].strip()):
            continue
        if line.count('"') % 2:  # Part of a quoted cell.
            break
        cells = line.split() if sep == " " else [cell.strip() for cell in next(csv.reader([lines[at]], delimiter=sep))]
        set_off, announced = not lines[at - 1].strip(), _NOTE.match(cells[0] if sep != " " else line)
        prose = len(cells) != width and not any(map(is_number, cells))
        alone = not any(_NOTE.match(other) for other in lines[:at])
        if announced and (len(cells) != width or width == 1 or sep == " " or (set_off and alone)):
            first = at
        elif not prose:
            break
        elif set_off and " " in line and (len(cells) == 1 or sep == " "):
            first = at
    if first is None:
        return text, []
    footer = [line.strip() for line in lines[first:] if line.strip()]
    return text[: text.rindex("\n".join(lines[first:]))], [_skipped(footer)]


def without_margins(table: Table) -> Table:
    """Drop the notes that fill rows below the data, and the rows that sum it up: in groups, or at either end."""
    table = _without_repeated_header(table)
    end, notes = _end_of_rows(table)
    table = _without_subtotals(_without_summaries(table.take(np.arange(end)) if notes else table))
    table.notes += [_skipped(notes)] if notes else []
    return table


def _without_repeated_header(table: Table) -> Table:
    """As where two exports were joined. The second may have brought its byte-order mark."""
    names = [name.strip() for name in table.header or ()]
    if not any(map(is_word, names)) or not all(map(is_text, table.columns)):
        return table
    last = max(column for column, name in enumerate(names) if name)
    rows = np.flatnonzero(pc.match_substring(table.columns[last], names[last]).to_numpy())
    for cells, name in zip(table.columns, names, strict=True):
        if not len(rows):
            return table
        rows = rows[pc.equal(pc.utf8_trim(cells.take(rows), ' \t"\ufeff'), name).to_numpy()]
    if not 0 < len(rows) < len(table):
        return table
    table.notes.append(f"Skipped {counted(len(rows), 'repeat')} of the header, from row {table.row_number(rows[0])}.")
    return table.take(np.delete(np.arange(len(table)), rows))


def _without_subtotals(table: Table) -> Table:
    rows, doubts = find_subtotals(table)
    if not 0 < len(rows) < len(table):
        return table
    first = listed([str(table.row_number(row)) for row in rows[:5]]) + (" and others" if len(rows) > 5 else "")
    table.notes.append(f"Left out {counted(len(rows), 'row')} of subtotals or totals: row {first}.")
    others = np.delete(np.arange(len(table)), rows)
    rest = table.take(others)
    body = others[_between_summaries(rest, len(rest))]
    for row, column in doubts.items():
        if body[0] <= row <= body[-1]:
            raise InputError(
                f"{table.place(row, column)}: {table.quote(row, column)} looks like the subtotal in row "
                f"{table.row_number(rows[0])}, but does not add up. Correct it, delete it or rename it."
            )
    return _without_summaries(rest)


def _without_summaries(table: Table) -> Table:
    end = len(table)
    body = _between_summaries(table, end)
    if len(body) == len(table):
        return table
    for row in (*range(body.start), *range(body.stop, end)):
        if any(cells := _cells(table, row)):
            what = "a summary" if _statistic(cells) else "the total"
            table.notes.append(f"Left out row {table.row_number(row)}, which is {what} of the others.")
    return table.take(np.arange(body.start, body.stop))


def _skipped(notes: list[str]) -> str:
    return f"Skipped {len(notes)} row(s) below the table, from '{notes[0][:40]}'."


def _cells(table: Table, row: int) -> list[str]:
    return [str(column[row].as_py()).strip() for column in table.columns]


def _end_of_rows(table: Table) -> tuple[int, list[str]]:
    """A lone cell may name a row with no values. It is a note if it says so, or follows a total or a gap."""
    lone: dict[int, str] = {}
    end, row = len(table), len(table) - 1
    while len(table.columns) > 1 and row > max(1, len(table) - _MOST_ROWS):
        filled = list(filter(None, _cells(table, row)))
        if len(filled) > 1 or not all(map(is_word, filled)):
            break
        if filled:
            lone[row], above = filled[0], _cells(table, row - 1)
            if _NOTE.match(filled[0]) or (" " in filled[0] and not any(above)):
                end = row
        row -= 1
    if lone and any(map(_TOTAL.fullmatch, _cells(table, row))) and _between_summaries(table, row + 1).stop <= row:
        end = row + 1
    notes = [cell for at, cell in sorted(lone.items()) if at >= end]
    while notes and end > row + 1 and end - 1 not in lone:
        end -= 1
    return end, notes


def _between_summaries(table: Table, end: int) -> range:
    """The fewest rows such that those around them, up to the `end`, do sum them up."""
    above, below = _labelled(table, range(end)), _labelled(table, range(end - 1, -1, -1))
    starts, stops = [*(row + 1 for row in reversed(above)), 0], [*reversed(below), end]
    for start, stop in product(starts, stops):
        if 1 < len(body := range(start, stop)) < end:
            sides = [row for row in reversed(above) if row < start], [row for row in reversed(below) if row >= stop]
            if all(_sum_up(table, rows, body) for rows in sides):
                stop = next((row + 1 for row in reversed(body) if stop == end or any(_cells(table, row))), stop)
                return range(start, stop)
    for row, body in ((end - 1, range(end - 1)), (0, range(1, end))) if end > _FEW_ROWS else ():
        sums = _matches(table, row, body, np.sum, every=True)
        if sums > 1 or (sums and row and "" in _cells(table, row)):
            return body
    return range(end)


def _labelled(table: Table, rows: Iterable[int]) -> list[int]:
    """The first of these rows that are called summaries. A label that repeats is a category."""
    found: dict[str, int] = {}
    for row, _ in zip(rows, range(_MOST_ROWS), strict=False):
        if not any(cells := _cells(table, row)):
            continue
        label = next((cell for cell in cells if _TOTAL.fullmatch(cell) or _STATISTIC.fullmatch(cell)), None)
        if label is None or label in found:
            break
        found[label] = row
    return list(found.values())


def _statistic(cells: list[str]) -> Callable[[np.ndarray], float] | None:
    match = None if any(map(_TOTAL.fullmatch, cells)) else next(filter(None, map(_STATISTIC.fullmatch, cells)), None)
    return list(_STATISTICS.values())[int(str(match.lastgroup)[1:])] if match else None


def _sum_up(table: Table, rows: list[int], body: range) -> bool:
    """Whether labelled rows, from the body outwards, hold what they say. Beyond a total, no row is data.

    A total need add up in only one column, as rates do not. Without a total or a mean, `Max` or `N` is a name.
    """
    statistics = [_statistic(_cells(table, row)) for row in rows]
    if rows and None not in statistics and (np.mean not in statistics or len(body) < _FEW_ROWS):
        return False
    for row, statistic in zip(rows, statistics, strict=True):
        if statistic is None:
            return _matches(table, row, body, np.sum, every=False) > 0 or _is_stale_total(table, row, body)
        if _is_rating(table, row) or not _matches(table, row, body, statistic, every=True):
            return False
    return True


def _is_stale_total(table: Table, row: int, body: range) -> bool:
    """It no longer adds up, since rows were filtered out. But no firm is called Grand Total, or dwarfs all others."""
    labels = [match for cell in _cells(table, row) if (match := _TOTAL.fullmatch(cell))]
    if any(match[1] for match in labels):
        return True
    if len(body) < _FEW_ROWS or not any(match[0].rstrip(":") == match[2] for match in labels):
        return False
    columns = (table.numbers(column).values for column in range(len(table.columns)))
    return any(own[row] / 2 > np.fmax.reduce(own[body.start : body.stop]) > 0 for own in columns)


def _is_rating(table: Table, row: int) -> bool:
    """`Average` describes a row of data if other words stand beside it, or other rows have it too."""
    words = [cells for cells, cell in zip(table.columns, _cells(table, row), strict=True) if is_word(cell)]
    return len(words) != 1 or pc.sum(pc.equal(words[0], words[0][row])).as_py() > 1


def _matches(table: Table, row: int, body: range, statistic: Callable[[np.ndarray], float], *, every: bool) -> int:
    """In how many columns the row holds the statistic of the body; 0 if `every` number must, and one does not."""
    count = 0
    for column, cells in enumerate(table.columns):
        if is_text(cells) and not re.search(r"\d", cells[row].as_py()):
            continue
        values = table.numbers(column).values
        if np.isfinite(given := values[row]):
            others = values[body.start : body.stop]
            others = others if (finite := np.isfinite(others)).all() else others[finite]
            decimals = len(f"{given:.10f}".rstrip("0").partition(".")[2])
            rounding = 0 if statistic is np.sum else 0.5 * 10.0**-decimals
            if (
                len(others) > 1
                and np.isclose(given, statistic(others), 1e-3, rounding)
                and np.count_nonzero(others) > 1
            ):
                count += 1
            elif every:
                return 0
    return count
