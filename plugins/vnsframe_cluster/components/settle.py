"""The fast swap descent."""

import attrs
import numpy as np
from attrs.validators import ge, le

from vnsframe import Run
from vnsframe_cluster.components.halving import central_sites
from vnsframe_cluster.components.regions import SiteSearch
from vnsframe_cluster.model.site_drafts import SiteDraft
from vnsframe_cluster.model.solutions import Solution

SMALL_CLUSTER = 24
"""With no more sites for each centre, a few visits try most of a cluster, and sampling its costs would add little."""
DEAR_ROW, FEW = 1400, 2
"""An interpreted metric has every row priced sooner or later up to so many sites. Beyond, a visit tries only a few."""
WORTH_SHOWING = 0.995
"""A long descent reports its solution whenever it has fallen to this share of the best. Each report costs a copy."""


@attrs.frozen
class Settle(SiteSearch):
    """Swap as `pam` does, but try only the candidates nearest the middle of each cluster that has changed.

    Without coordinates that middle is a guess. So a descent that has succeeded also seeks it by sampling the costs.
    """

    candidates: int = attrs.field(default=8, validator=[ge(1), le(64)])
    """How many are tried on each visit to a cluster."""
    slack: float = attrs.field(default=0.05, converter=float, validator=ge(0))
    """The share of a cluster's clients that may come or go before it is visited again."""
    tolerance: float = attrs.field(default=1e-5, validator=ge(0))
    """It stops when a sweep over the clusters gains less than this share of a cluster's mean cost."""
    hope: float = attrs.field(default=0.3, converter=float, validator=ge(0))
    """It gives up when a sweep gains less than this share of the way down to the current solution's cost."""

    def improve(self, solution: Solution, sites: np.ndarray, run: Run[Solution]) -> Solution:
        draft, space = solution.edit(run), solution.problem.space
        interpreted, large = space.speed == "interpreted", len(sites) > SMALL_CLUSTER * solution.problem.n_clusters
        halves = large and not space.has_coordinates and (len(sites) > DEAR_ROW or not interpreted)
        candidates = min(self.candidates, FEW) if halves and interpreted else self.candidates
        self._descend(draft, sites, candidates, run)
        while halves and draft.cost <= draft.to_beat and not run.expired and self._gains_by_halving(draft, sites, run):
            self._descend(draft, sites, candidates, run)
        return draft.freeze()

    def _gains_by_halving(self, draft: SiteDraft, sites: np.ndarray, run: Run[Solution]) -> bool:
        """Each centre is put to this test once."""
        tested: set[int] = run.memory(self, set)
        slots = [slot for slot, site in enumerate(draft.centres.tolist()) if site not in tested]
        if not slots:
            return False
        before, finalists = draft.cost, draft.closed(central_sites(draft, slots, sites, run.rng))
        tested.update(draft.centres.tolist(), finalists.tolist())
        draft.try_swaps(finalists)
        return draft.cost < before

    def _descend(self, draft: SiteDraft, sites: np.ndarray, candidates: int, run: Run[Solution]) -> None:
        for _ in draft.settle(sites, candidates, self.slack, self.tolerance, self.hope):
            if draft.to_beat < np.inf and draft.cost < WORTH_SHOWING * run.best.value:
                run.report(run.score(draft.freeze()))
