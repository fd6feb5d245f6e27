"""Descents and jumps that look only at the clusters which they disturb, however large the network.

A venture is a few jumps and the descent after them. It is kept if it gains, and otherwise undone.
"""

from typing import Any, NamedTuple

import numpy as np

from vnsframe_cluster import bundle, inline, kernel, routine
from vnsframe_location.networks.kernels.frontier import JUNCTION, UNSEEN, spread
from vnsframe_location.networks.kernels.service import (
    NONE,
    Layout,
    Scratch,
    Service,
    amount,
    best_swap,
    close_slot,
    open_site,
    price,
    touch,
    worth,
)

_whole: Any = np.int64
"""Numbers of other types would compile a routine again, or be mixed into floats."""

END = 2**31 - 1
"""In a journal, what follows the moves of a venture. A site stands for its opening, and ~site for its closing."""
MOST_MOVES = 128
"""A venture ends when it has made so many that have not cancelled out."""
STAYING = 0.9
"""A client with at least this share of its trip left stays at its own node, junction or not."""
FEWEST_RIVALS, MOST_RIVALS = 2, 64
"""A jump that is not local closes the least missed of from so few to so many random centres."""

COUNTS = np.dtype(
    [(name, np.int64) for name in ("head", "tail", "sweep", "kept", "moves", "begun", "work", "under_way")]
    + [("random", np.uint64), ("change", complex), ("charge", float), ("before", float)]
)
"""Where a search stands: in its queue, in its journal, among its draws, and in cost since the venture began."""


@bundle
class Rules(NamedTuple):
    charges: np.ndarray
    """[site]: its opening cost."""
    handiest: np.ndarray
    """[node]: the eligible site nearest to it, or NONE."""
    uneven: bool
    """Whether the charges differ."""
    any_number: bool
    least_gain: float
    candidates: int
    slack: float
    hope: float


@bundle
class Search(NamedTuple):
    layout: Layout
    service: Service
    scratch: Scratch
    rules: Rules
    counts: np.ndarray
    """One record of COUNTS."""
    queue: np.ndarray
    """A ring of the centres that are to be visited."""
    stirred: np.ndarray
    """[site]: the weight that it has won or lost since its last visit; inf while it is in the queue."""
    finalists: np.ndarray
    journal: np.ndarray


@inline
def _random(counts: Any) -> float:
    """From 0 to 1, by Knuth's linear congruence."""
    counts.random = counts.random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (counts.random >> np.uint64(11)) / 2.0**53


@inline
def _balance(search: Search) -> float:
    return worth(search.layout, search.counts[0].change) + search.counts[0].charge


@routine
def _stir(search: Search, site: int, weight: float) -> None:
    if search.stirred[site] < np.inf:
        search.stirred[site] += weight
        if search.stirred[site] > search.rules.slack * search.service.masses[search.service.slots[site]]:
            search.stirred[site], search.queue[search.counts[0].tail % len(search.queue)] = np.inf, site
            search.counts[0].tail += 1


@routine
def _next_in_queue(search: Search) -> int:
    site = search.queue[search.counts[0].head % len(search.queue)]
    search.counts[0].head += 1
    search.stirred[site] = 0
    return site


@routine
def _move(search: Search, move: int) -> None:
    """Make it, note it in the journal, and stir the clusters that it changes."""
    layout, service, scratch, counts = search.layout, search.service, search.scratch, search.counts[0]
    if move >= 0:
        counts.change += open_site(layout, service, scratch, move)
        counts.charge += search.rules.charges[move]
        _stir(search, move, np.inf)
    else:
        counts.change += close_slot(layout, service, scratch, _whole(service.slots[~move]))
        counts.charge -= search.rules.charges[~move]
    for place in range(scratch.n_touched[0]):
        _stir(search, scratch.touched[place], scratch.shares[place].real)
    for place in range(counts.kept, counts.moves):
        if search.journal[place] == ~move:
            counts.moves -= 1
            search.journal[place] = search.journal[counts.moves]
            return
    search.journal[counts.moves] = move
    counts.moves += 1


@inline
def _has_room(search: Search) -> bool:
    return search.service.n_open[0] + MOST_MOVES < len(search.service.centres)


