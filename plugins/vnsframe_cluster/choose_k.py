"""Choosing the number of clusters by the Calinski–Harabasz score."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from vnsframe import VNS, Recipe, Result, Run, Seconds
from vnsframe_cluster.components.objectives import SumOfDistances
from vnsframe_cluster.components.pacing import Converged
from vnsframe_cluster.components.searchers import KMeans
from vnsframe_cluster.components.settle import Settle
from vnsframe_cluster.components.starts import Given
from vnsframe_cluster.model import measures
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.solutions import Solution

SAMPLE = 500
ROUGH = Converged(gain=0.02, window=4, per_centre=0.25, sampled=True)
"""What stands in for `converged` while values of k are compared. Each starts near its optimum, so little is lost."""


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
    start, best, cancelled = None, None, False
    try:
        for k in ks:
            attempt = _variant(recipe, k, start, 0.5 / len(ks), rough=True)
            result = run(attempt)
            start, cancelled = result.solution, result.cancelled
            trials.insert(0, _trial(start, spread))
            if max(trials, key=_merit).k == k:
                best = Choice(attempt, result, trials)
            if cancelled:
                break
    except KeyboardInterrupt:  # Ctrl-C between two runs.
        if best is None:
            raise
        cancelled = True
    assert best is not None
    if cancelled:
        return best._replace(result=attrs.evolve(best.result, cancelled=True))

    k = len(best.result.solution.centres)
    final = _variant(recipe, k, best.result.solution, 0.5, rough=False)
    result = run(final)
    return Choice(final, result, [_trial(result.solution, spread) if own.k == k else own for own in trials])


def _variant(recipe: Recipe, k: int, start: Solution | None, share: float, *, rough: bool) -> Recipe:
    """The recipe at this k, with a share of its time."""
    search = _roughly(recipe.search) if rough else recipe.search
    stop = [Seconds(rule.limit * share) if isinstance(rule, Seconds) else rule for rule in search.stop]
    initial = recipe.search.initial if start is None else Given(centres=start.centres.tolist())
    problem: Any = recipe.problem
    return Recipe(problem.with_clusters(k), attrs.evolve(search, initial=initial, stop=stop), recipe.seed)


def _roughly(search: VNS[Solution]) -> VNS[Solution]:
    """The search with little patience, in its opening too."""
    steps: Any = search.opening
    opening = [attrs.evolve(step, each=_roughly(step.each)) if hasattr(step, "each") else step for step in steps]
    return attrs.evolve(search, opening=opening, stop=[ROUGH if isinstance(r, Converged) else r for r in search.stop])


def _merit(trial: Trial) -> tuple[float, ...]:
    """Reach every client first. Of equal scores the smaller k wins."""
    return -trial.unreached, -math.inf if math.isnan(trial.calinski_harabasz) else trial.calinski_harabasz, -trial.k


def _overall_distances(problem: Clustering) -> np.ndarray:
    """From each client to the one best centre, whichever sites are fixed."""
    space, single = problem.space, problem.with_space(problem.space, 1, () if problem.fixed else None)
    # The best of a sample of sites for a sample of clients, which a descent then refines.
    rng, sites = np.random.default_rng(0), space.candidates
    clients = rng.choice(len(space.weights), SAMPLE, p=space.weights / space.weights.sum())
    sites = rng.choice(sites, min(SAMPLE, len(sites)), replace=False)
    start = sites[_capped(space.metric.pairwise(space.clients[clients], space.sites[sites])).sum(axis=0).argmin()]
    descent = KMeans() if problem.transform.power == 2 else Settle()
    run = Run(single, SumOfDistances(), rng)
    return _capped(descent.search(single.solution_at(np.array([start])), None, 1, run).distances)


def _power_for_squares(problem: Clustering) -> int:
    """1 where the distances are squares already."""
    squared = getattr(problem.space.metric, "norm", None) == "sqeuclidean"
    return problem.transform.power if squared else 2


def _capped(costs: np.ndarray) -> np.ndarray:
    """A client out of reach counts as being as far as the farthest within it."""
    return np.minimum(costs, np.max(costs, where=np.isfinite(costs), initial=0.0))


def _trial(solution: Solution, overall: np.ndarray) -> Trial:
    problem, k = solution.problem, len(solution.centres)
    weights, served = problem.space.weights, solution.labels >= 0
    power = _power_for_squares(problem)
    within, total = solution.total(power), float(np.sum(weights * overall**power, where=served))
    n = np.count_nonzero(weights[served])
    score = math.nan
    if 1 < k < n:
        score = (total - within) / (k - 1) / (within / (n - k)) if within else math.inf
    qc = Clustering.measures(problem, solution).get("Q(C)", math.nan)
    return Trial(k, solution.cost, qc, measures.medoid_silhouette(solution), score, len(solution.unreached))
