"""The bases of problems. Each says what a solution looks like; a subclass gives `size`, as a field or a property."""

import numbers
from abc import abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from vnsframe import InputError, Problem

MAX_SIZE = 1_000_000_000


class Discrete(Problem[np.ndarray]):
    """A problem whose solutions are arrays with one entry for each of `size` positions."""

    if TYPE_CHECKING:

        @property
        def size(self) -> int: ...

    def prepare(self) -> None:
        self._check_count("size", 1, MAX_SIZE)

    @abstractmethod
    def random(self, rng: np.random.Generator) -> np.ndarray:
        """Any solution, each as likely as another."""

    def scrambled(self, solution: np.ndarray, positions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A solution that is random in these positions, and otherwise this one."""
        solution = solution.copy()
        solution[positions] = solution[rng.permutation(positions)]
        return solution

    def items(self, solution: np.ndarray) -> np.ndarray:
        """[position]: the number of the item that stands there."""
        return np.arange(len(solution))

    def distance(self, a: np.ndarray, b: np.ndarray) -> float:
        """The share of the positions in which they differ."""
        return float(np.mean(a != b))

    def restore(self, described: Any) -> np.ndarray:
        return self.as_start(described)

    def _check_count(self, name: str, least: int, most: int) -> None:
        if not (hasattr(type(self), name) or hasattr(self, name)):
            raise InputError(f"The problem '{self.name}' needs a `{name}`, as a field or a property.")
        if not (isinstance(count := getattr(self, name), numbers.Integral) and least <= int(count) <= most):
            wanted = f"a whole number from {least} to {most:,}"
            raise InputError(f"The `{name}` of '{self.name}' is {count!r}, not {wanted}.")


class Permutation(Discrete):
    """A solution is an order of the items 0 to `size` − 1: `solution[position]` is an item."""

    cyclic: ClassVar[bool] = False
    """Whether the order is a round trip. Moves then leave the first position alone, so none wraps round the end."""

    def random(self, rng: np.random.Generator) -> np.ndarray:
        return rng.permutation(self.size)

    def items(self, solution: np.ndarray) -> np.ndarray:
        return solution

    def as_start(self, given: Any) -> np.ndarray:
        if sorted(given) != list(range(self.size)):
            raise InputError(f"The start is not an order of the numbers 0 to {self.size - 1}.")
        return np.array(given, int)


class Selection(Discrete):
    """A solution is a boolean array, which says for each item whether it is chosen."""

    def as_start(self, given: Any) -> np.ndarray:
        if len(given) != self.size or not set(given) <= {0, 1}:
            raise InputError(f"The start is not a list of {self.size:,} zeros and ones.")
        return np.array(given, bool)


class Bits(Selection):
    """A solution is a boolean array of `size` entries, of which any may be true."""

    def random(self, rng: np.random.Generator) -> np.ndarray:
        return rng.random(self.size) < 0.5

    def scrambled(self, solution: np.ndarray, positions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        solution = solution.copy()
        solution[positions] = rng.random(len(positions)) < 0.5
        return solution

    def describe(self, solution: np.ndarray) -> Any:
        return solution.astype(int).tolist()


class Subset(Selection):
    """A solution is a boolean array of `size` entries, of which exactly `count` are true."""

    if TYPE_CHECKING:

        @property
        def count(self) -> int: ...

    def prepare(self) -> None:
        super().prepare()
        self._check_count("count", 0, self.size)

    def random(self, rng: np.random.Generator) -> np.ndarray:
        return rng.permutation(self.size) < self.count

    def distance(self, a: np.ndarray, b: np.ndarray) -> float:
        """The share of one's items that the other lacks."""
        return np.count_nonzero(a > b) / max(self.count, 1)

    def describe(self, solution: np.ndarray) -> Any:
        """The chosen items."""
        return np.flatnonzero(solution).tolist()

    def restore(self, described: Any) -> np.ndarray:
        return self.as_start(np.isin(np.arange(self.size), described))

    def as_start(self, given: Any) -> np.ndarray:
        if (chosen := (solution := super().as_start(given)).sum()) != self.count:
            raise InputError(
                f"The start has {chosen:,} of the items 0 to {self.size - 1}, and must have {self.count:,}."
            )
        return solution
