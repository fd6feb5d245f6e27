"""The options of every command that runs a recipe."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import attrs

from vnsframe.cli import options
from vnsframe.cli.folder import OutputFolder
from vnsframe.cli.groups import OptionGroup
from vnsframe.cli.progress import run_recipe
from vnsframe.interfaces import Problem
from vnsframe.registry.registry import Registry
from vnsframe.result import Result

if TYPE_CHECKING:
    from vnsframe.recipes.recipe import Recipe, Source


@attrs.frozen(slots=False)
class RunOptions(OptionGroup):
    overrides: options.SetOption = None
    seed: options.SeedOption = None
    seconds: options.TimeOption = None
    out: options.OutOption = None
    force: options.ForceOption = False
    json: options.JsonOption = False
    plugins: options.PluginOption = None
    check: options.CheckOption = False
    jobs: options.JobsOption = None

    @functools.cached_property
    def registry(self) -> Registry:
        return Registry.load(self.plugins or ())

    def folder(self, extra: Iterable[str] = ()) -> OutputFolder | None:
        """Where the result will go, if anywhere."""
        return OutputFolder(self.out, self.force, extra) if self.out else None

    def load(self, source: Source, problem: Problem[Any] | None = None, first: Iterable[str] = ()) -> Recipe:
        """The recipe as these options change it, after the command's own `first` overrides."""
        from vnsframe.recipes.recipe import load_recipe

        overrides = [*first, *(self.overrides or ())]
        return load_recipe(
            source, overrides, problem=problem, registry=self.registry, seed=self.seed, seconds=self.seconds
        )

    def run(self, recipe: Recipe) -> Result[Any]:
        return run_recipe(recipe, jobs=self.jobs, check=self.check)
