"""Which texts are one category: in the file that is clustered, and in any that is read later."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from vnsframe.output import listed
from vnsframe_cluster.data.table import Table

TRUTHS = {"false": 0, "true": 1}


def categories_of(table: Table, column: int, *, exact: bool) -> tuple[str, ...]:
    """The first spelling of each category. Unless they are `exact`, those that are spelt alike are one."""
    names = _without_marks(table, column)
    if exact:
        return tuple(names)
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(_spelling(name), name)
    if merged := [f"'{name}' as '{first[_spelling(name)]}'" for name in names if first[_spelling(name)] != name]:
        table.notes.append(f"In column '{table.names[column]}', counted {listed(merged, 5)}.")
    return tuple(first.values())


def category_codes(names: Sequence[str], known: Sequence[str], marks: Sequence[str] = ()) -> list[float]:
    """Each name's position among the known ones, or that of one spelt alike. An unseen name gets a later position.

    One of the `marks` gets NaN.
    """
    exact = {name: code for code, name in enumerate(known)}
    alike: dict[str, int] = {}
    for key in (_spelling, _value):
        for name, code in exact.items():
            alike.setdefault(key(name), code)
    unseen: dict[str, int] = {}

    def code_of(name: str) -> float:
        if name in exact:
            return exact[name]
        if name.lower() in marks:
            return np.nan
        for key in (_spelling, _value):
            if key(name) in alike:
                return alike[key(name)]
        return unseen.setdefault(_value(name), len(known) + len(unseen))

    return list(map(code_of, names))


def _without_marks(table: Table, column: int) -> list[str]:
    """The distinct cells that are not missing. North America, Namibia and sodium stand among codes of two letters."""
    found, marks = table.distinct(column).texts, table.marks(column)
    names = [name for name in found if name.lower() not in marks]
    mark = next((name for name in found if name in ("NA", "Na")), None)
    if table.missing or "na" not in marks or mark is None:
        return names
    about = f"In column '{table.names[column]}', '{mark}' is"
    codes = [name for name in names if re.fullmatch("[A-Z]{2}" if mark == "NA" else "[A-Z][a-z]", name)]
    if 2 * len(codes) <= len(names):
        table.notes.append(f"{about} a missing value. If it is a category, say `missing=''`.")
        return names
    table.notes.append(f"{about} a code like '{codes[0]}'. If it is a gap, say `missing='{mark}'`.")
    return [name for name in found if name == mark or name.lower() not in marks]


def _spelling(category: str) -> str:
    """`Gold`, `gold` and `GOLD.` are one category. In a short code, such as the genotype `Aa`, case may matter."""
    text = unicodedata.normalize("NFKC", category)
    return text.casefold().removesuffix(".") if len(text) > 2 else text


def _value(category: str) -> str:
    """A key that survives a trip through another program, which may write 1 as `1.0`, `01` or `True`."""
    if number := re.fullmatch(r"(-?)([0-9]+)(\.0+)?", category):
        return number[1] + (number[2].lstrip("0") or "0")
    return str(TRUTHS.get(category.lower(), _spelling(category)))
