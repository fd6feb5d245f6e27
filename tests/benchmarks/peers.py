"""The peers, each given its best. Every function returns the seconds taken and the centres found."""

import time

import numpy as np
from sklearn.metrics import pairwise_distances, pairwise_distances_chunked
from threadpoolctl import threadpool_info

MANY_COLUMNS = 16


def timed(function):
    began = time.perf_counter()
    found = function()
    return time.perf_counter() - began, found


def cost_matrix(rows, metric, weights=None, by_columns=False):
    """float32, from one matrix product where the metric allows. The weights are those of its rows, or its columns."""
    if metric == "precomputed":
        return rows
    if metric == "manhattan":
        return pairwise_distances(rows, metric=metric, n_jobs=2).astype(np.float32)
    if metric == "haversine":
        latitude, longitude = rows.T
        rows = np.column_stack(
            [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
        )
    rows = rows - rows.mean(axis=0) if metric == "euclidean" else rows / np.linalg.norm(rows, axis=1, keepdims=True)
    rows, squares, ones = (
        rows.astype(np.float32),
        np.sum(rows**2, axis=1, dtype=np.float32),
        np.ones(len(rows), np.float32),
    )
    matrix = np.column_stack([rows, squares, ones]) @ np.column_stack([-2 * rows, ones, squares]).T
    for start in range(0, len(rows), 32):  # In blocks, so that each step finds its input in the processor's cache.
        block = matrix[start : start + 32]
        np.maximum(block, 0, out=block)
        if metric != "cosine":
            np.sqrt(block, out=block)
        if metric == "haversine":
            np.arcsin(np.minimum(block / 2, 1), out=block)
        if weights is not None:
            block *= weights if by_columns else weights[start : start + 32, None]
    np.fill_diagonal(matrix, 0)
    return matrix


def fasterpam(rows, k, seed, metric="euclidean", weights=None):
    """The matrix counts in its time. It gets the faster of one and two threads, and column-major order, as it reads."""
    import kmedoids

    building, matrix = timed(lambda: cost_matrix(rows, metric, weights, by_columns=True).T)
    runs = [timed(lambda n=n: kmedoids.fasterpam(matrix, k, random_state=seed, n_cpu=n).medoids) for n in (1, 2)]
    seconds, medoids = min(runs, key=lambda run: run[0])
    return building + seconds, medoids.astype(int)


def row_major_fasterpam(rows, k, seed, metric="euclidean"):
    """As it is usually called: on a matrix in NumPy's default order, with its default threads."""
    import kmedoids

    return timed(lambda: kmedoids.fasterpam(cost_matrix(rows, metric), k, random_state=seed).medoids.astype(int))


def one_batch_pam(rows, k, seed):
    from onebatch import OneBatchPAM

    return timed(lambda: np.array(OneBatchPAM(k, random_state=seed).fit(rows.astype(np.float32)).medoid_indices_))


def breathing(rows, k, seed):
    from bkmeans import BKMeans

    return timed(lambda: BKMeans(n_clusters=k, random_state=seed).fit(rows).cluster_centers_)


def lloyd(rows, k, seed, n_init):
    from sklearn.cluster import KMeans

    return timed(lambda: KMeans(k, n_init=n_init, random_state=seed).fit(rows).cluster_centers_)


def faiss_means(rows, k, seed, metric="means"):
    """Its defaults, and then the labels of all rows."""
    import faiss

    if len(kinds := {pool["architecture"] for pool in threadpool_info() if pool["internal_api"] == "openblas"}) > 1:
        raise SystemExit(f"The copies of OpenBLAS run {kinds}. Set OPENBLAS_CORETYPE to the best, or faiss is slowed.")

    def fit():
        model = faiss.Kmeans(rows.shape[1], k, seed=seed, spherical=metric == "spherical", min_points_per_centroid=1)
        model.train(rows)
        model.assign(rows)
        return model.centroids

    return timed(fit)


def super_means(rows, k, seed, metric="means"):
    """The same for SuperKMeans."""
    from superkmeans import SuperKMeans

    def fit():
        model = SuperKMeans(k, rows.shape[1], seed=seed, angular=metric == "spherical")
        centres = model.train(rows)
        model.assign_training_points(rows, centres)
        return centres

    return timed(fit)


def cost(rows, centres, metric="euclidean", weights=None, each=lambda distances: distances):
    """Recomputed in float64 by scikit-learn and SciPy. Centres are row numbers or coordinates."""
    if metric == "precomputed":
        return float(rows[:, centres].min(axis=1).sum(dtype=np.float64))
    centres = rows[centres] if centres.ndim == 1 else centres
    if metric == "spherical":
        metric = "cosine"
    elif rows.shape[1] >= MANY_COLUMNS and metric in ("euclidean", "sqeuclidean"):
        metric, each = "euclidean", np.square if metric == "sqeuclidean" else each
    elif metric == "euclidean":
        metric = "minkowski"  # By differences, since few columns may hold a large offset.
    rows, centres = rows.astype(float, copy=False), centres.astype(float)
    chunks = pairwise_distances_chunked(
        rows, centres, reduce_func=lambda block, _: block.min(axis=1), working_memory=64, metric=metric
    )
    nearest = each(np.concatenate(list(chunks)))
    return float(nearest.sum() if weights is None else nearest @ weights)
