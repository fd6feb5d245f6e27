from functools import cached_property

import numpy as np

from vnsframe import Objective
from vnsframe_discrete import NumberFile, Permutation


class QAP(NumberFile, Permutation):
    """Give each facility a place. QAPLIB's format is n, the flows and the distances."""

    flows = cached_property(lambda self: self.take(1, self.size, self.size))
    distances = cached_property(lambda self: self.take(1 + self.size**2, self.size, self.size))


class FlowCost(Objective):
    def evaluate(self, places, run):
        return np.vdot(run.problem.flows, run.problem.distances[places][:, places])

    def swap_deltas(self, places, i, j, run):
        a, b = run.problem.flows, run.problem.distances[places][:, places]
        terms = np.array([a, b, a @ b.T + a.T @ b])
        own = terms.diagonal(axis1=1, axis2=2)
        a, b, both = terms + terms.transpose(0, 2, 1) - own[:, None] - own[:, :, None]
        return (both + a * b)[i, j]
