"""The options of every command that runs a recipe."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import attrs

from vnsframe.cli import options
from vnsframe.cli.folder import OutputFolder
from vnsframe.cli.groups import OptionGroup
from vnsframe.cli.progress import run_recipe
from vnsframe.interfaces import Problem
from vnsframe.registry.fields import texts_in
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

    @functools.cached_property
    def _folders(self) -> list[OutputFolder]:
        return []

    def folder(self, extra: Iterable[str] = ()) -> OutputFolder | None:
        """Where the result will go, if anywhere. Call it before `load`, which keeps the inputs from being replaced."""
        if not self.out:
            return None
        self._folders.append(OutputFolder(self.out, self.force, extra, inputs=self.plugins or ()))
        return self._folders[-1]

    def load(self, source: Source, problem: Problem[Any] | None = None, first: Iterable[str] = ()) -> Recipe:
        """The recipe as these options change it, after the command's own `first` overrides."""
        from vnsframe.recipes.recipe import load_recipe

        overrides = [*first, *(self.overrides or ())]
        recipe = load_recipe(
            source, overrides, problem=problem, registry=self.registry, seed=self.seed, seconds=self.seconds
        )
        for folder in self._folders:
            folder.protect(texts_in(recipe.resolved()))  # A plugin need not declare which of them are paths.
            if not isinstance(source, Mapping) and not folder.is_saved_recipe(source):
                folder.protect([source])
        return recipe

    def run(self, recipe: Recipe) -> Result[Any]:
        return run_recipe(recipe, jobs=self.jobs, check=self.check)
