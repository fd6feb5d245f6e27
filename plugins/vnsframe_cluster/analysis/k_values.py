"""The values of k, as users give them."""

import numbers
import re
from collections.abc import Iterable
from typing import Any

from vnsframe import InputError


def parse_k(text: str | None) -> range:
    """From `5` or `2..20`; empty if none is given."""
    if text is None:
        return range(0)
    match = re.fullmatch(r"([0-9]{1,18})(?:(?:\.\.|-)([0-9]{1,18}))?", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
        raise InputError(f"`k` must be a whole number from 1, or a rising range such as 2..20, not '{text}'.")
    return range(int(match[1]), int(match[2] or match[1]) + 1)


def values_of_k(given: Any, criterion: str | None) -> list[int]:
    """In rising order, and none if none is given. It refuses what cannot be chosen from, before any data is read."""
    from vnsframe_cluster.choose_k import as_range
    from vnsframe_cluster.judging.criteria import as_criterion

    if isinstance(given, tuple) and len(given) == 2:
        raise InputError(f"k={given} could be two values or a range. Write a list, or '{given[0]}..{given[1]}'.")
    ks = [] if given is None else as_range(map(_whole, _values(given)))
    if criterion is not None and as_criterion(criterion) and len(ks) < 2:
        raise InputError("The criterion chooses k from a range, so give one, such as 2..20.")
    return ks


def _values(given: Any) -> Iterable[Any]:
    if isinstance(given, str):
        return parse_k(given)
    given = given.tolist() if hasattr(given, "tolist") else given
    return given if isinstance(given, Iterable) and not isinstance(given, bytes) else [given]


def _whole(k: Any) -> int:
    if not isinstance(k, numbers.Integral) or isinstance(k, bool) or k < 1:
        raise InputError(f"k must be a whole number from 1, or a range such as range(2, 21), not {k!r:.40}.")
    return int(k)
