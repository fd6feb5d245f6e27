"""Assignment under limits: a flow that may split clients, and then shifts that make them whole."""

from __future__ import annotations

import copy
import math
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from vnsframe import Run
from vnsframe_cluster.engine.flows import cheapest_flow
from vnsframe_cluster.engine.kernels.choices import Choosers
from vnsframe_cluster.engine.loadings import Loader
from vnsframe_cluster.model import choosing, packing
from vnsframe_cluster.model.choosing import Choices

if TYPE_CHECKING:
    from vnsframe_cluster.model.clustering import Clustering
    from vnsframe_cluster.model.limits import Limits

CHOICES = 4
"""How many slots a client chooses among in one flow. More take longer, and fewer take more flows."""
FIRST_CHOICES = 8
"""The same for the first flow, whose prices are further off."""
MOST_FLOWS = 50
"""Prices settle in a few flows. This ends a cycle among equally good ones."""
BORDER = 12
"""How many clients may move from a cluster towards each neighbour, while whole clients are fitted."""
HEAVY = 4
"""A client of so many times the median demand is placed before the others, as are at most so many for each cluster."""
GIANT = 0.3
"""A heavy client that fills this share of a cluster stays put in later flows, which would mislead by splitting it."""
ROWS_FOR_PRICES = 10_000, 100
"""First prices come from a sample of so many rows, or so many for each cluster, if the rows are far more."""


