"""Time and memory at scale, and the fixed costs. Memory is a process's peak, so each large case has its own."""

import math
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.datasets import make_blobs

from tests.pages import DOCS
from vnsframe import VNS, Iterations
from vnsframe_cluster import All, Medoids, Pam, Random, SumOfDistances, VNSKMeans, VNSKMedoids

from . import overhead, peers

SOLVERS = {
    "VNSKMedoids": lambda rows, k, seed: peers.timed(
        lambda: VNSKMedoids(k, random_state=seed).fit(rows).medoid_indices_
    ),
    "OneBatchPAM": peers.one_batch_pam,
    "VNSKMeans": lambda rows, k, seed: peers.timed(lambda: VNSKMeans(k, random_state=seed).fit(rows).cluster_centers_),
    "scikit-learn KMeans": lambda rows, k, seed: peers.lloyd(rows, k, seed, n_init=1),
}


def peak_megabytes():
    """Linux only. getrusage would also count the parent's memory, which a process inherits until it execs."""
    [line] = [line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM")]
    return int(line.split()[1]) * 1024 / 1e6


def solve_alone(solver, path, k, seed):
    rows = np.load(path)
    SOLVERS[solver](np.ascontiguousarray(rows[:: len(rows) // 2000]), 10, seed)
    before = peak_megabytes()
    seconds, centres = SOLVERS[solver](rows, k, seed)
    peak = peak_megabytes()
    return seconds, peak, peak - before, peers.cost(rows, centres, "euclidean" if centres.ndim == 1 else "sqeuclidean")


def large(data, seeds):
    blobs = {n: make_blobs(n, 16, centers=100, cluster_std=4, random_state=0)[0] for n in (100_000, 1_000_000)}
    ours = ("VNSKMedoids", "VNSKMeans")
    cases = [
        ("100,000 × 16", blobs[100_000], 100, ours),
        ("1,000,000 × 16", blobs[1_000_000], 100, SOLVERS),
        (data.title("pla85900"), data.rows("pla85900"), 5000, ours),
    ]
    table = []
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        for title, rows, k, solvers in cases:
            np.save(path := Path(folder) / "rows.npy", rows)
            for solver in solvers:
                runs = [pool.apply(solve_alone, (solver, path, k, seed)) for seed in seeds]
                seconds, peak, added, cost = np.median(runs, axis=0)
                figures = {"Seconds": f"{seconds:.2f}", "Peak, MB": f"{peak:.0f}", "Added, MB": f"{added:.0f}"}
                table.append({"Data": f"{title}, k = {k:,}", "Solver": solver, **figures, "Cost": f"{cost:.6g}"})
    return table


def command_seconds(line, repeats, **environment):
    command = [Path(sys.executable).parent / "vnsframe", *line.split()]
    options = {"env": os.environ | environment, "capture_output": True, "check": True}
    return np.median([peers.timed(lambda: subprocess.run(command, **options))[0] for _ in range(repeats)])


def fit_seconds(model, rows, seeds):
    model.fit(rows)
    return np.array([peers.timed(lambda seed=seed: model.set_params(random_state=seed).fit(rows))[0] for seed in seeds])


def plain_pam(data, seeds):
    matrix = peers.cost_matrix(data.rows("pendigits"), "euclidean")
    recipe = {"initial": "random", "neighbourhood": "all", "local_search": "pam", "objective": "sum_of_distances"}
    ours = fit_seconds(VNSKMedoids(10, metric="precomputed", recipe=recipe, max_iter=1), matrix, seeds)
    theirs = [peers.fasterpam(matrix, 10, seed, "precomputed")[0] for seed in seeds]
    return f"{np.median(ours):.2f} s; FasterPAM {np.median(theirs):.2f} s"


def tutorial_searcher(data, seeds):
    searchers = {"drop_add": runpy.run_path(DOCS.parent / "examples/drop_add.py")["DropAdd"](), "pam": Pam()}
    problem, figures = Medoids(data.rows("pendigits"), 10), []
    for name, searcher in searchers.items():
        search = VNS(
            initial=Random(), neighbourhood=All(), local_search=searcher, objective=SumOfDistances(), stop=Iterations(1)
        )
        seconds, cost = np.median([(r.seconds, r.objective) for r in (search.run(problem, seed=s) for s in seeds)], 0)
        figures.append(f"{name} {seconds:.2f} s, cost {cost:.6g}")
    return "; ".join(figures)


def short_budget(seeds):
    rows = np.random.default_rng(0).normal(size=(300_000, 16))
    seconds = [np.median(fit_seconds(model(10_000, max_time=0.2), rows, seeds)) for model in (VNSKMedoids, VNSKMeans)]
    return "{:.1f} s for medoids; {:.1f} s for means".format(*seconds)


def warping(rows, k, seeds):
    import kmedoids
    from dtaidistance import dtw

    model = VNSKMedoids(k, metric="dtw")
    ours = np.median(fit_seconds(model, rows, seeds))
    theirs, found = peers.timed(lambda: kmedoids.fasterpam(dtw.distance_matrix_fast(rows), k, random_state=0))
    return (
        f"{ours:.2f} s, cost {model.inertia_ / found.loss - 1:+.2%}; dtaidistance's matrix and FasterPAM {theirs:.2f} s"
    )


def costly_metric(data, seeds):
    rows, calls = data.rows("pendigits")[:10_000], []

    def distance(a, b):
        calls[-1] += 1
        return math.dist(a, b)

    costs, objects = [], np.fromiter(map(tuple, rows.tolist()), object)
    for seed in seeds:
        calls.append(0)
        costs.append(VNSKMedoids(10, metric=distance, random_state=seed).fit(objects).inertia_)
    theirs = np.median([peers.cost(rows, peers.fasterpam(rows, 10, seed)[1]) for seed in seeds])
    share = np.median(calls) / math.comb(len(rows), 2)
    return f"{share:.1%} of pairs; cost {np.median(costs) / theirs - 1:+.2%} on FasterPAM"


def fixed_costs(data, seeds):
    iris, letter, loop = data.rows("iris"), data.rows("letter"), overhead.measure()
    with tempfile.TemporaryDirectory() as cache:
        first, warm = (command_seconds("run paper-hcvns.yaml", repeats, NUMBA_CACHE_DIR=cache) for repeats in (1, 5))
    small = [np.median(fit_seconds(model(3), iris, range(20))) * 1e3 for model in (VNSKMedoids, VNSKMeans)]
    walks = np.random.default_rng(0).normal(size=(5000, 24)).cumsum(axis=1)
    late = max(fit_seconds(model(26, max_time=0.3), letter, seeds).max() - 0.3 for model in (VNSKMedoids, VNSKMeans))
    figures = {
        "iris, k = 3, warm fit": "{:.1f} ms for medoids; {:.1f} ms for means".format(*small),
        "The loop with trivial components": "; ".join(f"{name} {value:.1f} µs" for name, value in loop.items()),
        "vnsframe --help": f"{command_seconds('--help', 5):.2f} s",
        "vnsframe run paper-hcvns.yaml": f"{warm:.1f} s; {first:.0f} s the first time",
        f"Worst overrun of max_time=0.3 on {data.title('letter')}": f"{late * 1e3:.0f} ms",
        f"pam on the matrix of {data.title('pendigits')}, k = 10": plain_pam(data, seeds),
        "max_time=0.2 on 300,000 × 16, k = 10,000": short_budget(seeds),
        f"One descent from a random start on {data.title('pendigits')}, k = 10": tutorial_searcher(data, seeds),
        "DTW on 1,100 random walks of 24 steps, k = 10": warping(walks[:1100], 10, seeds),
        "DTW on 5,000 of them": warping(walks, 10, seeds),
        f"A Python metric on 10,000 rows of {data.title('pendigits')}, k = 10": costly_metric(data, seeds),
    }
    return [{"Case": case, "Measured": figure} for case, figure in figures.items()]
