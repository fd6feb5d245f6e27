"""`vnsframe run`."""

from typing import Annotated

import typer

from vnsframe.cli.folder import print_json, result_document
from vnsframe.cli.progress import exit_if_cancelled
from vnsframe.cli.run_options import RunOptions
from vnsframe.cli.summary import print_summary


def run(
    source: Annotated[str, typer.Argument(metavar="RECIPE", help="A YAML file, or the name of a bundled recipe.")],
    options: RunOptions,
) -> None:
    """Run a recipe."""
    folder = options.folder()
    recipe = options.load(source)
    result = options.run(recipe)
    document = result_document(recipe, result) if folder or options.json else None
    if folder:
        folder.save(recipe, result, document)
    if options.json:
        print_json(document)
    else:
        print_summary(recipe, result)
        if folder:
            print(f"\nSaved in {folder.path}.")
    exit_if_cancelled(result)
