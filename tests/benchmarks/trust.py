"""Measure the proven gap and the verdict on structure, and print the tables of docs/trust.md."""

import argparse
import itertools
import time
from pathlib import Path

import attrs
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from tests.pages import DOCS, fill, processor
from vnsframe import Iterations, Recipe, Seconds, load_search
from vnsframe.experiments.results.tables import to_markdown
from vnsframe_cluster import Means, Medoids, assess, proven_gap
from vnsframe_cluster.choose_k import choose_k
from vnsframe_cluster.model.proof import BRIEF, FEWEST_STEPS, LONGEST, counted_seconds

from . import labelled, populations
from .data import Data

METRICS = ("means", "euclidean", "manhattan", "chebyshev", "cosine", "correlation", "gower", "canberra", "precomputed")


def solved(problem, seed=0, **changes):
    search = attrs.evolve(load_search(f"k{problem.name}.yaml", type(problem)), **changes)
    return search.run(problem, seed=seed, threads=2)


def timed(function, *arguments):
    began = time.perf_counter()
    return function(*arguments), time.perf_counter() - began


def or_library(data):
    """The bound from the default search's solution, and how soon a search with ten seconds ends."""
    found = []
    for (name, k, value), seed in itertools.product(data.optima("pmedian_graph"), range(3)):
        problem = Medoids(data.rows(name), k, metric="precomputed")
        gap, seconds = timed(proven_gap, solved(problem, seed).solution)
        assert gap.bound <= float(value), "The bound is above a proven optimum."
        found.append((1 - gap.bound / float(value), seconds))
    gaps, seconds = np.array(found).T.reshape(2, -1, 3)
    yield {
        "Instances": len(gaps),
        "Bound equals the optimum": f"{np.sum(np.median(gaps, axis=1) == 0)} ({np.sum(gaps == 0)} of {gaps.size} runs)",
        "Mean shortfall, %": f"{100 * gaps.mean():.2f}",
        "Worst, %": f"{100 * gaps.max():.2f}",
        "Median, s": f"{np.median(seconds):.2f}",
        "Longest, s": f"{seconds.max():.2f}",
    }


def early_stops(data, budget=1):
    problems = [(Medoids(data.rows(name), k, metric="precomputed"), v) for name, k, v in data.optima("pmedian_graph")]
    results = [(solved(problem, stop=Seconds(budget)), float(value)) for problem, value in problems]
    early = [result.seconds for result, _ in results if result.seconds < budget]
    assert all(result.objective == value for result, value in results if result.seconds < budget)
    yield {
        "Budget": f"{budget} s",
        "Optimal": f"{sum(result.objective == value for result, value in results)} of {len(results)}",
        "Ended by a proof": len(early),
        "Their median time, s": f"{np.median(early):.2f}",
    }


def other_gaps(data):
    cases = [("iris", 3), ("pcb3038", 10), ("pcb3038", 100), ("page_blocks", 5), ("a3", 50), ("pendigits", 10)]
    for name, k in [*cases, ("usa13509", 30), ("letter", 26)]:
        problem = Medoids(data.rows(name), k)
        brief = counted_seconds(problem, FEWEST_STEPS) <= BRIEF
        gap, seconds = timed(proven_gap, solved(problem).solution, None, BRIEF if brief else LONGEST)
        yield {
            "Data": "{} ({:,} × {})".format(data.title(name), *problem.space.clients.shape),
            "k": k,
            "Shown unasked": "yes" if brief else "no",
            "The default's result is": gap.wording.removesuffix(" the best possible"),
            "Seconds": f"{seconds:.2f}",
        }


def under(metric, rows, k):
    if metric == "means":
        return Means(rows, k)
    return Medoids(cdist(rows, rows) if metric == "precomputed" else rows, k, metric=metric)


def shapes(rng, metric, count):
    """Rows, columns and k. Angles and correlations need a few columns to differ in."""
    for _ in range(count):
        columns = rng.choice([1, 2, 3, 5, 10, 40, 200][3 * (metric == "correlation") + (metric == "cosine") :])
        yield int(rng.choice([60, 150, 400, 1000, 3000])), int(columns), int(rng.choice([2, 3, 4, 6, 10]))


