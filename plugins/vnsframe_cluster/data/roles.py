"""Which columns are clustered, and why the others are not."""

import re

import numpy as np
import pyarrow.compute as pc

from vnsframe import InputError
from vnsframe.output import listed
from vnsframe_cluster.data.cells import trimmed
from vnsframe_cluster.data.parallel import shared_out
from vnsframe_cluster.data.table import Table
from vnsframe_cluster.data.table_options import TableOptions

_OWNERS = (
    "account|client|cust|customer|emp|employee|item|member|object|order|patient|product|record|row|site|store|user"
)
_IDENTIFIER = re.compile(
    rf"(.* )?(id|uuid|guid|zip|zipcode|postcode|(zip|postal) code)|id .*|index level [0-9]|({_OWNERS})(id| no| number)"
)
# These name measurements too (a price index, a Reynolds number), so the values must look the part.
_PERHAPS_IDENTIFIER = re.compile(r"|(.* )?(index|idx|key|no|nr|number|code|phone)|row|unnamed 0")
_CLASSES = re.compile(r"(true )?(class|cluster|label|target)( [0-9]+)?")
_DATED = re.compile(r"(.* )?(date|dob|timestamp)|date .*|.*ed (at|on)")
_LATITUDE = re.compile(r"(.* )?(lat|latitude)( .*)?")
_LONGITUDE = re.compile(r"(.* )?(lon|long|lng|longitude)( .*)?")
_COORDINATE = re.compile(rf"{_LATITUDE.pattern}|{_LONGITUDE.pattern}|easting|northing")
_DATES = "dates or times"
_RUN = "an identifier: consecutive numbers"
_DATE_OR_TIME = r"^([0-9]{4}([-/.][0-9]{1,2}){2}\b|([0-9]{1,2}[-/.]){2}[0-9]{2}|[0-9]{1,2}:[0-9]{2})"


def choose_columns(table: Table, options: TableOptions, metric: str) -> tuple[list[int], dict[int, str]]:
    """The columns to use, and the reason for leaving out each of the others."""
    reasons = dict.fromkeys(table.find(options.ignore), "ignored")
    for reference, role in ((options.weight, "the weights"), (options.label, "the true classes")):
        if (column := table.find_one(reference)) is not None:
            reasons[column] = role
    used = [column for column in table.find(options.columns) or range(len(table.columns)) if column not in reasons]

    if not options.columns and not options.long:
        objections = shared_out(lambda column: _objection(table, column, metric), used, len(table))
        verdicts = dict(zip(used, objections, strict=True))
        if all(verdicts.values()):  # With nothing else to cluster, a run of numbers must be the data.
            verdicts = {column: "" if why == _RUN else why for column, why in verdicts.items()}
        reasons |= {column: why for column, why in verdicts.items() if why}
        used = [column for column in used if column not in reasons]
    if metric == "haversine":
        used = _latitude_and_longitude(table, used)
    if not used:
        found = listed([f"{table.names[column]} ({why})" for column, why in sorted(reasons.items())], 8)
        raise InputError(
            f"No column is left to cluster, having read the file as {table.format}: {found}. "
            "Name columns with --columns, or use text with --metric gower."
        )
    unused = set(range(len(table.columns))) - set(used)
    return used, {column: reasons.get(column, "not chosen") for column in sorted(unused)}


def is_categorical(table: Table, column: int) -> bool:
    """Whether the column is text. If it is not, each word in it is a slip, or a home-made mark of a missing value."""
    values, words = numbers = table.numbers(column)
    if not words.any() or np.count_nonzero(words) <= numbers.found:
        return False
    return len(np.unique(values[~np.isnan(values)])) < 5 or len(table.columns[column].filter(words).unique()) > 2


def naming_column(table: Table, used: list[int]) -> int | None:
    """The first unused column that tells most rows apart: one of text, or else one of identifiers."""
    identifier = None
    for column in (column for column in range(min(len(table.columns), 50)) if column not in used):
        cells = table.columns[column][:1000]
        if 2 * len(cells.unique()) <= len(cells):
            continue
        if is_categorical(table, column):
            if _objection_to_text(table, column, "euclidean") != _DATES:
                return column
        elif identifier is None and _objection(table, column, "euclidean").startswith("an identifier"):
            identifier = column
    return identifier


