"""Making the runs that a journal lacks."""

import contextlib
import itertools
from collections.abc import Iterator

from vnsframe.errors import InputError
from vnsframe.experiments.plan.experiment import Experiment
from vnsframe.experiments.running.journal import Entry, Journal
from vnsframe.experiments.running.workers import Workers, on_cluster, on_this_machine


class Runner(contextlib.ExitStack):
    """Its workers start when a run is first missing, and end with its block."""

    def __init__(self, journal: Journal | None, jobs: int, scheduler: str | None) -> None:
        super().__init__()
        if jobs < 1:
            raise InputError(f"There must be at least 1 job, not {jobs}.")
        self._journal, self._jobs, self._scheduler = journal, jobs, scheduler
        self._workers: Workers | None = None
        self._done = {key: entry for key, entry in (journal.read() if journal else {}).items() if entry.error is None}

    def entries(self, experiment: Experiment) -> Iterator[Entry]:
        """The runs that are known already, and then the others as they finish. A journal's failures are tried again."""
        tasks = {task.key: task for task in experiment.tasks}
        known = [self._done[key] for key in tasks if key in self._done]
        if (missing := [task for key, task in tasks.items() if key not in self._done]) and not self._workers:
            workers = on_cluster(self._scheduler) if self._scheduler else on_this_machine(self._jobs)
            self._workers = self.enter_context(workers)
        for entry in itertools.chain(
            known, self._workers(missing, experiment.files) if missing and self._workers else ()
        ):
            task = tasks[entry.key]
            if self._journal and entry.key not in self._done:
                self._journal.append(entry, recipe=task.recipe, instance=task.instance, seed=task.seed)
            self._done[entry.key] = entry
            if entry.error is None:
                experiment.check_measure(task, entry.measures)
            yield entry
