"""When to change the shake, to accept a worse solution and to stop, in terms that suit any number of clusters."""

import bisect
import math
from typing import Any

import attrs
from attrs.validators import ge

from vnsframe import Acceptance, Change, Outcome, Run, Scored, Stop
from vnsframe_cluster.problems import Clustering


@attrs.frozen
class Escalate(Change):
    """Go round all sizes but the last, as `sequential` does, and take the last only when the search is stuck."""

    problem_type = Clustering

    failures: int = attrs.field(default=40, validator=ge(1))
    """How many iterations without a new best lead to the last size..."""
    per_centre: float = attrs.field(default=2.0, validator=ge(0))
    """...and how many more for each centre."""

    def next_k(self, outcome: Outcome, run: Run[Any]) -> int:
        since: list[int] = run.memory(self, lambda: [0])
        if outcome is Outcome.BEST or run.k == run.sizes:
            since[0] = run.iteration
            return 1
        if run.iteration - since[0] >= self.failures + self.per_centre * run.problem.n_clusters:
            return run.sizes
        return run.k % (run.sizes - 1) + 1


@attrs.frozen
class Wander(Acceptance[Any]):
    """Accept whatever is no worse and, once the search is stuck, whatever is close to the best solution."""

    problem_type = Clustering

    deviation: float = attrs.field(default=0.1, validator=ge(0))
    """How much worse than the best a solution may then be, as a share of a cluster's mean cost."""
    failures: int = attrs.field(default=40, validator=ge(1))
    """How many iterations without a new best count as being stuck..."""
    per_centre: float = attrs.field(default=1.0, validator=ge(0))
    """...and how many more for each centre."""

    def accept(self, candidate: Scored[Any], current: Scored[Any], run: Run[Any]) -> bool:
        k = run.problem.n_clusters
        stuck = run.iteration - run.history[-1].iteration > self.failures + self.per_centre * k
        return not current < candidate or (
            stuck and candidate.value - run.best.value <= self.deviation * run.best.value / k
        )


@attrs.frozen
class Converged(Stop):
    """Stop when the latest iterations have together gained little. It does not read the clock.

    Where the data is much larger than the sample that the `sample` start solves, fewer iterations are looked back on.
    """

    problem_type = Clustering

    gain: float = attrs.field(default=3e-4, validator=ge(0))
    """What counts as little, as a share of the objective."""
    window: int = attrs.field(default=40, validator=ge(1))
    """How many iterations are looked back on..."""
    per_centre: float = attrs.field(default=0.5, validator=ge(0))
    """...and how many more for each centre."""

    def progress(self, run: Run[Any]) -> float:
        history, window = run.history, run.memory(self, lambda: self._window(run.problem))
        if history[-1].value == 0 or not window:
            return 1.0
        near = bisect.bisect_left(history, -history[-1].value * (1 + self.gain), key=lambda record: -record.value)
        return (run.iteration - history[near if history[near].value < math.inf else -1].iteration) / window

    def _window(self, problem: Clustering) -> int:
        share = min(1.0, 2 * problem.sample_size / len(problem.space.weights))
        return int((self.window + self.per_centre * problem.n_clusters) * share**2)
