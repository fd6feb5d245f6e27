"""Operators for `destroy_repair`. An objective values only whole solutions, so a ruin is one too."""

from typing import NamedTuple

import attrs
import numpy as np

from vnsframe import Destroy, MoveTable, Repair, Run
from vnsframe_discrete.encodings import Discrete
from vnsframe_discrete.pricing import Moves

FEWEST = 2
"""Scrambling fewer positions would change no permutation or subset."""


class Ruin(NamedTuple):
    solution: np.ndarray
    """Scrambled where it was destroyed."""
    free: np.ndarray
    """[item]: whether it waits to be placed."""

    @classmethod
    def at(cls, solution: np.ndarray, positions: np.ndarray, run: Run[np.ndarray]) -> "Ruin":
        """The solution, destroyed in these positions."""
        free = np.zeros(len(solution), bool)
        free[run.problem.items(solution)[positions]] = True
        return cls(run.problem.scrambled(solution, positions, run.rng), free)


def _count(solution: np.ndarray, share: float) -> int:
    return min(max(round(share * len(solution)), FEWEST), len(solution))


@attrs.frozen
class Scattered(Destroy[np.ndarray]):
    """Destroy random positions."""

    problem_type = Discrete

    def destroy(self, solution: np.ndarray, share: float, run: Run[np.ndarray]) -> Ruin:
        return Ruin.at(solution, run.rng.choice(len(solution), _count(solution, share), replace=False), run)


@attrs.frozen
class Stretch(Destroy[np.ndarray]):
    """Destroy consecutive positions, which may wrap round the end."""

    problem_type = Discrete

    def destroy(self, solution: np.ndarray, share: float, run: Run[np.ndarray]) -> Ruin:
        positions = run.rng.integers(len(solution)) + np.arange(_count(solution, share))
        return Ruin.at(solution, positions % len(solution), run)


@attrs.frozen
class AtRandom(Repair[np.ndarray]):
    """Leave the destroyed positions as chance filled them."""

    problem_type = Discrete

    def repair(self, ruin: Ruin, run: Run[np.ndarray]) -> np.ndarray:
        return ruin.solution


@attrs.frozen
class Greedy(Repair[np.ndarray]):
    """Make the best move of a destroyed item, until none is an improvement.

    While the solution is infeasible, that is the move which costs least for each unit of violation that it removes.
    """

    problem_type = Discrete

    by: Moves
    """The kind of move, such as `insert`, `swap`, `flip` or `exchange`."""

    def repair(self, ruin: Ruin, run: Run[np.ndarray]) -> np.ndarray:
        current = run.score(ruin.solution)
        while not run.expired:
            moves = self.by.every(current.solution, run)
            freed = ruin.free[run.problem.items(current.solution)][moves].any(axis=0)
            table = self.by.priced(current.solution, moves[:, freed], run)
            if not len(table.deltas):
                break
            found = run.score(self.by.apply(current.solution, _choose(table, current.violation, run.sign), run))
            if not found < current:
                break
            current = found
        return current.solution


def _choose(table: MoveTable, violation: float, sign: int) -> np.ndarray:
    if table.violations is None or not (helps := table.violations < violation).any():
        return table.best(sign)
    return table.moves[:, helps][:, (sign * table.deltas[helps] / (violation - table.violations[helps])).argmin()]
