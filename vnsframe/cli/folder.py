"""A result as a folder of files, and which files of an earlier result it replaces."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from typer.main import get_current_context

from vnsframe.cli.documents import KEYS, result_document
from vnsframe.output.comparison_files import BEST_RECIPE, saved_comparison
from vnsframe.output.files import at_home, read_mapping, to_json
from vnsframe.output.locked_folder import LockedFolder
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
        comparison = saved_comparison(path, BEST_RECIPE in names)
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
        same = _holds_result(self.path) and file.resolve() == at_home(source).resolve()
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
    of_commands = sorted((getattr(module, "FILES", ()) for module in _command_modules()), key=len)
    present = [{name for name in (*FILES, *further) if (folder / name).is_file()} for further in ((), *of_commands)]
    found = max(present, key=len)
    pictures = {file.name for file in folder.glob("*.png")}
    # A large document is slow to parse, and has nothing to decide if all the files go anyway.
    if found | pictures <= overwritten:
        return found
    document = read_mapping(folder / "result.json")
    figures = document.get("figures")
    drawn = {name for name in pictures if isinstance(figures, list) and name in figures}
    is_a_plugins = "solution" in document and not set(document) <= set(KEYS)
    return drawn | (found if is_a_plugins else found.intersection(FILES))


def _derived_from(result: set[str], folder: Path) -> set[str]:
    """What other commands made from a result, and would be wrong beside another: its command's `DERIVED`."""
    modules = _command_modules() if result else []
    makers = (module for module in modules if result.issuperset(getattr(module, "FILES", ())))
    return {name for module in makers for name in getattr(module, "DERIVED", ()) if (folder / name).is_file()}


def _command_modules() -> list[Any]:
    return [inspect.getmodule(command) for command, plugin in Registry.load().commands.items() if plugin != "vnsframe"]


def _holds_result(folder: Path) -> bool:
    """A result.json on its own may be what `--json` printed, among files that are all the user's."""
    return (folder / "result.json").is_file() and any((folder / n).exists() for n in ("trace.csv", "convergence.png"))
