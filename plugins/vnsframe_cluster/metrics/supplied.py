"""Costs that the user brings: as a matrix, or as a function."""

from collections.abc import Callable, Mapping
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
    """A function of a client and a site, which may be objects of any kind. A bare function is taken as one of these."""

    values = "objects"

    function: Callable[..., Any]
    keywords: Mapping[str, Any] = attrs.field(factory=dict)
    symmetric: bool = attrs.field(default=False, kw_only=True)
    block: bool = attrs.field(default=False, kw_only=True)
    """Whether it takes many clients and many sites at once, and gives [client, site]."""
    speed: Any = attrs.field(kw_only=True)

    @speed.default
    def _speed(self) -> str:
        return "vectorised" if self.block else "interpreted"

    def costs(self, clients: Any, sites: Any) -> np.ndarray:
        function, keywords = self.function, self.keywords
        if self.block:
            return function(clients, sites, **keywords)
        sites = list(sites)
        costs = np.fromiter((function(client, site, **keywords) for client in clients for site in sites), float)
        return costs.reshape(-1, len(sites))