def verdicts(data, count=12, seed=7):
    """One k is given. For groups it is the true one."""
    rng = np.random.default_rng(seed)
    for metric in METRICS:
        right = {"Uniform noise": [], "Gaussian noise": [], "Groups": []}
        for n_rows, columns, k in shapes(rng, metric, count):
            apart = 7 + np.sqrt(columns)
            drawn = (
                rng.random((n_rows, columns)),
                rng.normal(size=(n_rows, columns)),
                labelled.blobs(rng, k, columns, apart, n_rows // k)[0].to_numpy(),
            )
            for (kind, flags), rows in zip(right.items(), drawn, strict=True):
                headline = assess(solved(under(metric, rows, k), stop=Iterations(40)).solution).headline
                flags.append(headline == ("clear groups" if kind == "Groups" else "no clear groups"))
        yield {"Metric": metric} | {kind: f"{sum(flags)} of {len(flags)}" for kind, flags in right.items()}


def posed(population, k, turn):
    """Means and medoids take turns. Categories need Gower's distance."""
    if population.categorical is not None:
        return Medoids(population.rows, k, metric="gower", categorical=population.categorical)
    return (Means, Medoids)[turn % 2](population.rows, k)


def verdict_of_range(problem):
    search = attrs.evolve(load_search(f"k{problem.name}.yaml", type(problem)), stop=Iterations(10))
    choice = choose_k(Recipe(problem, search, 0), range(2, 13))
    return assess(choice.result.solution, choice.verdict).headline


def shapes_of_data(data, count=12, seed=11):
    """Right verdicts at one k, which for groups is the true one, and when k is chosen from 2 to 12."""
    rng = np.random.default_rng(seed)
    lots = [
        ("One mass", "no clear groups", populations.MASSES | populations.OTHER_MASSES),
        ("Groups", "clear groups", populations.GROUPS | populations.OTHER_GROUPS),
    ]
    for lot, right, kinds in lots:
        for name, make in kinds.items():
            problems = [posed(*populations.draw(rng, make, lot == "Groups"), turn) for turn in range(count)]
            at_one_k = [assess(solved(problem, stop=Iterations(10)).solution).headline for problem in problems]
            of_range = [verdict_of_range(problem) for problem in problems[: count // 2]]
            yield {
                "Data": f"{lot}: {name}",
                "Right at one k": f"{at_one_k.count(right)} of {len(at_one_k)}",
                "Right with a range": f"{of_range.count(right)} of {len(of_range)}",
            }


def large(data, n_rows=1_000_000):
    def everything(solution):
        found = assess(solution)
        return found.headline, found.marks, proven_gap(solution)

    rng = np.random.default_rng(0)
    for columns, k, apart in [(8, 10, 8), (8, 10, 0), (16, 100, 8), (2, 500, 8), (2, 500, 0)]:
        rows = labelled.groups(rng, apart * labelled.scattered(rng, k, columns, 1), n_rows // k)[0]
        row = {"Data": f"{n_rows:,} × {columns}, {'groups' if apart else 'noise'}", "k": k}
        for kind in (Means, Medoids):
            everything(solved(kind(rows[::500], 3)).solution)  # The kernels are loaded.
            (solution := solved(kind(rows, k), stop=Seconds(2)).solution).cost  # noqa: B018
            (headline, *_), seconds = timed(everything, solution)
            row[kind.name.title()] = f"{seconds:.2f} s: {headline}"
        yield row


SECTIONS = {
    "or-library": or_library,
    "early-stops": early_stops,
    "other-gaps": other_gaps,
    "verdicts": verdicts,
    "shapes": shapes_of_data,
    "large": large,
}


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks.trust", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--page", action="store_true", help="put the tables on docs/trust.md")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")

    print(processor())
    for name in options.only:
        table = to_markdown(pd.DataFrame(SECTIONS[name](Data(options.data))))
        print(f"\n## {name}\n\n{table}", flush=True)
        if options.page:
            fill(DOCS / "trust.md", {name: table})


if __name__ == "__main__":
    main()
