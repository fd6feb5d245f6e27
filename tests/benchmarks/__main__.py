"""Measure vnsframe beside its peers, and print the tables of docs/performance.md. It needs the `benchmark` extra."""

import argparse
import importlib.util
from pathlib import Path

import pandas as pd

from tests.pages import DOCS, fill, processor
from vnsframe.experiments.results.tables import to_markdown

from . import optima, plot, races, reporting, scale, slow_metrics
from .data import Data

RACES = {
    "embeddings": races.embeddings,
    "wide-medoids": races.wide_medoids,
    "untuned-medoids": races.untuned_medoids,
    "untuned-means": races.untuned_means,
    "medoids": races.medoids,
    "metrics": races.metrics,
    "means": races.means,
    "awkward-medoids": races.awkward_medoids,
    "awkward-means": races.awkward_means,
}
OPTIMA = {
    "optima": lambda data, seeds: (
        optima.or_library(data, seeds, None) + optima.or_library(data, seeds) + optima.sums_of_squares(data, seeds)
    ),
    "tsplib": optima.tsplib,
}
OTHERS = {
    "embeddings-longer": races.embeddings_longer,
    "scale": scale.large,
    "cores": scale.cores,
    "sparse": scale.sparse,
    "mixed-tables": slow_metrics.mixed_tables,
    "warping": slow_metrics.warping,
    "million-rows": reporting.million_rows,
    "fixed-costs": scale.fixed_costs,
}
SECTIONS = {**RACES, **OPTIMA, **OTHERS}
PEERS = ("alns", "bkmeans", "dtaidistance", "faiss", "kmedoids", "onebatch", "superkmeans")


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="the data folder; without it, generated data stands in")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--plot", type=Path, default=Path("cost-against-time.png"))
    parser.add_argument("--page", action="store_true", help="put the tables and the plot on docs/performance.md")
    options = parser.parse_args()
    if missing := [name for name in PEERS if not importlib.util.find_spec(name)]:
        parser.error(f'{", ".join(missing)} not found. Install the peers with: pip install ".[benchmark]"')
    if options.data and not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")

    data, drawn = Data(options.data), []
    print(f"{processor()}; medians of {options.seeds} seeds.")
    for name in options.only:
        if name in OPTIMA and not options.data:
            print(f"\n## {name}\n\nSkipped: the optima come with the data folder.")
            continue
        found = SECTIONS[name](data, range(options.seeds))
        drawn += found if name in ("medoids", "means") else []
        table = to_markdown(pd.DataFrame(races.table(found) if name in RACES else found))
        print(f"\n## {name}\n\n{table}", flush=True)
        if options.page:
            fill(DOCS / "performance.md", {name: table})
    if drawn:
        plot.draw(drawn, path := DOCS / "images/cost-against-time.png" if options.page else options.plot)
        print(f"Drew {path}.")


if __name__ == "__main__":
    main()
