"""Solutions. Nothing changes one: `edit` gives a draft, and the draft's `freeze` gives another solution."""

from __future__ import annotations

import functools
import math
import warnings
import weakref
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from vnsframe import Gap, Run
from vnsframe_cluster.engine.layout import read_only
from vnsframe_cluster.engine.state import State
from vnsframe_cluster.model.assignment import Assignment
from vnsframe_cluster.model.limits import LimitsError
from vnsframe_cluster.model.transform import Transform

if TYPE_CHECKING:
    from vnsframe_cluster.model.clustering import Clustering

LEAST_WORK_TO_CONFIRM = 4096
"""If measuring a client against every centre takes this many steps, the caches' labels are confirmed instead..."""
LEAST_CLIENTS_TO_CONFIRM = 20_000
"""...as long as the metric is slow, or there are this many clients to repay a call for each cluster."""
MOST_CLIENTS_CACHED = 2**22
"""A solution's caches take 16 bytes for each client."""


@attrs.frozen(eq=False, slots=False, repr=False)
class Solution:
    """K centres, with every client at its nearest or, under limits, where its `assignment` puts it.

    `labels`, `distances` and `cost` are exact, and made on demand.
    """

    problem: Clustering
    centres: np.ndarray = attrs.field(converter=read_only)
    """Site numbers, or rows of coordinates."""
    _states: dict[Transform, State] = attrs.field(factory=dict)
    _kept: Assignment | None = None

    def edit(self, run: Run[Solution] | None = None) -> Any:
        """A `Draft` that begins as this solution. It prices the run's objective if it can, and heeds its deadline."""
        return self.problem._draft(self, self.problem.descended(run.objective if run else None), run)

    def swap(self, slot: int, site: int) -> Solution:
        """A new solution with the centre in this slot moved to the site, which for free centres is a row."""
        draft = self.problem._draft(self, next(iter(self._states), self.problem.transform), None)
        draft.swap(slot, site)
        return draft.freeze()

    def best_swaps(self, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each site, the slot that it best takes over, and the change in cost."""
        return self.edit().best_swaps(sites)

    @property
    def centre_values(self) -> Any:
        """The centres as the metric takes them."""
        return self.problem.centre_values(self.centres)

    @property
    def labels(self) -> np.ndarray:
        """Each client's position in `centres`, or -1 for one that is empty, out of reach or an outlier."""
        return (self._within_limits if self.problem.limits else self._assignment)[0]

    @property
    def distances(self) -> np.ndarray:
        """From each client to its centre; for an outlier, to the nearest. NaN if it is empty."""
        return (self._within_limits if self.problem.limits else self._assignment)[1]

    @functools.cached_property
    def cost(self) -> float:
        """What the problem minimises, over the clients that have a centre."""
        return self.total(self.problem.transform.power)

    def total(self, power: int) -> float:
        """The weighted sum of this power of the distances."""
        costs = self.distances**power if power != 1 else self.distances.copy()
        costs[self.labels < 0] = 0.0
        return float(np.sum(np.multiply(costs, self.problem.space.weights, out=costs)))

    @property
    def unreached(self) -> np.ndarray:
        """The clients that no centre reaches."""
        return np.flatnonzero(np.isinf(self.distances))

    @property
    def outliers(self) -> np.ndarray:
        """The clients that the limits let it leave out."""
        return np.flatnonzero((self.labels < 0) & np.isfinite(self.distances))

    @property
    def loads(self) -> np.ndarray:
        """Each cluster's demand, or its number of clients."""
        demand = self.problem.limits.demand if self.problem.limits else None
        return np.bincount(self.labels + 1, demand, len(self.centres) + 1)[1:]

    @property
    def violation(self) -> float:
        """The load by which the limits are broken."""
        return self._allotted.violation if self.problem.limits else 0.0

    def require_feasible(self) -> None:
        """Raise `LimitsError` if it breaks its limits."""
        if self.violation:
            cause = ""
            if self.problem.space.unreachable:
                cause = " Some clients may reach too few sites, and balance counts all that any candidate reaches."
            raise LimitsError(
                f"The search found no way to keep the limits: its best attempt breaks them by a load of "
                f"{self.violation:,.6g}.{cause} Loosen the limits, or change the number of {self.problem.nouns[1]}s."
            )

    @functools.cached_property
    def _allotted(self) -> Assignment:
        return self._kept or Assignment(self.problem, self.centres).solve()

    @functools.cached_property
    def _within_limits(self) -> tuple[np.ndarray, np.ndarray]:
        slots, distances = self._allotted.labels.astype(np.intp), self.problem.as_distances(self._allotted.costs)
        labels, space = np.where(slots < len(self.centres), slots, -1), self.problem.space
        # No search cares where a row without weight goes, so it may have stayed behind when its centre moved.
        if not self.problem.limits.on_loads and len(idle := np.flatnonzero((labels >= 0) & (space.weights == 0))):
            distances = distances.copy()
            labels[idle], distances[idle] = self.problem.assign(space.clients[idle], self.centre_values)
        return read_only(labels), read_only(distances)

    def warn_of_duplicates(self) -> None:
        """Warn if there are fewer distinct points than clusters."""
        problem, k, free = self.problem, len(self.centres), self.centres.ndim == 2
        if problem.limits or not problem.space.shared or not (free or self.cost == 0):
            return
        distinct = np.count_nonzero(np.bincount(self.labels + 1, problem.space.weights)[1:])
        # The mean of equal rows may differ from them by rounding.
        rounding = 1e-13 * float(np.square(self.centres).sum(axis=1).max()) if free and distinct < k else 0.0
        if distinct < k and self.cost <= rounding * problem.space.weights.sum():
            warnings.warn(f"The data has only {distinct} distinct points, fewer than the {k} clusters.", stacklevel=2)

    @functools.cached_property
    def _proofs(self) -> dict[Transform, Gap]:
        """The sums under which it has been proved optimal."""
        return {}

    def _state(self, transform: Transform, run: Run[Solution] | None) -> State:
        try:
            return self._states[transform]
        except KeyError:
            self._make_room()
            state = self.problem._state(self.centres, transform, run.threads if run else 1)
        return self._states.setdefault(transform, state)

    def _make_room(self) -> None:
        """Of very many rows, only the latest two solutions keep their caches. Another makes them again if it must."""
        space = self.problem.space
        if space.is_streamed and len(space.weights) > MOST_CLIENTS_CACHED:
            space._cached.append(weakref.ref(self))
            while len(space._cached) > 2:
                if older := space._cached.popleft()():
                    older._states.clear()

    @functools.cached_property
    def _assignment(self) -> tuple[np.ndarray, np.ndarray]:
        problem, space, k = self.problem, self.problem.space, len(self.centres)
        state = self._states.get(problem.transform)
        repaid = space.speed != "compiled" or len(space.weights) >= LEAST_CLIENTS_TO_CONFIRM
        if state and space.is_streamed:
            labels, distances = self._confirmed_by_rows(state)
        elif state and repaid and not space.is_matrix and k * space.effort >= LEAST_WORK_TO_CONFIRM:
            labels, distances = self._confirmed(state)
        else:
            labels, distances = problem.assign(space.clients, self.centre_values)
        return read_only(labels), read_only(distances)

    def _confirmed(self, state: State) -> tuple[np.ndarray, np.ndarray]:
        """Only a client whose two nearest centres are within rounding of each other is measured against them all."""
        layout, cover, values, k = state.layout, state.cover, self.centre_values, len(self.centres)
        labels = layout.by_row(np.where(layout.in_doubt(cover.nearest, cover.second), k, cover.label)).astype(np.intp)
        distances = np.full(len(labels), math.nan)
        groups = np.split(np.argsort(labels), np.cumsum(np.bincount(labels, minlength=k + 1))[:-1])
        for slot, rows in enumerate(groups):
            if len(rows):
                offered, first = (values, 0) if slot == k else (values[slot : slot + 1], slot)
                found, distances[rows] = self.problem.assign(self.problem.space.clients[rows], offered)
                labels[rows] = np.where(found < 0, -1, found + first)
        return labels, distances

    def _confirmed_by_rows(self, state: State) -> tuple[np.ndarray, np.ndarray]:
        """The same in one pass over the rows, on the threads that made the state."""
        problem, space, values = self.problem, self.problem.space, self.centre_values
        layout: Any = state.layout
        metric: Any = space.metric
        found, nearest, second = (
            tiled.ravel() for tiled in (state.cover.label, state.cover.nearest, state.cover.second)
        )
        labels, distances = np.empty(layout.n_clients, np.intp), np.empty(layout.n_clients)

        def confirm(start: int, squares: np.ndarray) -> None:
            some = slice(start, start + len(squares))
            costs = (squares if metric.norm == "sqeuclidean" else np.sqrt(squares)) * metric.factor
            labels[some], distances[some] = found[some], problem.as_distances(costs)
            # A row without weight may be empty, and a sparse one on its centre has lost all its digits.
            doubtful = layout.in_doubt(nearest[some], second[some]) | (space.weights[some] == 0)
            if len(rows := start + np.flatnonzero(doubtful | layout.is_sparse & (nearest[some] < 1e-5))):
                labels[rows], distances[rows] = problem.assign(space.clients[rows], values)

        layout.own_squares(found, metric.coordinates(values), confirm, state.threads)
        return labels, distances

    def __reduce__(self) -> tuple[Any, ...]:
        return Solution, (self.problem, self.centres, {}, self._kept)

    def __repr__(self) -> str:
        return f"Solution({len(self.centres)} centres, cost {self.cost:.6g})"
