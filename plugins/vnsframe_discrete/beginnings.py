"""The starts."""

import attrs
import numpy as np

from vnsframe import Initial, Run
from vnsframe_discrete.encodings import Bits, Discrete, Permutation


@attrs.frozen
class Random(Initial[np.ndarray]):
    """A random permutation, bit vector or subset."""

    problem_type = Discrete

    def build(self, run: Run[np.ndarray]) -> np.ndarray:
        return run.problem.random(run.rng)


@attrs.frozen
class Ordered(Initial[np.ndarray]):
    """The items in the order of their numbers."""

    problem_type = Permutation

    def build(self, run: Run[np.ndarray]) -> np.ndarray:
        return np.arange(run.problem.size)


@attrs.frozen
class Empty(Initial[np.ndarray]):
    """No item chosen."""

    problem_type = Bits

    def build(self, run: Run[np.ndarray]) -> np.ndarray:
        return np.zeros(run.problem.size, bool)
