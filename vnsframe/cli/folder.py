"""A result as a JSON document, and as a folder of files."""

from __future__ import annotations

import inspect
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
from typer.main import get_current_context

from vnsframe.output.comparison_files import TUNED, saved_comparison
from vnsframe.output.files import to_json
from vnsframe.output.locked_folder import LockedFolder
from vnsframe.output.versions import RESULT
from vnsframe.registry.registry import Registry
from vnsframe.result import Result

if TYPE_CHECKING:
    from vnsframe.recipes.recipe import Recipe

FILES = {
    "result.json": "The document that `--json` prints.",
    "recipe.yaml": "The resolved recipe, with its seed, which repeats the run.",
    "trace.csv": "One row for each new best solution: `seconds`, `iteration`, `objective`.",
    "convergence.png": "The best objective against time.",
}
CHECKPOINT_FILE = "checkpoint.json"
KEYS = {
    "format": "The version of this format.",
    "objective": "The exact value of the best solution.",
    "feasible": "Whether it is feasible. If none that was found is, it is the one that came nearest.",
    "violation": "How far it is from feasible.",
    "initial_objective": "The exact value of the start.",
    "iterations": "How many the outermost search made.",
    "seconds": "The time of the search, without reading the data.",
    "cancelled": "Whether Ctrl-C or SIGTERM ended the run.",
    "seed": "The seed that was given or drawn.",
    "measures": "Further figures that the problem gives for the solution, by name.",
    "tallies": "For each `neighbourhood` and `size`: its `tries`, `successes` and `seconds`.",
    "figures": "The PNG files that the problem and the components drew, which `run --out` saves beside the others.",
    "recipe": "The resolved recipe.",
    "solution": "The best solution, as the problem describes it.",
}


def result_document(recipe: Recipe, result: Result[Any], figures: Iterable[str] = ()) -> dict[str, Any]:
    """What `--json` prints and result.json holds."""
    return {
        "format": RESULT.version,
        "objective": result.objective,
        "feasible": result.feasible,
        "violation": result.violation,
        "initial_objective": result.initial_objective,
        "iterations": result.iterations,
        "seconds": result.seconds,
        "cancelled": result.cancelled,
        "seed": recipe.seed,
        "measures": result.measures,
        "tallies": [
            {"neighbourhood": name, "size": size, **attrs.asdict(tally)}
            for (name, size), tally in result.tallies.items()
        ],
        "figures": list(figures),
        "recipe": recipe.resolved(),
        "solution": recipe.problem.describe(result.solution),
    }


def print_json(document: Any) -> None:
    """Put the document on standard output, with infinity as null."""
    print(to_json(document))


class OutputFolder(LockedFolder):
    """Where a command's result will go. Make it before the work starts; it is released when the command ends."""

    def __init__(
        self,
        path: Path,
        force: bool = False,
        extra: Iterable[str] = (),
        *,
        usual: bool = True,
        resume: bool = False,
        inputs: Iterable[str | Path] = (),
    ) -> None:
        """`extra` names the files that the command will write beside the usual ones, or alone if `usual` is false.

        With `resume`, an earlier comparison is replaced without `force`.
        """
        super().__init__(path)
        if command := get_current_context(silent=True):
            command.call_on_close(self.close)
        self._force = force
        try:
            self._claim([*(FILES if usual else ()), *extra], usual, resume)
            self.protect(inputs)
        except BaseException:  # In a notebook, the traceback would keep the lock.
            self.close()
            raise

    def _claim(self, names: list[str], usual: bool, resume: bool) -> None:
        path = self.path
        comparison = saved_comparison(path, TUNED[0] in names)
        if usual and not self._force:
            self.refuse_holding([CHECKPOINT_FILE], f"Go on with `vnsframe run --resume {path}`, or add --force.")
        self.expect(name for name in names if not (resume and name in comparison))
        self.replaced = {*names, *([CHECKPOINT_FILE] if usual else [])}
        result = _saved_result(path, set(names)) - comparison
        for earlier, derived in ((result, _derived_from(result, path)), (comparison, set())):
            if earlier.intersection(names):
                self.replaced |= earlier | derived

    def expect(self, names: Iterable[str]) -> None:
        """Claim further files, before the work starts."""
        names = list(names)
        folders = (name for name in names if (self.path / name).is_dir())
        self.refuse_holding(folders, "That is a folder; choose another.")
        if not self._force:
            self.refuse_holding(names, "Choose another folder, or add --force.")
        self.replaced.update(names)

    def is_saved_recipe(self, source: str | Path) -> bool:
        """Whether this is the recipe of the result here, which its next version may replace."""
        file = self.path / "recipe.yaml"
        same = _holds_result(self.path) and file.resolve() == Path(source).expanduser().resolve()
        return same and file.is_file() and b"\nformat:" in b"\n" + file.read_bytes()

    def save(self, recipe: Recipe, result: Result[Any], document: Mapping[str, Any] | None = None) -> None:
        """Write the usual files, with this document in place of `result_document`. To add others, use `saving`."""
        from vnsframe.output.style import image
        from vnsframe.plots import convergence_figure
        from vnsframe.recipes.yaml_text import dump_yaml

        with self.saving():
            self.write("result.json", to_json(document or result_document(recipe, result)) + "\n")
            self.write("recipe.yaml", dump_yaml(recipe.resolved()))
            rows = (f"{seconds:.6f},{iteration},{value}\n" for seconds, iteration, value in result.history)
            self.write("trace.csv", "seconds,iteration,objective\n" + "".join(rows))
            self.write("convergence.png", image(convergence_figure(result, recipe.objective_title), "png", dpi=120))


def _saved_result(folder: Path, overwritten: set[str]) -> set[str]:
    """The files of an earlier result.

    A plugin's command that saves further files lists them as `FILES` in its module, and adds keys to the document.
    So a folder from any release is recognised. Only the components' figures are listed in the document itself.
    """
    if not _holds_result(folder):
        return set()
    lists = [(), *sorted((getattr(module, "FILES", ()) for module in _command_modules()), key=len)]
    found = max(({name for name in (*FILES, *own) if (folder / name).is_file()} for own in lists), key=len)
    pictures = {file.name for file in folder.glob("*.png")}
    # A large document is slow to parse, and has nothing to decide if all the files go anyway.
    if found | pictures <= overwritten:
        return found
    document = _read_document(folder / "result.json")
    figures = document.get("figures")
    drawn = {name for name in pictures if isinstance(figures, list) and name in figures}
    return drawn | (found if "solution" in document and not set(document) <= set(KEYS) else found.intersection(FILES))


def _derived_from(result: set[str], folder: Path) -> set[str]:
    """What other commands made from a result, and would be wrong beside another: its command's `DERIVED`."""
    modules = _command_modules() if result else []
    makers = (module for module in modules if result.issuperset(getattr(module, "FILES", ())))
    return {name for module in makers for name in getattr(module, "DERIVED", ()) if (folder / name).is_file()}


def _command_modules() -> list[Any]:
    return [inspect.getmodule(command) for command, plugin in Registry.load().commands.items() if plugin != "vnsframe"]


def _read_document(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (ValueError, TypeError, RecursionError):
        return {}


def _holds_result(folder: Path) -> bool:
    """A result.json on its own may be what `--json` printed, among files that are all the user's."""
    return (folder / "result.json").is_file() and any((folder / n).exists() for n in ("trace.csv", "convergence.png"))
