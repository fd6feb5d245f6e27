"""The options that say how to read clients and sites, which other plugins' commands share."""

import re
from pathlib import Path
from typing import Annotated, Any

import attrs
from typer import Argument, Option

from vnsframe import InputError
from vnsframe.cli import OptionGroup

NUMBER = r"(?:[0-9]++\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?"
_NAMED = rf"([^=]+)= *({NUMBER}) *(?:,|$)"

DemandOption = Annotated[
    str | None, Option("--demand", metavar="COLUMN", help="What each row adds to its centre's load. Not a weight.")
]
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


@attrs.frozen
class SitingOptions(OptionGroup):
    columns: Annotated[
        list[str] | None,
        Option("--columns", metavar="COLUMNS", help="The columns to use: names or positions from 1, as in age,3..5."),
    ] = None
    ignore: Annotated[
        list[str] | None, Option("--ignore", metavar="COLUMNS", help="Columns to leave out. Repeatable.")
    ] = None
    weight: Annotated[
        str | None, Option("--weight", metavar="COLUMN", help="The column of weights, such as people.")
    ] = None
    sites: Annotated[
        Path | None,
        Option("--sites", metavar="FILE", help="Candidate sites, with the same columns. The default is the rows."),
    ] = None
    sites_sheet: Annotated[
        str | None, Option("--sites-sheet", metavar="NAME", help="The sheet that holds the candidate sites.")
    ] = None
    open_sites: Annotated[
        list[str] | None,
        Option("--open", metavar="SITES", help="Sites that must stay open, by name or number. They count towards K."),
    ] = None
    open_column: Annotated[
        str | None,
        Option(
            "--open-column", metavar="COLUMN", help="The column that says yes or 1 for each site that must stay open."
        ),
    ] = None
    long: Annotated[bool, Option("--long", help="Each row is an origin, a destination and a cost.")] = False

    def fields(self, file: str | None) -> dict[str, Any]:
        """As a problem on this file takes them. The open sites are known only once it is read."""
        sites = self.sites or (Path(file) if file and self.sites_sheet else None)
        flags = [self.open_column] if self.open_column and not sites else []
        return {
            "columns": self.columns or (),
            "ignore": [*(self.ignore or ()), *flags],
            "weight": self.weight,
            "sites": sites,
            "sites_sheet": self.sites_sheet,
            "long": self.long,
        }


def named_numbers(text: str) -> list[tuple[str, float]]:
    """From `A=90,B=120`. Text of any other form gives none."""
    if not re.fullmatch(f"(?:{_NAMED})+", text):
        return []
    return [(name.strip(), float(number)) for name, number in re.findall(_NAMED, text)]


def parse_amounts(text: str | None, option: str) -> dict[str, float] | str | None:
    """From `A=90,B=120`, an amount for each site. Other text names a column, and stays as it is."""
    if text is None or "=" not in text:
        return text
    if not (pairs := named_numbers(text)):
        raise InputError(f"{option} must be a column, or sites and their amounts, as in A=90,B=120; not '{text}'.")
    if len(dict(pairs)) < len(pairs):
        raise InputError(f"{option} names a site more than once: '{text}'.")
    return dict(pairs)


def _parse_header(header: str | None) -> bool | int | None:
    words = {"yes": True, "true": True, "no": False, "false": False, "none": False}
    if header is None:
        return None
    if re.fullmatch("[0-9]{1,9}", header):
        return int(header) or False
    if header.lower() not in words:
        raise InputError(f"--header must be yes, no or a row number, not '{header}'.")
    return words[header.lower()]
