"""`vnsframe assign`."""

import contextlib
import sys
import warnings
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Option

from vnsframe import Registry, cli
from vnsframe.output import Format, printable
from vnsframe_cluster.commands.reading_options import FileArgument, ReadingOptions

FILE = "assigned.csv"
MOST_WARNINGS = 5
ASSIGNMENT = Format("assignment", 1)


def assign(
    file: FileArgument,
    using: Annotated[Path, Option(metavar="RESULT", help="The folder or JSON file that `vnsframe cluster` wrote.")],
    reading: ReadingOptions,
    out: Annotated[
        Path | None, Option(metavar="FOLDER", help=f"Save the rows there as {FILE}. The default is to print them.")
    ] = None,
    force: cli.ForceOption = False,
    json: cli.JsonOption = False,
    plugins: cli.PluginOption = None,
) -> None:
    """Give each new row the nearest cluster of an earlier result."""
    folder = cli.OutputFolder(out, force, [FILE], usual=False, inputs=[file, *(plugins or ())]) if out else None

    from vnsframe_cluster.commands.stored_model import Model
    from vnsframe_cluster.data import TableOptions
    from vnsframe_cluster.data.loading import load_with
    from vnsframe_cluster.report import sheets, terminal

    model = Model.read(using)
    dataset = load_with(model.schema, file, TableOptions(**reading.fields()))
    registry = Registry.load(plugins or ())
    labels, distances = model.assign(dataset, registry)
    flags = model.flags(dataset, labels, distances, registry)

    with contextlib.redirect_stdout(sys.stderr):
        terminal.print_lines(dataset.account())
    terminal.warn_of_unreached(dataset, distances)
    for flag, count in Counter(flags[flags != ""]).most_common(MOST_WARNINGS):
        first = dataset.table.row_number(int((flags == flag).argmax()))
        warnings.warn(f"{count:,} row(s), from row {first}, are flagged: {flag}.", stacklevel=1)
    if folder:
        folder.write(FILE, sheets.rows_csv(dataset.table, labels, distances, model.site_names, flags))
        print(f"Saved in {folder.path / FILE}.", file=sys.stderr)
    if json:
        cli.print_json(
            {"format": ASSIGNMENT.version, "labels": labels, "distances": distances, "flags": flags.tolist()}
        )
    elif not folder:
        rows = sheets.rows_csv(dataset.table, labels, distances, model.site_names, flags)
        sys.stdout.buffer.write(printable(rows.decode("utf-8-sig")).encode() if sys.stdout.isatty() else rows)
