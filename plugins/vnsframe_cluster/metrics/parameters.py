"""The checks of a metric's parameters that hold a number for each column."""

from typing import Any

import numpy as np

from vnsframe import InputError


def are_numbers(_: Any, field: Any, value: Any) -> None:
    if value is not None and (np.ndim(value) == 0 or np.asarray(value).dtype.kind not in "biuf"):
        raise TypeError(f"`{field.name}` must be an array of numbers, not {value!r:.60}.")


def as_column_weights(given: Any, width: int) -> np.ndarray:
    """SciPy's `w`."""
    weights = np.ones(width) if given is None else np.array(given, float)
    if weights.shape != (width,) or not (np.all(weights >= 0) and 0 < weights.sum() < np.inf):
        raise InputError(f"`w` must have a weight from 0 up for each of the {width} columns, and not only zeros.")
    return weights
