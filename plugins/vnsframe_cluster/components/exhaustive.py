"""The exact step for small problems."""

import math
from collections.abc import Iterator
from typing import Any

import attrs
from attrs.validators import ge, le

from vnsframe import Run, StagedSearch
from vnsframe_cluster.model.enumeration import optimal_sites
from vnsframe_cluster.model.proof import obstacle_to_proof
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution


@attrs.frozen
class Exhaustive(StagedSearch[Solution]):
    """Try every set of sites, if they are few enough. On a larger problem it does nothing."""

    problem_type = SiteClustering

    work: float = attrs.field(default=2e8, validator=[ge(0), le(1e10)])
    """The most sets times clients that it goes through. The default takes some tens of milliseconds."""

    def stages(self, solution: Solution, neighbourhood: Any, k: int, run: Run[Solution]) -> Iterator[Solution]:
        if not run.expired and (sites := optimal_sites(run.problem, run, self.work)) is not None:
            optimum = run.score(run.problem.solution(sites))
            if math.isfinite(optimum.value) and not obstacle_to_proof(run.problem, run.objective):
                run.bound = optimum.value
            yield optimum.solution
