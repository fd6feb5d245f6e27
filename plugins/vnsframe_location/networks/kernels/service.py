"""Each node's two nearest open sites, and the prices and moves that follow from them.

A key is a whole number: a distance in its high bits, and the site that it leads to in its low ones. So sums are exact,
no two sites tie, and a site that is one of a node's two nearest is one of the two of every node on the way there. A
search from a site may therefore stop wherever it fails to beat the second key.

An amount is a complex number, whose real part is the weight out of reach and whose imaginary part is the cost of the
rest. The two are summed apart, so that no penalty drowns a cost.
"""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster import bundle, inline, kernel, routine
from vnsframe_location.networks.kernels.frontier import UNSEEN, Arcs, Frontier, Lists, pop, push, spread, take

NONE = -1


@bundle
class Layout(NamedTuple):
    """What no move changes."""

    inward: Arcs
    """From each node to those whose trips go on to it, with keys for lengths."""
    outward: Arcs
    weights: np.ndarray
    """[node]"""
    nodes: np.ndarray
    """[site]"""
    sites_at: Lists
    """[node]: the eligible ones."""
    n_fixed: int
    mask: int
    """The bits of a key that hold its site."""
    unit: float
    """The cost of a key of 1."""
    penalty: float
    """What a unit of weight costs while it is out of reach."""
    least_weight: float
    """A change in the weight out of reach that is smaller than this is rounding."""


@bundle
class Service(NamedTuple):
    """What a draft holds."""

    nearest: np.ndarray
    """[node]: a key, or UNSEEN."""
    second: np.ndarray
    slots: np.ndarray
    """[site]: its place in `centres`, or NONE."""
    n_open: np.ndarray
    """One number: how many slots are in use."""
    centres: np.ndarray
    losses: np.ndarray
    """[slot]: the amount that closing it would add."""
    masses: np.ndarray
    """[slot]: the weight that it serves."""


@bundle
class Scratch(NamedTuple):
    """The working space of one thread. It tells which centres the latest price or move has touched."""

    frontier: Frontier
    n_touched: np.ndarray
    touched: np.ndarray
    places: np.ndarray
    """[site]: its place in `touched`, if it is there."""
    shares: np.ndarray
    """By that place. Of a price, how much less the centre would be missed; of a move, the weight won or lost."""


@inline
def amount(layout: Layout, key: int) -> complex:
    return complex(1.0, 0.0) if key == UNSEEN else complex(0.0, (key & ~layout.mask) * layout.unit)


@inline
def between(layout: Layout, node: int, old: int, new: int) -> complex:
    """What the node adds if its key changes."""
    step, weight = amount(layout, new) - amount(layout, old), layout.weights[node]
    return complex(weight * step.real, weight * step.imag)


@inline
def worth(layout: Layout, change: complex) -> float:
    return change.imag + (layout.penalty * change.real if abs(change.real) > layout.least_weight else 0.0)


@inline
def touch(scratch: Scratch, site: int, share: complex) -> None:
    place, count = scratch.places[site], scratch.n_touched[0]
    if place >= count or scratch.touched[place] != site:
        place, scratch.n_touched[0] = count, count + 1
        scratch.places[site], scratch.touched[place], scratch.shares[place] = place, site, 0
    scratch.shares[place] += share


@inline
def _count(layout: Layout, service: Service, node: int, sign: int) -> None:
    """Add the node to its centre's sums, or take it off."""
    nearest, second = service.nearest[node], service.second[node]
    if nearest != UNSEEN:
        slot = service.slots[nearest & layout.mask]
        service.losses[slot] += between(layout, node, nearest, second) * sign
        service.masses[slot] += layout.weights[node] * sign


@kernel
def whole_amount(layout: Layout, service: Service) -> complex:
    found = complex(0.0, 0.0)
    for node, key in enumerate(service.nearest):
        found += between(layout, node, 0, key)
    return found


@kernel
def open_site(layout: Layout, service: Service, scratch: Scratch, site: int) -> complex:
    """It takes a last slot. Returns the change."""
    nearest, second, slot, change = service.nearest, service.second, service.n_open[0], complex(0.0, 0.0)
    service.slots[site], service.centres[slot], service.losses[slot], service.masses[slot] = slot, site, 0, 0
    service.n_open[0], scratch.n_touched[0] = slot + 1, 0
    for place in range(spread(layout.inward, scratch.frontier, layout.nodes[site], site, second)):
        node, key = take(scratch.frontier, place)
        _count(layout, service, node, -1)
        if key < nearest[node]:
            change += between(layout, node, nearest[node], key)
            if nearest[node] != UNSEEN:
                touch(scratch, nearest[node] & layout.mask, layout.weights[node])
        nearest[node], second[node] = min(key, nearest[node]), max(key, nearest[node])
        _count(layout, service, node, 1)
    return change


@kernel
def close_slot(layout: Layout, service: Service, scratch: Scratch, slot: int) -> complex:
    """The last centre takes the slot. Returns the change."""
    site, last, change = service.centres[slot], service.n_open[0] - 1, service.losses[slot]
    scratch.n_touched[0] = 0
    orphans = scratch.frontier.reached[: _withdraw(layout, service, scratch, site)]
    service.centres[slot], service.losses[slot] = service.centres[last], service.losses[last]
    service.masses[slot], service.slots[service.centres[last]] = service.masses[last], slot
    service.n_open[0], service.slots[site] = last, NONE
    _find_seconds(layout, service, scratch.frontier, orphans)
    for node in orphans:
        _count(layout, service, node, 1)
    return change


