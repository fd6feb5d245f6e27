"""Stopping rules. A search ends as soon as one of its rules is met."""

import numbers
from typing import Any

import attrs
from attrs.validators import ge

from vnsframe.errors import InputError
from vnsframe.interfaces import Stop
from vnsframe.run import Run


@attrs.frozen
class Iterations(Stop):
    """Stop after this many iterations."""

    limit: int = attrs.field(validator=ge(0))
    """With 0, the result is the start."""

    def progress(self, run: Run[Any]) -> float:
        return run.iteration / self.limit if self.limit else 1.0


@attrs.frozen
class Seconds(Stop):
    """Stop after this much time, or at a proven optimum. It is also the deadline of local and nested searches."""

    limit: float = attrs.field()
    """Counted from when the problem is prepared."""

    @limit.validator
    def _is_a_time(self, _: Any, limit: Any) -> None:
        if not (isinstance(limit, numbers.Real) and float(limit) >= 0):
            raise InputError(f"The time must be 0 seconds or more, not {limit!r:.40}.")

    def begin(self, run: Run[Any]) -> None:
        run.deadline = min(run.deadline, run.started + self.limit)

    def progress(self, run: Run[Any]) -> float:
        return run.seconds / self.limit if self.limit and not run.proved else 1.0


@attrs.frozen
class Stagnation(Stop):
    """Stop after this many iterations in a row without a new best solution, or once it is proved optimal."""

    limit: int = attrs.field(validator=ge(1))
    gain: float = attrs.field(default=0.0, validator=ge(0))
    """A new best counts only once the gains add up to this share of the value."""

    def progress(self, run: Run[Any]) -> float:
        return 1.0 if run.proved else run.stalled(self.gain) / self.limit


@attrs.frozen
class Target(Stop):
    """Stop once a feasible solution is at least as good as this value."""

    value: float

    def begin(self, run: Run[Any]) -> None:
        run.target = self.value

    def progress(self, run: Run[Any]) -> float:
        return float(run.best.cost <= run.sign * self.value and not run.best.violation)
