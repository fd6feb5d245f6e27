"""The fast swap descent."""

import attrs
import numpy as np
from attrs.validators import ge, le

from vnsframe import Run
from vnsframe_cluster.components.regions import SiteSearch
from vnsframe_cluster.model.solutions import Solution

WORTH_SHOWING = 0.995
"""A long descent reports its solution whenever it has fallen to this share of the best. Each report costs a copy."""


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

    def improve(self, solution: Solution, sites: np.ndarray, run: Run[Solution]) -> Solution:
        draft = solution.edit(run)
        for _ in draft.settle(sites, self.candidates, self.slack, self.tolerance, self.hope):
            if draft.to_beat < np.inf and draft.cost < WORTH_SHOWING * run.best.value:
                run.report(run.score(draft.freeze()))
        return draft.freeze()
