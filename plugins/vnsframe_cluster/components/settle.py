"""The fast swap descent."""

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import Run
from vnsframe_cluster.components.regions import SiteSearch
from vnsframe_cluster.kernels.neighbours import new_shortlist
from vnsframe_cluster.kernels.settle import settle
from vnsframe_cluster.solutions import MedoidsSolution, Solution


@attrs.frozen
class Settle(SiteSearch):
    """Swap as `pam` does, but try only the candidates nearest the middle of each cluster that has changed."""

    candidates: int = attrs.field(default=8, validator=[ge(1), attrs.validators.le(64)])
    """How many are tried on each visit to a cluster."""
    slack: float = attrs.field(default=0.01, validator=ge(0))
    """The share of a cluster's clients that may come or go before it is visited again."""

    def improve(self, solution: MedoidsSolution, sites: np.ndarray, run: Run[Solution]) -> Solution:
        space, workspace = solution.problem.space, solution.problem.workspace
        if sites is space.candidates:
            allowed, solution = space.eligible, solution.copy(self)
        else:
            allowed, solution = np.zeros_like(space.eligible), solution.copy(object())
            allowed[sites] = allowed[solution.cover.centres] = True
        shortlist = new_shortlist(self.candidates, allowed)
        visits = max(1, workspace.rows_per_call // self.candidates)
        while not (run.expired or settle(workspace.source, solution.cover, workspace.scratch, shortlist, float(self.slack), visits)):
            workspace.supply()
        return solution
