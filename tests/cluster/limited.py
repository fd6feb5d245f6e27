"""Small instances under limits, and their optima by SciPy's `milp`."""

from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.spatial.distance import cdist

from vnsframe_cluster import Medoids


class Case(NamedTuple):
    costs: np.ndarray
    k: int
    weights: np.ndarray
    demand: np.ndarray | None
    least: float
    capacity: np.ndarray
    outliers: int
    fixed: tuple

    @property
    def sizes(self):
        return np.ones(len(self.costs)) if self.demand is None else self.demand

    def problem(self, kind=Medoids):
        limits = {"demand": self.demand, "size_min": self.least, "capacity": self.capacity, "outliers": self.outliers}
        return kind(self.costs, self.k, metric="precomputed", weights=self.weights, fixed=self.fixed, **limits)

    def cost_of(self, solution):
        """Recomputed from its labels, which must keep every limit."""
        labels, centres = solution.labels, solution.centres
        rows = np.flatnonzero(labels >= 0)
        loads = np.bincount(labels[rows], self.sizes[rows], self.k)
        assert len(labels) - len(rows) == self.outliers
        assert len(set(centres)) == self.k and set(self.fixed) <= set(centres)
        assert (self.least - 1e-9 <= loads).all() and (loads <= self.capacity[centres] + 1e-9).all()
        return self.weights[rows] @ self.costs[rows, centres[labels[rows]]]

    def optimum(self, opened=None, charges=0.0):
        """None if there is no solution. The variables are each pair of a client and a site, and then each site."""
        (n, m), eye = self.costs.shape, np.eye(self.costs.shape[1])
        loads, reachable = np.kron(self.sizes, eye), np.isfinite(self.costs)
        sites = np.append(np.zeros(n * m), np.ones(m))
        rules = [
            LinearConstraint(np.hstack([np.kron(np.eye(n), np.ones(m)), np.zeros((n, m))]), 0, 1),
            LinearConstraint(1 - sites, n - self.outliers, n - self.outliers),
            LinearConstraint(sites, self.k, self.k),
            LinearConstraint(np.hstack([np.eye(n * m), -np.tile(eye, (n, 1))]), -np.inf, 0),
            LinearConstraint(np.hstack([loads, -eye * self.capacity]), -np.inf, 0),
            LinearConstraint(np.hstack([loads, -eye * self.least]), 0, np.inf),
        ]
        must = np.append(np.zeros(n * m), np.isin(range(m), self.fixed if opened is None else opened))
        prices = np.append(np.where(reachable, self.costs, 0) * self.weights[:, None], np.zeros(m) + charges)
        bounds = Bounds(must, np.append(reachable, np.ones(m)))
        return milp(prices, constraints=rules, integrality=1, bounds=bounds, options={"mip_rel_gap": 0}).fun


@st.composite
def cases(draw, demands=(False, True), most_clusters=4, most_rows=12):
    rng, k = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(1, most_clusters))
    n, outliers = draw(st.integers(k + 2, max(most_rows, k + 2))), draw(st.sampled_from([0, 0, 1, 2]))
    points = rng.integers(0, 30, (n, 2)) ** draw(st.integers(1, 2))
    costs = cdist(points, points if draw(st.booleans()) else rng.integers(0, 30, (k + 3, 2)))
    demand = (
        rng.integers(0, 10, n) * draw(st.sampled_from([1, 0.1])) + np.eye(n)[0]
        if draw(st.sampled_from(demands))
        else None
    )
    mean, m = (n - outliers if demand is None else demand.sum()) / k, costs.shape[1]
    capacity = (
        mean
        * draw(st.sampled_from([1.05, 1.2, 1.6]))
        * (rng.uniform(0.6, 1.4, m) if draw(st.booleans()) else np.ones(m))
    )
    weights = rng.integers(0, 5, n) + np.eye(n)[0] if draw(st.booleans()) else np.ones(n)
    fixed = tuple(rng.choice(m, draw(st.integers(0, min(k, 2))), replace=False).tolist())
    return Case(costs, k, weights, demand, mean * draw(st.sampled_from([0, 0, 0.5, 0.85])), capacity, outliers, fixed)
