"""Descents for any problem that has an objective and a neighbourhood."""

import heapq
import itertools
import math
import sys
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any, TypeVar

import attrs
from attrs.validators import ge, le, optional

from vnsframe.capabilities import ListsNeighbours, MoveTable, OffersMoves, TabulatesMoves
from vnsframe.errors import InputError
from vnsframe.interfaces import LocalSearch, Objective, S
from vnsframe.registry.fields import provides
from vnsframe.run import Run, Scored

T = TypeVar("T")

ROUNDING = 1e-12
"""A delta that is this small a share of the value may be a rounding error."""


class Stepping(LocalSearch[S]):
    """A search that goes from neighbour to neighbour."""

    needs = (OffersMoves, ListsNeighbours)

    def check_neighbourhood(self, neighbourhood: Any, objective: Objective[S]) -> None:
        if not (has(neighbourhood, ListsNeighbours) or neighbourhood.prices(objective)):
            raise InputError(
                f"The local_search '{self.name}' cannot explore '{neighbourhood.name}' under the objective "
                f"'{objective.name}': the neighbourhood neither prices that objective nor lists its neighbours."
            )


@attrs.frozen
class _Descent(Stepping[S]):
    """Steps to a better neighbour until there is none. Deltas only rank moves: the objective confirms each step."""

    steps: int | None = attrs.field(default=None, validator=optional([ge(1), le(sys.maxsize)]))
    """The most steps to take. By default it goes on to a local optimum."""

    def search(self, solution: S, neighbourhood: Any, k: int, run: Run[S]) -> S:
        priced = has(neighbourhood, OffersMoves) and neighbourhood.prices(run.objective)
        tabulated = has(neighbourhood, TabulatesMoves) and neighbourhood.tabulates(run)
        current = run.score(solution)
        for _ in itertools.islice(until_expired(itertools.count(), run), self.steps):
            candidates = self._candidates(current, neighbourhood, k, run, priced, tabulated)
            if (better := next((one for one in candidates if one < current), None)) is None:
                break
            current = better
            run.report(current)
        return current.solution

    def _candidates(
        self, current: Scored[S], neighbourhood: Any, k: int, run: Run[S], priced: bool, tabulated: bool
    ) -> Iterable[Scored[S]]:
        """The neighbours that are worth a try, in order, by the quickest means that can rank them."""
        solution, finite = current.solution, math.isfinite(current.cost)
        moves: Iterable[Any]
        if tabulated and finite:
            table = neighbourhood.table(solution, k, run)
            moves = [self.pick(table, current, run)] if len(table.deltas) else []
        elif priced and ((finite and not current.violation) or not has(neighbourhood, ListsNeighbours)):
            moves = self._from_pairs(neighbourhood.moves(solution, k, run), current, run)
        else:  # No delta can rank the neighbours of a solution that is infeasible, or whose value is infinite.
            return self.rank(map(run.score, until_expired(neighbourhood.neighbours(solution, k, run), run)))
        return (run.score(neighbourhood.apply(solution, move, run)) for move in moves)

    def _from_pairs(self, pairs: Iterable[tuple[float, Any]], current: Scored[S], run: Run[S]) -> Iterator[Any]:
        costed = ((run.sign * delta, move) for delta, move in until_expired(pairs, run))
        hopeful = (pair for pair in costed if pair[0] < 0 or current.violation)
        return (move for _, move in until_expired(self.rank(hopeful, itemgetter(0), run.constrained), run))

    @abstractmethod
    def rank(self, options: Iterator[Any], key: Any = None, may_fail: bool = False) -> Any:
        """The options that are worth a try, in order. If the first `may_fail`, the others must follow it."""

    @abstractmethod
    def pick(self, table: MoveTable, current: Scored[S], run: Run[S]) -> Any:
        """A move that the table shows to be an improvement, if there is one."""


@attrs.frozen
class FirstImprovement(_Descent[S]):
    """Step to the first neighbour that is better, until none is. It works under any objective."""

    def rank(self, options: Iterator[Any], key: Any = None, may_fail: bool = False) -> Any:
        return options

    def pick(self, table: MoveTable, current: Scored[S], run: Run[S]) -> Any:
        better = table.improving(run.sign * table.deltas < -ROUNDING * abs(current.cost), current).nonzero()[0]
        return table.moves[:, better[run.rng.integers(len(better))]] if len(better) else table.best(run.sign)


@attrs.frozen
class BestImprovement(_Descent[S]):
    """Step to the best neighbour, until none is better. It works under any objective."""

    def rank(self, options: Iterator[Any], key: Any = None, may_fail: bool = False) -> Any:
        return sorted(options, key=key) if may_fail else heapq.nsmallest(1, options, key)

    def pick(self, table: MoveTable, current: Scored[S], run: Run[S]) -> Any:
        return table.best(run.sign)


def has(neighbourhood: object, protocol: type) -> bool:
    """`isinstance`, which takes many microseconds for a protocol, answered from a cache."""
    cls: type = type(neighbourhood)
    return provides(cls, protocol)


def until_expired(items: Iterable[T], run: Run[Any]) -> Iterator[T]:
    return itertools.takewhile(lambda _: not run.expired, items)
