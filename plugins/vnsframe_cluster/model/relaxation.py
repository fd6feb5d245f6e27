"""Subgradient ascent on the Lagrangian relaxation of p-median, to learn which sites a best solution is likely to open.

Each client makes a bid. A site earns what it undercuts the bids by, and the K sites that earn most are opened. The
bids less those earnings are a lower bound on the cost. A client that no open site undercuts raises its bid, and one
that several undercut lowers it. The share of the steps in which a site is open tends to its value in the linear
programme, which is often nearly whole.
"""

import functools

import numpy as np

from vnsframe import Run
from vnsframe_cluster.engine.kernels import bids
from vnsframe_cluster.engine.kernels.cover import Cover
from vnsframe_cluster.model.solutions import Solution

MEMORY = 0.97
"""How much of a site's share outlasts a step. More gives steadier shares, which follow the bids more slowly."""
MOMENTUM = 0.8
"""How much of the direction outlasts a step. More damps the zigzag, and turns later."""
FIRST_BID = 0.5
"""Where a bid begins, from the client's nearest cost (0) to its scale (1)."""
WIDEST_SCALE = 4
"""A bid moves in step with its second cost, up to this many mean costs above its nearest. More lets outliers lead."""
FIRST_PACE, LAST_PACE = 0.3, 0.004
"""A step's share of the way to the target, at first and when the ascent is spent. A wider range takes more steps."""
SLOWING = 1.5
"""What the pace is divided by when the bound stalls. More ends the ascent sooner, further from its top."""
LEAST_SLOPE = 0.01
"""A zigzag can cancel the direction, and steps would then grow without end. It counts as this share of the latest."""
OVERAIM = 1.0005
"""The target as a multiple of the best cost, so that steps do not vanish as the bound closes in on it."""
CORE_PER_CENTRE, CORE_EXTRA = 3, 100
"""How many sites are priced at every step. More are slower, and miss fewer that the optimum needs."""
LEAST_KEPT = 1e-4
"""A survey keeps in the core each site that has this share, since the bids would soon make it rich again."""


class Relaxation:
    """The ascent, from bids between each client's nearest and second-nearest cost in a solution."""

    def __init__(self, solution: Solution, run: Run[Solution], patience: int, momentum: float = MOMENTUM) -> None:
        """After `patience` steps without a better bound, the steps get shorter."""
        self._problem, self.patience, self._momentum = solution.problem, patience, momentum
        self._state = solution._state(self._problem.descended(run.objective), run)
        self._cover = cover = Cover(*[array.copy() for array in self._state.cover])
        self._weights = self._state.layout.source.weights
        usual = np.float32(cover.cost[0] / self._weights.sum())
        self._scales = np.minimum(cover.second, cover.nearest + WIDEST_SCALE * usual) * (self._weights > 0)
        self._direction = np.zeros_like(cover.nearest)
        bids.raise_bids(cover.nearest, cover.reach, self._scales - cover.nearest, FIRST_BID)
        self.shares = np.zeros(len(self._problem.space.eligible))
        """[site]: in how many of the latest steps it was open."""
        self._core = cover.centres[self._problem.n_fixed :]
        """The sites that earned most when many were last looked at."""
        self._pace, self._bound, self._stalls = FIRST_PACE, -np.inf, 0
        self._solution, self._run = solution, run
        self.estimate = -np.inf
        """The bound at the latest step, were there no sites outside the core."""

    @property
    def bids(self) -> np.ndarray:
        """[client]: its bid, before the weight."""
        return self._state.layout.by_row(self._cover.nearest) * np.float64(self._state.charge.unit)

    @property
    def spent(self) -> bool:
        """Whether the steps have become too short to matter."""
        return self._pace < LAST_PACE

    def widen(self, sites: np.ndarray) -> None:
        """Let these sites compete for a place in the core."""
        problem = self._problem
        sites = np.setdiff1d(np.append(sites, self._core), problem.fixed)
        sites = np.intersect1d(sites, problem.space.candidates, assume_unique=True).astype(np.int32)
        self._core = sites[
            _richest(
                self._state.workspace.savings(self._cover, sites), CORE_PER_CENTRE * problem.n_clusters + CORE_EXTRA
            )
        ]

    def survey(self) -> float:
        """Price every site, make a new core, and give the bound of the present bids, to about seven digits.

        The richest sites are often neighbours, so each cluster's richest get a place in the core too.
        """
        problem, k = self._problem, self._problem.n_clusters
        sites = problem.as_centres(problem.space.candidates).astype(np.int32)
        earnings = self._state.workspace.savings(self._cover, sites, lambda: self._run.expired)
        fixed, (sites, earnings) = earnings[: problem.n_fixed], (own[problem.n_fixed :] for own in (sites, earnings))
        order = np.lexsort((-earnings, slots := self._site_slots[sites]))
        ranks = np.arange(len(order)) - np.searchsorted(slots[order], slots[order])
        kept = self.shares[sites] > LEAST_KEPT
        kept[order[ranks < CORE_PER_CENTRE + 2 * CORE_EXTRA // k]] = kept[_richest(earnings, k + CORE_EXTRA)] = True
        self._core = sites[kept]
        earned = fixed.sum() + earnings[_richest(earnings, k - problem.n_fixed)].sum()
        return float(np.sum(self._weights * self._cover.nearest) - earned) * self._state.charge.unit

    @functools.cached_property
    def _site_slots(self) -> np.ndarray:
        return self._solution.edit(self._run).site_slots

    def step(self, upper_bound: float) -> None:
        """Move the bids, towards a bound as high as the cost of a known solution."""
        problem, cover, workspace = self._problem, self._cover, self._state.workspace
        sites = np.concatenate([cover.centres[: problem.n_fixed], self._core])
        earnings = self._state.workspace.savings(self._cover, sites)
        movable = _richest(earnings[problem.n_fixed :], problem.n_clusters - problem.n_fixed)
        chosen = np.append(np.arange(problem.n_fixed), movable + problem.n_fixed)
        opened, shortfall = sites[chosen], np.ones_like(cover.nearest)
        for part in workspace.batches(len(opened)):
            workspace.call(bids.count_offers, cover, opened[part], shortfall)
        self.shares *= MEMORY
        self.shares[opened] += 1 - MEMORY

        bound = float(np.sum(self._weights * cover.nearest) - earnings[chosen].sum())
        self.estimate = bound * self._state.charge.unit
        self._bound, self._stalls = max(self._bound, bound), 0 if bound > self._bound else self._stalls + 1
        if self._stalls > self.patience:
            self._pace, self._stalls = self._pace / SLOWING, 0
        self._direction += (shortfall - self._direction) * np.float32(1 - self._momentum)
        scaled = self._direction * self._scales
        gap = max(upper_bound / self._state.charge.unit * OVERAIM - bound, 0)
        slope = np.sum(self._weights * scaled * self._direction)
        length = self._pace * gap / (max(slope, LEAST_SLOPE * np.sum(self._weights * self._scales * shortfall**2)) or 1)
        bids.raise_bids(cover.nearest, cover.reach, scaled, length)


def _richest(earnings: np.ndarray, count: int) -> np.ndarray:
    return np.argpartition(-earnings, min(count, len(earnings)) - 1)[:count]
