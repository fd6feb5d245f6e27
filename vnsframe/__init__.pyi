from .capabilities import (
    ListsNeighbours as ListsNeighbours,
    MeasuresDistance as MeasuresDistance,
    MoveTable as MoveTable,
    OffersMoves as OffersMoves,
    TabulatesMoves as TabulatesMoves,
)
from .compatibility import check_search as check_search
from .components.acceptance import (
    Always as Always,
    Annealing as Annealing,
    Better as Better,
    BetterOrEqual as BetterOrEqual,
    GreatDeluge as GreatDeluge,
    LateAcceptance as LateAcceptance,
    RecordToRecord as RecordToRecord,
    Skewed as Skewed,
    Threshold as Threshold,
)
from .components.change import Adaptive as Adaptive, Cyclic as Cyclic, Pipe as Pipe, Sequential as Sequential
from .components.descent import BestImprovement as BestImprovement, FirstImprovement as FirstImprovement
from .components.destroy_repair import Destroy as Destroy, DestroyRepair as DestroyRepair, Repair as Repair
from .components.multi_start import MultiStart as MultiStart, Restart as Restart
from .components.stopping import (
    Iterations as Iterations,
    Seconds as Seconds,
    Stagnation as Stagnation,
    Target as Target,
)
from .components.tabu import Tabu as Tabu
from .errors import (
    ComponentError as ComponentError,
    InputError as InputError,
    did_you_mean as did_you_mean,
    suggest as suggest,
)
from .gap import Gap as Gap
from .interfaces import (
    Acceptance as Acceptance,
    Change as Change,
    Component as Component,
    Initial as Initial,
    LocalSearch as LocalSearch,
    Neighbourhood as Neighbourhood,
    Objective as Objective,
    Problem as Problem,
    StagedSearch as StagedSearch,
    Stop as Stop,
)
from .recipes.checkpoints import Checkpoint as Checkpoint
from .recipes.recipe import Recipe as Recipe, load_recipe as load_recipe, load_search as load_search
from .recipes.yaml_text import read_yaml as read_yaml
from .registry.fields import components_of as components_of
from .registry.hooks import hookimpl as hookimpl
from .registry.registry import Registry as Registry
from .result import Result as Result
from .run import Outcome as Outcome, Run as Run, Scored as Scored
from .threads import in_threads as in_threads, thread_count as thread_count, usable_cores as usable_cores
from .vns import VNS as VNS, Callback as Callback
