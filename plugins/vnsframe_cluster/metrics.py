"""Metrics: exact float64 costs from rows to rows. Each is fitted to the data once, and can be pickled."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe_cluster.kernels import exact, norms
from vnsframe_cluster.validation import has_missing, is_incomplete

EARTH_RADIUS_KM = 6371.0088
BLOCK = 2**22
"""How many costs are computed at a time."""

NORMS = {
    "euclidean": norms.EUCLIDEAN,
    "l2": norms.EUCLIDEAN,
    "nan_euclidean": norms.EUCLIDEAN,
    "sqeuclidean": norms.SQUARED,
    "manhattan": norms.MANHATTAN,
    "cityblock": norms.MANHATTAN,
    "l1": norms.MANHATTAN,
    "chebyshev": norms.CHEBYSHEV,
}
SCIPY_METRICS = (
    *("braycurtis", "canberra", "correlation", "dice", "hamming", "jaccard", "jensenshannon", "mahalanobis"),
    *("minkowski", "rogerstanimoto", "russellrao", "seuclidean", "sokalsneath", "yule"),
)
METRICS = (*NORMS, "cosine", "haversine", "gower", "precomputed", *SCIPY_METRICS)
PARAMETERS = {"haversine": {"radians"}, "minkowski": {"p", "w"}, "seuclidean": {"V"}, "mahalanobis": {"VI"}}
NAN_FOR_EQUAL_ROWS = ("braycurtis", "dice", "jensenshannon")
"""SciPy divides 0 by 0 in these, or takes the root of a rounding error."""


class Metric(ABC):
    sample_size: ClassVar[tuple[int, int]] = (3000, 50)
    """How many clients a search can afford at this metric's speed: at the least, and for each centre."""

    @abstractmethod
    def pairwise(self, clients: Any, sites: Any) -> np.ndarray:
        """[client, site]"""

    def for_new(self, clients: Any) -> "Metric":
        """The metric for rows that it was not fitted to, which are refused if it cannot take them."""
        if has_missing(clients) and is_incomplete(clients):
            raise InputError("This metric cannot use rows with missing values (NaN).")
        return self

    def nearest(self, clients: Any, sites: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each client's nearest site, the first in a tie, and its cost. The label is -1 where no cost is finite."""
        labels, costs = np.empty(clients.shape[0], np.intp), np.empty(clients.shape[0])
        step = max(1, BLOCK // sites.shape[0])
        for start in range(0, len(costs), step):
            block = self.pairwise(clients[start : start + step], sites)
            labels[start : start + step], costs[start : start + step] = block.argmin(axis=1), block.min(axis=1)
        labels[~np.isfinite(costs)] = -1
        return labels, costs


@attrs.frozen
class Norm(Metric):
    """A metric of the fast path: a multiple of a norm between embedded rows."""

    sample_size = (20_000, 200)

    norm: int
    factor: float = 1.0

    def embed(self, rows: np.ndarray) -> np.ndarray:
        return np.require(rows, np.float64, ["C", "W"])

    def for_new(self, clients: Any) -> Metric:
        if type(self) is Norm and has_missing(
            clients
        ):  # The centres are complete, so only an empty row shares nothing.
            return Partial(self.norm, np.ones(clients.shape[1]), np.zeros(clients.shape[1], bool), 1.0, np.nan)
        return super().for_new(clients)

    def pairwise(self, clients: np.ndarray, sites: np.ndarray) -> np.ndarray:
        if not isinstance(clients, np.ndarray):
            return _in_dense_blocks(self, clients, sites)
        columns = exact.as_columns(self.embed(sites))
        out = np.empty((len(clients), len(columns) * columns.shape[2]))
        exact.all_distances(self.embed(clients), columns, self.norm, out)
        out[np.isnan(clients[:, 0])] = np.nan
        return out[:, : len(sites)] * self.factor

    def nearest(self, clients: np.ndarray, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not isinstance(clients, np.ndarray):
            return super().nearest(clients, sites)
        labels, costs = np.full(len(clients), -1, np.intp), np.empty(len(clients))
        exact.least_distances(self.embed(clients), exact.as_columns(self.embed(sites)), self.norm, labels, costs)
        empty = np.isnan(clients[:, 0])
        labels[empty], costs[empty] = -1, np.nan
        return labels, costs * self.factor


@attrs.frozen
class Cosine(Norm):
    """Half the squared distance between unit vectors. A row of zeros points along an axis of its own."""

    norm: int = norms.SQUARED
    factor: float = 0.5

    def embed(self, rows: np.ndarray) -> np.ndarray:
        rows = super().embed(rows)
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
        out = np.empty((len(rows), rows.shape[1] + 1))
        np.divide(rows, np.where(lengths > 0, lengths, 1.0)[:, None], out=out[:, :-1])
        out[:, -1] = lengths == 0
        return out


@attrs.frozen
class Haversine(Norm):
    """The arc between points of a sphere: from degrees to km on the Earth, or from radians to radians."""

    norm: int = norms.ARC
    factor: float = EARTH_RADIUS_KM
    radians: bool = False

    def embed(self, rows: np.ndarray) -> np.ndarray:
        if rows.shape[1] != 2:
            raise InputError(f"The haversine metric needs 2 columns, latitude and longitude; got {rows.shape[1]}.")
        latitude, longitude = (super().embed(rows) * (1.0 if self.radians else np.pi / 180)).T
        if (outside := np.abs(latitude) > np.pi / 2 + 1e-6).any():
            allowed = "±π/2; convert degrees with numpy.radians" if self.radians else "±90; latitude comes first"
            raise InputError(f"The latitude {rows[outside.argmax(), 0]:g} is outside {allowed}.")
        return np.column_stack(
            [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
        )


@attrs.frozen(eq=False)
class Partial(Metric):
    """A norm over the columns that both rows have, scaled up to all columns. An empty row is at NaN from every site."""

    norm: int
    scales: np.ndarray
    categorical: np.ndarray
    factor: float
    largest: float
    """The cost between rows that share no column: the most that any pair can have."""

    def for_new(self, clients: Any) -> Metric:
        has_missing(clients)
        return self

    def pairwise(self, clients: np.ndarray, sites: np.ndarray) -> np.ndarray:
        if not isinstance(clients, np.ndarray):
            return _in_dense_blocks(self, clients, sites)
        out = np.empty((len(sites), len(clients)))
        rows, columns = np.ascontiguousarray(sites * self.scales), np.ascontiguousarray((clients * self.scales).T)
        exact.partial_distances(rows, columns, self.categorical, self.norm, np.empty((2, 512)), out)
        out *= self.factor
        if (apart := np.isnan(out)).any():
            out[apart & ~np.isnan(columns).all(axis=0)] = self.largest
        return out.T


@attrs.frozen(eq=False)
class Library(Metric):
    """A metric of SciPy's, or of scikit-learn's on sparse rows."""

    name: str
    parameters: dict[str, Any]

    def pairwise(self, clients: Any, sites: Any) -> np.ndarray:
        from scipy.spatial.distance import cdist

        name = {"l1": "cityblock", "manhattan": "cityblock", "l2": "euclidean", "nan_euclidean": "euclidean"}.get(
            self.name, self.name
        )
        if isinstance(clients, np.ndarray):
            costs, filled = cdist(clients, _dense(sites), name, **self.parameters), ~np.isnan(clients[:, :1])
            costs = np.fmax(costs, 0.0) if name in NAN_FOR_EQUAL_ROWS else costs
            return np.where(filled, _checked(np.where(filled, costs, 0.0), self.name), np.nan)
        if name in ("euclidean", "sqeuclidean", "cityblock", "cosine"):
            from sklearn.metrics import pairwise_distances

            return pairwise_distances(clients, sites, name.removeprefix("sq")) ** (2 if name == "sqeuclidean" else 1)
        return _in_dense_blocks(self, clients, sites)


@attrs.frozen(eq=False)
class Function(Metric):
    """A user's function of a client and a site, which may be objects of any kind."""

    sample_size = (700, 20)

    function: Callable[..., float]
    parameters: dict[str, Any]

    def for_new(self, clients: Any) -> Metric:
        return self

    def pairwise(self, clients: Any, sites: Any) -> np.ndarray:
        function, parameters, sites = self.function, self.parameters, list(sites)
        costs = np.fromiter((function(client, site, **parameters) for client in clients for site in sites), float)
        return _checked(costs.reshape(-1, len(sites)), getattr(function, "__name__", repr(function)))


@attrs.frozen
class Precomputed(Metric):
    """A client is its row of costs, and a site is the number of its column."""

    sample_size = Norm.sample_size

    def for_new(self, clients: Any) -> Metric:
        if np.isnan(clients.min()):
            raise InputError("The cost matrix holds NaN; use inf for an unreachable pair.")
        return self

    def pairwise(self, clients: np.ndarray, sites: np.ndarray) -> np.ndarray:
        return np.maximum(clients[:, sites], 0, dtype=np.float64)


def _dense(rows: Any) -> np.ndarray:
    return rows if isinstance(rows, np.ndarray) else rows.toarray()


def _in_dense_blocks(metric: Metric, clients: Any, sites: Any) -> np.ndarray:
    step, sites = max(1, BLOCK // clients.shape[1]), _dense(sites)
    return np.vstack([metric.pairwise(_dense(clients[i : i + step]), sites) for i in range(0, clients.shape[0], step)])


def _checked(costs: np.ndarray, name: str) -> np.ndarray:
    if not -1e-9 <= costs.min() <= costs.max() < np.inf:
        wrong = costs[~((costs >= -1e-9) & (costs < np.inf))][0]
        raise InputError(
            f"The metric '{name}' gave {wrong} for a pair of rows; distances must be finite and at least 0."
        )
    return np.maximum(costs, 0)


def fit_metric(metric: Any, rows: Any, parameters: dict[str, Any], categorical: Any, incomplete: bool) -> Metric:
    """The metric of this name or function, with any scales that it needs taken from the rows."""
    if callable(metric):
        return Function(metric, parameters)
    if metric not in METRICS:
        raise InputError(f"Unknown metric {metric!r}. Use a function or one of: {', '.join(sorted(METRICS))}.")
    dense = isinstance(rows, np.ndarray)
    if extra := set(parameters) - PARAMETERS.get(metric, {"w"} if metric in SCIPY_METRICS else set()):
        raise InputError(f"The metric '{metric}' has no parameter '{min(extra)}'.")
    if metric == "precomputed":
        return Precomputed()
    if not dense and metric in ("gower", "seuclidean", "mahalanobis", "haversine"):
        raise InputError(f"The metric '{metric}' needs dense data, and this is too large to be made so.")
    if metric == "jensenshannon" and (rows.min() < 0 or np.any(rows.sum(axis=1) == 0)):
        raise InputError("The metric 'jensenshannon' needs rows with no negative value and a sum above 0.")
    if metric == "gower" or (incomplete and metric in NORMS):
        return _fit_partial(metric, rows, categorical)
    if incomplete:
        raise InputError(
            f"The metric '{metric}' cannot use rows with missing values (NaN); euclidean, manhattan and gower can."
        )
    if dense and metric in NORMS:
        return Norm(NORMS[metric])
    if dense and metric == "cosine":
        return Cosine()
    if metric == "haversine":
        return Haversine(factor=1.0, radians=True) if parameters.get("radians") else Haversine()
    if metric == "seuclidean" and "V" not in parameters:
        variance = np.nanvar(rows, axis=0, ddof=1)
        parameters = {"V": np.where(variance > 0, variance, 1.0)}
    if metric == "mahalanobis" and "VI" not in parameters:
        parameters = {"VI": np.linalg.pinv(np.atleast_2d(np.cov(rows[~np.isnan(rows[:, 0])].T)))}
    return Library(metric, parameters)


def _fit_partial(metric: str, rows: np.ndarray, categorical: Any) -> Partial:
    ranges = np.nan_to_num(np.fmax.reduce(rows) - np.fmin.reduce(rows))
    nominal = np.zeros(len(ranges), bool)
    if metric == "gower":
        nominal = nominal if categorical is None else np.array(categorical, bool)
        if nominal.shape != ranges.shape:
            raise InputError(f"`categorical` must be true or false for each of the {len(ranges)} columns.")
        return Partial(
            norms.MANHATTAN, 1 / np.where(nominal | (ranges == 0), 1.0, ranges), nominal, 1 / len(ranges), 1.0
        )
    # Scaled up, one shared column can stand for all of them.
    widest = Norm(NORMS[metric]).pairwise(np.zeros((1, len(ranges))), np.full((1, len(ranges)), ranges.max()))
    return Partial(NORMS[metric], np.ones(len(ranges)), nominal, 1.0, float(widest[0, 0]))
