from functools import cached_property
from pathlib import Path

import attrs
import numpy as np

from vnsframe import Objective
from vnsframe_discrete import Permutation


@attrs.frozen
class QAP(Permutation):
    data: Path  # In QAPLIB's format: n, the flows and the distances.
    numbers = cached_property(lambda self: np.array(self.data.read_text().split(), float))
    size = cached_property(lambda self: int(self.numbers[0]))
    matrices = cached_property(lambda self: self.numbers[1:].reshape(2, self.size, self.size))


class FlowCost(Objective):
    def evaluate(self, places, run):
        flows, distances = run.problem.matrices
        return np.vdot(flows, distances[places][:, places])

    def swap_deltas(self, places, i, j, run):
        a, b = run.problem.matrices[0], run.problem.matrices[1][places][:, places]
        terms = np.array([a, b, a @ b.T + a.T @ b])
        own = terms.diagonal(axis1=1, axis2=2)
        a, b, both = terms + terms.transpose(0, 2, 1) - own[:, None] - own[:, :, None]
        return (both + a * b)[i, j]
