"""Carrying out one task, under the same conditions on every worker."""

import contextlib
import functools
import importlib.metadata
import json
import math
import os
import platform
import re
import sys
import threading
import time
from pathlib import Path
from typing import Any

import attrs
from threadpoolctl import ThreadpoolController

from vnsframe.components.stopping import Seconds
from vnsframe.errors import ComponentError, InputError
from vnsframe.experiments.plan.tasks import Task
from vnsframe.experiments.running.journal import Entry
from vnsframe.experiments.running.watching import watching
from vnsframe.output.files import to_json
from vnsframe.recipes.recipe import Recipe
from vnsframe.run import Record, Run
from vnsframe.threads import usable_cores

MAX_HISTORY = 200
REHEARSAL_SECONDS, REHEARSAL_ITERATIONS = 0.02, 10
"""The deadline of each iteration of a rehearsal, and the most that it makes. More reach rarer code, and cost time."""

_alone = threading.Lock()
"""Runs that shared a process would wait for each other's hold on the interpreter, with their clocks running."""
_rehearsed: dict[tuple[Path, str], ThreadpoolController] = {}
"""For each recipe that this process has rehearsed, the thread pools of the libraries that it had loaded by then."""
_read_once: dict[Path, dict[str, str]] = {}
"""The files that a rehearsal read and its run did not. They must have been cached, so any later run may use them."""


def execute(task: Task, folder: Path) -> Entry:
    """Run the task on one thread, with its files in this folder. A failure is returned, not raised."""
    with _alone, contextlib.redirect_stdout(sys.stderr):
        try:
            return _rehearsed_and_timed(task, folder)
        except (Exception, SystemExit) as error:
            is_ours = isinstance(error, InputError | ComponentError)
            message = str(error) if is_ours else f"{type(error).__name__}: {error}"
            for path, name in task.files.items():
                message = message.replace(str(folder / name), path)
            return Entry(task.key, error=message or type(error).__name__, worker=_worker())


def _rehearsed_and_timed(task: Task, folder: Path) -> Entry:
    known, kept = [str(folder), *task.files, *task.plugins], _read_once.setdefault(folder, {})
    read_before = {}
    if (folder, task.digest) not in _rehearsed:
        with watching(task.has_own_code) as rehearsal:
            _rehearse(task.unpack(folder))
        read_before = rehearsal.inputs(ignored=known)
        _rehearsed[folder, task.digest] = ThreadpoolController()
    with _rehearsed[folder, task.digest].limit(limits=1), watching(task.has_own_code) as watch:
        entry = _timed(task.key, task.unpack(folder))
    read = watch.inputs(ignored=known)
    kept |= {name: content for name, content in read_before.items() if name not in read}
    return attrs.evolve(entry, inputs=kept | read) if task.has_own_code else entry


def _timed(key: str, recipe: Recipe) -> Entry:
    began = time.time()
    result = recipe.run()
    return Entry(
        key,
        objective=float(result.objective),
        initial_objective=float(result.initial_objective),
        seconds=result.seconds,
        iterations=result.iterations,
        worker=_worker(),
        began=began,
        ended=time.time(),
        measures={name: float(value) for name, value in recipe.problem.measures(result.solution).items()},
        history=_thinned(result.history),
        violation=result.violation,
        fallback=[float(figure) for figure in result.fallback],
        solution=json.loads(to_json(recipe.problem.describe(result.solution))),
        machine=machine(),
    )


def _thinned(history: list[Record]) -> list[list[float]]:
    """The latest records are all kept, since they say when a target was reached."""
    early, late = history[: -MAX_HISTORY // 2], history[-MAX_HISTORY // 2 :]
    step = max(math.ceil(2 * len(early) / MAX_HISTORY), 1)
    return [[round(record.seconds, 6), float(record.value)] for record in (*early[::step], *late)]


@functools.cache
def machine() -> str:
    """What a paper says of the computer."""
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text(encoding="utf-8")) if info.exists() else None
    processor = named[1] if named else platform.processor() or platform.machine()
    system = f"{platform.system()} {platform.release()}, Python {platform.python_version()}"
    return f"{processor}, {usable_cores()} usable cores, {system}, NumPy {importlib.metadata.version('numpy')}"


def _worker() -> str:
    return f"{platform.node()}:{os.getpid()}"


@attrs.frozen
class _Rehearsal(Seconds):
    """Gives each step a short deadline of its own, so a step that compiles does not cost the later ones their turn."""

    def progress(self, run: Run[Any]) -> float:
        run.deadline = run.clock() + self.limit
        return run.iteration / min(run.sizes + 1, REHEARSAL_ITERATIONS)


def _rehearse(recipe: Recipe) -> None:
    """Make the components import and compile what they need. What fails here is for the real run to report."""
    with contextlib.suppress(Exception):
        attrs.evolve(recipe.search, stop=_Rehearsal(REHEARSAL_SECONDS)).run(recipe.problem, seed=recipe.seed)
