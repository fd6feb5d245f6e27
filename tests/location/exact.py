"""Small random instances of the location models, and their optima by slow and obvious means."""

import itertools

import numpy as np
from hypothesis import strategies as st
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.spatial.distance import cdist


@st.composite
def instances(draw, gaps=True):
    """A matrix of costs, and the keywords that give `locate` the same places in one of several ways."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    n_clients, n_sites = draw(st.integers(1, 24)), draw(st.integers(1, 9))
    kind = draw(st.sampled_from(["shared", "separate", "grid", "matrix", *["gaps"] * gaps]))
    clients, sites = (
        rng.integers(5, size=(n, 2)) + (kind != "grid") * rng.random((n, 2)) for n in (n_clients, n_sites)
    )
    if kind == "shared":
        costs, keys = cdist(sites, sites), {"clients": sites}
    elif kind in ("separate", "grid"):
        costs, keys = cdist(clients, sites, "cityblock"), {"clients": clients, "sites": sites, "metric": "manhattan"}
    else:
        costs = rng.integers(1, 40, (n_clients, n_sites)).astype(float)
        costs[rng.random(costs.shape) < 0.6 * (kind == "gaps")] = np.inf
        costs[0, 0] = 1.0
        keys = {"clients": costs, "metric": "precomputed"}
    weights = rng.integers(0, 9, len(costs)).astype(float) if draw(st.booleans()) else np.ones(len(costs))
    weights[0] += 1
    fixed = rng.permutation(n_sites)[: draw(st.integers(0, 2))].tolist()
    return costs, keys | {"weights": weights, "fixed": fixed}, rng


def subsets(n_sites, fixed, count=None):
    counts = range(1, n_sites + 1) if count is None else [count]
    every = itertools.chain.from_iterable(itertools.combinations(range(n_sites), size) for size in counts)
    return [list(sites) for sites in every if set(fixed) <= set(sites)]


def rank(model, costs, weights, sites, radius=None, charges=None):
    """The weight out of reach and then the objective, where less is better."""
    trips, weights = costs[:, sites].min(axis=1)[weights > 0], weights[weights > 0]
    if model == "max-cover":
        return 0, -weights[trips <= radius].sum()
    if model == "set-cover":
        return (trips > radius).sum(), len(sites)
    reached = np.isfinite(trips)
    if model == "centre":
        return weights[~reached].sum(), trips[reached].max(initial=0)
    return weights[~reached].sum(), trips[reached] @ weights[reached] + (0 if charges is None else charges[sites].sum())


def capacitated_optimum(costs, weights, demand, capacity, charges, fixed, count, least_load=0, outliers=0):
    """None if the clients do not fit."""
    n, m = costs.shape
    each_once = np.hstack([np.kron(np.eye(n), np.ones(m)), np.zeros((n, m))])
    loads = np.kron(demand, np.eye(m))
    opened = np.append(np.zeros(n * m), np.ones(m))
    rows = [
        LinearConstraint(each_once, int(not outliers), 1),
        LinearConstraint(1 - opened, n - outliers, n - outliers),
        LinearConstraint(np.hstack([loads, -np.diag(capacity)]), ub=0),
        LinearConstraint(np.hstack([loads, -least_load * np.eye(m)]), lb=0),
        LinearConstraint(opened, count or 1, count or m),
    ]
    least = np.append(np.zeros(n * m), np.isin(range(m), fixed))
    prices = np.append(costs * weights[:, None], charges)
    found = milp(prices, constraints=rows, integrality=1, bounds=Bounds(least, 1), options={"mip_rel_gap": 0})
    return found.fun if found.success else None


def fewest_sites(covers):
    ones = np.ones(covers.shape[1])
    return round(milp(ones, constraints=LinearConstraint(covers, 1), integrality=1, bounds=Bounds(0, 1)).fun)
