"""The costs that an assignment under limits needs, under any metric: each client's few best, and its own."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from vnsframe_cluster.engine.compiler.lanes import WIDTH
from vnsframe_cluster.engine.kernels import choices, exact
from vnsframe_cluster.engine.kernels.tiles import groups
from vnsframe_cluster.engine.layout import BLOCK
from vnsframe_cluster.model.metric import NORMS

if TYPE_CHECKING:
    from vnsframe_cluster.model.clustering import Clustering

ROWS_IN_A_BLOCK = 2**13
"""A thread takes so many rows at a time. Fewer share better, and spend longer in Python."""

Mapper = Callable[..., Iterable[Any]]


class Choices(NamedTuple):
    """[client, choice]: a few slots, or -1; and the weighted costs there."""

    near: np.ndarray
    costs: np.ndarray


def blocks(n_rows: int, per_row: int) -> list[slice]:
    """Of equal length, and fixed by the data."""
    count = math.ceil(n_rows / max(1, min(ROWS_IN_A_BLOCK, BLOCK // per_row)))
    step = math.ceil(n_rows / count) if count else 1
    return [slice(start, start + step) for start in range(0, n_rows, step)]


def members(labels: np.ndarray, k: int) -> list[np.ndarray]:
    """The clients of each of the first K slots."""
    order = np.argsort(labels.astype(np.int16) if k < 2**15 - 1 else labels, kind="stable")
    ends = np.cumsum(np.bincount(labels + 1, minlength=k + 1)).tolist()
    return [order[ends[slot] : ends[slot + 1]] for slot in range(k)]


def choose(
    problem: Clustering, centres: np.ndarray, prices: np.ndarray, clients: choices.Choosers, width: int, mapper: Mapper
) -> None:
    """Fill the first so many of the clients' choices: each one's own slot, and then the best at these prices."""
    space, k = problem.space, len(centres)
    padded = np.full(groups(k) * WIDTH, np.inf)
    padded[:k] = prices[:k]
    metric: Any = space.metric
    columns = _columns(problem, centres)

    def fill(rows: slice) -> None:
        some = choices.Choosers(*(array[rows] for array in clients)), width, padded, np.zeros((5, len(padded)))
        if columns is None:
            choices.choose_by_costs(*some, np.require(_costs(problem, centres, rows), float, ["C", "W"]))
        else:
            choices.choose_by_norm(*some, space._points(rows), columns, k, NORMS[metric.norm], float(metric.factor))

    list(mapper(fill, blocks(len(space.weights), max(k, space.effort if space.speed == "compiled" else 1))))


def own_costs(problem: Clustering, centres: np.ndarray, labels: np.ndarray, mapper: Mapper) -> np.ndarray:
    """The exact cost at each client's slot or, if it has none of the K, at the nearest."""
    space, k, found = problem.space, len(centres), np.empty(len(labels))
    metric: Any = space.metric
    if (columns := _columns(problem, centres)) is None:
        for slot, rows in enumerate(members(labels, k)):
            for some in blocks(len(rows), space.effort):
                found[rows[some]] = _costs(problem, centres[slot : slot + 1], rows[some])[:, 0]
    else:
        slots = np.where(labels < k, labels, -1)

        def fill(rows: slice) -> None:
            choices.own_costs(
                space._points(rows), columns, NORMS[metric.norm], slots[rows], np.empty(WIDTH), found[rows]
            )

        list(mapper(fill, blocks(len(labels), 1)))
        found[slots < 0] = 0.0
        found *= metric.factor
    if len(others := np.flatnonzero((labels < 0) | (labels == k))):
        found[others] = metric.nearest(space.clients[others], problem.centre_values(centres))[1]
    return found


def _columns(problem: Clustering, centres: np.ndarray) -> np.ndarray | None:
    """The centres as the kernels take them, if those compute the costs."""
    space: Any = problem.space
    if space.has_coordinates:
        return exact.as_columns(space.metric.coordinates(problem.centre_values(centres)))
    return None


def _costs(problem: Clustering, centres: np.ndarray, rows: Any) -> np.ndarray:
    space = problem.space
    if centres.ndim == 1 and not isinstance(rows, slice):
        return space.costs(centres, rows)
    if centres.ndim == 1 and rows.stop - rows.start >= len(space.weights):
        return space.costs(centres)
    return space.metric.pairwise(space.clients[rows], problem.centre_values(centres))
