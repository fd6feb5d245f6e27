"""Time and memory at scale, and the fixed costs. Memory is a process's peak, so each large case has its own."""

import compileall
import functools
import math
import multiprocessing
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine, make_blobs

import vnsframe_cluster
import vnsframe_location
from tests.pages import DOCS
from vnsframe import VNS, Iterations
from vnsframe_cluster import All, Medoids, Pam, Random, SumOfDistances, VNSKMeans, VNSKMedoids
from vnsframe_cluster.model import space

from . import overhead, peers, shapes

SOLVERS = {
    "VNSKMedoids": lambda rows, k, seed: peers.timed(
        lambda: VNSKMedoids(k, random_state=seed).fit(rows).medoid_indices_
    ),
    "VNSKMeans": lambda rows, k, seed: peers.timed(lambda: VNSKMeans(k, random_state=seed).fit(rows).cluster_centers_),
    "scikit-learn KMeans": lambda rows, k, seed: peers.lloyd(rows, k, seed, n_init=1),
    "faiss": peers.faiss_means,
}


def peak_megabytes():
    """Linux only. getrusage would also count the parent's memory, which a process inherits until it execs."""
    [line] = [line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM")]
    return int(line.split()[1]) * 1024 / 1e6


def solve_alone(solver, path, k, seed):
    rows = np.load(path)
    with mock.patch.object(space, "MOST_TILED_CELLS", 0 if rows.size > space.MOST_TILED_CELLS else rows.size):
        SOLVERS[solver](np.ascontiguousarray(rows[:: len(rows) // 2000]), 10, seed)  # Loads the kernels.
    SOLVERS[solver](np.ascontiguousarray(rows[:: len(rows) // 2000]), 10, seed)
    before = peak_megabytes()
    seconds, centres = SOLVERS[solver](rows, k, seed)
    peak = peak_megabytes()
    return seconds, peak, peak - before, peers.cost(rows, centres, "euclidean" if centres.ndim == 1 else "sqeuclidean")


def large(data, seeds):
    blobs = {
        n: make_blobs(n, 16, centers=100, cluster_std=4, random_state=0)[0] for n in (100_000, 1_000_000, 10_000_000)
    }
    ours = ("VNSKMedoids", "VNSKMeans")
    cases = [
        ("100,000 × 16", blobs[100_000], 100, ours),
        ("1,000,000 × 16", blobs[1_000_000], 100, (*ours, "scikit-learn KMeans")),
        ("10,000,000 × 16, float32", blobs[10_000_000].astype(np.float32), 100, (*ours, "faiss")),
        ("50,000 × 768, float32", shapes.embeddings(50_000, 768, 400, seed=1), 256, ["VNSKMeans"]),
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


def cores(data, seeds):
    """Default fits that take over a second on one core, with the first seed."""

    def blobs(n_rows, n_axes, n_groups, spread):
        return f"{n_rows:,} × {n_axes}", make_blobs(
            n_rows, n_axes, centers=n_groups, cluster_std=spread, random_state=1
        )[0]

    wide = "30,000 × 512", shapes.embeddings(30_000, 512, 200, seed=1)
    narrow = [
        (*blobs(30_000, 20, 60, 4), 400),
        (*blobs(200_000, 5, 300, 1), 700),
        (data.title("pla85900"), data.rows("pla85900"), 5000),
    ]
    cases = [(model, *case) for case in narrow for model in (VNSKMedoids, VNSKMeans)]
    cases += [(VNSKMedoids, *blobs(1_000_000, 16, 100, 4), 100), (VNSKMeans, *blobs(5_000_000, 16, 100, 4), 100)]
    table = []
    for model, title, rows, k in [*cases, (VNSKMedoids, *wide, 60), (VNSKMeans, *wide, 2000)]:
        model(k, max_time=0.1).fit(rows)
        fits = [model(k, random_state=seeds[0], n_jobs=jobs) for jobs in (2, 1)]
        two, one = (peers.timed(functools.partial(fit.fit, rows))[0] for fit in fits)
        same = "yes" if np.array_equal(fits[0].labels_, fits[1].labels_) else "NO"
        figures = {"One core, s": f"{one:.2f}", "Two, s": f"{two:.2f}", "Times faster": f"{one / two:.2f}"}
        table.append({"Data": f"{title}, k = {k:,}", "Solver": model.__name__, **figures, "Same labels": same})
    return table


def sparse(_, seeds):
    """TF-IDF rows, which are unit vectors."""
    solvers = {
        "VNSKMeans": VNSKMeans,
        "scikit-learn KMeans": KMeans,
        "VNSKMeans, cosine": lambda k: VNSKMeans(k, metric="cosine"),
        "VNSKMedoids, cosine": lambda k: VNSKMedoids(k, metric="cosine"),
    }
    table = []
    for n_rows, n_words, k in [(10_000, 30_000, 20), (60_000, 50_000, 100)]:
        rows = shapes.documents(n_rows, n_words, 3 * k // 2, seed=1)
        for name, solver in solvers.items():
            solver(2).fit(rows[:2000])
            runs = [peers.timed(functools.partial(solver(k).set_params(random_state=s).fit, rows)) for s in seeds]
            metric = "cosine" if "cosine" in name else "sqeuclidean"
            seconds, cost = np.median([(t, peers.cost(rows, fit.cluster_centers_, metric)) for t, fit in runs], axis=0)
            title = f"{n_rows:,} × {n_words:,}, k = {k}"
            table.append({"Data": title, "Solver": name, "Seconds": f"{seconds:.2f}", "Cost": f"{cost:.6g}"})
    return table


def command_seconds(line, repeats, **environment):
    command = [Path(sys.executable).parent / "vnsframe", *line.split()]
    options = {"env": os.environ | environment, "capture_output": True, "check": True}
    return np.median([peers.timed(lambda: subprocess.run(command, **options))[0] for _ in range(repeats)])


def on_a_fresh_copy(lines):
    """The seconds of each command in turn, on a copy of the plugins that has no compiled kernels."""
    with tempfile.TemporaryDirectory() as folder:
        for package in (vnsframe_cluster, vnsframe_location):
            source = Path(package.__file__).parent
            shutil.copytree(source, Path(folder, source.name), ignore=shutil.ignore_patterns("*.nbc"))
        compileall.compile_dir(folder, quiet=1)  # As pip does.
        load_wine(as_frame=True).data.to_csv(Path(folder, "wine.csv"), index=False)
        fresh = {"PYTHONPATH": os.pathsep.join([folder, os.environ.get("PYTHONPATH", "")]), "NUMBA_CACHE_DIR": folder}
        return [command_seconds(line.format(folder), 1, **fresh) for line in lines]


def first_runs():
    methods = [f"cluster {{}}/wine.csv -k 3 --method {method}" for method in ("medoids", "means")]
    seconds = on_a_fresh_copy(["run paper-hcvns.yaml", *methods])
    return f"{' + '.join(f'{each:.1f}' for each in seconds)} = {sum(seconds):.1f} s"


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
    small = [np.median(fit_seconds(model(3), iris, range(20))) * 1e3 for model in (VNSKMedoids, VNSKMeans)]
    late = max(fit_seconds(model(26, max_time=0.3), letter, seeds).max() - 0.3 for model in (VNSKMedoids, VNSKMeans))
    figures = {
        "iris, k = 3, warm fit": "{:.1f} ms for medoids; {:.1f} ms for means".format(*small),
        "The loop with trivial components": "; ".join(f"{name} {value:.1f} µs" for name, value in loop.items()),
        "vnsframe --help": f"{command_seconds('--help', 5):.2f} s",
        "vnsframe run paper-hcvns.yaml": f"{command_seconds('run paper-hcvns.yaml', 5):.1f} s",
        "With nothing compiled: that recipe, then wine clustered by medoids and by means": first_runs(),
        "vnsframe compile, with nothing compiled": "{:.0f} s".format(*on_a_fresh_copy(["compile"])),
        f"Worst overrun of max_time=0.3 on {data.title('letter')}": f"{late * 1e3:.0f} ms",
        f"pam on the matrix of {data.title('pendigits')}, k = 10": plain_pam(data, seeds),
        "max_time=0.2 on 300,000 × 16, k = 10,000": short_budget(seeds),
        f"One descent from a random start on {data.title('pendigits')}, k = 10": tutorial_searcher(data, seeds),
        f"A Python metric on 10,000 rows of {data.title('pendigits')}, k = 10": costly_metric(data, seeds),
    }
    return [{"Case": case, "Measured": figure} for case, figure in figures.items()]
