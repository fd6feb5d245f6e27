"""A process that makes one run at a time, so that a crash can only be that run's fault."""

import multiprocessing
import os
import signal
import threading
import time
import warnings
from pathlib import Path
from typing import Any

import attrs

from vnsframe.experiments.plan.tasks import Task
from vnsframe.experiments.running.execution import execute
from vnsframe.experiments.running.journal import Entry
from vnsframe.output.notices import warning_printer

DIED = "The worker's process died during this run. It may have crashed, or run out of memory."
ATTEMPTS = 2
"""A run is tried again in a new process, since the death may have come from outside."""
WATCH_SECONDS = 0.2
"""How often a process looks whether its parent is still there."""
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"], "1"
)


class Process:
    """It is started when first needed, and again after a death."""

    def __init__(self) -> None:
        self._executor: Any = None
        self._closed = False
        self._lock = threading.Lock()

    def run(self, task: Task, folder: Path) -> Entry:
        from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

        for _ in range(ATTEMPTS):
            with self._lock:
                if self._closed:
                    break
                if self._executor is None:
                    multiprocessing.current_process().daemon = False  # A Dask worker is one, and may have no children.
                    self._executor = ProcessPoolExecutor(1, initializer=_begin, initargs=[os.getpid()], env=ONE_THREAD)
                try:
                    future = self._executor.submit(execute, attrs.evolve(task, originals={}), folder)
                except BrokenProcessPool:  # It died while it was idle.
                    self._executor = None
                    continue
            try:
                return future.result()
            except BrokenProcessPool:
                self._executor = None
        return Entry(task.key, error=DIED)

    def close(self) -> None:
        """End the process, and any run in it."""
        with self._lock:
            self._closed = True
            if executor := self._executor:
                executor.shutdown(kill_workers=True)


def _begin(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(WATCH_SECONDS)
        os._exit(1)

    warnings.showwarning = warning_printer()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # A terminal sends Ctrl-C here too, but the parent ends this process.
    if os.name == "posix":  # Elsewhere an orphan keeps its parent's id.
        threading.Thread(target=watch, daemon=True).start()
