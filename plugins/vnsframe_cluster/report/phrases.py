"""Users' values and text, as parts of a sentence."""

import math

from vnsframe.output import format_cell

LONGEST_NAME = 40
_BEFORE = "$€£¥₹₩₽₺₪₫₴₦₱฿"


def clipped(text: str, longest: int = LONGEST_NAME) -> str:
    """On one line, and with a mark if it was cut."""
    text = " ".join(text.split())
    return text if len(text) <= longest else text[: longest - 1] + "…"


def quantity(value: float, unit: str | None, digits: int = 4) -> str:
    """With what the file wrote beside its numbers."""
    if not unit or math.isnan(value):
        return format_cell(value, digits)
    if unit == "%":
        return format_cell(100 * value, digits) + unit
    if unit[-1] in _BEFORE:
        return ("-" if value < 0 else "") + unit + format_cell(abs(value), digits)
    return f"{format_cell(value, digits)} {unit}"


def place(latitude: float, longitude: float) -> str:
    longitude = (longitude + 180) % 360 - 180
    return f"{abs(latitude):.4f}° {'S' if latitude < 0 else 'N'}, {abs(longitude):.4f}° {'W' if longitude < 0 else 'E'}"
