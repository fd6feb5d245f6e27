"""Limits on the clusters' loads."""

from __future__ import annotations

import functools
import math
import numbers
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe.output import counted, format_number
from vnsframe_cluster.engine.layout import read_only
from vnsframe_cluster.model import packing, validation

if TYPE_CHECKING:
    from vnsframe_cluster.model.clustering import Clustering
    from vnsframe_cluster.model.space import Space

ROUNDING = 1e-11
"""A sum of demands may pass a limit by this share of it, so that 0.1 + 0.2 fits in 0.3."""
EVEN_ENOUGH = 0.01
"""Balanced loads may be this share of a row's mean demand from their mean. Less costs much, and shows in no figure."""


class LimitsError(InputError):
    """The limits cannot be met, or no way to meet them was found."""


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class Limits:
    """What K clusters may hold. A client that can have no cluster, since it is empty or out of reach, has no demand."""

    space: Space
    n_clusters: int
    fixed: tuple[int, ...]
    demand: np.ndarray = attrs.field(converter=read_only)
    n_rows: int
    """How many clients can have a cluster."""
    counts_rows: bool
    """Whether no demands were given."""
    size_min: float
    size_max: float
    balanced: bool | float
    capacity: np.ndarray | None
    """[site], as given."""
    outliers: int
    nouns: tuple[str, str]

    @classmethod
    def of(cls, problem: Clustering, *, demand: Any, outliers: Any, capacity: Any = None, **sizes: Any) -> Limits:
        """From a problem's fields, as a user gave them."""
        space, balanced = problem.space, sizes["balanced"]
        if balanced is not True and not (isinstance(balanced, numbers.Real) and 0 <= float(balanced) < 1):
            raise InputError(f"`balanced` is {balanced!r:.40}, but it must be true, false or a share such as 0.05.")
        if demand is not None and capacity is sizes["size_min"] is sizes["size_max"] is None and balanced is False:
            raise InputError("A demand only fills limits, and none is given. To make rows count more, use weights.")
        if demand is not None and outliers and balanced is not False:
            raise InputError(
                "Demands cannot be balanced with outliers, since the mean load depends on which rows are left out. "
                "Give a least and a greatest load instead."
            )
        servable = _servable(space, problem.fixed if problem.n_fixed == problem.n_clusters else None)
        given = (
            1.0 if demand is None else _as_amounts(demand, "demand", "row", len(servable), validation.LARGEST_WEIGHT)
        )
        if not np.any(given * servable) and servable.any():
            raise InputError("All demands are zero; at least one must be above zero.")
        return cls(
            space=space,
            n_clusters=problem.n_clusters,
            fixed=problem.fixed,
            demand=given * servable,
            n_rows=(n_rows := int(servable.sum())),
            counts_rows=demand is None,
            size_min=_as_size(sizes, "size_min", 0.0),
            size_max=_as_size(sizes, "size_max", math.inf),
            balanced=sizes["balanced"],
            capacity=None if capacity is None else _as_amounts(capacity, "capacity", "site", len(space.eligible)),
            outliers=_as_count(outliers, n_rows),
            nouns=problem.nouns,
        )

    @property
    def on_loads(self) -> bool:
        """Whether there is more to them than outliers."""
        return bool(self.least) or self.most < math.inf or self.capacity is not None

    @property
    def least(self) -> float:
        """The least load of a cluster."""
        return max(self.size_min, self.balance[0])

    @property
    def most(self) -> float:
        """The greatest load of a cluster, wherever it stands."""
        return min(self.size_max, self.balance[1])

    def most_at(self, centres: np.ndarray) -> np.ndarray:
        """The greatest load at each of these centres."""
        return np.minimum(
            np.full(len(centres), math.inf) if self.capacity is None else self.capacity[centres], self.most
        )

    def window(self, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The least and the greatest load at each centre, as finite loads that the demands could make."""
        return self._inwards(np.full(len(centres), self.least), np.minimum(self.most_at(centres), 2 * self.total))

    @functools.cached_property
    def total(self) -> float:
        return float(self.demand.sum())

    @functools.cached_property
    def usual_demand(self) -> float:
        return float(np.median(self.demand[self.demand > 0])) if self.total else 0.0

    @functools.cached_property
    def usable(self) -> np.ndarray:
        """[site]: whether it may be opened, and can take the least load."""
        if self.capacity is None:
            return self.space.eligible
        return self.space.eligible & np.less_equal(*self.window(np.arange(len(self.capacity))))

    @functools.cached_property
    def roomiest(self) -> np.ndarray:
        """The K sites that hold the most, with the fixed ones first."""
        if self.capacity is None:
            return np.arange(self.n_clusters)
        ranked = np.argsort(-np.where(self.usable, self.capacity, -1), kind="stable")
        return np.append(np.array(self.fixed, int), ranked[~np.isin(ranked, self.fixed)])[: self.n_clusters]

    @functools.cached_property
    def packed(self) -> np.ndarray | None:
        """Labels, chosen with no regard to cost, under which the roomiest sites keep the limits; if any are found."""
        if self.balanced is not False and not packing.excess(self._evenest[1], *self.window(self.roomiest)):
            return self._evenest[0]
        return packing.pack(self.demand, *self.window(self.roomiest), self.outliers)

    def for_part(self, clients: np.ndarray, sites: np.ndarray, sample: bool) -> dict[str, Any]:
        """What `with_limits` takes for some clients and sites. A sample's limits are in proportion, to within a row."""
        demand = self.demand[clients]
        scale, spare = (float(demand.sum()) / self.total, 0.999 * float(demand.max())) if sample else (1.0, 0.0)
        return {
            "size_min": max(self.least * scale - spare, 0.0),
            "size_max": self.most * scale + spare,
            "demand": None if self.counts_rows else demand,
            "outliers": math.ceil(self.outliers * len(clients) / len(self.demand)) if sample else 0,
        } | ({} if self.capacity is None else {"capacity": self.capacity[sites] * scale + spare})

    def explain(self) -> list[str]:
        """What they ask, in sentences."""
        (row, cluster), bounds, lines = self.nouns, [], []
        if self.least:
            bounds.append(f"at least {amount_text(self.least)}")
        if self.most < math.inf:
            bounds.append(f"at most {amount_text(self.most)}")
        if self.capacity is not None:
            bounds.append("at most its capacity")
        if bounds:
            load = f"number of {row}s" if self.counts_rows else "demand"
            lines.append(f"Each {cluster}'s {load} is {' and '.join(bounds)}.")
        if self.outliers:
            lines.append(f"It leaves out {counted(self.outliers, 'outlier')}, with the {cluster} -1.")
        return lines

    @functools.cached_property
    def unit(self) -> float:
        """What every load is a multiple of, or 0 if the demands are not whole numbers."""
        if self.counts_rows:
            return 1.0
        whole = self.total < 2**53 and not (self.demand % 1).any()
        return float(np.gcd.reduce(self.demand.astype(np.int64))) if whole else 0.0

    def _inwards(self, low: Any, high: Any) -> tuple[Any, Any]:
        if not (unit := self.unit):
            return low, high
        return np.ceil(low / unit * (1 - ROUNDING)) * unit, np.floor(high / unit * (1 + ROUNDING)) * unit

    @functools.cached_property
    def balance(self) -> tuple[float, float]:
        """The loads that balance allows, rounded unless that leaves none."""
        if self.balanced is False:
            return 0.0, math.inf
        low, high = map(float, self._inwards(*(exact := self._around_the_mean())))
        return (low, high) if low <= high else exact

    def _around_the_mean(self) -> tuple[float, float]:
        mean = (self.total - self.outliers) / self.n_clusters
        if self.balanced is not True and self.balanced:
            return mean * (1 - self.balanced), mean * (1 + self.balanced)
        if self.counts_rows:
            return float(math.floor(mean)), float(math.ceil(mean))
        loads, leeway = self._evenest[1], self._leeway
        level = packing.level(self.demand, self.n_clusters)
        return float(max(min(loads.min(), level - leeway), 0.0)), float(max(loads.max(), level + leeway))

    @property
    def _leeway(self) -> float:
        return EVEN_ENOUGH * self.total / max(self.n_rows, 1)

    @functools.cached_property
    def _evenest(self) -> tuple[np.ndarray, np.ndarray]:
        """The labels and the loads of the most even split that is found."""
        labels = packing.split_evenly(self.demand, self.n_clusters, max(2 * self._leeway, self.unit))
        return labels, np.bincount(labels, self.demand, self.n_clusters)


def amount_text(amount: float) -> str:
    return format_number(amount, 12)


def _servable(space: Space, only_sites: tuple[int, ...] | None) -> np.ndarray:
    if space.unreachable and only_sites:
        return np.isfinite(space.costs(np.array(only_sites))).any(axis=1)  # type: ignore[return-value]
    if space.unreachable:
        return np.isfinite(space.clients).any(axis=1, where=space.eligible)  # type: ignore[return-value]
    if space.weights.all() or space.metric.values in ("costs", "objects") or not isinstance(space.clients, np.ndarray):
        return np.ones(len(space.weights), bool)
    return ~validation.empty_rows(space.clients)


def _as_size(sizes: dict[str, Any], name: str, default: float) -> float:
    if (size := sizes[name]) is None:
        return default
    if isinstance(size, bool) or not isinstance(size, numbers.Real) or not 0 <= float(size) <= max(default, 1e300):
        raise InputError(f"`{name}` is {size!r:.40}, but it must be one number from 0 up.")
    return float(size)


def _as_count(outliers: Any, n_rows: int) -> int:
    given = float(outliers or 0) if isinstance(outliers or 0, numbers.Real) and outliers is not True else math.nan
    if 0 <= given < 1:
        return math.floor(given * n_rows * (1 + ROUNDING))
    if not (given >= 1 and given.is_integer()):
        raise InputError(f"`outliers` is {outliers!r:.40}, but it must be a whole number of rows, or a share below 1.")
    return int(given)


def _as_amounts(given: Any, what: str, owner: str, count: int, largest: float = math.inf) -> np.ndarray:
    amounts = validation.as_floats(given, f"The {what} of the {owner}s")
    if amounts.shape != (count,):
        raise InputError(f"There must be one {what} for each of the {count} {owner}s; the shape is {amounts.shape}.")
    if not (allowed := (amounts >= 0) & (amounts <= largest)).all():
        place = allowed.argmin()
        raise InputError(
            f"{owner.title()} {place} (from 0) has the {what} {amounts[place]:g}; it must be a number from 0 up."
        )
    return amounts
