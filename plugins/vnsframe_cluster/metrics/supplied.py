"""Costs that the user brings: as a matrix, or as a function."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from vnsframe_cluster.model.metric import Metric


@attrs.frozen
class Precomputed(Metric):
    """The data is the costs: a row for each client and a column for each site, with inf for an unreachable pair."""

    values = "costs"
    scalable = False
    speed = "compiled"

    def costs(self, clients: np.ndarray, sites: np.ndarray) -> np.ndarray:
        return np.maximum(clients[:, sites], 0, dtype=np.float64)


@attrs.frozen(eq=False)
class Function(Metric):
    """A function of a client and a site, which may be objects of any kind."""

    values = "objects"
    speed = "interpreted"

    function: Callable[..., float]
    keywords: dict[str, Any]

    def costs(self, clients: Any, sites: Any) -> np.ndarray:
        function, keywords, sites = self.function, self.keywords, list(sites)
        costs = np.fromiter((function(client, site, **keywords) for client in clients for site in sites), float)
        return costs.reshape(-1, len(sites))
