"""Subgradient ascent on the Lagrangian relaxation of p-median, to learn which sites a best solution is likely to open.

Each client makes a bid. A site earns what it undercuts the bids by, and the K sites that earn most are opened. The
bids less those earnings are a lower bound on the cost. A client that no open site undercuts raises its bid, and one
that several undercut lowers it. The share of the steps in which a site is open tends to its value in the linear
programme, which is often nearly whole.
"""

import numpy as np

from vnsframe_cluster.kernels import relaxation
from vnsframe_cluster.seeding import savings
from vnsframe_cluster.solutions import MedoidsSolution

MEMORY = 0.97
"""How much of a site's share outlasts a step."""
MOMENTUM = 0.8


class Relaxation:
    """The ascent, from bids between each client's nearest and second-nearest cost in a solution."""

    def __init__(self, solution: MedoidsSolution, patience: int) -> None:
        self.problem, self.patience = solution.problem, patience
        self.cover = cover = solution.copy().cover
        self.weights = self.problem.layout.source.weights
        usual = np.float32(cover.cost[0] / self.weights.sum())
        self.scales = np.minimum(cover.second, cover.nearest + 4 * usual) * (self.weights > 0)
        self.direction = np.zeros_like(cover.nearest)
        relaxation.raise_bids(cover.nearest, cover.reach, self.scales - cover.nearest, 0.5)
        self.shares = np.zeros(len(self.problem.space.eligible))
        self.core = cover.centres[self.problem.n_fixed :]
        """The sites that earned most when many were last looked at."""
        self.pace, self.bound, self.stalls = 0.3, -np.inf, 0

    @property
    def spent(self) -> bool:
        """Whether the steps have become too short to matter."""
        return self.pace < 0.004

    def widen(self, sites: np.ndarray) -> None:
        """Let these sites compete for a place in the core."""
        sites = np.setdiff1d(np.append(sites, self.core), self.problem.fixed).astype(np.int32)
        self.core = sites[self._richest(savings(self.problem, self.cover, sites), 3 * self.problem.n_clusters + 100)]

    def step(self, upper_bound: float) -> None:
        problem, cover = self.problem, self.cover
        sites = np.concatenate([cover.centres[: problem.n_fixed], self.core])
        earnings = savings(problem, cover, sites)
        movable = self._richest(earnings[problem.n_fixed :], problem.n_clusters - problem.n_fixed)
        chosen = np.append(np.arange(problem.n_fixed), movable + problem.n_fixed)
        opened, shortfall = sites[chosen], np.ones_like(cover.nearest)
        for part in problem.workspace.batches(len(opened)):
            problem.workspace.call(relaxation.count_offers, cover, opened[part], shortfall)
        self.shares *= MEMORY
        self.shares[opened] += 1 - MEMORY

        bound = float(np.sum(self.weights * cover.nearest) - earnings[chosen].sum())
        self.bound, self.stalls = max(self.bound, bound), 0 if bound > self.bound else self.stalls + 1
        if self.stalls > self.patience:
            self.pace, self.stalls = self.pace / 1.5, 0
        self.direction += (shortfall - self.direction) * np.float32(1 - MOMENTUM)
        scaled = self.direction * self.scales
        length = (
            self.pace * max(upper_bound * 1.0005 - bound, 0) / (np.sum(self.weights * scaled * self.direction) or 1)
        )
        relaxation.raise_bids(cover.nearest, cover.reach, scaled, length)

    @staticmethod
    def _richest(earnings: np.ndarray, count: int) -> np.ndarray:
        return np.argpartition(-earnings, min(count, len(earnings)) - 1)[:count]
