"""Size and capacity limits: `python -m tests.benchmarks.limits DATA --page`.

DATA also holds cpmp/NAME.txt[.gz] and balanced/NAME.csv[.gz]. Every cost and limit is recomputed from the labels.
"""

import argparse
import io
import json
import subprocess
import sys
import time
import tracemalloc
from decimal import Decimal

import attrs
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

from tests.benchmarks.data import Data
from tests.pages import DOCS, fill
from vnsframe import Seconds, Target, load_search
from vnsframe_cluster import Means, Medoids, VNSKMeans

SEEDS = range(3)
PEER = """
import io, json, sys, time, numpy as np
from k_means_constrained import KMeansConstrained
rows, k, seed = np.load(io.BytesIO(sys.stdin.buffer.read())), int(sys.argv[1]), int(sys.argv[2])
model = KMeansConstrained(k, size_min=len(rows) // k, size_max=-(-len(rows) // k), n_init=1, random_state=seed)
began = time.perf_counter()
labels = model.fit(rows).labels_
print(json.dumps([time.perf_counter() - began, labels.tolist()]))
"""
BUDGETS = {"cpmp": 1, "SJC": 10, "lin": 30, "rl": 30, "p3038": 30, "fnl": 30, "XMC": 60, "FNA": 60, "SRA": 60}
"""The seconds for each family of capacitated instances."""


def squares(rows, labels, k):
    sizes = np.bincount(labels, minlength=k)
    assert np.ptp(sizes) <= 1
    return sum(rows[labels == own].var(axis=0, dtype=float).sum() * sizes[own] for own in range(k))


def timed(model, rows):
    began = time.perf_counter()
    return model.fit(rows), time.perf_counter() - began


def peak(work):
    """The most memory that NumPy and Python add, in MB. Kernels allocate none."""
    tracemalloc.start()
    work()
    added = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{added / 1e6:,.0f}"


def solve(problem, seconds, target, seed):
    search = load_search(f"limited-k{problem.name}.yaml", type(problem))
    return attrs.evolve(search, stop=[Seconds(seconds), Target(target)]).run(problem, seed=seed, threads=2)


def records(data, objective, names=""):
    table = pd.read_csv(data.folder / "best_known.csv", dtype={"value": str, "k": "Int64"})
    return table[table.objective.str.startswith(objective) & table.dataset.str.startswith(names)].itertuples()


def equal(data, options):
    for name, k in [("pcb3038", 30), ("pendigits", 10), ("usa13509", 50)]:
        rows, sent = data.rows(name), io.BytesIO()
        np.save(sent, rows)
        commands = ([options.peer, "-c", PEER, str(k), str(seed)] for seed in SEEDS)
        peers = [json.loads(subprocess.check_output(command, input=sent.getvalue())) for command in commands]
        slow, goal = np.median([(seconds, squares(rows, np.array(labels), k)) for seconds, labels in peers], axis=0)
        ours = [timed(VNSKMeans(k, balanced=True, random_state=seed), rows) for seed in SEEDS]
        histories = [model.history_ for model, _ in ours]
        quick = np.median([own["seconds"][own["cost"] <= 1.001 * goal].min(initial=np.inf) for own in histories])
        whole, cost = np.median([(seconds, squares(rows, model.labels_, k)) for model, seconds in ours], axis=0)
        yield {
            "Equal sizes": f"{name}, k = {k}",
            "k-means-constrained": f"{goal:.5g} in {slow:.2f} s",
            "Within 0.1% of that": f"{quick:.3f} s",
            "Speed-up": f"{slow / quick:.0f}×",
            "Default fit": f"{cost / goal - 1:+.2%} in {whole:.2f} s",
        }


def million(data, options):
    rng = np.random.default_rng(0)
    groups = {"100 equal groups": 1_000_000, "100 unequal groups": rng.multinomial(10**6, rng.dirichlet([4] * 100))}
    for name, sizes in groups.items():
        rows = make_blobs(sizes, 16, centers=100 if np.isscalar(sizes) else None, cluster_std=4, random_state=0)[0]
        free = np.median([timed(VNSKMeans(100, random_state=seed), rows)[1] for seed in SEEDS])
        fits = [timed(VNSKMeans(100, balanced=True, random_state=seed), rows) for seed in SEEDS]
        seconds, cost = np.median([(own, squares(rows, model.labels_, 100)) for model, own in fits], axis=0)
        yield {
            "1,000,000 × 16, k = 100": name,
            "Without limits": f"{free:.2f} s",
            "Equal sizes": f"{cost:.5g} in {seconds:.2f} s",
            "Ratio": f"{seconds / free:.1f}×",
            "Added MB": peak(lambda rows=rows: VNSKMeans(100, balanced=True, random_state=0).fit(rows)),
        }


