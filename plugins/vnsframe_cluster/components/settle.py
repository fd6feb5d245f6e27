"""The fast swap descent."""

import attrs
import numpy as np
from attrs.validators import ge, le

from vnsframe import Run
from vnsframe_cluster.components.objectives import value_to_beat
from vnsframe_cluster.components.regions import SiteSearch
from vnsframe_cluster.kernels.neighbours import new_shortlist
from vnsframe_cluster.kernels.settle import Descent, settle
from vnsframe_cluster.solutions import MedoidsSolution, Solution


@attrs.frozen
class Settle(SiteSearch):
    """Swap as `pam` does, but try only the candidates nearest the middle of each cluster that has changed."""

    candidates: int = attrs.field(default=8, validator=[ge(1), le(64)])
    """How many are tried on each visit to a cluster."""
    slack: float = attrs.field(default=0.05, converter=float, validator=ge(0))
    """The share of a cluster's clients that may come or go before it is visited again."""
    tolerance: float = attrs.field(default=1e-5, validator=ge(0))
    """It stops when a sweep over the clusters gains less than this share of a cluster's mean cost."""
    hope: float = attrs.field(default=0.3, converter=float, validator=ge(0))
    """It gives up when a sweep gains less than this share of the way down to the current solution's cost."""

    def improve(self, solution: MedoidsSolution, sites: np.ndarray, run: Run[Solution]) -> Solution:
        space, workspace = solution.problem.space, solution.problem.workspace
        if sites is space.candidates:
            allowed, solution = space.eligible, solution.copy(self)
        else:
            allowed, solution = np.zeros_like(space.eligible), solution.copy(object())
            allowed[sites] = allowed[solution.cover.centres] = True
        cover, goal = solution.cover, value_to_beat(run)
        descent = Descent(
            new_shortlist(self.candidates, allowed, distinct=True),
            prices=np.empty((self.candidates, len(cover.loss) + 1)),
            progress=np.array([0.0, cover.cost[0]]),
            slack=self.slack,
            least_gain=0.0 if space.unreachable else self.tolerance * cover.cost[0] / len(cover.centres),
            hope=self.hope,
            goal=goal,
        )
        visits = 1 + workspace.rows_per_call // self.candidates
        while not (run.expired or settle(workspace.source, cover, workspace.scratch, descent, visits)):
            if not workspace.supply() and goal < np.inf and solution.estimate < 0.995 * run.best.value:
                run.report(run.score(solution.copy()))  # A long descent shows its gains as it goes.
        return solution
