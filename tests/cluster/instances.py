"""Small random problems of every kind, each with its costs worked out in the obvious way."""

from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import assume, strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances

from vnsframe import Run
from vnsframe_cluster import ClientSum, Means, Medoids, SumOfDistances, Transform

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
    count = draw(st.sampled_from([1, 2, 7, 33, 70] if metric == "function" else [1, 2, 7, 33, 70, 200, 1100]))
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
    count = draw(st.sampled_from([1, 2, 7, 33, 200, 1100]))
    rows = draw_rows(draw, rng, count, draw(st.sampled_from([1, 2, 5, 40])))
    return Means(rows, draw(st.integers(1, min(count, 40))), weights=draw_weights(draw, rng, count))


def assert_draft_holds(instance, draft):
    """Everything that a draft keeps up to date equals a recomputation from the plain matrix."""
    costs, centres = draft.transform(instance.costs), draft.centres
    own, scale = costs[:, centres], costs.max()
    ordered = np.sort(np.column_stack([own, np.full(len(own), np.inf)]), axis=1)
    close, rounding = {"atol": 3e-6 * scale + 1e-12, "rtol": 0}, 3e-6 * instance.weights.sum() * scale + 1e-12
    np.testing.assert_allclose(draft.nearest, ordered[:, 0], **close)
    np.testing.assert_allclose(draft.second, ordered[:, 1], **close)
    np.testing.assert_allclose(own[np.arange(len(own)), draft.labels], ordered[:, 0], **close)
    assert draft.cost == pytest.approx(instance.weights @ ordered[:, 0], abs=rounding)
    for slot, loss in enumerate(draft.losses):
        without = np.delete(own, slot, axis=1).min(axis=1, initial=np.inf)
        closable = slot >= instance.problem.n_fixed and len(centres) > 1
        assert loss == pytest.approx(instance.weights @ (without - ordered[:, 0]) if closable else np.inf, abs=rounding)


def summing(transform):
    return type("Summing", (ClientSum,), {"transform": transform})()


@st.composite
def transforms(draw, instance):
    """A threshold lies in the widest gap between the middle costs, so that rounding cannot put one across it."""
    costs = np.unique(np.append(instance.costs, [0.0, 1.0]))
    middle = costs[len(costs) // 4 : 2 + len(costs) // 2]
    edge = float(middle[np.diff(middle).argmax() :][:2].mean())
    return draw(
        st.sampled_from([Transform(), Transform(2), Transform(cap=edge), Transform(2, edge), Transform(threshold=edge)])
    )
