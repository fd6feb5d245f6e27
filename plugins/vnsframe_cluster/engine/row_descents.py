"""Whole steps of the descents on a `RowLayout`, shared between threads."""

import numpy as np

from vnsframe import in_threads
from vnsframe_cluster.engine.blocks import LEAST_BLOCK, READING
from vnsframe_cluster.engine.compiler.lanes import WIDTH
from vnsframe_cluster.engine.kernels import exact, row_steps
from vnsframe_cluster.engine.kernels.cover import Cover
from vnsframe_cluster.engine.kernels.row_steps import Totals
from vnsframe_cluster.engine.kernels.source import Source
from vnsframe_cluster.engine.row_layout import RowLayout

SMALL_CLUSTER, FADING = 25, 0.6
"""In clusters of this size any row may move. In larger ones only a share may, those nearest a border, which falls with
this power of the size: a move there shifts the mean less, so another round is the better buy."""
WIDEST_CONTEST = 1.5
"""Nor may a row whose second squared distance is more than this multiple of its nearest."""
STILL_CLOSE = 0.15
"""The share of the margin within which a row stays contested after a pass."""
MOST_TEAMS = 8
"""More keep more threads busy, and mix the moves less."""


def cluster_totals(layout: RowLayout, cover: Cover, weights: np.ndarray, threads: int) -> Totals:
    """The sums of the clusters, with these weights by tile and lane."""
    rows, k = layout.rows, len(cover.centres)
    labels, weights, axes = cover.label.ravel(), weights.ravel(), layout.axes - bool(len(rows.factors))
    origin = np.zeros(axes) if len(rows.factors) else rows.origin

    def add(start: int, stop: int) -> Totals:
        totals = Totals(np.zeros((k, axes)), np.zeros(k), np.zeros(k), origin)
        row_steps.add_rows(rows, start, labels[start:stop], weights[start:stop], totals)
        return totals

    # Each block has sums of its own, which must stay small beside the rows.
    totals, *others = layout.over_rows(add, threads, most=max(1, rows.values.size // (16 * k * axes)))
    for other in others:
        totals.sums[:] += other.sums
        totals.mass[:] += other.mass
    return totals


def move_rows(layout: RowLayout, cover: Cover, totals: Totals, passes: int, threads: int) -> None:
    """Hartigan's moves of rows between their two nearest clusters, which change the totals alone.

    The clusters are dealt into teams, which meet as in a tournament. The matches of a round share no cluster, so they
    can be played side by side.
    """
    k, weights = len(cover.centres), layout.source.weights.ravel()
    nearest, second = cover.nearest.ravel(), cover.second.ravel()
    if totals.mass.min() < SMALL_CLUSTER * (usual := totals.mass.sum() / layout.n_clients):
        # A small cluster's mean follows a row, which makes leaving pay more and joining cost less.
        nearest = nearest * (totals.mass / np.maximum(totals.mass - usual, usual / 2)).astype(np.float32).take(
            cover.label.ravel()
        )
        second = second * (totals.mass / (totals.mass + usual) + 1e-9).astype(np.float32).take(cover.runner_up.ravel())
    some = slice(0, layout.n_clients, 1 + layout.n_clients // 1000)
    ratios = np.sort(np.minimum(second[some], WIDEST_CONTEST * nearest[some]) / np.maximum(nearest[some], 1e-30))
    share = (SMALL_CLUSTER * k / layout.n_clients) ** FADING
    ratio = max(float(ratios[int(share * len(ratios))]), 1 + 4 * k / layout.n_clients) if share < 1 else WIDEST_CONTEST
    contested = np.flatnonzero((second < ratio * nearest) & (weights > 0))
    limits = passes, 1 + STILL_CLOSE * (ratio - 1)
    contests = np.empty((len(contested), 3), np.int32)
    contests[:, 0], contests[:, 1], contests[:, 2] = (
        contested,
        cover.label.take(contested),
        cover.runner_up.take(contested),
    )
    np.einsum("ij,ij->i", totals.sums, totals.sums, out=totals.squares)

    matches = len(contests) * (layout.width + 8) * READING * passes / LEAST_BLOCK
    teams = 2 ** int(np.log2(max(1, min(MOST_TEAMS, k / 2, np.sqrt(2 * matches)))))
    if teams < 4:
        row_steps.move_rows(layout.rows, weights, contests, totals, *limits)
        return
    team = (np.arange(k) * teams // k).astype(np.uint8)
    own, other = team[contests[:, 1]], team[contests[:, 2]]
    match = (own ^ other) * np.uint8(teams) + np.minimum(own, other)
    contests = contests.take(np.argsort(match, kind="stable"), axis=0)
    played = np.split(contests, np.cumsum(np.bincount(match, minlength=teams * teams))[:-1])
    for first in range(0, len(played), teams):
        largest_first = sorted(filter(len, played[first : first + teams]), key=len, reverse=True)
        in_threads(
            lambda some: row_steps.move_rows(layout.rows, weights, some, totals, *limits), largest_first, threads
        )


def central_sites(
    layout: RowLayout, source: Source, cover: Cover, middles: np.ndarray, allowed: np.ndarray, threads: int
) -> np.ndarray:
    """[slot]: the best site for the centre, were it alone to move: of its own and the 31 nearest the middle."""
    k, labels = len(middles), cover.label.ravel()

    def shortlist(start: int, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sites, keys = np.full((k, WIDTH - 1), -1, np.int32), np.full((k, WIDTH - 1), np.inf)
        row_steps.shortlist_rows(start, labels[start : start + len(squares)], squares, allowed, sites, keys)
        return sites, keys

    sites, keys = map(np.hstack, zip(*layout.own_squares(labels, middles, shortlist, threads), strict=True))
    sites = np.take_along_axis(sites, np.argsort(keys, axis=1, kind="stable")[:, : WIDTH - 1], axis=1)
    centres = cover.centres[:, None]
    sites = np.hstack([centres, np.where((sites < 0) | np.isin(sites, centres), centres, sites)])
    columns = exact.as_columns(layout.site_places(sites.ravel()))

    def serve(start: int, stop: int) -> np.ndarray:
        costs, point = np.zeros(sites.shape), np.empty(layout.axes, layout.dtype)
        row_steps.serve_rows(source, cover, layout.rows, start, stop, columns, point, costs)
        return costs

    return sites[np.arange(k), np.sum(layout.over_rows(serve, threads), axis=0).argmin(axis=1)]
