"""Whether there are groups at all, or one mass of rows that any clustering would cut up.

Clusters are clear groups if they pass three tests. As in the gap statistic, they are better separated than those of
uniform noise. The rows thin out between them, which they do not in a skewed or long-tailed mass. And where columns move
in steps, as categories and counts do, they beat noise that has the same steps.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from vnsframe_cluster.judging.cloud import Cloud
from vnsframe_cluster.judging.division import Division, mean_separation
from vnsframe_cluster.judging.row_sample import RowSample, one_thread, squared
from vnsframe_cluster.judging.valleys import valley_depth
from vnsframe_cluster.model.free_clustering import FreeClustering
from vnsframe_cluster.model.measures import cluster_sums
from vnsframe_cluster.model.solutions import Solution

MOST_CLUSTERS = 160
"""How many a sample is divided into. More are measured against the solution's own centres."""
FEWEST_ROWS = 20
"""Fewer may show groups, but cannot show that there are none."""
OWN_PASSES = 2
"""Of Lloyd's method on a solution's clusters. With more they could wander off, and find groups that it has missed."""
DEVIATIONS = 2.0
"""Groups must beat the noise by so many of its standard deviations, beside the `Bar`."""
DEEPER, AS_DEEP = 1.5, 1.2
"""Noise is also beaten by a valley so many times as deep as its own; and valleys within this factor count as equal."""
STEPS_MARGIN = 0.035
"""Noise in the columns must be beaten by so much more, since k-means finds its best steps only by luck."""
MOST_BY_STEPS = 0.82
"""Steps excuse no better separation than this, unless most rows are copies: a wide step makes groups of its own."""
BORDER = 0.4
"""Among very many clusters, a row is on a border if its margin is under this share of the median."""
THIN, EMPTY = 0.14, 0.05
"""The most rows on borders for clusters that beat the noise, and for those that do not. Noise has about a quarter."""
OTHER_KS, ROWS_IN_A_GROUP = (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 27, 36, 50), 8
"""Where groups are looked for if the given k shows none, as far as the sample has so many rows for each."""


class Bar(NamedTuple):
    """What groups must reach. A higher one misses faint groups, and a lower one passes more chance clumps."""

    margin: float
    """Of their separation over that of noise."""
    depth: float
    """Of the valley between them, in standard errors."""


FOR_ONE_K, FOR_THE_BEST_K = Bar(0.035, 3.3), Bar(0.07, 3.8)
"""The best of many tries flatters noise, so it must pass by more."""


class Structure(NamedTuple):
    """A separation is the mean of 1 − nearest / second-nearest distance to a cluster's mean."""

    clear: bool | None
    """None if there is no telling: for one cluster or too many, for a few rows, or where clients have no distances."""
    separation: float = math.nan
    of_noise: float = math.nan
    valley: float = math.nan
    """By how many standard errors the density falls between the clusters."""

    @property
    def excess(self) -> float:
        return self.separation - self.of_noise

    @property
    def document(self) -> dict[str, Any]:
        return {
            "clear_structure": self.clear,
            "separation": self.separation,
            "separation_of_noise": self.of_noise,
            "valley_depth": self.valley,
        }


def structure(solution: Solution, sample: RowSample | None = None) -> Structure:
    """Whether the solution's clusters are clear groups."""
    with one_thread():
        return structure_of(Cloud.of(solution, sample))


def structure_or_better_k(cloud: Cloud | None) -> tuple[Structure, int | None]:
    """The same, and if they are not, a k at which some are."""
    found = structure_of(cloud)
    if cloud is None or found.clear:
        return found, None
    better_k = clearest_k(cloud, OTHER_KS)
    if not better_k and cloud.has_false_gaps and cloud.without_categories:
        better_k = clearest_k(cloud.without_categories, OTHER_KS)
    is_one_mass = len(cloud.solution.centres) == 1 and not better_k and len(cloud.points) >= FEWEST_ROWS
    return Structure(False) if is_one_mass else found, better_k


def structure_of(cloud: Cloud | None) -> Structure:
    if cloud is None:
        return Structure(None)
    slots, labels = np.unique(cloud.solution.labels[cloud.rows], return_inverse=True)
    if len(slots) > min(MOST_CLUSTERS, len(cloud.points) / 4) and (found := _of_many(cloud)):
        return found
    return structure_at(len(slots), cloud, labels=labels)


def structure_at(k: int, cloud: Cloud, bar: Bar = FOR_ONE_K, labels: np.ndarray | None = None) -> Structure:
    """That of the clusters with these labels, or else of the k that a quick search finds."""
    if len(cloud.points) == 1:
        return Structure(False)
    if not 1 < k <= MOST_CLUSTERS:
        return Structure(None)
    if k >= len(cloud.points):
        return Structure(cloud.repeated or None)
    fresh = Division.into(k, cloud.points, cloud.weights, np.random.default_rng(0))
    own = fresh if labels is None else Division.settled(cloud.points, cloud.weights, labels, OWN_PASSES)
    # A solution had a better search than the noise gets, so it may only lower the separation.
    found = _against_noise(min(own.separation, fresh.separation), valley_depth(own), k, cloud, bar)
    if not found.clear and cloud.has_false_gaps and found.valley >= bar.depth and (numbers := cloud.without_categories):
        found = by_numbers if (by_numbers := structure_at(k, numbers, bar, labels)).clear else found
    return found if found.clear or len(cloud.points) >= FEWEST_ROWS or cloud.repeated else found._replace(clear=None)


