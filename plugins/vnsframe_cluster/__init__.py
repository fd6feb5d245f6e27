"""k-medoids, k-means and p-median, built from vnsframe components."""

from typing import TYPE_CHECKING

from vnsframe import lazy

if TYPE_CHECKING:
    from vnsframe_cluster.components.decompose import Decompose, Divide
    from vnsframe_cluster.components.means import Hartigan
    from vnsframe_cluster.components.neighbourhoods import All, Knn, Pool
    from vnsframe_cluster.components.objectives import QC, DaviesBouldin, MedoidSilhouette, SumOfDistances, SumOfSquares
    from vnsframe_cluster.components.pacing import Converged, Escalate, Wander
    from vnsframe_cluster.components.regions import NamesRegion, Region, SiteNeighbourhood, SiteSearch
    from vnsframe_cluster.components.relax import Relax
    from vnsframe_cluster.components.searchers import Clarans, KMeans, KMedoids, Pam
    from vnsframe_cluster.components.settle import Settle
    from vnsframe_cluster.components.shakes import Jump, Probe, Swap
    from vnsframe_cluster.components.starts import Build, Given, KMeansPlusPlus, Random
    from vnsframe_cluster.components.strong_starts import Merge, Sample
    from vnsframe_cluster.estimators import HCVNS, VNSKMeans, VNSKMedoids
    from vnsframe_cluster.metrics import Norm
    from vnsframe_cluster.parts import Part
    from vnsframe_cluster.problems import Clustering, Means, Medoids
    from vnsframe_cluster.solutions import Solution

__all__ = [
    "HCVNS",
    "QC",
    "All",
    "Build",
    "Clarans",
    "Clustering",
    "Converged",
    "DaviesBouldin",
    "Decompose",
    "Divide",
    "Escalate",
    "Given",
    "Hartigan",
    "Jump",
    "KMeans",
    "KMeansPlusPlus",
    "KMedoids",
    "Knn",
    "Means",
    "MedoidSilhouette",
    "Medoids",
    "Merge",
    "NamesRegion",
    "Norm",
    "Pam",
    "Part",
    "Pool",
    "Probe",
    "Random",
    "Region",
    "Relax",
    "Sample",
    "Settle",
    "SiteNeighbourhood",
    "SiteSearch",
    "Solution",
    "SumOfDistances",
    "SumOfSquares",
    "Swap",
    "VNSKMeans",
    "VNSKMedoids",
    "Wander",
]

# Numba and scikit-learn are slow to import, so each name is fetched when it is first used.
_HOMES = {
    "problems": ("Clustering", "Means", "Medoids"),
    "solutions": ("Solution",),
    "parts": ("Part",),
    "metrics": ("Norm",),
    "estimators": ("HCVNS", "VNSKMeans", "VNSKMedoids"),
    "components.regions": ("NamesRegion", "Region", "SiteNeighbourhood", "SiteSearch"),
    "components.neighbourhoods": ("All", "Knn", "Pool"),
    "components.shakes": ("Jump", "Probe", "Swap"),
    "components.searchers": ("Clarans", "KMeans", "KMedoids", "Pam"),
    "components.settle": ("Settle",),
    "components.means": ("Hartigan",),
    "components.starts": ("Build", "Given", "KMeansPlusPlus", "Random"),
    "components.strong_starts": ("Merge", "Sample"),
    "components.objectives": ("DaviesBouldin", "MedoidSilhouette", "QC", "SumOfDistances", "SumOfSquares"),
    "components.pacing": ("Converged", "Escalate", "Wander"),
    "components.relax": ("Relax",),
    "components.decompose": ("Decompose", "Divide"),
}
__getattr__, __dir__ = lazy.exports(__name__, _HOMES)
