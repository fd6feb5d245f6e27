"""Free centres: Lloyd's and Hartigan's steps, over a cover whose centres are the means of their clusters."""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import inline, kernel, reordering, routine
from vnsframe_cluster.engine.compiler.lanes import (
    EVERY_LANE,
    WIDTH,
    first_lane,
    largest,
    load,
    minimum,
    spread,
    store,
    where,
)
from vnsframe_cluster.engine.kernels.cover import Cover, Scratch, claim, place, release, repair
from vnsframe_cluster.engine.kernels.draws import draw_client
from vnsframe_cluster.engine.kernels.norms import SQUARED, four_distances, squared_distance
from vnsframe_cluster.engine.kernels.source import Source

CONTESTED = 2.0
"""A client may change cluster within a round if its second squared distance is under this multiple of its nearest."""


@bundle
class Frame(NamedTuple):
    """The caller's rows, and how the source's coordinates come from them: (row − origin) × scale."""

    rows: np.ndarray
    origin: np.ndarray
    scale: float


@bundle
class Clusters(NamedTuple):
    """Between kernel calls the clusters are those of the cover's labels. Within one, the scratch has the members."""

    sums: np.ndarray
    """[slot, axis]: of weight × (row − origin)."""
    mass: np.ndarray
    size: np.ndarray
    """[slot]: the number of clients with weight."""
    centres: np.ndarray
    """[slot, axis]: in the caller's coordinates."""
    places: np.ndarray
    """[slot, axis]: in the source's. The cover's places catch up at the end of each round."""
    moved_in: np.ndarray
    """[slot]: the pass of this round in which the centre last moved, or -1."""


@reordering
def _count_in(row: np.ndarray, origin: np.ndarray, weight: float, sums: np.ndarray) -> None:
    for axis in range(len(row)):
        sums[axis] += weight * (row[axis] - origin[axis])


@inline
def _transfer(
    source: Source, frame: Frame, clusters: Clusters, member: np.ndarray, tile: int, lane: int, slot: int
) -> None:
    """Move a client into the sums of another cluster."""
    row, weight = frame.rows[source.clients.rows[tile, lane]], source.weights[tile, lane]
    for cluster, sign in ((np.int64(member[tile, lane]), -1), (np.int64(slot), 1)):
        if weight > 0 and cluster >= 0:
            _count_in(row, frame.origin, sign * weight, clusters.sums[cluster])
            clusters.mass[cluster] += sign * weight
            clusters.size[cluster] += sign
    member[tile, lane] = slot


@inline
def _recentre(frame: Frame, clusters: Clusters, slot: int) -> None:
    share = 1.0 / clusters.mass[slot]
    sums, centre, position, origin = clusters.sums[slot], clusters.centres[slot], clusters.places[slot], frame.origin
    for axis in range(len(origin)):
        centre[axis] = origin[axis] + sums[axis] * share
        position[axis] = sums[axis] * share * frame.scale


@inline
def _relocate(source: Source, frame: Frame, clusters: Clusters, slot: int, row: int) -> None:
    for axis in range(len(frame.origin)):
        clusters.centres[slot, axis], clusters.places[slot, axis] = frame.rows[row, axis], source.points[row, axis]


@inline
def _stir(source: Source, cover: Cover, clusters: Clusters, marked: np.ndarray, slot: int, turn: int) -> None:
    if clusters.moved_in[slot] < 0:
        release(source, cover, marked, slot)
    clusters.moved_in[slot] = turn


@routine
def _reassign(source: Source, cover: Cover, scratch: Scratch, frame: Frame, clusters: Clusters) -> None:
    """Bring the cover up to the stirred centres, and the sums up to the cover."""
    for slot in range(len(cover.centres)):
        if clusters.moved_in[slot] >= 0:
            clusters.moved_in[slot] = -1
            place(cover, slot, clusters.places[slot])
            claim(source, cover, scratch.marked, slot)
    repair(source, cover, scratch)
    for tile in range(len(cover.label)):
        changed = (load(cover.label[tile]) == load(scratch.member[tile])) ^ EVERY_LANE
        while changed:
            lane = first_lane(changed)
            # The cover cannot know of a client that was moved and now returns, so both clusters are marked here.
            cover.slack[cover.label[tile, lane]] = cover.slack[max(scratch.member[tile, lane], 0)] = -1.0
            _transfer(source, frame, clusters, scratch.member, tile, lane, cover.label[tile, lane])
            changed &= changed - 1


@kernel
def move_centres(
    source: Source, cover: Cover, scratch: Scratch, frame: Frame, clusters: Clusters, slots: np.ndarray
) -> None:
    """Bring the cover up to the clusters' new places in these slots. Clusters without mass are counted afresh."""
    counted = False
    for mass in clusters.mass:
        counted |= mass > 0
    for tile in range(len(cover.label)):
        store(scratch.member[tile], load(cover.label[tile]) if counted else spread(-1, cover.label))
    for slot in slots:
        _stir(source, cover, clusters, scratch.marked, slot, 0)
    _reassign(source, cover, scratch, frame, clusters)


