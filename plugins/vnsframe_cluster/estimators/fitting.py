"""What the estimators share. Each builds a problem, runs a recipe on it, and keeps the result."""

import functools
import numbers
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

HISTORY = np.dtype([("seconds", np.float64), ("iteration", np.int64), ("cost", np.float64)])

_load_bundled = functools.cache(load_search)


class Estimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator, ABC):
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
        as_metric("euclidean")  # This loads the plugins, once in a process, which a time limit should not pay for.
        began = clock()
        for name, given in loads.items():
            if isinstance(given, str | numbers.Number):
                raise InputError(f"`{name}` must be an array of numbers, not {given!r}.")
        limits = {name: getattr(self, name) for name in ("size_min", "size_max", "balanced", "outliers")}
        problem = self._problem(self._rows(X, reset=True), weights, **limits, **loads)
        problem.prepare()
        if self.bound:
            proof.check_size(problem)
        search = self._search(problem, clock() - began)
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(2**31)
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
        centres = self.init.toarray() if hasattr(self.init, "toarray") else np.asarray(self.init)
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
        number = "whole number" if kind is numbers.Integral else "number"
        raise InputError(f"{name} is {value!r}, but it must be None or a {number} from 0 up.")
    return value


def _history(run: Run[Solution], final: Solution, offset: float) -> np.ndarray:
    """The run's history, timed from the call of `fit`, and scaled so that it ends on the exact value."""
    history = np.array(run.history, HISTORY)
    history["seconds"] += offset
    if 0 < run.best.value < np.inf:
        history["cost"] = history["cost"] / run.best.value * run.objective.exact(final, run)
    return history
