"""scikit-learn estimators. Each builds a problem, runs a recipe on it, and keeps the result."""

import contextlib
import functools
import numbers
import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import attrs
import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from vnsframe import VNS, Initial, InputError, Iterations, Outcome, Run, Seconds, load_search, thread_count
from vnsframe.output import progress_bar
from vnsframe_cluster.components.starts import Given
from vnsframe_cluster.engine.compiler.decorators import clock
from vnsframe_cluster.engine.supplied_layout import penalty_for
from vnsframe_cluster.metrics.lookup import as_metric
from vnsframe_cluster.model import proof, validation
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.metric import Metric
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.problems import Means, Medoids

HISTORY = np.dtype([("seconds", np.float64), ("iteration", np.int64), ("cost", np.float64)])

_load_bundled = functools.cache(load_search)


class _Estimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator, ABC):
    n_clusters: int
    init: Any
    recipe: Any
    max_iter: int | None
    max_time: float | None
    random_state: Any
    n_jobs: int | None
    verbose: int
    progress: bool = False
    bound: bool = False
    size_min: float | None = None
    size_max: float | None = None
    balanced: bool | float = False
    outliers: float = 0
    _metric: Metric
    _centre_values: Any

    @abstractmethod
    def _problem(self, X: Any, weights: Any, **limits: Any) -> Clustering: ...

    @abstractmethod
    def _rows(self, X: Any, reset: bool) -> Any: ...

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, demand: Any = None) -> Self:
        """Cluster the rows of X.

        A weight counts as that many copies of its row in the cost, and may be zero. A demand is what the row adds to
        its cluster's load.
        """
        return self._fit(X, sample_weight, demand=demand)

    def _fit(self, X: Any, weights: Any, **loads: Any) -> Self:
        began = clock()
        for name in (name for name, given in loads.items() if isinstance(given, str | numbers.Number)):
            raise InputError(f"`{name}` must be an array of numbers, not {loads[name]!r}.")
        limits = {name: getattr(self, name) for name in ("size_min", "size_max", "balanced", "outliers")}
        problem = self._problem(self._rows(X, reset=True), weights, **limits, **loads)
        problem.prepare()
        if self.bound:
            proof.check_size(problem)
        search = self._search(problem, clock() - began)
        seed = (
            self.random_state.randint(2**31)
            if isinstance(self.random_state, np.random.RandomState)
            else self.random_state
        )
        threads = thread_count(1 if self.n_jobs is None else self.n_jobs)
        run = search.new_run(problem, seed=seed, threads=threads, open_ended=False)
        with progress_bar(run, shown=self.progress):
            best = search.solve(run, callbacks=[_print_best] if self.verbose else [])
        self._keep(solution := self._final(best))
        self.n_iter_ = run.iteration
        self.history_ = _history(run, solution, run.started - began)
        return self

    def _validated(self, X: Any, reset: bool) -> Any:
        """scikit-learn's checks take a tenth of a small fit, and have nothing to do for a plain table of floats."""
        dtypes = [np.float64, np.float32]
        if reset and type(X) is np.ndarray and X.dtype in dtypes and X.ndim == 2 and X.size:
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
            return X
        return validate_data(self, X, reset=reset, accept_sparse="csr", dtype=dtypes, ensure_all_finite=False)

    def _search(self, problem: Clustering, spent: float) -> VNS[Solution]:
        overrides = self._overrides()
        if isinstance(self.init, str):
            overrides += (f"initial={'kmeans++' if self.init in ('k-means++', 'k-medoids++') else self.init}",)
        if not isinstance(self.recipe, VNS | str | Path | Mapping):
            raise InputError(f"recipe is {self.recipe!r}, but it must be a name, a path, a mapping or a VNS.")
        if isinstance(self.recipe, VNS):
            search = self.recipe
            if overrides:
                raise InputError("With a VNS as the recipe, give components as objects, not by name.")
        elif isinstance(self.recipe, str) and not Path(self.recipe).exists():
            usual = problem.limits and self.recipe in ("kmedoids.yaml", "kmeans.yaml")
            search = _load_bundled(f"limited-{self.recipe}" if usual else self.recipe, type(problem), overrides)
        else:
            search = load_search(self.recipe, type(problem), overrides)

        changes: dict[str, Any] = {}
        if self.init is not None and not isinstance(self.init, str):
            changes["initial"] = self.init if isinstance(self.init, Initial) else Given(self._given(problem))
        if self.max_iter is not None:
            changes["stop"] = [Iterations(_at_least_zero("max_iter", self.max_iter, numbers.Integral))]
        if self.max_time is not None:
            left = max(0.0, _at_least_zero("max_time", self.max_time, numbers.Real) - spent)
            changes["stop"] = [*changes.get("stop", ()), Seconds(left)]
        return attrs.evolve(search, **changes) if changes else search

    def _overrides(self) -> tuple[str, ...]:
        return ()

    def _final(self, solution: Solution) -> Solution:
        return solution

    def _given(self, problem: Clustering) -> np.ndarray:
        centres = np.asarray(self.init)
        if centres.shape[:1] != (self.n_clusters,):
            raise InputError(
                f"`init` must name a start or give {self.n_clusters} centres; its shape is {centres.shape}."
            )
        return centres

    def _keep(self, solution: Solution) -> None:
        solution.require_feasible()
        solution.warn_of_duplicates()
        self._metric, self._centre_values = solution.problem.space.metric, solution.centre_values
        self._power = solution.problem.transform.power if self._metric.name == "sqeuclidean" else 1
        self._n_features_out = len(solution.centres)
        self.labels_ = solution.labels.copy()
        self.inertia_ = solution.cost
        if solution.problem.limits:
            self.loads_, self.outlier_indices_ = solution.loads, solution.outliers
        else:
            for stale in ("loads_", "outlier_indices_"):
                self.__dict__.pop(stale, None)

    def _new_rows(self, X: Any) -> Any:
        check_is_fitted(self)
        self._metric.admit(rows := self._rows(X, reset=False))
        return rows

    def predict(self, X: Any) -> np.ndarray:
        """The nearest centre of each row, whatever the limits; -1 for one that is empty or that no centre reaches."""
        rows = self._new_rows(X)
        return self._metric.nearest(rows, self._centre_values)[0]

    def transform(self, X: Any) -> np.ndarray:
        """The distance from each row to each centre."""
        rows = self._new_rows(X)
        return self._metric.pairwise(rows, self._centre_values) ** (1 / self._power)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The cost, negated so that higher is better. Leaving a row out of reach costs more than serving all others."""
        rows = self._new_rows(X)
        labels, costs = self._metric.nearest(rows, self._centre_values)
        weights = validation.as_weights(sample_weight, len(costs))
        cost = float(np.sum(weights * np.where(labels >= 0, costs, 0.0)))
        if stranded := weights[np.isinf(costs)].sum():
            cost += stranded * penalty_for(weights) * (np.max(rows, where=np.isfinite(rows), initial=0.0) or 1.0)
        return -float(cost)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _print_best(outcome: Outcome, run: Run[Any]) -> None:
    if outcome is Outcome.BEST:
        print(f"Iteration {run.iteration}, {run.seconds:.3f} s: objective {run.best.value:.8g}")


def _at_least_zero(name: str, value: Any, kind: type) -> Any:
    if not (isinstance(value, kind) and value >= 0):  # type: ignore[operator]
        raise InputError(
            f"{name} is {value!r}, but it must be None or a {'whole ' * (kind is numbers.Integral)}number from 0 up."
        )
    return value


def _history(run: Run[Solution], final: Solution, offset: float) -> np.ndarray:
    """The run's history, timed from the call of `fit`, and scaled so that it ends on the exact value."""
    history = np.array(run.history, HISTORY)
    history["seconds"] += offset
    if 0 < run.best.value < np.inf:
        history["cost"] = history["cost"] / run.best.value * run.objective.exact(final, run)
    return history


class VNSKMedoids(_Estimator):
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
        return rows if reset else validation.as_rows(rows, matrix=metric.values == "costs")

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


class VNSKMeans(_Estimator):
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
        return rows if reset else validation.as_complete_rows(rows)

    def _problem(self, X: Any, weights: Any, **limits: Any) -> Means:
        return Means(X, self.n_clusters, weights=weights, metric=self.metric, **limits)

    def _final(self, solution: Solution) -> Solution:
        """Centres have the precision of the rows, and the labels and the cost are those of the rounded centres."""
        problem, rounded = solution.problem, solution.centres.astype(solution.problem.space.clients.dtype)
        return solution if problem.limits or np.array_equal(rounded, solution.centres) else problem.solution(rounded)

    def _keep(self, solution: Solution) -> None:
        super()._keep(solution)
        self.cluster_centers_ = solution.centres.astype(solution.problem.space.clients.dtype)
