"""Whether the rows thin out between neighbouring clusters.

On the way from one part of a single mass to another, the density never falls and then rises again, however skewed the
mass is or however long its tails. Between two groups it does.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from vnsframe_cluster.judging.division import Division, cluster_means, squares_between

FEWEST_POINTS = 3
"""A smaller cluster holds only strays, which are always far from the rest."""
TUBE = 0.9
"""Points are counted in a tube along the way between two means, wide enough for this share of the two clusters."""
STEPS = 12
"""The tube is cut into bins, so many from one mean to the other. More find narrower valleys, and more by chance."""
BINS = np.arange(-STEPS // 2, 3 * STEPS // 2 + 1)
"""They reach half the way beyond each mean. The means are in the middle of bins 0 and `STEPS`."""
WIDTHS = (1, 3, 5, 7, 11)
"""The runs of bins that are tried as peaks and as valleys."""


def valley_depth(division: Division) -> float:
    """By how many standard errors the density between clusters is below the lesser of the peaks beside it.

    Neighbours are those of the shortest tree that joins the means: two tails have a valley between them, but each is
    nearer to the mass that it comes from. The deepest valley counts or, if that is more, all of them pooled, since many
    small groups have too few points each.
    """
    points, weights, labels = division.points, division.weights, division.labels
    clusters = np.flatnonzero(np.bincount(labels) >= FEWEST_POINTS)
    if len(clusters) < 2:
        return 0.0
    means = cluster_means(points, weights, labels)[clusters]
    squares, lengths = squares_between(means, points), squares_between(means, means)
    tubes = [
        _tube(squares[pair], lengths[*pair], np.isin(labels, clusters[pair]), weights)
        for pair in _shortest_tree(lengths)
    ]
    counts, exposures = np.stack(tubes, axis=1)
    return max(_deepest(counts, exposures), _pooled(counts, exposures))


def _shortest_tree(lengths: np.ndarray) -> Iterator[list[int]]:
    """Its edges, by Prim's method. Importing SciPy's would take longer than the whole verdict."""
    links, outside = np.zeros(len(lengths), np.intp), np.arange(1, len(lengths))
    while len(outside):
        joined = outside[lengths[links[outside], outside].argmin()]
        yield [links[joined], joined]
        outside = outside[outside != joined]
        links[outside[lengths[joined, outside] < lengths[links[outside], outside]]] = joined


def _tube(squares: np.ndarray, length: float, members: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The points in each bin, and how many a unit of weight would put there: a Poisson count and its exposure.

    `squares` are the squared distances to the two means, and `length` is that between them. A sample favours small
    clusters, so a point stands for another weight in each half of the tube.
    """
    along = (squares[0] - squares[1] + length) / (2 * length)
    across, bins = squares[0] - along**2 * length, np.round(along * STEPS).astype(np.intp) - BINS[0]
    radius = np.sort(across[members])[int(TUBE * np.count_nonzero(members))] + 1e-9 * length
    inside = (across <= radius) & (bins >= 0) & (bins < len(BINS))
    sums, squared_sums = (np.bincount(bins[inside], weights[inside] ** power, len(BINS)) for power in (1, 2))
    exposures = np.full(len(BINS), np.inf)
    for half in (BINS <= STEPS // 2, BINS >= STEPS // 2):
        exposures[half] = np.minimum(exposures[half], sums[half].sum() / (squared_sums[half].sum() or 1.0))
    return np.array([sums * exposures, np.maximum(exposures, 1.0)])


def _deepest(counts: np.ndarray, exposures: np.ndarray) -> float:
    """The most that a run of bins lies below an earlier run and a later one, by the root of the likelihood ratio."""
    starts, ends = np.array([(start, start + width) for width in WIDTHS for start in range(len(BINS) - width + 1)]).T
    runs = (starts <= np.arange(len(BINS))[:, None]) & (np.arange(len(BINS))[:, None] < ends)
    middles = np.flatnonzero((BINS[starts] > -STEPS // 4) & (BINS[ends - 1] < STEPS + STEPS // 4))
    counts, exposures = counts @ runs, exposures @ runs
    peak, valley = counts[:, :, None], counts[:, None, middles]
    share = exposures[:, :, None] / (exposures[:, :, None] + exposures[:, None, middles])
    expected = (peak + valley) * share
    ratios = (_log_ratio(peak, expected) + _log_ratio(valley, (peak + valley) * (1 - share))) * (peak > expected)
    before, after = ends[:, None] <= starts[middles], starts[:, None] >= ends[middles]
    return float(np.sqrt(2 * np.minimum((ratios * before).max(axis=1), (ratios * after).max(axis=1)).max()))


def _log_ratio(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return counts * np.log(np.maximum(counts, 1e-100) / np.maximum(expected, 1e-100))


def _pooled(counts: np.ndarray, exposures: np.ndarray) -> float:
    """The score test of all tubes together: the bins around the lesser mean against those halfway."""
    runs = np.abs(BINS[:, None] - [0, STEPS, STEPS // 2]) < STEPS // 4
    counts, exposures = counts @ runs, exposures @ runs
    lesser = np.arange(len(counts)), (counts / exposures)[:, :2].argmin(axis=1)
    both, share = counts[lesser] + counts[:, 2], exposures[lesser] / (exposures[lesser] + exposures[:, 2])
    return float(np.sum(counts[lesser] - both * share) / np.sqrt(np.sum(both * share * (1 - share)) or 1.0))
