"""Whether, and when, a run reached a value."""

import math
from collections.abc import Iterable

from vnsframe.experiments.running.journal import Entry

PRINTED = 1e-7
"""A published value is rounded. One that is this close reaches it, unless both are whole numbers."""


def lead(value: float, reference: float, sign: int) -> float:
    """By how much the value is better than the reference: 0 if they are as good as equal."""
    whole = float(value).is_integer() and float(reference).is_integer()
    return 0.0 if not whole and math.isclose(value, reference, rel_tol=PRINTED) else sign * (reference - value)


def hits(values: Iterable[float], reference: float, sign: int) -> int:
    """How many of the values are at least as good as the reference."""
    return sum(math.isfinite(value) and lead(value, reference, sign) >= 0 for value in values)


def time_to(entry: Entry, target: float, sign: int) -> float:
    """When the run first had a feasible solution whose objective is at least this good; NaN if it never had."""
    if entry.error or entry.violation:
        return math.nan
    # The history has the values of `evaluate`, which may be rougher than the result's.
    ending = [entry.history[-1][0], entry.objective]
    return next((seconds for seconds, value in [*entry.history, ending] if lead(value, target, sign) >= 0), math.nan)
