"""The columns, codes and scales fitted to one file, so that another can be read in the same way."""

from __future__ import annotations

import unicodedata

import attrs
import numpy as np
import pyarrow.compute as pc

from vnsframe import InputError
from vnsframe_cluster.tables.cells import trimmed
from vnsframe_cluster.tables.roles import is_categorical
from vnsframe_cluster.tables.table import Table, listed

UNIT_RATIO = 20
"""Spreads further apart than this mean different units."""


@attrs.frozen
class Feature:
    """One clustered column. Its values are `(number - offset) / spread`, or positions in `categories`."""

    name: str
    position: int
    categories: tuple[str, ...] | None = None
    offset: float = 0.0
    spread: float = 1.0


@attrs.frozen
class Schema:
    """Plain data, stored with a result."""

    features: tuple[Feature, ...]
    metric: str
    has_header: bool
    width: int
    """How many columns the file had."""
    scale: str = "none"
    pair_columns: tuple[str, ...] = ()
    """The origin, destination and cost of a long table."""

    @classmethod
    def of(cls, table: Table, columns: list[int], metric: str) -> Schema:
        features = []
        for column in columns:
            categories = (
                _distinct_categories(table, column) if metric == "gower" and is_categorical(table, column) else None
            )
            features.append(Feature(table.names[column], column, categories))
        return cls(tuple(features), metric, table.header is not None, len(table.columns))

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    def encode(self, table: Table) -> np.ndarray:
        """The table's values in their own units. A category that was not seen in fitting gets a code of its own."""
        values = np.empty((len(self.features), len(table)))
        for row, feature, column in zip(values, self.features, self.locate(table), strict=True):
            if feature.categories is None:
                row[:] = self._numbers(table, column, feature)
            else:
                cells, found = _categories(table, column)
                codes = {_key(name): code for code, name in enumerate(feature.categories)}
                row[:] = np.array([*(codes.setdefault(_key(name), len(codes)) for name in found), np.nan])[cells]
        return np.ascontiguousarray(values.T)

    def locate(self, table: Table) -> list[int]:
        """Columns are matched by name, or by position if either file has no header."""
        if self.has_header and table.header is not None:
            found = {name: table.named(name) for name in self.names}
            if absent := [name for name, column in found.items() if column is None]:
                raise InputError(f"The file lacks the column(s) {listed(absent)}; it has {listed(table.names)}.")
            return [column for column in found.values() if column is not None]
        if len(table.columns) == self.width:
            return [feature.position for feature in self.features]
        if len(table.columns) == len(self.features):
            order = sorted(feature.position for feature in self.features)
            return [order.index(feature.position) for feature in self.features]
        raise InputError(
            f"Without a header, columns are matched by position, but the file has {len(table.columns)} columns "
            f"where the first had {self.width}, of which {len(self.features)} were used."
        )

    def with_scale(self, values: np.ndarray, scale: str) -> Schema:
        """Fit a scale to the encoded values."""
        if scale == "none":
            return self
        features = []
        for feature, column in zip(self.features, values.T, strict=True):
            offset, spread = _offset_and_spread(column[~np.isnan(column)], scale)
            features.append(attrs.evolve(feature, offset=float(offset), spread=float(spread) or 1.0))
        return attrs.evolve(self, features=tuple(features), scale=scale)

    def scaled(self, values: np.ndarray) -> np.ndarray:
        return values if self.scale == "none" else (values - self._offsets) / self._spreads

    def unscaled(self, values: np.ndarray) -> np.ndarray:
        return values if self.scale == "none" else values * self._spreads + self._offsets

    def adopt(self, values: np.ndarray, source: Schema) -> np.ndarray:
        """Values that follow another schema, in the columns, codes and scales of this one."""
        if absent := [name for name in self.names if name not in source.names]:
            raise InputError(
                f"The earlier result did not use the column(s) {listed(absent)}; it has {listed(source.names)}."
            )
        columns = [source.names.index(name) for name in self.names]
        adopted = source.unscaled(values)[:, columns]
        for cells, feature, column in zip(adopted.T, self.features, columns, strict=True):
            if feature.categories is not None:
                own = {name: code for code, name in enumerate(feature.categories)}
                recoded = {
                    code: own.get(name, np.nan) for code, name in enumerate(source.features[column].categories or ())
                }
                cells[:] = [recoded.get(code, np.nan) for code in cells]
        return self.scaled(adopted)

    @property
    def _offsets(self) -> np.ndarray:
        return np.array([feature.offset for feature in self.features])

    @property
    def _spreads(self) -> np.ndarray:
        return np.array([feature.spread for feature in self.features])

    def _numbers(self, table: Table, column: int, feature: Feature) -> np.ndarray:
        if is_categorical(table, column):
            advice = " To cluster text, use --metric gower."
        else:
            advice = " If this is not a column to cluster, leave it out with --ignore."
        values = table.values(column, advice)
        if self.metric == "precomputed":
            table.refuse(np.isnan(values), column, "is not a cost. Write inf for a site that cannot be reached.")
        else:
            table.refuse(np.isinf(values), column, "is infinite. Correct it, or empty it if it is missing.")
        if self.metric == "haversine":
            kind, limit = ("latitude", 90) if feature is self.features[0] else ("longitude", 360)
            table.refuse(np.abs(values) > limit, column, f"is not a {kind} in degrees.")
        return values


def unlike_units(values: np.ndarray) -> tuple[int, float] | None:
    """The widest column and how many times the lower median spread it has, if that is plainly another unit."""
    spreads = np.array([_offset_and_spread(column[~np.isnan(column)], "standard")[1] for column in values.T])
    varying = np.sort(spreads[spreads > 0])
    ratio = varying[-1] / varying[(len(varying) - 1) // 2] if len(varying) else 1.0
    return (int(spreads.argmax()), float(ratio)) if ratio > UNIT_RATIO else None


def _offset_and_spread(numbers: np.ndarray, scale: str) -> tuple[float, float]:
    if not len(numbers) or not np.ptp(numbers):  # Rounding gives a constant column a tiny deviation.
        return 0.0, 0.0
    if scale == "minmax":
        return numbers.min(), np.ptp(numbers)
    if scale == "robust":
        low, middle, high = np.percentile(numbers, [25, 50, 75])
        return middle, high - low or numbers.std()
    return numbers.mean(), numbers.std()


def _categories(table: Table, column: int) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the column's distinct texts (-1 if it is missing), and those texts."""
    cells = trimmed(table.columns[column])
    distinct = cells.drop_null().unique()
    positions = pc.index_in(cells, distinct).fill_null(-1).to_numpy()
    return positions, distinct.to_pylist()


def _distinct_categories(table: Table, column: int) -> tuple[str, ...]:
    """The first spelling of each category."""
    first: dict[str, str] = {}
    merged = [
        f"'{name}' as '{first[_key(name)]}'"
        for name in _categories(table, column)[1]
        if first.setdefault(_key(name), name) != name
    ]
    if merged:
        table.notes.append(f"In column '{table.names[column]}', counted {listed(merged, 5)}.")
    return tuple(first.values())


def _key(category: str) -> str:
    """`Gold`, `gold` and `GOLD.` are one category. In a short code, such as the genotype `Aa`, case may matter."""
    text = unicodedata.normalize("NFKC", category)
    return text.casefold().removesuffix(".") if len(text) > 2 else text
