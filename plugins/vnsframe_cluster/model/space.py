"""An instance's arrays: weighted clients, candidate sites, and an exact cost from each client to each site."""

from __future__ import annotations

import contextlib
import functools
import math
from collections import deque
from typing import Any

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe_cluster.engine.layout import Layout, read_only
from vnsframe_cluster.engine.mixed_layout import MixedLayout
from vnsframe_cluster.engine.point_layout import PointLayout
from vnsframe_cluster.engine.row_layout import SPARSE_STEP, RowLayout
from vnsframe_cluster.engine.sparse_layout import SparseLayout
from vnsframe_cluster.engine.supplied_layout import SuppliedLayout
from vnsframe_cluster.engine.survey import without_empty_rows
from vnsframe_cluster.model import validation
from vnsframe_cluster.model.eligibility import complete_enough
from vnsframe_cluster.model.metric import NORMS, Metric, Norm, Speed
from vnsframe_cluster.model.pairs import Pairs, pairs_within, shortest_costs, site_tree

EFFORT = {"compiled": 1, "vectorised": 1, "interpreted": 1000}
"""How many times longer than in a kernel a cost may take, for each coordinate."""
OBJECT_EFFORT = 30
"""The least of that for objects, whose size is not known. More keeps deadlines better, and makes more calls."""
WIDE = 48
"""From so many columns, tiles save free centres less than they cost, and medoids are best found by screening."""
MOST_TILED_CELLS = 2**25
"""Tiles hold two copies of the rows. Up to here that is worth the memory, since many centres are better searched so."""
FEW_GAPS = 0.1
"""So many missing cells for each row hardly move the middle of a cluster."""
TABLE_PAIRS, TABLE_WORK = 2**20, 2e8
"""Up to so many pairs, and steps to compute them, a table of all costs is soon made."""
MOST_KEPT_CELLS = 2**24
"""A search under limits keeps so many float64 coordinates. More are made again in each pass."""


