"""Starts that solve an easier problem first."""

import attrs
import numpy as np
from attrs.validators import ge, gt

from vnsframe import VNS, Initial, Run
from vnsframe_cluster.components.means import descend
from vnsframe_cluster.components.starts import complete
from vnsframe_cluster.kernels.means import merge_cheapest
from vnsframe_cluster.parts import Part
from vnsframe_cluster.problems import Clustering, Means
from vnsframe_cluster.seeding import Seeding
from vnsframe_cluster.solutions import MeansSolution, Solution


@attrs.frozen
class Sample(Initial[Solution]):
    """Solve a weighted sample of the clients. Half of it is drawn by distance, so that remote groups are not lost."""

    problem_type = Clustering

    search: VNS[Solution]
    """What solves the sample. It needs a start of its own, which is all that is used if the data is small."""
    least: int = attrs.field(default=1000, validator=ge(1))
    """The size of the sample, at the least."""
    per_centre: int = attrs.field(default=20, validator=ge(2))
    """The size of the sample for each centre, if that is more."""

    def build(self, run: Run[Solution]) -> Solution:
        problem, space = run.problem, run.problem.space
        size = max(self.least, self.per_centre * problem.n_clusters)
        assert self.search.initial is not None
        if 2 * size > np.count_nonzero(space.weights):
            return self.search.initial.build(run)
        seeding = Seeding(problem, problem.n_clusters)
        seeding.draw(run.rng, 1, seeding.missing)
        clients, weights = self._draw(seeding, size, run.rng)
        sites = clients if space.shared else np.arange(len(space.eligible))
        seeds = seeding.sites(run.rng)
        if space.shared:
            sites = np.union1d(clients, seeds)
            w = np.zeros(len(sites))
            w[np.searchsorted(sites, clients)] = weights
            clients, weights = sites, w
        part = Part(problem, clients, sites, weights)
        return problem.solution(part.lift(self.search.solve(run.child(part.problem, self.search.objective))))

    def _draw(self, seeding: Seeding, size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Draws are evenly spaced along the tiles, which spreads them over the data better than chance would."""
        source = seeding.workspace.source
        weights = source.weights.ravel()
        costs = weights * seeding.cover.nearest.ravel()
        odds = weights / weights.sum() + costs / (seeding.cover.cost[0] or 1.0)
        ends = np.cumsum(odds)
        step = ends[-1] / size
        drawn = np.unique(np.searchsorted(ends, (np.arange(size) + rng.random()) * step * (1 - 1e-12), side="right"))
        return source.clients.index.ravel()[drawn], weights[drawn] * np.maximum(step / odds[drawn], 1.0)


@attrs.frozen
class Merge(Initial[Solution]):
    """Place too many centres, refine them a little, and merge the cheapest pairs of clusters down to K."""

    problem_type = Means

    surplus: float = attrs.field(default=2.0, validator=gt(1))
    """How many centres are placed, as a multiple of K."""
    tries: int = 2
    rounds: int = 1

    def build(self, run: Run[Solution]) -> Solution:
        problem, k = run.problem, run.problem.n_clusters
        crowded = problem.with_clusters(min(round(self.surplus * k), len(problem.space.weights)))
        solution = complete(Seeding(crowded, crowded.n_clusters), self.tries, run)
        assert isinstance(solution, MeansSolution)
        clusters = descend(solution, run, passes=4, tolerance=1e-2, rounds=self.rounds).clusters
        centres, mass = clusters.centres, np.maximum(clusters.mass, 1e-12 * clusters.mass.max())
        merge_cheapest(centres, mass, len(mass) - k, np.empty(len(mass), int), np.zeros(len(mass)))
        return problem.solution(centres[mass > 0])
