"""The classical searchers of the HC_VNS paper, each confined to the candidates of a region."""

from typing import Any, Literal

import attrs
import numpy as np
from attrs.validators import ge, optional

from vnsframe import InputError, Objective, Run
from vnsframe_cluster.components.regions import SiteSearch, in_batches, scrambled
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.drafts import Draft
from vnsframe_cluster.model.site_drafts import SiteDraft
from vnsframe_cluster.model.solutions import Solution

LEAST_PATIENCE, SHARE_OF_SWAPS = 250, 0.0125
"""The classical `maxneighbor` of CLARANS."""
DRAWS_AT_ONCE = 1024
"""How many random swaps are drawn from one list of closed sites."""


def _with_centres(draft: Draft, sites: np.ndarray) -> np.ndarray:
    """A centre that is swapped out stays a candidate."""
    return np.concatenate([draft.closed(sites), draft.open_sites[draft.problem.n_fixed :]])


@attrs.frozen
class Pam(SiteSearch):
    """Swap a centre for a candidate until no swap helps."""

    deterministic = True

    swap: Literal["eager", "best"] = "eager"
    """Make each improving swap as it is found, as FasterPAM does, or only the best of all, as the first PAM did."""

    def improve(self, solution: Solution, sites: np.ndarray, run: Run[Solution]) -> Solution:
        draft = solution.edit(run)
        sites = scrambled(draft.problem, _with_centres(draft, sites))
        (self._eagerly if self.swap == "eager" else self._steepest)(draft, sites, run)
        return draft.freeze()

    def _eagerly(self, draft: SiteDraft, sites: np.ndarray, run: Run[Solution]) -> None:
        batches, turn, idle = in_batches(sites), 0, 0
        while idle < len(batches) and not run.expired:
            before = draft.cost
            draft.try_swaps(batches[turn % len(batches)])
            turn, idle = turn + 1, 0 if draft.cost < before else idle + 1

    def _steepest(self, draft: SiteDraft, sites: np.ndarray, run: Run[Solution]) -> None:
        while not run.expired:
            before, (slots, changes) = draft.cost, draft.best_swaps(sites)
            if changes[best := changes.argmin()] < 0:
                draft.swap(slots[best], sites[best])
            if not draft.cost < before:
                return


@attrs.frozen
class Clarans(SiteSearch):
    """Try random swaps, and make each one that helps."""

    maxneighbor: int | None = attrs.field(default=None, validator=optional(ge(1)))
    """How many failures in a row end the search. The default is 1.25% of the swaps on offer, and at least 250."""

    def improve(self, solution: Solution, sites: np.ndarray, run: Run[Solution]) -> Solution:
        problem, draft = solution.problem, solution.edit(run)
        sites, movable, failures = _with_centres(draft, sites), problem.n_clusters - problem.n_fixed, 0
        patience = self.maxneighbor or max(LEAST_PATIENCE, round(SHARE_OF_SWAPS * movable * (len(sites) - movable)))
        while failures < patience and not run.expired and len(offer := draft.closed(sites)):
            before, count = draft.cost, min(patience - failures, DRAWS_AT_ONCE)
            slots = run.rng.integers(problem.n_fixed, problem.n_clusters, count)
            changes = draft.try_swaps(offer[run.rng.integers(len(offer), size=count)], slots)
            failures = int(np.argmax(changes[::-1] < 0)) if draft.cost < before else failures + count
        return draft.freeze()


@attrs.frozen
class KMedoids(SiteSearch):
    """Alternate between assigning the clients and giving each cluster its best candidate."""

    name = "kmedoids"
    deterministic = True

    def improve(self, solution: Solution, sites: np.ndarray, run: Run[Solution]) -> Solution:
        problem, sites = solution.problem, _with_centres(solution.edit(run), sites)
        while not run.expired:
            draft = solution.edit(run)
            centres, free = draft.centres, draft.closed(sites)
            homes = draft.labels[free] if problem.space.shared else None
            for slot in range(problem.n_fixed, problem.n_clusters):
                own = free[~np.isin(free, centres)] if homes is None else free[homes == slot]
                changes = draft.cluster_changes(slot, own)
                if len(own) and changes.min() < -1e-11 * draft.cost:
                    centres[slot] = own[changes.argmin()]
            if np.array_equal(centres, solution.centres):
                break
            solution = problem.solution(centres)
        return solution


@attrs.frozen
class KMeans(SiteSearch):
    """Lloyd's steps. Where centres must be sites, each mean moves to its nearest free candidate."""

    name = "kmeans"
    problem_type = Clustering
    needs = None
    deterministic = True

    def check(self, problem: Clustering) -> None:
        if not problem.space.has_coordinates:
            raise InputError(
                "The searcher 'kmeans' needs complete vectors and a metric of the fast path. "
                "Use pam, clarans or kmedoids."
            )

    def _aim(self, problem: Clustering, objective: Objective[Any]) -> str | None:
        is_k_means = getattr(objective, "transform", None) == problem.transform and problem.transform.power == 2
        return None if is_k_means else "moves the centres to their means"

    def improve(self, solution: Solution, sites: np.ndarray, run: Run[Solution]) -> Solution:
        draft = solution.edit(run)
        sites, least, seen = _with_centres(draft, sites), draft.cost, set()
        # A step to the nearest sites may raise the cost, and may lead round in a circle.
        while draft.cost not in seen and not run.expired:
            seen.add(draft.cost)
            draft.recentre(sites)
            if draft.cost <= least:
                solution, least = draft.freeze(), draft.cost
        return solution
