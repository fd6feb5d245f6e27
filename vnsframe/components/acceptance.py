"""Acceptance rules. Each takes an improvement. Tolerances are fractions of the objective, so they have no unit."""

import math
from abc import abstractmethod
from collections import deque
from typing import Any

import attrs
from attrs.validators import ge, gt, le, lt, optional

from vnsframe.capabilities import MeasuresDistance
from vnsframe.interfaces import Acceptance
from vnsframe.run import Run, Scored


@attrs.frozen
class Better(Acceptance[Any]):
    """Accept only an improvement on the current solution."""

    def accept(self, candidate: Scored[Any], current: Scored[Any], run: Run[Any]) -> bool:
        return candidate < current


@attrs.frozen
class BetterOrEqual(Acceptance[Any]):
    """Accept whatever is no worse than the current solution, so that the search can cross a plateau."""

    def accept(self, candidate: Scored[Any], current: Scored[Any], run: Run[Any]) -> bool:
        return not current < candidate


@attrs.frozen
class Always(Acceptance[Any]):
    """Accept every candidate: a random walk that remembers its best."""

    def accept(self, candidate: Scored[Any], current: Scored[Any], run: Run[Any]) -> bool:
        return True


@attrs.frozen
class Skewed(Acceptance[Any]):
    """Accept a worse solution that is far enough from the current one, as in skewed VNS."""

    problem_type = MeasuresDistance

    alpha: float = attrs.field(default=0.05, validator=ge(0))
    """How much worse a solution may be if it has nothing in common with the current one."""

    def accept(self, candidate: Scored[Any], current: Scored[Any], run: Run[Any]) -> bool:
        if candidate < current:
            return True
        distance = run.problem.distance(candidate.solution, current.solution)
        return candidate.value - current.value < self.alpha * abs(current.value) * distance


@attrs.frozen
class RecordToRecord(Acceptance[Any]):
    """Accept whatever is close to the best solution so far."""

    deviation: float = attrs.field(default=0.01, validator=ge(0))
    """How much worse than the best a solution may be."""

    def accept(self, candidate: Scored[Any], current: Scored[Any], run: Run[Any]) -> bool:
        record = run.best.value
        return candidate < current or candidate.value - record <= self.deviation * abs(record)


@attrs.frozen
class LateAcceptance(Acceptance[Any]):
    """Accept whatever is no worse than the current solution, or better than that of some iterations ago."""

    length: int = attrs.field(default=20, validator=ge(1))
    """How many iterations to look back."""

    def accept(self, candidate: Scored[Any], current: Scored[Any], run: Run[Any]) -> bool:
        past: deque[float] = run.memory(self, lambda: deque(maxlen=self.length + 1))
        past.append(current.value)
        return not current < candidate or candidate.value < past[0]


@attrs.frozen
class _Scheduled(Acceptance[Any]):
    """A rule that puts up with less and less as the run goes on."""

    iterations: int | None = attrs.field(default=None, kw_only=True, validator=optional(ge(1)))
    """The length of the schedule. By default it follows the run's progress towards its nearest stopping rule."""

    def accept(self, candidate: Scored[Any], current: Scored[Any], run: Run[Any]) -> bool:
        if math.isinf(current.value):
            return not current < candidate
        first = run.memory(self, lambda: current.value)
        done = run.progress if self.iterations is None else min((run.iteration - 1) / self.iterations, 1)
        return not current < candidate or candidate.value <= self.ceiling(current.value, first, done, run)

    @abstractmethod
    def ceiling(self, current: float, first: float, done: float, run: Run[Any]) -> float:
        """The worst value to accept, given the first finite current value and the part of the schedule done."""


@attrs.frozen
class Annealing(_Scheduled):
    """Accept a rise d with probability exp(-d / T), at a temperature fitted to the start and cooled geometrically.

    Where the search has a shake and a local search, the start is its first local optimum.
    """

    worse: float = attrs.field(default=0.01, validator=ge(0))
    """At first, a solution this much worse than the start is accepted with `probability`."""
    probability: float = attrs.field(default=0.5, validator=[gt(0), lt(1)])
    """See `worse`."""
    end: float = attrs.field(default=0.001, validator=[gt(0), le(1)])
    """The last temperature, as a fraction of the first."""

    def ceiling(self, current: float, first: float, done: float, run: Run[Any]) -> float:
        temperature = self.worse * abs(first) / -math.log(self.probability) * self.end**done
        return current + temperature * run.rng.standard_exponential()


@attrs.frozen
class Threshold(_Scheduled):
    """Accept a rise below a threshold, which falls linearly to zero."""

    worse: float = attrs.field(default=0.01, validator=ge(0))
    """At first, how much worse than the current solution a candidate may be."""

    def ceiling(self, current: float, first: float, done: float, run: Run[Any]) -> float:
        return current + self.worse * abs(current) * (1 - done)


@attrs.frozen
class GreatDeluge(_Scheduled):
    """Accept whatever lies under a level, which falls linearly from above the start to the best value so far."""

    worse: float = attrs.field(default=0.01, validator=ge(0))
    """How far above the start the level begins."""

    def ceiling(self, current: float, first: float, done: float, run: Run[Any]) -> float:
        return (first + self.worse * abs(first)) * (1 - done) + run.best.value * done
