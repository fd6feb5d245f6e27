"""Recipes: a problem, a search and a seed, written as data."""

from __future__ import annotations

import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from vnsframe.compatibility import check_search
from vnsframe.components.stopping import Seconds, Target
from vnsframe.errors import InputError
from vnsframe.interfaces import Problem
from vnsframe.output.progress_bars import progress_bar
from vnsframe.output.versions import RECIPE
from vnsframe.recipes.build import Assembler
from vnsframe.recipes.dump import describe_component
from vnsframe.recipes.overrides import Overrides, apply_overrides
from vnsframe.recipes.yaml_text import read_yaml
from vnsframe.registry.registry import Registry
from vnsframe.result import Result, title_of
from vnsframe.vns import VNS, Callback

if TYPE_CHECKING:
    from vnsframe.recipes.checkpoints import Checkpoint

Source = str | Path | Mapping[str, Any]

KEYS = {
    "problem": "The instance to solve. It may be left out where the caller brings one, as `vnsframe cluster` does.",
    "seed": "Fixes the run. Without one, a seed is drawn and recorded.",
    "start_title": "What summaries call the start.",
    "format": f"The version of the recipe format, which is {RECIPE.version}. Older recipes are upgraded as they load.",
}
"""The keys that a recipe has beside the fields of its search."""


def _drawn_if_none(seed: int | None) -> int:
    if seed is not None and seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    return secrets.randbits(32) if seed is None else int(seed)


@attrs.frozen
class Recipe:
    """All that a run needs."""

    problem: Problem[Any]
    search: VNS[Any]
    seed: int = attrs.field(default=None, converter=_drawn_if_none)
    start_title: str | None = None

    @property
    def objective_title(self) -> str:
        """What reports call the objective."""
        objective = self.search.objective
        return "objective" if objective is None else title_of(objective)

    @property
    def maximises(self) -> bool:
        return self.search.objective is not None and self.search.objective.maximise

    def run(
        self,
        threads: int = 1,
        callbacks: Iterable[Callback] = (),
        *,
        check: bool = False,
        start: Any = None,
        checkpoint: Checkpoint | None = None,
        progress: bool = False,
    ) -> Result[Any]:
        """Run the search on the problem; see `VNS.run`. If the checkpoint's file exists, go on from there."""
        search, callbacks = self.search.checked() if check else self.search, tuple(callbacks)
        if checkpoint is None:
            return search.run(
                self.problem, seed=self.seed, start=start, threads=threads, callbacks=callbacks, progress=progress
            )
        run = search.new_run(self.problem, seed=self.seed, threads=threads, open_ended=bool(callbacks))
        resume = checkpoint.path if checkpoint.path.exists() else None
        with checkpoint.keeping(search, run, self.resolved(), resume) as kept, progress_bar(run, shown=progress):
            kept.solve(run, None if resume else start, callbacks)
        return Result.of(run)

    def resolved(self) -> dict[str, Any]:
        """The recipe as plain data, with every default filled in and every path absolute."""
        search = describe_component(self.search)
        del search["type"]
        titled = {"start_title": self.start_title} if self.start_title else {}
        return {
            "format": RECIPE.version,
            "problem": describe_component(self.problem),
            **search,
            "seed": self.seed,
            **titled,
        }


def load_recipe(
    source: Source,
    overrides: Overrides = (),
    *,
    problem: Problem[Any] | None = None,
    registry: Registry | None = None,
    seed: int | None = None,
    seconds: float | None = None,
) -> Recipe:
    """Build and check the recipe in a file, in a bundled file of that name, or in a mapping.

    `problem` and `seed` replace the recipe's own; overrides of `problem.…` then change a copy of that problem.
    `seconds` replaces its stopping rules, except a target.
    """
    registry = registry or Registry.load()
    data = _read(source, registry)
    if problem is not None:
        data["problem"] = problem
    data = _upgraded(data, overrides, registry)
    assembler = Assembler(registry)

    def setting(name: str, annotation: Any) -> Any:
        return assembler.field(next((key for key in data if key == name), name), data.get(name), annotation)

    if (problem := setting("problem", Problem | None)) is None:
        raise InputError("The recipe names no `problem`. Add one to it, or give one with --set problem='{type: ...}'.")
    search = _search(data, Assembler(registry, type(problem)))
    if seconds is not None:
        targets = [rule for rule in search.stop if isinstance(rule, Target)]
        search = attrs.evolve(search, stop=(Seconds(seconds), *targets))
    check_search(search, problem, registry=registry)
    seed = setting("seed", int | None) if seed is None else seed
    return Recipe(problem, search, seed, setting("start_title", str | None))


def load_search(
    source: Source, problem_type: type, overrides: Overrides = (), *, registry: Registry | None = None
) -> VNS[Any]:
    """A recipe's search alone, for problems of this class. It is checked against each problem when it runs."""
    registry = registry or Registry.load()
    return _search(_upgraded(_read(source, registry), overrides, registry), Assembler(registry, problem_type))


def _read(source: Source, registry: Registry) -> dict[str, Any]:
    data = source if isinstance(source, Mapping) else read_yaml(registry.find_recipe(source))
    if not isinstance(data, Mapping):
        raise InputError(f"{source} is not a recipe, which maps keys such as `problem` and `objective` to values.")
    if "recipes" in data:
        raise InputError(f"{source} is an experiment. Run it with `vnsframe compare`.")
    RECIPE.check(data.get("format", 1), "It" if data is source else source)
    return dict(data)


def _upgraded(data: dict[str, Any], overrides: Overrides, registry: Registry) -> dict[str, Any]:
    """Overrides come first, since they are written for the recipe as its user sees it."""
    data = apply_overrides(data, overrides)
    for upgrade in registry.upgrades if data.get("format") != RECIPE.version else ():
        data = upgrade(data)
    return data


def _search(data: Mapping[str, Any], assembler: Assembler) -> VNS[Any]:
    return assembler.create(VNS, {key: value for key, value in data.items() if key not in KEYS}, others=KEYS)
