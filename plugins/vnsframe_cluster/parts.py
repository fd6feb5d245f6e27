"""Derived problems, and the way between their solutions and those of the whole."""

import numpy as np

from vnsframe_cluster.problems import Clustering, Means, Medoids
from vnsframe_cluster.solutions import Solution


class Part:
    """Some clients of a problem, perhaps with new weights or another K, and some of its sites, in rising order.

    Free centres need no sites, so a part of a `Means` problem ignores them.
    """

    problem: Clustering

    def __init__(
        self,
        whole: Clustering,
        clients: np.ndarray,
        sites: np.ndarray,
        weights: np.ndarray | None = None,
        n_clusters: int | None = None,
    ) -> None:
        weights = whole.space.weights[clients] if weights is None else weights
        n_clusters = n_clusters or whole.n_clusters
        self.sites = sites
        if isinstance(whole, Medoids):
            fixed = np.flatnonzero(np.isin(sites, whole.fixed))
            self.problem = Medoids(whole.space.part(clients, sites, weights), n_clusters, fixed=fixed)
        else:
            self.problem = Means(whole.space.part(clients, clients, weights), n_clusters)

    def lower(self, centres: np.ndarray) -> Solution:
        """The part's solution with these centres of the whole."""
        return self.problem.solution(np.searchsorted(self.sites, centres) if centres.ndim == 1 else centres)

    def lift(self, solution: Solution) -> np.ndarray:
        """The centres of the part's solution, as the whole knows them."""
        return self.sites[solution.centres] if isinstance(self.problem, Medoids) else solution.centres
