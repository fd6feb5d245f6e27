"""A shake for costs that have no geometry."""

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import Neighbourhood, Run
from vnsframe_cluster.components.regions import SiteSearch
from vnsframe_cluster.components.searchers import Pam
from vnsframe_cluster.components.shakes import Jump, Swap
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.space import Space

DETOURS, SHARE_THAT_SAVE = 2000, 0.01
"""How many detours are looked at, and how many of them may beat the direct trip in costs that still have a geometry."""


@attrs.frozen
class Kick(Neighbourhood[Solution]):
    """Move many random centres to random sites, and descend among all sites.

    It is for small matrices of arbitrary costs, where nothing lies near anything. Elsewhere it draws from `otherwise`.
    """

    problem_type = SiteClustering

    otherwise: Neighbourhood[Solution] = attrs.field(factory=Jump)
    """The shake for other problems. It also gives the number of sizes."""
    descent: SiteSearch = attrs.field(factory=Pam)
    pairs: int = attrs.field(default=300_000, validator=ge(0))
    """The most pairs of a client and a site for which a whole descent in each draw is worth its time."""

    def sizes(self, run: Run[Solution]) -> int:
        return self.otherwise.sizes(run)

    def draw(self, solution: Solution, k: int, run: Run[Solution]) -> Solution:
        problem, space = solution.problem, solution.problem.space
        if not run.memory(self, lambda: self._suits(space)) or problem.n_fixed == problem.n_clusters:
            return self.otherwise.draw(solution, k, run)
        moved = Swap().draw(solution, int(run.rng.integers(1, problem.n_clusters + 1)), run)
        return self.descent.improve(moved, space.candidates, run)

    def _suits(self, space: Space) -> bool:
        """Whether the problem is small, and a trip is often dearer than one by way of another site and client."""
        if not space.is_matrix or len(space.weights) * len(space.candidates) > self.pairs:
            return False
        costs, rng = space.costs(space.candidates), np.random.default_rng(0)
        (client, other), (site, by) = (rng.integers(count, size=(2, DETOURS)) for count in costs.shape)
        direct, detour = costs[client, site], costs[client, by] + costs[other, by] + costs[other, site]
        return bool(np.mean(np.isfinite(direct) & (direct > detour)) > SHARE_THAT_SAVE)
