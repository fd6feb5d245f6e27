"""Finding the few sites that are worth pricing, among rows of many columns."""

from collections.abc import Iterator
from typing import Any

import attrs
from attrs.validators import ge, le

from vnsframe import Run, StagedSearch
from vnsframe_cluster.components.regions import SiteSearch
from vnsframe_cluster.components.settle import Settle
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution

SMALLER = 12
"""A rough price counts at least this many times fewer clients than there are."""


@attrs.frozen
class Screen(StagedSearch[Solution]):
    """Price every site roughly, against the clients around it, and try the best of each region in earnest.

    With many columns the best medoids are hubs, which need not lie near any cluster's middle. On other problems it
    does nothing.
    """

    problem_type = SiteClustering

    clients: int = attrs.field(default=512, validator=[ge(1), le(2048)])
    """About how many clients a rough price counts, at the most."""
    gain: float = attrs.field(default=1e-3, validator=ge(0))
    """It stops when a round gains less than this share of the cost."""
    descent: SiteSearch = attrs.field(factory=lambda: Settle(candidates=2))
    """What follows each round's swaps."""

    def stages(self, solution: Solution, neighbourhood: Any, k: int, run: Run[Solution]) -> Iterator[Solution]:
        problem, space = solution.problem, solution.problem.space
        if not space.is_wide or problem.n_fixed == problem.n_clusters:
            return
        untried, clients = space.eligible.copy(), min(self.clients, 1 + len(space.weights) // SMALLER)
        while not run.expired:
            draft = solution.edit(run)
            untried[solution.centres] = False
            if not len(sites := draft.screen(untried, clients)):
                return
            before, untried[sites] = draft.cost, False
            draft.try_swaps(sites)
            yield draft.freeze()
            yield (solution := self.descent.improve(draft.freeze(), space.candidates, run))
            if before - solution.edit(run).cost <= self.gain * before:
                return
