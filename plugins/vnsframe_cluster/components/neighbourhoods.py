"""Neighbourhoods that name candidate sites."""

import functools
import math
from collections.abc import Callable
from typing import Any, Literal

import attrs
import numpy as np
from attrs.validators import ge, gt, optional

from vnsframe import InputError, Objective, Run
from vnsframe_cluster.components.regions import Region, SiteNeighbourhood, promising_sites
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution

PLAIN_KN = 10
"""KN where neither `size` nor `share` is given."""


@attrs.frozen
class All(SiteNeighbourhood):
    """Every site."""

    def region(self, solution: Solution, k: int, run: Run[Solution]) -> Region:
        return Region(solution.problem.space.candidates)


@attrs.frozen
class Knn(SiteNeighbourhood):
    """The sites nearest each centre: the neighbourhood of HC_VNS."""

    size: int | None = attrs.field(default=None, validator=optional(ge(1)))
    """KN, the number of neighbours of each centre. Without it, `share` sets KN; without either, KN is 10."""
    growth: float = attrs.field(default=1.0, validator=ge(1))
    """What each further k multiplies KN by, until it covers N/K sites. At 1, KN is fixed, as in HC_VNS."""
    radius: float | None = attrs.field(default=None, validator=optional(gt(0)))
    """σ. If given, the neighbours are all sites within this distance instead, and it grows in the place of KN."""
    scope: Literal["data", "neighbours"] = "data"
    """Whether a searcher counts cost on all clients, or on the centres and their neighbours alone."""
    share: float | None = attrs.field(default=None, validator=optional(gt(0)))
    """KN as a multiple of N/K, the sites for each centre, rounded up. A `size` overrides it."""

    def check(self, problem: Clustering) -> None:
        if self.scope == "neighbours" and not problem.space.shared:
            raise InputError("`scope: neighbours` needs the sites to be the clients. Use `scope: data`.")
        if self.radius is not None and not problem.space.relates_sites:
            raise InputError("`radius` needs the distances between sites, which this matrix lacks. Use `size`.")

    def kn(self, problem: Clustering) -> int:
        """KN on this problem, at k = 1."""
        if self.size or self.share is None:
            return self.size or PLAIN_KN
        n_sites = len(problem.space.candidates)
        return math.ceil(min(self.share * n_sites / problem.n_clusters * (1 - 1e-12), n_sites))  # 1.1 * 100 > 110.

    def explain(self, problem: Clustering, objective: Objective[Any]) -> str | None:
        sites = "rows" if problem.space.shared else "sites"
        if self.radius is not None:
            near = f"the {sites} within {self.radius:g} of a centre"
        elif self.kn(problem) >= len(problem.space.candidates) - problem.n_clusters:
            near = f"all {sites} but the centres"
        else:
            rule = f" ({self.share:g} × N/K)" if self.share and not self.size and problem.space.shared else ""
            near = f"the KN = {self.kn(problem):,} {sites} nearest each centre{rule}"
        growing = "" if self._sizes(problem) == 1 else f", widened {self.growth:g} times at each further size"
        counted = ". Cost is counted on those rows alone" if self.scope == "neighbours" else ""
        return f"Neighbourhood: {near}{growing}{counted}."

    def figures(self, problem: Clustering) -> dict[str, Callable[..., Any]]:
        from vnsframe_cluster.components.triptych import can_draw, triptych

        return {"neighbourhood": functools.partial(triptych, self)} if can_draw(problem) else {}

    def sizes(self, run: Run[Solution]) -> int:
        return self._sizes(run.problem)

    def _sizes(self, problem: Clustering) -> int:
        """A radius grows as often as the plain KN would, whatever share the recipe has."""
        first = self.kn(problem) if self.radius is None else self.size or PLAIN_KN
        room = len(problem.space.candidates) / problem.n_clusters / first
        return 1 if self.growth == 1 or room <= 1 else 1 + math.ceil(math.log(room, self.growth))

    def region(self, solution: Solution, k: int, run: Run[Solution]) -> Region:
        last: list[Any] = run.cache(self, list)
        if not (last and last[0] is solution and last[1] == k):
            last[:] = solution, k, self._build(solution, self.growth ** (k - 1), run)
        return last[2]

    def _build(self, solution: Solution, factor: float, run: Run[Solution]) -> Region:
        space, draft = solution.problem.space, solution.edit(run)
        if self.radius is None:
            near = np.zeros(len(space.eligible) + 1, bool)
            count = math.ceil(self.kn(solution.problem) * factor)
            near[draft.near_centres(min(count, len(space.candidates)))] = True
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
