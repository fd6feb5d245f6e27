"""Metrics that are norms between embedded rows, and so take the fast path."""

from typing import Any, Self

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe_cluster.metrics.parameters import are_numbers, as_column_weights
from vnsframe_cluster.model.metric import Norm

EARTH_RADIUS_KM = 6371.0088


def _ranges(rows: np.ndarray) -> np.ndarray:
    columns = np.asfortranarray(rows)  # NumPy is slow to reduce many short rows.
    return np.nan_to_num(np.fmax.reduce(columns) - np.fmin.reduce(columns))


@attrs.frozen
class _Plain(Norm):
    """With missing cells it uses the columns that both rows have, scaled up to all columns."""

    takes_missing = True
    takes_sparse = True

    largest: float | None = attrs.field(default=None, converter=attrs.converters.optional(float))
    """The distance between rows that share no column. The default is the most that any pair can have."""

    def fit_gaps(self, rows: np.ndarray) -> Self:
        if self.largest is not None:
            return self
        corner = np.full((1, rows.shape[1]), _ranges(rows).max())  # Scaled up, one shared column can stand for all.
        return attrs.evolve(self, largest=float(self.costs(corner * 0, corner)[0, 0]))

    @property
    def farthest(self) -> float:
        return np.nan if self.largest is None else self.largest


class Euclidean(_Plain):
    """The length of the straight line."""


class L2(Euclidean):
    """Another name for `euclidean`."""


class NanEuclidean(Euclidean):
    """Another name for `euclidean`."""


class Sqeuclidean(_Plain):
    """The square of the Euclidean distance."""

    norm = "sqeuclidean"


class Manhattan(_Plain):
    """The sum of the columns' differences."""

    norm = "manhattan"


class Cityblock(Manhattan):
    """Another name for `manhattan`."""


class L1(Manhattan):
    """Another name for `manhattan`."""


class Chebyshev(_Plain):
    """The largest of the columns' differences."""

    norm = "chebyshev"
    takes_sparse = False


@attrs.frozen
class Cosine(Norm):
    """One minus the cosine of the angle between two rows. A row of zeros is at 1 from every other kind of row."""

    norm = "sqeuclidean"
    factor = 0.5
    directional = True
    scalable = False
    takes_sparse = True

    def embed(self, rows: Any) -> Any:
        """Unit vectors. A row of zeros points along an axis of its own."""
        if not isinstance(rows, np.ndarray):
            return _sparse_units(rows)
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
        units = np.empty((len(rows), rows.shape[1] + 1))
        np.divide(rows, np.where(lengths > 0, lengths, 1.0), out=units[:, :-1])
        units[:, -1:] = lengths == 0
        return units


def _sparse_units(rows: Any) -> Any:
    """The same for sparse rows, from their entries."""
    from scipy.sparse import csr_array

    rows, (count, width) = rows.tocsr(), rows.shape
    owners = np.repeat(np.arange(count), np.diff(rows.indptr))
    lengths = np.sqrt(np.bincount(owners, rows.data**2, count))
    values = rows.data / np.where(lengths > 0, lengths, 1.0)[owners]
    units = csr_array((values, rows.indices, rows.indptr), (count, width + 1))
    if len(zero := np.flatnonzero(lengths == 0)):
        units = units + csr_array((np.ones(len(zero)), (zero, np.full(len(zero), width))), units.shape)
    return units


@attrs.frozen(eq=False)
class Correlation(Norm):
    """One minus Pearson's correlation of two rows."""

    norm = "sqeuclidean"
    factor = 0.5
    scalable = False

    w: Any = attrs.field(default=None, validator=are_numbers)
    """A weight for each column."""

    def embed(self, rows: np.ndarray) -> np.ndarray:
        """Unit vectors of each row's deviations from its own mean."""
        weights = as_column_weights(self.w, rows.shape[1])
        deviations = rows - rows[:, weights.argmax(), None]  # So that a constant row stays exactly 0.
        deviations -= np.einsum("ij,j->i", deviations, weights / weights.sum())[:, None]
        deviations *= np.sqrt(weights)
        lengths = np.sqrt(np.einsum("ij,ij->i", deviations, deviations))[:, None]
        if (lengths == 0).any():
            raise InputError("The metric 'correlation' cannot use a row whose values are all equal.")
        return deviations / lengths


