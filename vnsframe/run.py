"""A run: everything that changes while a search goes on."""

from __future__ import annotations

import bisect
import enum
import math
import threading
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import attrs

from vnsframe.errors import ComponentError
from vnsframe.interfaces import Initial, Objective, Problem, S
from vnsframe.threads import in_threads

if TYPE_CHECKING:
    import numpy as np

T = TypeVar("T")


class Outcome(enum.IntEnum):
    """What became of an iteration's candidate, from worst to best."""

    REJECTED = 0
    ACCEPTED = 1
    BETTER = 2
    BEST = 3


@attrs.define(eq=False)
class Scored(Generic[S]):
    """A solution with its value. `a < b` says that a is better: nearer to feasible or, failing that, cheaper."""

    solution: S
    value: float
    fallback: tuple[float, ...] = ()
    cost: float = attrs.Factory(lambda self: self.value, takes_self=True)
    """The value, negated if it is maximised."""
    violation: float = 0.0

    def __lt__(self, other: Scored[S]) -> bool:
        if self.violation != other.violation:
            return self.violation < other.violation
        return self.cost < other.cost or (self.cost == other.cost and self.fallback < other.fallback)


class Record(NamedTuple):
    """A new best solution: one row of a run's history. An infeasible one has the worst value, an infinity."""

    seconds: float
    iteration: int
    value: float


@attrs.define
class Tally:
    """How one size of one neighbourhood has fared. A success is an improvement on the current solution."""

    tries: int = 0
    successes: int = 0
    seconds: float = 0.0

    def add(self, other: Tally) -> None:
        self.tries += other.tries
        self.successes += other.successes
        self.seconds += other.seconds


class Run(Generic[S]):
    """The state of one search, handed to every method of its components."""

    start: Scored[S]
    current: Scored[S]
    best: Scored[S]

    def __init__(self, problem: Any, objective: Objective[S], rng: np.random.Generator, threads: int = 1) -> None:
        self.problem = problem
        self.objective = objective
        self.sign = -1 if objective.maximise else 1
        self.constrained = getattr(type(problem), "violation", Problem.violation) is not Problem.violation
        self.rng = rng
        self.seed: int | None = None
        self.threads = threads
        self.clock: Callable[[], float] = problem.clock
        self.started = self.clock()
        self.deadline = math.inf
        self.bound = -self.sign * math.inf
        self.target: float | None = None
        self.initial: Initial[S] | None = None
        self.level = 1
        self.opened = False
        self.iteration = 0
        self.k = 1
        self.sizes = 1
        self.progress = 0.0
        self.history: list[Record] = []
        self.tallies: dict[tuple[str, int], Tally] = {}
        self.memories: dict[int, tuple[object, Any]] = {}
        self._caches: dict[int, tuple[object, Any]] = {}
        self._cancelled = threading.Event()
        self._reports_to: Run[S] | None = None

    @property
    def seconds(self) -> float:
        """The time since the run began."""
        return self.clock() - self.started

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    @property
    def expired(self) -> bool:
        """Whether the run was cancelled or has passed its deadline."""
        return self._cancelled.is_set() or (self.deadline < math.inf and self.clock() >= self.deadline)

    @property
    def proved(self) -> bool:
        """Whether the best solution has reached the bound, and so is optimal."""
        return bool(self.history) and self.best.cost <= self.sign * self.bound and not self.best.violation

    def cancel(self) -> None:
        """End this run, and those above and below it, at the next chance. Safe in a signal handler."""
        self._cancelled.set()

    def memory(self, owner: object, create: Callable[[], T]) -> T:
        """What `owner` keeps for the length of this run, made by `create` on first use. Checkpoints save it."""
        if id(owner) not in self.memories:
            self.memories[id(owner)] = (owner, create())  # Holding the owner keeps its id from being reused.
        return self.memories[id(owner)][1]

    def cache(self, owner: object, create: Callable[[], T]) -> T:
        """Like `memory`, for what only saves time. Checkpoints leave it out."""
        if id(owner) not in self._caches:
            self._caches[id(owner)] = (owner, create())
        return self._caches[id(owner)][1]

    def score(self, solution: S) -> Scored[S]:
        """The solution with its value under the run's objective, and its violation."""
        value = self.objective.evaluate(solution, self)
        cost = self.sign * (value.item() if hasattr(value, "item") else value)  # NumPy's unsigned numbers would wrap.
        violation = self._violation(solution) if self.constrained else 0.0
        if cost < math.inf:
            return Scored(solution, value, (), cost, violation)
        if math.isnan(cost):
            raise ComponentError(f"The objective '{self.objective.name}' returned NaN.")
        return Scored(solution, value, self.objective.fallback(solution, self), cost, violation)

    def _violation(self, solution: S) -> float:
        given = self.problem.violation(solution)
        if given is None or getattr(given, "ndim", 0) > 0 or math.isnan(violation := float(given)):
            raise ComponentError(f"The problem '{self.problem.name}' gave the violation {given!r:.60}, not one number.")
        return max(violation, 0.0)

    def report(self, candidate: Scored[S]) -> None:
        """Keep the candidate if it is the best so far. A long local search may call this before it returns."""
        if not self.history or candidate < self.best:
            self.best = candidate
            value = self.sign * math.inf if candidate.violation else candidate.value
            self.history.append(Record(self.seconds, self.iteration, value))
            if self._reports_to is not None:
                self._reports_to.report(candidate)

    def meets_target(self, scored: Scored[S]) -> bool:
        """Whether the search will stop for this solution. A long local search may then return at once."""
        return self.target is not None and scored.cost <= self.sign * self.target and not scored.violation

    def stalled(self, gain: float = 0.0) -> int:
        """For how many iterations the best value has not improved by more than this share of itself."""
        history, best = self.history, self.sign * self.history[-1].value
        if not (gain and math.isfinite(best)):
            return self.iteration - history[-1].iteration
        near_enough = best + gain * abs(best)
        first = bisect.bisect_left(history, True, key=lambda record: self.sign * record.value <= near_enough)
        return self.iteration - history[first].iteration

    def tally(self, name: str, size: int) -> Tally:
        """The tally of a neighbourhood's size. Nested searches count apart, since their tries are of another order."""
        label = name if self.level == 1 else f"{name} (level {self.level})"
        return self.tallies.setdefault((label, size), Tally())

    def child(self, problem: Any = None, objective: Objective[S] | None = None, *, detached: bool = False) -> Run[S]:
        """A run with its own generator and memory, under this one's deadline and cancellation.

        A child with the same problem and objective reports its best solutions here at once. Children that work
        side by side must be `detached`: they report nothing and use one thread, so timing cannot change the result.
        """
        child = Run(
            self.problem if problem is None else problem,
            objective or self.objective,
            self.rng.spawn(1)[0],
            1 if detached else self.threads,
        )
        child.clock, child.started = self.clock, self.clock()
        child.deadline, child._cancelled = self.deadline, self._cancelled
        child.initial, child.level = self.initial, self.level + 1
        if not detached:
            child.tallies = self.tallies
            if child.problem is self.problem and child.objective == self.objective:
                child._reports_to, child.target = self, self.target
        return child

    def map(self, function: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
        """The function's results in order, computed on the run's threads."""
        if self.threads == 1:
            return [function(item) for item in items]
        return in_threads(function, items, self.threads, self.cancel)