@inline
def _rivals(cover: Cover, scratch: Scratch, clusters: Clusters, tile: int, since: int) -> int:
    """List the centres that compete for the tile's clients. Returns their number, or 0 if none has moved lately."""
    contested = load(cover.second[tile]) <= load(cover.nearest[tile]) * CONTESTED
    member, runner_up = load(scratch.member[tile]), load(cover.runner_up[tile])
    members, runners, count, latest = contested, contested, 0, -1
    while members | runners:
        slot = scratch.member[tile, first_lane(members)] if members else cover.runner_up[tile, first_lane(runners)]
        members, runners = members & ~(member == slot), runners & ~(runner_up == slot)
        scratch.slots[count], count, latest = slot, count + 1, max(latest, clusters.moved_in[slot])
    return count if latest >= since else 0


@inline
def _tempted(source: Source, scratch: Scratch, clusters: Clusters, tile: int, count: int) -> int:
    """The mask of the clients that may gain by a move, with their targets. Each is taken to be the tile's heaviest."""
    member, heaviest = load(scratch.member[tile]), largest(load(source.weights[tile]))
    leaving, joining, target = spread(0.0, clusters.places), spread(np.inf, clusters.places), member
    for start in range(0, count, 4):
        found = four_distances(source.clients.columns[tile], clusters.places, scratch.slots, start, count, SQUARED)
        for i in range(min(4, count - start)):
            slot = scratch.slots[start + i]
            mass, own = clusters.mass[slot], member == slot
            leaving = where(own, found[i] * (mass / max(mass - heaviest, 1e-9 * mass)), leaving)
            price = where(own, np.inf, found[i] * (mass / (mass + heaviest)))
            target, joining = where(price < joining, slot, target), minimum(price, joining)
    store(scratch.targets, target)
    return joining < leaving


@routine
def _hartigan_pass(
    source: Source, cover: Cover, scratch: Scratch, frame: Frame, clusters: Clusters, turn: int
) -> float:
    """Move single clients between the clusters of the marked tiles, and return the gain.

    A client of weight w saves w m/(m − w) d² by leaving a cluster of mass m, and pays w m/(m + w) d² to join one.
    """
    gain = 0.0
    for group in range(len(scratch.marked)):
        tiles = scratch.marked[group]
        while tiles:
            tile = group * WIDTH + first_lane(tiles)
            tiles &= tiles - 1
            count = _rivals(cover, scratch, clusters, tile, turn - 1)
            tempted = _tempted(source, scratch, clusters, tile, count) if count > 1 else 0
            while tempted:
                lane = first_lane(tempted)
                tempted &= tempted - 1
                old, new, weight = scratch.member[tile, lane], scratch.targets[lane], source.weights[tile, lane]
                row, left = frame.rows[source.clients.rows[tile, lane]], clusters.mass[old] - weight
                if weight == 0 or clusters.size[old] < 2 or left <= 0:
                    continue
                saved = squared_distance(row, clusters.centres[old]) * clusters.mass[old] / left
                paid = squared_distance(row, clusters.centres[new]) * clusters.mass[new] / (clusters.mass[new] + weight)
                if paid < saved * (1 - 1e-12):
                    gain += (saved - paid) * weight
                    _transfer(source, frame, clusters, scratch.member, tile, lane, new)
                    for slot in (old, new):
                        _stir(source, cover, clusters, scratch.marked, slot, turn)
                        _recentre(frame, clusters, slot)
    return gain * frame.scale * frame.scale


@kernel
def refine(
    source: Source,
    cover: Cover,
    scratch: Scratch,
    frame: Frame,
    clusters: Clusters,
    passes: int,
    enough: float,
    uniform: float,
) -> None:
    """One round: move centres to their means, make passes of Hartigan's moves while they gain enough, and reassign."""
    for tile in range(len(cover.label)):
        store(scratch.member[tile], load(cover.label[tile]))
    for slot in range(len(cover.centres)):
        if clusters.size[slot] == 0:
            clusters.mass[slot] = 0.0
            for axis in range(len(frame.origin)):
                clusters.sums[slot, axis] = 0.0
            tile, lane = draw_client(source, cover, (uniform + slot * 0.618) % 1.0)
            _stir(source, cover, clusters, scratch.marked, slot, 0)
            _relocate(source, frame, clusters, slot, source.clients.rows[tile, lane])
        elif cover.slack[slot] < 0:
            _stir(source, cover, clusters, scratch.marked, slot, 0)
            _recentre(frame, clusters, slot)
        cover.slack[slot] = 0.0
    for turn in range(1, passes + 1):
        if _hartigan_pass(source, cover, scratch, frame, clusters, turn) <= enough:
            break
    _reassign(source, cover, scratch, frame, clusters)
