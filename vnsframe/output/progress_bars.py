"""A progress bar that reads a run from its own thread, so it costs the loop nothing and moves during a long step."""

import contextlib
import sys
import threading
from collections.abc import Iterator
from typing import Any

from vnsframe.run import Run

WIDTH, FRAMES_A_SECOND = 24, 8


def progress_bar(run: Run[Any], title: str = "", *, shown: bool = True) -> contextlib.AbstractContextManager[Any]:
    """Show how far the run has come on standard error, in a terminal or a notebook, until the block ends."""
    if not shown:
        return contextlib.nullcontext()
    return _in_terminal(run, title) if sys.stderr.isatty() else _on_one_line(run, title)


def _done(run: Run[Any]) -> float:
    return min(1.0, max(run.progress, run.seconds / max(run.deadline - run.started, 1e-9)))


def _status(run: Run[Any], title: str) -> str:
    best = "building the start"
    if run.history:
        best = f"violation {run.best.violation:,.7g}" if run.best.violation else f"best {run.best.value:,.7g}"
    state = "stopping" if run.cancelled else f"iteration {run.iteration:,}"
    return f"{title}  {run.seconds:.1f} s  {best}  {state}".lstrip()


def _in_terminal(run: Run[Any], title: str) -> contextlib.AbstractContextManager[Any]:
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    def line() -> Table:
        grid = Table.grid(padding=(0, 2))
        grid.add_row(ProgressBar(1, _done(run), width=WIDTH), Text(_status(run, title)))
        return grid

    console = Console(stderr=True)
    return Live(
        get_renderable=line,
        console=console,
        refresh_per_second=FRAMES_A_SECOND,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )


@contextlib.contextmanager
def _on_one_line(run: Run[Any], title: str) -> Iterator[None]:
    """In a notebook Rich would need widgets, but every notebook understands a carriage return."""
    stream, ended = sys.stderr, threading.Event()

    def redraw() -> None:
        line = ""
        while not ended.wait(1 / FRAMES_A_SECOND):
            line = f"{'█' * round(WIDTH * _done(run)):░<{WIDTH}}  {_status(run, title)}".ljust(len(line))
            print(f"\r{line}", end="", file=stream, flush=True)
        if line:
            print(f"\r{' ' * len(line)}", end="\r", file=stream, flush=True)

    (drawer := threading.Thread(target=redraw, daemon=True)).start()
    try:
        yield
    finally:
        ended.set()
        drawer.join()
