"""How to read a data file. Light to import: the problems inherit these fields as recipe keys."""

from collections.abc import Sequence
from typing import Any

import attrs

SCALES = ("none", "auto", "standard", "robust", "minmax")
Columns = str | int | Sequence[Any]


@attrs.frozen(kw_only=True)
class TableOptions:
    """Columns are given by name, or by position from 1 (-1 is the last); `a,b` lists them and `3..7` is a range."""

    sep: str | None = None
    """What separates cells: one character, `tab` or `space`. The default is found from the file."""
    decimal: str | None = None
    """The decimal mark, a point or a comma. The default is found from the file."""
    header: bool | int | None = None
    """Whether a row names the columns, or that row's number. The default is found from the file."""
    encoding: str | None = None
    """The text encoding. UTF-8, UTF-16 and Windows-1252 are found from the file; name any other."""
    sheet: str | int | None = None
    """The sheet of a workbook, by name or position. The default is the first that holds a table."""
    sites_sheet: str | int | None = None
    """The sheet that holds the candidate sites, if they are in a workbook."""
    columns: Columns = ()
    """The columns to cluster. The default is every numeric column that is not an identifier."""
    ignore: Columns = ()
    """Columns to leave out."""
    weight: str | int | None = None
    """The column of row weights, such as demand."""
    label: str | int | None = None
    """A column of true classes, used only to score the result."""
    scale: str = "none"
    """`none`, `standard`, `robust`, `minmax`, or `auto`, which standardises columns that are in different units."""
    long: bool = False
    """Whether each row is an origin, a destination and a cost. Absent pairs are unreachable."""
