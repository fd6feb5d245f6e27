"""The sites that must stay open, as users name or flag them."""

import re
from collections.abc import Sequence

import numpy as np

from vnsframe import InputError, suggest
from vnsframe_cluster.data.cells import trimmed
from vnsframe_cluster.data.dataset import Dataset

_YES, _NO = ("1", "1.0", "yes", "y", "true", "x", "open"), ("0", "0.0", "no", "n", "false", "closed", "")


def sites_to_keep(candidates: Dataset, references: Sequence[str] = (), column: str | None = None) -> list[int]:
    """The numbers, from 0, of the sites that are given by name or by position from 1, or that a column says yes to."""
    given = sorted({*_named_sites(candidates, references), *_flagged_sites(candidates, column)})
    if given and not candidates.is_matrix and len(blank := np.compress(candidates.empty[given], given)):
        raise InputError(f"The site '{candidates.site_names(blank)[0]}' must stay open, but has no coordinates.")
    return given


def _named_sites(candidates: Dataset, references: Sequence[str]) -> list[int]:
    """A name wins over a number, and over a list of names."""
    if not references:
        return []
    names = [name.casefold() for name in candidates.site_names()]
    found = []
    for reference in references:
        for part in [reference] if reference.strip().casefold() in names else reference.split(","):
            matches = [site for site, name in enumerate(names) if name == part.strip().casefold()]
            if not matches and (number := re.fullmatch("#?([0-9]{1,9})", part.strip())):
                matches = [int(number[1]) - 1] if 1 <= int(number[1]) <= len(names) else []
            if len(matches) > 1:
                numbers = ", ".join(f"#{site + 1}" for site in matches[:10])
                raise InputError(f"Several sites are called '{part}'. Give the number of one: {numbers}.")
            if not matches:
                hint = suggest(part, candidates.site_names()[:1000])
                raise InputError(f"There is no site '{part}'; numbers run from 1 to {len(names):,}. {hint:.200}")
            found += matches
    return found


def _flagged_sites(candidates: Dataset, reference: str | None) -> list[int]:
    if reference is None:
        return []
    if candidates.is_matrix:
        raise InputError("The sites of a cost table have no columns of their own. Name the open ones with --open.")
    table = candidates.table
    column = table.find_one(reference)
    assert column is not None
    flags = np.array([flag.lower() for flag in trimmed(table.columns[column]).fill_null("").to_pylist()], object)
    table.refuse(
        ~np.isin(flags, _YES + _NO), column, "does not say whether the site is open: write yes or no, or 1 or 0."
    )
    return np.flatnonzero(np.isin(flags, _YES)).tolist()
