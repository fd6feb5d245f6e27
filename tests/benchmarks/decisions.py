"""Score the default scaling and choice of k beside StandardScaler, KMeans and the silhouette."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import StandardScaler

from tests.pages import DOCS, fill
from vnsframe import load_recipe
from vnsframe.experiments.results.tables import to_markdown
from vnsframe_cluster import Means, Medoids
from vnsframe_cluster.choose_k import choose_k

from .data import Data
from .labelled import held_out, tuning

LOTS = {"tuning": tuning, "held-out": held_out}
SILHOUETTE_ROWS = 2000
METHODS = {"medoids": "vnsframe, medoids", "means": "vnsframe, means", "peer": "StandardScaler, KMeans, silhouette"}


def ours(case, kind):
    """The labels, whether the groups are called clear, and the scale."""
    problem = kind(case.frame, 1, scale="auto")
    choice = choose_k(load_recipe(f"k{kind.name}.yaml", problem=problem, seed=0), case.ks)
    return choice.result.solution.labels, choice.verdict.structure.clear is not False, problem.dataset.schema.scale


def peer(case):
    rows = StandardScaler().fit_transform(case.frame)
    partitions = (KMeans(k, n_init=10, random_state=0).fit_predict(rows) for k in case.ks)
    best = max(partitions, key=lambda own: silhouette_score(rows, own, sample_size=SILHOUETTE_ROWS, random_state=0))
    return best, True, "standard"


def outcomes(cases):
    for case in cases:
        found = {"medoids": ours(case, Medoids), "means": ours(case, Means), "peer": peer(case)}
        for method, (labels, clear, scale) in found.items():
            yield {
                "set": f"{case.name} ({len(case.frame):,} × {case.frame.shape[1]})",
                "public": case.public,
                "classes": case.k,
                "method": method,
                "scale": scale,
                "k": len(np.unique(labels)),
                "clear": clear,
                "agreement": np.nan if case.classes is None else adjusted_rand_score(case.classes, labels),
            }


def summary(lots):
    def count(flags):
        return f"{flags.sum()} of {len(flags)}"

    for lot, table in lots.items():
        for method, own in table.groupby("method", sort=False):
            groups, noise = own[own.classes > 1], own[own.classes == 1]
            yield {
                "Sets": lot,
                "Method": METHODS[method],
                "Mean ARI": f"{groups.agreement.mean():.3f}",
                "Public sets alone": f"{groups.agreement[groups.public].mean():.3f}" if groups.public.any() else "–",
                "Right k": count(groups.k == groups.classes),
                "Groups called clear": "–" if method == "peer" else count(groups.clear),
                "Noise called noise": "–" if method == "peer" else count(~noise.clear),
            }


def details(table):
    for name, own in table[table.classes > 1].groupby("set", sort=False):
        first = own.iloc[0]
        row = {"Set": f"{name} †" if first.public else name, "Classes": first.classes, "Scale": first.scale}
        for found in own.itertuples():
            title = "KMeans" if found.method == "peer" else found.method.title()
            row[title] = f"{found.k}{'' if found.clear else '?'}: {found.agreement:.2f}"
        yield row


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks.decisions", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="the data folder; without it, its sets are left out")
    parser.add_argument("--page", action="store_true", help="put the tables on docs/scaling-and-k.md")
    options = parser.parse_args()
    if options.data and not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")

    lots = {lot: pd.DataFrame(outcomes(cases(Data(options.data)))) for lot, cases in LOTS.items()}
    tables = {lot: details(table) for lot, table in lots.items()} | {"scores": summary(lots)}
    blocks = {name: to_markdown(pd.DataFrame(rows)) for name, rows in tables.items()}
    for name, block in blocks.items():
        print(f"## {name}\n\n{block}")
    if options.page:
        fill(DOCS / "scaling-and-k.md", blocks)


if __name__ == "__main__":
    main()
