"""What a finished run leaves behind."""

from __future__ import annotations

from typing import Generic

import attrs

from vnsframe.interfaces import S
from vnsframe.run import Record, Run, Tally


@attrs.frozen
class Result(Generic[S]):
    """The best solution of a run, and how it was reached."""

    solution: S
    objective: float
    initial_objective: float
    iterations: int
    seconds: float
    cancelled: bool
    history: list[Record] = attrs.field(repr=False)
    tallies: dict[tuple[str, int], Tally] = attrs.field(repr=False)

    @classmethod
    def of(cls, run: Run[S]) -> Result[S]:
        """The result so far, with exact values."""
        solution = run.best.solution
        value = run.objective.exact(solution, run)
        initial = run.objective.exact(run.start.solution, run)
        if initial < value and run.best < run.start:  # A gain that was smaller than the rounding of `evaluate`.
            solution, value = run.start.solution, initial
        return cls(solution, value, initial, run.iteration, run.seconds, run.cancelled, run.history, run.tallies)