@attrs.frozen
class Haversine(Norm):
    """The great-circle distance, from a latitude and a longitude in degrees to km on the Earth."""

    norm = "arc"
    scalable = False

    radians: bool = False
    """Whether it takes radians and gives radians instead, as in scikit-learn."""

    @property
    def factor(self) -> float:
        return 1.0 if self.radians else EARTH_RADIUS_KM

    def embed(self, rows: np.ndarray) -> np.ndarray:
        if rows.shape[1] != 2:
            raise InputError(f"The haversine metric needs 2 columns, latitude and longitude; got {rows.shape[1]}.")
        latitude, longitude = (rows if self.radians else np.radians(rows)).T
        if (outside := np.abs(latitude) > np.pi / 2 + 1e-6).any():
            allowed = "±π/2; convert degrees with numpy.radians" if self.radians else "±90; latitude comes first"
            raise InputError(f"The latitude {rows[outside.argmax(), 0]:g} is outside {allowed}.")
        return np.column_stack(
            [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
        )


@attrs.frozen(eq=False)
class Gower(Norm):
    """The mean over the shared columns of a number's difference over its range, or of 1 for unlike categories."""

    norm = "manhattan"
    scalable = False
    takes_missing = True
    farthest = 1.0

    categorical: Any = attrs.field(default=None, validator=are_numbers)
    """For each column, whether it holds category codes."""
    ranges: Any = attrs.field(default=None, validator=are_numbers)
    """What each numeric column is divided by. The default is its range in the data."""
    column_weights: Any = attrs.field(default=None, validator=are_numbers)
    """How many times each column counts in the mean."""

    def fit(self, rows: Any, weights: np.ndarray) -> Self:
        ranges = _ranges(_counted(self, rows, weights)[0]) if self.ranges is None else np.array(self.ranges, float)
        nominal = np.zeros(rows.shape[1], bool) if self.categorical is None else np.array(self.categorical, bool)
        if not nominal.shape == ranges.shape == rows.shape[1:]:
            raise InputError(f"`categorical` and `ranges` must have a value for each of the {rows.shape[1]} columns.")
        counts = np.ones_like(ranges) if self.column_weights is None else np.array(self.column_weights, float)
        if counts.shape != ranges.shape or not np.all((counts > 0) & (counts < np.inf)):
            raise InputError(f"`column_weights` must have a weight above 0 for each of the {rows.shape[1]} columns.")
        return attrs.evolve(self, categorical=nominal, ranges=np.where(nominal | (ranges == 0), 1.0, ranges))

    @property
    def factor(self) -> float:
        return 1 / (len(self.ranges) if self.column_weights is None else float(np.sum(self.column_weights)))

    @property
    def nominal(self) -> np.ndarray | None:
        return self.categorical if np.any(self.categorical) else None

    def embed(self, rows: np.ndarray) -> np.ndarray:
        return rows / self.ranges


@attrs.frozen(eq=False)
class Seuclidean(Norm):
    """The Euclidean distance with each column over its standard deviation."""

    V: Any = attrs.field(default=None, validator=are_numbers)
    """Each column's variance. The default is that of the data."""

    def fit(self, rows: Any, weights: np.ndarray) -> Self:
        if self.V is not None:
            if np.shape(self.V) != rows.shape[1:] or not np.all(np.array(self.V) > 0):
                raise InputError(f"`V` must have a variance above 0 for each of the {rows.shape[1]} columns.")
            return self
        variances = np.sum(_deviations(*_counted(self, rows, weights)) ** 2, axis=0)
        return attrs.evolve(self, V=np.where(variances > 0, variances, 1.0))

    def embed(self, rows: np.ndarray) -> np.ndarray:
        return rows / np.sqrt(self.V)


@attrs.frozen(eq=False)
class Mahalanobis(Norm):
    """The Euclidean distance once the columns are uncorrelated and of equal spread."""

    VI: Any = attrs.field(default=None, validator=are_numbers)
    """The inverse of the covariance matrix. The default is that of the data."""

    def fit(self, rows: Any, weights: np.ndarray) -> Self:
        if self.VI is not None:
            if np.shape(self.VI) != rows.shape[1:] * 2:
                raise InputError(f"`VI` must have a row and a column for each of the {rows.shape[1]} columns.")
            return self
        deviations = _deviations(*_counted(self, rows, weights))
        correlations, spreads = _with_unit_diagonal(deviations.T @ deviations)
        return attrs.evolve(self, VI=np.linalg.pinv(correlations, 1e-12, hermitian=True) / np.outer(spreads, spreads))

    def embed(self, rows: np.ndarray) -> np.ndarray:
        matrix, roots = _with_unit_diagonal(np.array(self.VI, float))
        values, vectors = np.linalg.eigh((matrix + matrix.T) / 2)
        if values[0] < -1e-6 * values[-1]:
            raise InputError("`VI` must be positive semi-definite, as the inverse of a covariance matrix is.")
        return rows @ (roots[:, None] * vectors * np.sqrt(np.maximum(values, 0)))


def _counted(metric: Norm, rows: Any, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have weight, and their weights."""
    if not isinstance(rows, np.ndarray):
        raise InputError(f"The metric '{metric.name}' needs dense data, and this is too large to be made so.")
    return (rows, weights) if weights.all() else (rows[weights > 0], weights[weights > 0])


def _deviations(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Rows whose products sum to the covariance. A whole weight is that many copies; shares count as one each."""
    offsets = rows - rows[0]  # So that a constant column stays exactly 0.
    freedom = weights.sum() - min(1.0, weights.mean())
    return (offsets - np.average(offsets, 0, weights)) * np.sqrt(weights / (freedom or 1.0))[:, None]


def _with_unit_diagonal(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Without this, a column of small numbers would be taken for the rounding of one of large numbers."""
    roots = np.sqrt(np.where(np.diag(matrix) > 0, np.diag(matrix), 1.0))
    return matrix / np.outer(roots, roots), roots
