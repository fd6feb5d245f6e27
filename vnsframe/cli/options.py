"""The options that commands share, as annotations for Typer."""

from pathlib import Path
from typing import Annotated

from typer import Option

SetOption = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change the recipe, as in stop.iterations=50. Repeatable."),
]
SeedOption = Annotated[int | None, Option("--seed", min=0, metavar="N", help="Replace the recipe's seed.")]
TimeOption = Annotated[
    float | None,
    Option("--time", min=0, metavar="SECONDS", help="Search this long. Replaces the stopping rules, except a target."),
]
OutOption = Annotated[Path | None, Option("--out", metavar="FOLDER", help="Save the result in this folder.")]
ForceOption = Annotated[bool, Option("--force", help="Replace a result that the folder already holds.")]
JsonOption = Annotated[bool, Option("--json", help="Print one JSON document, and nothing else, on standard output.")]
PluginOption = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE", help="Load components from a Python file. Repeatable.")
]
CheckOption = Annotated[
    bool, Option("--check", help="Verify that no component changes its input or misreports a cost. Slow.")
]
JobsOption = Annotated[
    int | None, Option("--jobs", min=1, metavar="N", help="Threads to use. The default is all usable cores.")
]
