"""Running an experiment, and its results as tables. pandas is imported late, since workers import this package."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from vnsframe.errors import InputError
from vnsframe.experiments.plan.experiment import EFFORTS, Experiment, load_experiment
from vnsframe.experiments.plan.tasks import Task
from vnsframe.experiments.results.claims import claimed
from vnsframe.experiments.results.targets import hits, lead, time_to
from vnsframe.experiments.running.journal import Entry, Journal
from vnsframe.experiments.running.runner import Runner
from vnsframe.output.comparison_files import JOURNAL_FILE
from vnsframe.output.locked_folder import LockedFolder
from vnsframe.output.text import counted
from vnsframe.recipes.overrides import Overrides
from vnsframe.recipes.recipe import Source

if TYPE_CHECKING:
    import pandas as pd

    from vnsframe.experiments.results.statistics import Standings

FALLBACK_DIGITS = 7
"""Fallbacks that agree to so many digits are ties. They need not be exact, as a result's objective is."""


def compare(
    source: Source | Experiment,
    overrides: Overrides = (),
    *,
    plugins: Iterable[str | Path] = (),
    out: str | Path | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Comparison:
    """Run an experiment. With `out`, resume from the journal in that folder, and save the report there."""
    if isinstance(source, Experiment) and (overrides or plugins):
        raise InputError("This experiment is loaded already. Give the overrides and plugins to `load_experiment`.")
    experiment = source if isinstance(source, Experiment) else load_experiment(source, overrides, plugins=plugins)
    with running(experiment, out, jobs, scheduler) as (runner, folder):
        comparison = Comparison.of(experiment, runner)
        if folder:
            comparison.save(folder)
    return comparison


@contextlib.contextmanager
def running(
    experiment: Experiment, out: str | Path | None, jobs: int, scheduler: str | None, further: Sequence[str] = ()
) -> Iterator[tuple[Runner, LockedFolder | None]]:
    """A runner, and the folder of its journal, claimed for the report and these further files."""
    with (
        contextlib.nullcontext() if out is None else claimed(Path(out), experiment, further) as folder,
        Runner(Journal(folder.path / JOURNAL_FILE) if folder else None, jobs, scheduler) as runner,
    ):
        yield runner, folder


@attrs.frozen(slots=False)
class Comparison:
    """The finished runs of an experiment, in its own order."""

    experiment: Experiment
    entries: dict[str, Entry] = attrs.field(repr=False)

    @classmethod
    def of(cls, experiment: Experiment, runner: Runner) -> Comparison:
        """Make the runs that are missing."""
        return cls(experiment, {entry.key: entry for entry in runner.entries(experiment)})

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
        grid = " × ".join(counted(len(items), word) for word, items in counts.items())
        budget = "" if experiment.seconds is None else f", {experiment.seconds:g} s a run"
        better = "higher" if experiment.maximise else "lower"
        sentences = [f"{grid}{budget}, compared by {self.measure_title} ({better} is better)."]
        if count := len(self._fallback_places):
            sentences.append(f"It is infinite in {counted(count, 'run')}, which the objective's own tie-breakers rank.")
        return " ".join(sentences)

    @functools.cached_property
    def measure_title(self) -> str:
        titles = {task.objective_title for task in self.experiment.tasks}
        return titles.pop() if self.measure == "objective" and len(titles) == 1 else self.measure

    @functools.cached_property
    def other_measures(self) -> list[str]:
        names = dict.fromkeys(name for _, entry in self.finished for name in entry.measures)
        return [name for name in names if name != self.measure]

    @property
    def sign(self) -> int:
        """What makes lower better."""
        return -1 if self.experiment.maximise else 1

    @functools.cached_property
    def quality(self) -> Comparison:
        """What gaps and hits refer to: where an effort is compared, the objective if the recipes share one."""
        tasks = self.experiment.tasks
        goals, directions = {(task.instance, task.goal) for task in tasks}, {task.maximise for task in tasks}
        if self.measure not in EFFORTS or len(goals) > len(self.experiment.instances) or len(directions) > 1:
            return self
        return Comparison(attrs.evolve(self.experiment, measure="objective", maximise=tasks[0].maximise), self.entries)

    @property
    def any_unusable(self) -> bool:
        """Whether some run does not count."""
        return bool(self._grades(self.measure).any())

    def best_known(self, instance: str) -> float | None:
        """Of the measure, which an effort has none of."""
        return None if self.measure in EFFORTS else self.experiment.best_known(instance)

    @functools.cached_property
    def solutions(self) -> dict[tuple[str, str, int], Any]:
        """By recipe, instance and seed: each run's best solution, as its problem describes it."""
        return {(task.recipe, task.instance, task.seed): e.solution for task, e in self.finished if not e.error}

    @functools.cached_property
    def runs(self) -> pd.DataFrame:
        """The tidy table: one row for each run. A failed run has an `error`, and no figures."""
        import pandas as pd

        recipe_points = {recipe.name: recipe.point for recipe in self.experiment.recipes}
        instance_points = {instance.name: instance.point for instance in self.experiment.instances}
        rows = [
            self._row(task, entry, recipe_points[task.recipe], instance_points[task.instance])
            for task, entry in self.finished
        ]
        first = ["recipe", "instance", "seed", "objective", "seconds", "initial_objective", "iterations"]
        names = dict.fromkeys([*first, self.measure, *(name for row in rows for name in row)])
        table = pd.DataFrame(rows, columns=[*(name for name in names if name != "error"), "error"])
        return table.astype({"iterations": "Int64"})

    def _row(self, task: Task, entry: Entry, *grid_points: dict[str, Any]) -> dict[str, Any]:
        row: dict[str, Any] = {"recipe": task.recipe, "instance": task.instance, "seed": task.seed}
        row |= {name: getattr(entry, name) for name in ("objective", "seconds", "initial_objective")}
        row["iterations"] = None if entry.error else entry.iterations
        row["time to best"] = math.nan if entry.error else entry.history[-1][0]
        if (target := self.experiment.target(task)) is not None:
            row["time to target"] = time_to(entry, target, -1 if task.maximise else 1)
        if self._any_infeasible:
            row["violation"] = math.nan if entry.error else entry.violation
        for further in (entry.measures, *grid_points):
            row |= {f"{name} (2)" if name in row else name: value for name, value in further.items()}
        if best := self.quality.best_known(task.instance):
            value = math.nan if entry.violation else row.get(self.quality.measure, math.nan)
            row["gap %"] = 100 * self.quality.sign * (value - best) / abs(best)
        return row | {"error": entry.error}

    @functools.cached_property
    def _any_infeasible(self) -> bool:
        return any(entry.violation for _, entry in self.finished)

    @functools.cached_property
    def failures(self) -> pd.DataFrame:
        """Each distinct error of a recipe on an instance, with the seeds that met it."""
        failed = self.runs[self.runs["error"].notna()].groupby(["instance", "recipe", "error"], sort=False)
        return failed["seed"].agg(seeds=lambda seeds: " ".join(map(str, seeds))).reset_index()

    @functools.cached_property
    def records(self) -> pd.DataFrame:
        """For each instance whose best known value was beaten, the run that beat it furthest."""
        import pandas as pd

        if self.quality is not self:
            return self.quality.records
        rows = []
        for instance, values in self.values(self.measure).stack().dropna().groupby("instance", sort=False):
            _, seed, recipe = best = (self.sign * values).idxmin()
            if (known := self.best_known(instance)) is not None and lead(values[best], known, self.sign) > 0:
                rows.append((instance, known, values[best], recipe, seed))
        return pd.DataFrame(rows, columns=["instance", "best known", "found", "recipe", "seed"])

    def _grades(self, measure: str) -> pd.Series:
        """For each run, 0 if it counts."""
        import numpy as np
        import pandas as pd

        from vnsframe.experiments.results.statistics import FAILED, INFEASIBLE, MISSED

        runs = self.runs.reindex(columns=list(dict.fromkeys([measure, "time to target"]))).astype(float)
        racing = measure == self.measure and measure in EFFORTS
        aimed = [racing and self.experiment.stops_at(task) is not None for task, _ in self.finished]
        faults = {
            FAILED: np.array([entry.error is not None for _, entry in self.finished], bool),
            INFEASIBLE: np.array([entry.violation > 0 for _, entry in self.finished], bool),
            MISSED: (np.array(aimed, bool) & runs["time to target"].isna()) | runs[measure].isna(),
        }
        return pd.Series(np.select(list(faults.values()), list(faults)), runs.index)

    def _spread(self, column: pd.Series) -> pd.DataFrame:
        """A figure of each run, in one column for each recipe, and one row for each instance and seed."""
        runs = column.set_axis(self.runs.set_index(["instance", "seed", "recipe"]).index).astype(float)
        names = [recipe.name for recipe in self.experiment.recipes]
        return runs.unstack().reindex(index=runs.index.droplevel("recipe").unique(), columns=names)

    def _counted(self, measure: str) -> pd.Series:
        return self.runs.reindex(columns=[measure])[measure].astype(float).where(self._grades(measure) == 0)

    def values(self, measure: str) -> pd.DataFrame:
        """One column for each recipe, and one row for each instance and seed. NaN stands for no result that counts."""
        return self._spread(self._counted(measure))

    @functools.cached_property
    def standings(self) -> Standings:
        """Rows that an interruption left incomplete would count unfairly, and are left out."""
        from vnsframe.experiments.results.statistics import INFINITE, Standings

        violations = [entry.violation or math.nan for _, entry in self.finished]
        values = (self.sign * self._counted(self.measure)).fillna(dict(enumerate(violations)))
        grades = self._grades(self.measure).astype(float)
        if places := self._fallback_places:
            values.loc[list(places)], grades.loc[list(places)] = list(places.values()), INFINITE
        complete = self._spread(grades).dropna()
        return Standings(self._spread(values).loc[complete.index], complete)

    @functools.cached_property
    def _fallback_places(self) -> dict[int, int]:
        """For each row of `runs` that is ranked by its fallback: its place among those of its instance, from 1."""
        by_instance: dict[str, dict[int, tuple[float, ...]]] = {}
        for row, (task, entry) in enumerate(self.finished if self.measure == "objective" else ()):
            if entry.fallback and not entry.violation:
                rounded = tuple(float(f"{figure:.{FALLBACK_DIGITS}g}") for figure in entry.fallback)
                by_instance.setdefault(task.instance, {})[row] = rounded
        places: dict[int, int] = {}
        for fallbacks in by_instance.values():
            order = {fallback: place for place, fallback in enumerate(sorted(set(fallbacks.values())), 1)}
            places |= {row: order[fallback] for row, fallback in fallbacks.items()}
        return places

    @functools.cached_property
    def summary(self) -> pd.DataFrame:
        """For each instance and recipe: the measure over the runs that count, and the means of other figures."""
        import numpy as np
        import pandas as pd

        from vnsframe.experiments.results.statistics import mean_ranks

        means = [name for name in ("gap %", "seconds", *self.other_measures) if name in self.runs]
        keys = [self.runs["instance"], self.runs["recipe"]]
        best, worst = ("max", "min") if self.experiment.maximise else ("min", "max")
        with np.errstate(invalid="ignore"):
            groups = self._counted(self.measure).groupby(keys, sort=False)
            table = groups.agg(runs="count", best=best, mean="mean", sd="std", worst=worst)
        table["sd"] = table["sd"].mask(table["sd"] < 1e-12 * table["mean"].abs(), 0.0)  # Rounding, not spread.
        ranks = {name: mean_ranks(rows) for name, rows in self.standings.by_instance().items()}
        table["rank"] = [ranks[instance][recipe] if instance in ranks else np.nan for instance, recipe in table.index]
        if self._any_infeasible:
            table["infeasible"] = (self.runs["violation"] > 0).groupby(keys, sort=False).sum()
        if known := [(i, r, value) for i, r in table.index if (value := self.best_known(i)) is not None]:
            table["hits"] = pd.Series({(i, r): hits(groups.get_group((i, r)), best, self.sign) for i, r, best in known})
        elif self.quality is not self and "hits" in self.quality.summary:
            table["hits"] = self.quality.summary["hits"].to_numpy()
        if aimed := {task.instance for task, _ in self.finished if self.experiment.stops_at(task) is not None}:
            reached = self.runs["time to target"].groupby(keys, sort=False).count()
            table["on target"] = reached.where(reached.index.isin(aimed, level="instance"))
        others = self.runs[means].groupby(keys, sort=False).mean()
        return table.join(others.rename(columns={name: f"{name} (2)" for name in table})).reset_index()

    @functools.cached_property
    def table(self) -> pd.DataFrame:
        """What journals print. A column is a pair: a recipe, and `best`, `mean gap %`, `hits` or `time to best`."""
        from vnsframe.experiments.results.paper_table import paper_table

        return paper_table(self).cells

    @functools.cached_property
    def ranks(self) -> pd.DataFrame:
        """Each recipe's mean rank over all instances and seeds, best first."""
        from vnsframe.experiments.results.statistics import mean_ranks

        ranks = mean_ranks(self.standings).sort_values(kind="stable")
        return ranks.rename_axis("recipe").reset_index(name="mean rank")

    @functools.cached_property
    def tests(self) -> pd.DataFrame:
        """Wilcoxon tests and effect sizes: on each instance paired by seed, and on all instances by their means."""
        import pandas as pd

        from vnsframe.experiments.results.statistics import ALL, TEST_COLUMNS, paired_tests

        families = {name: paired_tests(rows) for name, rows in self.standings.by_instance().items()}
        tables = [table.assign(instance=name) for name, table in families.items()]
        if len(families) > 1:
            tables.append(paired_tests(self.standings, across=True).assign(instance=ALL))
        return (pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()).reindex(
            columns=["instance", *TEST_COLUMNS]
        )

    @functools.cached_property
    def friedman(self) -> pd.DataFrame:
        """For three or more recipes: on each instance with the seeds as blocks, and on all with their means."""
        import pandas as pd

        from vnsframe.experiments.results.statistics import ALL, friedman

        families = [*self.standings.by_instance().items(), (ALL, self.standings.means())]
        usable = [(name, rows) for name, rows in families if len(rows.values) > 1 and len(self.experiment.recipes) > 2]
        rows = [(name, len(rows.values), *friedman(rows)) for name, rows in usable]
        return pd.DataFrame(rows, columns=["instance", "blocks", "statistic", "p"])

    def save(self, folder: str | Path | LockedFolder) -> None:
        """Write the tables, the figures and the report, in place of those of an earlier comparison."""
        from vnsframe.experiments.results.report import save

        if isinstance(folder, LockedFolder):
            save(self, folder)
        else:
            with claimed(Path(folder), self.experiment) as locked:
                save(self, locked)
