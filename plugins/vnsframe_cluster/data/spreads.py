"""Where a column's values lie and how widely they spread, with each row counted as often as its weight says."""

from __future__ import annotations

import attrs
import numpy as np

DOUBLE_ROUNDING = 1e-13
"""Values that differ by this share of their size differ only by the rounding of arithmetic."""
SINGLE_ROUNDING, FEW_VALUES = 5e-6, 7
"""The same for single precision or six decimals. True data may differ as little, so there must be few values too."""
RESIDUE, RESIDUE_BITS = 1e-9, 16
"""A difference that should be 0 is smaller than this, and has only so many binary digits."""
UNFELT = 1e-6
"""The most that a constant's rounding may span after scaling."""
WILD = 6
"""A value is wild from so many deviations of the others. Fewer would cut the tails of ordinary data."""


@attrs.frozen(eq=False)
class Column:
    """The figures are those of the cells that have a value and a weight."""

    name: str
    values: np.ndarray
    weights: np.ndarray | None
    low: float = 0.0
    high: float = 0.0
    mean: float = 0.0
    deviation: float = 0.0
    """It is 0 for a constant, even a computed one whose last digit varies."""

    @classmethod
    def of(cls, name: str, values: np.ndarray, weights: np.ndarray | None) -> Column:
        numbers, own = _counted(values, weights)
        if not len(numbers):
            return cls(name, values, weights)
        low, high = float(numbers.min()), float(numbers.max())
        if _is_constant(numbers, low, high):
            return cls(name, values, weights, low, high, low)
        mean = float(np.average(numbers, weights=own))
        return cls(name, values, weights, low, high, mean, float(np.average((numbers - mean) ** 2, weights=own) ** 0.5))

    def scaled_by(self, scale: str) -> tuple[float, float]:
        """The offset and the spread."""
        if not self.deviation:
            return 0.0, max(1.0, (self.high - self.low) / UNFELT)
        if scale == "minmax":
            return self.low, self.high - self.low
        if scale == "robust":
            low, middle, high = _quartiles(*_counted(self.values, self.weights))
            return float(middle), float(high - low) if high - low > DOUBLE_ROUNDING * abs(middle) else self.deviation
        return self.mean, self.deviation

    def at(self, rows: slice) -> np.ndarray:
        """The values of these rows, less those with no weight."""
        return self.values[rows] if self.weights is None else self.values[rows][self.weights[rows] > 0]


def without_wild(values: np.ndarray, most: int) -> np.ndarray:
    """With NaN for those of the `most` extreme values that are wild. If none are, the very same array."""
    known = values[~np.isnan(values)].astype(np.float64)
    if not (most := min(most, len(known) // 2)) > 0:
        return values
    middle = np.median(known)
    inner = known[np.argpartition(np.abs(known - middle), -most)[:-most]]
    if _is_constant(inner, inner.min(), inner.max()):  # The few others are then all that the column says.
        return values
    wild = np.abs(values - middle) > max(WILD * inner.std(), np.abs(inner - middle).max())
    return np.where(wild, np.nan, values) if wild.any() else values


def _counted(values: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray | None]:
    values = np.ascontiguousarray(values, np.float64)
    if weights is None:
        return values[~np.isnan(values)] if np.isnan(values.min()) else values, None
    kept = ~np.isnan(values) & (weights > 0)
    return values[kept], weights[kept]


def _is_constant(numbers: np.ndarray, low: float, high: float) -> bool:
    size = max(-low, high)
    if high - low <= DOUBLE_ROUNDING * size:
        return True
    if high - low <= SINGLE_ROUNDING * size:
        distinct = 1 + np.count_nonzero(np.diff(np.unique(numbers)) > DOUBLE_ROUNDING * size)
        return bool((numbers % 1).any() and distinct <= min(FEW_VALUES, len(numbers) / 2))
    if size > RESIDUE:
        return False
    digits = np.ldexp(np.frexp(numbers)[0], RESIDUE_BITS)
    return np.allclose(digits, np.rint(digits), rtol=0, atol=1e-6)


def _quartiles(numbers: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """As `numpy.percentile` gives them for the copies. Weights with a mean under 1 count as one row on average."""
    if weights is None:
        return np.percentile(numbers, [25, 50, 75])
    order = np.argsort(numbers)
    ends = np.cumsum(weights[order]) / min(1.0, weights.mean())
    places = (ends[-1] - 1) * np.array([0.25, 0.5, 0.75])
    below, above = (numbers[order[np.searchsorted(ends[:-1], np.floor(places) + step)]] for step in (0.5, 1.5))
    return below + places % 1 * (above - below)
