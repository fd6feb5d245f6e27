"""Reaching every client, where some pairs are unreachable."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import Run, StagedSearch
from vnsframe_cluster.model.covering import covering_sites
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution


@attrs.frozen
class Reach(StagedSearch[Solution]):
    """Swap sites to reach the most weight, whatever that costs, pressing harder on clients that stay out of reach.

    Swaps that are judged by cost cannot cross the plateaus of a tight cover. If all are reached it does nothing.
    """

    problem_type = SiteClustering

    patience: float = attrs.field(default=2e8, validator=ge(0))
    """How many pairs it reads without reaching more, before it gives up. The default takes about 0.2 s."""

    def stages(self, solution: Solution, neighbourhood: Any, k: int, run: Run[Solution]) -> Iterator[Solution]:
        space = solution.problem.space
        if space.unreachable and solution.edit(run).standing[0] > 0:
            centres = covering_sites(solution, np.isfinite(space.clients), run, self.patience)
            if not np.array_equal(centres, solution.centres):
                yield solution.problem.solution(centres)