@routine
def _site_on_trip(search: Search, node: int, share: float) -> int:
    """A site by the node's trip, at the first junction from which at most that share of it is left.

    So a junction is the likelier, the more trips pass through it. Returns NONE for a site that is open.
    """
    arcs, nearest, handiest = search.layout.outward, search.service.nearest, search.rules.handiest
    goal, here = share * nearest[node], node
    while share < STAYING and nearest[here] != UNSEEN:
        arc, last = _whole(arcs.starts[here]), _whole(arcs.starts[here + 1])
        while arc < last and nearest[arcs.ends[arc]] + arcs.lengths[arc] != nearest[here]:
            arc += 1
        if arc == last or search.service.slots[handiest[arcs.ends[arc]]] != NONE:
            break
        here = _whole(arcs.ends[arc])
        if nearest[node] > goal or arcs.onward[arc] == JUNCTION:
            node = here
        if nearest[here] <= goal and arcs.onward[arc] == JUNCTION:
            break
    site = handiest[node]
    return site if site != NONE and search.service.slots[site] == NONE else NONE


@routine
def _bargain(search: Search, members: np.ndarray, rate: float) -> int:
    """The closed site by these nodes whose charge is least, counting its distance from the centre at a rate."""
    best, least = NONE, np.inf
    for node in members:
        site = search.rules.handiest[node]
        cost = search.rules.charges[site] + rate * amount(search.layout, search.service.nearest[node]).imag
        if cost < least and search.service.slots[site] == NONE:
            best, least = site, cost
    return best


