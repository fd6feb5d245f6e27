"""Variable neighbourhood search, assembled from plugins."""

from typing import TYPE_CHECKING

from vnsframe import lazy
from vnsframe.acceptance import (
    Always,
    Annealing,
    Better,
    BetterOrEqual,
    GreatDeluge,
    LateAcceptance,
    RecordToRecord,
    Skewed,
    Threshold,
)
from vnsframe.capabilities import ListsNeighbours, MeasuresDistance, OffersMoves
from vnsframe.change import Adaptive, Cyclic, Pipe, Sequential
from vnsframe.compatibility import check_search
from vnsframe.descent import BestImprovement, FirstImprovement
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
from vnsframe.multi_start import MultiStart, Restart
from vnsframe.result import Result
from vnsframe.run import Outcome, Run, Scored
from vnsframe.stopping import Iterations, Seconds, Stagnation, Target
from vnsframe.vns import VNS, Callback

if TYPE_CHECKING:
    from vnsframe.recipe import Recipe, load_recipe, load_search
    from vnsframe.registry import Registry

__getattr__, __dir__ = lazy.exports(
    __name__, {"recipe": ["Recipe", "load_recipe", "load_search"], "registry": ["Registry"]}
)

__all__ = [
    "VNS",
    "Acceptance",
    "Adaptive",
    "Always",
    "Annealing",
    "BestImprovement",
    "Better",
    "BetterOrEqual",
    "Callback",
    "Change",
    "Component",
    "ComponentError",
    "Cyclic",
    "FirstImprovement",
    "GreatDeluge",
    "Initial",
    "InputError",
    "Iterations",
    "LateAcceptance",
    "ListsNeighbours",
    "LocalSearch",
    "MeasuresDistance",
    "MultiStart",
    "Neighbourhood",
    "Objective",
    "OffersMoves",
    "Outcome",
    "Pipe",
    "Problem",
    "Recipe",
    "RecordToRecord",
    "Registry",
    "Restart",
    "Result",
    "Run",
    "Scored",
    "Seconds",
    "Sequential",
    "Skewed",
    "Stagnation",
    "Stop",
    "Target",
    "Threshold",
    "check_search",
    "hookimpl",
    "load_recipe",
    "load_search",
]
