"""Rows of costs between sparse rows, through an inverted index: a site meets only the clients that share an axis."""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import kernel
from vnsframe_cluster.engine.compiler.lanes import WIDTH, load, maximum, single, store
from vnsframe_cluster.engine.kernels.norms import finish
from vnsframe_cluster.engine.kernels.source import RowCache, keep


@bundle
class Lines(NamedTuple):
    """A compressed sparse matrix."""

    starts: np.ndarray
    indices: np.ndarray
    values: np.ndarray


@bundle
class Index(NamedTuple):
    sites: Lines
    """For each site, its axes."""
    postings: Lines
    """For each axis, the clients that have it, by their places in the tiles."""
    lengths: np.ndarray
    """[place]: the client's squared length."""
    norm: int
    scale: float
    """What turns a distance into a cost of the cache."""


@kernel
def compute_sparse_rows(index: Index, cache: RowCache, sites: np.ndarray, squares: np.ndarray) -> None:
    """Fill the sites' lines, by |x − s|² = |x|² − 2 x·s + |s|² in float64. `squares` is room for each place."""
    postings = index.postings
    for site in sites:
        own = 0.0
        for start in range(0, len(squares), WIDTH):
            store(squares[start:], load(index.lengths[start:]))
        for entry in range(index.sites.starts[site], index.sites.starts[site + 1]):
            axis, value = index.sites.indices[entry], index.sites.values[entry]
            own += value * value
            for i in range(np.uint64(postings.starts[axis]), np.uint64(postings.starts[axis + 1])):
                squares[np.uint32(postings.indices[i])] -= 2 * value * postings.values[i]
        for tile in range(len(squares) // WIDTH):
            distances = finish(maximum(load(squares[tile * WIDTH :]) + own, 0.0), index.norm)
            keep(cache, site, tile, single(distances * index.scale))
