"""Tuning: Optuna proposes parameters, races judge them, and runs that were held back test the winner.

Optuna's study is not stored. Its proposals follow from a seed and the results, so the journal brings them all back.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from vnsframe.errors import InputError, suggest
from vnsframe.experiments.plan.experiment import DEFAULT_SEEDS, Plan, check_size
from vnsframe.experiments.plan.sections import Section, refusal, written
from vnsframe.experiments.plan.variants import Variant, as_cells, changed
from vnsframe.experiments.results.comparison import Comparison, running
from vnsframe.experiments.running.runner import Runner
from vnsframe.experiments.tuning.domains import read_domains
from vnsframe.experiments.tuning.outcome import Tuning
from vnsframe.experiments.tuning.race import WIDEST_GAIN, Race, Showing
from vnsframe.output.comparison_files import TUNED
from vnsframe.recipes.dump import describe_value
from vnsframe.recipes.overrides import Overrides
from vnsframe.recipes.recipe import Source, load_recipe
from vnsframe.recipes.yaml_text import plain

DEFAULT_TRIALS, DEFAULT_BATCH = 40, 4
HELD_BACK = 3
"""By default, one instance in so many is kept for the test."""
COMPANIONS = 20
"""With how many settings of the other keys a value is tried, before it is refused as one that never works."""


def tune(
    source: Source,
    overrides: Overrides = (),
    *,
    plugins: Iterable[str | Path] = (),
    out: str | Path | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Tuning:
    """Tune the recipe of an experiment. With `out`, resume from the journal there, and save the result there."""
    tuner = Tuner(Plan(source, overrides, plugins))
    with running(tuner.whole, out, jobs, scheduler, TUNED) as (runner, folder):
        tuning = tuner.tune(runner)
        if folder:
            tuning.save(folder)
    return tuning


class Tuner:
    """The `tune` section of an experiment, read and checked."""

    def __init__(self, plan: Plan) -> None:
        self.plan, section = plan, plan.top.section("tune")
        section.allow("parameters", "trials", "batch", "test", "test_seeds", "seed")
        if len(plan.recipes) != 1:
            raise refusal(plan.top.placed("recipes"), f"Tuning takes one recipe, not {len(plan.recipes):,}.")
        self.domains = read_domains(section.section("parameters"))
        self.trials, self.batch = _count(section, "trials", DEFAULT_TRIALS), _count(section, "batch", DEFAULT_BATCH)
        self.seed, test_seeds = _count(section, "seed", 0, least=0), _count(section, "test_seeds", DEFAULT_SEEDS)
        self.test_seeds = range(max(plan.seeds) + 1, max(plan.seeds) + 1 + test_seeds)

        self.training, self.held_back = _split(plan.instances, section)
        check_size(self.trials + 1, len(self.training), list(plan.seeds))
        check_size(2, len(self.held_back or self.training), test_seeds)

        self.original = Variant("original", "original", plan.recipes[0].data, {})
        self.whole = attrs.evolve(plan.experiment([self.original], plan.instances, plan.seeds), charts=())
        """The original on every instance, which names all the inputs."""
        self._check_domains()

    def tune(self, runner: Runner, tell: Callable[[str], None] = lambda _: None) -> Tuning:
        import pandas as pd

        study, race = _study(self.seed), Race(self.plan, self.training, runner)
        leader, best, score = self.original, {}, 0.0
        rows = []
        for first in range(0, self.trials, self.batch):
            trials = [study.ask() for _ in range(min(self.batch, self.trials - first))]
            points = [self.domains.draw(trial, "") for trial in trials]
            entrants = [self._variant(f"trial {t.number + 1}", point) for t, point in zip(trials, points, strict=True)]
            refused = {one.name: Showing(0, -WIDEST_GAIN, False, why) for one in entrants if (why := self._fault(one))}
            showings = refused | race.run(leader, [one for one in entrants if one.name not in refused])
            before = score
            for trial, point, entrant in zip(trials, points, entrants, strict=True):
                showing = showings[entrant.name]
                study.tell(trial, reached := before + showing.gain)
                figures = {"runs": showing.runs, "score": 100 * reached, "error": showing.error}
                rows.append({"trial": trial.number + 1, **as_cells(point), **figures})
                if showing.finished and reached > score:
                    leader, best, score = entrant, point, reached
            tell(f"{len(rows):,} of {self.trials:,} trials. Best so far: {leader.name}, score {100 * score:.4g}.")
        if all(row["error"] for row in rows):
            raise InputError(f"Every trial failed. The first: {rows[0]['error']}")

        tuned = self._variant("tuned", best)
        test = self.plan.experiment([self.original, tuned], self.held_back or self.training, self.test_seeds)
        test = attrs.evolve(test, charts=())
        comparison = Comparison.of(test, runner)
        found = describe_value(plain(best))
        return Tuning(found, self._resolved(tuned), pd.DataFrame(rows), comparison, bool(self.held_back))

    def _variant(self, name: str, point: Mapping[Any, Any]) -> Variant:
        return Variant(name, name, changed(self.original.data, point), {})

    def _fault(self, variant: Variant) -> str | None:
        """Why it cannot run, as where two choices do not go together."""
        try:
            for instance in self.training:
                self.plan.task(variant, instance)
        except InputError as error:
            return str(error)
        return None

    def _check_domains(self) -> None:
        """Each choice, and each end of a range, must work with some values of the other keys."""
        extremes = {key: list(domain.extremes()) for key, domain in self.domains.parts.items()}
        chance, instance = random.Random(0), self.training[0]
        for key, values in extremes.items():
            for value in values:
                others = ({k: chance.choice(v) for k, v in extremes.items()} for _ in range(COMPANIONS))
                errors = []
                for point in ({}, *others):
                    try:
                        self.plan.recipe(self._variant("", point | {key: value}), instance)
                        break
                    except InputError as error:
                        errors.append(error)
                else:
                    raise InputError(f"'{key}' cannot be {written(value)}. {errors[0]}")
            if str(key).partition(".")[0] in ("stop", "seed", "problem") and self._is_overridden(key, values):
                raise refusal(key, f"Tuning '{key}' changes no run, since the experiment or its instances set it.")
            if str(key).partition(".")[0] in ("objective", "problem") and not self.plan.top.data.get("measure"):
                raise refusal(key, f"Tuning '{key}' changes what is measured. Name a `measure` that stays the same.")

    def _is_overridden(self, key: Any, values: list[Any]) -> bool:
        variants = [self._variant(f"{key}={n}", {key: value}) for n, value in enumerate(values)]
        if len(variants) < 2 or any(map(self._fault, variants)):
            return False
        return all(len({self.plan.task(one, each).digest for one in variants}) == 1 for each in self.training)

    def _resolved(self, variant: Variant) -> dict[str, Any]:
        """With the recipe's own problem and stopping rules where they are complete, and else an instance's."""
        try:
            resolved = load_recipe(variant.data, registry=self.plan.registry).resolved()
        except InputError:
            resolved = self.plan.recipe(variant, self.training[0]).resolved()
            if isinstance(resolved["stop"], dict) and "target" not in (variant.data.get("stop") or {}):
                resolved["stop"].pop("target", None)
        return resolved | {"seed": variant.data.get("seed")}


def _split(instances: Sequence[Variant], section: Section) -> tuple[list[Variant], list[Variant]]:
    """The instances to tune on, and those that are held back."""
    names = [instance.name for instance in instances]
    held = list(map(str, section.value("test", list[Any], names[::-HELD_BACK] if len(names) > 1 else [])))
    if unknown := [name for name in held if name not in names]:
        raise refusal(section.placed("test"), f"There is no instance '{unknown[0]}'. {suggest(unknown[0], names)}")
    if not (training := [instance for instance in instances if instance.name not in held]):
        raise refusal(section.placed("test"), "`test` holds back every instance, so none is left to tune on.")
    return training, [instance for instance in instances if instance.name in held]


def _count(section: Section, name: str, default: int, least: int = 1) -> int:
    if not least <= (count := section.value(name, int, default)) < 2**32:
        raise refusal(section.placed(name), f"'{name}' must be a whole number from {least}.")
    return count


def _study(seed: int) -> Any:
    try:
        import optuna
    except ImportError:
        raise InputError("Tuning needs Optuna. Install it with: pip install optuna") from None
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        return optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    finally:
        optuna.logging.set_verbosity(verbosity)
