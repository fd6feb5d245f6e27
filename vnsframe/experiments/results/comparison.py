"""Running an experiment, and its results as tables. pandas is imported late, since workers import this package."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from vnsframe.errors import InputError
from vnsframe.experiments.plan.experiment import Experiment, load_experiment
from vnsframe.experiments.plan.tasks import Task
from vnsframe.experiments.running.journal import Entry, Journal
from vnsframe.experiments.running.workers import on_cluster, on_this_machine
from vnsframe.output.comparison_files import JOURNAL, PAGE, TABLES, saved_comparison
from vnsframe.output.locked_folder import LockedFolder
from vnsframe.recipes.recipe import Source

if TYPE_CHECKING:
    import pandas as pd


def compare(
    source: Source | Experiment, *, out: str | Path | None = None, jobs: int = 1, scheduler: str | None = None
) -> Comparison:
    """Run an experiment. With `out`, resume from the journal in that folder, and save the report there."""
    experiment = source if isinstance(source, Experiment) else load_experiment(source)
    with contextlib.nullcontext() if out is None else _claimed(Path(out), experiment) as folder:
        journal = Journal(folder.path / JOURNAL) if folder else None
        finished = {entry.key: entry for entry in run_experiment(experiment, journal, jobs, scheduler)}
        comparison = Comparison(experiment, finished)
        if folder:
            comparison.save(folder)
    return comparison


def report_files(experiment: Experiment) -> list[str]:
    """The files that are saved beside the journal."""
    return [*TABLES, PAGE, *(f"{chart.name}.png" for chart in experiment.charts)]


def input_files(experiment: Experiment) -> set[str]:
    """Its data files, and the files that its recipes were written in."""
    places = (getattr(key, "place", "") for recipe in experiment.recipes for key in recipe.data)
    return {place.rpartition(", line ")[0] for place in places}.union(*(task.files for task in experiment.tasks))


@contextlib.contextmanager
def _claimed(path: Path, experiment: Experiment) -> Iterator[LockedFolder]:
    """Python has no `--force`, so it replaces an earlier comparison and nothing else."""
    with LockedFolder(path) as folder:
        folder.replaced = saved_comparison(path)
        others = (name for name in report_files(experiment) if name not in folder.replaced)
        folder.refuse_holding(others, "Choose another folder.")
        folder.protect(input_files(experiment))
        yield folder


def run_experiment(
    experiment: Experiment, journal: Journal | None, jobs: int, scheduler: str | None
) -> Generator[Entry, None, None]:
    """The journal's successful runs, and then the others as they finish."""
    if jobs < 1:
        raise InputError(f"There must be at least 1 job, not {jobs}.")
    tasks, stored = {task.key: task for task in experiment.tasks}, journal.read() if journal else {}
    done = {key: stored[key] for key in tasks if key in stored and stored[key].error is None}
    missing, files = [task for key, task in tasks.items() if key not in done], experiment.files
    workers = on_cluster(missing, files, scheduler) if scheduler else on_this_machine(missing, files, jobs)
    with contextlib.closing(workers):
        for entry in itertools.chain(done.values(), workers if missing else ()):
            task = tasks[entry.key]
            if journal and entry.key not in done:
                journal.append(entry, recipe=task.recipe, instance=task.instance, seed=task.seed)
            if entry.error is None:
                experiment.check_measure(task, entry.measures)
            yield entry


