"""Two neighbourhoods to descend through, and a shake."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import Neighbourhood, Objective, Run
from vnsframe_tsp.problem import TSP, Length, Tour

Move = tuple[int, ...]


class _Priced(Neighbourhood[Tour]):
    """A neighbourhood that prices all its moves in one array. That gives it `OffersMoves` and `ListsNeighbours`."""

    problem_type = TSP

    @abstractmethod
    def deltas(self, between: np.ndarray, k: int) -> np.ndarray:
        """The change in length for each move, which is its index here; infinite where there is no such move.

        `between[i, j]` is the distance between the tour's positions i and j, which run on past its end by k + 1.
        """

    @abstractmethod
    def apply(self, solution: Tour, move: Move, run: Run[Tour]) -> Tour:
        """The neighbour that a move, k followed by an index of `deltas`, leads to."""

    def prices(self, objective: Objective[Any]) -> bool:
        return isinstance(objective, Length)

    def moves(self, solution: Tour, k: int, run: Run[Tour]) -> Iterator[tuple[float, Move]]:
        """Only the best move, since it beats the others."""
        deltas = self.price(solution, k, run)
        index = np.unravel_index(deltas.argmin(), deltas.shape)
        yield float(deltas[index]), (k, *map(int, index))

    def neighbours(self, solution: Tour, k: int, run: Run[Tour]) -> Iterator[Tour]:
        return (self.apply(solution, (k, *index), run) for index in self._indices(solution, k, run))

    def draw(self, solution: Tour, k: int, run: Run[Tour]) -> Tour:
        return self.apply(solution, (k, *run.rng.choice(self._indices(solution, k, run))), run)

    def price(self, solution: Tour, k: int, run: Run[Tour]) -> np.ndarray:
        cities = np.concatenate([solution, solution[: k + 1]])
        return self.deltas(run.problem.distances[cities][:, cities], k)

    def _indices(self, solution: Tour, k: int, run: Run[Tour]) -> np.ndarray:
        return np.argwhere(np.isfinite(self.price(solution, k, run)))


@attrs.frozen
class TwoOpt(_Priced):
    """Reverse a stretch of the tour, which replaces two edges."""

    def deltas(self, between: np.ndarray, k: int) -> np.ndarray:
        n = len(between) - 2
        edges = between.diagonal(1)[:n]
        deltas = between[:n, :n] + between[1:-1, 1:-1] - edges[:, None] - edges
        deltas[np.tri(n, k=1, dtype=bool)] = deltas[0, -1] = np.inf  # Each pair once, and no two edges that touch.
        return deltas

    def apply(self, solution: Tour, move: Move, run: Run[Tour]) -> Tour:
        _, i, j = move
        return np.concatenate([solution[: i + 1], solution[j:i:-1], solution[j + 1 :]])


@attrs.frozen
class OrOpt(_Priced):
    """Move a stretch of k cities to another place in the tour, either way round."""

    longest: int = attrs.field(default=3, validator=ge(1))
    """The most cities that move together."""

    def sizes(self, run: Run[Tour]) -> int:
        return min(self.longest, len(run.problem.distances) - 3)

    def deltas(self, between: np.ndarray, k: int) -> np.ndarray:
        """Indexed by whether the stretch is reversed, the position before it, and the position that it will follow."""
        n = len(between) - k - 1
        edges = between.diagonal(1)
        closing = between.diagonal(k + 1)[:n] - edges[:n] - edges[k : k + n]
        first, last = between[1 : n + 1], between[k : n + k]
        deltas = np.stack([first[:, :n] + last[:, 1 : n + 1], last[:, :n] + first[:, 1 : n + 1]])
        deltas += closing[:, None] - edges[:n]
        before = np.arange(n)[:, None]
        deltas[:, before, (before + np.arange(k + 1)) % n] = np.inf  # The edges that touch the stretch itself.
        return deltas

    def apply(self, solution: Tour, move: Move, run: Run[Tour]) -> Tour:
        k, reverse, before, after = move
        turned = np.concatenate([solution[before + 1 :], solution[: before + 1]])
        stretch, cut = turned[:k], (after - before) % len(solution)
        return np.concatenate([turned[k:cut], stretch[::-1] if reverse else stretch, turned[cut:]])


@attrs.frozen
class DoubleBridge(Neighbourhood[Tour]):
    """Cut the tour in four and join the parts in the opposite order, k times. No single 2-opt move undoes that."""

    problem_type = TSP

    most: int = attrs.field(default=3, validator=ge(1))
    """The largest k."""

    def sizes(self, run: Run[Tour]) -> int:
        return self.most

    def draw(self, solution: Tour, k: int, run: Run[Tour]) -> Tour:
        for _ in range(k):
            a, b, c, d = np.sort(run.rng.choice(len(solution), 4, replace=False))
            solution = np.concatenate([solution[:a], solution[c:d], solution[b:c], solution[a:b], solution[d:]])
        return solution
