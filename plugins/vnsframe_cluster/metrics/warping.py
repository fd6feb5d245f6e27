"""Dynamic time warping, by the library dtaidistance."""

import os
from typing import Any, Self

import attrs
import numpy as np
from attrs.validators import ge, instance_of, optional

from vnsframe import InputError
from vnsframe_cluster.model.metric import Metric

_HOME = os.getpid()
"""OpenMP hangs in a fork of a process that has used it, so a fork works on one thread."""


@attrs.frozen
class Dtw(Metric):
    """The root of the least sum of squared differences along any alignment of two series. It needs the extra `dtw`.

    Series may differ in length, as separate arrays or as rows that end in NaN, and may have several values in a step.
    """

    values = "objects"
    symmetric = True
    scalable = False
    speed = "interpreted"

    window: int | None = attrs.field(default=None, validator=optional([instance_of((int, np.integer)), ge(1)]))
    """Aligned steps lie fewer than this many apart, beyond the difference in length. At 1 nothing is warped."""

    def fit(self, rows: Any, weights: np.ndarray) -> Self:
        self.admit(rows)
        return self

    def admit(self, rows: Any) -> None:
        _as_series(rows)

    def costs(self, clients: Any, sites: Any) -> np.ndarray:
        try:
            from dtaidistance import dtw
        except ImportError:
            raise InputError(
                "The metric 'dtw' needs dtaidistance. Install it with: pip install \"dtaidistance>=2.5\""
            ) from None

        first, second = _as_series(clients), _as_series(sites)
        alike = isinstance(first, np.ndarray) and isinstance(second, np.ndarray) and first.shape[1:] == second.shape[1:]
        series: Any = np.concatenate([first, second]) if alike else [*first, *second]
        if not alike and len({one.shape[1:] for one in series}) > 1:
            raise InputError("Every series must have the same number of values in a step.")
        found = dtw.distance_matrix(
            series,
            block=((0, len(clients)), (len(clients), len(series))),
            compact=True,
            parallel=os.getpid() == _HOME and dtw.dtw_cc_omp is not None,
            window=self.window and int(self.window),
            use_c=True,
            use_ndim=series[0].ndim == 2,
        )
        return np.reshape(found, (len(clients), len(sites)))


def _as_series(rows: Any) -> np.ndarray | list[np.ndarray]:
    """Contiguous float64, since the library reads their memory as that, without the NaN that pad their ends."""
    if rows.dtype != object and np.isfinite(whole := np.array(rows, float, order="C")).all():
        return whole
    return [_trimmed(row, number) for number, row in enumerate(rows)]


def _trimmed(row: Any, number: int) -> np.ndarray:
    try:
        series = np.array(row, float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"Series {number} (from 0) is not numbers: {error}") from None
    if series.ndim not in (1, 2) or not series.size:
        raise InputError(f"Series {number} (from 0) must be a list of steps, but its shape is {series.shape}.")
    if np.isfinite(series).all():
        return series
    filled = np.flatnonzero(~np.isnan(series.reshape(len(series), -1)).all(axis=1))
    if not len(filled) or not np.isfinite(series := series[: filled[-1] + 1]).all():
        raise InputError(f"Series {number} (from 0) is empty, or has a missing or infinite value before its end.")
    return series
