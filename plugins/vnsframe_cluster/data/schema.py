"""The columns, codes and scales fitted to one file, so that another can be read in the same way."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe.output import listed
from vnsframe_cluster.data.cells import factorise, trimmed
from vnsframe_cluster.data.parallel import shared_out
from vnsframe_cluster.data.roles import is_categorical
from vnsframe_cluster.data.table import Table

_CELLS_IN_CACHE = 1 << 17


@attrs.frozen
class Feature:
    """One clustered column. Its values are `(number - offset) / spread`, or positions in `categories`."""

    name: str
    position: int
    categories: tuple[str, ...] | None = None
    offset: float = 0.0
    spread: float = 1.0

    @property
    def codes(self) -> dict[str, int]:
        return {_key(name): code for code, name in enumerate(self.categories or ())}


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

    def encode(self, table: Table) -> list[np.ndarray]:
        """The columns in their own units. A category that was not seen in fitting gets a code of its own."""

        def encoded(located: tuple[Feature, int]) -> np.ndarray:
            feature, column = located
            if feature.categories is None:
                return self._numbers(table, column, feature)
            cells, found = factorise(trimmed(table.columns[column]))
            codes = feature.codes
            return np.array([*(codes.setdefault(_key(name), len(codes)) for name in found), np.nan])[cells]

        return shared_out(encoded, zip(self.features, self.locate(table), strict=True), len(table))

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

    def with_scale(self, scale: str, measured: list[tuple[float, float]]) -> Schema:
        """With each column's offset and spread, as `measure` gives them."""
        features = (
            attrs.evolve(feature, offset=offset, spread=spread or 1.0)
            for feature, (offset, spread) in zip(self.features, measured, strict=True)
        )
        return attrs.evolve(self, features=tuple(features), scale=scale)

    def rows(self, columns: Sequence[np.ndarray]) -> np.ndarray:
        """Encoded columns as scaled rows."""
        rows = np.empty((len(columns[0]), len(columns)))
        offsets, spreads, step = self._offsets, self._spreads, max(256, _CELLS_IN_CACHE // len(columns))

        def fill(start: int) -> None:
            block = np.array([column[start : start + step] for column in columns]).T
            rows[start : start + step] = block if self.scale == "none" else (block - offsets) / spreads

        shared_out(fill, range(0, len(rows), step), len(rows))
        return rows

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
                own = feature.codes
                recoded = {code: own.get(key, np.nan) for key, code in source.features[column].codes.items()}
                cells[:] = [recoded.get(code, np.nan) for code in cells]
        return self.rows(list(adopted.T))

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
            table.refuse(
                np.isinf(values), column, "is infinite. Correct it; or, if these are costs, use --metric precomputed."
            )
        if self.metric == "haversine":
            kind, limit = ("latitude", 90) if feature is self.features[0] else ("longitude", 360)
            table.refuse(np.abs(values) > limit, column, f"is not a {kind} in degrees.")
        return values


def _distinct_categories(table: Table, column: int) -> tuple[str, ...]:
    """The first spelling of each category."""
    first: dict[str, str] = {}
    merged = [
        f"'{name}' as '{first[_key(name)]}'"
        for name in factorise(trimmed(table.columns[column]))[1]
        if first.setdefault(_key(name), name) != name
    ]
    if merged:
        table.notes.append(f"In column '{table.names[column]}', counted {listed(merged, 5)}.")
    return tuple(first.values())


def _key(category: str) -> str:
    """`Gold`, `gold` and `GOLD.` are one category. In a short code, such as the genotype `Aa`, case may matter."""
    text = unicodedata.normalize("NFKC", category)
    return text.casefold().removesuffix(".") if len(text) > 2 else text
