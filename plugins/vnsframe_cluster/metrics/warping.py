"""Dynamic time warping."""

from typing import Any, Self

import attrs
import numpy as np
from attrs.validators import ge, in_, instance_of, optional

from vnsframe_cluster.model.metric import Metric
from vnsframe_cluster.model.series import Series

QUICK_CELLS = 4000
"""With more pairs of steps in one cost, it is searched as a slow metric is: on smaller samples, and each pair once."""


@attrs.frozen
class Dtw(Metric):
    """The root of the least sum of squared differences along any alignment of two series.

    Series may differ in length, as separate arrays or as rows that end in NaN, and may have several values in a step.
    """

    values = "objects"
    symmetric = True
    scalable = False
    parallel = True
    ragged = True

    window: int | None = attrs.field(default=None, validator=optional([instance_of((int, np.integer)), ge(1)]))
    """Aligned steps lie fewer than this many apart, beyond the difference in length. At 1 nothing is warped."""
    speed: Any = attrs.field(default=None, validator=optional(in_(["vectorised", "interpreted"])), kw_only=True)
    """`vectorised`, or `interpreted` for a search on fewer costs. By default, long series get the latter."""

    def fit(self, rows: Any, weights: np.ndarray) -> Self:
        quick = (series := Series(rows)).cells(series, self.window) <= QUICK_CELLS
        return attrs.evolve(self, speed=self.speed or ("vectorised" if quick else "interpreted"))

    def admit(self, rows: Any) -> None:
        Series(rows)

    def costs(self, clients: Any, sites: Any) -> np.ndarray:
        return Series(clients).warped(Series(sites), self.window)
