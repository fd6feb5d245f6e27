"""Running a recipe in a terminal: under a progress bar, and with Ctrl-C."""

from __future__ import annotations

import contextlib
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from vnsframe.output.progress_bars import progress_bar
from vnsframe.result import Result
from vnsframe.run import Run
from vnsframe.threads import usable_cores

if TYPE_CHECKING:
    from vnsframe.recipes.checkpoints import Checkpoint
    from vnsframe.recipes.recipe import Recipe

INTERRUPTED = 130


def run_recipe(recipe: Recipe, **options: Any) -> Result[Any]:
    """Run under a progress bar. Ctrl-C or SIGTERM gives the best so far, in a result that is `cancelled`."""
    return solve_recipe(recipe, **options)[1]


def solve_recipe(
    recipe: Recipe,
    *,
    jobs: int | None = None,
    check: bool = False,
    start: Any = None,
    checkpoint: Checkpoint | None = None,
    resume: Path | None = None,
) -> tuple[Run[Any], Result[Any]]:
    """The same, with the finished run, which holds more than its result does."""
    search = recipe.search.checked() if check else recipe.search
    with contextlib.redirect_stdout(sys.stderr):  # What a component prints must not end up in the JSON.
        run = search.new_run(recipe.problem, seed=recipe.seed, threads=jobs or usable_cores())
        with _cancel_on_interrupt(run), contextlib.ExitStack() as stack:
            if checkpoint:
                search = stack.enter_context(checkpoint.keeping(search, run, recipe.resolved(), resume))
            stack.enter_context(progress_bar(run, shown=sys.stderr.isatty()))
            try:
                search.solve(run, start)
            except Exception as error:
                if not check:  # Notes show only under a traceback.
                    error.add_note("If the traceback does not show the component at fault, --check may name it.")
                raise
        return run, Result.of(run)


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
