"""Reaching every client, where some pairs are unreachable."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import Run, StagedSearch
from vnsframe_cluster.components.regions import in_batches
from vnsframe_cluster.model.covering import covering_sites
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.space import Space

MOST_PAIRS = 4e7
"""Under a threshold, which site covers which client is worked out for up to so many pairs."""


@attrs.frozen
class Reach(StagedSearch[Solution]):
    """Swap sites to reach the most weight, whatever that costs, pressing harder on clients that stay out of reach.

    Swaps that are judged by cost cannot cross the plateaus of a tight cover. If all are reached it does nothing.
    Under an objective with a threshold, a client is reached within that.
    """

    problem_type = SiteClustering

    patience: float = attrs.field(default=2e8, validator=ge(0))
    """How many pairs it reads without reaching more, before it gives up. The default takes about 0.2 s."""

    def stages(self, solution: Solution, neighbourhood: Any, k: int, run: Run[Solution]) -> Iterator[Solution]:
        space, draft = solution.problem.space, solution.edit(run)
        if draft.standing[0] > 0:
            covers = np.isfinite(space.clients)
        elif draft.transform.threshold < np.inf and draft.cost > 0 and _is_small(space):
            blocks = in_batches(np.arange(len(space.eligible)))
            covers = np.hstack([space.costs(sites) <= draft.transform.threshold for sites in blocks])
        else:
            return
        centres = covering_sites(solution, covers, run, self.patience)
        if not np.array_equal(centres, solution.centres):
            yield solution.problem.solution(centres)


def _is_small(space: Space) -> bool:
    return len(space.weights) * len(space.eligible) <= (MOST_PAIRS if space.speed != "interpreted" else 0)
