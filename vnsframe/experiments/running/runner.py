"""Making the runs that a journal lacks."""

import contextlib
import functools
import logging
import platform
from collections.abc import Iterator

from vnsframe.errors import InputError
from vnsframe.experiments.plan.experiment import Experiment
from vnsframe.experiments.plan.fingerprints import file_fingerprint
from vnsframe.experiments.plan.tasks import Task
from vnsframe.experiments.running.journal import Entry, Journal
from vnsframe.experiments.running.workers import Workers, on_cluster, on_this_machine
from vnsframe.output.text import listed


class Runner(contextlib.ExitStack):
    """Its workers start when a run is first missing, and end with its block."""

    def __init__(self, journal: Journal | None, jobs: int, scheduler: str | None) -> None:
        super().__init__()
        if jobs < 1:
            raise InputError(f"There must be at least 1 job, not {jobs}.")
        self._journal, self._jobs, self._scheduler = journal, jobs, scheduler
        self._done = {key: entry for key, entry in (journal.read() if journal else {}).items() if entry.error is None}
        self._stale = _changed_inputs(self._done)

    def entries(self, experiment: Experiment) -> Iterator[Entry]:
        """The runs that are known already, and then the others as they finish. A journal's failures are tried again."""
        tasks = {task.key: task for task in experiment.tasks}
        self._forget_stale(tasks)
        missing = [task for key, task in tasks.items() if key not in self._done]
        for key, task in tasks.items():
            if key in self._done:
                yield _measured(self._done[key], task, experiment)
        for entry in self._workers(missing, experiment.files) if missing else ():
            task = tasks[entry.key]
            if self._journal:
                self._journal.append(entry, recipe=task.recipe, instance=task.instance, seed=task.seed)
            self._done[entry.key] = entry
            yield _measured(entry, task, experiment)

    @functools.cached_property
    def _workers(self) -> Workers:
        return self.enter_context(on_cluster(self._scheduler) if self._scheduler else on_this_machine(self._jobs))

    def _forget_stale(self, tasks: dict[str, Task]) -> None:
        changed: set[str] = set()
        for key in tasks.keys() & self._stale:
            changed.update(self._stale.pop(key))
            del self._done[key]
        if changed:
            names = listed(sorted(changed), 5)
            logging.getLogger(__name__).warning(f"Repeating the runs whose files changed: {names}.")


def _measured(entry: Entry, task: Task, experiment: Experiment) -> Entry:
    if entry.error is None:
        experiment.check_measure(task, entry.measures)
    return entry


def _changed_inputs(entries: dict[str, Entry]) -> dict[str, list[str]]:
    """For each run that has any, the files that are no longer as it read them."""
    now, here = functools.cache(file_fingerprint), f"{platform.node()}:"
    stale = {}
    for key, entry in entries.items():
        # A file that only a cluster's workers have cannot be checked.
        checked = [name for name in entry.inputs if entry.worker.startswith(here) or now(name)]
        if changed := [name for name in checked if now(name) != entry.inputs[name]]:
            stale[key] = changed
    return stale
