"""Run the paper's comparison, and put its figures and tables on docs/paper.md.

    python -m tests.baselines.paper_page FOLDER_OF_UCI_FILES FOLDER_FOR_THE_RUNS

The verdicts on the page are prose: read them against the new tables.
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from tests.pages import DOCS, fill, processor
from vnsframe import usable_cores
from vnsframe.experiments import compare, load_experiment
from vnsframe.experiments.results.plotter import chart_table
from vnsframe.experiments.results.tables import to_markdown
from vnsframe.output.files import to_json

UCI = {"breast_cancer_original.csv": 2, "vowel.csv": 11, "pendigits.csv.gz": 10}
BASELINE = "K-means"


def by_instance(comparison, cell, instances):
    """A table with a row for each instance and a column for each method."""
    summary = comparison.summary.set_index(["instance", "recipe"])
    recipes = [recipe.name for recipe in comparison.experiment.recipes]
    rows = [[name, *(cell(summary.loc[name, recipe], name, recipe) for recipe in recipes)] for name in instances]
    return to_markdown(pd.DataFrame(rows, columns=["Data", *recipes]))


def blocks(comparison):
    """The text that goes between each pair of marks on the page."""
    _, time, real = comparison.experiment.charts
    everything = [time.instances[0], time.instances[-1], *real.instances]
    better = comparison.tests.query("recipe == @BASELINE").set_index(["instance", "other"])["better"]
    distances = comparison.summary.set_index(["instance", "recipe"])["sum of distances"]

    def quality(row, instance, recipe):
        return f"{row['mean']:.4f}" + {recipe: " ↓", BASELINE: " ↑"}.get(better.get((instance, recipe)), "")

    def distance(row, instance, _):
        return f"{row['sum of distances'] / distances[instance, BASELINE]:.3f}"

    seconds = chart_table(comparison, time)
    ends = seconds.iloc[:, [0, 1, -2, -1]].set_axis(["Method", "first", "last", "Power of N"], axis=1)
    ends["Power at the last doubling"] = np.log2(seconds.iloc[:, -2] / seconds.iloc[:, -3]).round(2)
    ends[["first", "last"]] = (1000 * ends[["first", "last"]]).round(1)
    titles = {"first": f"ms at N = {time.sizes[0]:,.0f}", "last": f"ms at N = {time.sizes[-1]:,.0f}"}
    return {
        "machine": f"{comparison.headline} Measured on {processor()}, {usable_cores()} cores, one run at a time.\n",
        "synthetic": by_instance(comparison, quality, time.instances),
        "time": to_markdown(ends.rename(columns=titles)),
        "real": by_instance(comparison, quality, real.instances),
        "spread": by_instance(comparison, lambda row, *_: f"{row['sd'] / row['mean']:.1%}", everything),
        "distances": by_instance(comparison, distance, everything),
    }


def main(data, out):
    added = [
        f"instances.{name.partition('.')[0]}={to_json({'data': data / name, 'n_clusters': k, 'label': 'label'})}"
        for name, k in UCI.items()
    ]
    comparison = compare(load_experiment("paper-comparison.yaml", added), out=out)
    if len(comparison.failures):
        sys.exit(comparison.failures.to_string())
    (DOCS / "images").mkdir(exist_ok=True)
    for chart in comparison.experiment.charts:
        shutil.copyfile(out / f"{chart.name}.png", DOCS / "images" / f"paper-{chart.name}.png")
    fill(DOCS / "paper.md", blocks(comparison))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
