"""Mixed DataFrames as numbers, for Gower's distance."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np
import pandas as pd

from vnsframe import InputError


@attrs.frozen
class FrameEncoder:
    """Codes the columns that are not numbers, dates or durations, in the same way at fitting and afterwards."""

    categories: tuple[tuple[Any, ...] | None, ...]
    """For each column its distinct values, or None if it is numeric."""

    @classmethod
    def fit(cls, data: Any) -> FrameEncoder:
        columns = [column for _, column in pd.DataFrame(data).infer_objects().items()]
        return cls(
            tuple(None if column.dtype.kind in "iufmM" else tuple(column.dropna().unique()) for column in columns)
        )

    @property
    def categorical(self) -> np.ndarray:
        return np.array([known is not None for known in self.categories])

    def encode(self, data: Any) -> np.ndarray:
        """Float64 values with NaN for missing cells. Each unseen category gets a code of its own."""
        frame = pd.DataFrame(data).infer_objects()
        if frame.shape[1] != len(self.categories):
            raise InputError(f"The data has {frame.shape[1]} columns, but {len(self.categories)} were fitted.")
        values = np.empty(frame.shape)
        for position, ((name, column), known) in enumerate(zip(frame.items(), self.categories, strict=True)):
            if known is not None:
                cells, found = pd.factorize(column)
                codes = {category: code for code, category in enumerate(known)}
                values[:, position] = np.array([*(codes.setdefault(own, len(codes)) for own in found), np.nan])[cells]
                continue
            if column.dtype.kind == "M":
                column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
            if column.dtype.kind == "m":
                column = column.dt.total_seconds()
            try:
                values[:, position] = column.to_numpy(np.float64, na_value=np.nan)
            except (TypeError, ValueError) as error:
                raise InputError(f"Column '{name}' was numeric in fitting, but is not now: {error}") from None
        return values
