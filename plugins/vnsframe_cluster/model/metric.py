"""The plugin kind `metric`: exact float64 costs from clients to sites."""

from abc import abstractmethod
from typing import Any, ClassVar, Literal, Self

import numpy as np

from vnsframe import Component, InputError
from vnsframe_cluster.engine import distances
from vnsframe_cluster.engine.kernels import norms
from vnsframe_cluster.engine.kernels.mixed import Rule
from vnsframe_cluster.engine.layout import BLOCK
from vnsframe_cluster.model import validation

Speed = Literal["compiled", "vectorised", "interpreted"]
NORMS = {
    "sqeuclidean": norms.SQUARED,
    "euclidean": norms.EUCLIDEAN,
    "arc": norms.ARC,
    "manhattan": norms.MANHATTAN,
    "chebyshev": norms.CHEBYSHEV,
}


class Metric(Component):
    """How far is this client from that site? Write `costs`, and set the traits that differ."""

    kind = "metric"

    values: ClassVar[Literal["numbers", "non-negative", "boolean", "objects", "costs"]] = "numbers"
    """What its rows hold. Negative values are refused, or all values made true or false, before `costs` sees them."""
    symmetric: bool = False
    """Whether a cost is exactly the same in both directions. A slow one is then computed once for each pair."""
    scalable: ClassVar[bool] = True
    """Whether columns may be centred and scaled without being asked to."""
    takes_missing: ClassVar[bool] = False
    """Whether `costs` can take rows with some NaN."""
    takes_sparse: ClassVar[bool] = False
    """Whether `costs` can take two CSR arrays. If not, it gets dense blocks."""
    parallel: ClassVar[bool] = False
    """Whether threads gain by sharing `costs`: it frees the interpreter's lock, and no cost depends on its block."""
    ragged: ClassVar[bool] = False
    """Whether rows of any lengths can be compared."""
    directional: ClassVar[bool] = False
    """Whether it is a `Norm` whose `embed` gives unit vectors, and rows of zeros a last axis of their own."""
    speed: Speed = "vectorised"
    """The slower it is, the smaller the samples that large data is searched on."""

    @abstractmethod
    def costs(self, clients: Any, sites: Any) -> np.ndarray:
        """[client, site]: finite, and at least 0."""

    def fit(self, rows: Any, weights: np.ndarray) -> Self:
        """A copy whose fields hold what it must learn from the data. A result stores them, to label new rows."""
        return self

    def fit_gaps(self, rows: np.ndarray) -> Self:
        """The same again, after `fit`, if some cells are missing."""
        return self

    @property
    def has_coordinates(self) -> bool:
        """Whether it is a plain `Norm` between whole rows, with no categories or weights."""
        return False

    @property
    def _is_euclidean(self) -> bool:
        """Whether its costs are lengths or squares between the rows themselves, or between their directions."""
        return False

    @property
    def _prefers_sparse(self) -> bool:
        """Whether long rows of few entries are quicker left sparse."""
        return self._is_euclidean or (self.takes_sparse and self.values == "boolean")

    def admit(self, rows: Any) -> None:
        """Refuse rows that it cannot take."""
        if self.values == "costs" and np.isnan(rows.min()):
            raise InputError("The cost matrix holds NaN; use inf for an unreachable pair.")
        if self.values in ("objects", "costs"):
            return
        if validation.has_missing(rows):
            if not isinstance(rows, np.ndarray):
                raise InputError("Sparse data cannot have missing values (NaN).")
            if not self.takes_missing and validation.is_incomplete(rows):
                raise InputError(
                    f"The metric '{self.name}' cannot use rows with missing values (NaN); "
                    "euclidean, manhattan and gower can."
                )
        if self.values == "non-negative" and (rows < 0).sum():
            raise InputError(f"The metric '{self.name}' needs rows with no negative value.")

    def pairwise(self, clients: Any, sites: Any) -> np.ndarray:
        """`costs`, for admitted rows in any form, and checked. An empty row is at NaN from everything."""
        if self.values == "costs":
            return self.costs(clients, sites)
        if self.values == "objects":
            return self._checked(clients, sites)
        clients, sites = clients.astype(float, copy=False), sites.astype(float, copy=False)
        if not (isinstance(clients, np.ndarray) and isinstance(sites, np.ndarray)):
            return self._of_sparse(clients, sites)
        full_clients, full_sites = ~validation.empty_rows(clients), ~validation.empty_rows(sites)
        if full_clients.all() and full_sites.all():
            return self._checked(clients, sites)
        costs = np.full((len(clients), len(sites)), np.nan)
        if full_clients.any() and full_sites.any():
            costs[np.ix_(full_clients, full_sites)] = self._checked(clients[full_clients], sites[full_sites])
        return costs

    def nearest(self, clients: Any, sites: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each client's nearest site, the first in a tie, and its cost. The label is -1 where no cost is finite."""
        labels, costs = np.empty(clients.shape[0], np.intp), np.empty(clients.shape[0])
        step = max(1, BLOCK // sites.shape[0])
        for start in range(0, len(costs), step):
            block = self.pairwise(clients[start : start + step], sites)
            labels[start : start + step], costs[start : start + step] = block.argmin(axis=1), block.min(axis=1)
        labels[~np.isfinite(costs)] = -1
        return labels, costs

    def _of_sparse(self, clients: Any, sites: Any) -> np.ndarray:
        from scipy.sparse import csr_array

        if self.takes_sparse and not (validation.has_missing(clients) or validation.has_missing(sites)):
            return self._checked(csr_array(clients), csr_array(sites))
        step = max(1, BLOCK // clients.shape[1])

        def blocks(rows: Any) -> Any:
            return (validation.as_dense(rows[start : start + step]) for start in range(0, rows.shape[0], step))

        return np.block([[self.pairwise(some, others) for others in blocks(sites)] for some in blocks(clients)])

    def _checked(self, clients: Any, sites: Any) -> np.ndarray:
        if self.values == "boolean":
            clients, sites = clients != 0, sites != 0
        costs, shape = np.asarray(self.costs(clients, sites), float), (clients.shape[0], sites.shape[0])
        if costs.shape != shape:
            raise InputError(f"The metric '{self.name}' gave costs of shape {costs.shape}, not {shape}.")
        if not -1e-9 <= (least := costs.min()) <= costs.max() < np.inf:
            wrong = costs[~((costs >= -1e-9) & (costs < np.inf))][0]
            raise InputError(
                f"The metric '{self.name}' gave {wrong} for a pair of rows; distances must be finite and at least 0."
            )
        return np.maximum(costs, 0) if least < 0 else costs


class Norm(Metric):
    """A metric of the fast path: a multiple of a norm between embedded rows. Write `embed`, or set `norm`."""

    symmetric = True
    speed = "compiled"

    norm: ClassVar[Literal["euclidean", "sqeuclidean", "manhattan", "chebyshev", "arc"]] = "euclidean"
    """`arc` is the angle between unit vectors."""

    def embed(self, rows: Any) -> Any:
        """The coordinates of the rows."""
        return rows

    @property
    def factor(self) -> float:
        return 1.0

    @property
    def nominal(self) -> np.ndarray | None:
        """For each coordinate, whether it codes categories, which are at a distance of 0 or 1."""
        return None

    @property
    def column_weights(self) -> Any:
        """For each coordinate, what its difference is multiplied by. A missing one is made up for by its weight."""
        return None

    @property
    def farthest(self) -> float:
        """With missing cells, the cost between rows that share no column."""
        return np.nan

    @property
    def has_coordinates(self) -> bool:
        return self.nominal is None and self.column_weights is None

    @property
    def _is_euclidean(self) -> bool:
        plain = self.directional or type(self).embed is Norm.embed
        return plain and self.has_coordinates and self.norm in ("euclidean", "sqeuclidean")

    def coordinates(self, rows: np.ndarray) -> np.ndarray:
        """The embedded rows, as the kernels take them."""
        return np.require(self.embed(np.asarray(rows, float)), np.float64, ["C", "W"])

    def costs(self, clients: Any, sites: Any) -> np.ndarray:
        norm = NORMS[self.norm]
        if not isinstance(clients, np.ndarray):
            return distances.sparse(self.embed(clients), self.embed(sites), norm) * self.factor
        clients, sites = self.coordinates(clients), self.coordinates(sites)
        if self._are_whole(clients, sites):
            return distances.pairwise(clients, sites, norm) * self.factor
        return distances.mixed(clients, sites, norm, self._rule(clients.shape[1])) * self.factor

    def nearest(self, clients: Any, sites: Any) -> tuple[np.ndarray, np.ndarray]:
        if not (isinstance(clients, np.ndarray) and isinstance(sites, np.ndarray) and self._are_whole(clients, sites)):
            return super().nearest(clients, sites)
        labels, costs = distances.nearest(clients, sites, NORMS[self.norm], self.coordinates)
        return labels, costs * self.factor

    def _of_sparse(self, clients: Any, sites: Any) -> np.ndarray:
        dense = [rows for rows in (clients, sites) if isinstance(rows, np.ndarray)]
        if self.takes_sparse and self.norm != "manhattan" and dense and not validation.has_missing(dense[0]):
            return self._checked(clients, sites) if dense[0] is sites else self._checked(sites, clients).T
        return super()._of_sparse(clients, sites)

    def _rule(self, width: int) -> Rule:
        steps = np.zeros(width) if self.nominal is None else np.array(self.nominal, bool).astype(float)
        weights = np.ones(width) if self.column_weights is None else np.array(self.column_weights, float)
        if not steps.shape == weights.shape == (width,):
            raise InputError(f"The metric '{self.name}' must describe each of its {width} coordinates.")
        return Rule(steps, weights, float(self.farthest / self.factor))

    def _are_whole(self, clients: np.ndarray, sites: np.ndarray) -> bool:
        return self.has_coordinates and not np.isnan(clients.min() + sites.min())
