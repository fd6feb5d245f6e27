"""Which rows with missing cells may be centres.

A row with few values is near everything that agrees with it on those few, so it would win as a medoid. But if every row
of a group lacks a column, one of them must be its medoid.
"""

import numpy as np

from vnsframe_cluster.engine.layout import BLOCK
from vnsframe_cluster.model.metric import Metric

FULLEST = 0.1
"""The least share of the rows that is admitted at once. More lets in rows whose gaps make them falsely central."""
WITNESSES = 256
"""How many fuller rows, and how many of its own kind, a row is compared with."""
COMPANY = 12
"""How many of its own kind must be twice as near as any fuller row, for it to be in a group of such rows."""


def complete_enough(metric: Metric, rows: np.ndarray) -> np.ndarray:
    """The fullest rows, with all that are as full; then, by the same rule, those that stand apart from these."""
    cells, admitted = np.count_nonzero(~np.isnan(rows), axis=1), np.zeros(len(rows), bool)
    waiting, rng = np.flatnonzero(cells), np.random.default_rng(0)
    witnesses = rows[:0]
    while len(waiting):
        full = cells[waiting] >= np.quantile(cells[waiting], 1 - FULLEST)
        admitted[waiting[full]] = True
        witnesses = np.vstack([witnesses, rows[rng.permutation(waiting[full])[:WITNESSES]]])
        waiting = waiting[~full]
        waiting = waiting[_stand_apart(metric, rows[waiting], witnesses, rng)] if len(waiting) else waiting
    return admitted


def _stand_apart(metric: Metric, rows: np.ndarray, fuller: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Whether each row is no short cut between two fuller ones, or else lies in a group of its own kind."""
    direct, alike = metric.pairwise(fuller, fuller), rows[rng.permutation(len(rows))[:WITNESSES]]
    power = 0.5 if getattr(metric, "norm", None) == "sqeuclidean" else 1.0  # Squares make a short cut of any row.
    apart = []
    for some in np.array_split(rows, -(-len(rows) * len(fuller) // BLOCK)):
        costs = metric.pairwise(some, fuller) ** power
        gaps = costs.min(axis=1, keepdims=True)
        short_cut = (gaps + costs < direct[costs.argmin(axis=1)] ** power).any(axis=1)
        company = np.count_nonzero(metric.pairwise(some, alike) ** power < gaps / 2, axis=1)
        apart.append(~short_cut | (company > COMPANY))
    return np.concatenate(apart)
