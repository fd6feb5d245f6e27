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
    names = [name.casefold() for name in known]
    position, found = "#?([0-9]{1,9})" if bare_numbers else "#([0-9]{1,9})", []
    for reference in references:
        for part in [reference] if reference.strip().casefold() in names else reference.split(","):
            matches = [site for site, name in enumerate(names) if name == part.strip().casefold()]
            if len(matches) > 1 and known.count(part) == 1:
                matches = [known.index(part)]
            if not matches and (number := re.fullmatch(position, part.strip())):
                matches = [int(number[1]) - 1] if 1 <= int(number[1]) <= len(names) else []
            if len(matches) > 1:
                numbers = ", ".join(f"#{site + 1}" for site in matches[:10])
                raise InputError(f"Several sites are called '{part}'. Give the number of one: {numbers}.")
            if not matches:
                hint = suggest(part, known[:1000])
                numbers = f"; numbers run from 1 to {len(names):,}" if bare_numbers else ""
                raise InputError(f"There is no site '{part}'{numbers}. {hint:.200}")
            found += matches
    return found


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
