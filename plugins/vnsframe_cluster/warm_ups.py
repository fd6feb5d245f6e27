"""Small searches that between them call every kernel with every type of array, for `vnsframe compile`."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from scipy.sparse import random_array

from vnsframe import Iterations, load_search
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.proof import lower_bound
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.space import WIDE, Space
from vnsframe_cluster.problems import Means, Medoids


def medoids() -> None:
    for rows in _in_both_precisions(300, 2):
        solution = _solve(Medoids(rows, 5))
        lower_bound(solution)
        _solve(Medoids(rows, 5), "paper-hcvns.yaml")
        _solve(Medoids(rows[:10], 2))
        draft = solution.edit()
        draft.cluster_changes(0, sites := draft.closed(np.arange(10)))
        draft.gains(sites)
        draft.sample(20, np.random.default_rng(0))
        draft.open(sites[0])
        draft.close(0)
    for rows in (*_in_both_precisions(20_000, 30), *_in_both_precisions(3000, 200)):
        _solve(Medoids(rows, 20)).edit().gains(np.arange(1000))


def means() -> None:
    for rows in _in_both_precisions(300, 2):
        _solve(Means(rows, 5))


def embeddings_and_very_many_rows() -> None:
    for rows in _in_both_precisions(300, WIDE):
        for typed in (rows, rows.astype(np.float32)):
            _solve(Means(typed, 5))
            _solve(Means(typed, 5, metric="cosine"))
            space = Medoids(typed, 5).space
            _solve(Medoids(_Streamed(*attrs.astuple(space, recurse=False)), 5))


def other_metrics() -> None:
    for rows in _in_both_precisions(300, 3):
        rows[0, 1] = np.nan
        _solve(Medoids(rows, 5))
    costs = np.random.default_rng(0).random((60, 60))
    for typed in (costs, costs.astype(np.float32)):
        for matrix in (typed, typed.T, typed[::2, ::2]):
            _solve(Medoids(matrix, 5, metric="precomputed"))
    _solve(Medoids(costs, 5, metric="dtw"))
    _solve(Medoids(random_array((1000, 20_000), density=0.001, random_state=0), 5, metric="cosine"))


def limits_and_covering() -> None:
    rng = np.random.default_rng(0)
    rows, demand = rng.random((200, 2)), rng.integers(1, 30, 200)
    _solve(Means(rows, 5, balanced=True, demand=demand), "limited-kmeans.yaml")
    _solve(Medoids(rows, 5, balanced=True, demand=demand, metric="canberra"), "limited-kmedoids.yaml")
    costs = rng.random((200, 200))
    _solve(Medoids(np.where(costs < 0.1, costs, np.inf), 5, metric="precomputed"))


WARM_UPS = medoids, means, embeddings_and_very_many_rows, other_metrics, limits_and_covering


class _Streamed(Space):
    """A few rows that are searched as many millions are."""

    is_streamed = True


def _in_both_precisions(count: int, columns: int) -> Iterator[np.ndarray]:
    """Rows for which the kernels take float32, and rows in two groups so far apart that they take float64."""
    rows = np.random.default_rng(0).random((count, columns))
    yield rows.copy()
    rows[::2, 0] += 1e7
    yield rows


def _solve(problem: Clustering, recipe: str | None = None) -> Solution:
    usual = "kmeans.yaml" if isinstance(problem, Means) else "kmedoids.yaml"
    search: Any = attrs.evolve(load_search(recipe or usual, type(problem)), stop=[Iterations(8)])
    solution = search.run(problem, seed=0).solution
    problem.measures(solution)
    return solution
