"""What a finished run leaves behind."""

from __future__ import annotations

import math
import warnings
from typing import Generic

import attrs

from vnsframe.interfaces import Objective, S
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
    violation: float = 0.0
    """Above 0 if no feasible solution was found. The solution is then the one that came nearest."""

    @property
    def feasible(self) -> bool:
        return not self.violation

    @classmethod
    def of(cls, run: Run[S]) -> Result[S]:
        """The result so far, with exact values."""
        best, objective = run.best, run.objective
        value, initial = objective.exact(best.solution, run), objective.exact(run.start.solution, run)
        if type(objective).exact is Objective.exact and not math.isclose(value, best.value, abs_tol=1e-9, rel_tol=1e-6):
            warnings.warn(
                f"The objective '{objective.name}' gave the best solution {best.value:g}, and now gives it {value:g}, "
                "so a better one may have been passed over. Leave penalties to the problem's `violation`.",
                stacklevel=2,
            )
        # A gain may be smaller than the rounding of `evaluate`.
        lost = initial > value if objective.maximise else initial < value
        if lost and best < run.start and best.violation == run.start.violation:
            best, value = run.start, initial
        figures = value, initial, run.iteration, run.seconds, run.cancelled
        return cls(best.solution, *figures, run.history, run.tallies, best.violation)