@attrs.frozen(eq=False, slots=False, repr=False)
class Space:
    """Problems that differ only in K share one, and so share its caches."""

    metric: Metric
    clients: Any
    """What the metric takes for each client, usually a row of coordinates."""
    sites: Any
    weights: np.ndarray = attrs.field(converter=read_only)
    eligible: np.ndarray = attrs.field(converter=read_only)
    """[site]: whether it may be opened."""
    shared: bool
    """Whether site i is client i."""
    has_coordinates: bool = False
    """Whether the costs are a plain norm between coordinates, and the rows are dense and whole."""
    unreachable: bool = False
    """Whether some costs are infinite."""
    largest: float = 0.0
    """The largest finite cost, where that is known."""
    is_mixed: bool = False
    """Whether the kernels compute the costs from dense rows with missing cells, categories or weighted columns."""
    magnitude: float = math.nan
    """No value of a row is larger, where that is known."""
    free: bool = False
    """Whether it is made for centres that may stand anywhere."""

    def costs(self, sites: np.ndarray, clients: np.ndarray | None = None) -> np.ndarray:
        """[client, site]: from all clients, or from these."""
        if self._table is not None:
            return self._table[:, sites] if clients is None else self._table[np.ix_(clients, sites)]
        return _costs(self.metric, self.clients, self.sites, sites, clients)

    @functools.cached_property
    def _table(self) -> np.ndarray | None:
        """All costs of a few rows, if each call of the metric would take longer than the costs that it gives."""
        if self.has_coordinates or self.metric.values in ("costs", "objects"):
            return None
        if (pairs := len(self.weights) * len(self.eligible)) > TABLE_PAIRS or pairs * self.effort > TABLE_WORK:
            return None
        return self.metric.pairwise(self.clients, self.sites)

    def between(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The costs from some sites to others."""
        return (
            self.costs(targets, sources)
            if self.shared
            else _costs(self.metric, self.sites[sources], self.sites, targets)
        )

    def within(self, radius: float, clients: np.ndarray) -> Pairs:
        """For each of these clients, the eligible sites that cost it no more than the radius, and are in its reach."""
        return pairs_within(self, radius, clients)

    def shortest(self, clients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each of these clients' site and cost, were every eligible site open."""
        return shortest_costs(self, clients)

    @functools.cached_property
    def _tree(self) -> Any:
        return site_tree(self)

    def nearest_sites(self, rows: Any) -> np.ndarray:
        """The eligible site nearest to each of any rows."""
        sites = self.sites if self.eligible.all() else self.sites[self.candidates]
        return self.candidates[self.metric.nearest(rows, sites)[0]]

    @property
    def is_matrix(self) -> bool:
        return self.metric.values == "costs"

    @functools.cached_property
    def has_true_places(self) -> bool:
        """Whether the kernels' coordinates are the rows' own, but for a few guessed cells."""
        if not self.is_mixed or getattr(self.metric, "nominal", None) is not None:
            return self.has_coordinates
        return bool(np.count_nonzero(np.isnan(self.clients)) <= FEW_GAPS * len(self.weights))

    @property
    def relates_sites(self) -> bool:
        """Whether `between` has an answer."""
        return self.shared or not self.is_matrix

    @property
    def is_wide(self) -> bool:
        """Whether the kernels compute costs from so many columns that doing so is most of a search's work."""
        return self._has_sparse_kernels or (self.has_coordinates and self.clients.shape[1] >= WIDE)

    @functools.cached_property
    def is_streamed(self) -> bool:
        """Whether the kernels read the rows where they lie, in whole passes, rather than from a copy sorted into tiles.

        A pass uses all threads, but every move takes one. So it pays to move many centres at once.
        """
        metric = self.metric
        if not (self.shared and metric._is_euclidean):
            return False
        if not isinstance(self.clients, np.ndarray):
            return self.free
        many = self.clients.size > MOST_TILED_CELLS
        return self.has_coordinates and (many or (self.free and (self.is_wide or metric.directional)))

    @property
    def speed(self) -> Speed:
        """That of the metric on these rows."""
        compiled = self.has_coordinates or self.is_mixed or self.is_matrix or self._has_sparse_kernels
        return "vectorised" if self.metric.speed == "compiled" and not compiled else self.metric.speed

    @property
    def _has_sparse_kernels(self) -> bool:
        return self.shared and self.metric._is_euclidean and not isinstance(self.clients, np.ndarray)

    @property
    def effort(self) -> int:
        """About how many steps of a kernel one cost takes."""
        columns = self.clients.shape[1] if self.metric.values not in ("objects", "costs") else 0
        columns = SPARSE_STEP * self.clients.nnz // len(self.weights) if self._has_sparse_kernels else columns
        return (min(columns, 1000) + 8) * EFFORT[self.speed]

    @functools.cached_property
    def candidates(self) -> np.ndarray:
        """The eligible sites."""
        return read_only(np.flatnonzero(self.eligible).astype(np.int32))

    def restrict(self, clients: np.ndarray, sites: np.ndarray, weights: np.ndarray) -> Space:
        """Some of the clients, with new weights, and some of the sites."""
        shared = self.shared and np.array_equal(clients, sites)
        if self.is_matrix:
            rows, columns = self.clients[np.ix_(clients, sites)], np.arange(len(sites))
        else:
            rows = self.clients[clients]
            columns = rows if shared else self.sites[sites]
        weights = np.asarray(weights, float)
        return attrs.evolve(
            self, clients=rows, sites=columns, weights=weights, eligible=self.eligible[sites], shared=shared
        )

    def _points(self, rows: slice) -> np.ndarray:
        """The float64 coordinates of these clients, in a space that has coordinates."""
        metric: Any = self.metric
        return (
            self._all_points[rows] if self.clients.size <= MOST_KEPT_CELLS else metric.coordinates(self.clients[rows])
        )

    @functools.cached_property
    def _all_points(self) -> np.ndarray:
        metric: Any = self.metric
        return metric.coordinates(self.clients)

    @property
    def _layout(self) -> Layout:
        return self._laid_out(1)

    def _laid_out(self, threads: int) -> Layout:
        if not self._layouts:
            self._layouts.append(self._new_layout(threads))
        return self._layouts[0]

    @functools.cached_property
    def _layouts(self) -> list[Layout]:
        return []

    @functools.cached_property
    def _cached(self) -> deque[Any]:
        """Weak references to the solutions that have lately made caches."""
        return deque()

    def _new_layout(self, threads: int) -> Layout:
        metric = self.metric
        if self.is_streamed and isinstance(metric, Norm):
            rows = self.clients if self.weights.all() or not self.has_coordinates else without_empty_rows(self.clients)
            return RowLayout(
                rows,
                NORMS[metric.norm],
                metric.factor,
                metric.directional,
                self.weights,
                self.eligible,
                self.magnitude,
                threads,
            )
        if (self.has_coordinates or self.is_mixed) and isinstance(metric, Norm):
            clients, sites = metric.coordinates(self.clients), None if self.shared else metric.coordinates(self.sites)
            common = clients, sites, NORMS[metric.norm], metric.factor, self.weights, self.eligible, threads
            return MixedLayout(*common, metric._rule(clients.shape[1])) if self.is_mixed else PointLayout(*common)
        costs = functools.partial(_costs, metric, self.clients, self.sites)  # A bound method would make a cycle.
        if self._has_sparse_kernels and isinstance(metric, Norm):
            rows = metric.embed(self.clients.astype(float, copy=False))
            return SparseLayout(rows, NORMS[metric.norm], metric.factor, costs, self.weights, self.eligible)
        return SuppliedLayout(
            costs,
            self.weights,
            self.eligible,
            shared=self.shared,
            effort=max(EFFORT[self.speed], OBJECT_EFFORT if metric.values == "objects" else 1),
            squared=getattr(metric, "norm", None) == "sqeuclidean",
            mirrored=self.shared and metric.symmetric and self.speed == "interpreted",
            parallel=metric.parallel,
            matrix=self.clients if self.is_matrix else None,
            largest=self.largest,
            unreachable=self.unreachable,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Space, attrs.astuple(self, recurse=False)


def _costs(metric: Metric, clients: Any, sites: Any, chosen: np.ndarray, served: Any = None) -> np.ndarray:
    if served is None:
        return metric.pairwise(clients, sites[chosen])
    if metric.values == "costs":
        return metric.pairwise(clients[np.ix_(served, chosen)], np.arange(len(chosen)))
    return metric.pairwise(clients[served], sites[chosen])


def build_space(
    data: Any,
    metric: Metric,
    *,
    weights: Any = None,
    sites: Any = None,
    eligible: Any = None,
    fixed: Any = (),
    free: bool = False,
) -> Space:
    """Validate a user's arrays, and fit the metric to them. A fixed site is eligible, whatever else holds."""
    objects = metric.values == "objects"
    thin = sites is None and metric._prefers_sparse
    clients = validation.as_rows(data, objects=objects, matrix=metric.values == "costs", thin=thin)
    weights = validation.as_weights(weights, clients.shape[0])
    if metric.values == "costs":
        if sites is not None:
            raise InputError("A cost matrix needs no list of sites: its columns are the sites.")
        return _matrix_space(clients, metric, weights, _with_fixed(_as_mask(eligible, clients.shape[1]), fixed))

    shared = sites is None
    sites = clients if shared else validation.as_rows(sites, objects=objects)
    usable = _as_mask(eligible, sites.shape[0])
    if objects:
        return Space(metric.fit(clients, weights), clients, sites, weights, _with_fixed(usable, fixed), shared)
    if sites.shape[1] != clients.shape[1]:
        raise InputError(f"The sites have {sites.shape[1]} columns, but the clients have {clients.shape[1]}.")
    tables = [clients] if shared else [clients, sites]
    dense = all(isinstance(table, np.ndarray) for table in tables)
    largest = float(np.max([validation.magnitude(table) for table in tables]))
    gaps = not largest <= validation.LARGEST_VALUE and any([validation.has_missing(table) for table in tables])  # noqa: C419
    if free and metric.directional and not (zero := validation.zero_rows(clients)).all():
        usable &= ~zero  # It has no direction to give a centre.
    if gaps and free:
        validation.as_complete_rows(clients)
    if gaps or not metric._is_euclidean:
        tables = [table.astype(float, copy=False) for table in tables]  # Only the kernels take float32.
        clients, sites = tables[0], tables[-1]
    if gaps or metric.values == "non-negative":
        for table in tables:
            metric.admit(table)
    if not (gaps and dense):
        metric = metric.fit(clients, weights)
        space = Space(metric, clients, sites, weights, _with_fixed(usable, fixed), shared, free=free, magnitude=largest)
        return _on_fast_path(space, whole=True) if dense else space

    weights = validation.as_weights(np.where(validation.empty_rows(clients), 0.0, weights), len(weights))
    known = np.vstack(tables)
    metric = metric.fit(known, np.pad(weights, (0, len(known) - len(weights)))).fit_gaps(known)
    usable = _with_fixed(usable & complete_enough(metric, sites), fixed)
    if (empty := usable & validation.empty_rows(sites)).any():
        raise InputError(f"The fixed site {empty.argmax()} (from 0) has no values.")
    return _on_fast_path(
        Space(metric, clients, sites, weights, usable, shared, free=free), not validation.is_incomplete(known)
    )


def _on_fast_path(space: Space, whole: bool) -> Space:
    """If its metric has one. With no cost for rows that share no column, only Python can refuse such a pair."""
    metric = space.metric
    plain = whole and metric.has_coordinates
    mixed = not plain and isinstance(metric, Norm) and (whole or bool(np.isfinite(metric.farthest)))
    return attrs.evolve(space, has_coordinates=plain, is_mixed=mixed)


def _matrix_space(costs: np.ndarray, metric: Metric, weights: np.ndarray, eligible: np.ndarray) -> Space:
    largest, unreachable = validation.survey_matrix(costs)
    usual = min(np.median(costs[0]), largest)
    shared = len(costs) == costs.shape[1] and bool(np.all(np.diagonal(costs) <= 1e-3 * usual))
    return Space(metric, costs, np.arange(len(eligible)), weights, eligible, shared, False, unreachable, largest)


def _as_mask(eligible: Any, n_sites: int) -> np.ndarray:
    with contextlib.suppress(ValueError):  # A ragged list.
        mask = np.ones(n_sites, bool) if eligible is None else np.array(eligible)
        if mask.shape == (n_sites,) and mask.dtype == bool:
            return mask
    raise InputError(f"`eligible` must be true or false for each of the {n_sites} sites.")


def _with_fixed(eligible: np.ndarray, fixed: Any) -> np.ndarray:
    if len(fixed):
        eligible[validation.as_sites(fixed, len(eligible), "fixed sites")] = True
    return eligible
