from .charged import ChargedMedoids as ChargedMedoids, ChargedSum as ChargedSum
from .components.annealing import Anneal as Anneal, Press as Press, Refine as Refine
from .components.charging import OpenClose as OpenClose, Toggle as Toggle
from .components.plateaus import Plateau as Plateau
from .components.ranking import RankSets as RankSets
from .components.resizing import Resize as Resize, Uncapacitated as Uncapacitated
from .components.spreading import Spread as Spread
from .components.tightening import DropSites as DropSites, ShrinkRadius as ShrinkRadius
from .gis.p_median import PMedian as PMedian
from .goals import (
    CoveredWeight as CoveredWeight,
    SiteCount as SiteCount,
    TotalCost as TotalCost,
    WorstTrip as WorstTrip,
)
from .locating import locate as locate
from .location_problems import (
    Centre as Centre,
    FixedCharge as FixedCharge,
    Location as Location,
    MaxCover as MaxCover,
    Median as Median,
    SetCover as SetCover,
)
from .networks.network import Network as Network
from .networks.road_search import (
    ByMatrix as ByMatrix,
    Coarsen as Coarsen,
    Scatter as Scatter,
    Slide as Slide,
    Venture as Venture,
)
from .placed_medoids import PlacedMedoids as PlacedMedoids
from .places import Area as Area, Places as Places, Siting as Siting, SitingDraft as SitingDraft
from .plans import Plan as Plan
from .points import Points as Points
from .questions import MODELS as MODELS, Question as Question
