"""Where the clients and the sites are, and what a trip costs. Every model sees them through this and nothing else."""

from __future__ import annotations

import functools
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Protocol, Self

import attrs
import numpy as np

from vnsframe import Component, InputError, Run
from vnsframe_cluster import Medoids, Pairs
from vnsframe_location.amounts import Names, as_numbers, by_position
from vnsframe_location.charged import ChargedMedoids

if TYPE_CHECKING:
    from vnsframe_cluster import Dataset, Table

MOST_CELLS = 50_000_000
"""Limits need every cost at hand. Where the places cannot compute them on demand, there may be so many."""
SLIGHT = 1e-6
"""The search gives a client who has only a demand this share of the least weight, so that it seeks to reach them."""
BLOCK = 2**21
"""So many costs are found at once."""


class SitingDraft(Protocol):
    """Open sites that may be changed: the part of a `SiteDraft` that the models use. It counts no opening costs."""

    @property
    def centres(self) -> np.ndarray: ...
    @property
    def labels(self) -> np.ndarray: ...
    @property
    def nearest(self) -> np.ndarray: ...
    @property
    def cost(self) -> float: ...
    @property
    def standing(self) -> tuple[float, float]: ...
    @property
    def losses(self) -> np.ndarray: ...
    def gains(self, sites: np.ndarray) -> np.ndarray: ...
    def best_swaps(self, sites: np.ndarray, refunds: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]: ...
    def swap(self, slot: int, site: int) -> None: ...
    def open(self, site: int) -> None: ...
    def close(self, slot: int) -> None: ...
    def freeze(self) -> Siting: ...


