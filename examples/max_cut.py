from functools import cached_property
from pathlib import Path

import attrs
import numpy as np

from vnsframe import Objective
from vnsframe_discrete import Bits


@attrs.frozen
class MaxCut(Bits):
    data: Path  # In Gset's format: the numbers of nodes and edges, then `i j weight` with nodes from 1.
    size = cached_property(lambda self: int(self.data.read_text().split()[0]))
    edges = cached_property(lambda self: (np.loadtxt(self.data, int, skiprows=1, ndmin=2) - [1, 1, 0]).T.copy())


class Cut(Objective):
    maximise = True

    def evaluate(self, sides, run):
        u, v, weights = run.problem.edges
        return weights @ (sides[u] != sides[v])

    def flip_deltas(self, sides, i, run):
        u, v, weights = run.problem.edges
        gains = weights * (1.0 - 2.0 * (sides[u] != sides[v]))
        return (np.bincount(u, gains, len(sides)) + np.bincount(v, gains, len(sides)))[i]
