"""Assignment under limits: a flow that may split clients, and then shifts that make them whole."""

from __future__ import annotations

import math
from typing import Any, Self

import numpy as np

from vnsframe_cluster.engine.loadings import Loader
from vnsframe_cluster.model import packing
from vnsframe_cluster.model.choosing import Choices
from vnsframe_cluster.model.priced import CHOICES, Priced

FIRST_CHOICES = 8
"""How many slots a client chooses among in the first flow, whose prices are further off..."""
LAST_CHOICES = 20
"""...and where those few leave no way to keep the limits with whole clients."""
MOST_FLOWS = 50
"""Prices settle in a few flows. This ends a cycle among equally good ones."""
BORDER = 12
"""How many clients may move from a cluster towards each neighbour, while whole clients are fitted."""
ROWS_FOR_PRICES = 10_000, 100
"""First prices come from a sample of so many rows, or so many for each cluster, if the rows are far more."""


class Assignment(Priced):
    """It finds labels that keep the limits, with every client whole."""

    def solve(self, flows: int = MOST_FLOWS) -> Self:
        """Assign the clients from nothing, whatever the deadline. With unit demands and enough flows, it is optimal."""
        run, self.run, self._was_whole = self.run, None, False
        if self.limits.on_loads:
            if not self._is_priced:
                self._guess_prices()
            self._set(labels=self._dealt())
        width = FIRST_CHOICES if self.limits.on_loads and not self._is_priced else CHOICES
        while flows > 0:
            before, flows = self.prices, flows - 1
            stuck = self.reassign(width) == math.inf
            if width >= len(self.centres) or not (self.limits.on_loads and self._has_room):
                break
            if stuck:
                width, flows = 2 * width, flows + 1
            elif np.allclose(self.prices, before, 0, 1e-9 * np.ptp(before)):
                break
        if self._has_room and not self.mend():
            self._pack()
        self.run = run
        return self

    def mend(self) -> bool:
        """Shift and exchange whole clients until the limits are kept, and say whether they are."""
        if self.splits:
            if self.violation:
                self._pin_heavy()
            rows, loader = self._loader(BORDER, self._choices)
            mended = not len(rows) or loader.mend(self._expired)
            # With large clusters a second try is dear, and a search has other solutions to fall back on.
            if not mended and (self.run is None or (len(rows) == len(self.labels) and not self._expired())):
                self.reassign(LAST_CHOICES)
                self._pin_heavy()
                rows, loader = self._loader(4 * BORDER, self._choose(LAST_CHOICES))
                loader.mend(self._expired, patient=True)
            self._relabel(rows, loader)
        self._was_whole = not self.violation
        return self._was_whole

    def sample(self, size: int, rng: np.random.Generator, groups: np.ndarray | None = None) -> tuple[Self, np.ndarray]:
        """These centres on a uniform sample, with the limits in proportion, yet to be solved; and the sample's sites.

        Each of the clients' `groups` is in it, however small, with its own share of the weight.
        """
        space, n = self.problem.space, len(self.labels)
        groups, one_of = np.zeros(n, int) if groups is None else groups, np.zeros(len(self.centres), int)
        one_of[groups] = np.arange(n)
        heaviest = np.array([space.weights.argmax(), self._demand.argmax()])
        needed = [rng.choice(n, size, replace=False), one_of, heaviest]
        if space.shared and self.centres.ndim == 1:
            needed.append(self.centres)
        rows = np.unique(np.concatenate(needed))
        sites, weights = rows if space.shared else np.arange(len(space.eligible)), space.weights[rows]
        whole, drawn = np.bincount(groups, space.weights), np.bincount(groups[rows], weights)
        whole, drawn = whole[groups[rows]], drawn[groups[rows]]
        weights = weights * np.divide(whole * len(rows) / n, drawn, out=np.ones(len(rows)), where=drawn > 0)
        problem, centres = self._derived(rows, sites, np.arange(len(self.centres)), weights)
        return type(self)(problem, centres, run=self.run), sites

    def _derived(
        self, clients: np.ndarray, sites: np.ndarray, slots: np.ndarray, weights: np.ndarray | None = None
    ) -> tuple[Any, np.ndarray]:
        part: Any = self.problem.restrict(clients, sites, weights, len(slots))
        centres = self.centres[slots] if self.centres.ndim == 2 else np.searchsorted(sites, self.centres[slots])
        return part.with_limits(**self.limits.for_part(clients, sites, sample=weights is not None)), centres

    @property
    def _has_room(self) -> bool:
        low, high = self._window
        needed = 0.0 if self.problem.space.unreachable or self.limits.outliers else self.limits.total
        return bool((low <= high).all() and high.sum() >= needed * (1 - 1e-10))

    def _dealt(self) -> np.ndarray:
        """Labels that about keep the limits. As first choices they join every cluster to the others."""
        (low, high), n = self._window, len(self.labels)
        if self.splits:
            low, high = low[: len(self.centres)], high[: len(self.centres)]
        filled = max((self.limits.total - low.sum()) / ((high - low).sum() or 1), 0)
        ends = np.cumsum(low + (high - low) * filled)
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

    def _pack(self) -> None:
        """Keep the limits at any cost, by a few exchanges or else from nothing. Then improve within them."""
        limits, k, (low, high) = self.limits, len(self.centres), self._window
        inside, other = (self.labels >= 0) & (self.labels < k), self.copy()
        labels = self.labels.copy()
        labels[inside] = packing.exchanged(self._demand[inside], low[:k], high[:k], labels[inside])
        other._set(labels=labels)
        if other.violation and limits.packed is not None:
            slots = np.full(k + 1, k)
            slots[np.argsort(limits.window(limits.roomiest)[1], kind="stable")] = np.argsort(high[:k], kind="stable")
            other._set(labels=np.where(self.labels < 0, -1, slots[limits.packed]))
        if other.violation:
            return
        self._set(labels=other.labels)
        self.prices, self._was_whole = self.prices * 0, True
        rows, loader = self._loader(4 * BORDER, self._choose(2 * LAST_CHOICES))
        loader.state.rate[:] *= 1e7
        if loader.mend(self._expired):
            self._relabel(rows, loader)
