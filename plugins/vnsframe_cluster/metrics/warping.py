"""Dynamic time warping."""

from typing import Any, Self

import attrs
import numpy as np
from attrs.validators import ge, in_, instance_of, optional

from vnsframe import InputError
from vnsframe_cluster.engine.kernels.lanes import WIDTH
from vnsframe_cluster.engine.kernels.tiles import aligned
from vnsframe_cluster.metrics.alignment import Series, align
from vnsframe_cluster.model.metric import Metric

CELLS_IN_A_CALL = 2**22
"""About how many pairs of steps the kernel aligns at a time. Fewer hear Ctrl-C sooner, and make more calls."""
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

    window: int | None = attrs.field(default=None, validator=optional([instance_of((int, np.integer)), ge(1)]))
    """Aligned steps lie fewer than this many apart, beyond the difference in length. At 1 nothing is warped."""
    speed: Any = attrs.field(default=None, validator=optional(in_(["vectorised", "interpreted"])), kw_only=True)
    """`vectorised`, or `interpreted` for a search on fewer costs. By default, long series get the latter."""

    def fit(self, rows: Any, weights: np.ndarray) -> Self:
        quick = self._cells(series := _as_series(rows), series) <= QUICK_CELLS
        return attrs.evolve(self, speed=self.speed or ("vectorised" if quick else "interpreted"))

    def admit(self, rows: Any) -> None:
        _as_series(rows)

    def costs(self, clients: Any, sites: Any) -> np.ndarray:
        many, few = _as_series(clients), _as_series(sites)
        if many.values.shape[1] != few.values.shape[1]:
            raise InputError("Every series must have the same number of values in a step.")
        return self._between(many, few) if len(clients) >= len(sites) else self._between(few, many).T

    def _cells(self, many: Series, few: Series) -> float:
        """About how many pairs of values one cost compares."""
        length = few.lengths.mean()
        band = length if self.window is None else min(length, 2 * self.window + few.lengths.std())
        return many.lengths.mean() * band * many.values.shape[1]

    def _between(self, many: Series, few: Series) -> np.ndarray:
        costs, order = np.empty((len(many.starts), len(few.starts))), np.argsort(many.lengths, kind="stable")
        longest = int(many.lengths[order[-1]])
        window = longest + int(few.lengths.max()) if self.window is None else min(int(self.window), 2**31)
        step = WIDTH * (1 + int(CELLS_IN_A_CALL / (WIDTH * len(few.starts) * self._cells(many, few))))
        room = aligned((longest, many.values.shape[1], WIDTH), float), aligned((longest + 2, WIDTH), float)
        for start in range(0, len(order), step):
            align(many, order[start : start + step], few, window, *room, costs)
        return costs


def _as_series(rows: Any) -> Series:
    """Without the NaN that pad their ends."""
    if rows.dtype.kind in "biuf" and rows.ndim in (2, 3) and rows.size:
        values, lengths = rows.reshape(len(rows) * rows.shape[1], -1), np.full(len(rows), rows.shape[1])
    else:
        each = [_as_steps(row, number) for number, row in enumerate(rows)]
        try:
            values, lengths = np.concatenate(each), np.fromiter(map(len, each), int)
        except ValueError:
            raise InputError("Every series must have the same number of values in a step.") from None
    values, starts = np.require(values.reshape(len(values), -1), float, ["C", "W"]), np.cumsum(lengths) - lengths
    if np.isfinite(values).all():
        return Series(values, starts, lengths)
    ends = np.where(np.isnan(values).all(axis=1), 0, np.arange(1, len(values) + 1))
    lengths = np.maximum.reduceat(ends, starts) - starts
    if (wrong := (lengths < 1) | (np.add.reduceat(np.isfinite(values).all(axis=1), starts) != lengths)).any():
        raise InputError(
            f"Series {wrong.argmax()} (from 0) is empty, or has a missing or infinite value before its end."
        )
    return Series(values, starts, lengths)


def _as_steps(row: Any, number: int) -> np.ndarray:
    try:
        series = np.asarray(row, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Series {number} (from 0) is not numbers: {error}") from None
    if series.ndim not in (1, 2) or not series.size:
        raise InputError(f"Series {number} (from 0) must be a list of steps, but its shape is {series.shape}.")
    return series
