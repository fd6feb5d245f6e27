"""`vnsframe run`."""

from typing import Annotated

import typer

from vnsframe.cli import options
from vnsframe.cli.output import OutputFolder, print_json, result_document
from vnsframe.cli.progress import exit_if_cancelled, run_recipe
from vnsframe.cli.summary import print_summary
from vnsframe.registry import Registry


def run(
    source: Annotated[str, typer.Argument(metavar="RECIPE", help="A YAML file, or the name of a bundled recipe.")],
    overrides: options.SetOption = None,
    seed: options.SeedOption = None,
    seconds: options.TimeOption = None,
    out: options.OutOption = None,
    force: options.ForceOption = False,
    json: options.JsonOption = False,
    plugins: options.PluginOption = None,
    check: options.CheckOption = False,
    jobs: options.JobsOption = None,
) -> None:
    """Run a recipe."""
    from vnsframe.recipe import load_recipe

    folder = OutputFolder(out, force) if out else None
    recipe = load_recipe(source, overrides or (), registry=Registry.load(plugins or ()), seed=seed, seconds=seconds)
    result = run_recipe(recipe, jobs=jobs, check=check)
    document = result_document(recipe, result) if folder or json else None
    if folder:
        folder.save(recipe, result, document)
    if json:
        print_json(document)
    else:
        print_summary(recipe, result)
        if folder:
            print(f"\nSaved in {out}.")
    exit_if_cancelled(result)
