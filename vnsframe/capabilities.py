"""Optional protocols: what a neighbourhood or a problem may offer beyond its one method."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

from vnsframe.interfaces import Objective
from vnsframe.run import Run, Scored

if TYPE_CHECKING:
    import numpy as np


@runtime_checkable
class ListsNeighbours(Protocol):
    """A neighbourhood that can be searched under any objective."""

    def neighbours(self, solution: Any, k: int, run: Run[Any]) -> Iterable[Any]:
        """Every neighbour at size k."""


@runtime_checkable
class OffersMoves(Protocol):
    """A neighbourhood that prices its neighbours without building them."""

    def prices(self, objective: Objective[Any]) -> bool:
        """Whether the deltas of `moves` are changes in this objective."""

    def moves(self, solution: Any, k: int, run: Run[Any]) -> Iterable[tuple[float, Any]]:
        """Pairs of a delta and a move. Without constraints, moves that another one beats may be left out."""

    def apply(self, solution: Any, move: Any, run: Run[Any]) -> Any:
        """The neighbour that the move leads to."""


class MoveTable(NamedTuple):
    """All the moves from one solution, with what each leads to."""

    moves: np.ndarray
    """[part, move]: each column is a move."""
    deltas: np.ndarray
    """[move]: the change in the objective."""
    violations: np.ndarray | None = None
    """[move]: the violation afterwards; None if the problem has no constraints."""

    def improving(self, cheaper: np.ndarray, than: Scored[Any]) -> np.ndarray:
        """[move]: whether it leads to a better solution than this one, given whether it leads to a cheaper one."""
        if self.violations is None:
            return cheaper
        return (self.violations < than.violation) | (cheaper & (self.violations == than.violation))

    def best(self, sign: int) -> np.ndarray:
        """Of the moves that come nearest to feasible, the one with the best delta. `sign` is the run's."""
        if self.violations is None:
            return self.moves[:, self.deltas.argmin() if sign > 0 else self.deltas.argmax()]
        nearest = self.violations == self.violations.min()
        return MoveTable(self.moves[:, nearest], self.deltas[nearest]).best(sign)


@runtime_checkable
class TabulatesMoves(Protocol):
    """A neighbourhood that gives all its moves as arrays, and says what a tabu search should remember of them."""

    def table(self, solution: Any, k: int, run: Run[Any]) -> MoveTable:
        """Under the run's objective. Once the run has expired, moves may be left out."""

    def tabulates(self, run: Run[Any]) -> bool:
        """Whether a whole table costs so little that a descent should take it too."""

    def apply(self, solution: Any, move: Any, run: Run[Any]) -> Any:
        """The neighbour that the move leads to."""

    def traits(self, solution: Any, moves: np.ndarray) -> np.ndarray:
        """[trait, move]: a whole number for each thing that a move brings about, such as an item in a position."""

    def inverse(self, move: np.ndarray) -> np.ndarray:
        """The move that leads back."""


@runtime_checkable
class MeasuresDistance(Protocol):
    """A problem that can say how unlike two of its solutions are."""

    def distance(self, a: Any, b: Any) -> float:
        """From 0 for equal solutions to 1 for solutions with nothing in common."""
