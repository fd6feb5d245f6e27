"""Python's and NumPy's plain containers as JSON data that keeps their types. Nothing in it can run code."""

from collections import deque
from typing import Any

import numpy as np

_COLLECTIONS = {cls.__name__: cls for cls in (tuple, set, frozenset)}


def tagged(value: Any) -> Any:
    """A copy as JSON data, in which each mapping is a tag with its contents. Raises TypeError for any other class."""
    cls = type(value)
    if value is None or cls in (bool, int, float, str):
        return value
    if cls is list:
        return [tagged(item) for item in value]
    if cls is dict:
        return {"dict": [[tagged(key), tagged(item)] for key, item in value.items()]}
    if cls is deque:
        return {"deque": [tagged(list(value)), value.maxlen]}
    if cls in _COLLECTIONS.values():
        return {cls.__name__: tagged(list(value))}
    if (cls is np.ndarray or isinstance(value, np.generic)) and value.dtype.kind in "biufU":
        return {"array" if cls is np.ndarray else "scalar": [value.dtype.str, value.shape, value.ravel().tolist()]}
    raise TypeError(f"A {cls.__name__} is not plain data.")


def untagged(data: Any) -> Any:
    """The value that `tagged` gave this data for."""
    if not isinstance(data, dict):
        return [untagged(item) for item in data] if isinstance(data, list) else data
    [(tag, contents)] = data.items()
    if tag in ("array", "scalar"):
        dtype, shape, values = contents
        array = np.array(values, dtype).reshape(shape)
        return array if tag == "array" else array[()]
    if tag == "deque":
        return deque(*untagged(contents))
    return dict(untagged(contents)) if tag == "dict" else _COLLECTIONS[tag](untagged(contents))
