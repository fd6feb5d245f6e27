"""Gower's distance with a weight for each column."""

from typing import Any, Self

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe_cluster.metrics.coordinates import Gower


@attrs.frozen(eq=False)
class WeightedGower(Gower):
    """`gower` as a weighted mean over the shared columns. A problem's `column_weights` choose it."""

    has_coordinates = False

    column_weights: Any = 1.0
    """How many times each column counts."""

    def fit(self, rows: Any, weights: np.ndarray) -> Self:
        if np.shape(self.column_weights) not in ((), rows.shape[1:]) or not np.all(np.array(self.column_weights) > 0):
            raise InputError(f"`column_weights` must have a weight above 0 for each of the {rows.shape[1]} columns.")
        return super().fit(rows, weights)

    def costs(self, clients: Any, sites: Any) -> np.ndarray:
        weights, nominal = np.broadcast_to(self.column_weights, len(self.ranges)), np.array(self.categorical, bool)
        sums = np.zeros((len(clients), len(sites)))
        for weight in np.unique(weights):
            alike = weights == weight
            means = Gower(nominal[alike], np.array(self.ranges)[alike]).costs(clients[:, alike], sites[:, alike])
            sums += means * _shared(clients[:, alike], sites[:, alike], weights[alike])
        shared = _shared(clients, sites, weights)
        return np.divide(sums, shared, out=np.ones_like(sums), where=shared > 0)


def _shared(clients: np.ndarray, sites: np.ndarray, weights: np.ndarray) -> Any:
    """The weight of the columns that each pair both have."""
    if not np.isnan(clients.min() + sites.min()):
        return weights.sum()
    return np.einsum("ik,jk->ij", ~np.isnan(clients) * weights, 1.0 * ~np.isnan(sites))
