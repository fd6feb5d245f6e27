"""Starts that solve an easier problem first."""

import attrs
import numpy as np
from attrs.validators import ge, gt, optional

from vnsframe import VNS, Initial, InputError, Run
from vnsframe_cluster.components.means import refine
from vnsframe_cluster.components.starts import complete
from vnsframe_cluster.kernels.means import merge_cheapest
from vnsframe_cluster.parts import Part
from vnsframe_cluster.problems import Clustering, Means
from vnsframe_cluster.seeding import Seeding
from vnsframe_cluster.solutions import MeansSolution, Solution
from vnsframe_cluster.workspace import WORK


@attrs.frozen
class Sample(Initial[Solution]):
    """Solve a weighted sample of the clients, and descend from there on all of them.

    Half of the sample is drawn by distance, so that small remote groups are not lost.
    """

    problem_type = Clustering

    search: VNS[Solution]
    """What solves the sample. It needs a start of its own, which is all that is used if the data is small."""
    size: int | None = attrs.field(default=None, validator=optional(ge(1)))
    """The default is 20,000, or 200 for each centre if that is more; with slower metrics, less."""

    def check(self, problem: Clustering) -> None:
        if self.search.initial is None:
            raise InputError("The search of the start 'sample' needs an `initial` of its own.")

    def build(self, run: Run[Solution]) -> Solution:
        problem, search, size = run.problem, self.search, self.size or run.problem.sample_size
        assert search.initial is not None
        if 2 * size >= len(problem.space.weights):
            return search.initial.build(run)
        part = self._draw(problem, size, run.rng)
        solution = problem.solution(part.lift(search.solve(run.child(part.problem, search.objective))))
        if search.local_search is None:
            return solution
        return search.local_search.search(solution, search.neighbourhood[0] if search.neighbourhood else None, 1, run)

    def _draw(self, problem: Clustering, size: int, rng: np.random.Generator) -> Part:
        """Draws are evenly spaced along the tiles, which spreads them over the data better than chance would."""
        seeding, source, space = Seeding(problem, problem.n_clusters), problem.layout.source, problem.space
        seeding.draw(rng, 1, seeding.missing)
        weights = source.weights.ravel()
        odds = weights / weights.sum() + weights * seeding.cover.nearest.ravel() / (seeding.cover.cost[0] or 1.0)
        ends = np.cumsum(odds)
        step = ends[-1] / size
        drawn = np.unique(np.searchsorted(ends, (np.arange(size) + rng.random()) * step * (1 - 1e-12), side="right"))
        shares = np.zeros(len(space.weights))
        shares[source.clients.rows.ravel()[drawn]] = weights[drawn] * np.maximum(step / odds[drawn], 1.0)
        if not space.shared:
            return Part(problem, np.flatnonzero(shares), np.arange(len(space.eligible)), shares[shares > 0])
        rows = np.union1d(np.flatnonzero(shares), seeding.sites(rng))  # The seeds make sure of K eligible sites.
        return Part(problem, rows, rows, shares[rows])


@attrs.frozen
class Merge(Initial[Solution]):
    """Place too many centres, refine them a little, and merge the cheapest pairs of clusters down to K."""

    problem_type = Means

    surplus: float = attrs.field(default=2.0, validator=gt(1))
    """How many centres are placed, as a multiple of K."""

    def build(self, run: Run[Solution]) -> Solution:
        problem, k = run.problem, run.problem.n_clusters
        crowded = problem.with_clusters(min(round(self.surplus * k), len(problem.space.candidates)))
        solution = complete(Seeding(crowded, crowded.n_clusters), 2, run)
        assert isinstance(solution, MeansSolution)
        refine(solution, run, passes=4)
        clusters = solution.clusters
        centres, mass = clusters.centres, np.maximum(clusters.mass, 1e-12 * clusters.mass.max())
        partner, price, merges = np.empty(len(mass), int), np.zeros(len(mass)), len(mass) - k
        while merges and not run.expired:
            merges = merge_cheapest(centres, mass, merges, partner, price, 1 + WORK // (4 * centres.size))
        return problem.solution(centres[np.sort(np.argsort(-mass, kind="stable")[:k])])
