"""The distance from proven optima. A run with a budget ends early once it has reached one."""

from decimal import Decimal

import attrs
import numpy as np
from scipy.spatial.distance import cdist

from vnsframe import Seconds, Target
from vnsframe.recipes.recipe import load_search
from vnsframe_cluster import Means, Medoids


def solve(problem, seconds, target, seed):
    search = load_search("kmeans.yaml" if isinstance(problem, Means) else "kmedoids.yaml", type(problem))
    search = attrs.evolve(search, stop=[Seconds(seconds), Target(target)]) if seconds else search
    return search.run(problem, seed=seed, threads=2)


def summary(title, budget, gaps, seconds):
    """`gaps` and `seconds` are [instance, seed], and a gap is 0 where the optimum was reached."""
    gaps = np.array(gaps)
    assert gaps.min() >= 0, "A result below a proven optimum means that the reading or the scoring is wrong."
    medians = np.median(gaps, axis=1)
    return {
        "Instances": f"{title} ({len(gaps)})",
        "Budget": f"{budget} s" if budget else "none",
        "Optimal runs": f"{np.sum(gaps == 0)} of {gaps.size}",
        "Mean gap, %": f"{100 * medians.mean():.4f}",
        "Worst median gap, %": f"{100 * medians.max():.4f}",
        "Worst run, %": f"{100 * gaps.max():.4f}",
        "Longest run, s": f"{np.max(seconds):.2f}",
    }


def or_library(data, seeds, budget=1):
    gaps, seconds = [], []
    for name, k, value in data.optima("pmedian_graph"):
        costs = data.rows(name)
        results = [solve(Medoids(costs, k, metric="precomputed"), budget, float(value), seed) for seed in seeds]
        gaps.append([costs[:, result.solution.centres].min(axis=1).sum() / float(value) - 1 for result in results])
        seconds.append([result.seconds for result in results])
    return [summary("OR-Library", budget, gaps, seconds)]


def sums_of_squares(data, seeds):
    gaps, seconds = [], []
    for name, k, printed in data.optima("mssc"):
        rows, value = data.rows(name), float(printed)
        margin = max(10.0 ** Decimal(printed).as_tuple().exponent, 1e-9 * value)
        results = [solve(Means(rows, k), 1, value + margin, seed) for seed in seeds]
        costs = [cdist(rows, result.solution.centres, "sqeuclidean").min(axis=1).sum() for result in results]
        gaps.append([0.0 if abs(cost - value) <= margin else cost / value - 1 for cost in costs])
        seconds.append([result.seconds for result in results])
    return [summary("k-means on iris, ruspini and gr666", 1, gaps, seconds)]


def tsplib(data, seeds):
    """The optima round each distance down. That matters in fl1400, which is solved on the rounded matrix."""
    gaps, seconds = {}, {}
    for name, k, value in data.optima("pmedian_euclid_floor"):
        if k > 1000:
            continue
        rows = data.rows(name)
        given = (
            (np.floor(cdist(rows, rows)), "precomputed", float(value)) if name == "fl1400" else (rows, "euclidean", 0)
        )
        results = [solve(Medoids(given[0], k, metric=given[1]), 10, given[2], seed) for seed in seeds]
        costs = [np.floor(cdist(rows, rows[result.solution.centres]).min(axis=1)).sum() for result in results]
        gaps.setdefault(name, []).append([cost / float(value) - 1 for cost in costs])
        seconds.setdefault(name, []).append([result.seconds for result in results])
    every = summary("All four TSPLIB sets", 10, np.vstack(list(gaps.values())), np.vstack(list(seconds.values())))
    return [*(summary(name, 10, gaps[name], seconds[name]) for name in gaps), every]
