"""The options that both commands use to read a file."""

from typing import Annotated, Any

import attrs
from typer import Argument, Option

from vnsframe import InputError
from vnsframe.cli import OptionGroup

FileArgument = Annotated[
    str, Argument(metavar="FILE", help="CSV or other text, a workbook, Parquet, ARFF, .npy, TSPLIB, OR-Library, or -.")
]


@attrs.frozen
class ReadingOptions(OptionGroup):
    sep: Annotated[str | None, Option("--sep", metavar="CHAR", help="What separates cells; or 'tab' or 'space'.")] = (
        None
    )
    decimal: Annotated[str | None, Option("--decimal", metavar=".|,", help="The decimal mark.")] = None
    header: Annotated[
        str | None, Option("--header", metavar="yes|no|ROW", help="Whether a row names the columns, or its number.")
    ] = None
    encoding: Annotated[
        str | None, Option("--encoding", metavar="NAME", help="The encoding, such as cp1251, if the guess is wrong.")
    ] = None
    sheet: Annotated[str | None, Option("--sheet", metavar="NAME", help="The sheet, by name or position.")] = None
    missing: Annotated[
        list[str] | None, Option("--missing", metavar="MARKS", help="What marks a missing cell, as in -999,unknown.")
    ] = None

    def fields(self) -> dict[str, Any]:
        """As a problem takes them."""
        return attrs.asdict(self) | {"header": _parse_header(self.header), "missing": self.missing or ()}


def _parse_header(header: str | None) -> bool | int | None:
    words = {"yes": True, "true": True, "no": False, "false": False, "none": False}
    if header is None:
        return None
    if header.isdecimal():
        return int(header) or False
    if header.lower() not in words:
        raise InputError(f"--header must be yes, no or a row number, not '{header}'.")
    return words[header.lower()]
