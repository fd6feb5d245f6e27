"""Variable neighbourhood search, assembled from plugins."""

from vnsframe.capabilities import ListsNeighbours, MeasuresDistance, OffersMoves
from vnsframe.errors import ComponentError, InputError
from vnsframe.hooks import hookimpl
from vnsframe.interfaces import Acceptance, Change, Initial, LocalSearch, Neighbourhood, Objective, Problem, Stop
from vnsframe.result import Result
from vnsframe.run import Outcome, Run, Scored
from vnsframe.stopping import Iterations, Seconds, Stagnation, Target
from vnsframe.vns import VNS

__all__ = [
    "VNS",
    "Acceptance",
    "Change",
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
    "Result",
    "Run",
    "Scored",
    "Seconds",
    "Stagnation",
    "Stop",
    "Target",
    "hookimpl",
]
