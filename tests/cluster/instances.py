"""Small random problems of every kind, each with its costs worked out in the obvious way."""

from typing import NamedTuple

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances

from vnsframe import Run
from vnsframe_cluster import Means, Medoids, SumOfDistances

VECTOR_METRICS = ("euclidean", "sqeuclidean", "manhattan", "chebyshev", "cosine", "haversine")
METRICS = (*VECTOR_METRICS, "canberra", "precomputed", "function")


class Instance(NamedTuple):
    problem: Medoids
    costs: np.ndarray
    weights: np.ndarray
    rng: np.random.Generator

    def cost(self, centres):
        return float(self.weights @ self.costs[:, centres].min(axis=1))

    def start(self):
        others = np.setdiff1d(np.arange(self.costs.shape[1]), self.problem.fixed)
        drawn = self.rng.choice(others, self.problem.n_clusters - self.problem.n_fixed, replace=False)
        return self.problem.solution([*self.problem.fixed, *drawn])

    def best_swap(self, centres):
        """The lowest cost that one swap leads to, or the present one."""
        slots = range(self.problem.n_fixed, len(centres))
        rest = [self.costs[:, np.delete(centres, slot)].min(axis=1, initial=np.inf) for slot in slots]
        return min([self.cost(centres), *((self.weights @ np.minimum(self.costs, r[:, None])).min() for r in rest)])

    @property
    def rounding(self):
        """How far single-precision coordinates and costs can take a total."""
        return 1e-6 * self.weights.sum() * self.costs.max() + 1e-12


def new_run(problem, objective=None, seed=0):
    return Run(problem, objective or SumOfDistances(), np.random.default_rng(seed))


def draw_rows(draw, rng, count, axes):
    shape = draw(st.sampled_from(["blobs", "grid", "heavy tails"]))
    if shape == "grid":
        return rng.integers(1, 5, (count, axes)).astype(float)
    if shape == "heavy tails":
        return rng.lognormal(0, 1.5, (count, axes))
    return rng.normal(size=(count, axes)) + rng.normal(0, 5, (4, axes))[rng.integers(4, size=count)]


def draw_weights(draw, rng, count):
    return np.append(rng.integers(0, 4, count - 1), 1.5) if draw(st.booleans()) else np.ones(count)


@st.composite
def instances(draw, metrics=METRICS, separate_sites=True):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    metric = draw(st.sampled_from(metrics))
    count = draw(st.sampled_from([1, 2, 7, 33, 70] if metric == "function" else [1, 2, 7, 33, 70, 200]))
    axes = 2 if metric == "haversine" else draw(st.sampled_from([1, 2, 5, 40]))
    separate = separate_sites and draw(st.booleans())
    rows = draw_rows(draw, rng, count + separate * draw(st.integers(1, 80)), axes)
    rows = np.clip(rows * 6, -90, 90) if metric == "haversine" else rows
    clients, sites = rows[:count], rows[count:] if separate else rows
    k = draw(st.integers(1, min(len(sites), draw(st.sampled_from([3, 8, 40])))))
    weights = draw_weights(draw, rng, count)
    options = {"weights": weights, "fixed": rng.choice(len(sites), draw(st.integers(0, min(k, 2))), replace=False)}

    if metric == "precomputed":
        costs = cdist(clients, sites) * rng.uniform(0.5, 2, (count, len(sites)))
        assume(costs.shape != (2, 2))  # By chance it may look like a similarity matrix, which is refused.
        return Instance(Medoids(costs, k, metric=metric, **options), costs, weights, rng)
    if metric == "haversine":
        costs = 6371.0088 * haversine_distances(np.radians(clients), np.radians(sites))
    else:
        costs = cdist(clients, sites, {"manhattan": "cityblock", "function": "cityblock"}.get(metric, metric))
    metric = (lambda a, b: np.abs(a - b).sum()) if metric == "function" else metric
    return Instance(
        Medoids(clients, k, metric=metric, sites=sites if separate else None, **options), costs, weights, rng
    )


@st.composite
def means_problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    count = draw(st.sampled_from([1, 2, 7, 33, 200]))
    rows = draw_rows(draw, rng, count, draw(st.sampled_from([1, 2, 5, 40])))
    return Means(rows, draw(st.integers(1, min(count, 40))), weights=draw_weights(draw, rng, count))
