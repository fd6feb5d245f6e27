"""Reaching every client, where some pairs are unreachable."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import Run, StagedSearch
from vnsframe_cluster.model.covering import covering_sites
from vnsframe_cluster.model.pairs import Pairs
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.space import Space

MOST_PAIRS = 2e7
"""Under a threshold, up to so many pairs within it are listed..."""
MOST_STEPS = 1e10
"""...if trying all pairs takes no more steps than this, or the rows have so few columns..."""
FEW_COLUMNS = 5
"""...that most need not be tried."""
PROBES, BATCH = 64, 20_000
"""So many clients show how many pairs there are, and so many are listed between looks at the clock."""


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
        covers: np.ndarray | Pairs | None = None
        if draft.standing[0] > 0:
            covers = np.isfinite(space.clients)
        elif draft.transform.threshold < np.inf and draft.cost > 0:
            covers = _pairs_within(space, draft.transform.threshold, run)
        if covers is None:
            return
        centres = covering_sites(solution, covers, run, self.patience)
        if not np.array_equal(centres, solution.centres):
            yield solution.problem.solution(centres)


def _pairs_within(space: Space, radius: float, run: Run[Solution]) -> Pairs | None:
    """None if they are too many or too slow to find."""
    clients = np.arange(len(space.weights))
    is_quick = space.has_coordinates and space.clients.shape[1] <= FEW_COLUMNS
    if space.speed == "interpreted" or not (
        is_quick or len(clients) * len(space.candidates) * space.effort <= MOST_STEPS
    ):
        return None
    probes = clients[:: 1 + len(clients) // PROBES]
    if len(space.within(radius, probes).sites) / len(probes) * len(clients) > MOST_PAIRS:
        return None
    parts = [
        space.within(radius, some) for some in np.array_split(clients, 1 + len(clients) // BATCH) if not run.expired
    ]
    return None if run.expired else Pairs.stack(parts)