@routine
def _choose_finalists(search: Search, centre: int) -> int:
    """Sites by the trips of members that are drawn by weight. Most lie near the centre. Returns their number."""
    layout, frontier, counts, wanted = search.layout, search.scratch.frontier, search.counts[0], search.rules.candidates
    members = frontier.reached[
        : spread(layout.inward, frontier, layout.nodes[centre], centre - 1, search.service.nearest)
    ]
    mass, found = search.service.masses[search.service.slots[centre]], _whole(0)
    passed, next_draw = 0.0, _random(counts)
    for node in members:
        frontier.keys[node] = UNSEEN
        passed += search.layout.weights[node] * wanted / max(mass, search.layout.least_weight)
        while next_draw < min(passed, wanted):
            found = _list_once(search.finalists, found, _site_on_trip(search, _whole(node), _random(counts) ** 2))
            next_draw = np.floor(next_draw) + 1 + _random(counts)
    for _ in range(wanted // 2 * search.rules.uneven):
        found = _list_once(search.finalists, found, _bargain(search, members, mass * _random(counts) ** 3))
    return found


@inline
def _list_once(sites: np.ndarray, count: int, site: int) -> int:
    for other in sites[:count]:
        if other == site:
            return count
    sites[count] = site
    return count + (site != NONE)


@routine
def _visit(search: Search, centre: int) -> None:
    """Make the best move that a few sites of the cluster offer, if it gains. In a venture that is a swap."""
    layout, service, scratch, charges = search.layout, search.service, search.scratch, search.rules.charges
    slot, resize = _whole(service.slots[centre]), search.rules.any_number and not search.counts[0].under_way
    if slot == NONE:
        return
    best_site, best_slot, least = NONE, NONE, -search.rules.least_gain
    may_close = resize and slot >= layout.n_fixed and service.n_open[0] > 1
    if may_close and worth(layout, service.losses[slot]) - charges[centre] < least:
        best_slot, least = slot, worth(layout, service.losses[slot]) - charges[centre]
    for site in search.finalists[: _choose_finalists(search, centre)]:
        opening, work = price(layout, service, scratch, site)
        search.counts[0].work += work
        slot, change = best_swap(layout, service, scratch, opening, charges)
        if resize and worth(layout, opening) < change and _has_room(search):
            slot, change = NONE, worth(layout, opening)
        if change + charges[site] < least:
            best_site, best_slot, least = site, slot, change + charges[site]
    _exchange(search, best_slot, best_site)


@routine
def _exchange(search: Search, slot: int, site: int) -> None:
    """Open the site and close the slot. Either may be NONE."""
    leaving = _whole(search.service.centres[max(slot, 0)])
    if site != NONE:
        _move(search, site)
    if slot != NONE:
        _move(search, ~leaving)


@routine
def _least_missed(search: Search) -> int:
    """Of some random slots."""
    layout, service, counts = search.layout, search.service, search.counts[0]
    best, least, movable = NONE, np.inf, service.n_open[0] - layout.n_fixed
    for _ in range(min(movable, int(FEWEST_RIVALS * (MOST_RIVALS / FEWEST_RIVALS) ** _random(counts)))):
        slot = layout.n_fixed + int(_random(counts) * movable)
        loss = worth(layout, service.losses[slot]) - search.rules.charges[service.centres[slot]]
        if loss < least:
            best, least = slot, loss
    return best


@routine
def _jump(search: Search, nodes: np.ndarray, local: float) -> None:
    """Make the cheapest of a few swaps towards these nodes. With any number of sites, some only open or close."""
    layout, service, scratch, counts = search.layout, search.service, search.scratch, search.counts[0]
    kind = int(3 * _random(counts)) if search.rules.any_number else 0
    spare, nearby = _least_missed(search), _random(counts) < local
    best_site, best_slot, least = NONE, NONE, np.inf
    if kind == 1 and service.n_open[0] > 1:
        best_slot, nodes = spare, nodes[:0]
    for node in nodes:
        site = _site_on_trip(search, node, _random(counts) ** 0.3)
        if site != NONE:
            opening, work = price(layout, service, scratch, site)
            counts.work += work
            slot, change = NONE, worth(layout, opening)
            if kind != 2 or not _has_room(search):
                slot, change = _swap_for_jump(search, opening, spare, nearby)
            if change + search.rules.charges[site] < least:
                best_site, best_slot, least = site, slot, change + search.rules.charges[site]
    _exchange(search, best_slot, best_site)


@routine
def _swap_for_jump(search: Search, opening: complex, spare: int, nearby: bool) -> tuple[int, float]:
    """It closes a centre next door, or else the spare one."""
    layout, service, scratch = search.layout, search.service, search.scratch
    if not nearby:
        scratch.n_touched[0] = 0
    if spare != NONE:
        touch(scratch, service.centres[spare], 0j)
    return best_swap(layout, service, scratch, opening, search.rules.charges)


@routine
def _goes_on(search: Search) -> bool:
    """Whether the venture's descent has more to visit and, after each sweep, hope of a gain."""
    counts = search.counts[0]
    if counts.head == counts.tail or not 0 < counts.moves - counts.kept < MOST_MOVES // 2:
        return False
    if counts.head < counts.sweep:
        return True
    before, counts.before, counts.sweep = counts.before, _balance(search), counts.tail
    return before - counts.before >= search.rules.hope * counts.before


@routine
def _conclude(search: Search) -> None:
    """Keep the venture if it has gained, and otherwise undo it."""
    counts = search.counts[0]
    if counts.moves > counts.kept and _balance(search) < -search.rules.least_gain:
        search.journal[counts.moves] = END
        counts.kept = counts.moves = counts.moves + 1
    while counts.moves > counts.kept:
        _move(search, ~search.journal[counts.moves - 1])
    while counts.head < counts.tail:
        _next_in_queue(search)
    counts.change, counts.charge, counts.before, counts.sweep, counts.under_way = 0, 0, np.inf, 0, False


@kernel
def venture(search: Search, draws: np.ndarray, local: float, work: int) -> bool:
    """Go on with the ventures, whose draws are [venture, jump, try]. Returns whether all are done."""
    counts = search.counts[0]
    counts.work = 0
    while counts.work < work:
        counts.work += 1
        if not counts.under_way:
            if counts.begun == len(draws):
                return True
            for jump in range(draws.shape[1]):
                _jump(search, draws[counts.begun, jump], local)
            counts.begun, counts.under_way = counts.begun + 1, True
        elif _goes_on(search):
            _visit(search, _next_in_queue(search))
        else:
            _conclude(search)
    return False


@kernel
def descend(search: Search, work: int) -> bool:
    """Visit the centres in the queue, and those that their moves stir. Returns whether none is left."""
    counts = search.counts[0]
    counts.work = 0
    while counts.work < work and counts.head < counts.tail:
        _visit(search, _next_in_queue(search))
        counts.work, counts.moves = counts.work + 1, 0
    return counts.head == counts.tail


@kernel
def replay(search: Search, moves: np.ndarray) -> None:
    """Repeat another search's venture, if its sites are still as it found them. Falling order opens first."""
    service, closing = search.service, 0
    for move in moves:
        closing += 1 if move < 0 else -1
        if (service.slots[max(move, ~move)] == NONE) != (move >= 0):
            return
    if closing < service.n_open[0] and _has_room(search):
        for move in moves:
            _move(search, move)
        _conclude(search)
