"""The options that limit the clusters' loads, or leave rows out."""

from __future__ import annotations

import re
from typing import Annotated, Any

import attrs
from typer import Option

from vnsframe import InputError
from vnsframe.cli import OptionGroup
from vnsframe_cluster.commands.reading_options import NUMBER, DemandOption, parse_amounts


@attrs.frozen
class LimitOptions(OptionGroup):
    size_min: Annotated[
        float | None, Option("--size-min", metavar="LOAD", help="The least load of a cluster: its rows, or its demand.")
    ] = None
    size_max: Annotated[float | None, Option("--size-max", metavar="LOAD", help="The greatest load of a cluster.")] = (
        None
    )
    balance: Annotated[
        str | None,
        Option(
            "--balance", metavar="SHARE", help="Keep each load so near the mean, as in 5%. With 0, as near as can be."
        ),
    ] = None
    demand: DemandOption = None
    capacity: Annotated[
        str | None,
        Option(
            "--capacity", metavar="COLUMN|SITE=LOAD", help="Each site's own greatest load: a column, or A=90,B=120."
        ),
    ] = None
    outliers: Annotated[
        str | None, Option("--outliers", metavar="SHARE|N", help="Leave out the dearest rows, as in 1% or 25.")
    ] = None

    def fields(self) -> dict[str, Any]:
        """Those that are given, as a problem takes them."""
        given = {
            "size_min": self.size_min,
            "size_max": self.size_max,
            "balanced": None if self.balance is None else _share(self.balance, "--balance") or True,
            "demand": self.demand,
            "capacity": parse_amounts(self.capacity, "--capacity"),
            "outliers": self.outliers and (_share(self.outliers, "--outliers", counts=True) or None),
        }
        return {name: value for name, value in given.items() if value is not None}


def _share(text: str, option: str, counts: bool = False) -> float:
    match = re.fullmatch(f"({NUMBER}) ?(%?)", text.strip())
    value = float(match[1]) / (100 if match[2] else 1) if match else -1.0
    if 0 <= value < 1:
        return value
    if counts and match and not match[2] and value.is_integer():
        return int(value)
    or_count = ", or a count" if counts else ""
    raise InputError(f"{option} must be a share below 1, as in 0.05 or 5%{or_count}; not '{text}'.")
