"""The plain starts."""

from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, le

from vnsframe import Initial, InputError, Run
from vnsframe_cluster import validation
from vnsframe_cluster.problems import Clustering, Medoids
from vnsframe_cluster.seeding import Seeding, savings
from vnsframe_cluster.solutions import Solution


@attrs.frozen
class Random(Initial[Solution]):
    """K sites at random: the paper's Morg. Where the sites are the clients, the odds follow the weights."""

    problem_type = Clustering

    def build(self, run: Run[Solution]) -> Solution:
        problem, space = run.problem, run.problem.space
        waits = run.rng.exponential(size=len(space.eligible))
        if space.shared:
            waits /= np.maximum(space.weights / space.weights.max(), 1e-200)
        waits[~space.eligible] = np.inf
        waits[list(problem.fixed) if problem.n_fixed else []] = -1
        return problem.solution_at(np.argpartition(waits, problem.n_clusters - 1)[: problem.n_clusters])


@attrs.frozen
class KMeansPlusPlus(Initial[Solution]):
    """Greedy k-means++: each centre is the best of a few sites, drawn in proportion to their weighted costs."""

    name = "kmeans++"
    problem_type = Clustering

    tries: int = attrs.field(default=3, validator=[ge(1), le(64)])
    """How many sites are drawn for each centre; 1 is the plain method."""

    def build(self, run: Run[Solution]) -> Solution:
        return complete(Seeding(run.problem, run.problem.n_clusters), self.tries, run)


def complete(seeding: Seeding, tries: int, run: Run[Solution]) -> Solution:
    """The seeding's solution, with the missing centres drawn as by k-means++, or at random once cancelled."""
    while seeding.missing and not run.cancelled:
        seeding.draw(run.rng, 1 if run.expired else tries, seeding.workspace.rows_per_call)
    return seeding.problem.solution_at(seeding.sites(run.rng))


@attrs.frozen
class Build(Initial[Solution]):
    """PAM's BUILD: each centre is the site that lowers the cost most."""

    problem_type = Clustering

    def build(self, run: Run[Solution]) -> Solution:
        seeding, sites = Seeding(run.problem, run.problem.n_clusters), run.problem.space.candidates
        if not seeding.opened:
            seeding.open(self._median(run))
        # A site's saving only falls as centres open, so an old one is a bound, and few need to be found again.
        bounds = np.full(len(sites), np.inf)
        while seeding.missing and not run.expired:
            stale = np.ones(len(sites), bool)
            while stale[best := bounds.argmax()] and not run.expired:
                count = min(len(sites), 256 if bounds[best] == np.inf else 32)
                some = np.argpartition(np.where(stale, -bounds, np.inf), count - 1)[:count]
                bounds[some], stale[some] = savings(run.problem, seeding.cover, sites[some]), False
            seeding.open(sites[best, None])
        return complete(seeding, 1, run)

    def _median(self, run: Run[Solution]) -> np.ndarray:
        space, sites = run.problem.space, run.problem.space.candidates
        alone = Medoids(space, 1)
        vars(alone)["layout"] = run.problem.layout
        start, deltas = alone.solution(sites[:1]), np.zeros(len(sites))
        for part in alone.workspace.batches(len(sites), run):
            deltas[part] = start.best_swaps(sites[part])[1]
        return sites[deltas.argmin(), None]


@attrs.frozen
class Given(Initial[Solution]):
    """Given centres. If there are too few, more are drawn as by k-means++; if too many, the least missed close."""

    problem_type = Clustering

    centres: Any
    """Site numbers from 0, or for means rows of coordinates."""

    def build(self, run: Run[Solution]) -> Solution:
        problem, centres = run.problem, np.asarray(self.centres)
        if isinstance(problem, Medoids) or centres.ndim == 1:
            sites = validation.as_sites(self.centres, len(problem.space.eligible), "given centres")
            centres = problem.after_fixed(sites) if isinstance(problem, Medoids) else problem.space.clients[sites]
        if not len(centres):
            raise InputError("At least one centre must be given.")
        while len(centres) != problem.n_clusters:
            solution = problem.with_clusters(len(centres)).solution(centres)
            centres = self._thinned(solution, run) if len(centres) > problem.n_clusters else self._grown(solution, run)
        return problem.solution(centres)

    def _thinned(self, solution: Solution, run: Run[Solution]) -> np.ndarray:
        count = len(solution.centres)
        surplus = count - run.problem.n_clusters
        least_missed = np.argsort(solution.cover.loss[:count], kind="stable")
        return np.delete(solution.centres, least_missed[: surplus if run.expired else 1 + surplus // 8], axis=0)

    def _grown(self, solution: Solution, run: Run[Solution]) -> np.ndarray:
        seeding = Seeding(run.problem, run.problem.n_clusters)
        seeding.resume(solution)
        seeding.draw(run.rng, 8, seeding.missing)
        added = seeding.sites(run.rng)[len(solution.centres) :]
        return np.concatenate(
            [solution.centres, added if solution.centres.ndim == 1 else run.problem.space.clients[added]]
        )
