"""`vnsframe run`."""

from typing import Annotated

import typer

from vnsframe.cli.drawings import Drawings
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
    if folder:
        drawings = Drawings(recipe)
        folder.expect(drawings.files)
        result = options.run(drawings.watched())
        images = drawings.images()
        document = result_document(recipe, result, images)
        with folder.saving():
            folder.save(recipe, result, document)
            for name, content in images.items():
                folder.write(name, content)
    else:
        result, images = options.run(recipe), {}
        document = result_document(recipe, result) if options.json else {}
    if options.json:
        print_json(document)
    else:
        print_summary(recipe, result, introduce=True)
        if folder:
            print(f"\nSaved in {folder.path}" + (f": see {', '.join(images)}." if images else "."))
    exit_if_cancelled(result)
