"""Derived problems, and the way between their solutions and those of the whole."""

from __future__ import annotations

import numpy as np

from vnsframe import Run
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.solutions import Solution


class Part:
    """Some clients of a problem, perhaps with new weights or another K, and some of its sites, in rising order.

    Free centres need no sites, so a part of a `Means` problem ignores them.
    """

    def __init__(
        self,
        whole: Clustering,
        clients: np.ndarray,
        sites: np.ndarray,
        weights: np.ndarray | None = None,
        n_clusters: int | None = None,
    ) -> None:
        self.sites, self._n_sites = np.asarray(sites), len(whole.space.eligible)
        self.problem = whole.restrict(np.asarray(clients), self.sites, weights, n_clusters)

    @classmethod
    def sample(cls, solution: Solution, size: int, run: Run[Solution], n_clusters: int | None = None) -> Part:
        """About so many weighted clients that stand for all, drawn with the solution as a guide to the far ones."""
        draft, problem = solution.edit(run), solution.problem
        return cls._weighted(problem, draft.sample(size, run.rng), draft.open_sites, size, run, n_clusters)

    @classmethod
    def blind_sample(cls, problem: Clustering, size: int, run: Run[Solution]) -> Part:
        """The same by chance alone, which takes no pass over the rows, and may miss small groups."""
        whole, weights = problem.space.weights, np.zeros(len(problem.space.weights))
        drawn = np.append(run.rng.choice(len(whole), size, replace=False, shuffle=False), whole.argmax())
        weights[drawn] = whole[drawn]
        return cls._weighted(problem, weights, np.array(problem.fixed, int), size, run, None)

    @classmethod
    def _weighted(
        cls, problem: Clustering, weights: np.ndarray, sites: np.ndarray, size: int, run: Run[Solution], k: int | None
    ) -> Part:
        space, n_clusters = problem.space, k or problem.n_clusters
        if not space.shared:
            clients = np.flatnonzero(weights)
            return cls(problem, clients, np.arange(len(space.eligible)), weights[clients], n_clusters)
        kept = weights > 0
        kept[sites] = True
        # Where few of the drawn rows may be centres, others come along as sites without weight.
        wanted = min(len(space.candidates), max(size // 2, 2 * n_clusters))
        if np.count_nonzero(kept & space.eligible) < wanted:
            kept[run.rng.choice(space.candidates, wanted, replace=False)] = True
        rows = np.flatnonzero(kept)
        return cls(problem, rows, rows, weights[rows], n_clusters)

    def lower(self, centres: np.ndarray) -> Solution:
        """The part's solution with these centres of the whole."""
        numbers = np.full(self._n_sites, -1)
        numbers[self.sites] = np.arange(len(self.sites))
        return self.problem.solution(self.problem.renumbered(centres, numbers))

    def lift(self, solution: Solution) -> np.ndarray:
        """The centres of the part's solution, as the whole knows them."""
        return self.problem.renumbered(solution.centres, self.sites)
