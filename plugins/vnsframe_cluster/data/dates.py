"""Dates and times as numbers: days since 1970."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vnsframe_cluster.data.cells import Numbers

Order = Literal["year", "day", "month"]
"""Which part of a date is written first."""

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_WITH_MONTH = rf"^([0-9]{{1,2}}[- ]{_MONTH}|{_MONTH} [0-9]{{1,2}}),?[- ][0-9]{{4}}\b"
_LOOKS = _WITH_MONTH + r"|^([0-9]{4}([-/.][0-9]{1,2}){2}(\b|T)|([0-9]{1,2}[-/.]){2}[0-9]{2}|[0-9]{1,2}:[0-9]{2})"
_YEAR_LAST = r"^([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})\b"


def look_like_dates(cells: pa.ChunkedArray) -> bool:
    """Whether most of some trimmed cells, none of them null, begin as a date or a time of day does."""
    return 2 * (pc.sum(pc.match_substring_regex(cells, _LOOKS)).as_py() or 0) > len(cells)


def possible_orders(cells: pa.ChunkedArray) -> list[Order]:
    """The orders under which most cells are dates: none, one, or two if the cells leave it open."""
    if not pc.any(pc.match_substring_regex(cells, _YEAR_LAST)).as_py():
        return ["year"] if as_days(cells, "year").found else []
    by_day, by_month = as_days(cells, "day"), as_days(cells, "month")
    if by_day.found != by_month.found:
        return ["day" if by_day.found > by_month.found else "month"]
    dotted = pc.all(pc.match_substring_regex(cells, r"^[0-9]+\.")).as_py()  # No custom puts the month before a point.
    return ["day"] if dotted or np.array_equal(by_day.values, by_month.values, equal_nan=True) else ["day", "month"]


def as_days(cells: pa.ChunkedArray, order: Order) -> Numbers:
    """A date that begins with its year is read under any order. A time without a date is on the first day of 1970."""
    import pandas as pd

    if order != "year":
        cells = pc.replace_substring_regex(cells, _YEAR_LAST, r"\3-\2-\1" if order == "day" else r"\3-\1-\2")
    cells = pc.replace_substring_regex(cells, r"^([0-9]{1,2}:)", r"1970-01-01 \1")
    dated = pc.if_else(pc.match_substring_regex(cells, "^[0-9]{4}[-/.]"), cells, None)
    moments = pd.to_datetime(dated.to_pandas(), format="ISO8601", utc=True, errors="coerce")
    if (named := pc.match_substring_regex(cells, _WITH_MONTH).fill_null(False).to_numpy()).any():
        spelt = pd.to_datetime(cells.to_pandas().where(named), format="mixed", utc=True, errors="coerce")
        moments = spelt.where(named, moments)
    days = ((moments - pd.Timestamp(0, tz="UTC").as_unit("s")) / pd.Timedelta(days=1).as_unit("s")).to_numpy(float)
    return Numbers(days, np.isnan(days) & cells.is_valid().to_numpy())


def format_day(days: float) -> str:
    """The date, or the time of day for a moment of the first day."""
    text = str(np.datetime64(round(days * 86_400), "s"))
    return text[11:16] if 0 <= days < 1 else text[:10]
