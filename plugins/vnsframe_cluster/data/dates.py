"""Dates and times as numbers: days since 1970."""

from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vnsframe_cluster.data.cells import Numbers, any_match, for_distinct

Order = Literal["year", "day", "month"]
"""Which part of a date is written first."""

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?i:(?:{'|'.join(_MONTHS)})[a-z]{{0,6}})\.?"
_WITH_MONTH = rf"^([0-9]{{1,2}}[- ]{_MONTH}|{_MONTH} [0-9]{{1,2}}),?[- ][0-9]{{4}}\b"
_BEFORE_SHORT_YEAR = rf"(?:[0-9]{{1,2}}/){{2}}|(?:[0-9]{{2}}\.){{2}}|[0-9]{{1,2}}-{_MONTH}-"
"""Not `24-01-31`, which may as well begin with the year."""
_IN_DIGITS = r"^([0-9]{4}([-/.][0-9]{1,2}){2}(\b|T)|([0-9]{1,2}[-/.]){2}[0-9]{2}|[0-9]{1,2}:[0-9]{2})"
_LOOKS = rf"{_WITH_MONTH}|{_IN_DIGITS}|^(?:{_BEFORE_SHORT_YEAR})[0-9]{{2}}"
_YEAR_LAST = r"^([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})\b"


def look_like_dates(cells: pa.ChunkedArray) -> bool:
    """Whether most of some trimmed cells, none of them null, begin as a date or a time of day does."""
    return 2 * (pc.sum(pc.match_substring_regex(cells, _LOOKS)).as_py() or 0) > len(cells)


def possible_orders(cells: pa.ChunkedArray) -> list[Order]:
    """The orders under which most of the distinct cells are dates: none, one, or two if the cells leave it open."""
    cells = _with_whole_years(pa.chunked_array([cells.unique()]))
    if not any_match(cells, _YEAR_LAST):
        return ["year"] if as_days(cells, "year").found else []
    by_day, by_month = as_days(cells, "day"), as_days(cells, "month")
    if by_day.found != by_month.found:
        return ["day" if by_day.found > by_month.found else "month"]
    dotted = pc.all(pc.match_substring_regex(cells, r"^[0-9]+\.")).as_py()  # No custom puts the month before a point.
    return ["day"] if dotted or np.array_equal(by_day.values, by_month.values, equal_nan=True) else ["day", "month"]


def as_days(cells: pa.ChunkedArray, order: Order) -> Numbers:
    """A date that begins with its year is read under any order. A time without a date is on the first day of 1970."""
    days = for_distinct(cells, lambda distinct: pa.array(_days(distinct, order))).to_numpy()
    return Numbers(days, np.isnan(days) & cells.is_valid().to_numpy())


def _days(cells: pa.ChunkedArray, order: Order) -> np.ndarray:
    import pandas as pd

    cells = _with_whole_years(cells)
    if order != "year":
        cells = pc.replace_substring_regex(cells, _YEAR_LAST, r"\3-\2-\1" if order == "day" else r"\3-\1-\2")
    cells = pc.replace_substring_regex(cells, r"^([0-9]{1,2}:)", r"1970-01-01 \1")
    shift: Any = 0
    if any_match(cells, "(?i)[a-su-y]"):  # ISO 8601 has no letters but T and Z.
        cells, shift = _without_half_days(_without_month_names(pc.replace_substring_regex(cells, " (UTC|GMT)$", "")))
    dated = pc.if_else(pc.match_substring_regex(cells, "^[0-9]{4}[-/.]"), cells, None)
    moments = pd.to_datetime(dated.to_pandas(), format="ISO8601", utc=True, errors="coerce")
    since = moments - pd.Timestamp(0, tz="UTC").as_unit("s")
    return (since / pd.Timedelta(days=1).as_unit("s")).to_numpy(float) + shift


def _with_whole_years(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """`20240131` gets its hyphens. As in Excel, a year of two digits runs from 1930 to 2029."""
    for pattern, whole in (
        (rf"^({_BEFORE_SHORT_YEAR})([012][0-9])( |$)", r"\120\2\3"),
        (rf"^({_BEFORE_SHORT_YEAR})([3-9][0-9])( |$)", r"\119\2\3"),
        ("^([0-9]{4})([0-9]{2})([0-9]{2})$", r"\1-\2-\3"),
    ):
        cells = pc.replace_substring_regex(cells, pattern, whole) if any_match(cells, pattern) else cells
    return cells


def _without_month_names(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """`31 Jan 2024` and `January 31, 2024` become `2024-1-31`."""
    if not any_match(cells, _WITH_MONTH):
        return cells
    cells = pc.replace_substring_regex(cells, rf"^({_MONTH}) ([0-9]{{1,2}})\b", r"\2 \1")
    parts = pc.extract_regex(cells, rf"^(?P<d>[0-9]+)[- ](?P<m>{_MONTH}),?[- ](?P<y>[0-9]{{4}}),?(?P<time>.*)$")
    day, name, year, time = parts.flatten()
    month = pc.add(pc.index_in(pc.utf8_lower(pc.utf8_slice_codeunits(name, 0, 3)), pa.array(_MONTHS)), 1)
    date = pc.binary_join_element_wise(year, month.cast(pa.string()), day, "-")
    return pc.coalesce(pc.binary_join_element_wise(date, time, ""), cells)


def _without_half_days(cells: pa.ChunkedArray) -> tuple[pa.ChunkedArray, np.ndarray]:
    """The cells without AM and PM, and the days to add for them. 12:30 AM is half past midnight."""
    afternoon, twelve = (
        pc.match_substring_regex(cells, pattern, ignore_case=True).to_numpy() / 2
        for pattern in ("[0-9] ?pm$", " 12(:[0-9.]+)+ ?[ap]m$")
    )
    return pc.replace_substring_regex(cells, "(?i) ?[ap]m$", ""), afternoon - twelve


def format_day(days: float) -> str:
    """The date, or the time of day for a moment of the first day."""
    text = str(np.datetime64(round(days * 86_400), "s"))
    return text[11:16] if 0 <= days < 1 else text[:10]