@routine
def _withdraw(layout: Layout, service: Service, scratch: Scratch, site: int) -> int:
    """Take the site from the nodes that have it, which all hang together. Lists them, and returns their number."""
    arcs, orphans = layout.inward, scratch.frontier.reached
    orphans[0] = layout.nodes[site]
    done, count = 0, int(_forget(layout, service, scratch, orphans[0], site))
    while done < count:
        for arc in range(arcs.starts[orphans[done]], arcs.starts[orphans[done] + 1]):
            orphans[count] = arcs.ends[arc]
            count += _forget(layout, service, scratch, arcs.ends[arc], site)
        done += 1
    return count


@inline
def _forget(layout: Layout, service: Service, scratch: Scratch, node: int, site: int) -> bool:
    nearest, second = service.nearest[node], service.second[node]
    was_nearest = nearest != UNSEEN and nearest & layout.mask == site
    if not (was_nearest or (second != UNSEEN and second & layout.mask == site)):
        return False
    _count(layout, service, node, -1)
    if was_nearest and second != UNSEEN:
        touch(scratch, second & layout.mask, layout.weights[node])
    service.nearest[node], service.second[node] = second if was_nearest else nearest, UNSEEN
    return True


@routine
def _find_seconds(layout: Layout, service: Service, frontier: Frontier, orphans: np.ndarray) -> None:
    """Each takes the best that its own sites and its neighbours offer, and passes it on."""
    outward, inward, at, size = layout.outward, layout.inward, layout.sites_at, 0
    for node in orphans:
        for site in at.sites[at.starts[node] : at.starts[node + 1]]:
            if service.slots[site] != NONE:
                _offer(layout, service, node, site)
        for arc in range(outward.starts[node], outward.starts[node + 1]):
            _offer(layout, service, node, service.nearest[outward.ends[arc]] + outward.lengths[arc])
            _offer(layout, service, node, service.second[outward.ends[arc]] + outward.lengths[arc])
        if service.second[node] != UNSEEN:
            size = push(frontier, size, service.second[node], node)
    while size:
        key, node = pop(frontier, size)
        size -= 1
        if key == service.second[node]:
            for arc in range(inward.starts[node], inward.starts[node + 1]):
                if _offer(layout, service, inward.ends[arc], key + inward.lengths[arc]):
                    size = push(frontier, size, key + inward.lengths[arc], inward.ends[arc])


@inline
def _offer(layout: Layout, service: Service, node: int, key: int) -> bool:
    better = key < service.second[node] and (key ^ service.nearest[node]) & layout.mask != 0
    if better:
        service.second[node] = key
    return better


@routine
def price(layout: Layout, service: Service, scratch: Scratch, site: int) -> tuple[complex, int]:
    """What opening the site would change, and how many nodes that took. As in FasterPAM, it prices all swaps too."""
    change, scratch.n_touched[0] = complex(0.0, 0.0), 0
    count = spread(layout.inward, scratch.frontier, layout.nodes[site], site, service.second)
    centre, relief = NONE, complex(0.0, 0.0)  # Nodes come in runs from one cluster, which are summed in a register.
    for place in range(count):
        node, key = take(scratch.frontier, place)
        nearest = service.nearest[node]
        change += between(layout, node, nearest, min(key, nearest))
        if nearest != UNSEEN:
            if nearest & layout.mask != centre:
                if centre != NONE:
                    touch(scratch, centre, relief)
                centre, relief = nearest & layout.mask, complex(0.0, 0.0)
            relief += between(layout, node, max(key, nearest), service.second[node])
    if centre != NONE:
        touch(scratch, centre, relief)
    return change, count


@routine
def best_swap(
    layout: Layout, service: Service, scratch: Scratch, opening: complex, refunds: np.ndarray
) -> tuple[int, float]:
    """The touched slot that the site just priced best takes over, and the change. `refunds` are by site."""
    best, least = NONE, np.inf
    for place in range(scratch.n_touched[0]):
        slot = service.slots[scratch.touched[place]]
        change = worth(layout, opening + service.losses[slot] - scratch.shares[place]) - refunds[scratch.touched[place]]
        if slot >= layout.n_fixed and change < least:
            best, least = slot, change
    return best, least


@bundle
class Prices(NamedTuple):
    """For each of some sites."""

    gains: np.ndarray
    slots: np.ndarray
    changes: np.ndarray


@kernel
def price_sites(
    layout: Layout, service: Service, scratch: Scratch, sites: np.ndarray, refunds: np.ndarray, spare: int, out: Prices
) -> None:
    """Of the centres that a site does not touch, only the one that is least missed can be best: the `spare` site."""
    for place, site in enumerate(sites):
        if service.slots[site] == NONE:
            opening = price(layout, service, scratch, site)[0]
            touch(scratch, spare, 0j)
            slot, change = best_swap(layout, service, scratch, opening, refunds)
            out.gains[place], out.slots[place], out.changes[place] = -worth(layout, opening), max(slot, 0), change
