"""The one problem model: weighted clients, candidate sites, and an exact cost from each client to each site."""

from __future__ import annotations

import functools
from typing import Any

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe_cluster import validation
from vnsframe_cluster.metrics import Metric, Precomputed, fit_metric


@attrs.frozen(eq=False, slots=False)
class Space:
    metric: Metric
    clients: Any
    """What the metric takes for each client, usually a row of coordinates."""
    sites: Any
    weights: np.ndarray
    eligible: np.ndarray
    """[site]: whether it may be opened."""
    shared: bool
    """Whether site i is client i."""
    unreachable: bool = False
    """Whether some costs are infinite."""
    largest: float = 0.0
    """The largest finite cost, where that is known."""

    def costs(self, sites: np.ndarray) -> np.ndarray:
        """[client, site]"""
        return self.metric.pairwise(self.clients, self.sites[sites])

    def between(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The costs from some sites to others."""
        if isinstance(self.metric, Precomputed):
            return self.metric.pairwise(self.clients[np.ix_(sources, targets)], np.arange(len(targets)))
        return self.metric.pairwise(self.sites[sources], self.sites[targets])

    def nearest_sites(self, rows: Any) -> np.ndarray:
        """The eligible site nearest to each of any rows."""
        return self.candidates[self.metric.nearest(rows, self.sites[self.candidates])[0]]

    @property
    def relates_sites(self) -> bool:
        """Whether `between` has an answer."""
        return self.shared or not isinstance(self.metric, Precomputed)

    @functools.cached_property
    def candidates(self) -> np.ndarray:
        """The eligible sites."""
        return np.flatnonzero(self.eligible).astype(np.int32)

    def part(self, clients: np.ndarray, sites: np.ndarray, weights: np.ndarray) -> Space:
        """Some of the clients, with new weights, and some of the sites."""
        shared = self.shared and np.array_equal(clients, sites)
        if isinstance(self.metric, Precomputed):
            rows, columns = self.clients[np.ix_(clients, sites)], np.arange(len(sites))
        else:
            rows = self.clients[clients]
            columns = rows if shared else self.sites[sites]
        return Space(self.metric, rows, columns, weights, self.eligible[sites], shared, self.unreachable, self.largest)


def build_space(
    data: Any,
    metric: Any,
    *,
    weights: Any = None,
    sites: Any = None,
    eligible: Any = None,
    categorical: Any = None,
    parameters: dict[str, Any] | None = None,
) -> Space:
    """Validate a user's arrays, and fit the metric to them."""
    clients = validation.as_rows(data, objects=callable(metric), matrix=metric == "precomputed")
    weights = validation.as_weights(weights, clients.shape[0])
    if metric == "precomputed":
        if sites is not None:
            raise InputError("A cost matrix needs no list of sites: its columns are the sites.")
        largest, unreachable = validation.survey_matrix(clients)
        diagonal = np.diagonal(clients)
        shared = len(clients) == clients.shape[1] and bool(np.all(diagonal <= 1e-3 * np.median(clients[0])))
        usable = _as_mask(eligible, clients.shape[1])
        return Space(Precomputed(), clients, np.arange(len(usable)), weights, usable, shared, unreachable, largest)

    shared = sites is None
    sites = clients if shared else validation.as_rows(sites, objects=callable(metric))
    usable = _as_mask(eligible, sites.shape[0])
    if callable(metric):
        return Space(
            fit_metric(metric, clients, parameters or {}, None, False), clients, sites, weights, usable, shared
        )
    if sites.shape[1] != clients.shape[1]:
        raise InputError(f"The sites have {sites.shape[1]} columns, but the clients have {clients.shape[1]}.")
    incomplete = False
    if validation.has_missing(clients) or (not shared and validation.has_missing(sites)):
        if not isinstance(clients, np.ndarray):
            raise InputError("Sparse data cannot have missing values (NaN).")
        incomplete = validation.is_incomplete(clients) or validation.is_incomplete(sites)
        # A row with few values is near everything, so it would win as a medoid.
        cells = np.count_nonzero(~np.isnan(sites), axis=1)
        usable = usable & (cells >= max(1, np.median(cells)))
        weights = validation.as_weights(np.where(np.isnan(clients).all(axis=1), 0.0, weights), len(weights))
    fitted = fit_metric(metric, clients, parameters or {}, categorical, incomplete)
    return Space(fitted, clients, sites, weights, usable, shared)


def _as_mask(eligible: Any, n_sites: int) -> np.ndarray:
    mask = np.ones(n_sites, bool) if eligible is None else np.array(eligible)
    if mask.shape != (n_sites,) or mask.dtype != bool:
        raise InputError(f"`eligible` must be true or false for each of the {n_sites} sites.")
    return mask
