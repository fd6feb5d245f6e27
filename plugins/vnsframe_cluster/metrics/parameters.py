"""The check of a metric's parameters that hold a number for each column."""

from typing import Any

import numpy as np


def are_numbers(_: Any, field: Any, value: Any) -> None:
    if value is not None and (np.ndim(value) == 0 or np.asarray(value).dtype.kind not in "biuf"):
        raise TypeError(f"`{field.name}` must be an array of numbers, not {value!r:.60}.")
