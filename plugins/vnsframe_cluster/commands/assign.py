"""`vnsframe assign`."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from vnsframe import cli
from vnsframe_cluster.commands import options

FILE = "assigned.csv"


def assign(
    file: options.FileArgument,
    using: Annotated[Path, Option(metavar="RESULT", help="The folder or JSON file that `vnsframe cluster` wrote.")],
    sep: options.SepOption = None,
    decimal: options.DecimalOption = None,
    header: options.HeaderOption = None,
    encoding: options.EncodingOption = None,
    sheet: options.SheetOption = None,
    out: Annotated[
        Path | None, Option(metavar="FOLDER", help=f"Save the rows there as {FILE}. The default is to print them.")
    ] = None,
    force: cli.ForceOption = False,
    json: cli.JsonOption = False,
) -> None:
    """Give each new row the nearest cluster of an earlier result."""
    folder = cli.OutputFolder(out, force, [FILE]) if out else None

    from vnsframe.storage import FORMAT
    from vnsframe_cluster.commands.model import Model
    from vnsframe_cluster.report import sheets, terminal
    from vnsframe_cluster.tables import TableOptions
    from vnsframe_cluster.tables.dataset import load_with

    model = Model.read(using)
    reading = TableOptions(
        sep=sep, decimal=decimal, header=options.parse_header(header), encoding=encoding, sheet=sheet
    )
    dataset = load_with(model.schema, file, reading)
    labels, distances = model.assign(dataset)

    with contextlib.redirect_stdout(sys.stderr):
        terminal.print_lines(dataset.account())
    terminal.warn_of_unreached(dataset, distances)
    if folder:
        folder.write(FILE, sheets.rows_csv(dataset.table, labels, distances, model.site_names))
        print(f"Saved in {folder.path / FILE}.", file=sys.stderr)
    if json:
        cli.print_json({"format": FORMAT, "labels": labels, "distances": distances})
    elif not folder:
        rows = sheets.rows_csv(dataset.table, labels, distances, model.site_names)
        sys.stdout.buffer.write(cli.printable(rows.decode("utf-8-sig")).encode() if sys.stdout.isatty() else rows)
