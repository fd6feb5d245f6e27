from functools import cached_property
from pathlib import Path

import attrs
import numpy as np

from vnsframe import Objective
from vnsframe_discrete import Bits


@attrs.frozen
class Knapsack(Bits):
    data: Path  # In OR-Library's format: n, m, a number to skip, n profits, m rows of weights and m capacities.
    numbers = cached_property(lambda self: np.array(self.data.read_text().split(), float))
    size = cached_property(lambda self: int(self.numbers[0]))
    rows = cached_property(lambda self: self.numbers[3 : -int(self.numbers[1])].reshape(-1, self.size))

    def excess(self, packed):
        return self.rows[1:] @ packed - self.numbers[1 - len(self.rows) :]

    def violation(self, packed):
        return self.excess(packed).clip(0).sum()

    def flip_violations(self, packed, i):
        return np.maximum(self.excess(packed)[:, None] + self.rows[1:] * (1 - 2 * packed), 0).sum(axis=0)[i]


class Profit(Objective):
    maximise = True

    def evaluate(self, packed, run):
        return run.problem.rows[0] @ packed

    def flip_deltas(self, packed, i, run):
        return (run.problem.rows[0] * (1 - 2 * packed))[i]
