"""The figures that a problem and the components add to a saved result."""

from __future__ import annotations

import contextlib
import re
import sys
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from vnsframe.cli.folder import FILES
from vnsframe.errors import ComponentError
from vnsframe.interfaces import Component
from vnsframe.run import Run
from vnsframe.slots import in_use

if TYPE_CHECKING:
    from vnsframe.recipes.recipe import Recipe


class Drawings:
    """They are named before the run, so that a refusal loses nothing. Of two with one name, the first is drawn."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self.files: dict[str, Callable[..., Any]] = {}
        assert recipe.search.objective is not None
        for whole in (recipe.problem, recipe.search):
            for component, _ in in_use(whole, recipe.problem, recipe.search.objective):
                self._collect(component)

    def images(self, run: Run[Any]) -> dict[str, bytes]:
        """The content of each file. A figure that fails is left out with a warning, so that the result is not lost."""
        from vnsframe.output.style import image, styled

        images = {}
        for file, draw in self.files.items():
            try:
                with styled(), contextlib.redirect_stdout(sys.stderr):
                    images[file] = image(draw(self._recipe, run), "png")
            except Exception as error:
                warnings.warn(f"{file} could not be drawn: {type(error).__name__}: {error}", stacklevel=1)
        return images

    def _collect(self, component: Component) -> None:
        for name, draw in component.figures(self._recipe.problem).items():
            if not re.fullmatch(r"[\w-]+", name) or f"{name}.png" in FILES:
                raise ComponentError(
                    f"The {component.kind} '{component.name}' names a figure {name!r}. "
                    "Use letters, digits, _ and -, and not the name of a usual file."
                )
            self.files.setdefault(f"{name}.png", draw)
