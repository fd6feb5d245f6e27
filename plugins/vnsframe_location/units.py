"""Distances and times that come with their units."""

import re

from vnsframe import InputError

_LENGTHS = {"m": 1.0, "km": 1000.0, "ft": 0.3048, "mi": 1609.344}
_TIMES = {"s": 1.0, "min": 60.0, "h": 3600.0}
_SPELLINGS = {
    "m": "m|met(re|er)s?",
    "km": "kms?|kilomet(re|er)s?",
    "ft": "ft|feet",
    "mi": "mi|miles?",
    "s": "s|secs?|seconds?",
    "min": "mins?|minutes?",
    "h": "h|hrs?|hours?",
}


def unit_named(name: str | None) -> str:
    """The unit that a column's name ends with, as in `drive_minutes` or `length (km)`, or nothing."""
    words = re.findall("[a-z]+", (name or "").lower())
    found = (unit for unit, spelling in _SPELLINGS.items() if words and re.fullmatch(spelling, words[-1]))
    is_rate = "/" in (name or "") or {"per", "speed"} & set(words) or words[-2:] == ["km", "h"]
    return "" if is_rate else next(found, "")


def in_unit(text: str, unit: str) -> float:
    """A radius such as `500m` or `10 min`, in the unit of the trips."""
    match = re.fullmatch(r"\s*([0-9]+\.?[0-9]*|\.[0-9]+)\s*([A-Za-z]+)\s*", text)
    if not match or not (given := unit_named(match[2])):
        raise InputError(f"The radius must be a number, perhaps with a unit, as in 2.5, 500m or 10min; not '{text}'.")
    for sizes in (_LENGTHS, _TIMES):
        if given in sizes and unit in sizes:
            return float(f"{float(match[1]) * sizes[given] / sizes[unit]:.15g}")
    known = f"The trips are in {unit}" if unit else "The unit of the trips is not known"
    raise InputError(f"{known}, so the radius cannot be in {given}. Give a plain number, in the unit of the trips.")
