"""Which sites cover which clients, in the form that annealing needs; on large data, for a sample."""

from __future__ import annotations

import math

import attrs
import numpy as np

from vnsframe import Run
from vnsframe_cluster import Pairs
from vnsframe_location.kernels.slides import BEST, OFFER_WORK, Rows, Slides, begin_slides, slide
from vnsframe_location.places import Area, Siting

STAGES = 12
"""In how many steps the heat falls."""
CALL_WORK = 4e6
"""What a call of the kernel may do, which keeps deadlines."""


@attrs.frozen(eq=False)
class Board:
    """Its clients and sites are numbered among themselves."""

    sites: np.ndarray
    """Their numbers in the area, in rising order."""
    weights: np.ndarray
    by_client: Pairs
    by_site: Pairs

    @classmethod
    def of(cls, area: Area, radius: float, clients: np.ndarray, weights: np.ndarray) -> Board:
        sites, numbers = np.flatnonzero(area.eligible), np.cumsum(area.eligible, dtype=np.int32) - 1
        pairs = area.within(radius, clients)
        pairs = Pairs(pairs.starts, numbers[pairs.sites], np.broadcast_to(0.0, len(pairs.sites)))
        return cls(sites, weights, pairs, pairs.transposed(len(sites)))

    def among(self, sites: np.ndarray) -> Board:
        """With only these of its sites, given by their numbers in the area and in rising order."""
        by_site = self.by_site.of(np.searchsorted(self.sites, sites))
        return Board(sites, self.weights, by_site.transposed(len(self.weights)), by_site)

    @property
    def move_work(self) -> float:
        """About how many pairs it takes to move a centre to other clients."""
        pairs = len(self.by_client.sites)
        return (pairs / len(self.weights) + OFFER_WORK) * (pairs / len(self.sites) + OFFER_WORK)

    def begin(self, centres: np.ndarray, slots: np.ndarray) -> Slides:
        """The state in which the centres in these slots may move."""
        own, n_clients = np.searchsorted(self.sites, centres), len(self.weights)
        state = Slides(
            clients_of=Rows(self.by_site.starts, self.by_site.sites.view(np.uint32)),
            sites_of=Rows(self.by_client.starts, self.by_client.sites.view(np.uint32)),
            weights=self.weights,
            centres=own[slots],
            is_open=np.zeros(len(self.sites), bool),
            coverage=np.zeros(n_clients, np.int32),
            owner=np.zeros(n_clients, np.int32),
            account=np.full(n_clients, -1, np.int32),
            table=np.zeros((len(slots) + 1, len(self.sites))),
            best=own[slots],
            uncovered=np.zeros(2),
        )
        begin_slides(state, np.delete(own, slots))
        return state

    def annealed(
        self,
        centres: np.ndarray,
        slots: np.ndarray,
        heats: tuple[float, float],
        far: float,
        work: float,
        run: Run[Siting],
    ) -> np.ndarray:
        """The best centres of the cooler half, where those in the slots move and the heat falls from first to last."""
        state, offer_work = self.begin(centres, slots), len(self.by_client.sites) / len(self.weights) + OFFER_WORK
        for stage, heat in enumerate(heats[0] * (heats[1] / heats[0]) ** np.linspace(0, 1, STAGES)):
            if stage == STAGES // 2 and far and not run.expired:
                state.uncovered[BEST] = math.inf
            left = work / STAGES
            while left > 0 and not run.expired:
                spell = min(left, CALL_WORK)
                left -= slide(state, run.rng.random((1 + int(spell / offer_work / 3), 2)), far, float(heat), spell)
        found = centres.copy()
        found[slots] = self.sites[state.best]
        return found

    def crossed(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The best mix of two sets of centres, by partition crossover. It covers no less than either.

        The sites in which they differ fall into groups that share no client whom the common sites leave uncovered.
        Each group may come from either, as long as the count stays the same.
        """
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        common, differing = np.intersect1d(first, second), np.setxor1d(first, second)
        if not len(differing):
            return first
        weights, is_second = self.weights.copy(), np.isin(differing, second)
        weights[self.by_site.of(np.searchsorted(self.sites, common)).sites] = 0
        pairs = self.by_site.of(np.searchsorted(self.sites, differing))
        pairs = pairs.where(weights[pairs.sites] > 0)
        covers = csr_array((np.ones(len(pairs.sites)), pairs.sites, pairs.starts), shape=(len(differing), len(weights)))
        n_groups, groups = connected_components(covers @ covers.T, directed=False)
        gains, client_groups = np.zeros(n_groups), np.zeros(len(weights), int)
        client_groups[pairs.sites] = np.repeat(groups, np.diff(pairs.starts))
        for sign, side in ((1, is_second), (-1, ~is_second)):
            gains += sign * np.bincount(client_groups, weights * (side @ covers > 0), n_groups)
        taken = _balanced(np.bincount(groups, np.where(is_second, 1, -1)).astype(int), gains)
        return np.append(common, differing[taken[groups] == is_second])


def _balanced(counts: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Which to take, so that their counts sum to 0 and their gains to the most. Of equal ways, it takes more."""
    span = np.abs(counts).sum()
    best, takes = np.where(np.arange(-span, span + 1) == 0, 0.0, -np.inf), []
    for count, gain in zip(counts, gains, strict=True):
        offered = np.roll(best, count) + gain
        takes.append(offered >= best)
        best = np.maximum(best, offered)
    taken = np.zeros(len(counts), bool)
    for group in reversed(range(len(counts))):
        taken[group] = takes[group][span - counts @ taken]
    return taken
