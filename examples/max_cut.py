from functools import cached_property

import numpy as np

from vnsframe import Objective
from vnsframe_discrete import Bits, NumberFile


class MaxCut(NumberFile, Bits):
    """Split a graph in two. Gset's format is the numbers of nodes and edges, then `i j weight` with nodes from 1."""

    edges = cached_property(lambda self: self.take(2, self.take(1), 3).T.copy())
    ends = cached_property(lambda self: self.edges[:2].astype(int) - 1)


class Cut(Objective):
    maximise = True

    def evaluate(self, sides, run):
        u, v = run.problem.ends
        return run.problem.edges[2] @ (sides[u] != sides[v])

    def flip_deltas(self, sides, i, run):
        (u, v), signs = run.problem.ends, 1.0 - 2.0 * sides
        gains = run.problem.edges[2] * signs[u] * signs[v] * (u != v)
        return (np.bincount(u, gains, len(sides)) + np.bincount(v, gains, len(sides)))[i]
