"""Numbers and names that a user gives for the clients or the sites, checked."""

import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from vnsframe import InputError

Names = Callable[[np.ndarray], list[str]]
LEEWAY = 1e-9
LARGEST = 1e100
"""Beyond this, sums overflow."""


def as_amounts(given: Any, what: str, count: int, names: Names, unnamed: float = np.nan) -> np.ndarray | None:
    """A number for each place: from one for all, one for each, or a mapping from names that leaves the rest `unnamed`.

    Only if that is infinite may others be.
    """
    if given is None:
        return None
    if isinstance(given, Mapping):
        listed = [unnamed] * count
        if len(places := as_numbers(list(map(str, given)), count, names)) != len(given):
            raise InputError(f"Give each site its own {what}, as in A=90,B=120.")
        for place, amount in zip(places, given.values(), strict=True):
            listed[place] = amount
        given = listed
    try:
        amounts = np.array(given, float)
    except (TypeError, ValueError):
        raise InputError(f"The {what} must be one number, or {count:,} of them; got {given!r:.80}.") from None
    if amounts.shape not in ((), (count,)):
        raise InputError(f"The {what} must be one number, or {count:,} of them; the shape is {amounts.shape}.")
    amounts = np.full(count, amounts)
    if len(wrong := np.flatnonzero(~((amounts >= 0) & ((amounts <= LARGEST) | (amounts == unnamed))))[:1]):
        found = "missing" if np.isnan(amounts[wrong[0]]) else f"{amounts[wrong[0]]:g}"
        raise InputError(f"The {what} of '{names(wrong)[0]}' is {found}, but it must be a number from 0 to 1e100.")
    return amounts


def as_numbers(given: Any, count: int, names: Names) -> tuple[int, ...]:
    """Distinct sites, each given by its number from 0, or in text as `--open` takes it."""
    from vnsframe_cluster import named_sites

    sites: Sequence[Any] = [] if given is None else np.ravel(np.array(given, object)).tolist()
    known = names(np.arange(count)) if any(isinstance(site, str) for site in sites) else []
    # Where names are numbers, as those of nodes are, a slip in one must not pass for a position.
    bare_numbers = not any(name.isdecimal() for name in known)
    exact = {name: [number] for number, name in enumerate(known)} if len(set(known)) == len(known) else {}
    found: dict[int, None] = {}
    for site in sites:
        meant: Any = [site]
        if isinstance(site, str):
            meant = exact.get(site) or named_sites(known, [site], bare_numbers=bare_numbers)
        for number in meant:
            if not (is_whole(number) and 0 <= number < count):
                raise InputError(
                    f"There is no site {site!r:.40}: give a name, or a whole number from 0 to {count - 1}."
                )
            if number in found:
                raise InputError(f"The site {known[number] if known else site!r:.80} is given twice.")
            found[int(number)] = None
    return tuple(found)


def is_whole(number: Any) -> bool:
    return isinstance(number, numbers.Integral) and not isinstance(number, bool)


def by_position(places: np.ndarray) -> list[str]:
    """Names for places that have none: #1, #2 and so on."""
    return [f"#{place + 1}" for place in places]


def with_leeway(radius: Any) -> Any:
    """The longest trip that counts as within a radius, so that 0.1 + 0.2 is within 0.3."""
    return np.multiply(radius, 1 + LEEWAY)
