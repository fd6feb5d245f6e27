"""The classical searchers of the HC_VNS paper, each confined to the candidates of a region."""

from typing import Any, Literal

import attrs
import numpy as np
from attrs.validators import ge, optional

from vnsframe import InputError, Run
from vnsframe_cluster import proximity
from vnsframe_cluster.components.means import refine
from vnsframe_cluster.components.regions import SiteSearch, closed, scrambled
from vnsframe_cluster.kernels import swaps
from vnsframe_cluster.metrics import Norm
from vnsframe_cluster.problems import Clustering
from vnsframe_cluster.solutions import MeansSolution, MedoidsSolution, Solution


def _with_centres(solution: MedoidsSolution, sites: np.ndarray) -> np.ndarray:
    """A centre that is swapped out stays a candidate."""
    return np.concatenate([closed(solution, sites), solution.cover.centres[solution.problem.n_fixed :]])


@attrs.frozen
class Pam(SiteSearch):
    """Swap a centre for a candidate until no swap helps."""

    deterministic = True

    swap: Literal["eager", "best"] = "eager"
    """Make each improving swap as it is found, as FasterPAM does, or only the best of all, as the first PAM did."""

    def improve(self, solution: MedoidsSolution, sites: np.ndarray, run: Run[Solution]) -> Solution:
        solution, sites = solution.copy(), _with_centres(solution, sites)
        sites = scrambled(solution, sites)
        parts = [sites[part] for part in solution.problem.workspace.batches(len(sites))]
        (self._eagerly if self.swap == "eager" else self._steepest)(solution, parts, run)
        return solution

    def _eagerly(self, solution: MedoidsSolution, parts: list[np.ndarray], run: Run[Solution]) -> None:
        turn = idle = 0
        while idle < len(parts) and not run.expired:
            before = solution.estimate
            solution.try_swaps(parts[turn % len(parts)])
            turn, idle = turn + 1, 0 if solution.estimate < before else idle + 1

    def _steepest(self, solution: MedoidsSolution, parts: list[np.ndarray], run: Run[Solution]) -> None:
        while not run.expired:
            best = (0.0, -1, -1)
            for sites in parts:
                slots, deltas = solution.best_swaps(sites)
                i = deltas.argmin()
                best = min(best, (deltas[i], slots[i], sites[i]))
                if run.expired:
                    break
            before = solution.estimate
            if best[0] < 0:
                solution.move(*best[1:])
            if not solution.estimate < before:
                return


@attrs.frozen
class Clarans(SiteSearch):
    """Try random swaps, and make each one that helps."""

    maxneighbor: int | None = attrs.field(default=None, validator=optional(ge(1)))
    """How many failures in a row end the search. The default is 1.25% of the swaps on offer, and at least 250."""

    def improve(self, solution: MedoidsSolution, sites: np.ndarray, run: Run[Solution]) -> Solution:
        problem, sites = solution.problem, _with_centres(solution, sites)
        movable = problem.n_clusters - problem.n_fixed
        patience = self.maxneighbor or max(250, round(0.0125 * movable * (len(sites) - movable)))
        solution, failures = solution.copy(), 0
        while failures < patience and not run.expired and len(offer := closed(solution, sites)):
            count = min(patience - failures, problem.workspace.rows_per_call, 1024)
            slots = run.rng.integers(problem.n_fixed, problem.n_clusters, count)
            before = solution.estimate
            _, deltas = solution.try_swaps(offer[run.rng.integers(len(offer), size=count)], slots)
            failures = int(np.argmax(deltas[::-1] < 0)) if solution.estimate < before else failures + count
        return solution


@attrs.frozen
class KMedoids(SiteSearch):
    """Alternate between assigning the clients and giving each cluster its best candidate."""

    name = "kmedoids"
    deterministic = True

    def improve(self, solution: MedoidsSolution, sites: np.ndarray, run: Run[Solution]) -> Solution:
        problem, sites = solution.problem, _with_centres(solution, sites)
        while not run.expired:
            centres, free = solution.cover.centres.copy(), closed(solution, sites)
            for slot in range(problem.n_fixed, problem.n_clusters):
                own = free[solution.labels[free] == slot] if problem.space.shared else free[~np.isin(free, centres)]
                changes = self._changes(solution, slot, own.astype(np.int32), run)
                if len(own) and changes.min() < -1e-11 * solution.cover.cost[0]:
                    centres[slot] = own[changes.argmin()]
            if np.array_equal(centres, solution.cover.centres):
                break
            solution = problem.solution(centres)
        return solution

    def _changes(self, solution: MedoidsSolution, slot: int, sites: np.ndarray, run: Run[Solution]) -> np.ndarray:
        workspace, changes = solution.problem.workspace, np.zeros(len(sites))
        for part in workspace.batches(len(sites), run):
            workspace.call(swaps.cluster_costs, solution.cover, slot, sites[part], changes[part])
        return changes


@attrs.frozen
class KMeans(SiteSearch):
    """Lloyd's steps. Where centres must be sites, each mean moves to its nearest free candidate."""

    name = "kmeans"
    problem_type = Clustering
    deterministic = True

    def check(self, problem: Clustering) -> None:
        if not isinstance(problem.space.metric, Norm):
            raise InputError(
                "The searcher 'kmeans' needs complete vectors and a metric of the fast path. "
                "Use pam, clarans or kmedoids."
            )

    def improve(self, solution: Any, sites: np.ndarray, run: Run[Solution]) -> Solution:
        if isinstance(solution, MeansSolution):
            solution = solution.copy(self)
            while refine(solution, run, passes=0) > 0:
                pass
            return solution
        allowed = np.zeros(len(solution.problem.space.eligible), bool)
        allowed[_with_centres(solution, sites)] = True
        best, seen = solution, set()
        while (key := solution.cover.centres.tobytes()) not in seen and not run.expired:
            seen.add(key)
            solution = solution.problem.solution(self._snapped_means(solution, allowed))
            best = min(best, solution, key=lambda candidate: candidate.estimate)
        return best

    def _snapped_means(self, solution: MedoidsSolution, allowed: np.ndarray) -> np.ndarray:
        problem, centres = solution.problem, solution.cover.centres.copy()
        means = proximity.cluster_means(solution)[problem.n_fixed :]
        centres[problem.n_fixed :] = proximity.sites_near_points(problem, means, 1, allowed)[:, 0]
        if len(np.unique(centres)) < len(centres):
            free = allowed.copy()
            for slot, mean in enumerate(means, problem.n_fixed):
                centres[slot] = proximity.sites_near_points(problem, mean[None], 1, free)[0, 0]
                free[centres[slot]] = False
        return centres
