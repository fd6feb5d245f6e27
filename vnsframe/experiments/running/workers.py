"""Handing tasks to processes on this machine, or to a Dask cluster. Entries come back as the runs finish."""

import contextlib
import functools
import logging
import multiprocessing.util
import queue
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

import attrs

from vnsframe.errors import InputError
from vnsframe.experiments.plan.tasks import Task, stage
from vnsframe.experiments.running.execution import execute
from vnsframe.experiments.running.journal import Entry
from vnsframe.experiments.running.processes import DIED, Process

CONNECT_SECONDS = 10

Workers = Callable[[Sequence[Task], Mapping[str, bytes]], Iterator[Entry]]
"""Carries out tasks that need these files. It may be called again, and keeps its processes in between."""


@contextlib.contextmanager
def on_this_machine(jobs: int) -> Iterator[Workers]:
    """With one job, the runs are made in this process."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="vnsframe-")))
        threads, idle = stack.enter_context(ThreadPoolExecutor(jobs)), queue.LifoQueue[Process]()
        for _ in range(jobs):
            idle.put(process := Process())
            stack.callback(process.close)
        stack.callback(threads.shutdown, wait=False, cancel_futures=True)

        def in_a_process(task: Task) -> Entry:
            process = idle.get()
            try:
                return process.run(task, folder)
            finally:
                idle.put(process)

        def work(tasks: Sequence[Task], files: Mapping[str, bytes]) -> Iterator[Entry]:
            stage(files, folder)
            if jobs == 1:
                return (execute(task, folder) for task in tasks)
            return (future.result() for future in as_completed([threads.submit(in_a_process, task) for task in tasks]))

        yield work


@contextlib.contextmanager
def on_cluster(address: str) -> Iterator[Workers]:
    """The files are tasks themselves, not scattered data, so the scheduler can supply them again if a worker dies."""
    try:
        import distributed
        from distributed.comm import get_address_host_port
    except ImportError:
        raise InputError("A cluster needs Dask. Install it with: pip install 'dask[distributed]'") from None
    try:
        get_address_host_port(address)  # A client that fails on a malformed address hangs when it is collected.
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    shipped: dict[str, Any] = {}

    def work(tasks: Sequence[Task], files: Mapping[str, bytes]) -> Iterator[Entry]:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            shipped.update({name: client.submit(bytes, files[name], pure=False) for name in files.keys() - shipped})
        needed = [{name: shipped[name] for name in task.needs} for task in tasks]
        futures = client.map(_on_dask_worker, [attrs.evolve(task, originals={}) for task in tasks], needed, pure=False)
        keys = {future.key: task.key for future, task in zip(futures, tasks, strict=True)}
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except distributed.KilledWorker:
                yield Entry(keys[future.key], error=DIED)
            except Exception as error:
                raise InputError(f"The cluster at {address} failed: {type(error).__name__}: {error}") from error

    with client:
        if not client.nthreads():
            logging.getLogger(__name__).warning("The cluster has no workers yet. Waiting for one.")
        yield work


_one_at_a_time = threading.Lock()


@functools.cache
def _process_of_dask_worker() -> Process:
    process = Process()
    multiprocessing.util.Finalize(None, process.close, exitpriority=100)  # Or the worker would wait for it on exit.
    return process


def _on_dask_worker(task: Task, files: Mapping[str, bytes]) -> Entry:
    """In a process of its own: Dask blames the death of a worker on all the tasks that it had been given."""
    from distributed import get_worker

    with _one_at_a_time:
        stage(files, folder := Path(get_worker().local_directory, "vnsframe"))
        return _process_of_dask_worker().run(task, folder)
