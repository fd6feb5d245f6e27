"""Acceptance rules. Those that tolerate a worse solution weigh an infeasible one by an adaptive penalty."""

import math
import sys
from abc import abstractmethod
from collections import deque
from typing import Any

import attrs
from attrs.validators import ge, gt, le, lt, optional

from vnsframe.capabilities import MeasuresDistance
from vnsframe.components.penalty import Penalty
from vnsframe.interfaces import Acceptance
from vnsframe.run import Run, Scored

OBSERVED = 100
"""How many differences between candidates and current solutions set the scale. More are steadier, and come later."""
ROUNDING = 1e-9
"""A value that is this small a share of those differences counts as 0."""
PENALTY_RATE = 1.002
"""What each iteration multiplies or divides the penalty by. A higher rate makes the excursions shorter."""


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


class _Tolerant(Acceptance[Any]):
    """Takes whatever is better. For the rest it compares costs, which are lower for better and include any penalty."""

    def accept(self, candidate: Scored[Any], current: Scored[Any], run: Run[Any]) -> bool:
        new, old, memory = candidate.cost, current.cost, run.memory(self, dict[str, Any])
        if infeasible := candidate.violation or current.violation:
            penalty = Penalty(run.memory(Penalty, list[float]))
            penalty.fit(abs(new - old), abs(candidate.violation - current.violation))
            penalty.adapt(current.violation, PENALTY_RATE)
            new, old = new + penalty.weight * candidate.violation, old + penalty.weight * current.violation
        if math.isinf(old):
            return not current < candidate
        memory.setdefault("first", old)
        if (seen := memory.get("seen", 0)) < OBSERVED and 0 < (difference := abs(new - old)) < math.inf:
            total = memory.get("difference", 0.0) * seen + difference
            memory.update(seen=seen + 1, difference=total / (seen + 1))
        tolerated = self.tolerates(new, old, candidate, run)
        return bool(tolerated or candidate is run.best or (new < old if infeasible else candidate < current))

    @abstractmethod
    def tolerates(self, new: float, old: float, candidate: Scored[Any], run: Run[Any]) -> bool:
        """Whether to go from the old cost to the new."""

    def margin(self, amount: float | None, share: float | None, of: float, run: Run[Any]) -> float:
        """The amount, or else this share of a cost. Failing both, as with a cost of 0, the mean observed difference."""
        if amount is not None:
            return amount
        difference = run.memory(self, dict[str, Any]).get("difference", 0.0)
        if share is None or (share and abs(of) <= ROUNDING * difference):
            return difference
        return share * abs(of)

    def first(self, run: Run[Any]) -> float:
        """The first finite cost of a current solution."""
        return run.memory(self, dict[str, Any])["first"]


@attrs.frozen
class Skewed(_Tolerant):
    """Accept a worse solution that is far enough from the current one, as in skewed VNS."""

    problem_type = MeasuresDistance

    alpha: float = attrs.field(default=0.05, validator=ge(0))
    """How much worse a solution may be if it has nothing in common with the current one, as a fraction."""
    amount: float | None = attrs.field(default=None, validator=optional(ge(0)))
    """The same in the objective's own unit. It overrides `alpha`."""

    def tolerates(self, new: float, old: float, candidate: Scored[Any], run: Run[Any]) -> bool:
        margin = self.margin(self.amount, self.alpha, old, run)
        return new < old or new - old < margin * run.problem.distance(candidate.solution, run.current.solution)


@attrs.frozen
class RecordToRecord(_Tolerant):
    """Accept whatever is close to the best solution so far."""

    deviation: float = attrs.field(default=0.01, validator=ge(0))
    """How much worse than the best a solution may be, as a fraction."""
    amount: float | None = attrs.field(default=None, validator=optional(ge(0)))
    """The same in the objective's own unit. It overrides `deviation`."""

    def tolerates(self, new: float, old: float, candidate: Scored[Any], run: Run[Any]) -> bool:
        record = old if run.best.violation else run.best.cost
        return new - record <= self.margin(self.amount, self.deviation, record, run)


@attrs.frozen
class LateAcceptance(_Tolerant):
    """Accept whatever is no worse than the current solution, or better than that of some iterations ago."""

    length: int = attrs.field(default=20, validator=[ge(1), lt(sys.maxsize)])
    """How many iterations to look back."""

    def tolerates(self, new: float, old: float, candidate: Scored[Any], run: Run[Any]) -> bool:
        past = run.memory(self, dict[str, Any]).setdefault("past", deque(maxlen=self.length + 1))
        past.append(old)
        return new <= old or new < past[0]


@attrs.frozen
class _Scheduled(_Tolerant):
    """A rule that puts up with less and less as the run goes on."""

    iterations: int | None = attrs.field(default=None, kw_only=True, validator=optional(ge(1)))
    """The length of the schedule. By default it follows the run's progress towards its nearest stopping rule."""

    def tolerates(self, new: float, old: float, candidate: Scored[Any], run: Run[Any]) -> bool:
        done = run.progress if self.iterations is None else min((run.iteration - 1) / self.iterations, 1)
        return new <= old or new <= self.ceiling(old, done, run)

    @abstractmethod
    def ceiling(self, current: float, done: float, run: Run[Any]) -> float:
        """The highest cost to accept, given the current one and the part of the schedule that is done."""


@attrs.frozen
class Annealing(_Scheduled):
    """Accept a solution that is worse by d with probability exp(-d / T), and cool T geometrically.

    At first, the mean difference between candidates and current solutions is accepted with `probability`.
    """

    worse: float | None = attrs.field(default=None, validator=optional(ge(0)))
    """This fraction of the start's value, or of its first local optimum's, takes the place of that difference."""
    probability: float = attrs.field(default=0.5, validator=[gt(0), lt(1)])
    """The chance of accepting that difference at first."""
    end: float = attrs.field(default=0.001, validator=[gt(0), le(1)])
    """The last temperature, as a fraction of the first."""
    temperature: float | None = attrs.field(default=None, validator=optional(ge(0)))
    """The first temperature, in the objective's own unit. It overrides `worse` and `probability`."""

    def ceiling(self, current: float, done: float, run: Run[Any]) -> float:
        if (temperature := self.temperature) is None:
            temperature = self.margin(None, self.worse, self.first(run), run) / -math.log(self.probability)
        return current + temperature * self.end**done * run.rng.standard_exponential()


@attrs.frozen
class Threshold(_Scheduled):
    """Accept a solution that is worse by less than a threshold, which falls linearly to zero."""

    worse: float = attrs.field(default=0.01, validator=ge(0))
    """At first, how much worse than the current solution a candidate may be, as a fraction."""
    amount: float | None = attrs.field(default=None, validator=optional(ge(0)))
    """The same in the objective's own unit. It overrides `worse`."""

    def ceiling(self, current: float, done: float, run: Run[Any]) -> float:
        return current + self.margin(self.amount, self.worse, current, run) * (1 - done)


@attrs.frozen
class GreatDeluge(_Scheduled):
    """Accept whatever is better than a level, which moves linearly from worse than the start to the best so far."""

    worse: float = attrs.field(default=0.01, validator=ge(0))
    """How much worse than the start the level begins, as a fraction."""
    amount: float | None = attrs.field(default=None, validator=optional(ge(0)))
    """The same in the objective's own unit. It overrides `worse`."""

    def ceiling(self, current: float, done: float, run: Run[Any]) -> float:
        first, record = self.first(run), current if run.best.violation else run.best.cost
        return (first + self.margin(self.amount, self.worse, first, run)) * (1 - done) + record * done
