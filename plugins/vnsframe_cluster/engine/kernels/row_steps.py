"""The steps of descents on rows that are read where they lie: sums, Hartigan's moves, and clusters' best sites."""

import math
from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import inline, kernel, reordering, routine
from vnsframe_cluster.engine.compiler.lanes import WIDTH, double, load, minimum, prefetch, single, store
from vnsframe_cluster.engine.kernels.cover import Cover
from vnsframe_cluster.engine.kernels.neighbours import Shortlist, offer
from vnsframe_cluster.engine.kernels.norms import distances
from vnsframe_cluster.engine.kernels.rows import Rows, entries, factor, stage
from vnsframe_cluster.engine.kernels.source import Source, charged

AHEAD = 2
"""Contested rows lie scattered in memory, so each is fetched this many turns before its own."""


@bundle
class Totals(NamedTuple):
    """Of each cluster. The origin here is that of the rows, or 0 for unit vectors."""

    sums: np.ndarray
    """[slot, axis]: of weight × (row × factor − origin)."""
    mass: np.ndarray
    squares: np.ndarray
    """[slot]: the squared length of the sum."""
    origin: np.ndarray


@routine
def _count_in(rows: Rows, row: int, weight: float, origin: np.ndarray, sums: np.ndarray) -> None:
    times = factor(rows, row)
    if len(rows.starts):
        axes, values = entries(rows, row)
        for entry in range(len(axes)):
            sums[np.uint32(axes[entry])] += weight * times * values[entry]
    else:
        values = rows.values[row]
        for axis in range(len(values)):
            sums[axis] += weight * (values[axis] * times - origin[axis])


@kernel
def add_rows(rows: Rows, first: int, labels: np.ndarray, weights: np.ndarray, totals: Totals) -> None:
    for i in range(len(labels)):
        _count_in(rows, first + i, weights[i], totals.origin, totals.sums[labels[i]])
        totals.mass[labels[i]] += weights[i]


@reordering
def _products(rows: Rows, row: int, origin: np.ndarray, a: np.ndarray, b: np.ndarray) -> tuple[float, float, float]:
    """Of the row with two sums, and with itself."""
    with_a = with_b = own = 0.0
    times = factor(rows, row)
    if len(rows.starts):
        axes, values = entries(rows, row)
        for entry in range(len(axes)):
            value, held = values[entry] * times, np.uint32(axes[entry])
            with_a, with_b, own = with_a + value * a[held], with_b + value * b[held], own + value * value
    else:
        values = rows.values[row]
        for axis in range(len(values)):
            value = values[axis] * times - origin[axis]
            with_a, with_b, own = with_a + value * a[axis], with_b + value * b[axis], own + value * value
    return with_a, with_b, own


@inline
def _added(totals: Totals, slot: int, weight: float, product: float, own: float, spherical: bool) -> float:
    """What the cluster's cost grows by if the row joins it with this weight, which is negative for leaving.

    That is w m/(m + w) d² for a mass m. On a sphere, a cluster costs its mass less the length of its sum.
    """
    mass, square = totals.mass[slot], totals.squares[slot]
    if spherical:
        growth = weight * (2 * product + weight * own)
        return weight - growth / (math.sqrt(max(square + growth, 0.0)) + math.sqrt(max(square, 0.0)))
    return weight * mass / (mass + weight) * (own - 2 * product / mass + square / (mass * mass))


@inline
def _fetch(rows: Rows, row: int) -> None:
    values = entries(rows, row)[1] if len(rows.starts) else rows.values[row]
    for axis in range(0, min(len(values), 512), 16):
        prefetch(values[axis:])


@kernel
def move_rows(rows: Rows, weights: np.ndarray, contests: np.ndarray, totals: Totals, passes: int, close: float) -> None:
    """Hartigan's moves. Each contest is a row, its cluster and the one that it may join; they are used up.

    A row stays for the next pass only if its move would cost less than `close` times what it would save.
    """
    count, spherical, sums = len(contests), len(rows.factors) > 0, totals.sums
    for _ in range(passes):
        kept = moves = 0
        for i in range(count):
            row, old, new = contests[i, 0], contests[i, 1], contests[i, 2]
            weight = weights[row]
            _fetch(rows, contests[min(i + AHEAD, count - 1), 0])
            with_old, with_new, own = _products(rows, row, totals.origin, sums[old], sums[new])
            saved = -_added(totals, old, -weight, with_old, own, spherical)
            paid = _added(totals, new, weight, with_new, own, spherical)
            if paid < saved - 1e-13 * weight * own and totals.mass[old] > weight * (1 + 1e-9):
                for slot, share, product in ((old, -weight, with_old), (new, weight, with_new)):
                    _count_in(rows, row, share, totals.origin, sums[slot])
                    totals.mass[slot] += share
                    totals.squares[slot] += share * (2 * product + share * own)
                old, new, saved, paid, moves = new, old, paid, saved, moves + 1
            contests[kept, 0], contests[kept, 1], contests[kept, 2] = row, old, new
            kept += paid < saved * close
        count = kept if moves else 0


@kernel
def shortlist_rows(
    first: int, labels: np.ndarray, squares: np.ndarray, allowed: np.ndarray, sites: np.ndarray, keys: np.ndarray
) -> None:
    """Offer each row to the shortlist of its cluster: a line of `sites` and of `keys`."""
    for i in range(len(labels)):
        if squares[i] < keys[labels[i], 0]:
            offer(Shortlist(sites[labels[i]], keys[labels[i]], allowed, True), first + i, squares[i])


@kernel
def serve_rows(
    source: Source,
    cover: Cover,
    rows: Rows,
    first: int,
    stop: int,
    columns: np.ndarray,
    point: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add to out[slot] what dense rows would gain or lose, were that centre at each of the 32 sites in columns[slot].

    A row counts for its two nearest centres.
    """
    for row in range(first, stop):
        tile, lane = row // WIDTH, row % WIDTH
        nearest, second = cover.nearest[tile, lane], cover.second[tile, lane]
        stage(rows, row, point)
        for slot, otherwise in ((cover.label[tile, lane], second), (cover.runner_up[tile, lane], nearest)):
            costs = minimum(charged(source, single(distances(columns[slot], point, source.norm))), otherwise)
            store(out[slot], load(out[slot]) + double(costs - nearest) * source.weights[tile, lane])
            if second == np.inf:
                break