@attrs.frozen(slots=False)
class Comparison:
    """The finished runs of an experiment, in its own order."""

    experiment: Experiment
    entries: dict[str, Entry] = attrs.field(repr=False)

    @functools.cached_property
    def finished(self) -> list[tuple[Task, Entry]]:
        return [(task, self.entries[task.key]) for task in self.experiment.tasks if task.key in self.entries]

    @property
    def measure(self) -> str:
        """The column of `runs` that recipes are compared by."""
        return self.experiment.measure or "objective"

    @property
    def headline(self) -> str:
        """What was run, and what it is judged by."""
        experiment = self.experiment
        counts = {"recipe": experiment.recipes, "instance": experiment.instances, "seed": experiment.seeds}
        grid = " × ".join(f"{len(items):,} {word}{'s' * (len(items) != 1)}" for word, items in counts.items())
        budget = "" if experiment.seconds is None else f", {experiment.seconds:g} s a run"
        titles = {task.objective_title for task in experiment.tasks}
        measure = titles.pop() if self.measure == "objective" and len(titles) == 1 else self.measure
        return f"{grid}{budget}, compared by {measure} ({'higher' if experiment.maximise else 'lower'} is better)."

    @functools.cached_property
    def other_measures(self) -> list[str]:
        names = dict.fromkeys(name for _, entry in self.finished for name in entry.measures)
        return [name for name in names if name != self.measure]

    @functools.cached_property
    def runs(self) -> pd.DataFrame:
        """The tidy table: one row for each run. A failed run has an `error`, and no figures."""
        import pandas as pd

        recipes = {recipe.name: recipe for recipe in self.experiment.recipes}
        instances = {instance.name: instance for instance in self.experiment.instances}
        rows = []
        for task, entry in self.finished:
            row: dict[str, Any] = {"recipe": task.recipe, "instance": task.instance, "seed": task.seed}
            row |= {name: getattr(entry, name) for name in ("objective", "seconds", "initial_objective")}
            row["iterations"] = None if entry.error else entry.iterations
            for extra in (entry.measures, recipes[task.recipe].point, instances[task.instance].point):
                row |= {f"{name} (2)" if name in row else name: value for name, value in extra.items()}
            if best := instances[task.instance].best_known:
                row["gap %"] = 100 * self.sign * (row.get(self.measure, float("nan")) - best) / abs(best)
            rows.append(row | {"error": entry.error})
        first = ["recipe", "instance", "seed", "objective", "seconds", "initial_objective", "iterations"]
        names = dict.fromkeys([*first, self.measure, *(name for row in rows for name in row)])
        table = pd.DataFrame(rows, columns=[*(name for name in names if name != "error"), "error"])
        return table.astype({"iterations": "Int64"})

    @property
    def sign(self) -> int:
        """What makes lower better."""
        return -1 if self.experiment.maximise else 1

    @functools.cached_property
    def failures(self) -> pd.DataFrame:
        """Each distinct error of a recipe on an instance, with the seeds that met it."""
        failed = self.runs[self.runs["error"].notna()].groupby(["instance", "recipe", "error"], sort=False)
        return failed["seed"].agg(seeds=lambda seeds: " ".join(map(str, seeds))).reset_index()

    def values(self, measure: str) -> pd.DataFrame:
        """One column for each recipe, and one row for each instance and seed. NaN stands for no result."""
        runs = self.runs.set_index(["instance", "seed", "recipe"]).reindex(columns=[measure])[measure].astype(float)
        names = [recipe.name for recipe in self.experiment.recipes]
        return runs.unstack().reindex(index=runs.index.droplevel("recipe").unique(), columns=names)

    @functools.cached_property
    def _ranked(self) -> pd.DataFrame:
        """Lower is better here. Rows that an interruption left incomplete would count unfairly, and are left out."""
        counts = self.runs.groupby(["instance", "seed"], sort=False).size()
        return self.sign * self.values(self.measure).loc[counts.index[counts == len(self.experiment.recipes)]]

    @functools.cached_property
    def summary(self) -> pd.DataFrame:
        """One row for each instance and recipe: the measure over the seeds, and the means of the other figures."""
        import numpy as np

        from vnsframe.experiments.results.statistics import mean_ranks

        means = [name for name in ("gap %", "seconds", *self.other_measures) if name in self.runs]
        groups = self.runs.astype({self.measure: float}).groupby(["instance", "recipe"], sort=False)
        best, worst = ("max", "min") if self.experiment.maximise else ("min", "max")
        with np.errstate(invalid="ignore"):
            table = groups[self.measure].agg(runs="count", best=best, mean="mean", sd="std", worst=worst)
        table["sd"] = table["sd"].mask(table["sd"] < 1e-12 * table["mean"].abs(), 0.0)  # Rounding, not spread.
        ranks = {name: mean_ranks(rows) for name, rows in self._ranked.groupby("instance", sort=False)}
        table["rank"] = [ranks[instance][recipe] if instance in ranks else np.nan for instance, recipe in table.index]
        return table.join(groups[means].mean().rename(columns={name: f"{name} (2)" for name in table})).reset_index()

    @functools.cached_property
    def ranks(self) -> pd.DataFrame:
        """Each recipe's mean rank over all instances and seeds, best first."""
        from vnsframe.experiments.results.statistics import mean_ranks

        ranks = mean_ranks(self._ranked).sort_values(kind="stable")
        return ranks.rename_axis("recipe").reset_index(name="mean rank")

    @functools.cached_property
    def tests(self) -> pd.DataFrame:
        """Wilcoxon tests: on each instance paired by seed, and on all instances paired by their means."""
        import pandas as pd

        from vnsframe.experiments.results.statistics import ALL, TEST_COLUMNS, paired_tests

        groups = self._ranked.groupby("instance", sort=False)
        families = [*groups, *([(ALL, groups.mean())] if len(groups) > 1 else [])]
        tables = [paired_tests(values).assign(instance=name) for name, values in families]
        return (pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()).reindex(
            columns=["instance", *TEST_COLUMNS]
        )

    def save(self, folder: str | Path | LockedFolder) -> None:
        """Write the tables, the figures and the report, in place of those of an earlier comparison."""
        from vnsframe.experiments.results.report import save

        if isinstance(folder, LockedFolder):
            save(self, folder)
        else:
            with _claimed(Path(folder), self.experiment) as claimed:
                save(self, claimed)
