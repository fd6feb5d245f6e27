"""The norms between mixed rows: those with missing cells, categories or weighted columns."""

from typing import NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.bundles import bundle
from vnsframe_cluster.engine.compiler.decorators import routine
from vnsframe_cluster.engine.compiler.lanes import Lanes, absolute, load, maximum, spread, where
from vnsframe_cluster.engine.kernels.norms import ARC, CHEBYSHEV, finish, fold


@bundle
class Rule(NamedTuple):
    """How two mixed rows are compared."""

    steps: np.ndarray
    """[column]: the difference between unlike categories, or 0 for a column of numbers."""
    weights: np.ndarray
    """[column]: what its difference is multiplied by."""
    farthest: float
    """The distance between rows that share no column."""


@routine
def mixed_distances(columns: np.ndarray, row: np.ndarray, norm: int, rule: Rule) -> Lanes:
    """From the row to 32 that are stored column by column: over the columns that both have, scaled up to all."""
    folded = shared = spread(0.0, columns)
    whole = 0.0
    for axis in range(len(columns)):
        step, weight = rule.steps[axis], rule.weights[axis]
        share = weight * weight if norm <= ARC else weight
        gap = absolute(load(columns[axis]) - row[axis])
        shared, whole = where(gap < np.inf, shared + share, shared), whole + share
        gap = where(gap > 0.0, spread(step, columns), 0.0) if step else maximum(gap, 0.0)  # Both turn NaN into 0.
        folded = fold(folded, gap * weight, norm)
    return where(shared > 0.0, finish(folded if norm == CHEBYSHEV else folded / shared * whole, norm), rule.farthest)
