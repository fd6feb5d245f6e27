"""Handing tasks to processes on this machine, or to a Dask cluster. Entries come back as the runs finish."""

import logging
import multiprocessing
import signal
import tempfile
import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from vnsframe.errors import InputError
from vnsframe.experiments.plan.tasks import Task, stage
from vnsframe.experiments.running.execution import execute
from vnsframe.experiments.running.journal import Entry

CONNECT_SECONDS = 10
DIED = "The worker's process died during this run. It may have crashed, or run out of memory."


def on_this_machine(tasks: Sequence[Task], files: Mapping[str, bytes], jobs: int) -> Generator[Entry, None, None]:
    """With one job, the runs are made in this process."""
    with tempfile.TemporaryDirectory(prefix="vnsframe-") as name:
        stage(files, folder := Path(name))
        if jobs == 1:
            yield from (execute(task, folder) for task in tasks)
            return
        pending = {task.key: task for task in tasks}
        while pending:
            yield from _pooled(pending, list(pending), folder, jobs)
            # Any that remain were lost with a process. The culprit is among the first, and shows itself when alone.
            for key in list(pending)[:jobs]:
                yield from _pooled(pending, [key], folder, jobs)
                if pending.pop(key, None):
                    yield Entry(key, error=DIED)


def _pooled(pending: dict[str, Task], keys: Iterable[str], folder: Path, jobs: int) -> Iterator[Entry]:
    """Run these tasks and take them out of `pending`, until all are done or a process dies."""
    from joblib import Parallel, delayed, parallel_config
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    calls = [delayed(_in_process)(pending[key], folder) for key in keys]
    with parallel_config("loky", inner_max_num_threads=1):
        parallel = Parallel(jobs, return_as="generator_unordered", batch_size=1)
    entries = parallel(calls)
    try:
        for entry in entries:
            del pending[entry.key]
            yield entry
    except TerminatedWorkerError:
        return
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib remarks on the tasks that this cancels.
            entries.close()


def _in_process(task: Task, folder: Path) -> Entry:
    if multiprocessing.parent_process():  # A terminal sends Ctrl-C to the workers too, but their parent ends them.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    return execute(task, folder)


def on_cluster(tasks: Sequence[Task], files: Mapping[str, bytes], address: str) -> Generator[Entry, None, None]:
    """The files are tasks themselves, not scattered data, so the scheduler can supply them again if a worker dies."""
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.comm import get_address_host_port
    except ImportError:
        raise InputError("A cluster needs Dask. Install it with: pip install 'vnsframe[dask]'") from None
    try:
        get_address_host_port(address)  # A client that fails on a malformed address hangs when it is collected.
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None

    with client:
        if not client.nthreads():
            logging.getLogger(__name__).warning("The cluster has no workers yet. Waiting for one.")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            shipped = {name: client.submit(bytes, content, pure=False) for name, content in files.items()}
        needed = [{name: shipped[name] for name in (*task.files.values(), *task.plugins)} for task in tasks]
        futures = client.map(_on_dask_worker, tasks, needed, pure=False)
        keys = {future.key: task.key for future, task in zip(futures, tasks, strict=True)}
        for future in as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except KilledWorker:
                yield Entry(keys[future.key], error=DIED)
            except Exception as error:
                raise InputError(f"The cluster at {address} failed: {type(error).__name__}: {error}") from error


def _on_dask_worker(task: Task, files: Mapping[str, bytes]) -> Entry:
    from distributed import get_worker

    stage(files, folder := Path(get_worker().local_directory, "vnsframe"))
    return execute(task, folder)
