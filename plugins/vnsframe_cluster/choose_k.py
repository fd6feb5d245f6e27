"""Choosing the number of clusters by the Calinski–Harabasz score."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from vnsframe import Recipe, Result, Seconds, load_search
from vnsframe_cluster import measures
from vnsframe_cluster.components.starts import Given
from vnsframe_cluster.components.stopping import Converged
from vnsframe_cluster.problems import Clustering, Medoids
from vnsframe_cluster.solutions import Solution

ROUGH_GAIN = 0.02
"""While values of k are compared, `converged` asks for at least this gain: finer work does not change their order."""


class Trial(NamedTuple):
    """The measures of one k. Those that are undefined for it are NaN."""

    k: int
    cost: float
    qc: float
    silhouette: float
    calinski_harabasz: float
    unreached: int


class Choice(NamedTuple):
    """The run at the chosen k, whose recipe repeats it, and the trials of all k in rising order."""

    recipe: Recipe
    result: Result[Any]
    trials: list[Trial]


def choose_k(recipe: Recipe, ks: Sequence[int], run: Callable[[Recipe], Result[Any]] = Recipe.run) -> Choice:
    """Solve each k roughly, from the solution of the next larger one, and then the best k in full.

    A time limit covers the whole choice: half goes to the trials, and half to the last run.
    """
    problem, ks = recipe.problem, sorted(set(ks), reverse=True)
    assert isinstance(problem, Clustering)
    for k in (ks[0], ks[-1]):
        problem.with_clusters(k).prepare()
    spread = _overall_distances(problem)

    trials: list[Trial] = []
    start = None
    for k in ks:
        attempt = _variant(recipe, k, start, 0.5 / len(ks), ROUGH_GAIN)
        result = run(attempt)
        start = result.solution
        trials.append(_trial(start, spread))
        if max(trials, key=_merit).k == k:
            best = attempt, result
        if result.cancelled:
            return Choice(best[0], attrs.evolve(best[1], cancelled=True), trials[::-1])

    k = max(trials, key=_merit).k
    final = _variant(recipe, k, best[1].solution, 0.5, 0.0)
    result = run(final)
    return Choice(final, result, [_trial(result.solution, spread) if own.k == k else own for own in trials[::-1]])


def _variant(recipe: Recipe, k: int, start: Solution | None, share: float, gain: float) -> Recipe:
    """The recipe at this k, with a share of its time and no finer convergence than `gain`."""
    stop = [
        Seconds(rule.limit * share)
        if isinstance(rule, Seconds)
        else attrs.evolve(rule, gain=max(rule.gain, gain))
        if isinstance(rule, Converged)
        else rule
        for rule in recipe.search.stop
    ]
    initial = recipe.search.initial if start is None else Given(centres=start.centres.tolist())
    problem: Any = recipe.problem
    return Recipe(problem.with_clusters(k), attrs.evolve(recipe.search, initial=initial, stop=stop), recipe.seed)


def _merit(trial: Trial) -> tuple[float, ...]:
    """Reach every client first. Of equal scores the smaller k wins."""
    return -trial.unreached, -math.inf if math.isnan(trial.calinski_harabasz) else trial.calinski_harabasz, -trial.k


def _overall_distances(problem: Clustering) -> np.ndarray:
    """From each client to the one best centre, whichever sites are fixed."""
    space = problem.space
    if not isinstance(problem, Medoids):
        return problem.with_clusters(1).solution(np.average(space.clients, 0, space.weights)[None]).distances
    search = attrs.evolve(load_search("kmedoids.yaml", Medoids), stop=Converged(ROUGH_GAIN))
    single = Medoids(space, 1) if problem.fixed else problem.with_clusters(1)
    distances = search.run(single, seed=0).solution.distances
    # A client that no single site reaches is as far as the farthest that one does.
    return np.minimum(distances, np.max(distances, where=np.isfinite(distances), initial=0.0))


def _trial(solution: Solution, overall: np.ndarray) -> Trial:
    problem, k = solution.problem, len(solution.centres)
    weights, served = problem.space.weights, solution.labels >= 0
    power = 1 if getattr(problem, "metric", None) in ("sqeuclidean", "cosine") else 2  # These are squares already.
    within, total = solution.total(power), float(np.sum(weights * overall**power, where=served))
    n = np.count_nonzero(weights[served])
    score = math.nan
    if 1 < k < n:
        score = (total - within) / (k - 1) / (within / (n - k)) if within else math.inf
    qc = measures.summary(solution).get("Q(C)", math.nan)
    return Trial(k, solution.cost, qc, measures.medoid_silhouette(solution), score, len(solution.unreached))
