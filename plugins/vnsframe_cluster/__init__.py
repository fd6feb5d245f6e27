"""k-medoids, k-means and p-median, built from vnsframe components."""

from importlib import import_module
from typing import Any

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
    "components.pacing": ("Converged", "Escalate"),
    "components.relax": ("Relax",),
    "components.decompose": ("Decompose", "Divide"),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    """Numba and scikit-learn are slow to import, so each name is fetched when it is first used."""
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
