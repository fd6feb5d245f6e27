"""The starts."""

from abc import abstractmethod
from typing import Any, ClassVar

import attrs
import numpy as np
from attrs.validators import ge, gt, le

from vnsframe import Initial, InputError, Run
from vnsframe_cluster.components.pacing import pass_length
from vnsframe_cluster.components.sample import needs_sampling
from vnsframe_cluster.components.shakes import MERGING_PASSES, thinned
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.free_clustering import FreeClustering
from vnsframe_cluster.model.parts import Part
from vnsframe_cluster.model.seeding import Seeding
from vnsframe_cluster.model.solutions import Solution

GUIDES = 4
"""How many centres show a start's sample where the far rows are. Each costs a pass over all rows."""
SMALLER = 3
"""A start's sample is this many times smaller than a search's. More is quicker, and rougher."""
FEWEST_DRAWN, DRAWN_PER_CENTRE = 2500, 30
"""The size of a start's sample of wide, streamed rows."""
REFINED_PER_CENTRE = 180
"""Centres from so small a sample fit its noise. With many rows, two rounds on a larger one come first."""
GROWTH, CROWDED_GROWTH = 1.0, 2.0
"""A batch of centres is this multiple of those so far. More makes fewer passes, and near twins that merging removes."""
LONGEST_CROWDED = 8
"""If there are too few rows for a sample and a pass is this long, surplus centres are left to the shakes."""
QUICK_SAMPLE = 4
"""On a sample that is so many times smaller than the data, two more rounds cost less than they save."""
FIRST_LOOK, LATER_LOOKS = 256, 32
"""How many sites BUILD prices at once. More waste prices, and fewer waste calls."""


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
        waits[list(problem.fixed)] = -1
        return problem.solution_at(np.argpartition(waits, problem.n_clusters - 1)[: problem.n_clusters])


class _Greedy(Initial[Solution]):
    """A start that goes over the rows once or more for each centre. If they are many, it goes over a sample."""

    problem_type: ClassVar[type] = Clustering

    @abstractmethod
    def _centres(self, problem: Clustering, run: Run[Solution]) -> np.ndarray: ...

    def build(self, run: Run[Solution]) -> Solution:
        problem = run.problem
        size = problem.sample_size // SMALLER
        if problem.space.is_streamed and problem.space.is_wide:
            size = max(FEWEST_DRAWN, DRAWN_PER_CENTRE * problem.n_clusters)
        elif not needs_sampling(problem, problem.sample_size):
            size = len(problem.space.weights)
        if not needs_sampling(problem, size):
            return problem.solution(self._centres(problem, run))
        if problem.space.is_streamed:
            part = Part.blind_sample(problem, size, run)
        else:
            few = problem.with_clusters(min(problem.n_fixed + GUIDES, problem.n_clusters))
            part = Part.sample(few.solution(Seeding(few, run).finish()), size, run, problem.n_clusters)
        return problem.solution(part.lift(part.problem.solution(self._centres(part.problem, run))))


@attrs.frozen
class KMeansPlusPlus(_Greedy):
    """Greedy k-means++: each centre is the best of a few sites, drawn in proportion to their weighted costs."""

    name = "kmeans++"

    tries: int = attrs.field(default=3, validator=[ge(1), le(64)])
    """How many sites are drawn for each centre; 1 is the plain method."""
    batches: bool = False
    """Whether, on wide or streamed rows, to draw many centres at once instead."""

    def _centres(self, problem: Clustering, run: Run[Solution]) -> np.ndarray:
        dear = problem.space.is_wide or problem.space.is_streamed
        return Seeding(problem, run).finish(self.tries, GROWTH * (dear and self.batches))


@attrs.frozen
class Build(_Greedy):
    """PAM's BUILD: each centre is the site that lowers the cost most."""

    def _centres(self, problem: Clustering, run: Run[Solution]) -> np.ndarray:
        seeding, sites = Seeding(problem, run), problem.space.candidates
        if not problem.fixed:
            changes = problem.with_clusters(1).solution_at(sites[:1]).edit(run).best_swaps(sites)[1]
            seeding.open(sites[changes.argmin(), None])
        # A site's gain only falls as centres open, so an old one is a bound, and few need to be found again.
        bounds = np.full(len(sites), np.inf)
        while seeding.missing and not run.expired:
            stale = np.ones(len(sites), bool)
            while stale[best := bounds.argmax()] and not run.expired:
                count = min(len(sites), FIRST_LOOK if bounds[best] == np.inf else LATER_LOOKS)
                some = np.argpartition(np.where(stale, -bounds, np.inf), count - 1)[:count]
                bounds[some], stale[some] = seeding.gains(sites[some]), False
            seeding.open(sites[best, None])
        return seeding.finish()


@attrs.frozen
class Merge(_Greedy):
    """Place too many centres, refine them a little, and merge the cheapest pairs of clusters down to K."""

    problem_type = FreeClustering

    surplus: float = attrs.field(default=2.0, validator=gt(1))
    """How many centres are placed, as a multiple of K."""

    def build(self, run: Run[Solution]) -> Solution:
        start, problem = super().build(run), run.problem
        size = REFINED_PER_CENTRE * problem.n_clusters
        wide = problem.space.is_streamed and problem.space.is_wide
        if not wide or run.expired or not 2 * FEWEST_DRAWN < size < len(problem.space.weights) / SMALLER:
            return start
        part = Part.blind_sample(problem, size, run)
        return problem.solution(thinned(part.lower(start.centres), problem.n_clusters, run))

    def _centres(self, problem: Clustering, run: Run[Solution]) -> np.ndarray:
        if pass_length(problem) > LONGEST_CROWDED and len(problem.space.weights) == len(run.problem.space.weights):
            seeds = problem.solution(Seeding(problem, run).finish(growth=GROWTH))
            return seeds.centres if run.expired else seeds.edit(run).merged(problem.n_clusters, MERGING_PASSES)
        crowded = problem.with_clusters(min(round(self.surplus * problem.n_clusters), len(problem.space.candidates)))
        centres = Seeding(crowded, run).finish(tries=2, growth=CROWDED_GROWTH * problem.space.is_streamed)
        if run.expired:
            return centres[: problem.n_clusters]
        centres = thinned(crowded.solution(centres), problem.n_clusters, run)
        if problem.space.is_streamed and QUICK_SAMPLE * len(problem.space.weights) < len(run.problem.space.weights):
            return thinned(problem.solution(centres), problem.n_clusters, run)
        return centres


@attrs.frozen
class Given(Initial[Solution]):
    """Given centres. If there are too few, more are drawn as by k-means++; if too many, the least missed close."""

    problem_type = Clustering

    centres: Any
    """Site numbers from 0, or for means rows of coordinates."""

    def build(self, run: Run[Solution]) -> Solution:
        problem, centres = run.problem, run.problem.as_centres(self.centres)
        if not len(centres):
            raise InputError("At least one centre must be given.")
        solution = problem.with_clusters(len(centres)).solution(centres)
        if len(centres) < problem.n_clusters:
            centres = Seeding(problem, run, after=solution).finish(tries=8)
        while (surplus := len(centres) - problem.n_clusters) > 0:
            least_missed = np.argsort(solution.edit(run).losses, kind="stable")
            centres = np.delete(centres, least_missed[: surplus if run.expired else 1 + surplus // 8], axis=0)
            solution = problem.with_clusters(len(centres)).solution(centres)
        return problem.solution(centres)
