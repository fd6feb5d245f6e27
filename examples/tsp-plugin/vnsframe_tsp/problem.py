"""The problem, its objective and a start. A solution is an array of the cities in the order of their visits."""

from functools import cached_property
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from vnsframe import Initial, InputError, Objective, Problem, Run
from vnsframe_tsp.tsplib import read_cities

Tour = np.ndarray

MAX_CITIES = 5_000
"""Distances and the deltas of moves are N × N arrays."""


@attrs.frozen(eq=False)
class TSP(Problem[Tour]):
    """Visit every city once and return. Distances are Euclidean, rounded to whole numbers as in TSPLIB."""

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

    def prepare(self) -> None:
        _ = self.distances

    def describe(self, solution: Tour) -> dict[str, list[int]]:
        """The tour from the first city, with cities counted from 0."""
        return {"tour": np.roll(solution, -solution.argmin()).tolist()}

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


@attrs.frozen
class RandomTour(Initial[Tour]):
    """The cities in random order."""

    name = "random"
    problem_type = TSP

    def build(self, run: Run[Tour]) -> Tour:
        return run.rng.permutation(len(run.problem.distances))