def balanced(data, options):
    for record in records(data, "mssc_balanced"):
        rows = np.loadtxt(next(data.folder.glob(f"{record.dataset}.*")), delimiter=",")
        best = float(record.value)
        goal = best + max(10.0 ** Decimal(record.value).as_tuple().exponent / 2, 1e-4 * best)
        results = [solve(Means(rows, int(record.k), balanced=True), 1, goal, seed) for seed in SEEDS]
        costs = [squares(rows, result.solution.labels, record.k) for result in results]
        yield {
            "Balanced k-means, 1 s": f"{record.dataset.partition('/')[2]}, k = {record.k:.0f}",
            "Best known": record.value,
            "Found": f"{np.median(costs):.6g}",
            "Runs that match": f"{sum(cost <= goal for cost in costs)} of {len(costs)}",
            "Seconds": f"{np.median([result.seconds for result in results]):.3f}",
        }


def capacitated(data, names, budget):
    found = {}
    for record in records(data, "cpmp", names):
        table, best = np.loadtxt(data.file(record.dataset), skiprows=1), float(record.value)
        rows, capacity, demand, floor = table[:, :2].copy(), table[0, 2], table[:, 3], "floor" in record.objective

        def run(seed, rows=rows, k=int(record.k), floor=floor, goal=best + 0.03, limits=(capacity, demand)):
            given = (np.floor(cdist(rows, rows)), "precomputed") if floor else (rows, "euclidean")
            return solve(
                Medoids(given[0], k, metric=given[1], size_max=limits[0], demand=limits[1]), budget, goal, seed
            )

        for result in map(run, SEEDS):
            labels, centres = result.solution.labels, result.solution.centres
            assert len(set(centres)) == record.k and np.bincount(labels, demand).max() <= capacity
            trips = np.linalg.norm(rows - rows[centres[labels]], axis=1)
            cost = (np.floor(trips) if floor else trips).sum()
            assert cost >= best - 0.03 or record.proven != "yes"
            figures = 100 * (cost / best - 1), cost <= best + 0.03, result.seconds
            found.setdefault("cpmp01–20" if floor else record.dataset, []).append(figures)
        memory = peak(lambda: run(0)) if budget == 60 else ""
        if not floor or record.dataset == "cpmp20":
            name, (gaps, matches, seconds) = [*found][-1], np.transpose([*found.values()][-1])
            yield {
                "Capacitated p-median": name,
                "Budget": f"{budget} s",
                "Gap, %": f"{round(np.median(gaps), 3) + 0:.3f}",
                "Runs that match": f"{matches.sum():.0f} of {len(matches)}",
                "Longest run, s": f"{seconds.max():.2f}",
                "Added MB": memory,
            }


def markdown(rows):
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def publish(block, table, name="limits.md"):
    """Each row replaces that of the same name, so that the benchmark can be run in pieces."""
    page = DOCS / name
    old = page.read_text(encoding="utf-8").partition(f"<!-- {block} -->")[2].partition("<!-- end -->")[0]
    rows = {line.split("|")[1]: f"{line}\n" for line in (old + table).splitlines() if line}
    fill(page, {block: "".join(rows.values())})


def main():
    parts = {"equal": equal, "million": million, "balanced": balanced}
    parts |= {name: lambda data, _, name=name: capacitated(data, name, BUDGETS[name]) for name in BUDGETS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--peer", default=sys.executable, help="A Python that has k-means-constrained.")
    parser.add_argument("--page", action="store_true", help="Write the tables into docs/limits.md.")
    options = parser.parse_args()
    for rows in (make_blobs(300, random_state=0)[0], make_blobs(600_000, 16, random_state=0)[0]):  # Load the kernels.
        VNSKMeans(3, balanced=True, max_iter=2).fit(rows)
    solve(Medoids("iris", 40, size_max=9, demand=np.arange(150) % 3 + 1), 0.3, 0, 0)
    for name in options.only:
        print(table := markdown(list(parts[name](Data(options.data), options))), flush=True)
        if options.page:
            publish("capacitated" if name in BUDGETS else name, table)


if __name__ == "__main__":
    main()
