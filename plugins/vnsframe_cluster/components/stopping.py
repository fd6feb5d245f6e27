"""A stopping rule that suits any number of clusters."""

import bisect
from typing import Any

import attrs
from attrs.validators import ge

from vnsframe import Run, Stop
from vnsframe_cluster.problems import Clustering


@attrs.frozen
class Converged(Stop):
    """Stop when the latest iterations have together gained little. It does not read the clock."""

    problem_type = Clustering

    gain: float = attrs.field(default=2e-4, validator=ge(0))
    """What counts as little, as a share of the objective."""
    window: int = attrs.field(default=30, validator=ge(1))
    """How many iterations are looked back on..."""
    per_centre: float = attrs.field(default=1.0, validator=ge(0))
    """...and how many more for each centre."""

    def progress(self, run: Run[Any]) -> float:
        history = run.history
        if history[-1].value == 0:
            return 1.0
        near = bisect.bisect_left(history, -history[-1].value * (1 + self.gain), key=lambda record: -record.value)
        return (run.iteration - history[near].iteration) / (self.window + self.per_centre * run.problem.n_clusters)
