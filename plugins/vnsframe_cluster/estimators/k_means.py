"""The estimator whose centres are means."""

from typing import Any

import numpy as np

from vnsframe_cluster.estimators.fitting import Estimator
from vnsframe_cluster.model import validation
from vnsframe_cluster.model.free_clustering import check_centre_cells
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.problems import Means


class VNSKMeans(Estimator):
    """K-means by variable neighbourhood search.

    The parameters and attributes are those of `VNSKMedoids`, without `metric_params`, `medoid_indices_` and the bound.
    `inertia_` is the weighted sum of squared distances. With `metric="cosine"` it is spherical k-means: the centres are
    unit vectors, and `inertia_` sums 1 − the cosine from each row to its centre.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str = "euclidean",
        size_min: float | None = None,
        size_max: float | None = None,
        balanced: bool | float = False,
        outliers: float = 0,
        init: Any = None,
        recipe: Any = "kmeans.yaml",
        max_iter: int | None = None,
        max_time: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = -1,
        verbose: int = 0,
        progress: bool = False,
    ) -> None:
        self.n_clusters, self.metric = n_clusters, metric
        self.size_min, self.size_max, self.balanced, self.outliers = size_min, size_max, balanced, outliers
        self.init, self.recipe, self.max_iter, self.max_time = init, recipe, max_iter, max_time
        self.random_state, self.n_jobs, self.verbose, self.progress = random_state, n_jobs, verbose, progress

    def _rows(self, X: Any, reset: bool) -> Any:
        Means.check_metric(self.metric)
        rows = self._validated(X, reset)
        if not reset:
            return validation.as_complete_rows(rows)
        self._columns = self._used_columns(rows)
        return rows if self._columns is None else rows[:, self._columns]

    def _used_columns(self, rows: Any) -> np.ndarray | None:
        """Those that have an entry, if most have none, as with hashed features. Means are dense, and pay for each."""
        if isinstance(rows, np.ndarray) or not (self.init is None or isinstance(self.init, str)):
            return None
        used = np.flatnonzero(np.bincount(rows.indices))
        return used if 0 < len(used) < rows.shape[1] / 2 else None

    def _problem(self, X: Any, weights: Any, **limits: Any) -> Means:
        problem = Means(X, self.n_clusters, weights=weights, metric=self.metric, **limits)
        if self._columns is not None:
            problem.prepare()
            check_centre_cells(self.n_clusters * self.n_features_in_)
        return problem

    def _final(self, solution: Solution) -> Solution:
        """Centres have the precision of the rows, and the labels and the cost are those of the rounded centres."""
        problem, rounded = solution.problem, solution.centres.astype(solution.problem.space.clients.dtype)
        return solution if problem.limits or np.array_equal(rounded, solution.centres) else problem.solution(rounded)

    def _keep(self, solution: Solution) -> None:
        super()._keep(solution)
        if self._columns is not None:
            self._centre_values = np.zeros((self.n_clusters, self.n_features_in_))
            self._centre_values[:, self._columns] = solution.centres
        self.cluster_centers_ = self._centre_values.astype(solution.problem.space.clients.dtype)
