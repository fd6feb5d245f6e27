"""`vnsframe run`."""

from __future__ import annotations

import logging
import math
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import attrs
import typer

from vnsframe.cli.documents import print_json, result_document
from vnsframe.cli.drawings import Drawings
from vnsframe.cli.folder import CHECKPOINT_FILE, OutputFolder
from vnsframe.cli.progress import exit_if_cancelled, solve_recipe
from vnsframe.cli.run_options import RunOptions
from vnsframe.cli.summary import print_summary
from vnsframe.errors import InputError
from vnsframe.output.versions import RESULT
from vnsframe.result import Result

if TYPE_CHECKING:
    from vnsframe.recipes.recipe import Recipe


def run(
    source: Annotated[
        str | None, typer.Argument(metavar="RECIPE", help="A YAML file, or the name of a bundled recipe.")
    ] = None,
    *,
    options: RunOptions,
    every: Annotated[
        float | None, typer.Option("--checkpoint", metavar="SECONDS", help="Save the run this often, under --out.")
    ] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Go on from the checkpoint there. RECIPE may be left out.")
    ] = None,
    start: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Begin with the solution of the result there.")
    ] = None,
) -> None:
    """Run a recipe."""
    from threadpoolctl import threadpool_limits

    from vnsframe.recipes.checkpoints import Checkpoint, read_checkpoint

    _check_options(source, options, every, resume, start)
    earlier = resume and resume / CHECKPOINT_FILE
    saved = read_checkpoint(earlier) if earlier else {}
    if resume and (options.out is None or options.out.resolve() == resume.resolve()):
        options = attrs.evolve(options, out=resume, force=True)
    folder = options.folder()
    seeded = [f"seed={saved['recipe']['seed']}"] if saved else []
    recipe = options.load(source or saved["recipe"], first=seeded)
    every = every or saved.get("every")
    checkpoint = Checkpoint(folder.path / CHECKPOINT_FILE, every) if folder and every else None
    given = stored_start(start, recipe) if start else None

    drawings = Drawings(recipe) if folder else None
    if folder and drawings:
        folder.expect(drawings.files)
        if checkpoint:
            folder.replaced.discard(CHECKPOINT_FILE)
    # As in `compare`. A search makes many small products, which BLAS's threads slow 30-fold on a busy machine.
    with threadpool_limits(1):
        run, result = solve_recipe(
            recipe, jobs=options.jobs, check=options.check, start=given, checkpoint=checkpoint, resume=earlier
        )
    _report(recipe, result, drawings.images(run) if drawings else {}, folder, options.json)
    if checkpoint and result.cancelled and not options.json:
        plugins = [word for plugin in options.plugins or () for word in ("--plugin", str(plugin))]
        print(f"To go on: {shlex.join(['vnsframe', 'run', '--resume', str(checkpoint.path.parent), *plugins])}")
    exit_if_cancelled(result)
    if not result.feasible:
        raise InputError(f"No feasible solution was found. The nearest has a violation of {result.violation:g}.")


def _report(
    recipe: Recipe, result: Result[Any], images: dict[str, bytes], folder: OutputFolder | None, as_json: bool
) -> None:
    assert recipe.search.objective is not None
    finished = result.feasible and not result.cancelled
    gap = recipe.problem.proven_gap(result.solution, recipe.search.objective) if finished else None
    document = result_document(recipe, result, images) if folder or as_json else {}
    document |= gap.document if gap else {}
    if folder:
        with folder.saving():
            folder.save(recipe, result, document)
            for name, content in images.items():
                folder.write(name, content)
    if as_json:
        print_json(document)
        return
    print_summary(recipe, result, introduce=True, gap=gap)
    if folder:
        print(f"\nSaved in {folder.path}" + (f": see {', '.join(images)}." if images else "."))


def _check_options(
    source: str | None, options: RunOptions, every: float | None, resume: Path | None, start: Path | None
) -> None:
    if not (source or resume):
        raise typer.BadParameter("Name a recipe, or a folder to --resume.", param_hint="RECIPE")
    if resume and start:
        raise InputError("A resumed run has its start already, so --start cannot go with --resume.")
    if every is not None and not every > 0:
        raise InputError(f"--checkpoint takes a number of seconds above 0, not {every:g}.")
    if every and not (options.out or resume):
        raise InputError("--checkpoint needs a folder to save in. Add --out FOLDER.")


def stored_start(path: Path, recipe: Recipe) -> Any:
    """The solution of the result in this file or folder."""
    from vnsframe.recipes.stored import read_document, restored

    document = read_document(path / "result.json" if path.is_dir() else path, RESULT, "solution", "objective")
    search = recipe.search
    trial = search.new_run(recipe.problem, seed=recipe.seed)
    try:
        start = restored(recipe.problem, document["solution"], lambda: search.initial and search.initial.build(trial))
        value = float(trial.objective.exact(start, trial))
    except (LookupError, ValueError, TypeError, AttributeError, OverflowError) as error:
        reason = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"The solution in {path} cannot start this problem. {reason}") from error
    if isinstance(was := document["objective"], int | float) and not math.isclose(value, was, rel_tol=1e-6):
        logging.getLogger(__name__).warning(f"The start had the value {was:g} in {path}, and has {value:g} here.")
    if document.get("feasible") and trial.score(start).violation:
        logging.getLogger(__name__).warning(f"The start was feasible in {path}, and is not here.")
    return start
