"""Solutions. They are immutable to their users, and carry the caches that make the next step cheap."""

from __future__ import annotations

import functools
import warnings
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe_cluster.kernels import means, swaps
from vnsframe_cluster.kernels.cover import Cover

if TYPE_CHECKING:
    from vnsframe_cluster.problems import Clustering, Means, Medoids


def _frozen(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


@attrs.define(eq=False, slots=False, repr=False, on_setattr=attrs.setters.frozen)
class Solution(ABC):
    """K centres, with every client at its nearest. `labels`, `distances` and `cost` are exact, and made on demand."""

    problem: Clustering
    cover: Cover
    settled_by: object = None
    """The searcher for which the cover's marks of settled centres hold."""

    @property
    @abstractmethod
    def centres(self) -> np.ndarray:
        """Site numbers, or rows of coordinates."""

    @property
    @abstractmethod
    def centre_values(self) -> Any:
        """The centres as the metric takes them."""

    @property
    @abstractmethod
    def places(self) -> np.ndarray:
        """The centres in the kernels' coordinates."""

    @functools.cached_property
    def _assignment(self) -> tuple[np.ndarray, np.ndarray]:
        labels, distances = self.problem.assign(self.problem.space.clients, self.centre_values)
        return _frozen(labels), _frozen(distances)

    @property
    def labels(self) -> np.ndarray:
        """Each client's position in `centres`, or -1 for a client that is empty or that no centre reaches."""
        return self._assignment[0]

    @property
    def distances(self) -> np.ndarray:
        """From each client to its centre."""
        return self._assignment[1]

    @functools.cached_property
    def cost(self) -> float:
        """What the problem minimises, over the clients that have a centre."""
        return self.total(self.problem.power)

    def total(self, power: int) -> float:
        """The weighted sum of this power of the distances."""
        return float(np.sum(self.problem.space.weights * np.where(self.labels >= 0, self.distances**power, 0.0)))

    @property
    def estimate(self) -> float:
        """The cost as the caches have it, to about seven digits, with a penalty for each client out of reach."""
        return float(self.cover.cost[0]) * self.problem.layout.unit

    @property
    def unreached(self) -> np.ndarray:
        """The clients that no centre reaches."""
        return np.flatnonzero(np.isinf(self.distances))

    def copy(self, searcher: object = None) -> Self:
        """A solution whose caches its maker may change before handing it on. Marks of another searcher are cleared."""
        cover = Cover(*[array.copy() for array in self.cover])
        if searcher is not None and searcher != self.settled_by:
            cover.slack[:] = -1
        return self._with(cover, searcher or self.settled_by)

    def _with(self, cover: Cover, settled_by: object) -> Self:
        return type(self)(self.problem, cover, settled_by)

    @abstractmethod
    def move(self, slot: int, site: int) -> None:
        """On a fresh `copy`, put the centre in this slot on the site."""

    def swap(self, slot: int, site: int) -> Self:
        """A new solution with the centre in this slot moved to the site, which for free centres is a row."""
        problem = self.problem
        if not (problem.n_fixed <= slot < problem.n_clusters and 0 <= site < len(problem.space.eligible)):
            raise InputError(f"There is no movable centre {slot}, or no site {site}.")
        if site != self.cover.centres[slot] and (site in self.cover.centres or not problem.space.eligible[site]):
            raise InputError(f"Site {site} is already a centre, or may not be one.")
        changed = self.copy()
        changed.move(slot, site)
        return changed

    def warn_of_duplicates(self) -> None:
        """Warn if there are fewer distinct points than clusters."""
        if self.cost == 0 and self.problem.space.shared:
            distinct = len(np.unique(self.labels[(self.labels >= 0) & (self.problem.space.weights > 0)]))
            if distinct < len(self.centres):
                warnings.warn(
                    f"The data has only {distinct} distinct points, fewer than the {len(self.centres)} clusters.",
                    stacklevel=2,
                )

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.centres)} centres, cost {self.cost:.6g})"


@attrs.define(eq=False, slots=False, repr=False, on_setattr=attrs.setters.frozen)
class MedoidsSolution(Solution):
    """Centres that are sites."""

    if TYPE_CHECKING:
        problem: Medoids

    @property
    def centres(self) -> np.ndarray:
        """The open sites, with the fixed ones first."""
        return _frozen(self.cover.centres.astype(np.intp))

    @property
    def centre_values(self) -> Any:
        return self.problem.space.sites[self.centres]

    @property
    def places(self) -> np.ndarray:
        return self.problem.layout.source.points[self.cover.centres]

    def move(self, slot: int, site: int) -> None:
        sites, slots = np.array([site], np.int32), np.array([slot], np.int32)
        self.problem.workspace.call(swaps.scan, self.cover, sites, slots, np.array([np.inf]))

    def best_swaps(self, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each site, the slot that it best takes over, and the change in cost."""
        sites, n_sites = np.asarray(sites), len(self.problem.space.eligible)
        if len(sites) and not 0 <= sites.min() <= sites.max() < n_sites:
            raise InputError(f"Sites are numbered from 0 to {n_sites - 1}; got {sites.min()} to {sites.max()}.")
        return self.try_swaps(sites, below=-np.inf)

    def try_swaps(
        self, sites: np.ndarray, slots: Any = swaps.ANY_SLOT, below: Any = 0.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """On a fresh `copy`, make in turn each swap that changes the cost by less than `below`.

        Each site takes over its given slot, or else the best. Returns the slots and the changes, made or not.
        """
        workspace, unit = self.problem.workspace, self.problem.layout.unit
        sites, slots = sites.astype(np.int32), np.full(len(sites), slots, np.int32)
        deltas = np.full(len(sites), below / unit)
        for part in workspace.batches(len(sites)):
            workspace.call(swaps.scan, self.cover, sites[part], slots[part], deltas[part])
        return slots, deltas * unit


@attrs.define(eq=False, slots=False, repr=False, on_setattr=attrs.setters.frozen)
class MeansSolution(Solution):
    """Centres that are free."""

    if TYPE_CHECKING:
        problem: Means
    clusters: means.Clusters = attrs.field(kw_only=True)

    @property
    def centres(self) -> np.ndarray:
        """[slot, axis]"""
        return _frozen(self.clusters.centres.copy())

    @property
    def centre_values(self) -> np.ndarray:
        return self.centres

    @property
    def places(self) -> np.ndarray:
        return self.clusters.places.copy()

    def _with(self, cover: Cover, settled_by: object) -> Self:
        clusters = means.Clusters(*[array.copy() for array in self.clusters])
        return type(self)(self.problem, cover, settled_by, clusters=clusters)

    def move(self, slot: int, site: int) -> None:
        self.problem.workspace.call(
            means.move_centre, self.cover, self.problem.frame, self.clusters, int(slot), int(site)
        )
