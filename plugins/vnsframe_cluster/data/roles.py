"""Which columns are clustered, and why the others are not."""

import re

import numpy as np

from vnsframe import InputError
from vnsframe.output import listed
from vnsframe_cluster.data.cells import stripped
from vnsframe_cluster.data.column_names import (
    CLASSES,
    DATED,
    IDENTIFIER,
    LATITUDE,
    LONGITUDE,
    MEASURED_INDEX,
    PERHAPS_IDENTIFIER,
    latitude_and_longitude,
    matching,
    words_of,
)
from vnsframe_cluster.data.dates import possible_orders
from vnsframe_cluster.data.kinds import kind_of
from vnsframe_cluster.data.parallel import shared_out
from vnsframe_cluster.data.table import Kind, Table
from vnsframe_cluster.data.table_options import TableOptions

_APPENDED = re.compile(r"cluster(_[0-9]+)?,(site(_[0-9]+)?,)?distance(_[0-9]+)?,(flag(_[0-9]+)?,)?")
"""The columns that `cluster` and `assign` add to the rows."""
_DATES, _TEXT, _CATEGORIES = "dates or times", "text", "declared as categories"
_NAMED = "an identifier, by its name"
_RUN = "an identifier: consecutive numbers"
_ROW_NAMES = "the names of the rows"
_EARLIER = "from an earlier clustering"
ASKED = ("ignored", "the weights", "the demand", "the capacity", "the opening cost", "the true classes", "not chosen")
"""The reasons that the user gave."""


def choose_columns(table: Table, options: TableOptions, metric: str) -> tuple[list[int], dict[int, str]]:
    """The columns to use, and the reason for leaving out each of the others."""
    reasons = dict.fromkeys(table.find(options.ignore), "ignored")
    roles = {table.find_one(column): f"the {role}" for role, column in options.load_columns.items()}
    roles |= {weight_column(table, options): "the weights", table.find_one(options.label): "the true classes"}
    reasons |= {column: role for column, role in roles.items() if column is not None}
    used = [column for column in table.find(options.columns) or range(len(table.columns)) if column not in reasons]

    named = table.find(options.categorical or ()) if options.category_mask is None else []
    if options.columns and metric != "gower" and (both := [table.names[own] for own in used if own in named]):
        raise InputError(f"Only `metric='gower'` can cluster categories, such as {listed(both)}.")
    if not options.columns and options.long:
        used = [column for column in used if table.declared.get(column) is not Kind.NAME]
    elif not options.columns:
        reasons = dict.fromkeys(_from_earlier_runs(table), _EARLIER) | reasons
        used = [column for column in used if column not in reasons]
        doubtful = [column for column in used if column not in named or metric != "gower"]
        reasons |= _objections(table, doubtful, metric, are_all=doubtful == used)
        used = [column for column in used if column not in reasons]
    if metric == "haversine":
        used = latitude_and_longitude(table, used)
    if not used:
        found = listed([f"{table.names[column]} ({why})" for column, why in sorted(reasons.items())], 8)
        raise InputError(
            f"No column is left to cluster, having read the file as {table.format}: {found}. "
            "Name columns with `columns`, or use text with `metric='gower'`."
        )
    unused = set(range(len(table.columns))) - set(used)
    return used, {column: reasons.get(column, "not chosen") for column in sorted(unused)}


def weight_column(table: Table, options: TableOptions) -> int | None:
    return table.find_one(table.weight if options.weight is None else options.weight)


def remarks_on(table: Table, used: list[int], reasons: dict[int, str], metric: str, asked: str) -> list[str]:
    """What the choice of columns and of a metric means, and what else the user may have wanted."""
    names, remarks = [table.names[column] for column in used], []
    texts = [column for column, why in reasons.items() if why.startswith((_TEXT, _CATEGORIES))]
    if metric not in ("haversine", "precomputed") and any(_repeats(table, column, 1000) for column in texts):
        remarks.append("To cluster text and categories too, use `metric='gower'`.")
    if any(reasons[column] == _CATEGORIES and not table.numbers(column).words.any() for column in texts):
        remarks.append("To cluster declared categories as the numbers that they look like, name them with `columns`.")
    latitude, longitude = (matching(table, used, pattern) for pattern in (LATITUDE, LONGITUDE))
    if metric == "haversine":
        remarks.append(f"Latitude is '{names[0]}', and longitude is '{names[1]}'.")
    elif latitude and longitude and metric != "precomputed":
        remarks.append(
            f"'{table.names[latitude[0]]}' and '{table.names[longitude[0]]}' count as plain numbers. "
            "For distances on the globe, use `metric='haversine'`."
        )
    if metric != asked:
        remarks.append(f"Used the file's own metric, {metric}. For straight lines, name the columns with `columns`.")
    return remarks


def naming_column(table: Table, used: list[int]) -> int | None:
    """The first unused column that tells most rows apart: one of text, or else one of identifiers."""
    identifier = None
    for column in (column for column in range(min(len(table.columns), 50)) if column not in used):
        cells = table.columns[column][:1000]
        if 2 * len(cells.unique()) <= len(cells):
            continue
        if (kind := kind_of(table, column)) in (Kind.TEXT, Kind.CATEGORY, Kind.NAME):
            return column
        if identifier is None and kind is Kind.NUMBER:
            why = _objection_to_numbers(table, column, "euclidean")
            identifier = column if why.startswith(("an identifier", _ROW_NAMES)) else None
    return identifier


def describes_rows(table: Table, column: int, reason: str) -> bool:
    """Whether a column that is left out for this reason holds amounts, dates or categories, and not names or codes."""
    if reason.startswith(("an identifier", _ROW_NAMES, "empty", _EARLIER)):
        return False
    return not _objection(table, column, "gower").startswith(("an identifier", _ROW_NAMES, "empty"))


