"""The fast swap descent."""

import attrs
import numpy as np
from attrs.validators import ge, le

from vnsframe import Run
from vnsframe_cluster.components.halving import central_sites
from vnsframe_cluster.components.pacing import roughness
from vnsframe_cluster.components.regions import SiteSearch
from vnsframe_cluster.model.site_drafts import SiteDraft
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.space import Space

SMALL_CLUSTER = 24
"""With no more sites for each centre, a few visits try most of a cluster, and sampling its costs would add little."""
DEAR_ROW, FEW = 1400, 2
"""An interpreted metric has every row priced sooner or later up to so many sites. Beyond, a visit tries only a few."""
NEW_SHARE = 0.3
"""The means are looked at once this share of the centres is new. Finding them takes a pass over all clients."""
DROWNED = 1e9
"""If closing a centre costs this many times the total, small gains are lost in the rounding of its swaps' prices."""
WORTH_SHOWING = 0.995
"""A long descent reports its solution whenever it has fallen to this share of the best. Each report costs a copy."""


@attrs.frozen
class Settle(SiteSearch):
    """Swap as `pam` does, but try only the candidates nearest the middle of each cluster that has changed.

    That middle is a guess. So a descent that has succeeded also tries the sites at its new clusters' means or, without
    coordinates, those that do best on a sample of the costs.
    """

    candidates: int = attrs.field(default=8, validator=[ge(1), le(64)])
    """How many are tried on each visit to a cluster."""
    slack: float = attrs.field(default=0.05, converter=float, validator=ge(0))
    """The share of a cluster's clients that may come or go before it is visited again."""
    tolerance: float = attrs.field(default=1e-5, validator=ge(0))
    """It stops when a sweep over the clusters gains less than this share of a cluster's mean cost."""
    hope: float = attrs.field(default=0.3, converter=float, validator=ge(0))
    """It gives up when a sweep gains less than this share of the way down to the current solution's cost."""
    rough: float = attrs.field(default=3e-4, validator=ge(0))
    """Where a sweep is a long pass over all rows, it stops at this share of the whole cost, less in each iteration."""

    def improve(self, solution: Solution, sites: np.ndarray, run: Run[Solution]) -> Solution:
        draft, space = solution.edit(run), solution.problem.space
        interpreted, large = space.speed == "interpreted", len(sites) > SMALL_CLUSTER * solution.problem.n_clusters
        halves = large and not space.has_true_places and (len(sites) > DEAR_ROW or not interpreted)
        candidates = min(self.candidates, FEW) if halves and interpreted else self.candidates
        self._descend(draft, sites, candidates, run)
        if space.is_streamed:  # That descent has tried the sites at the means already.
            return draft.freeze()
        while draft.cost <= draft.to_beat and not run.expired and self._looks_again(draft, sites, halves, run):
            self._descend(draft, sites, candidates, run)
        return draft.freeze()

    def _looks_again(self, draft: SiteDraft, sites: np.ndarray, halves: bool, run: Run[Solution]) -> bool:
        """Seek the medoids of the new centres' clusters in other ways, and say whether that gained."""
        space, centres, before = draft.problem.space, draft.centres, draft.cost
        seen = run.memory(self, dict[Space, np.ndarray])
        if space not in seen:
            seen.clear()
            seen[space] = np.zeros(len(space.eligible), bool)
        slots = np.flatnonzero(~seen[space][centres])
        if len(slots) < (1 if halves else NEW_SHARE * len(centres)):
            return False
        losses = draft.losses
        for slot in slots[(losses[slots] > DROWNED * before) & (losses[slots] < np.inf)]:
            _move_to_best(draft, slot, central_sites(draft, [slot], sites, run.rng))
        if halves:
            finalists = central_sites(
                draft, slots.tolist(), sites, run.rng, run.threads if space.metric.parallel else 1
            )
        else:
            finalists = draft.near_means(1)[slots].ravel()
            finalists = finalists if sites is space.candidates else finalists[np.isin(finalists, sites)]
            seen[space][finalists] = True
        seen[space][centres] = True
        draft.try_swaps(draft.closed(finalists))
        return draft.cost < before

    def _descend(self, draft: SiteDraft, sites: np.ndarray, candidates: int, run: Run[Solution]) -> None:
        tolerance = max(self.tolerance, self.rough * roughness(draft.problem, run) * draft.problem.n_clusters)
        for _ in draft.settle(sites, candidates, self.slack, tolerance, self.hope):
            if draft.to_beat < np.inf and draft.cost < WORTH_SHOWING * run.best.value:
                run.report(run.score(draft.freeze()))


def _move_to_best(draft: SiteDraft, slot: int, sites: np.ndarray) -> None:
    """By what the sites save the cluster's own clients, which involves no other centre."""
    changes = draft.cluster_changes(slot, sites := draft.closed(sites))
    if changes.min(initial=0.0) < 0:
        draft.swap(slot, sites[changes.argmin()])
