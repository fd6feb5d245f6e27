"""Subtotals between the rows of a table, as pivot tables, accounts and statistical offices write them."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vnsframe import InputError
from vnsframe_cluster.data.cells import factorise, stripped
from vnsframe_cluster.data.parallel import shared_out
from vnsframe_cluster.data.table import Table

_SUBTOTAL = "sub[- ]?tota(?:l|le|al)|sous[- ]total|zwischensumme|teilergebnis|小[计計]"
_TOTAL = f"{_SUBTOTAL}|total[es]?|totaal|sum|summ[ae]|gesamt|insgesamt|ergebnis|razem|итого?|всего|合[计計]|集計"
_STATISTIC = "average|mean|count"
_MOST_COLUMNS = 12
"""So many columns of labels are searched, and so many of numbers are added up. More would slow wide files."""
_PATIENCE = 5000
"""The search ends once it has tried so many rows in vain."""
_MOST_GROUPS = 500
"""How many smaller groups a subtotal may span, unless it spans all."""
_ROUNDING, _EXACT = 1e-3, 1e-9
"""By what share a row may differ from a sum: if it is called a total, and if it is not."""
_FEWEST_SUMS = 4
"""So many sums of small numbers are seldom all right by chance."""
_LONG = 3
"""Nor is one with so many significant digits."""
_FEW_LABELS = 20
"""Among so few rows that are called totals, one long sum in two columns is enough."""
_WHOLE_TABLE_DIGITS, _SURE_DIGITS = 6, 12
"""The right digits that show rows without a label to be sums: if they divide up the whole table, and if not."""


class _Sum(NamedTuple):
    """A row that adds up those before it."""

    row: int
    first: int
    """The row at which its group starts."""
    agrees: np.ndarray
    """The columns in which it does."""
    telling: np.ndarray
    """Those of them in which it is the sum of several numbers, and no mere copy of one."""


class Subtotals(NamedTuple):
    rows: np.ndarray
    doubts: dict[int, int]
    """Rows that are labelled much like the others but do not add up, each with the column of its label."""


def find_subtotals(table: Table) -> Subtotals:
    """Those that their labels give away, those called totals that do add up, or else a chain of sums with no label."""
    numbers = shared_out(table.numbers, range(min(len(table.columns), 4 * _MOST_COLUMNS)), len(table))
    worded = [column for column, own in enumerate(numbers) if own.words.any()][:_MOST_COLUMNS]
    amounts = [own.values for own in numbers if 2 * own.found > len(table)][:_MOST_COLUMNS]
    plain: set[int] = set()
    called: dict[int, int] = {}
    for column, labels in zip(worded, shared_out(lambda own: _labels(table, own), worded, len(table)), strict=True):
        plain.update(labels[0])
        called |= dict.fromkeys(labels[1], column)
    if not amounts or len(table) < 3:
        return Subtotals(np.arange(0), {})

    sums = _labelled_sums(np.column_stack(amounts), called, plain) if called else []
    found = sorted({*plain, *(own.row for own in sums)})
    if all(row in (0, len(table) - 1) for row in found):  # A single total at an end is for the margins.
        has_gaps = any(np.isnan(own[:_PATIENCE]).any() for own in amounts)
        return Subtotals(np.array(_unlabelled(table, amounts, called) if worded or has_gaps else [], int), {})
    return _with_the_like(table, np.array(found), called, sums)


def _with_the_like(table: Table, found: np.ndarray, called: dict[int, int], sums: list[_Sum]) -> Subtotals:
    """Decide on the totals that do not add up. One that is part of another's sum is data, such as a firm of that name.

    One with the very label of a subtotal is one too, over rows with gaps or rounding. The rest are doubts.
    """
    spans = np.zeros(len(table) + 1, int)
    for own in sums:
        spans[[min(own.first, own.row), max(own.first, own.row) + 1]] += 1, -1
    others = np.setdiff1d(list(called) if sums else [], found).astype(int)
    others = others[spans.cumsum()[others] == 0].tolist()
    labels = {table.quote(own.row, called[own.row]) for own in sums[:_MOST_GROUPS] if own.row in called}
    alike = {row for row in others if table.quote(row, called[row]) in labels}
    return Subtotals(np.array(sorted({*found, *alike})), {row: called[row] for row in others if row not in alike})


def _labels(table: Table, column: int) -> tuple[list[int], list[int]]:
    """The rows that are subtotals by their label alone, and all whose label speaks of a total."""
    cells: pa.ChunkedArray = table.columns[column]
    matches = pc.match_substring_regex(cells, f"{_TOTAL}|{_STATISTIC}", ignore_case=True)
    if not len(rows := np.flatnonzero(matches.to_numpy())):
        return [], []
    codes, labels = factorise(stripped(cells.take(rows)))
    called = [code for code, label in enumerate(labels) if re.search(rf"(?i)\b(?:{_TOTAL})\b", label)]
    # A label in two rows running is a category, such as the extent of an operation.
    running = codes[1:][(np.diff(codes) == 0) & (np.diff(rows) == 1)]
    plain = np.setdiff1d(_plain_labels(table, column, labels), running)
    return rows[np.isin(codes, plain)].tolist(), rows[np.isin(codes, called)].tolist()


def _plain_labels(table: Table, column: int, labels: list[str]) -> list[int]:
    """`North Total` and `South Total` beside `North` and `South`; or `Subtotal` in the first column."""
    groups = set(table.distinct(column).texts) - {""}
    word = re.compile(rf"\b(?:{_TOTAL}|{_STATISTIC})\b", re.IGNORECASE)
    plain = [at for at, own in enumerate(labels) if word.search(own) and word.sub("", own).strip(" :-–,") in groups]
    if len(plain) < 2 or 3 * len(plain) < len(groups) - 1:  # A few such pairs may be products.
        plain = [at for at, own in enumerate(labels) if column == 0 and re.fullmatch(f"(?i)(?:{_SUBTOTAL}):?", own)]
    grand = [at for at, own in enumerate(labels) if re.fullmatch(f"(?i)grand (?:total|{_STATISTIC})", own)]
    return plain and plain + grand


def _labelled_sums(values: np.ndarray, called: dict[int, int], plain: set[int]) -> list[_Sum]:
    """Below their groups, or above."""
    rows, last = np.array(sorted({*called, *plain})), len(values) - 1
    below = _beyond_chance(_sums(values, rows, plain, _ROUNDING), values, len(rows))
    if len(below) == len(rows):
        return below
    upwards = _sums(values[::-1], last - rows[::-1], {last - row for row in plain}, _ROUNDING)
    above = [own._replace(row=last - own.row, first=last - own.first) for own in upwards]
    return max(below, _beyond_chance(above, values, len(rows)), key=len)


def _beyond_chance(sums: list[_Sum], values: np.ndarray, tried: int) -> list[_Sum]:
    """One column is enough, as rates do not add up. But small numbers often do by chance, in one column or another."""
    if not sums:
        return []
    agree, telling = np.array([own.agrees for own in sums]), np.array([own.telling for own in sums])
    long = telling & (_digits(values[[own.row for own in sums]]) >= _LONG)
    adding = (2 * agree.sum(axis=0) > tried) & (4 * telling.sum(axis=0) >= tried)
    if 2 * adding.sum() >= len(adding) or long[:, adding].any() or (telling.sum(axis=0)[adding] >= _FEWEST_SUMS).any():
        kept = agree[:, adding].any(axis=1)
    else:
        kept = (long.sum(axis=1) > 1) & (tried <= _FEW_LABELS)
    return [sums[at] for at in np.flatnonzero(kept)]


def _unlabelled(table: Table, amounts: list[np.ndarray], called: dict[int, int]) -> list[int]:
    """A region above or below its districts. The first such row says which columns add up."""
    for order in (np.arange(len(table)), np.arange(len(table))[::-1]):
        order = order[1:] if order[0] in called else order
        if not (columns := _first_sum(np.column_stack([own[order[:_PATIENCE]] for own in amounts]))).any():
            continue
        values = np.column_stack([own[order] for own, adds in zip(amounts, columns, strict=True) if adds])
        sums = _sums(values, np.arange(len(values)), set(), _EXACT, every=True)
        rows = sorted(int(order[own.row]) for own in sums)
        digits = _digits(np.array([value for own in sums for value in values[own.row, own.telling]]))
        if len(sums) < 2:
            continue
        if sums[-1].row == len(values) - 1 and (len(digits) >= _FEWEST_SUMS or digits.sum() >= _WHOLE_TABLE_DIGITS):
            return rows
        if digits.sum() >= _SURE_DIGITS and sum(own.telling.any() for own in sums) > 1:
            raise InputError(
                f"Rows {table.row_number(rows[0])} and {table.row_number(rows[1])} are the sums of the rows next to "
                "them, but not every group has such a row. Delete the subtotals, or write 'Subtotal' in each."
            )
    return []


def _first_sum(values: np.ndarray) -> np.ndarray:
    """The columns in which one row adds up all above it: half of them, or long sums. Signs would allow it by chance."""
    values = np.nan_to_num(values, posinf=0, neginf=0)
    columns = (values >= 0).all(axis=0)
    for _ in range(_FEWEST_SUMS):
        above, addends = np.cumsum(values, axis=0) - values, np.cumsum(values != 0, axis=0) - 1
        agree = np.isclose(values, above, _EXACT, 0) & (addends > 1) & columns
        best = agree[row := agree.sum(axis=1).argmax()]
        if 2 * best.sum() >= len(best) or (_digits(values[row, best]) >= _LONG).any():
            return best
        if len(values) < 3 or not (columns := columns & (values[0] == values[1])).any():
            break
        values = values[2:]  # A group of one tells nothing.
    return np.zeros_like(columns)


def _digits(values: np.ndarray) -> np.ndarray:
    """How many significant digits each has. Round numbers add up by chance as easily as small ones."""
    counts = [len(f"{abs(value):.8e}"[:10].replace(".", "").rstrip("0")) for value in values.ravel()]
    return np.reshape(counts, values.shape)


def _sums(values: np.ndarray, rows: np.ndarray, plain: set[int], tolerance: float, every: bool = False) -> list[_Sum]:
    """Those of the `rows` that add up the ordinary rows since the start of some group, in one column or in `every`.

    A group starts at the top, or after a subtotal. Those that are `plain` are subtotals, whatever their numbers.
    """
    values = np.nan_to_num(values, posinf=0, neginf=0)
    cells = np.stack([values, values != 0], axis=1)  # Each sum goes with a count of the numbers in it.
    running, left_out = np.cumsum(cells, axis=0) - cells, np.zeros_like(cells[0])
    starts, firsts, depth = np.zeros((len(rows) + 1, *left_out.shape)), np.zeros(len(rows) + 1, int), 1
    found: list[_Sum] = []
    misses = 0
    slack = tolerance * np.abs(values) + 1e-13 * np.abs(running[:, 0])
    for row in rows.tolist():
        groups = np.arange(max(0, depth - _MOST_GROUPS), depth)
        groups[0] = 0
        since = running[row] - left_out - starts[groups]
        agree = np.abs(since[:, 0] - values[row]) <= slack[row]
        votes = (agree @ cells[row, 1]) * (agree.all(axis=1) if every else 1)
        best = len(votes) - 1 - votes[::-1].argmax()  # The latest of the equally good.
        if adds_up := votes[best] > 0:
            agrees = agree[best] & (values[row] != 0)
            found.append(_Sum(row, firsts[groups[best]], agrees, agrees & (since[best, 1] > 1)))
            depth, misses = groups[best] + 1, 0 if every else misses - 1
        elif (misses := misses + 1) > _PATIENCE:
            break
        if adds_up or row in plain:
            left_out += cells[row]
        if adds_up or not every:  # A total with a slip in it still ends its group.
            starts[depth], firsts[depth] = running[row] + cells[row] - left_out, row + 1
            depth += 1
    return found