def _against_noise(separation: float, valley: float, k: int, cloud: Cloud, bar: Bar) -> Structure:
    """A valley that is NaN was not measured, and has no say."""
    rng = np.random.default_rng(0)
    uniform = [Division.into(k, points, cloud.weights, rng) for points in cloud.uniform_noise]
    usual = [division.separation for division in uniform]
    found = Structure(False, separation, float(np.mean(usual)), valley)
    if valley < bar.depth:
        return found
    # Groups of unequal widths are poorly separated, but so are clusters that each hold several groups.
    if not _beats(separation, usual, bar.margin) and not (_is_deeper(valley, uniform) and _is_deepest(valley, cloud)):
        return found
    if cloud.has_false_gaps:
        stepped = [Division.into(k, points, cloud.weights, rng) for points in cloud.column_noise]
        usual = [min(division.separation, 1.0 if cloud.repeated else MOST_BY_STEPS) for division in stepped]
        if not _beats(separation, usual, bar.margin + STEPS_MARGIN) and not _is_deeper(valley, stepped):
            return found._replace(of_noise=float(np.mean(usual)))
    return found._replace(clear=True)


def _beats(own: float, of_noise: list[float], margin: float) -> bool:
    return bool(own > np.mean(of_noise) + margin + DEVIATIONS * np.std(of_noise))


def _is_deeper(valley: float, noise: list[Division]) -> bool:
    return _beats(valley / DEEPER, [valley_depth(division) for division in noise], 0.0)


def _is_deepest(valley: float, cloud: Cloud) -> bool:
    """Whether no other k gives a valley that is clearly deeper."""
    return all(valley_depth(division) < AS_DEEP * valley for division in _quick_divisions(cloud, OTHER_KS).values())


def _quick_divisions(cloud: Cloud, ks: Iterable[int]) -> dict[int, Division]:
    rng, ks = np.random.default_rng(0), [k for k in ks if k * ROWS_IN_A_GROUP <= len(cloud.points)]
    return {k: Division.into(k, cloud.points, cloud.weights, rng, starts=1) for k in ks}


def _of_many(cloud: Cloud) -> Structure | None:
    """Where the sample is too small for the clusters, its rows are measured against all the solution's centres.

    The separation of noise depends on the rows in a cluster, and hardly on k. So noise is cut into fewer, as large.
    """
    solution, space = cloud.solution, cloud.solution.problem.space
    size = np.count_nonzero(space.weights) / len(solution.centres)
    k = int(len(cloud.points) / min(size, 2 * ROWS_IN_A_GROUP))
    if size < ROWS_IN_A_GROUP or k < 2 or cloud.repeated:
        return None
    squares = squared(space.metric, space.metric.pairwise(space.clients[cloud.rows], solution.centre_values))
    found = _against_noise(mean_separation(squares, cloud.weights), math.nan, k, cloud, FOR_ONE_K)
    # Long tails raise the separation, and many columns lower it. The borders tell both from groups.
    share = _share_on_borders(solution, cloud, squares)
    return found._replace(clear=share <= THIN if found.clear else share <= EMPTY and not cloud.has_false_gaps)


def _share_on_borders(solution: Solution, cloud: Cloud, squares: np.ndarray) -> float:
    """From the squared distances to the centres. A row draws its own mean towards it, which is allowed for."""
    own = np.arange(len(squares)), solution.labels[cloud.rows]
    nearest, others = squares[own], squares.copy()
    if isinstance(solution.problem, FreeClustering):
        weights, mass = solution.problem.space.weights[cloud.rows], cluster_sums(solution)
        nearest = nearest * mass[own[1]] / np.maximum(mass[own[1]] - weights, 1e-9 * weights)
        others *= mass / (mass + weights[:, None])
    others[own] = np.inf
    second = others.min(axis=1)
    margins = (second - nearest) / np.maximum(second + nearest, 1e-300)
    return float(cloud.weights @ (margins <= BORDER * max(np.median(margins), 0.0)))


def clearest_k(cloud: Cloud, ks: Iterable[int], least_excess: float = 0.0) -> int | None:
    """Which of these gives the clearest groups, if any gives clear ones. A quick look finds the one k to test."""
    rng, divisions = np.random.default_rng(1), _quick_divisions(cloud, ks)

    def excess(k: int) -> float:
        noises = [cloud.uniform_noise[0], *(cloud.column_noise[:1] if cloud.has_false_gaps else ())]
        usual = max(Division.into(k, points, cloud.weights, rng, starts=1).separation for points in noises)
        return divisions[k].separation - usual

    excesses = {k: excess(k) for k in divisions if valley_depth(divisions[k]) >= FOR_THE_BEST_K.depth}
    k = max(excesses, key=excesses.__getitem__, default=None)
    if k is None or excesses[k] <= least_excess:
        return None
    found = structure_at(k, cloud, FOR_THE_BEST_K)
    return k if found.clear and found.excess > least_excess else None
