"""Metrics for which the peers need a whole matrix first: dynamic time warping, and Gower's on mixed tables."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from vnsframe import in_threads, usable_cores
from vnsframe_cluster import VNSKMedoids
from vnsframe_cluster.metrics.coordinates import Gower

from . import peers
from .races import NEAR

MOST_ROWS_IN_A_MATRIX = 20_000
BUDGET = 0.1
"""The share of the peer's time that a fit is given, if the default one does not reach the peer's cost."""


def fasterpam(matrix, k, seed):
    """A large matrix is searched once, on all cores."""
    import kmedoids

    if len(matrix) <= MOST_ROWS_IN_A_MATRIX:
        return peers.fasterpam(matrix, k, seed, "precomputed")
    return peers.timed(
        lambda: kmedoids.fasterpam(matrix.T, k, random_state=seed, n_cpu=usable_cores()).medoids.astype(int)
    )


def against_fasterpam(title, rows, model, seeds, cost, matrix=None):
    """A row of the table. `matrix` is the seconds that it took and the matrix, and `cost` prices some medoids."""

    def fit(seed, max_time=None):
        seconds, _ = peers.timed(lambda: model.set_params(random_state=seed, max_time=max_time).fit(rows))
        return seconds, cost(model.medoid_indices_), model.history_

    fit(0, 0.1)
    fits = [fit(seed) for seed in seeds]
    seconds, ours = np.median([found[:2] for found in fits], axis=0)
    row = {"Data": f"{title}, k = {model.n_clusters}", "Default: seconds": f"{seconds:.2f}", "Cost": f"{ours:.6g}"}
    figures = ["", "", ""]
    if matrix:
        runs = [fasterpam(matrix[1], model.n_clusters, seed) for seed in seeds]
        slow, theirs = np.median([(matrix[0] + taken, cost(medoids)) for taken, medoids in runs], axis=0)
        speed_ups = []
        for seed, (_, reached, history) in zip(seeds, fits, strict=True):
            history = history if reached <= theirs * NEAR else fit(seed, max(1.0, BUDGET * slow))[2]
            speed_ups.append(slow / history["seconds"][history["cost"] <= theirs * NEAR].min(initial=np.inf))
        figures = [f"{slow:.2f}", f"{100 * (ours / theirs - 1):+.2f}", f"{np.median(speed_ups):.1f}×"]
    return row | dict(zip(["Matrix and FasterPAM: seconds", "Default: cost, %", "Speed-up"], figures, strict=True))


def warped(title, series, ks, seeds):
    """The peer's matrix is dtaidistance's triangle, in C on all cores, pruned if that is quicker. It prices both."""
    from dtaidistance import dtw

    def build(series, pruning):
        return squareform(np.asarray(dtw.distance_matrix_fast(series, compact=True, use_pruning=pruning), np.float32))

    def cost(medoids):
        k, both = len(medoids), np.vstack([series[medoids], series])
        found = dtw.distance_matrix_fast(both, block=((0, k), (k, len(both))), compact=True)
        return np.reshape(found, (k, -1)).min(axis=0).sum()

    trials = [(peers.timed(lambda way=way: build(series[:700], way))[0], way) for way in (False, True) * 2]
    matrix = peers.timed(lambda: build(series, min(trials)[1]))
    title = f"{title} ({len(series):,} series of {series.shape[1]})"
    return [against_fasterpam(title, series, VNSKMedoids(k, metric="dtw"), seeds, cost, matrix) for k in ks]


def warping(data, seeds):
    rng = np.random.default_rng(2)
    walks, title, short = rng.normal(size=(25_000, 12)).cumsum(axis=1), "random walks", rng.normal(size=(1096, 24))
    short = short.cumsum(axis=1)
    if path := data.file("ItalyPowerDemand"):
        title, short = "ItalyPowerDemand", np.ascontiguousarray(pd.read_csv(path, header=None).to_numpy(float)[:, 1:])
    return warped(title, short, (2, 10, 50), seeds) + warped("random walks", walks, (10,), seeds)


def mixed_table(count, missing):
    """30 groups in 6 columns of numbers and 5 of categories, a quarter of which are drawn at random."""
    rng = np.random.default_rng(0)
    groups = rng.integers(30, size=count)
    columns = [rng.normal(0, 2.5, (30, 6))[groups] + rng.normal(size=(count, 6))]
    for levels in (2, 3, 5, 12, 40):
        usual = rng.integers(levels, size=30)[groups]
        columns.append(np.where(rng.random(count) < 0.75, usual, rng.integers(levels, size=count)))
    rows = np.column_stack(columns)
    rows[rng.random(rows.shape) < missing] = np.nan
    return rows, np.arange(11) >= 6


def mixed(count, missing, seeds):
    """The peer's matrix comes from our own kernel. With missing cells there is no peer, since it would take any row."""
    rows, nominal = mixed_table(count, missing)
    metric = Gower(nominal).fit(rows, np.ones(count))

    def cost(medoids):
        gaps = (np.abs(rows - rows[medoid]) / metric.ranges for medoid in medoids)
        return np.min([np.nanmean(np.where(nominal, np.sign(gap), gap), axis=1) for gap in gaps], axis=0).sum()

    def build():
        matrix, blocks = np.empty((count, count), np.float32), [slice(i, i + 128) for i in range(0, count, 128)]
        in_threads(lambda some: np.copyto(matrix[some], metric.costs(rows[some], rows)), blocks, usable_cores())
        return matrix

    metric.costs(rows[:2], rows[:2])
    matrix = peers.timed(build) if count <= MOST_ROWS_IN_A_MATRIX and not missing else None
    title = f"{count:,} × 11, {missing:.0%} missing"
    return against_fasterpam(title, rows, VNSKMedoids(30, metric=Gower(nominal)), seeds, cost, matrix)


def mixed_tables(data, seeds):
    return [mixed(count, missing, seeds) for count in (2000, 20_000, 500_000) for missing in (0, 0.05)]
