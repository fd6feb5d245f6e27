"""How to read a data file. Light to import: the problems inherit these fields as recipe keys."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from vnsframe import InputError

SCALES = ("none", "auto", "standard", "robust", "minmax")
Columns = str | int | Sequence[Any]
_TYPES: dict[str, tuple[Any, str]] = {
    "sep": (str | None, "text"),
    "decimal": (str | None, "text"),
    "encoding": (str | None, "text"),
    "scale": (str, "text"),
    "header": (numbers.Integral | None, "True, False or the number of a row"),
    "long": (int | None, "True or False"),
    "column_weights": (Mapping | None, "a mapping from columns to weights, as in {'age': 2}"),
}


class NoSheetError(InputError):
    """The file lacks the sheet that was asked for."""


def _listed(given: Any) -> Any:
    """An array, or a DataFrame's columns, as a list."""
    return given.tolist() if hasattr(given, "tolist") else list(given) if isinstance(given, range | set) else given


@attrs.frozen
class Reading:
    """How a file's bytes became cells, whether that was given or found. None where the question did not arise."""

    sep: str | None = None
    decimal: str | None = None
    header: bool | int | None = None
    encoding: str | None = None
    sheet: str | None = None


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
    """The text encoding. UTF-8 and UTF-16 are found; Windows-1250, -1251, -1252 and Shift-JIS are guessed."""
    sheet: str | int | None = None
    """The sheet of a workbook, by name or position. The default is the first that holds a table."""
    sites_sheet: str | int | None = None
    """The sheet that holds the candidate sites, if they are in a workbook."""
    missing: Any = attrs.field(default=(), converter=_listed)
    """Marks of a missing cell, such as -999. In columns of text they replace the usual ones, such as `NA`."""
    columns: Columns = attrs.field(default=(), converter=_listed)
    """The columns to cluster. The default is every numeric column that is not an identifier."""
    ignore: Columns = attrs.field(default=(), converter=_listed)
    """Columns to leave out."""
    categorical: Any = attrs.field(default=None, converter=_listed)
    """Columns that hold categories, whatever they look like; or true or false for each clustered column."""
    column_weights: Any = None
    """A mapping from columns to how many times a difference in each counts, after scaling. The default is 1."""
    weight: str | int | None = None
    """The column of row weights, such as people."""
    label: str | int | None = None
    """A column of true classes, used only to score the result."""
    scale: str = "none"
    """`none`, `standard`, `robust`, `minmax`, or `auto`, which standardises columns that are in different units."""
    long: bool = False
    """Whether each row is an origin, a destination and a cost. Absent pairs are unreachable."""

    def check_reading(self) -> None:
        """Python and recipes can give any type, where a command gives only text."""
        for name, (kind, wanted) in _TYPES.items():
            if not isinstance(given := getattr(self, name), kind):
                raise InputError(f"`{name}` must be {wanted}, not {given!r:.40}.")
        if self.scale not in SCALES:
            raise InputError(f"The scale must be one of {', '.join(SCALES)}, not '{self.scale}'.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ',', not '{self.decimal}'.")

    @property
    def category_mask(self) -> list[bool] | None:
        """`categorical`, if it is a mask. There is no position 0, and no list of positions repeats 1."""
        given = self.categorical
        if not isinstance(given, list | tuple) or not given or not all(flag in (0, 1) for flag in given):
            return None
        return None if len(given) == 1 and type(given[0]) is int and given[0] else list(map(bool, given))

    @property
    def row_weights(self) -> Any:
        """Weights that come apart from the table. Scales follow them as they do a column of weights."""
        return None

    @property
    def wild_rows(self) -> Any:
        """How many rows, or what share, will be left out as outliers. So many wild values do not set a scale."""
        return 0

    @property
    def load_columns(self) -> dict[str, str | int]:
        """The columns that are not clustered, by role: the `demand`, and amounts for sites, such as the `capacity`."""
        return {}

    @property
    def has_sites(self) -> bool:
        """Whether there are candidate sites apart from the rows."""
        return False