def may_be_identifier(table: Table, column: int) -> bool:
    """Whether an unnamed column holds long whole numbers that seldom repeat, as codes do, and so do prices."""
    values = table.numbers(column).values[:1000]
    long_and_whole = ((values >= 10_000) & (values % 1 == 0)).all()
    return table.header is None and bool(long_and_whole) and len(np.unique(values)) > 0.8 * len(values)


def are_coordinates(names: list[str]) -> bool:
    return all(_COORDINATE.fullmatch(_words(name)) for name in names)


def is_longitude(name: str) -> bool:
    return bool(_LONGITUDE.fullmatch(_words(name)))


def _objection(table: Table, column: int, metric: str) -> str:
    name = None if table.header is None else _words(table.header[column])
    values, words = table.numbers(column)
    numbers = values[~np.isnan(values)] if np.isnan(values.min()) else values
    if not len(numbers) and not words.any():
        return "empty"
    whole = all((part == np.rint(part)).all() for part in (numbers[:100], numbers))
    if metric == "precomputed" and column > 0 and not is_categorical(table, column):
        return ""  # Here a name is that of a site.
    if name and whole and _IDENTIFIER.fullmatch(name):
        return "an identifier, by its name"
    if name and _DATED.fullmatch(name) and len(numbers) and numbers.min() > 10_000:
        return _DATES  # Serial numbers, or 20240131.
    if is_categorical(table, column):
        return _objection_to_text(table, column, metric)
    if name and whole and not words.any() and _CLASSES.fullmatch(name) and _has_few_values(numbers):
        return "classes, by its name"
    if name == "distance" and "cluster" in table.names[-3:-1] and column == len(table.columns) - 1:
        return "from an earlier clustering"
    if not whole or words.any() or len(numbers) < len(table) or len(np.unique(numbers[:1000])) < len(numbers[:1000]):
        return ""
    if metric == "precomputed":
        return "the names of the rows" if name is not None and _PERHAPS_IDENTIFIER.fullmatch(name) else ""
    distinct = np.diff(np.sort(numbers)).all()
    run = distinct and np.ptp(numbers) == len(table) - 1
    if name is not None and distinct and _PERHAPS_IDENTIFIER.fullmatch(name) and (run or len(table) >= 20):
        return "an identifier, by its name"
    # A few rows are easily consecutive by chance, and so is an axis.
    long_enough = len(table) >= (10 if column == 0 and numbers[0] in (0, 1) else 20)
    return _RUN if run and long_enough and name not in ("x", "y", "z") else ""


def _has_few_values(numbers: np.ndarray) -> bool:
    """As codes of classes have, where a sales target has not."""
    return bool(np.abs(numbers).max() < 1000) and len(np.unique(numbers)) <= len(numbers) / 2


def _objection_to_text(table: Table, column: int, metric: str) -> str:
    example = table.quote(int(np.argmax(table.numbers(column).words)), column)
    cells = trimmed(table.columns[column][: None if metric == "gower" else 1000]).drop_null()
    if pc.all(pc.match_substring_regex(cells[:100], _DATE_OR_TIME)).as_py():
        return _DATES
    if metric != "gower":
        return f"text, such as {example}" if re.search("[0-9]", example) else "text"
    distinct = len(cells.unique())
    if distinct == len(cells) > 2 or distinct > max(20, len(cells) / 2):
        return "an identifier: text that seldom repeats"
    return ""


def _latitude_and_longitude(table: Table, columns: list[int]) -> list[int]:
    """By name where the names say which is which, else in that order."""
    latitude, longitude = (
        [column for column in columns if pattern.fullmatch(_words(table.names[column]))]
        for pattern in (_LATITUDE, _LONGITUDE)
    )
    if len(latitude) == len(longitude) == 1 and latitude != longitude:
        return latitude + longitude
    if len(columns) != 2:
        raise InputError(
            "The haversine metric needs a latitude and a longitude. Name them, in that order, with --columns; "
            f"the columns are {listed(table.names)}."
        )
    return columns


def _words(name: str) -> str:
    """`CustomerID`, `customer_id` and `Customer Id` all give `customer id`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
