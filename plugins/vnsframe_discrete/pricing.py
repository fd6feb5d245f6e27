"""What the neighbourhoods share: pricing moves by the quickest means that the objective and the problem offer."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, le

from vnsframe import ComponentError, InputError, MoveTable, Neighbourhood, Objective, Run

AT_ONCE = 256
"""How many moves are taken out of an array together. More cost less each, and a descent may need only the first."""


@attrs.frozen
class Moves(Neighbourhood[np.ndarray]):
    """A neighbourhood whose moves are one or two positions. As a shake, it makes several random moves.

    For a neighbourhood called NAME, the objective may have `NAME_delta(solution, *move, run)`, and the problem
    `NAME_violation(solution, *move)`. Their plurals take arrays of positions, and give an array.
    """

    most: int = attrs.field(default=1, validator=ge(1))
    """The largest k of a shake."""
    times: int = attrs.field(default=1, validator=ge(1))
    """A shake makes this many moves for each step of k..."""
    share: float = attrs.field(default=0.0, validator=[ge(0), le(1)])
    """...or this share of the problem's size, if that is more."""

    @abstractmethod
    def every(self, solution: np.ndarray, run: Run[np.ndarray]) -> np.ndarray:
        """[part, move]: all the moves."""

    @abstractmethod
    def one(self, solution: np.ndarray, run: Run[np.ndarray]) -> Any:
        """A random move, or None if there is none."""

    @abstractmethod
    def make(self, solution: np.ndarray, *move: int) -> None:
        """Change this array."""

    @abstractmethod
    def traits(self, solution: np.ndarray, moves: np.ndarray) -> np.ndarray: ...

    def inverse(self, move: np.ndarray) -> np.ndarray:
        return move

    def check(self, problem: Any) -> None:
        for method in (f"{self.name}_delta", f"{self.name}_deltas"):
            if hasattr(problem, method):
                raise InputError(f"`{method}` belongs to the objective whose changes it gives, not to the problem.")

    def sizes(self, run: Run[np.ndarray]) -> int:
        return self.most

    def draw(self, solution: np.ndarray, k: int, run: Run[np.ndarray]) -> np.ndarray:
        solution = solution.copy()
        for _ in range(k * max(self.times, round(self.share * len(solution)))):
            if (move := self.one(solution, run)) is not None:
                self.make(solution, *move)
        return solution

    def apply(self, solution: np.ndarray, move: Any, run: Run[np.ndarray]) -> np.ndarray:
        self.make(solution := solution.copy(), *move)
        return solution

    def neighbours(self, solution: np.ndarray, k: int, run: Run[np.ndarray]) -> Iterator[np.ndarray]:
        return (self.apply(solution, move, run) for move in _each(self._shuffled(solution, run), run))

    def prices(self, objective: Objective[Any]) -> bool:
        return hasattr(objective, f"{self.name}_delta") or hasattr(objective, f"{self.name}_deltas")

    def moves(self, solution: np.ndarray, k: int, run: Run[np.ndarray]) -> Iterator[tuple[float, Any]]:
        moves = self._shuffled(solution, run)
        return zip(self._deltas(solution, moves, run), _each(moves, run), strict=False)

    def tabulates(self, run: Run[np.ndarray]) -> bool:
        constraints = not run.constrained or hasattr(run.problem, f"{self.name}_violations")
        return constraints and hasattr(run.objective, f"{self.name}_deltas")

    def table(self, solution: np.ndarray, k: int, run: Run[np.ndarray]) -> MoveTable:
        return self.priced(solution, self.every(solution, run), run)

    def priced(self, solution: np.ndarray, moves: np.ndarray, run: Run[np.ndarray]) -> MoveTable:
        """The table of these moves."""
        deltas = _as_array(self._deltas(solution, moves, run))
        if not run.constrained:
            return MoveTable(moves[:, : len(deltas)], deltas)
        violations = np.maximum(_as_array(self._violations(solution, moves, run)), 0.0)
        count = min(len(deltas), len(violations))
        return MoveTable(moves[:, :count], deltas[:count], violations[:count])

    def _deltas(self, solution: np.ndarray, moves: np.ndarray, run: Run[np.ndarray]) -> Any:
        """An array, or an iterator that ends when the run expires."""
        objective = run.objective
        if together := getattr(objective, f"{self.name}_deltas", None):
            return _one_each(together(solution, *moves, run), moves, f"{self.name}_deltas")
        if singly := getattr(objective, f"{self.name}_delta", None):
            return (singly(solution, *move, run) for move in _each(moves, run))
        value = float(objective.evaluate(solution, run))
        return (float(objective.evaluate(self.apply(solution, move, run), run)) - value for move in _each(moves, run))

    def _violations(self, solution: np.ndarray, moves: np.ndarray, run: Run[np.ndarray]) -> Any:
        problem = run.problem
        if together := getattr(problem, f"{self.name}_violations", None):
            return _one_each(together(solution, *moves), moves, f"{self.name}_violations")
        if singly := getattr(problem, f"{self.name}_violation", None):
            return (singly(solution, *move) for move in _each(moves, run))
        return (problem.violation(self.apply(solution, move, run)) for move in _each(moves, run))

    def _shuffled(self, solution: np.ndarray, run: Run[np.ndarray]) -> np.ndarray:
        moves = self.every(solution, run)
        return moves[:, run.rng.permutation(moves.shape[1])]


def _each(moves: np.ndarray, run: Run[np.ndarray]) -> Iterator[list[int]]:
    for start in range(0, moves.shape[1], AT_ONCE):
        for move in moves[:, start : start + AT_ONCE].T.tolist():
            if run.expired:
                return
            yield move


def _as_array(values: Any) -> np.ndarray:
    return values if isinstance(values, np.ndarray) else np.fromiter(values, float)


def _one_each(values: Any, moves: np.ndarray, method: str) -> np.ndarray:
    if (values := np.asarray(values, float)).shape != moves.shape[1:]:
        raise ComponentError(
            f"`{method}` was given {moves.shape[1]:,} moves, and returned the shape {values.shape}. "
            "It must return one number for each."
        )
    return values
