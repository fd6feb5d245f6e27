"""Running a recipe in a terminal: the progress bar and Ctrl-C."""

from __future__ import annotations

import contextlib
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import typer

from vnsframe.interfaces import Stop
from vnsframe.result import Result
from vnsframe.run import Run
from vnsframe.threads import usable_cores

if TYPE_CHECKING:
    from vnsframe.recipes.checkpoints import Checkpoint
    from vnsframe.recipes.recipe import Recipe

INTERRUPTED = 130


def run_recipe(
    recipe: Recipe,
    *,
    jobs: int | None = None,
    check: bool = False,
    start: Any = None,
    checkpoint: Checkpoint | None = None,
    resume: Path | None = None,
    watchers: Iterable[Stop] = (),
) -> Result[Any]:
    """Run under a progress bar. Ctrl-C or SIGTERM gives the best so far, in a result that is `cancelled`."""
    search = attrs.evolve(recipe.search, stop=(*recipe.search.stop, *watchers))
    search = search.checked() if check else search
    with contextlib.redirect_stdout(sys.stderr):  # What a component prints must not end up in the JSON.
        run = search.new_run(recipe.problem, seed=recipe.seed, threads=jobs or usable_cores())
        with _cancel_on_interrupt(run), contextlib.ExitStack() as stack:
            if checkpoint:
                search = stack.enter_context(checkpoint.keeping(search, run, recipe.resolved(), resume))
            if sys.stderr.isatty():
                stack.enter_context(_progress_bar(run))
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
def handling(handler: Callable[..., Any], *signals: int) -> Iterator[None]:
    """Handle these signals within the block. Only the main thread can."""
    main = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, handler) for number in signals if main}
    try:
        yield
    finally:
        for number, former in previous.items():
            signal.signal(number, former)


@contextlib.contextmanager
def _cancel_on_interrupt(run: Run[Any]) -> Iterator[None]:
    """The first signal cancels the run. Ctrl-C after that breaks off a component that does not heed it."""

    def interrupt(number: int, _: Any) -> None:
        if run.cancelled and number == signal.SIGINT:  # `timeout` and job schedulers send SIGTERM more than once.
            raise KeyboardInterrupt
        run.cancel()

    try:
        with handling(interrupt, signal.SIGINT, signal.SIGTERM):
            yield
    except KeyboardInterrupt:
        if not run.history:
            raise


def _progress_bar(run: Run[Any]) -> contextlib.AbstractContextManager[Any]:
    """A bar that reads the run from its own thread, so it costs the loop nothing and moves during a long step."""
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    def line() -> Table:
        done = max(run.progress, run.seconds / max(run.deadline - run.started, 1e-9))
        best = "building the start"
        if run.history:
            best = f"violation {run.best.violation:,.7g}" if run.best.violation else f"best {run.best.value:,.7g}"
        state = "stopping" if run.cancelled else f"iteration {run.iteration:,}"
        grid = Table.grid(padding=(0, 2))
        grid.add_row(ProgressBar(1, done, width=24), Text(f"{run.seconds:.1f} s  {best}  {state}"))
        return grid

    return Live(get_renderable=line, console=Console(stderr=True), refresh_per_second=8, transient=True)
