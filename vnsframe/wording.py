"""Numbers and users' text, as terminals and reports show them."""

import re


def printable(text: object) -> str:
    """The text with its control characters made harmless to a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], str(text))


def format_number(value: float, digits: int = 7) -> str:
    """So many significant digits, and every digit before the point."""
    value += 0.0  # Turns −0 into 0.
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:,.{digits}g}"
