"""Finding the few sites that are worth pricing, among rows of many columns."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, le

from vnsframe import Run, StagedSearch
from vnsframe_cluster.components.regions import SiteSearch
from vnsframe_cluster.components.searchers import Pam
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution


@attrs.frozen
class Screen(StagedSearch[Solution]):
    """Price every site roughly, against the clients around it, and descend among the best of each region so far.

    With many columns the best medoids are hubs, which need not lie near any cluster's middle. On other problems it
    does nothing.
    """

    problem_type = SiteClustering

    clients: int = attrs.field(default=512, validator=[ge(1), le(2048)])
    """About how many clients a rough price counts."""
    gain: float = attrs.field(default=5e-4, validator=ge(0))
    """It stops when a round gains less than this share of the cost."""
    descent: SiteSearch = attrs.field(factory=Pam)

    def stages(self, solution: Solution, neighbourhood: Any, k: int, run: Run[Solution]) -> Iterator[Solution]:
        problem = solution.problem
        untried = np.ones(len(problem.space.eligible), bool)
        while not run.expired and problem.n_fixed < problem.n_clusters:
            draft = solution.edit(run)
            untried[solution.centres] = False
            if not len(sites := draft.screen(untried, self.clients)):
                return
            before, untried[sites] = draft.cost, False
            draft.try_swaps(sites)
            yield (solution := draft.freeze())
            yield (solution := self.descent.improve(solution, np.flatnonzero(~untried), run))
            if before - solution.edit(run).cost <= self.gain * before:
                return
