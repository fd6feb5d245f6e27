"""The estimators whose centres are rows."""

import contextlib
import warnings
from typing import Any, Self

import attrs
import numpy as np
from sklearn.utils.validation import validate_data

from vnsframe import InputError
from vnsframe_cluster.estimators.fitting import Estimator
from vnsframe_cluster.metrics.lookup import as_metric
from vnsframe_cluster.model import proof, validation
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.problems import Medoids


class VNSKMedoids(Estimator):
    """K-medoids by variable neighbourhood search.

    Parameters
    ----------
    n_clusters : int
    metric : str, Metric or callable
        A metric of SciPy's, scikit-learn's or a plugin's, "gower", "precomputed" (rows are clients and columns are
        sites), or a function of two rows, which may then be any objects. "haversine" takes radians, as in scikit-learn.
    metric_params : dict, optional
        Keywords for the metric. With `{"radians": False}`, "haversine" takes degrees and gives km.
    size_min, size_max : float, optional
        The least and the greatest load of a cluster: its number of rows, or the sum of the `demand` given to `fit`.
    balanced : bool or float
        True makes the loads as equal as they can be. A share, such as 0.05, keeps each so near their mean.
    outliers : int or float
        How many rows are left out, with the label -1; or below 1, what share of them.
    bound : bool
        Whether to prove `lower_bound_`. That comes after the search, and takes time in step with rows times sites.
    init : str, array or Initial, optional
        The name of a start, or the starting centres as row numbers or coordinates. The default is the recipe's.
    recipe : str, path, mapping or VNS
        The search. Its problem and seed are not used. With limits, the default is its "limited-" twin.
    max_iter : int, optional
    max_time : float, optional
        Either limit replaces the recipe's stopping rule: the search uses the whole budget, unless it proves
        its optimum before `max_time` is up.
    random_state : int, Generator or RandomState, optional
    n_jobs : int
        The number of threads, which does not change the result; -1 for all cores.
    verbose : int
        Whether to print each new best.
    progress : bool
        Whether to show a progress bar, in a terminal or a notebook.

    Attributes
    ----------
    labels_, medoid_indices_, cluster_centers_, n_iter_
    inertia_ : float
        The weighted sum of distances, in float64.
    lower_bound_ : float or None
        With `bound`: no medoids have a lower inertia. None with limits, outliers, or rows left out of reach.
    loads_, outlier_indices_ : arrays
        With limits or outliers: each cluster's load, and the rows that were left out.
    history_ : structured array
        `seconds` since `fit` was called, `iteration` and `cost` (the recipe's objective) for each new best.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        size_min: float | None = None,
        size_max: float | None = None,
        balanced: bool | float = False,
        outliers: float = 0,
        bound: bool = False,
        init: Any = None,
        recipe: Any = "kmedoids.yaml",
        max_iter: int | None = None,
        max_time: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = -1,
        verbose: int = 0,
        progress: bool = False,
    ) -> None:
        self.n_clusters, self.metric, self.metric_params, self.bound = n_clusters, metric, metric_params, bound
        self.size_min, self.size_max, self.balanced, self.outliers = size_min, size_max, balanced, outliers
        self.init, self.recipe, self.max_iter, self.max_time = init, recipe, max_iter, max_time
        self.random_state, self.n_jobs, self.verbose, self.progress = random_state, n_jobs, verbose, progress

    def _rows(self, X: Any, reset: bool) -> Any:
        metric = as_metric(self.metric, self.metric_params)
        if metric.values == "objects":
            rows = validation.as_rows(X, objects=True)
            if reset or not metric.ragged:
                validate_data(self, X if rows.ndim == 2 else rows[:0], reset=reset, skip_check_array=True)
            return rows
        if metric.name == "gower":
            if hasattr(X, "tocsr"):
                raise InputError("The metric 'gower' needs dense data.")
            validate_data(self, X, reset=reset, skip_check_array=True)
            return self._coded(X, reset)
        X = validation.as_rows(X) if isinstance(X, np.ma.MaskedArray) else X
        rows = self._validated(X, reset)
        return rows if reset else validation.as_rows(rows, matrix=metric.values == "costs", thin=metric._prefers_sparse)

    def _coded(self, X: Any, reset: bool) -> np.ndarray:
        """Every column as numbers, typed as those of a file are."""
        from vnsframe_cluster.data.loading import whole_table
        from vnsframe_cluster.data.schema import Schema

        table = whole_table(X)
        if reset:
            self._schema = attrs.evolve(Schema.of(table, list(range(len(table.columns))), "gower"), has_header=False)
        return self._schema.rows(self._schema.encode(table))

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, demand: Any = None, capacity: Any = None) -> Self:
        """Cluster the rows of X, each with a weight in the cost and a demand in its cluster's load.

        `capacity` is the greatest load at each row as a medoid, or at each column of a precomputed matrix.
        """
        self._fit(X, sample_weight, demand=demand, capacity=capacity)
        if self._metric.name == "gower":
            plain = all(feature.is_number for feature in self._schema.features)
            self.cluster_centers_ = np.asarray(X, dtype=None if plain else object)[self.medoid_indices_]
        return self

    def _given(self, problem: Clustering) -> np.ndarray:
        centres = super()._given(problem)
        if centres.ndim != 2:
            return centres
        if centres.shape[1] != getattr(self, "n_features_in_", centres.shape[1]):
            raise InputError(f"`init` has {centres.shape[1]} columns, but the data has {self.n_features_in_}.")
        return np.array(list(dict.fromkeys(problem.space.nearest_sites(self._rows(self.init, reset=False)))))

    def _problem(self, X: Any, weights: Any, **limits: Any) -> Medoids:
        parameters = (
            {"radians": True, **(self.metric_params or {})} if self.metric == "haversine" else self.metric_params
        )
        categorical = None
        if (metric := as_metric(self.metric, parameters)).name == "gower":
            categorical = np.array([feature.categories is not None for feature in self._schema.features])
            if np.shape(given := np.array(getattr(metric, "categorical", None), bool)) == categorical.shape:
                categorical |= given
        return Medoids(
            X,
            self.n_clusters,
            weights=weights,
            metric=self.metric,
            metric_params=parameters,
            categorical=categorical,
            **limits,
        )

    def _keep(self, solution: Solution) -> None:
        super()._keep(solution)
        self.medoid_indices_ = solution.centres.copy()
        self.__dict__.pop("lower_bound_", None)
        if self.bound:
            self.lower_bound_ = proof.lower_bound(solution)
            if self.lower_bound_ is None:
                why = (
                    proof.obstacle_to_proof(solution.problem) or "some rows that a site could reach are left unreached"
                )
                warnings.warn(f"There is no lower bound, since {why}.", stacklevel=4)
        self.cluster_centers_ = None if solution.problem.space.is_matrix else self._centre_values.copy()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        with contextlib.suppress(InputError):  # An unknown metric is for `fit` to refuse.
            metric = as_metric(self.metric, self.metric_params)
            tags.input_tags.pairwise = tags.input_tags.positive_only = metric.values == "costs"
            tags.input_tags.sparse = metric.name not in ("precomputed", "gower")
            tags.input_tags.allow_nan = metric.takes_missing
        return tags


class HCVNS(VNSKMedoids):
    """The HC_VNS algorithm: `VNSKMedoids` with the paper's recipe, whose objective is Q(C).

    `local_search` replaces the inner searcher: "pam", "clarans", "kmedoids", "kmeans" or that of a plugin.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        local_search: str | None = None,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        init: Any = None,
        recipe: Any = "paper-hcvns.yaml",
        max_iter: int | None = None,
        max_time: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = -1,
        verbose: int = 0,
        progress: bool = False,
    ) -> None:
        super().__init__(
            n_clusters,
            metric=metric,
            metric_params=metric_params,
            init=init,
            recipe=recipe,
            max_iter=max_iter,
            max_time=max_time,
            random_state=random_state,
            n_jobs=n_jobs,
            verbose=verbose,
            progress=progress,
        )
        self.local_search = local_search

    def _overrides(self) -> tuple[str, ...]:
        return () if self.local_search is None else (f"local_search={self.local_search}",)
