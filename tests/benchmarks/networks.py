"""The median on every node of a road network: `python -m tests.benchmarks.networks DATA --page`.

DATA holds roads/california_edges.csv.gz and roads/sydney_edges.csv.gz. Each run has a process of its own, so that its
peak memory is known, and every cost is recomputed by SciPy from the sites.
"""

import argparse
import multiprocessing
import re
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csgraph, csr_array
from scipy.spatial import Delaunay

from tests.benchmarks.limits import markdown
from tests.pages import DOCS, fill
from vnsframe_cluster import VNSKMedoids
from vnsframe_location import Network, locate

CANDIDATES = 2000
CASES = {
    "targets": [("California", 50), ("Sydney", 50), ("Sydney, largest part", 50)],
    "others": [(name, k) for name in ("California", "Sydney, largest part") for k in (5, 500, 5000)],
    "large": [("Generated", 50), ("Generated", 1000)],
}


def generated(n_nodes, seed=0):
    """Towns and countryside, joined by a tree, some further streets, and a grid of roads three times as fast."""
    rng = np.random.default_rng(seed)
    towns, sizes = rng.random((60, 2)), rng.pareto(1.2, 60) + 1
    homes = rng.choice(60, n_nodes, p=sizes / sizes.sum())
    points = towns[homes] + rng.normal(size=(n_nodes, 2)) * 0.01 * np.sqrt(sizes[homes, None])
    points[: n_nodes // 3] = rng.random((n_nodes // 3, 2))
    starts, heads = Delaunay(points).vertex_neighbor_vertices
    tails = np.repeat(np.arange(n_nodes), np.diff(starts))
    tails, heads = tails[tails < heads], heads[tails < heads]
    spans = 500 * np.linalg.norm(points[tails] - points[heads], axis=1)
    tree = csgraph.minimum_spanning_tree(csr_array((spans, (tails, heads)), shape=(n_nodes, n_nodes)))
    fast = (np.floor(points[tails] * 12) != np.floor(points[heads] * 12)).any(axis=1)
    kept = (np.ravel(tree[tails, heads]) > 0) | fast | (rng.random(len(spans)) < 0.15)
    return pd.DataFrame({"from": tails, "to": heads, "minutes": spans / np.where(fast, 3, 1)})[kept]


def arcs_of(data, name):
    if name == "Generated":
        return Network(generated(330_000)).roads.arcs
    if name == "California":
        return Network(Path(data, "roads/california_edges.csv.gz")).roads.arcs
    path = Path(data, "roads/sydney_edges.csv.gz")
    return Network(path, length="minutes", directed=True, largest_part=name != "Sydney").roads.arcs


def ours(arcs, k, seed):
    return locate(network=arcs, n_sites=k, seed=seed).sites


def by_matrix(arcs, k, seed):
    """Each separate part gets a candidate, without which its nodes could not be served."""
    one_of_each = np.unique(csgraph.connected_components(arcs)[1], return_index=True)[1]
    drawn = np.random.default_rng(seed).choice(arcs.shape[0], min(CANDIDATES, arcs.shape[0]), replace=False)
    sites, inward = np.union1d(drawn, one_of_each), arcs.T.tocsr()
    costs = np.empty((arcs.shape[0], len(sites)), np.float32)
    for start in range(0, len(sites), 64):
        costs[:, start : start + 64] = csgraph.dijkstra(inward, indices=sites[start : start + 64]).T
    return sites[VNSKMedoids(k, metric="precomputed", random_state=seed).fit(costs).medoid_indices_]


def measure(method, arcs, k, seed):
    """The cost, the seconds and the whole process's peak in MB."""
    warnings.simplefilter("ignore")
    method(Network(generated(1200)).roads.arcs, 3, 0)  # Load the kernels.
    began = time.perf_counter()
    sites = method(arcs, k, seed)
    seconds, status = time.perf_counter() - began, Path("/proc/self/status").read_text()
    peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6  # `ru_maxrss` would count the parent's too.
    assert len(set(sites)) == k
    return csgraph.dijkstra(arcs.T, indices=sites, min_only=True).sum(), seconds, peak


def medians(method, arcs, k, seeds):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return np.median([pool.submit(measure, method, arcs, k, seed).result() for seed in range(seeds)], axis=0)


def row(data, name, k, seeds, with_peer):
    arcs = arcs_of(data, name)
    cost, seconds, peak = medians(ours, arcs, k, seeds)
    found = {"Network": name, "Nodes": f"{arcs.shape[0]:,}", "k": f"{k:,}"}
    found["`locate`"] = f"{cost:,.0f} in {seconds:.1f} s, {peak:,.0f} MB"
    if not with_peer:
        return found
    their_cost, their_seconds, their_peak = medians(by_matrix, arcs, k, seeds)
    found["By a matrix"] = f"{their_cost:,.0f} in {their_seconds:.1f} s, {their_peak:,.0f} MB"
    return found | {"Cost": f"{cost / their_cost - 1:+.1%}", "Time": f"{seconds / their_seconds:.2f}×"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--page", action="store_true", help="Write the tables into docs/location-models.md.")
    options = parser.parse_args()
    for block in options.only:
        rows = [row(options.data, name, k, options.seeds, block == "targets") for name, k in CASES[block]]
        print(table := markdown(rows), flush=True)
        if options.page:
            fill(DOCS / "location-models.md", {f"network {block}": table})


if __name__ == "__main__":
    main()
