"""A result as a JSON document, and as a folder of files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from vnsframe.errors import InputError
from vnsframe.output.files import to_json, write_atomically
from vnsframe.output.versions import RESULT
from vnsframe.result import Result

if TYPE_CHECKING:
    from vnsframe.recipes.recipe import Recipe

FILES = {
    "result.json": "The document that `--json` prints.",
    "recipe.yaml": "The resolved recipe, with its seed, which repeats the run.",
    "trace.csv": "One row for each new best solution: `seconds`, `iteration`, `objective`.",
    "convergence.png": "The best objective against time.",
}
KEYS = {
    "format": "The version of this format.",
    "objective": "The exact value of the best solution.",
    "initial_objective": "The exact value of the start.",
    "iterations": "How many the outermost search made.",
    "seconds": "The time of the search, without reading the data.",
    "cancelled": "Whether Ctrl-C ended the run.",
    "seed": "The seed that was given or drawn.",
    "measures": "Further figures that the problem gives for the solution, by name.",
    "tallies": "For each `neighbourhood` and `size`: its `tries`, `successes` and `seconds`.",
    "recipe": "The resolved recipe.",
    "solution": "The best solution, as the problem describes it.",
}


def result_document(recipe: Recipe, result: Result[Any]) -> dict[str, Any]:
    """What `--json` prints and result.json holds."""
    return {
        "format": RESULT.version,
        "objective": result.objective,
        "initial_objective": result.initial_objective,
        "iterations": result.iterations,
        "seconds": result.seconds,
        "cancelled": result.cancelled,
        "seed": recipe.seed,
        "measures": recipe.problem.measures(result.solution),
        "tallies": [
            {"neighbourhood": name, "size": size, **attrs.asdict(tally)}
            for (name, size), tally in result.tallies.items()
        ],
        "recipe": recipe.resolved(),
        "solution": recipe.problem.describe(result.solution),
    }


def print_json(document: Any) -> None:
    """Put the document on standard output, with infinity as null."""
    print(to_json(document))


class OutputFolder:
    """Where a result will go. Make it before the work starts, so that a refusal loses nothing."""

    def __init__(self, path: Path, force: bool = False, extra: Iterable[str] = ()) -> None:
        """`extra` names the files that the command will write beside the usual ones."""
        self.path = path
        existing = next(folder for folder in (path, *path.absolute().parents) if folder.exists())
        if not existing.is_dir():
            raise InputError(f"The result cannot be saved in {path}: {existing} is not a folder.")
        if not os.access(existing, os.W_OK | os.X_OK):
            raise InputError(f"The result cannot be saved in {path}: {existing} is not writable.")
        if not force and (held := [name for name in (*FILES, *extra) if (path / name).exists()]):
            raise InputError(f"{path} already holds {', '.join(held)}. Choose another folder, or add --force.")

    def write(self, name: str, content: str | bytes) -> None:
        """Write one file atomically. For a library that wants a path, use `vnsframe.output.replacing`."""
        write_atomically(self.path / name, content)

    def save(self, recipe: Recipe, result: Result[Any], document: Mapping[str, Any] | None = None) -> None:
        """Write the usual files, with this document in place of `result_document`."""
        from vnsframe.output.style import image
        from vnsframe.plots import convergence_figure
        from vnsframe.recipes.yaml_text import dump_yaml

        self.write("result.json", to_json(document or result_document(recipe, result)) + "\n")
        self.write("recipe.yaml", dump_yaml(recipe.resolved()))
        rows = (f"{seconds:.6f},{iteration},{value}\n" for seconds, iteration, value in result.history)
        self.write("trace.csv", "seconds,iteration,objective\n" + "".join(rows))
        self.write("convergence.png", image(convergence_figure(result, recipe.objective_title), "png", dpi=120))