class Siting(Protocol):
    """The solution of every model: open sites, the fixed ones first. A clustering's `Solution` is one."""

    @property
    def centres(self) -> np.ndarray: ...
    @property
    def labels(self) -> np.ndarray: ...
    @property
    def distances(self) -> np.ndarray: ...
    def edit(self, run: Run[Any] | None = None) -> SitingDraft: ...


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class Area(ABC):
    """The checked arrays of some places. A cost is from a client to a site, and infinite if there is no way."""

    weights: np.ndarray
    eligible: np.ndarray
    """[site]: whether it may be opened. The fixed ones may."""
    fixed: tuple[int, ...] = ()
    demand: np.ndarray | None = None
    capacity: np.ndarray | None = None
    opening_costs: np.ndarray | None = None

    @abstractmethod
    def costs(self, sites: np.ndarray, clients: np.ndarray | None = None) -> np.ndarray:
        """[client, site]: from all clients, or from these."""

    @abstractmethod
    def within(self, radius: float, clients: np.ndarray) -> Pairs:
        """For each of these clients, the eligible sites that cost it no more than the radius, and are in its reach."""

    @abstractmethod
    def siting(self, sites: np.ndarray) -> Siting:
        """The solution with any number of sites open, of which the fixed ones come first."""

    @property
    def only_demands(self) -> np.ndarray:
        """[client]: whether it has no weight, but a demand that must be served."""
        return (self.weights == 0) & (False if self.demand is None else self.demand > 0)

    def blocks(self, sites: np.ndarray, clients: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """The costs from these clients to a few of these sites at a time, each with their places among the sites."""
        step = 1 + BLOCK // (len(clients) + 1)
        for start in range(0, len(sites) if len(clients) else 0, step):
            yield slice(start, start + step), self.costs(sites[start : start + step], clients)

    def among(self, sites: np.ndarray) -> Self:
        """The area in which `within` finds only these of the eligible sites."""
        return attrs.evolve(self, eligible=np.bincount(sites, minlength=len(self.eligible)) > 0)

    def shortest(self, clients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each of these clients' site and trip, were every eligible site open."""
        all_open = self.siting(self.with_fixed(np.flatnonzero(self.eligible)))
        return all_open.centres[all_open.labels[clients]], all_open.distances[clients]

    def with_fixed(self, sites: Any) -> np.ndarray:
        """The fixed sites, and then the others among these."""
        sites = np.asarray(sites, np.intp)
        return np.append(self.fixed, sites[~np.isin(sites, self.fixed)]) if self.fixed else sites

    def client_names(self, clients: np.ndarray) -> list[str]:
        return by_position(clients)

    def site_names(self, sites: np.ndarray) -> list[str]:
        return by_position(sites)


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class Places(Component):
    """The plugin kind `places`: a description of clients and sites, which is read once into an `Area`."""

    kind = "places"

    weights: Any = None
    """How much each client counts, such as its people: a column, or a number for each."""
    fixed: Any = ()
    """Sites that are open and must stay, by name or by number from 0. They count towards the number of sites."""
    open_column: str | None = None
    """A column of the sites that says yes or 1 for further ones that must stay open."""
    demand: Any = None
    """What each client takes of a capacity: a column, or a number for each. The default is 1, or 0 without weight."""
    capacity: Any = None
    """The most demand that a site serves: one number, a column of the sites, a number for each, or a mapping."""
    size_min: float | None = None
    """The least demand that an open site serves."""
    balanced: bool | float = False
    """True makes the sites' loads as equal as they can be. A share, such as 0.05, keeps each so near their mean."""
    outliers: float = 0
    """How many of the dearest clients are left out, or below 1 what share of them."""
    opening_costs: Any = None
    """What opening a site costs, in the units of weight × cost. It is given as a capacity is."""

    @property
    @abstractmethod
    def area(self) -> Area:
        """The arrays. Cache them."""

    @property
    def dataset(self) -> Dataset | None:
        """The clients' table, if they have one."""
        return None

    @property
    def site_dataset(self) -> Dataset | None:
        """The sites' table, if they have one of their own."""
        return None

    @property
    def unit(self) -> str:
        """That of a trip, such as `km` or `min`, if it is known."""
        return ""

    @property
    def limits(self) -> dict[str, Any]:
        """Those that are given, by name. Under any of them, a client may not get its nearest site."""
        given = {name: getattr(self, name) for name in ("capacity", "size_min", "balanced", "outliers")}
        given["outliers"] = self.outliers or None
        return {name: limit for name, limit in given.items() if limit is not None and limit is not False}

    @property
    def files(self) -> list[Any]:
        """The paths that it reads."""
        given = (getattr(self, field.name) for field in attrs.fields(type(self)) if field.metadata.get("path"))
        return [path for path in given if isinstance(path, str | os.PathLike)]

    def check_unit(self, radius: float) -> None:
        """Refuse a radius that was plainly meant in another unit."""

    def fixed_sites(self, count: int, names: Names, table: Table | None) -> tuple[int, ...]:
        """The sites that `fixed` and `open_column` mean, among so many with these names and rows."""
        from vnsframe_cluster import flagged_sites

        flagged = () if self.open_column is None else flagged_sites(table, self.open_column)
        return tuple(dict.fromkeys([*as_numbers(self.fixed, count, names), *flagged]))

    @property
    def shortlist(self) -> np.ndarray:
        """The sites that `medoids` has, in rising order. They are all, unless those would be too many."""
        return np.arange(len(self.area.eligible))

    def medoids(self, n_sites: int) -> Medoids:
        """The median as a clustering problem on the shortlist, with any limits and opening costs."""
        return self._medoids.with_clusters(n_sites)

    @functools.cached_property
    def _medoids(self) -> Medoids:
        area, sites = self.area, self.shortlist
        if (cells := len(area.weights) * len(sites)) > MOST_CELLS:
            raise InputError(
                f"With limits on the loads, {len(area.weights):,} clients and {len(sites):,} sites need {cells:,} "
                f"costs, and there may be {MOST_CELLS:,}. Give fewer clients, or fewer candidate sites."
            )
        costs = np.empty((len(area.weights), len(sites)), np.float32)  # The search uses no more digits.
        for places, block in area.blocks(sites, np.arange(len(costs))):
            costs[:, places] = block
        return ChargedMedoids(
            costs,
            1,
            metric="precomputed",
            weights=np.maximum(area.weights, area.only_demands * SLIGHT * area.weights[area.weights > 0].min()),
            eligible=area.eligible[sites],
            fixed=np.searchsorted(sites, area.fixed),
            demand=area.demand,
            charges=0.0 if area.opening_costs is None else area.opening_costs[sites],
            capacity=None if area.capacity is None else area.capacity[sites],
            size_min=self.size_min,
            balanced=self.balanced,
            outliers=self.outliers,
        )

    def __getstate__(self) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
