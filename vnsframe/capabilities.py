"""Optional protocols: what a neighbourhood or a problem may offer beyond its one method."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Protocol, runtime_checkable

from vnsframe.interfaces import Objective
from vnsframe.run import Run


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
        """Pairs of a delta and a move. Moves that another one of the pairs beats may be left out."""

    def apply(self, solution: Any, move: Any, run: Run[Any]) -> Any:
        """The neighbour that the move leads to."""


@runtime_checkable
class MeasuresDistance(Protocol):
    """A problem that can say how unlike two of its solutions are."""

    def distance(self, a: Any, b: Any) -> float:
        """From 0 for equal solutions to 1 for solutions with nothing in common."""
