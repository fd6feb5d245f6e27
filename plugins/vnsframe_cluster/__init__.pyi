from .analysis.answer import Answer as Answer
from .analysis.call import cluster as cluster
from .analysis.k_values import parse_k as parse_k
from .commands.limit_options import LimitOptions as LimitOptions
from .commands.reading_options import (
    DemandOption as DemandOption,
    ReadingOptions as ReadingOptions,
    SitingOptions as SitingOptions,
    parse_amounts as parse_amounts,
)
from .components.decompose import Decompose as Decompose
from .components.exhaustive import Exhaustive as Exhaustive
from .components.free_descent import Hartigan as Hartigan
from .components.headway import Headway as Headway
from .components.kick import Kick as Kick
from .components.limited import Allot as Allot, Relocate as Relocate, Reshuffle as Reshuffle, Unlimited as Unlimited
from .components.neighbourhoods import All as All, Knn as Knn, Pool as Pool
from .components.objectives import (
    QC as QC,
    DaviesBouldin as DaviesBouldin,
    MedoidSilhouette as MedoidSilhouette,
    SumOfDistances as SumOfDistances,
    SumOfSquares as SumOfSquares,
)
from .components.pacing import Converged as Converged, Escalate as Escalate, Wander as Wander
from .components.ranking import RankSets as RankSets, Reclaim as Reclaim
from .components.reach import Reach as Reach
from .components.regions import (
    NamesRegion as NamesRegion,
    Region as Region,
    SiteNeighbourhood as SiteNeighbourhood,
    SiteSearch as SiteSearch,
)
from .components.regroup import Regroup as Regroup
from .components.relax import Relax as Relax
from .components.sample import Sample as Sample
from .components.screen import Screen as Screen
from .components.searchers import Clarans as Clarans, KMeans as KMeans, KMedoids as KMedoids, Pam as Pam
from .components.settle import Settle as Settle
from .components.shakes import Breathe as Breathe, Jump as Jump, Probe as Probe, Swap as Swap
from .components.starts import (
    Build as Build,
    Given as Given,
    KMeansPlusPlus as KMeansPlusPlus,
    Merge as Merge,
    Random as Random,
)
from .components.together import Together as Together
from .data.column_names import coordinate_columns as coordinate_columns
from .data.dataset import Dataset as Dataset
from .data.loading import load_table as load_table, naming as naming, open_source as open_source
from .data.open_sites import flagged_sites as flagged_sites, named_sites as named_sites
from .data.opened import Opened as Opened
from .data.readers.unpacking import read_bytes as read_bytes
from .data.roles import naming_column as naming_column
from .data.sources import is_file as is_file
from .data.table import Table as Table
from .data.table_options import TableOptions as TableOptions
from .data.writing import table_csv as table_csv, typed_columns as typed_columns
from .engine.compiler.bundles import bundle as bundle
from .engine.compiler.decorators import clock as clock, inline as inline, kernel as kernel, routine as routine
from .estimators import HCVNS as HCVNS, VNSKMeans as VNSKMeans, VNSKMedoids as VNSKMedoids
from .judging.assessment import Assessment as Assessment, assess as assess
from .metrics.supplied import Function as Function
from .model.allocation import Allocation as Allocation
from .model.clustering import Clustering as Clustering
from .model.covering import Covering as Covering, covering_sites as covering_sites
from .model.drafts import Draft as Draft
from .model.enumeration import optimal_sites as optimal_sites
from .model.free_clustering import FreeClustering as FreeClustering
from .model.free_drafts import FreeDraft as FreeDraft
from .model.limits import Limits as Limits, LimitsError as LimitsError
from .model.measures import davies_bouldin as davies_bouldin, medoid_silhouette as medoid_silhouette, qc as qc
from .model.metric import Metric as Metric, Norm as Norm
from .model.pairs import Pairs as Pairs
from .model.parts import Part as Part
from .model.proof import (
    lower_bound as lower_bound,
    obstacle_to_proof as obstacle_to_proof,
    prove as prove,
    proven_gap as proven_gap,
)
from .model.relaxation import Relaxation as Relaxation
from .model.seeding import Seeding as Seeding
from .model.series import Series as Series
from .model.site_clustering import SiteClustering as SiteClustering
from .model.site_drafts import SiteDraft as SiteDraft
from .model.solutions import Solution as Solution
from .model.space import Space as Space
from .model.sums import ClientSum as ClientSum, ClusterObjective as ClusterObjective
from .model.transform import Transform as Transform
from .problems import Means as Means, Medoids as Medoids
