"""Time series, and dynamic time warping between them."""

from __future__ import annotations

from typing import Any

import numpy as np

from vnsframe import InputError
from vnsframe_cluster.engine.compiler.lanes import WIDTH
from vnsframe_cluster.engine.kernels.alignment import Steps, align
from vnsframe_cluster.engine.kernels.tiles import aligned

CELLS_IN_A_CALL = 2**22
"""About how many pairs of steps the kernel aligns at a time. Fewer hear Ctrl-C sooner, and make more calls."""


class Series:
    """Some series, checked: separate arrays, or rows that may end in NaN, with one or more values in a step."""

    def __init__(self, rows: Any) -> None:
        self._steps = _as_steps_of_all(rows)

    def cells(self, others: Series, window: int | None) -> float:
        """About how many pairs of values it takes to align one of these with one of the others."""
        ours, theirs = self._steps, others._steps
        band = (
            theirs.lengths.mean() if window is None else min(theirs.lengths.mean(), 2 * window + theirs.lengths.std())
        )
        return ours.lengths.mean() * band * ours.values.shape[1]

    def warped(self, others: Series, window: int | None) -> np.ndarray:
        """[series, other]: the root of the least sum of squared differences along any alignment within the window."""
        many, few = self._steps, others._steps
        if many.values.shape[1] != few.values.shape[1]:
            raise InputError("Every series must have the same number of values in a step.")
        if len(many.starts) < len(few.starts):  # The longer side fills the lanes.
            return others.warped(self, window).T
        costs, order = np.empty((len(many.starts), len(few.starts))), np.argsort(many.lengths, kind="stable")
        longest = int(many.lengths[order[-1]])
        band = longest + int(few.lengths.max()) if window is None else min(int(window), 2**31)
        step = WIDTH * (1 + int(CELLS_IN_A_CALL / (WIDTH * len(few.starts) * self.cells(others, window))))
        room = aligned((longest, many.values.shape[1], WIDTH), float), aligned((longest + 2, WIDTH), float)
        for start in range(0, len(order), step):
            align(many, order[start : start + step], few, band, *room, costs)
        return costs


def _as_steps_of_all(rows: Any) -> Steps:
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
        return Steps(values, starts, lengths)
    ends = np.where(np.isnan(values).all(axis=1), 0, np.arange(1, len(values) + 1))
    lengths = np.maximum.reduceat(ends, starts) - starts
    if (wrong := (lengths < 1) | (np.add.reduceat(np.isfinite(values).all(axis=1), starts) != lengths)).any():
        raise InputError(
            f"Series {wrong.argmax()} (from 0) is empty, or has a missing or infinite value before its end."
        )
    return Steps(values, starts, lengths)


def _as_steps(row: Any, number: int) -> np.ndarray:
    try:
        series = np.asarray(row, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Series {number} (from 0) is not numbers: {error}") from None
    if series.ndim not in (1, 2) or not series.size:
        raise InputError(f"Series {number} (from 0) must be a list of steps, but its shape is {series.shape}.")
    return series
