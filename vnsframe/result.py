"""What a finished run leaves behind."""

from __future__ import annotations

import functools
import math
import warnings
from typing import TYPE_CHECKING, Any, Generic

import attrs

from vnsframe.interfaces import Objective, S
from vnsframe.run import Record, Run, Tally

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def title_of(objective: Objective[Any]) -> str:
    """What reports call it."""
    return objective.title or objective.name.replace("_", " ")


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
    fallback: tuple[float, ...] = attrs.field(default=(), repr=False, kw_only=True)
    """What ranks the solution if its objective is the worst there is; see `Objective.fallback`."""
    seed: int | None = None
    """The seed that was given or drawn, which repeats the run. None if a generator was given."""
    problem: Any = attrs.field(default=None, repr=False, eq=False)
    objective_title: str = attrs.field(default="objective", repr=False)

    @property
    def feasible(self) -> bool:
        return not self.violation

    @functools.cached_property
    def measures(self) -> dict[str, float]:
        """The problem's further figures for the solution, by name."""
        return self.problem.measures(self.solution)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the best value so far against time, on these axes or in a new figure."""
        from vnsframe.output.style import axes_or_new
        from vnsframe.plots import draw_convergence

        with axes_or_new(ax) as axes:
            draw_convergence(axes, self.history, self.seconds)
            axes.set_ylabel(self.objective_title)
            axes.set_xlim(left=0)
        return axes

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
        return cls(
            solution=best.solution,
            objective=value,
            initial_objective=initial,
            iterations=run.iteration,
            seconds=run.seconds,
            cancelled=run.cancelled,
            history=run.history,
            tallies=run.tallies,
            violation=best.violation,
            fallback=best.fallback,
            seed=run.seed,
            problem=run.problem,
            objective_title=title_of(objective),
        )
