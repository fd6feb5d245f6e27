"""Numbers and users' text, as terminals and reports show them."""

import math
import re
from collections.abc import Sequence
from typing import Any

FORMULA = r"^\s*[=+\-@]"
"""Text that a spreadsheet would run. An apostrophe before it keeps it text."""


def printable(text: object) -> str:
    """The text with its control characters made harmless to a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], str(text))


def format_number(value: float, digits: int = 7) -> str:
    """So many significant digits, and every digit before the point."""
    value += 0.0  # Turns −0 into 0.
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:,.{digits}g}"


def format_cell(value: Any, digits: int = 4) -> str:
    """A table's cell: text as it is, a number to so many digits, and a dash for none."""
    if isinstance(value, str):
        return value
    return "–" if value is None or math.isnan(value) else format_number(value, digits)


def percent(share: float, decimals: int = 0) -> str:
    """Only none is 0%, and only all is 100%."""
    step = 0.01 / 10**decimals
    if 0 < share < step or 1 - step < share < 1:
        return f"<{step:.{decimals}%}" if share < step else f">{1 - step:.{decimals}%}"
    return f"{share:.0%}" if share in (0, 1) else f"{share:.{decimals}%}"


def counted(count: int, noun: str) -> str:
    """Such as `1 row` or `1,200 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], limit: int = 20) -> str:
    """The first names, and how many more there are."""
    return ", ".join(names[:limit]) + (f" and {len(names) - limit:,} more" if len(names) > limit else "")
