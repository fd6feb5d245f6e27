"""What is particular to tours. The starts and the neighbourhoods are those of any permutation."""

from functools import cached_property
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from vnsframe import InputError, Neighbourhood, Objective, Run
from vnsframe_discrete import Permutation
from vnsframe_tsp.tsplib import read_cities

Tour = np.ndarray

MAX_CITIES = 5_000
"""Distances and the deltas of moves are N × N arrays."""


@attrs.frozen(eq=False)
class TSP(Permutation):
    """Visit every city once and return. Distances are Euclidean, rounded to whole numbers as in TSPLIB."""

    cyclic = True

    data: Any = attrs.field(default="random", metadata={"path": True})
    """A TSPLIB EUC_2D file, a list of x, y pairs, or `random` for 60 cities that are the same every time."""

    @cached_property
    def distances(self) -> np.ndarray:
        cities = self._cities()
        if cities.ndim != 2 or cities.shape[1] != 2 or not np.isfinite(cities).all():
            raise InputError("Each city needs two finite coordinates.")
        if not 5 <= len(cities) <= MAX_CITIES:
            raise InputError(f"There are {len(cities):,} cities; this plugin takes 5 to {MAX_CITIES:,}.")
        x, y = cities.T
        return np.floor(np.hypot(x[:, None] - x, y[:, None] - y) + 0.5)

    def _cities(self) -> np.ndarray:
        if not isinstance(self.data, str | Path):
            return np.asarray(self.data, dtype=float)
        if self.data == "random":
            return np.random.default_rng(0).uniform(0, 1000, (60, 2))
        return read_cities(Path(self.data))

    @property
    def size(self) -> int:
        return len(self.distances)

    def describe(self, solution: Tour) -> dict[str, list[int]]:
        """The tour from the first city, with cities counted from 0."""
        return {"tour": np.roll(solution, -solution.argmin()).tolist()}

    def restore(self, described: Any) -> Tour:
        return super().restore(described["tour"])

    def distance(self, a: Tour, b: Tour) -> float:
        """The share of one tour's edges that the other lacks. Skewed acceptance uses it."""
        successor = np.empty_like(b)
        successor[b] = np.roll(b, -1)
        following = np.roll(a, -1)
        return float(np.mean((successor[a] != following) & (successor[following] != a)))


@attrs.frozen
class Length(Objective[Tour]):
    """The length of the tour."""

    problem_type = TSP

    def evaluate(self, solution: Tour, run: Run[Tour]) -> float:
        distances = run.problem.distances
        return float(distances[solution[:-1], solution[1:]].sum() + distances[solution[-1], solution[0]])

    def reverse_deltas(self, solution: Tour, i: np.ndarray, j: np.ndarray, run: Run[Tour]) -> np.ndarray:
        between, edges = _by_position(solution, run)
        deltas = between[:-1, :-1] + between[1:, 1:] - edges[:, None] - edges
        return deltas.take((i - 1) * len(solution) + j)

    def insert_deltas(self, solution: Tour, i: np.ndarray, j: np.ndarray, run: Run[Tour]) -> np.ndarray:
        between, edges = _by_position(solution, run)
        leaving = between.diagonal(2) - edges[:-1] - edges[1:]
        deltas = leaving[:, None] + between[1:-1, :-1] + between[1:-1, 1:] - edges
        return deltas.take((i - 1) * len(solution) + j - (j < i))


def _by_position(tour: Tour, run: Run[Tour]) -> tuple[np.ndarray, np.ndarray]:
    """The distances between positions, with the first again at the end; and the edge that leaves each position."""
    cities = np.append(tour, tour[0])
    between = run.problem.distances[cities][:, cities]
    return between, between.diagonal(1)


@attrs.frozen
class DoubleBridge(Neighbourhood[Tour]):
    """Cut the tour in four and join the parts in the opposite order, k times. No single 2-opt move undoes that."""

    problem_type = TSP

    most: int = attrs.field(default=3, validator=attrs.validators.ge(1))
    """The largest k."""

    def sizes(self, run: Run[Tour]) -> int:
        return self.most

    def draw(self, solution: Tour, k: int, run: Run[Tour]) -> Tour:
        for _ in range(k):
            a, b, c, d = np.sort(run.rng.choice(len(solution), 4, replace=False))
            solution = np.concatenate([solution[:a], solution[c:d], solution[b:c], solution[a:b], solution[d:]])
        return solution
