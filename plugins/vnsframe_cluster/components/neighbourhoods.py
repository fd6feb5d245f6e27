"""Neighbourhoods that name candidate sites."""

import math
from typing import Any, Literal

import attrs
import numpy as np
from attrs.validators import ge, gt, optional

from vnsframe import InputError, Run
from vnsframe_cluster import proximity
from vnsframe_cluster.components.regions import Region, SiteNeighbourhood, closed
from vnsframe_cluster.problems import Clustering, Medoids
from vnsframe_cluster.solutions import Solution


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
            last[:] = solution, k, self._build(solution, self.growth ** (k - 1))
        return last[2]

    def _build(self, solution: Solution, factor: float) -> Region:
        problem = solution.problem
        candidates = problem.space.candidates
        if self.radius is None:
            near = np.zeros(len(problem.space.eligible) + 1, bool)
            near[proximity.sites_near_centres(solution, min(math.ceil(self.size * factor), len(candidates)))] = True
            sites = np.flatnonzero(near[:-1])
        else:
            sites = proximity.sites_within(solution, closed(solution, candidates), self.radius * factor)
        if self.scope == "data":
            return Region(sites)
        return Region(sites, np.union1d(sites, solution.centres) if isinstance(problem, Medoids) else sites)


@attrs.frozen
class Pool(SiteNeighbourhood):
    """The sites with the cheapest swaps among those near each mean, random ones, and the earlier pool and centres."""

    problem_type = Medoids

    size: int = attrs.field(default=4, validator=ge(1))
    """How many sites are kept for each centre."""
    draws: int = attrs.field(default=12, validator=ge(0))
    """How many random sites are priced for each centre, whenever the pool is asked for."""

    def region(self, solution: Any, k: int, run: Run[Solution]) -> Region:
        problem = solution.problem
        earlier: list[np.ndarray] = run.memory(self, list)
        fresh = proximity.promising_sites(solution, self.size, self.draws * problem.n_clusters, run.rng)
        sites = closed(solution, np.unique(np.concatenate([*earlier, fresh])))
        deltas = np.full(len(sites), np.inf)
        for part in problem.workspace.batches(len(sites), run):
            deltas[part] = solution.best_swaps(sites[part])[1]
        earlier[:] = sites[np.argsort(deltas, kind="stable")[: self.size * problem.n_clusters]], solution.centres
        return Region(earlier[0])
