"""The columns, codes and scales fitted to one file, so that another can be read in the same way."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe.output import listed
from vnsframe_cluster.data.categories import category_codes
from vnsframe_cluster.data.costs import complete_matrix
from vnsframe_cluster.data.features import Feature
from vnsframe_cluster.data.parallel import shared_out
from vnsframe_cluster.data.table import Table
from vnsframe_cluster.data.table_options import Reading

_CELLS_IN_CACHE = 1 << 17
_LARGEST = np.float64(1e150)
"""The squares of larger numbers overflow."""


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
    same_places: bool = False
    """Whether, in a long table, an origin and a destination of one name are one place."""
    reading: Reading = attrs.field(factory=Reading)
    missing: tuple[str, ...] = ()
    """The user's marks of a missing cell."""

    @classmethod
    def of(cls, table: Table, columns: list[int], metric: str) -> Schema:
        shared_out(table.numbers, columns, len(table))  # On all threads, where the notes below need an order.
        features = tuple(Feature.of(table, column, metric == "gower") for column in columns)
        for feature in features:
            feature.refuse_words(table)
        has_header, width = table.header is not None, table.width
        return cls(features, metric, has_header, width, reading=table.reading, missing=table.missing)

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def keeps_every_cell(self) -> bool:
        """Whether the rows are those of the file, whole and in its units."""
        return self._is_unscaled and [feature.position for feature in self.features] == list(range(self.width))

    def encode(self, table: Table) -> list[np.ndarray]:
        """The columns in their own units."""
        located = list(zip(self.features, self.locate(table), strict=True))
        columns = shared_out(lambda pair: pair[0].encode(table, pair[1]), located, len(table))
        if self.metric == "precomputed":
            columns, note = complete_matrix(columns)
            table.notes += [note] if note else []
        for (feature, column), values in zip(located, columns, strict=True):
            self._check(table, column, feature, values)
        return columns

    def locate(self, table: Table) -> list[int]:
        """Columns are matched by name, or by position if either file has no header."""
        if self.has_header and table.header is not None:
            found = {name: table.named(name) for name in self.names}
            if absent := [name for name, column in found.items() if column is None]:
                raise InputError(f"The file lacks the column(s) {listed(absent)}; it has {listed(table.names)}.")
            return [column for column in found.values() if column is not None]
        if table.width == self.width:
            return [feature.position for feature in self.features]
        if table.width == len(self.features):
            order = sorted(feature.position for feature in self.features)
            return [order.index(feature.position) for feature in self.features]
        raise InputError(
            f"Without a header, columns are matched by position, but the file has {table.width} columns "
            f"where the first had {self.width}, of which {len(self.features)} were used."
        )

    def with_scale(self, scale: str, measured: list[tuple[float, float]]) -> Schema:
        """With each column's offset and spread."""
        features = (
            attrs.evolve(feature, offset=offset, spread=spread or 1.0)
            for feature, (offset, spread) in zip(self.features, measured, strict=True)
        )
        return attrs.evolve(self, features=tuple(features), scale=scale)

    def rows(self, columns: Sequence[np.ndarray]) -> np.ndarray:
        """Encoded columns as scaled rows."""
        rows = np.empty((len(columns[0]), len(columns)))
        offsets, spreads, step = self._offsets, self._spreads, max(256, _CELLS_IN_CACHE // len(columns))
        as_they_are = self._is_unscaled

        def fill(start: int) -> None:
            block = np.array([column[start : start + step] for column in columns]).T
            rows[start : start + step] = block if as_they_are else (block - offsets) / spreads

        shared_out(fill, range(0, len(rows), step), len(rows))
        return rows

    def unscaled(self, values: np.ndarray) -> np.ndarray:
        return values * self._spreads + self._offsets

    def adopt(self, values: np.ndarray, source: Schema) -> np.ndarray:
        """Values that follow another schema, in the columns, codes and scales of this one."""
        if absent := [name for name in self.names if name not in source.names]:
            raise InputError(
                f"The earlier result did not use the column(s) {listed(absent)}; it has {listed(source.names)}."
            )
        columns = [source.names.index(name) for name in self.names]
        adopted = source.unscaled(values)[:, columns]
        for cells, feature, column in zip(adopted.T, self.features, columns, strict=True):
            earlier = source.features[column]
            if known := feature.labels:
                codes = category_codes(earlier.labels, known)
                recoded = {old: new for old, new in enumerate(codes) if new < len(known)}
                cells[:] = [recoded.get(code, np.nan) for code in cells.round()]
        return self.rows(list(adopted.T))

    @property
    def _is_unscaled(self) -> bool:
        return self.scale == "none" and bool((self._spreads == 1).all())

    @property
    def _offsets(self) -> np.ndarray:
        return np.array([feature.offset for feature in self.features])

    @property
    def _spreads(self) -> np.ndarray:
        """Gower's distance would undo a weight that multiplied its column, so it applies the weights itself."""
        weighs = self.metric != "gower"
        return np.array([feature.spread / (feature.weight if weighs else 1.0) for feature in self.features])

    def _check(self, table: Table, column: int, feature: Feature, values: np.ndarray) -> None:
        if self.metric == "precomputed":
            table.refuse(np.isnan(values), column, "is not a cost. Write inf for a site that cannot be reached.")
        else:
            self._check_size(table, column, values)
        if self.metric == "haversine":
            kind, limit = ("latitude", 90) if feature is self.features[0] else ("longitude", 360)
            table.refuse(np.abs(values) > limit, column, f"is not a {kind} in degrees.")

    @staticmethod
    def _check_size(table: Table, column: int, values: np.ndarray) -> None:
        if (huge := np.abs(values) > _LARGEST).any():
            advice = "Correct it; or, if these are costs, use `metric='precomputed'`."
            table.refuse(np.isinf(values), column, f"is infinite. {advice}")
            table.refuse(huge, column, "is too large to measure. If it marks a missing value, give it as `missing`.")
