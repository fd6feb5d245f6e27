"""The neighbourhoods."""

import functools
from typing import Any, ClassVar

import attrs
import numpy as np

from vnsframe import InputError, Run
from vnsframe_discrete.encodings import Bits, Permutation, Selection
from vnsframe_discrete.pricing import Moves

MAX_MOVES = 50_000_000
"""The most that a local search lists from one solution. Each takes about 50 bytes."""


def _check_count(count: int) -> None:
    if count > MAX_MOVES:
        raise InputError(f"A local search would list {count:,} moves at each step, and the limit is {MAX_MOVES:,}.")


@functools.lru_cache(8)
def _pairs(first: int, size: int, both_ways: bool) -> np.ndarray:
    """Positions i < j. Both ways, also i > j + 1, since moving an item back by one moves its neighbour on by one."""
    _check_count(size * (size - 1) // (1 if both_ways else 2))
    wanted = ~np.tri(size - first, dtype=bool)
    pairs = np.array(np.nonzero(wanted | np.tri(size - first, k=-2, dtype=bool) if both_ways else wanted)) + first
    pairs.flags.writeable = False
    return pairs


class _Reordering(Moves):
    problem_type = Permutation
    both_ways: ClassVar[bool] = False

    def every(self, solution: np.ndarray, run: Run[np.ndarray]) -> np.ndarray:
        return _pairs(int(run.problem.cyclic), len(solution), self.both_ways)

    def one(self, solution: np.ndarray, run: Run[np.ndarray]) -> Any:
        first = int(run.problem.cyclic)
        if (count := len(solution) - first) < 2:
            return None
        i, j = divmod(int(run.rng.integers(count * (count - 1))), count - 1)
        move = first + i, first + j + (j >= i)
        return move if self.both_ways else sorted(move)


@attrs.frozen
class Swap(_Reordering):
    """Swap the items in positions i < j."""

    def make(self, solution: np.ndarray, *move: int) -> None:
        i, j = move
        solution[i], solution[j] = solution[j], solution[i]

    def traits(self, solution: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """Each item in its new position."""
        return (solution * len(solution))[moves[::-1]] + moves


@attrs.frozen
class Insert(_Reordering):
    """Take the item out of position i and put it back so that it stands in position j."""

    both_ways = True

    def make(self, solution: np.ndarray, *move: int) -> None:
        i, j = move
        item = solution[i]
        if i < j:
            solution[i:j] = solution[i + 1 : j + 1]
        else:
            solution[j + 1 : i + 1] = solution[j:i]
        solution[j] = item

    def traits(self, solution: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """The item that moves."""
        return solution[moves[:1]]

    def inverse(self, move: np.ndarray) -> np.ndarray:
        return move[::-1]


@attrs.frozen
class Reverse(_Reordering):
    """Reverse the items from position i to position j, both included. On a round trip this is 2-opt."""

    def make(self, solution: np.ndarray, *move: int) -> None:
        i, j = move
        solution[i : j + 1] = solution[i : j + 1][::-1]

    def traits(self, solution: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """The two pairs of items that become adjacent."""
        inner, outer = solution[moves[::-1]], solution.take(moves + np.array([[-1], [1]]), mode="wrap")
        return np.minimum(inner, outer) * len(solution) + np.maximum(inner, outer)


@attrs.frozen
class Flip(Moves):
    """Flip bit i."""

    problem_type = Bits

    def every(self, solution: np.ndarray, run: Run[np.ndarray]) -> np.ndarray:
        return np.arange(len(solution))[None]

    def one(self, solution: np.ndarray, run: Run[np.ndarray]) -> Any:
        return (run.rng.integers(len(solution)),)

    def make(self, solution: np.ndarray, *move: int) -> None:
        solution[move] = not solution[move]

    def traits(self, solution: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """The bit that changes."""
        return moves


@attrs.frozen
class Exchange(Moves):
    """Drop the chosen item i, and choose the item j in its place."""

    problem_type = Selection

    def every(self, solution: np.ndarray, run: Run[np.ndarray]) -> np.ndarray:
        chosen, others = np.flatnonzero(solution), np.flatnonzero(solution == 0)
        _check_count(len(chosen) * len(others))
        return np.array([np.repeat(chosen, len(others)), np.tile(others, len(chosen))])

    def one(self, solution: np.ndarray, run: Run[np.ndarray]) -> Any:
        sides = np.flatnonzero(solution), np.flatnonzero(solution == 0)
        return [side[run.rng.integers(len(side))] for side in sides] if all(map(len, sides)) else None

    def make(self, solution: np.ndarray, *move: int) -> None:
        i, j = move
        solution[i], solution[j] = False, True

    def traits(self, solution: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """The item that comes in. Barring the drop of a new item too would soon bar all of a small subset."""
        return moves[1:]

    def inverse(self, move: np.ndarray) -> np.ndarray:
        return move[::-1]
