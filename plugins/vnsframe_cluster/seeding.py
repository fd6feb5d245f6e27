"""Adding centres one at a time."""

import numpy as np

from vnsframe_cluster.kernels import draws
from vnsframe_cluster.kernels.cover import Cover, blank_cover
from vnsframe_cluster.problems import Clustering, Medoids
from vnsframe_cluster.solutions import Solution


class Seeding:
    """A growing set of sites, with each client's cost to the nearest. It begins with the problem's fixed sites."""

    def __init__(self, problem: Clustering, count: int) -> None:
        self.problem, self.workspace, self.opened = problem, problem.workspace, 0
        self.cover = cover = blank_cover(self.workspace.source, np.full(count, -1, np.int32), 0)
        # While there is no centre every client is equally far, so the first draw follows the weights alone.
        cover.nearest[:] = cover.reach[: len(cover.nearest)] = far = np.finfo(np.float32).max
        cover.tile_cost[: len(cover.nearest)] = self.workspace.source.weights.sum(axis=1) * float(far)
        cover.cost[0] = cover.tile_cost.sum()
        if isinstance(problem, Medoids) and problem.fixed:
            self.open(np.array(problem.fixed))

    @property
    def missing(self) -> int:
        return len(self.cover.centres) - self.opened

    def resume(self, solution: Solution) -> None:
        """Go on from the centres of a solution of the same clients."""
        self.opened, cover = len(solution.cover.centres), self.cover
        cover.centres[: self.opened] = solution.cover.centres
        cover.nearest[:], cover.tile_cost[:], cover.cost[:] = (
            solution.cover.nearest,
            solution.cover.tile_cost,
            solution.cover.cost,
        )
        cover.reach[: len(cover.nearest)] = cover.nearest.max(axis=1)

    def open(self, sites: np.ndarray) -> None:
        self.cover.centres[self.opened : self.opened + len(sites)] = sites
        self._add(np.zeros((len(sites), 1)))

    def draw(self, rng: np.random.Generator, tries: int, count: int) -> None:
        """Open so many sites, each the best of `tries` drawn in proportion to their clients' weighted costs."""
        self._add(rng.random((min(count, self.missing), tries)))

    def _add(self, uniforms: np.ndarray) -> None:
        workspace, first, sites = self.workspace, self.opened, np.empty(uniforms.shape[1], np.int32)
        while self.opened < first + len(uniforms):
            rest = uniforms[self.opened - first :][: max(1, workspace.rows_per_call // len(sites))]
            self.opened = draws.add_centres(
                workspace.source, self.cover, workspace.scratch, workspace.single, sites, rest, self.opened
            )
            workspace.supply()

    def sites(self, rng: np.random.Generator) -> np.ndarray:
        """The sites, with random ones in the place of any that are missing or repeated."""
        sites = self.cover.centres.copy()
        if self.missing or len(set(sites.tolist())) < len(sites):
            keep = np.zeros(len(sites), bool)
            keep[np.unique(sites, return_index=True)[1]] = True
            keep &= sites >= 0
            sites[~keep] = rng.choice(np.setdiff1d(self.problem.space.candidates, sites), np.sum(~keep), replace=False)
        return sites


def savings(problem: Clustering, cover: Cover, sites: np.ndarray) -> np.ndarray:
    """What opening each site would take off the nearest costs of a seeding's cover."""
    found = np.empty(len(sites))
    for part in problem.workspace.batches(len(sites)):
        problem.workspace.call(draws.savings, cover, sites[part], found[part])
    return found
