"""The kinds of component that a search is assembled from. Each has one method that must be written."""

from __future__ import annotations

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

if TYPE_CHECKING:
    from vnsframe.gap import Gap
    from vnsframe.run import Outcome, Run, Scored

S = TypeVar("S")


class Component(ABC):
    """A frozen attrs class that holds configuration only; what changes lives in `Run.memory`."""

    name: ClassVar[str]
    """What recipes call it. The default is the class name in snake case."""
    kind: ClassVar[str]
    """The interface that it implements."""
    title: ClassVar[str | None] = None
    """What reports call it, where that is not its name."""
    problem_type: ClassVar[type | None] = None
    """The class or protocol of the problems that it works on; None for any."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "name" not in vars(cls):
            cls.name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()

    def check(self, problem: Any) -> None:  # noqa: B027
        """Raise InputError if this instance of `problem_type` lacks what the component needs. It may be unprepared."""

    def explain(self, problem: Any, objective: Objective[Any]) -> str | None:
        """A sentence for the summary of a run, on what the component did that its recipe does not show."""
        return None

    def figures(self, problem: Any) -> dict[str, Callable[..., Any]]:
        """What `run --out` saves as NAME.png: functions from the recipe and its finished run to a Matplotlib figure."""
        return {}


class Problem(Component, Generic[S]):
    """An instance to solve. Other components reach it as `run.problem`."""

    kind = "problem"

    def prepare(self) -> None:
        """Read and validate the data. Called before a run's clock starts, perhaps more than once."""

    def describe(self, solution: S) -> Any:
        """The solution as JSON data."""
        return solution

    def restore(self, described: Any) -> S:
        """The solution that `describe` gave this data for. Raise InputError if it is not one of this instance."""
        return described

    def as_start(self, given: Any) -> S:
        """The start that a caller gave, as a solution. Raise InputError if it is not one of this instance."""
        return given

    def violation(self, solution: S) -> float:
        """How far the solution is from feasible: 0 if it is feasible."""
        return 0.0

    def measures(self, solution: S) -> dict[str, float]:
        """Figures to report beside the objective."""
        return {}

    def proven_gap(self, solution: S, objective: Objective[S]) -> Gap | None:
        """The solution's value with a bound that none beats, if one can be proved in about a second."""
        return None

    def clock(self) -> float:
        """The seconds that time a run. A problem may leave out one-off work, such as compilation."""
        return time.perf_counter()


class Objective(Component, Generic[S]):
    """How good is this solution?"""

    kind = "objective"
    maximise: ClassVar[bool] = False
    """Whether higher values are better."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if vars(cls).get("maximize") is True:  # The other spelling must not be minimised in silence.
            cls.maximise = True

    @abstractmethod
    def evaluate(self, solution: S, run: Run[S]) -> float:
        """The value of the solution. It must not change during a run."""

    def exact(self, solution: S, run: Run[S]) -> float:
        """The value to report, for an objective whose `evaluate` reads caches or works in low precision."""
        return self.evaluate(solution, run)

    def fallback(self, solution: S, run: Run[S]) -> tuple[float, ...]:
        """What ranks solutions whose value is the worst there is, an infinity. Lower is better."""
        return ()


class Neighbourhood(Component, Generic[S]):
    """What lies near this solution at size k? See `vnsframe.capabilities` for what else it may offer."""

    kind = "neighbourhood"

    @abstractmethod
    def draw(self, solution: S, k: int, run: Run[S]) -> S:
        """One random neighbour."""

    def sizes(self, run: Run[S]) -> int:
        """The largest k; the smallest is 1."""
        return 1

    def learn(self, outcome: Outcome, run: Run[S]) -> None:
        """Called with what became of an iteration that it shook."""


class LocalSearch(Component, Generic[S]):
    """From this start, inside this neighbourhood, what is the best that you find?"""

    kind = "local_search"
    needs: ClassVar[type | tuple[type, ...] | None] = None
    """The protocol that its neighbourhood must have (or one of several); None if it can do without one."""

    @abstractmethod
    def search(self, solution: S, neighbourhood: Any, k: int, run: Run[S]) -> S:
        """The best solution found. Leave the start unchanged, and return soon after `run.expired`."""

    def check_neighbourhood(self, neighbourhood: Any, objective: Objective[S]) -> None:
        """Raise InputError if a neighbourhood that meets `needs` still cannot be searched under this objective."""

    def explores(self, neighbourhood: Any, problem: Any) -> bool:
        """Whether the neighbourhood makes any difference to it on this problem. If not, no report mentions that."""
        return True

    def stages(self, solution: S, neighbourhood: Any, k: int, run: Run[S]) -> Iterator[S]:
        """The solutions on its way. In the `opening` of a search, each is an iteration."""
        yield self.search(solution, neighbourhood, k, run)


class StagedSearch(LocalSearch[S]):
    """A long local search that shows its solutions as it goes. Write `stages`; with nothing to do, yield none."""

    @abstractmethod
    def stages(self, solution: S, neighbourhood: Any, k: int, run: Run[S]) -> Iterator[S]: ...

    def search(self, solution: S, neighbourhood: Any, k: int, run: Run[S]) -> S:
        best = run.score(solution)
        for stage in self.stages(solution, neighbourhood, k, run):
            best = min(best, run.score(stage))
            run.report(best)
        return best.solution


class Acceptance(Component, Generic[S]):
    """Does the candidate replace the current solution?"""

    kind = "acceptance"

    @abstractmethod
    def accept(self, candidate: Scored[S], current: Scored[S], run: Run[S]) -> bool:
        """Called once in every iteration."""


class Initial(Component, Generic[S]):
    """Where does the search start?"""

    kind = "initial"

    @abstractmethod
    def build(self, run: Run[S]) -> S:
        """A solution of `run.problem`, even if the run has expired."""


class Change(Component):
    """Which k comes next?"""

    kind = "change"

    @abstractmethod
    def next_k(self, outcome: Outcome, run: Run[Any]) -> int | None:
        """The successor of `run.k`, from 1 to `run.sizes`, or None to end the search."""

    @property
    def ends(self) -> bool:
        """Whether it ends a search by itself, so that no stopping rule is needed."""
        return False


class Stop(Component):
    """When does the search end?"""

    kind = "stop"

    def begin(self, run: Run[Any]) -> None:
        """Called before the start is built."""

    @abstractmethod
    def progress(self, run: Run[Any]) -> float:
        """How far the run has come, from 0; it ends at 1."""
