"""The sites that must stay open, as users name or flag them."""

import re
from collections.abc import Sequence

import numpy as np

from vnsframe import InputError, suggest
from vnsframe_cluster.data.cells import trimmed
from vnsframe_cluster.data.dataset import Dataset
from vnsframe_cluster.data.table import Table

_YES, _NO = ("1", "1.0", "yes", "y", "true", "x", "open"), ("0", "0.0", "no", "n", "false", "closed", "")


def sites_to_keep(candidates: Dataset, references: Sequence[str] = (), column: str | None = None) -> list[int]:
    """The numbers, from 0, of the sites that are given by name or by position from 1, or that a column says yes to."""
    given = named_sites(candidates.site_names(), references) if references else []
    if column is not None:
        given += flagged_sites(None if candidates.is_matrix else candidates.table, column)
    given = sorted(set(given))
    if given and not candidates.is_matrix and len(blank := np.compress(candidates.empty[given], given)):
        raise InputError(f"The site '{candidates.site_names(blank)[0]}' must stay open, but has no coordinates.")
    return given


def named_sites(known: list[str], references: Sequence[str], *, bare_numbers: bool = True) -> list[int]:
    """A name wins over a position, and over a list of names. Without `bare_numbers`, a position needs its `#`."""
    by_name: dict[str, list[int]] = {}
    for site, name in enumerate(known):
        by_name.setdefault(name.casefold(), []).append(site)
    parts = (part for own in references for part in ([own] if own.strip().casefold() in by_name else own.split(",")))
    return [_site(part, known, by_name.get(part.strip().casefold(), []), bare_numbers) for part in parts]


def _site(reference: str, known: list[str], namesakes: list[int], bare_numbers: bool) -> int:
    """Its `namesakes` are the sites of that name in any letter case."""
    matches = [site for site in namesakes if known[site] == reference] or namesakes
    if len(matches) == 1:
        return matches[0]
    if matches:
        numbers = ", ".join(f"#{site + 1}" for site in namesakes[:10])
        raise InputError(f"Several sites are called '{reference}'. Give the number of one: {numbers}.")
    number = re.fullmatch("#?([0-9]{1,9})" if bare_numbers else "#([0-9]{1,9})", reference.strip())
    if number and 1 <= int(number[1]) <= len(known):
        return int(number[1]) - 1
    numbers = f"; numbers run from 1 to {len(known):,}" if bare_numbers else ""
    raise InputError(f"There is no site '{reference}'{numbers}. {suggest(reference, known[:1000]):.200}")


def flagged_sites(table: Table | None, reference: str) -> list[int]:
    """The rows for which a column says yes."""
    if table is None:
        raise InputError("The sites of a cost table have no columns. Name the open ones with `open_sites`.")
    column = table.find_one(reference)
    assert column is not None
    flags = np.array([flag.lower() for flag in trimmed(table.columns[column]).fill_null("").to_pylist()], object)
    table.refuse(
        ~np.isin(flags, _YES + _NO), column, "does not say whether the site is open: write yes or no, or 1 or 0."
    )
    return np.flatnonzero(np.isin(flags, _YES)).tolist()
