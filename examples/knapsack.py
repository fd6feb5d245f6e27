from functools import cached_property

from vnsframe import Objective
from vnsframe_discrete import Bits, NumberFile


class Knapsack(NumberFile, Bits):
    """OR-Library's format is n, m, a number to skip, n profits, m rows of weights and m capacities."""

    profits = cached_property(lambda self: self.take(3, self.size))
    weights = cached_property(lambda self: self.take(3 + self.size, self.take(1), self.size))
    capacities = cached_property(lambda self: self.take(3 + self.size + self.weights.size, self.take(1)))

    def violation(self, packed):
        return (self.weights @ packed - self.capacities).clip(0).sum()

    def flip_violations(self, packed, i):
        excess = self.weights @ packed - self.capacities
        return (excess[:, None] + self.weights * (1.0 - 2.0 * packed)).clip(0).sum(axis=0)[i]


class Profit(Objective):
    maximise = True

    def evaluate(self, packed, run):
        return run.problem.profits @ packed

    def flip_deltas(self, packed, i, run):
        return (run.problem.profits * (1.0 - 2.0 * packed))[i]
