"""Prices that keep the clusters' loads within their limits, found by a flow that may split clients."""

from __future__ import annotations

import copy
import math
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from vnsframe import Run
from vnsframe_cluster.engine.flows import cheapest_flow
from vnsframe_cluster.engine.kernels.choices import Choosers
from vnsframe_cluster.model import choosing, packing
from vnsframe_cluster.model.choosing import Choices

if TYPE_CHECKING:
    from vnsframe_cluster.model.clustering import Clustering
    from vnsframe_cluster.model.limits import Limits

CHOICES = 4
"""How many slots a client chooses among in one flow. More take longer, and fewer take more flows."""
HEAVY = 4
"""A client of so many times the median demand is placed before the others, as are at most so many for each cluster."""
GIANT = 0.3
"""A heavy client that fills this share of a cluster stays put in later flows, which would mislead by splitting it."""


class Priced:
    """Centres, each client's slot, and each slot's price for a unit of demand.

    The outliers have slot K, and a client that is empty or out of reach has -1. Arrays are replaced, never changed.
    """

    def __init__(
        self,
        problem: Clustering,
        centres: np.ndarray,
        labels: Any = None,
        prices: Any = None,
        run: Run[Any] | None = None,
    ) -> None:
        self.problem, self.run = problem, run
        self.limits: Limits = problem.limits
        self.prices = np.zeros(len(centres) + bool(self.limits.outliers)) if prices is None else prices
        self.centres, self.labels = centres, np.full(len(problem.space.weights), -1, np.int32)
        self.centred = np.zeros(len(centres), bool)
        """[slot]: whether its centre is known to suit its clients."""
        self._choices: Choices | None = None
        self._known: dict[str, Any] = {}
        self._map: choosing.Mapper = run.map if run else map
        self._is_priced, self._was_whole = prices is not None, labels is not None
        weights = problem.space.weights  # Rows without weight still go as near as they can.
        self._weights = np.array(weights) if weights.all() else np.maximum(weights, 1e-9 * weights[weights > 0].min())
        self._demand = np.array(self.limits.demand)
        if labels is not None:
            self._set(labels=labels)

    @property
    def costs(self) -> np.ndarray:
        """[client]: the exact cost at its centre, before the weight. An outlier's is that at the nearest."""
        if "costs" not in self._known:
            self._known["costs"] = choosing.own_costs(self.problem, self.centres, self.labels, self._map)
        return self._known["costs"]

    @property
    def cost(self) -> float:
        """The weighted cost of the clients in clusters."""
        if "cost" not in self._known:
            served = (self.labels >= 0) & (self.labels < len(self.centres))
            self._known["cost"] = float(np.sum(self.problem.space.weights * np.where(served, self.costs, 0.0)))
        return self._known["cost"]

    @property
    def unreached(self) -> float:
        """The weight that no centre reaches."""
        space = self.problem.space
        return float(space.weights[self.labels < 0].sum()) if space.unreachable else 0.0

    @property
    def violation(self) -> float:
        """The load by which the limits are broken."""
        if "violation" not in self._known:
            excess = packing.excess(self._loads(self.labels), *self._window)
            if self.problem.space.unreachable:  # Centres that have moved may reach other clients than before.
                excess += int(np.count_nonzero((self.labels < 0) != np.isinf(self.costs)))
            self._known["violation"] = excess
        return self._known["violation"]

    @property
    def splits(self) -> bool:
        """Whether a flow may split clients, so that its labels need mending."""
        return self.limits.on_loads and not self.limits.counts_rows

    def reassign(self, width: int = CHOICES) -> float:
        """One flow among each client's own slot and the best others at the present prices. Returns its cost.

        That is infinite if the limits cannot be kept so, or if time ran out. Where clients were split, call `mend`.
        """
        giants = self._heaviest(GIANT) if self.splits and self._was_whole else np.arange(0)
        return self._flow(self._choose(width), giants)

    def copy(self, run: Run[Any] | None = None) -> Self:
        other = copy.copy(self)
        other.run, other._known, other._map = run, dict(self._known), run.map if run else map
        return other

    def _expired(self) -> bool:
        return self.run is not None and self.run.expired

    def _set(self, *, labels: np.ndarray | None = None, centres: np.ndarray | None = None) -> None:
        if labels is not None:
            moved = np.flatnonzero(labels != self.labels)
            changed = np.zeros(len(self.centres) + 2, bool)
            changed[labels[moved]] = changed[self.labels[moved]] = True
            self.labels, self.centred = labels.astype(np.int32, copy=False), self.centred & ~changed[:-2]
        if centres is not None:
            self.centres, self._choices = centres, None
        self._known = {}

    @property
    def _window(self) -> tuple[np.ndarray, np.ndarray]:
        (low, high), count = self.limits.window(self.centres), self.limits.outliers
        if not count:
            return low, high
        return np.append(low, count), np.append(high, count)

    def _loads(self, labels: np.ndarray) -> np.ndarray:
        loads = np.bincount(labels + 1, self._demand, len(self.prices) + 1)[1:]
        if self.limits.outliers:
            loads[-1] = np.count_nonzero(labels == len(self.centres))
        return loads

    def _choose(self, width: int) -> Choices:
        k, outliers = len(self.centres), bool(self.limits.outliers)
        shape = len(self.labels), (width := min(width, k)) + outliers
        clients = Choosers(self.labels, self._weights, self._demand, np.empty(shape, np.int32), np.empty(shape))
        choosing.choose(self.problem, self.centres, self.prices, clients, width, self._map)
        if outliers:
            reached = clients.near[:, 0] >= 0
            clients.near[:, -1], clients.costs[:, -1] = np.where(reached, k, -1), np.where(reached, 0.0, np.inf)
        return Choices(clients.near, clients.costs)

    def _priced(self, near: np.ndarray, costs: np.ndarray, rows: Any = slice(None)) -> np.ndarray:
        return costs + self.prices[near] * np.where(near == len(self.centres), 1.0, self._demand[rows, None])

    def _flow(self, choices: Choices, staying: np.ndarray) -> float:
        near, costs = self._choices = choices
        if len(staying):
            near, costs = near.copy(), costs.copy()
            near[staying, 1:], costs[staying, 1:] = -1, np.inf
        demand, prices, (low, high), k = self._demand, self.prices, self._window, len(self.centres)
        # Outliers are counted in rows, so they are a cluster of the flow only where the others are too.
        apart = bool(self.limits.outliers) and (self.splits or not self.limits.on_loads)
        if apart or (self.limits.outliers and not prices[k]):
            dropped, prices = self._dearest(near[:, :-1], costs[:, :-1])
        if apart:
            demand, costs = np.where(dropped, 0.0, demand), costs.copy()
            costs[:, -1], low[k], high[k] = np.where(dropped, -1.0e-300, np.inf), 0.0, 0.0
        if (flow := cheapest_flow(near, costs, demand, (low, high), prices, self._expired)) is None:
            return math.inf
        self.prices, self._is_priced = np.append(flow.prices[:k], prices[k:]) if apart else flow.prices, True
        self._set(labels=near[np.arange(len(near)), flow.chosen])
        if not self.splits:
            self._known["cost"] = flow.cost
        return math.inf if flow.stuck else flow.cost

    def _dearest(self, near: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The outliers at the present prices; and those prices, with the last at the least that an outlier saves."""
        priced = self._priced(near, costs) if self.limits.on_loads else costs
        least = np.minimum.reduce([priced[:, choice] for choice in range(priced.shape[1])])
        least[least == np.inf] = -np.inf
        ranks = np.where(self._demand > self._window[1][:-1].max() * (1 + 1e-10), np.inf, least)
        dearest = np.argpartition(ranks, -self.limits.outliers)[-self.limits.outliers :]
        dropped = np.zeros(len(least), bool)
        dropped[dearest] = least[dearest] > -np.inf
        return dropped, np.append(self.prices[:-1], least[dropped].min() if dropped.any() else 0.0)

    def _heaviest(self, share: float) -> np.ndarray:
        """Largest first, the clients in clusters that are heavy, and fill over this share of a mean load."""
        k, demand = len(self.centres), self._demand
        heavy = demand > max(HEAVY * self.limits.usual_demand, share * self.limits.total / k)
        rows = np.flatnonzero(heavy & (self.labels >= 0) & (self.labels < k))
        return rows[np.argsort(-demand[rows], kind="stable")][: HEAVY * k]
