"""When to change the shake, to accept a worse solution and to stop, in terms that suit any number of clusters.

Each waits until `Run.stalled` has reached some number of iterations, and so many more for each centre.
"""

import math
from typing import Any

import attrs
from attrs.validators import ge

from vnsframe import Acceptance, Change, Outcome, Run, Scored, Stop
from vnsframe_cluster.components.headway import Headway
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.sums import ClientSum

SMALL_SIZE = 1000
"""Up to this many clients and sites, an iteration is so quick that many more can be afforded."""
SHORTEST_WINDOW = 2
"""Where some rows lie far out, a few shakes are tried on all of them, to find a group that a sample has missed."""
LONG_PASS = 5e8
"""A pass over streamed rows that takes so many steps, a few milliseconds, is worth making only for a fair gain."""
BESIDE_CENTRES = 80
"""Reading a row and moving it take as long as measuring it against so many centres."""
CENTRE_CELL = 400
"""The steps that a pass spends on each cell of a centre. For a few sparse rows, that is most of it."""
WIDE_EFFORT = 56
"""Where a cost takes more steps, the window shrinks with the root of their number."""
ROUGHEST = 3
"""Passes that are longer still end a descent no sooner."""
PASSING_GAIN = 3e-3
"""What counts as little for an iteration of such passes."""
PASSING_WINDOW = 3.5
"""The window, for long passes. Shorter ones get more, so that a small problem takes up to about 0.3 s."""


def pass_length(problem: Clustering) -> float:
    """What a pass over streamed rows takes, as a multiple of a long one. For tiled rows it is 0."""
    space = problem.space
    if not space.is_streamed:
        return 0.0
    on_rows = len(space.weights) * space.effort * (problem.n_clusters + BESIDE_CENTRES)
    return max(on_rows, CENTRE_CELL * problem.n_clusters * space.clients.shape[1]) / LONG_PASS


def roughness(problem: Clustering, run: Run[Any]) -> float:
    """How early a descent should end: 1 for a long pass. A search that is given time to go on grows thorough."""
    return min(ROUGHEST, pass_length(problem)) / max(1, run.iteration - 2) ** 2


@attrs.frozen
class Escalate(Change):
    """Go round all sizes but the last, as `sequential` does, and take the last only when the search has stalled."""

    problem_type = Clustering

    failures: int = attrs.field(default=40, validator=ge(1))
    """How many iterations without a new best lead to the last size..."""
    per_centre: float = attrs.field(default=2.0, validator=ge(0))
    """...and how many more for each centre."""

    def next_k(self, outcome: Outcome, run: Run[Any]) -> int:
        if outcome is Outcome.BEST or run.k == run.sizes:
            return 1
        patience = math.ceil(self.failures + self.per_centre * run.problem.n_clusters)
        if run.stalled() % (patience + 1) == patience:
            return run.sizes
        return run.k % (run.sizes - 1) + 1


@attrs.frozen
class Wander(Acceptance[Any]):
    """Accept whatever is no worse and, once the search has stalled, whatever is close to the best solution.

    This is record-to-record travel, held back until descents alone have failed.
    """

    problem_type = Clustering

    deviation: float = attrs.field(default=0.1, validator=ge(0))
    """How much worse than the best a solution may then be, as a share of a cluster's mean cost."""
    failures: int = attrs.field(default=40, validator=ge(1))
    """How many iterations without a new best count as stalled..."""
    per_centre: float = attrs.field(default=1.0, validator=ge(0))
    """...and how many more for each centre."""

    def accept(self, candidate: Scored[Any], current: Scored[Any], run: Run[Any]) -> bool:
        k = run.problem.n_clusters
        if not current < candidate or run.stalled() <= self.failures + self.per_centre * k:
            return not current < candidate
        # With clients out of reach both values are infinite, and the last of their fallbacks is the cost of the others.
        *rank, value = candidate.value, *candidate.fallback
        *best_rank, best = run.best.value, *run.best.fallback
        return rank == best_rank and value - best <= self.deviation * abs(best) / k


@attrs.frozen
class Converged(Stop):
    """Stop when the latest iterations have gained little, or the optimum is known. It does not read the clock."""

    problem_type = Clustering

    gain: float = attrs.field(default=3e-4, validator=ge(0))
    """What counts as little, as a share of the objective."""
    window: int = attrs.field(default=40, validator=ge(1))
    """How many iterations are looked back on..."""
    per_centre: float = attrs.field(default=0.5, validator=ge(0))
    """...and how many more for each centre."""
    small: float = attrs.field(default=1.0, validator=ge(1))
    """On up to 1,000 rows the window is this many times longer, and the gain smaller. The factor fades above that."""
    sampled: bool = False
    """Whether the search opens with `sample`. The window then shrinks where the data is much larger than the sample."""

    def progress(self, run: Run[Any]) -> float:
        headway = Headway.of(run)
        if headway.converged or run.proved or (run.best.value == 0 and isinstance(run.objective, ClientSum)):
            return 1.0
        gain, window = run.memory(self, lambda: self._fitted(run.problem))
        if window:
            return run.stalled(gain) / window
        # There is no window, since a sample does the searching. All rows are shaken only if some lie far out.
        if headway.sampling:
            return 0.0
        if not headway.far_rows:
            return 1.0
        return min(run.stalled(gain), run.iteration - headway.sampled_at) / SHORTEST_WINDOW

    def _fitted(self, problem: Clustering) -> tuple[float, int]:
        n_clients, n_sites = len(problem.space.weights), len(problem.space.candidates)
        longer = max(1.0, self.small * min(1.0, SMALL_SIZE / max(n_clients, n_sites)) ** 4)
        shorter = min(1.0, 2 * problem.sample_size / n_clients) ** 2 if self.sampled else 1.0
        window = self.window + self.per_centre * problem.n_clusters
        if length := pass_length(problem):
            gain = max(self.gain / longer, PASSING_GAIN * length)
            fitted = int(max(1, min(window * longer, PASSING_WINDOW / length)))
            return gain, 0 if self.sampled and shorter < 1 else fitted
        if problem.space.is_wide:  # Screening has found most of what there is.
            shorter *= min(1.0, longer * math.sqrt(WIDE_EFFORT / problem.space.effort))
        fitted = int(window * longer * shorter)
        return self.gain / longer, 0 if self.sampled and shorter < 1 and fitted < SHORTEST_WINDOW else max(1, fitted)
