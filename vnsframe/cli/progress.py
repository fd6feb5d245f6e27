"""Running a recipe in a terminal: the progress bar and Ctrl-C."""

from __future__ import annotations

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import typer

from vnsframe.result import Result
from vnsframe.run import Run
from vnsframe.threads import usable_cores

if TYPE_CHECKING:
    from vnsframe.recipes.recipe import Recipe

INTERRUPTED = 130


def run_recipe(recipe: Recipe, *, jobs: int | None = None, check: bool = False, start: Any = None) -> Result[Any]:
    """Run under a progress bar. Ctrl-C gives the best so far, in a result that is `cancelled`."""
    search = recipe.search.checked() if check else recipe.search
    with contextlib.redirect_stdout(sys.stderr):  # What a component prints must not end up in the JSON.
        run = search.new_run(recipe.problem, seed=recipe.seed, threads=jobs or usable_cores())
        with _cancel_on_interrupt(run), _progress_bar(run) if sys.stderr.isatty() else contextlib.nullcontext():
            try:
                search.solve(run, start)
            except Exception as error:
                if not check:  # Notes show only under a traceback.
                    error.add_note("If the traceback does not show the component at fault, --check may name it.")
                raise
        return Result.of(run)


def exit_if_cancelled(result: Result[Any]) -> None:
    """End an interrupted command with the shell's code for Ctrl-C. Call it once all is reported and saved."""
    if result.cancelled:
        raise typer.Exit(INTERRUPTED)


@contextlib.contextmanager
def _cancel_on_interrupt(run: Run[Any]) -> Iterator[None]:
    """The first Ctrl-C cancels the run. The second breaks off a component that does not heed that."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: Any) -> None:
        if run.cancelled:
            raise KeyboardInterrupt
        run.cancel()

    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except KeyboardInterrupt:
        if not run.history:
            raise
    finally:
        signal.signal(signal.SIGINT, previous)


def _progress_bar(run: Run[Any]) -> contextlib.AbstractContextManager[Any]:
    """A bar that reads the run from its own thread, so it costs the loop nothing and moves during a long step."""
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    def line() -> Table:
        done = max(run.progress, run.seconds / max(run.deadline - run.started, 1e-9))
        best = f"best {run.history[-1].value:,.7g}" if run.history else "building the start"
        state = "stopping" if run.cancelled else f"iteration {run.iteration:,}"
        grid = Table.grid(padding=(0, 2))
        grid.add_row(ProgressBar(1, done, width=24), Text(f"{run.seconds:.1f} s  {best}  {state}"))
        return grid

    return Live(get_renderable=line, console=Console(stderr=True), refresh_per_second=8, transient=True)
