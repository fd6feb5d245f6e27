"""Variable neighbourhood search, assembled from plugins."""

import importlib
from typing import TYPE_CHECKING, Any

from vnsframe.capabilities import ListsNeighbours, MeasuresDistance, OffersMoves
from vnsframe.compatibility import check_search
from vnsframe.errors import ComponentError, InputError
from vnsframe.hooks import hookimpl
from vnsframe.interfaces import (
    Acceptance,
    Change,
    Component,
    Initial,
    LocalSearch,
    Neighbourhood,
    Objective,
    Problem,
    Stop,
)
from vnsframe.result import Result
from vnsframe.run import Outcome, Run, Scored
from vnsframe.stopping import Iterations, Seconds, Stagnation, Target
from vnsframe.vns import VNS

if TYPE_CHECKING:
    from vnsframe.recipe import Recipe, load_recipe, load_search
    from vnsframe.registry import Registry

_LAZY = {"Recipe": "recipe", "load_recipe": "recipe", "load_search": "recipe", "Registry": "registry"}

__all__ = [
    "VNS",
    "Acceptance",
    "Change",
    "Component",
    "ComponentError",
    "Initial",
    "InputError",
    "Iterations",
    "ListsNeighbours",
    "LocalSearch",
    "MeasuresDistance",
    "Neighbourhood",
    "Objective",
    "OffersMoves",
    "Outcome",
    "Problem",
    "Recipe",
    "Registry",
    "Result",
    "Run",
    "Scored",
    "Seconds",
    "Stagnation",
    "Stop",
    "Target",
    "check_search",
    "hookimpl",
    "load_recipe",
    "load_search",
]


def __getattr__(name: str) -> Any:
    """Import the YAML machinery only for those who use it."""
    if name not in _LAZY:
        raise AttributeError(f"module 'vnsframe' has no attribute '{name}'")
    return getattr(importlib.import_module(f"vnsframe.{_LAZY[name]}"), name)
