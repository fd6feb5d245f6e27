"""`vnsframe assign`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from vnsframe import Registry, cli
from vnsframe.output import Format, printable
from vnsframe_cluster.analysis.file_names import ASSIGNED
from vnsframe_cluster.commands.reading_options import FileArgument, ReadingOptions

ASSIGNMENT = Format("assignment", 1)


def assign(
    file: FileArgument,
    using: Annotated[Path, Option(metavar="RESULT", help="The folder or JSON file that `vnsframe cluster` wrote.")],
    reading: ReadingOptions,
    out: Annotated[
        Path | None, Option(metavar="FOLDER", help=f"Save the rows there as {ASSIGNED}. The default is to print them.")
    ] = None,
    force: cli.ForceOption = False,
    json: cli.JsonOption = False,
    plugins: cli.PluginOption = None,
) -> None:
    """Give each new row the nearest cluster of an earlier result."""
    folder = cli.OutputFolder(out, force, [ASSIGNED], usual=False, inputs=[file, *(plugins or ())]) if out else None

    from vnsframe_cluster.analysis.stored_model import Model
    from vnsframe_cluster.data import TableOptions
    from vnsframe_cluster.report import sheets

    model = Model.read(using)
    metric = model.metric(Registry.load(plugins or ()))
    dataset, labels, distances, flags = model.assign(file, TableOptions(**reading.fields()), metric)

    print(*map(printable, dataset.account()), sep="\n", file=sys.stderr)
    if folder:
        folder.write(ASSIGNED, sheets.rows_csv(dataset.table, labels, distances, model.site_names, flags))
        print(f"Saved in {folder.path / ASSIGNED}.", file=sys.stderr)
    if json:
        cli.print_json(
            {"format": ASSIGNMENT.version, "labels": labels, "distances": distances, "flags": flags.tolist()}
        )
    elif not folder:
        rows = sheets.rows_csv(dataset.table, labels, distances, model.site_names, flags)
        sys.stdout.buffer.write(printable(rows.decode("utf-8-sig")).encode() if sys.stdout.isatty() else rows)
