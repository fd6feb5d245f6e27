"""Subtotals between the rows of a table, as pivot tables, accounts and statistical offices write them."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vnsframe import InputError
from vnsframe_cluster.data.cells import is_text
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
_FEWEST_SUMS, _SURE_DIGITS = 4, 12
"""Rows without a label need so many right sums if they divide up the whole table. If not, so many right digits."""


class _Sum(NamedTuple):
    """A row that adds up those before it."""

    row: int
    first: int
    """The row at which its group starts."""
    telling: np.ndarray
    """The columns in which it is the sum of several numbers, and no mere copy of one."""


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
    if not amounts:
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
    if not is_text(cells):
        return [], []
    matches = pc.match_substring_regex(cells, f"{_TOTAL}|{_STATISTIC}", ignore_case=True)
    if not len(rows := np.flatnonzero(matches.to_numpy())):
        return [], []
    labels = cells.take(rows)
    distinct = [label for label in labels.unique().to_pylist() if len(label) < 100]
    groups = set(pc.utf8_trim_whitespace(cells.unique()).to_pylist()) - {""}
    word = re.compile(rf"\b(?:{_TOTAL}|{_STATISTIC})\b", re.IGNORECASE)
    # `North Total` and `South Total` beside `North` and `South`. One such pair may be two products.
    paired = [own for own in distinct if word.search(own) and word.sub("", own).strip(" :-–,") in groups]
    paired = paired if len(paired) > 1 and 3 * len(paired) >= len(groups) - 1 else []
    plain = paired + [own for own in distinct if re.search(rf"(?i)\b(?:{_SUBTOTAL})\b", own)]
    plain += [own for own in distinct if plain and re.fullmatch(rf"(?i) *grand (?:total|{_STATISTIC}) *", own)]
    called = [own for own in distinct if re.search(rf"(?i)\b(?:{_TOTAL})\b", own)]

    def rows_of(chosen: list[str]) -> list[int]:
        return rows[pc.is_in(labels, pa.array(chosen, pa.string())).to_numpy()].tolist()

    return rows_of(plain), rows_of(called)


def _labelled_sums(values: np.ndarray, called: dict[int, int], plain: set[int]) -> list[_Sum]:
    """Below their groups, or above. One column is enough, as rates do not add up; but then most of them must."""
    rows, last = np.array(sorted({*called, *plain})), len(values) - 1
    below = _sums(values, rows, plain, _ROUNDING)
    above = (
        []
        if len(below) == len(rows)
        else _sums(values[::-1], last - rows[::-1], {last - row for row in plain}, _ROUNDING)
    )
    sums = max(below, [_Sum(last - row, last - first, telling) for row, first, telling in above], key=len)
    columns = max((own.telling.sum() for own in sums), default=0)
    return sums if columns > 1 or (columns and 2 * len(sums) > len(rows)) else []


def _unlabelled(table: Table, amounts: list[np.ndarray], called: dict[int, int]) -> list[int]:
    """A region above or below its districts. The first such row says which columns add up."""
    for order in (np.arange(len(table)), np.arange(len(table))[::-1]):
        order = order[1:] if order[0] in called else order
        if not (columns := _first_sum(np.column_stack([own[order[:_PATIENCE]] for own in amounts]))).any():
            continue
        values = np.column_stack([own[order] for own, adds in zip(amounts, columns, strict=True) if adds])
        sums = _sums(values, np.arange(len(values)), set(), _EXACT, every=True)
        rows = sorted(int(order[own.row]) for own in sums)
        right = [values[row, telling] for row, _, telling in sums if telling.any()]
        if len(right) < 2:
            continue
        if sums[-1].row == len(values) - 1 and sum(map(len, right)) >= _FEWEST_SUMS:
            return rows
        if sum(len(f"{value:.9g}".replace(".", "").strip("0")) for value in np.concatenate(right)) >= _SURE_DIGITS:
            raise InputError(
                f"Rows {table.row_number(rows[0])} and {table.row_number(rows[1])} are the sums of the rows next to "
                "them, but not every group has such a row. Delete the subtotals, or write 'Subtotal' in each."
            )
    return []


def _first_sum(values: np.ndarray) -> np.ndarray:
    """The columns in which one row adds up all above it, if they are at least half. Signs would allow it by chance."""
    values = np.nan_to_num(values, posinf=0, neginf=0)
    while len(values) > 2 and (values[0] == values[1]).all():  # A group of one tells nothing.
        values = values[2:]
    above, addends = np.cumsum(values, axis=0) - values, np.cumsum(values != 0, axis=0) - 1
    agree = np.isclose(values, above, _EXACT, 0) & (addends > 1) & (values >= 0).all(axis=0)
    best = agree[agree.sum(axis=1).argmax()]
    return best & (2 * best.sum() >= len(best))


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
            found.append(_Sum(row, firsts[groups[best]], agree[best] & (since[best, 1] > 1) & (values[row] != 0)))
            depth, misses = groups[best] + 1, 0 if every else misses - 1
        elif (misses := misses + 1) > _PATIENCE:
            break
        if adds_up or row in plain:
            left_out += cells[row]
        if adds_up or not every:  # A total with a slip in it still ends its group.
            starts[depth], firsts[depth] = running[row] + cells[row] - left_out, row + 1
            depth += 1
    return found