def may_be_identifier(table: Table, column: int) -> bool:
    """Whether an unnamed column holds long whole numbers that seldom repeat, as codes do, and so do prices."""
    values = table.numbers(column).values[:1000]
    long_and_whole = ((values >= 10_000) & (values % 1 == 0)).all()
    return table.header is None and bool(long_and_whole) and len(np.unique(values)) > 0.8 * len(values)


def _from_earlier_runs(table: Table) -> list[int]:
    found: list[int] = []
    for first in (column for column, name in enumerate(table.names) if name.startswith("cluster")):
        if match := _APPENDED.match("".join(f"{name}," for name in table.names[first : first + 4])):
            found += range(first, first + match[0].count(",")) if kind_of(table, first) is Kind.NUMBER else ()
    return found


def _objections(table: Table, columns: list[int], metric: str, *, are_all: bool) -> dict[int, str]:
    found = shared_out(lambda column: _objection(table, column, metric), columns, len(table))
    # With nothing else to cluster, a run of numbers must be the data.
    overruled = ("", _RUN) if are_all and all(found) else ("",)
    return {column: why for column, why in zip(columns, found, strict=True) if why not in overruled}


def _objection(table: Table, column: int, metric: str) -> str:
    kind = kind_of(table, column)
    if kind in (Kind.ELEMENT, Kind.NAME):
        return _ROW_NAMES if kind is Kind.NAME else ""
    if metric == "precomputed" and column > 0 and kind is Kind.NUMBER:  # Here a name is that of a site.
        return "" if (table.header and table.header[column].strip()) or table.numbers(column).found else "empty"
    if kind is Kind.NUMBER:
        return _objection_to_numbers(table, column, metric)
    if not len(table.texts(column, 100).drop_null()) and not len(table.texts(column).drop_null()):
        return "empty"
    if kind is Kind.DATE:
        if metric != "gower":
            return _DATES
        return "" if possible_orders(table.texts(column, 1000)) else f"{_DATES} in a form that is not known"
    if table.header and IDENTIFIER.fullmatch(words_of(table.header[column])):
        return _NAMED
    if metric == "gower":
        if kind is Kind.CATEGORY and _is_classes(table, column):
            return "classes, by its name"
        return "" if kind is Kind.RANK or _repeats(table, column) else "an identifier: text that seldom repeats"
    if kind is not Kind.TEXT:
        return _CATEGORIES
    example = table.quote(int(np.argmax(table.numbers(column).words)), column)
    return f"{_TEXT}, such as {example}" if re.search("[0-9]", example) else _TEXT


def _objection_to_numbers(table: Table, column: int, metric: str) -> str:
    name = None if table.header is None else words_of(table.header[column])
    values, words = table.numbers(column)[:2]
    numbers = values[~np.isnan(values)] if np.isnan(values.min()) else values
    if not len(numbers) and not words.any():
        return "empty"
    whole = all(((part == np.rint(part)) & (np.abs(part) < 1e100)).all() for part in (numbers[:100], numbers))
    if name and whole and IDENTIFIER.fullmatch(name):
        return _NAMED
    if name and DATED.fullmatch(name) and len(numbers) and numbers.min() > 10_000:
        is_serial = not 1e7 < numbers.min() < 3e7  # A count of days or seconds, as 20240131 is not.
        return "" if metric == "gower" and is_serial else _DATES
    if _is_classes(table, column):
        return "classes, by its name"
    if whole and column == 0 and name in ("", "unnamed 0") and any((table.header or ())[1:2]):
        return _ROW_NAMES  # As pandas and R write them.
    if not whole or words.any() or len(numbers) < len(table) or len(np.unique(numbers[:1000])) < len(numbers[:1000]):
        return ""
    return _objection_to_whole_numbers(table, column, name, metric)


def _objection_to_whole_numbers(table: Table, column: int, name: str | None, metric: str) -> str:
    """They have no gap, and the first do not repeat."""
    numbers = table.numbers(column).values
    if metric == "precomputed":
        names_sites = table.header is not None and stripped(table.columns[0]).to_pylist() == table.names[1:]
        return _ROW_NAMES if names_sites or (name is not None and PERHAPS_IDENTIFIER.fullmatch(name)) else ""
    distinct = np.diff(np.sort(numbers)).all()
    run = distinct and np.ptp(numbers) == len(table) - 1
    named_so = name is not None and PERHAPS_IDENTIFIER.fullmatch(name) and not MEASURED_INDEX.fullmatch(name)
    if named_so and distinct and (run or len(table) >= 20):
        return _NAMED
    # A few rows are easily consecutive by chance, and so is an axis.
    long_enough = len(table) >= (10 if column == 0 and numbers[0] in (0, 1) else 20)
    return _RUN if run and long_enough and name not in ("x", "y", "z") else ""


def _is_classes(table: Table, column: int) -> bool:
    """A few small whole numbers under such a name, where a sales target would have many."""
    if table.header is None or not CLASSES.fullmatch(words_of(table.header[column])):
        return False
    values, words = table.numbers(column)[:2]
    numbers = values[~np.isnan(values)]
    small = not words.any() and ((numbers == np.rint(numbers)) & (np.abs(numbers) < 1000)).all()
    return bool(small) and len(np.unique(numbers)) <= len(numbers) / 2


def _repeats(table: Table, column: int, rows: int | None = None) -> bool:
    """As categories do, and names do not."""
    cells = table.texts(column, rows).drop_null()
    distinct = len(cells.unique())
    return not (distinct == len(cells) > 2 or distinct > max(20, len(cells) / 2))
