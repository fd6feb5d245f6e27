"""Drafts: the fast way from one solution to the next."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from vnsframe import InputError, Run
from vnsframe_cluster.engine.kernels import draws, jumps, middles, neighbours, norms, swaps
from vnsframe_cluster.engine.state import State
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.transform import Transform

SAMPLE_SHARES = (0.45, 0.45, 0.1)
"""What is drawn by weight, by cost, and equally from each cluster. The last two keep small groups in a sample."""


class Draft(ABC):
    """A solution that may be changed, with each client's two nearest centres kept up to date. It serves one thread.

    Its costs are those of `transform`, to about seven digits. A client that no centre reaches costs a large penalty.
    Once the run has expired, a long list of sites is priced only in part, and the rest get an infinite change.
    """

    _state: State
    _frozen: Solution | None
    """The solution that shares the state, which must then be copied before it is changed."""

    def __init__(self, solution: Solution, transform: Transform, run: Run[Solution] | None) -> None:
        self.transform, self._run = transform, run
        self._begin(solution)

    def freeze(self) -> Solution:
        """The solution as it stands. The draft can go on from there."""
        if self._frozen is None:
            self._frozen = Solution(self.problem, self.centres, {self.transform: self._state})
        return self._frozen

    @property
    @abstractmethod
    def centres(self) -> np.ndarray:
        """Site numbers, or rows of coordinates."""

    @property
    @abstractmethod
    def places(self) -> np.ndarray:
        """[slot, axis]: where the centres lie, in coordinates of the kernels' own. Any metric has some."""

    @property
    def cost(self) -> float:
        return float(self._state.cover.cost[0]) * self._unit

    @property
    def standing(self) -> tuple[float, float]:
        """The weight that no centre reaches, and the cost of the other clients."""
        space = self.problem.space
        if not space.unreachable or self.transform.bounded:
            return 0.0, self.cost
        nearest = self.nearest
        reached = nearest < self._state.charge.cap * self._unit
        return float(np.sum(space.weights, where=~reached)), float(np.sum(space.weights * nearest, where=reached))

    @property
    def to_beat(self) -> float:
        """The cost of the run's current solution, if the run minimises that cost; otherwise infinity."""
        run: Any = self._run
        if not hasattr(run, "current") or getattr(run.objective, "transform", None) != self.transform:
            return math.inf
        return run.current.solution.edit(run).cost if self.problem.space.unreachable else run.current.value

    @property
    def labels(self) -> np.ndarray:
        """[client]: the slot of the nearest centre."""
        return self._state.layout.by_row(self._state.cover.label)

    @property
    def runners_up(self) -> np.ndarray:
        """[client]: the slot of the second-nearest centre, if there is one."""
        return self._state.layout.by_row(self._state.cover.runner_up)

    @property
    def nearest(self) -> np.ndarray:
        """[client]: the cost at that centre, before the weight."""
        return self._state.layout.by_row(self._state.cover.nearest) * np.float64(self._unit)

    @property
    def second(self) -> np.ndarray:
        """[client]: the cost at the second-nearest centre, which is infinite if there is none."""
        return self._state.layout.by_row(self._state.cover.second) * np.float64(self._unit)

    @property
    def losses(self) -> np.ndarray:
        """[slot]: what closing the centre would add to the cost. Infinite for a fixed one, or the only one."""
        cover = self._state.cover
        return cover.loss[: len(cover.centres)] * self._unit if len(cover.centres) > 1 else np.array([np.inf])

    def gains(self, sites: Any) -> np.ndarray:
        """What opening each site would take off the cost."""
        return self._workspace.savings(self._state.cover, self._as_sites(sites), self._expired) * self._unit

    def best_swaps(self, sites: Any, refunds: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """For each site, the slot that it best takes over, and the change in cost. All K swaps cost what one does.

        `refunds` has for each slot what closing it saves besides, which is taken off the change.
        """
        cover = self._state.cover
        if refunds is not None:
            cover = cover._replace(loss=cover.loss.copy())
            cover.loss[: len(cover.centres)] -= refunds / self._unit
        return self._scan(self._as_sites(sites), None, -np.inf, cover)

    def swap_changes(self, slots: Any, sites: Any) -> np.ndarray:
        """The change in cost, were each site to take over its slot."""
        return self._scan(self._as_sites(sites), slots, -np.inf)[1]

    @property
    def open_sites(self) -> np.ndarray:
        """The sites that are centres, of which free centres have none."""
        sites = self._state.cover.centres
        return sites[sites >= 0]

    def closed(self, sites: np.ndarray) -> np.ndarray:
        """Those of the sites that are not centres."""
        is_open = np.zeros(len(self.problem.space.eligible), bool)
        is_open[self.open_sites] = True
        return sites[~is_open[sites]]

    def swap(self, slot: int, site: int) -> None:
        """Move the centre in this slot to the site, which for free centres is a row."""
        self._check_slot(slot)
        if site != self._state.cover.centres[slot] or site < 0:
            self._check_site(site)
            self._move(int(slot), int(site))

    @abstractmethod
    def adopt(self, other: Solution, slots: np.ndarray) -> None:
        """Move the centres in these slots to where another solution has them, unless that site is taken."""

    def open(self, site: int) -> None:
        """Add a centre, in a new last slot. The draft's problem then has one more cluster."""
        self._check_site(site)
        self._rebuild(np.concatenate([self.centres, self.problem.as_centres([site])[-1:]]))

    def close(self, slot: int) -> None:
        """Take a centre away. The last centre takes its slot, and the draft's problem has one cluster fewer."""
        self._check_slot(slot)
        if len(centres := self.centres) == 1:
            raise InputError("The only centre cannot be closed. Open another first.")
        centres[slot] = centres[-1]
        self._rebuild(centres[:-1])

    def jump(self, tries: int, odds: float, rng: np.random.Generator) -> None:
        """Make the cheapest of some random swaps, even if it raises the cost.

        Each opens the site of a client drawn by its cost. It closes that client's second-nearest centre, or a cheaper
        one among a random share `odds` of them all.
        """
        if not 1 <= tries <= 64:
            raise InputError(f"A jump takes from 1 to 64 tries, not {tries}.")
        workspace, cover, tries = self._workspace, self._state.cover, min(tries, self._workspace.room)
        arguments = np.empty((3, tries), np.int32), rng.random(len(cover.loss) + tries), float(odds)
        slot, site = workspace.call(jumps.choose_jump, cover, workspace.single, *arguments)
        if slot >= 0:
            self._move(slot, site)

    @abstractmethod
    def recentre(self, sites: np.ndarray) -> None:
        """Lloyd's step: move each centre to its cluster's mean or, if it must be a site, to the nearest of these."""

    def near_means(self, count: int) -> np.ndarray:
        """[slot, count]: the sites nearest each cluster's mean, in no order, and -1 where there are too few."""
        return self._near(self._means(), count, self._state.layout.eligible)

    def near_centres(self, count: int) -> np.ndarray:
        """[slot, count]: the same for each centre, among the sites that are not centres."""
        allowed = self._state.layout.eligible.copy()
        allowed[self.open_sites] = False
        return self._near(self.places, count, allowed)

    @property
    def site_slots(self) -> np.ndarray:
        """[site]: the slot of the centre that it is nearest to, or about so."""
        return self.labels

    def sample(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """[client]: weights, of which about so many are above 0, under which any solution costs about the same.

        This is sensitivity sampling. Draws are evenly spaced along the tiles, which spreads them better than chance.
        """
        cover, layout = self._state.cover, self._state.layout
        weights, mass = layout.source.weights, np.zeros(self.problem.n_clusters)
        draws.cluster_masses(weights, cover, mass)
        by_weight, by_cost, by_cluster = np.multiply(SAMPLE_SHARES, [1, cover.cost[0] > 0, 1])
        of_cluster = by_weight / mass.sum() + np.divide(
            by_cluster / np.count_nonzero(mass), mass, out=mass * 0, where=mass > 0
        )
        odds = np.append(of_cluster, by_cost / (cover.cost[0] or 1.0)) / (by_weight + by_cost + by_cluster)
        drawn, stands_for, shares = np.empty(size, int), np.empty(size), np.zeros(layout.n_clients)
        count = draws.sample_clients(weights, cover, odds, rng.random() * (1 - 1e-6), drawn, stands_for)
        shares[layout.source.clients.rows.ravel()[drawn[:count]]] = stands_for[:count]
        return shares

    def _begin(self, solution: Solution) -> None:
        self.problem = solution.problem
        self._frozen = solution
        self._state = solution._state(self.transform, self._run)
        self._workspace, self._unit = self._state.workspace, self._state.charge.unit
        self._workspace.threads = self._threads = self._run.threads if self._run else 1

    def _own(self, descent: object = None) -> State:
        """The state, to change. A descent finds only its own marks of settled centres."""
        if self._frozen is not None:
            self._state, self._frozen = self._state.copy(), None
        if descent is not None and descent != self._state.settled_by:
            self._state.cover.slack[:], self._state.settled_by = -1, descent
        return self._state

    def _rebuild(self, centres: np.ndarray) -> None:
        problem = self.problem if len(centres) == self.problem.n_clusters else self.problem.with_clusters(len(centres))
        self._begin(problem.solution(centres))

    @abstractmethod
    def _move(self, slot: int, site: int) -> None: ...

    def _expired(self) -> bool:
        return self._run is not None and self._run.expired

    def _scan(self, sites: np.ndarray, slots: Any, below: float, cover: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """Price each site, for its slot or for the best, and make in turn the swaps that change less than `below`."""
        if slots is None:
            slots = np.full(len(sites), swaps.ANY_SLOT, np.int32)
        elif len(slots := np.full(len(sites), slots, np.int32)):
            self._check_slot(slots.min())
            self._check_slot(slots.max())
        changes = np.full(len(sites), np.inf)
        for part in self._workspace.batches(len(sites), self._expired):
            changes[part] = below
            self._workspace.call(swaps.scan, cover or self._state.cover, sites[part], slots[part], changes[part])
        return slots, changes * self._unit

    def _means(self) -> np.ndarray:
        means = self.places
        self._workspace.call(middles.find_means, self._state.cover, means)
        return means

    def _near(self, points: np.ndarray, count: int, allowed: np.ndarray) -> np.ndarray:
        source, found = self._workspace.source, np.empty((len(points), max(count, 0)), np.int32)
        if found.size:
            norm = norms.SQUARED if source.norm <= norms.ARC else source.norm  # These three order sites alike.
            shortlist = neighbours.new_shortlist(count, allowed)
            neighbours.nearest_sites(source.sites, points, norm, shortlist, self._workspace.scratch.pull[0], found)
        return found

    def _as_sites(self, sites: Any) -> np.ndarray:
        sites, n_sites = np.asarray(sites), len(self._state.layout.eligible)
        if sites.ndim != 1 or (len(sites) and sites.dtype.kind not in "iu"):
            raise InputError(f"The sites must be a list of whole numbers; got {sites!r:.80}.")
        if len(sites) and not 0 <= sites.min() <= sites.max() < n_sites:
            raise InputError(f"Sites are numbered from 0 to {n_sites - 1}; got {sites.min()} to {sites.max()}.")
        return sites.astype(np.int32)

    def _check_slot(self, slot: int) -> None:
        if not self.problem.n_fixed <= slot < self.problem.n_clusters:
            raise InputError(f"There is no movable centre {slot}.")

    def _check_site(self, site: int) -> None:
        eligible = self._state.layout.eligible
        if not 0 <= site < len(eligible):
            raise InputError(f"There is no site {site}.")
        if not eligible[site] or site in self._state.cover.centres:
            raise InputError(f"Site {site} is already a centre, or may not be one.")
