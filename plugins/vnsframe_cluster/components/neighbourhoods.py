"""Neighbourhoods that name candidate sites."""

import math
from typing import Any, Literal

import attrs
import numpy as np
from attrs.validators import ge, gt, optional

from vnsframe import InputError, Run
from vnsframe_cluster.components.regions import Region, SiteNeighbourhood, promising_sites
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution


@attrs.frozen
class All(SiteNeighbourhood):
    """Every site."""

    def region(self, solution: Solution, k: int, run: Run[Solution]) -> Region:
        return Region(solution.problem.space.candidates)


@attrs.frozen
class Knn(SiteNeighbourhood):
    """The sites nearest each centre: the neighbourhood of HC_VNS."""

    size: int = attrs.field(default=10, validator=ge(1))
    """KN, the number of neighbours of each centre, at k = 1."""
    growth: float = attrs.field(default=1.0, validator=ge(1))
    """What each further k multiplies KN by, until it covers N/K sites. At 1 there is a single size."""
    radius: float | None = attrs.field(default=None, validator=optional(gt(0)))
    """σ. If given, the neighbours are all sites within this distance instead, and it grows in the place of KN."""
    scope: Literal["data", "neighbours"] = "data"
    """Whether a searcher counts cost on all clients, or on the centres and their neighbours alone."""

    def check(self, problem: Clustering) -> None:
        if self.scope == "neighbours" and not problem.space.shared:
            raise InputError("`scope: neighbours` needs the sites to be the clients. Use `scope: data`.")
        if self.radius is not None and not problem.space.relates_sites:
            raise InputError("`radius` needs the distances between sites, which this matrix lacks. Use `size`.")

    def sizes(self, run: Run[Solution]) -> int:
        share = len(run.problem.space.candidates) / run.problem.n_clusters
        return 1 if self.growth == 1 or share <= self.size else 1 + math.ceil(math.log(share / self.size, self.growth))

    def region(self, solution: Solution, k: int, run: Run[Solution]) -> Region:
        last: list[Any] = run.memory(self, list)
        if not (last and last[0] is solution and last[1] == k):
            last[:] = solution, k, self._build(solution, self.growth ** (k - 1), run)
        return last[2]

    def _build(self, solution: Solution, factor: float, run: Run[Solution]) -> Region:
        space, draft = solution.problem.space, solution.edit(run)
        if self.radius is None:
            near = np.zeros(len(space.eligible) + 1, bool)
            near[draft.near_centres(min(math.ceil(self.size * factor), len(space.candidates)))] = True
            sites = np.flatnonzero(near[:-1])
        else:
            apart = (
                solution.distances if space.shared else solution.problem.assign(space.sites, solution.centre_values)[1]
            )
            sites = draft.closed(space.candidates[apart[space.candidates] <= self.radius * factor])
        return Region(sites, None if self.scope == "data" else np.union1d(sites, draft.open_sites))


@attrs.frozen
class Pool(SiteNeighbourhood):
    """The sites with the cheapest swaps among those near each mean, random ones, and the earlier pool and centres."""

    problem_type = SiteClustering

    size: int = attrs.field(default=4, validator=ge(1))
    """How many sites are kept for each centre."""
    draws: int = attrs.field(default=12, validator=ge(0))
    """How many random sites are priced for each centre, whenever the pool is asked for."""

    def region(self, solution: Solution, k: int, run: Run[Solution]) -> Region:
        problem, draft = solution.problem, solution.edit(run)
        earlier: list[np.ndarray] = run.memory(self, list)
        fresh = promising_sites(draft, self.size, self.draws * problem.n_clusters, run.rng)
        sites = draft.closed(np.unique(np.concatenate([*earlier, fresh])))
        deltas = draft.best_swaps(sites)[1]
        earlier[:] = sites[np.argsort(deltas, kind="stable")[: self.size * problem.n_clusters]], solution.centres
        return Region(earlier[0])
