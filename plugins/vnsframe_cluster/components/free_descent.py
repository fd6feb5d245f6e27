"""The descent for free centres."""

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import Run
from vnsframe_cluster.components.pacing import roughness
from vnsframe_cluster.components.regions import SiteSearch
from vnsframe_cluster.model.free_clustering import FreeClustering
from vnsframe_cluster.model.solutions import Solution


@attrs.frozen
class Hartigan(SiteSearch):
    """Move single clients between clusters while that lowers the sum of squares, even where Lloyd's steps end."""

    problem_type = FreeClustering
    needs = None

    passes: int = attrs.field(default=8, validator=ge(1))
    """The most passes over the contested clients in a round, after which all are reassigned."""
    tolerance: float = attrs.field(default=1e-6, validator=ge(0))
    """It stops when a round gains less than this share of a cluster's mean cost."""
    hope: float = attrs.field(default=0.2, validator=ge(0))
    """It gives up when a round gains less than this share of the way down to the current solution's cost."""
    rough: float = attrs.field(default=5e-4, validator=ge(0))
    """Where a round is a long pass over all rows, it stops at this share of the whole cost, less in each iteration."""

    def improve(self, solution: Solution, sites: np.ndarray, run: Run[Solution]) -> Solution:
        draft, problem = solution.edit(run), solution.problem
        tolerance = max(self.tolerance, self.rough * roughness(problem, run) * problem.n_clusters)
        while draft.refine(self.passes, tolerance, self.hope):
            if problem.space.is_streamed and draft.to_beat < np.inf:
                run.report(run.score(draft.freeze()))
        return draft.freeze()
