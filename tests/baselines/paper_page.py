"""Run the paper's comparison and the sweeps of KN and P, and put their figures and tables on docs/paper.md.

    python -m tests.baselines.paper_page FOLDER_OF_UCI_FILES FOLDER_FOR_THE_RUNS

It resumes from the runs in that folder. The verdicts on the page are prose: read them against the new tables.
"""

import shutil
import sys
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from tests.baselines.sweep_figure import sweep_figure
from tests.pages import DOCS, fill, processor
from vnsframe import load_recipe, usable_cores
from vnsframe.experiments import compare, load_experiment
from vnsframe.experiments.results.statistics import growth
from vnsframe.experiments.results.tables import to_markdown
from vnsframe.output import image, to_json
from vnsframe_cluster import Medoids

UCI = {"breast_cancer_original.csv": 2, "vowel.csv": 11, "pendigits.csv.gz": 10}
BASELINE = "K-means"
READINGS = {"HC_VNS": "paper-hcvns.yaml", "HC_VNS literal": "paper-hcvns-literal.yaml"}
SWEPT = {"data": "blobs-4000", "n_clusters": 15}
KN_GRID = {
    "neighbourhood.scope": ["data", "neighbours"],
    "local_search": ["clarans", "pam", "kmedoids", "kmeans"],
    "neighbourhood.share": [0.0625, 0.125, 0.25, 0.5, 1, 1.5, 2, 3, 4],
}
P_GRID = {"stop.iterations": [5, 10, 20, 40, 80]}
SMALL_KN = {"recipe": READINGS["HC_VNS literal"], "local_search": "kmeans", "neighbourhood.size": 10}


def blobs(n_rows):
    return {f"blobs-{n_rows}": {"data": f"blobs-{n_rows}", "n_clusters": 15}}


def finished(experiment, out):
    comparison = compare(experiment, out=out)
    if len(comparison.failures):
        sys.exit(comparison.failures.to_string())
    return comparison


def by_quality(recipes, instances, seeds, out):
    return finished({"recipes": recipes, "instances": instances, "seeds": seeds, "measure": "Q(C)"}, out).runs


def by_method(comparison, cell, instances):
    """A table with a row for each method and a column for each instance."""
    methods = [recipe.name for recipe in comparison.experiment.recipes]
    rows = [[method, *(cell(instance, method) for instance in instances)] for method in methods]
    return to_markdown(pd.DataFrame(rows, columns=["Method", *instances]))


def quality_tables(comparison):
    _, time, real = comparison.experiment.charts
    ends = [time.instances[0], time.instances[-1]]
    better = comparison.tests.query("recipe == @BASELINE").set_index(["instance", "other"])["better"]
    summary = comparison.summary.set_index(["instance", "recipe"])
    means, distances = summary["mean"], summary["sum of distances"]

    def quality(instance, method):
        return f"{means[instance, method]:.4f}" + {method: " ↓", BASELINE: " ↑"}.get(better.get((instance, method)), "")

    def distance(instance, method):
        return f"{distances[instance, method] / distances[instance, BASELINE]:.2f}"

    return {
        "quality": by_method(comparison, quality, [*ends, *real.instances]),
        "distances": by_method(comparison, distance, [*ends, *real.instances]),
    }


def matrix_seconds(instance):
    """All N² distances by SciPy, a block at a time, so that memory does not count against it."""
    rows = Medoids(instance, 15).space.clients
    blocks = np.array_split(rows, len(rows) // 100)
    return min(timeit.repeat(lambda: sum(cdist(block, rows).size for block in blocks), number=1, repeat=3))


def time_table(runs, chart):
    seconds = runs.pivot_table("seconds", "recipe", "instance", "median", sort=False)[list(chart.instances)]
    seconds.loc["the distance matrix alone"] = [matrix_seconds(instance) for instance in chart.instances]
    quality = runs[runs.instance == chart.instances[-1]].groupby("recipe")["Q(C)"].median().map("{:.4f}".format)
    table = {
        f"ms at N = {chart.sizes[0]:,.0f}": (1000 * seconds.iloc[:, 0]).round(1),
        f"ms at N = {chart.sizes[-1]:,.0f}": (1000 * seconds.iloc[:, -1]).round(1),
        "Power of N": seconds.apply(lambda row: growth(np.array(chart.sizes), row.to_numpy()), axis=1).round(2),
        "Power at the last doubling": np.log2(seconds.iloc[:, -1] / seconds.iloc[:, -2]).round(2),
        f"Median Q(C) at N = {chart.sizes[-1]:,.0f}": quality.reindex(seconds.index, fill_value=""),
    }
    return to_markdown(pd.DataFrame(table).rename_axis("Method").reset_index())


def iterations_table(out):
    recipes = {name: {"recipe": file, "grid": P_GRID} for name, file in READINGS.items()}
    runs = by_quality(recipes, blobs(1000) | {"digits": {"data": "digits", "n_clusters": 10}}, 20, out)
    runs["Method"] = [max(filter(recipe.startswith, READINGS), key=len) for recipe in runs.recipe]
    means = runs.pivot_table("Q(C)", ["instance", "Method"], "stop.iterations").map("{:.4f}".format)
    return to_markdown(means.add_prefix("P = ").rename_axis(["Data", "Method"]).reset_index())


def coverage():
    """How much of the swept data lies in the neighbourhood of each recipe's start and of its result."""
    shares = []
    for name, file in READINGS.items():
        recipe, found = load_recipe(file, problem=Medoids(**SWEPT)), []
        for seed in range(10):
            run = recipe.search.new_run(recipe.problem, seed=seed)
            best, [knn] = recipe.search.solve(run), recipe.search.neighbourhood
            found.append([len(knn.region(solution, 1, run).sites) for solution in (run.start.solution, best)])
        first, last = np.mean(found, axis=0) / len(best.labels)
        shares.append(
            f"The neighbourhood of {name} holds {first:.0%} of these rows at the start, and {last:.0%} at the end.\n"
        )
    return "".join(shares)


def main(data, out):
    added = [
        f"instances.{name.partition('.')[0]}={to_json({'data': data / name, 'n_clusters': k, 'label': 'label'})}"
        for name, k in UCI.items()
    ]
    comparison = finished(load_experiment("paper-comparison.yaml", added), out / "comparison")
    time = comparison.experiment.charts[1]
    sizes = {name: keys for size in time.sizes for name, keys in blobs(int(size)).items()}
    small = by_quality({"literal with K-means, KN = 10": SMALL_KN}, sizes, 20, out / "small-kn")
    swept = by_quality({"KN": {"recipe": READINGS["HC_VNS"], "grid": KN_GRID}}, {"swept": SWEPT}, 10, out / "kn")
    blocks = quality_tables(comparison) | {
        "machine": f"{comparison.headline} Measured on {processor()}, {usable_cores()} cores, one run at a time.\n",
        "iterations": iterations_table(out / "p"),
        "time": time_table(pd.concat([comparison.runs, small]), time),
        "coverage": coverage(),
    }

    for chart in comparison.experiment.charts:
        shutil.copyfile(out / "comparison" / f"{chart.name}.png", DOCS / "images" / f"paper-{chart.name}.png")
    baseline = comparison.runs[(comparison.runs.recipe == BASELINE) & (comparison.runs.instance == SWEPT["data"])]
    (DOCS / "images" / "paper-kn.png").write_bytes(image(sweep_figure(swept, baseline, SWEPT["data"]), "png"))
    fill(DOCS / "paper.md", blocks)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