class Assignment:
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
        self.relaxed = math.inf
        """The cost of the last flow, in which clients may be split."""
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
            self._known["violation"] = packing.excess(self._loads(self.labels), *self._window)
        return self._known["violation"]

    @property
    def splits(self) -> bool:
        """Whether a flow may split clients, so that its labels need mending."""
        return self.limits.on_loads and not self.limits.counts_rows

    def solve(self, flows: int = MOST_FLOWS) -> Self:
        """Assign the clients from nothing, whatever the deadline. With unit demands and enough flows, it is optimal."""
        run, self.run, self._was_whole = self.run, None, False
        if self.limits.on_loads:
            if not self._is_priced:
                self._guess_prices()
            self._set(labels=self._dealt())
        width = FIRST_CHOICES if self.limits.on_loads and not self._is_priced else CHOICES
        while flows > 0:
            before = self.prices
            if self.reassign(width) == math.inf and width < len(self.centres) and self._has_room:
                width *= 2
                continue
            settled = width >= len(self.centres) or np.allclose(self.prices, before, 0, 1e-9 * np.ptp(before))
            flows = (
                0 if settled or not self.limits.on_loads or not self._has_room or (run and run.expired) else flows - 1
            )
        if self._has_room and not self.mend():
            self._start_from_packing()
        self.run, self.relaxed = run, math.inf
        return self

    def reassign(self, width: int = CHOICES) -> float:
        """One flow among each client's own slot and the best others at the present prices. Returns its cost.

        That is infinite if the limits cannot be kept so, or if time ran out. Where clients were split, call `mend`.
        """
        giants = self._heaviest(GIANT) if self.splits and self._was_whole else np.arange(0)
        self.relaxed = self._flow(self._choose(width), giants)
        return self.relaxed

    def _flow(self, choices: Choices, staying: np.ndarray) -> float:
        near, costs = self._choices = choices
        if len(staying):
            near, costs = near.copy(), costs.copy()
            near[staying, 1:], costs[staying, 1:] = -1, np.inf
        demand, prices, (low, high), k = self._demand, self.prices, self._window, len(self.centres)
        if self.limits.outliers and not (self.limits.on_loads and self.limits.counts_rows and prices[k]):
            dropped, prices = self._dearest(near[:, :-1], costs[:, :-1])
            if self.splits or not self.limits.on_loads:
                demand, costs, low, high = np.where(dropped, 0.0, demand), costs.copy(), low * 1.0, high * 1.0
                costs[:, -1], low[k], high[k] = np.where(dropped, -1e-300, np.inf), 0.0, 0.0
        flow = cheapest_flow(near, costs, demand, (low, high), prices, self._expired)
        if flow is None:
            return math.inf
        self.prices, self._is_priced = (
            np.append(flow.prices[:k], prices[k:] if demand is not self._demand else flow.prices[k:]),
            True,
        )
        self._set(labels=near[np.arange(len(near)), flow.chosen])
        if not self.splits:
            self._known["cost"] = flow.cost
        return math.inf if flow.stuck else flow.cost

    def mend(self) -> bool:
        """Shift and exchange whole clients until the limits are kept, and say whether they are."""
        border, width = BORDER, CHOICES
        if self.splits and self.violation:
            self._pin_heavy()
        while self.splits:
            rows, loader = self._loader(border, self._choices if width == CHOICES else self._choose(width))
            if len(rows) and loader.mend(self._expired):
                self._relabel(rows, loader)
                break
            if self.run is not None or border > BORDER:  # A search has other solutions to fall back on.
                break
            border, width = 4 * border, 3 * width
        self._was_whole = not self.violation
        return self._was_whole

    def sample(self, size: int, rng: np.random.Generator, groups: np.ndarray | None = None) -> tuple[Self, np.ndarray]:
        """These centres on a uniform sample, with the limits in proportion, yet to be solved; and the sample's sites.

        Each of the clients' `groups` is in it, however small, with its own share of the weight.
        """
        space, n = self.problem.space, len(self.labels)
        groups, one_of = np.zeros(n, int) if groups is None else groups, np.zeros(len(self.centres), int)
        one_of[groups] = np.arange(n)
        needed = [rng.choice(n, size, replace=False), one_of, [space.weights.argmax(), self._demand.argmax()]]
        rows = np.unique(np.concatenate(needed + [self.centres] * (space.shared and self.centres.ndim == 1)))
        sites, weights = rows if space.shared else np.arange(len(space.eligible)), space.weights[rows]
        whole, drawn = (
            np.bincount(groups, space.weights)[groups[rows]],
            np.bincount(groups[rows], weights)[groups[rows]],
        )
        weights = weights * np.divide(whole * len(rows) / n, drawn, out=np.ones(len(rows)), where=drawn > 0)
        problem, centres = self._derived(rows, sites, np.arange(len(self.centres)), weights)
        return type(self)(problem, centres, run=self.run), sites

    def _derived(
        self, clients: np.ndarray, sites: np.ndarray, slots: np.ndarray, weights: np.ndarray | None = None
    ) -> tuple[Any, np.ndarray]:
        part: Any = self.problem.restrict(clients, sites, weights, len(slots))
        centres = self.centres[slots] if self.centres.ndim == 2 else np.searchsorted(sites, self.centres[slots])
        return part.with_limits(**self.limits.for_part(clients, sites, sample=weights is not None)), centres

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
        return np.append(low, 0.0 if self.problem.space.unreachable else count), np.append(high, count)

    @property
    def _has_room(self) -> bool:
        low, high = self._window
        needed = 0.0 if self.problem.space.unreachable or self.limits.outliers else self.limits.total
        return bool((low <= high).all() and high.sum() >= needed * (1 - 1e-10))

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

    def _dealt(self) -> np.ndarray:
        """Labels that about keep the limits. As first choices they join every cluster to the others."""
        (low, high), n = self._window, len(self.labels)
        if self.splits:
            low, high = low[: len(self.centres)], high[: len(self.centres)]
        ends = np.cumsum(
            low + (high - low) * np.clip((self.limits.total - low.sum()) / ((high - low).sum() or 1), 0, None)
        )
        order, labels = np.random.default_rng(0).permutation(n), np.empty(n, np.int32)
        labels[order] = np.searchsorted(ends[:-1], np.cumsum(self._demand[order]) - self._demand[order] / 2)
        return labels

    def _guess_prices(self) -> None:
        size = max(ROWS_FOR_PRICES[0], ROWS_FOR_PRICES[1] * len(self.centres))
        if len(self.labels) > 4 * size:
            guess = self.sample(size, np.random.default_rng(0))[0]
            guess._map, guess.labels = self._map, guess._dealt()
            for _ in range(2):
                guess.reassign(FIRST_CHOICES)
            self.prices = np.append(guess.prices[: len(self.centres)], self.prices[len(self.centres) :])
            self._is_priced = True

    def _heaviest(self, share: float) -> np.ndarray:
        """Largest first, the clients in clusters that are heavy, and fill over this share of a mean load."""
        k, demand = len(self.centres), self._demand
        heavy = demand > max(HEAVY * self.limits.usual_demand, share * self.limits.total / k)
        rows = np.flatnonzero(heavy & (self.labels >= 0) & (self.labels < k))
        return rows[np.argsort(-demand[rows], kind="stable")][: HEAVY * k]

    def _pin_heavy(self) -> None:
        """Place the heaviest clients whole, and let the others flow around them."""
        k, demand, (low, high) = len(self.centres), self._demand, self._window
        if not len(heavy := self._heaviest(0.0)):
            return
        near, costs = self._choices or self._choose(CHOICES)
        spare = max(self.limits.total - low[:k].sum() - np.maximum(demand - low[0], 0).sum(), 0.0)
        full, labels = np.minimum(high, low + spare)[:k], self.labels.copy()
        room, ranks = full.copy(), np.argsort(self._priced(near[heavy], costs[heavy], heavy))
        for i, options in zip(heavy, np.take_along_axis(near[heavy], ranks, axis=1).tolist(), strict=True):
            slots = (slot for slot in [labels[i], *options] if 0 <= slot < k and high[slot] >= demand[i])
            labels[i] = next((slot for slot in slots if room[slot] >= min(demand[i], full[slot])), room.argmax())
            room[labels[i]] -= demand[i]
        self._set(labels=labels)
        for width in (FIRST_CHOICES, 4 * FIRST_CHOICES):
            if self._flow(self._choose(width), heavy) < math.inf:
                break
        self._choices = None

    def _loader(self, border: int, choices: Choices | None) -> tuple[np.ndarray, Loader]:
        """The clients that lose least by a move, so many for each pair of clusters."""
        near, costs = choices or self._choose(CHOICES)
        priced, is_own = self._priced(near, costs), near == self.labels[:, None]
        own = np.where(is_own, priced, np.inf).min(axis=1)
        rows = np.flatnonzero(np.isfinite(own))
        if len(rows) > 4 * border * len(self.prices):
            others = np.where(is_own, np.inf, priced)[rows]
            rivals = others.argmin(axis=1)
            order = np.argsort(others[np.arange(len(rows)), rivals] - own[rows])
            pairs = (self.labels[rows].astype(np.int64) * (len(self.prices) + 1) + near[rows, rivals])[order]
            grouped = np.argsort(pairs, kind="stable")
            ranks = np.arange(len(rows)) - np.searchsorted(pairs[grouped], pairs[grouped])
            rows = np.sort(rows[order[grouped[ranks < border]]])
        staying = self.labels.copy()
        staying[rows] = -1
        scale = float(np.mean(costs[is_own & (near >= 0)])) if len(rows) else 0.0
        return rows, Loader(
            near[rows],
            priced[rows],
            self.labels[rows],
            own[rows],
            self._demand[rows],
            window=self._window,
            base=self._loads(staying),
            prices=self.prices,
            spare=len(self.centres) if self.limits.outliers else -1,
            scale=scale or float(np.max(costs, where=near >= 0, initial=0.0)) or 1.0,
        )

    def _relabel(self, rows: np.ndarray, loader: Loader) -> None:
        labels = self.labels.copy()
        labels[rows] = loader.state.label
        self._set(labels=labels)

    def _start_from_packing(self) -> None:
        """Take labels that keep the limits at any cost, and improve them by moves that keep them too."""
        limits, k = self.limits, len(self.centres)
        if limits.packed is None:
            return
        slots = np.full(k + 1, k)
        slots[np.argsort(limits.window(limits.roomiest)[1], kind="stable")] = np.argsort(
            self._window[1][:k], kind="stable"
        )
        other = self.copy()
        other._set(labels=np.where(self.labels < 0, -1, slots[limits.packed]))
        if other.violation or not math.isfinite(other.cost):
            return
        self._set(labels=other.labels)
        self._was_whole = True
        rows, loader = self._loader(len(self.labels), self._choose(FIRST_CHOICES))
        loader.state.rate[:] *= 1e7
        if loader.mend(self._expired):
            self._relabel(rows, loader)
