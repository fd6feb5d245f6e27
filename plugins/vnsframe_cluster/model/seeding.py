"""Adding centres one at a time."""

from typing import Any

import numpy as np

from vnsframe import InputError, Run
from vnsframe.output import counted
from vnsframe_cluster.engine.kernels import draws
from vnsframe_cluster.engine.kernels.cover import blank_cover
from vnsframe_cluster.engine.workspace import Workspace
from vnsframe_cluster.model import validation
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.solutions import Solution

FARTHEST = float(np.finfo(np.float32).max)
LARGEST_BATCH = 0.7
"""As a share of K. With more, too few centres guide the last draw, and it misses small groups."""
FIRST_BATCH = 32
"""A pass over the rows takes hardly longer for so many sites than for one."""


class Seeding:
    """Sites that grow to the problem's K, with each client's cost to the nearest. It is lighter than a draft."""

    def __init__(self, problem: Clustering, run: Run[Solution], after: Solution | None = None) -> None:
        """It begins with the fixed sites, or `after` the centres of a smaller solution on the same space."""
        self._problem, self._run, layout = problem, run, problem.space._laid_out(run.threads)
        transform = problem.descended(run.objective)
        charge = problem._charge(transform)
        self._unit, self._workspace = charge.unit, Workspace.of(layout, problem.n_clusters, charge, problem._free)
        self._workspace.threads = run.threads
        self._cover = cover = blank_cover(self._workspace.source, np.full(problem.n_clusters, -1, np.int32), 0)
        self._earlier = after.centres if after else None
        weights, n_tiles = layout.source.weights, len(cover.nearest)
        if after is None:
            # While there is no centre every client is equally far, so the first draw follows the weights alone.
            cover.nearest[:] = cover.reach[:n_tiles] = FARTHEST
            cover.tile_cost[:n_tiles], self._opened = weights.sum(axis=1) * FARTHEST, 0
        else:
            earlier = after._state(transform, run).cover
            cover.nearest[:], self._opened = earlier.nearest, len(earlier.centres)
            cover.centres[: self._opened] = earlier.centres
            cover.reach[:n_tiles], cover.tile_cost[:] = cover.nearest.max(axis=1), earlier.tile_cost
        cover.cost[0] = cover.tile_cost.sum()
        if after is None and problem.fixed:
            self.open(problem.fixed)

    @property
    def missing(self) -> int:
        """How many centres are still to come."""
        return self._problem.n_clusters - self._opened

    def open(self, sites: Any) -> None:
        sites = self._as_sites(sites)
        if len(sites) > self.missing:
            raise InputError(f"There is room for {counted(self.missing, 'more centre')}, not {len(sites)}.")
        self._cover.centres[self._opened : self._opened + len(sites)] = sites
        self._opened += len(sites)
        for part in self._workspace.batches(len(sites)):
            self._workspace.call(draws.open_sites, self._cover, sites[part])

    def gains(self, sites: Any) -> np.ndarray:
        """What opening each site would take off the cost."""
        return self._workspace.savings(self._cover, self._as_sites(sites)) * self._unit

    def finish(self, tries: int = 1, growth: float = 0.0) -> np.ndarray:
        """All K centres. Each missing one is the best of so many sites drawn by cost or, out of time, a random one.

        With `growth`, they are drawn in batches instead, each that multiple of those so far: that takes fewer passes.
        """
        run, tries = self._run, min(max(tries, 1), 64, self._workspace.room)
        while self.missing and growth and self._add_batch(max(FIRST_BATCH, round(growth * self._opened))):
            pass
        while self.missing and not growth:
            self._add(run.rng.random((min(self.missing, 1 + self._workspace.rows_per_call // tries), tries)))
            if run.expired:
                break
        first = 0 if self._earlier is None else len(self._earlier)
        sites = self._cover.centres.copy()
        if self.missing or len(set(sites[first:].tolist()) - set(sites[:first].tolist())) < len(sites) - first:
            kept = np.isin(np.arange(len(sites)), np.unique(sites, return_index=True)[1]) & (sites >= 0)
            kept[:first] = True
            others = np.setdiff1d(self._problem.space.candidates, sites, assume_unique=True)
            sites[~kept] = run.rng.choice(others, int(np.sum(~kept)), replace=False)
        added = self._problem.as_centres(sites[first:])
        if self._earlier is None:
            return added
        return np.concatenate([self._earlier, added[len(added) - len(sites) + first :]])

    def _as_sites(self, sites: Any) -> np.ndarray:
        return validation.as_sites(sites, len(self._problem.space.eligible), "sites")

    def _add_batch(self, size: int) -> bool:
        """Whether there was time, and any new site to draw."""
        centres = self._cover.centres
        size = min(size, self.missing, max(1, int(LARGEST_BATCH * len(centres))))
        drawn = self._workspace.draw(self._cover, self._run.rng.random(size + size // 4))
        sites = self._run.rng.permutation(np.setdiff1d(drawn, centres))[:size]
        if len(sites) < self.missing:
            self.open(sites)
        else:  # Nothing asks what the last ones save.
            centres[self._opened :], self._opened = sites, len(centres)
        return len(sites) > 0 and not self._run.expired

    def _add(self, uniforms: np.ndarray) -> None:
        workspace, first, sites = self._workspace, self._opened, np.empty(uniforms.shape[1], np.int32)
        while self._opened < first + len(uniforms):
            rest = uniforms[self._opened - first :][: max(1, workspace.rows_per_call // len(sites))]
            self._opened = draws.add_centres(
                workspace.source, self._cover, workspace.scratch, workspace.single, sites, rest, self._opened
            )
            workspace.supply()
