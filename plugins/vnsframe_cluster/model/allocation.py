"""The draft of a solution under limits."""

from __future__ import annotations

import math
from typing import Self

import numpy as np

from vnsframe import InputError, Run
from vnsframe_cluster.engine.kernels import trials
from vnsframe_cluster.engine.loadings import NO_SITES, SLACK, Loader
from vnsframe_cluster.model import recentring
from vnsframe_cluster.model.assignment import BORDER, FIRST_CHOICES, Assignment
from vnsframe_cluster.model.priced import CHOICES
from vnsframe_cluster.model.solutions import Solution

NEARBY = 6
"""Among how many of a client's nearest sites a trial opens one."""
TRIAL_CHOICES = 5
"""How many of its nearest centres a client may go to in a trial."""


class Allocation(Assignment):
    """A solution under limits that may be changed. It serves one thread."""

    @classmethod
    def of(cls, solution: Solution, run: Run[Solution] | None = None) -> Self:
        if not solution.problem.limits:
            raise InputError("An allocation needs a problem with limits.")
        allocation = cls.__new__(cls)
        vars(allocation).update(vars(solution._allotted.copy(run)))
        return allocation

    def freeze(self) -> Solution:
        """The solution as it stands. The draft can go on from there."""
        return Solution(self.problem, self.centres, kept=self.copy())

    @property
    def charges(self) -> float:
        """The opening costs of its sites, if the problem has any."""
        costs = getattr(self.problem, "opening_costs", None)
        return 0.0 if costs is None else float(costs[self.centres].sum())

    def part(self, slots: np.ndarray, clients: np.ndarray, sites: np.ndarray) -> Self:
        """Some clusters on their own, with their clients and some sites. All three are in rising order."""
        problem, centres = self._derived(clients, sites, slots)
        return type(self)(problem, centres, np.searchsorted(slots, self.labels[clients]), self.prices[slots])

    def recentre(self, rng: np.random.Generator, stride: float = 1.0) -> bool:
        """Move each centre to suit its clients, and say whether any moved. A mean goes `stride` times the way."""
        if self.centred.all():
            return False
        if self.centres.ndim == 2:
            centres, centred = recentring.means(self, stride), np.full(len(self.centres), stride == 1)
        else:
            centres, centred = recentring.medoids(self, rng)
        if moved := not np.array_equal(centres, self.centres):
            self._set(centres=centres)
        self.centred = centred
        return moved

    def swap(self, slot: int, site: int) -> None:
        """Move the centre in this slot to the site, which for free centres is a row. Its clients stay with it."""
        if not self.problem.n_fixed <= slot < len(self.centres):
            raise InputError(f"There is no movable centre {slot}.")
        centres = self.centres.copy()
        centres[slot] = self.problem.as_centres([site])[-1]
        self._set(centres=self.problem.solution(centres).centres)
        self.centred = self.centred & (np.arange(len(centres)) != slot)
        if self.problem.space.unreachable or self.violation:
            self.solve()

    def jump(self, local: float, rng: np.random.Generator) -> None:
        """Move a centre to a client that is drawn by its cost with the price.

        With the odds `local` it is that client's own centre or the next. Otherwise it is one that is little missed.
        """
        near, costs = self._choices or self._choose(CHOICES)
        k, first, space = len(self.centres), self.problem.n_fixed, self.problem.space
        priced, is_own, served = self._priced(near, costs), near == self.labels[:, None], self.labels >= 0
        own, second = (np.minimum.reduce(list(np.where(which, priced, np.inf).T)) for which in (is_own, ~is_own))
        odds = np.where(np.isfinite(own), np.maximum(own - self._demand * self.prices[:k].min(), 0.0), 0.0)
        if self.unreached and rng.random() < 0.5:
            odds = space.weights * ~served
        ends = np.cumsum(odds if odds.any() else space.weights)
        client = min(int(np.searchsorted(ends, rng.random() * ends[-1], side="right")), len(ends) - 1)
        slot = near[client, rng.integers(min(2, k))]
        if first == k or (site := self._site_for(client, rng)) is None:
            return
        if rng.random() >= local or not first <= slot < k:
            with np.errstate(invalid="ignore"):
                losses = np.bincount(self.labels + 1, second - own + self._demand * self.prices[self.labels], k + 1)[1:]
            rivals = first + rng.permutation(k - first)[: math.ceil((k - first) ** rng.random())]
            slot = rivals[losses[rivals].argmin()]
        # Under a least load it must take its share at once. Otherwise it begins as cheap as any, and fills.
        full = 0 <= self.labels[client] < k and self.limits.least
        price = self.prices[self.labels[client]] if full else self.prices[:k].min()
        self.prices = np.where(np.arange(len(self.prices)) == slot, price, self.prices)
        self.swap(int(slot), site)

    def make_room(self) -> None:
        """While the limits are broken, move more and more of the smallest centres to the largest sites."""
        limits, first, count = self.limits, self.problem.n_fixed, 1
        while self.violation and limits.capacity is not None:
            centres, wanted = self.centres.copy(), limits.roomiest[~np.isin(limits.roomiest, self.centres)]
            if not len(wanted):
                return
            slots = first + np.flatnonzero(~np.isin(centres[first:], limits.roomiest))
            slots = slots[np.argsort(limits.capacity[centres[slots]], kind="stable")][:count]
            centres[slots], count = wanted[: len(slots)], 2 * count
            self._set(centres=centres)
            self.centred, self.prices = np.zeros_like(self.centred), np.zeros_like(self.prices)
            self.solve()

    def anneal(self, count: int, work: float, heat: float, rng: np.random.Generator, sites: bool) -> None:
        """So many trials, cooling from `heat` times a client's mean cost. With `sites`, they move the centres too."""
        scale = (self.cost + self.charges) / max(self.limits.n_rows, 1)
        if self.violation or self._expired() or scale <= 0 or not (self.labels >= 0).any():
            return
        if not sites:
            rows, loader = self._loader(BORDER, self._choose(FIRST_CHOICES))
            loader.anneal(NO_SITES, count, work, heat * scale, rng, self._expired)
        else:
            rows, loader, table, names = self._site_loader(scale)
            loader.anneal(table, count, work, heat, rng, self._expired)
            self._set(centres=names[loader.state.centres[: len(self.centres)]])
        self._relabel(rows, loader)

    def _site_loader(self, scale: float) -> tuple[np.ndarray, Loader, trials.Sites, np.ndarray]:
        """Every cost, in units of `scale`. The outliers' slot stands on one more site, which costs nothing."""
        space, limits, k, spare = self.problem.space, self.limits, len(self.centres), bool(self.limits.outliers)
        rows, names = np.flatnonzero(self.labels >= 0), np.union1d(np.flatnonzero(limits.usable), self.centres)
        table = np.zeros((len(rows), len(names) + spare), np.float32)
        table[:, : len(names)] = space.costs(names, rows) * (self._weights[rows, None] / scale)
        centres = np.append(np.searchsorted(names, self.centres), [len(names)] * spare).astype(np.int32)
        count, opening = min(NEARBY, len(names)), getattr(self.problem, "opening_costs", None)
        nearby = np.argpartition(table[:, : len(names)], count - 1, axis=1)[:, :count]
        nearby = np.take_along_axis(nearby, np.argsort(np.take_along_axis(table, nearby, 1), axis=1), 1)
        charge = np.zeros(len(names)) if opening is None else opening[names] / scale
        sites = trials.Sites(
            table,
            np.ascontiguousarray(table.T),
            nearby.astype(np.int32),
            np.append(limits.window(names)[1] * (1 + SLACK), [0.0] * spare),
            np.append(charge, [np.inf] * spare).astype(np.float32),
            np.arange(self.problem.n_fixed, k),
            np.empty(table.shape[1], np.float32),
        )
        near = np.argsort(table[:, centres], axis=1, kind="stable")[:, : TRIAL_CHOICES + spare]
        loader = Loader(
            near,
            np.take_along_axis(table[:, centres], near, 1),
            self.labels[rows],
            table[np.arange(len(rows)), centres[self.labels[rows]]],
            self._demand[rows],
            window=self._window,
            base=np.zeros(len(centres)),
            prices=np.zeros(len(centres)),
            spare=k if spare else -1,
            scale=1.0,
            centres=centres,
        )
        return rows, loader, sites, names

    def _site_for(self, client: int, rng: np.random.Generator) -> int | None:
        """The client's own site, or else a closed one that is cheap for it."""
        usable = self.limits.usable
        if self.problem.space.shared and usable[client] and (self.centres.ndim == 2 or client not in self.centres):
            return client
        if self.centres.ndim == 2 or not len(sites := np.setdiff1d(np.flatnonzero(usable), self.centres, True)):
            return None
        ranked = np.argsort(self.problem.space.costs(sites, np.array([client]))[0], kind="stable")
        return int(sites[ranked[(rng.geometric(0.4) - 1) % len(sites)]])
