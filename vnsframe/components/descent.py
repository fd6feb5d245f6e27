"""Descents for any problem that has an objective and a neighbourhood."""

import itertools
import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any, TypeVar

import attrs
from attrs.validators import ge, optional

from vnsframe.capabilities import ListsNeighbours, OffersMoves
from vnsframe.errors import InputError
from vnsframe.interfaces import LocalSearch, Objective, S
from vnsframe.registry.fields import provides
from vnsframe.run import Run

T = TypeVar("T")


@attrs.frozen
class _Descent(LocalSearch[S]):
    """Steps to a better neighbour until there is none. Deltas only rank moves: the objective confirms each step."""

    needs = (OffersMoves, ListsNeighbours)

    steps: int | None = attrs.field(default=None, validator=optional(ge(1)))
    """The most steps to take. By default it goes on to a local optimum."""

    def check_neighbourhood(self, neighbourhood: Any, objective: Objective[S]) -> None:
        if not (_has(neighbourhood, ListsNeighbours) or neighbourhood.prices(objective)):
            raise InputError(
                f"The local_search '{self.name}' cannot explore '{neighbourhood.name}' under the objective "
                f"'{objective.name}': the neighbourhood neither prices that objective nor lists its neighbours."
            )

    def search(self, solution: S, neighbourhood: Any, k: int, run: Run[S]) -> S:
        priced = _has(neighbourhood, OffersMoves) and neighbourhood.prices(run.objective)
        current = run.score(solution)
        for _ in itertools.islice(_until_expired(itertools.count(), run), self.steps):
            # No delta can rank the neighbours of a solution whose value is infinite.
            if priced and (math.isfinite(current.value) or not _has(neighbourhood, ListsNeighbours)):
                moves = _until_expired(neighbourhood.moves(current.solution, k, run), run)
                ranked = self.rank((pair for pair in moves if pair[0] < 0), itemgetter(0))
                scored = (run.score(neighbourhood.apply(current.solution, move, run)) for _, move in ranked)
            else:
                neighbours = _until_expired(neighbourhood.neighbours(current.solution, k, run), run)
                scored = self.rank(map(run.score, neighbours))
            if (better := next((one for one in scored if one < current), None)) is None:
                break
            current = better
            run.report(current)
        return current.solution

    @abstractmethod
    def rank(self, options: Iterator[Any], key: Any = None) -> Any:
        """The options that are worth a try, in order."""


@attrs.frozen
class FirstImprovement(_Descent[S]):
    """Step to the first neighbour that is better, until none is. It works under any objective."""

    def rank(self, options: Iterator[Any], key: Any = None) -> Any:
        return options


@attrs.frozen
class BestImprovement(_Descent[S]):
    """Step to the best neighbour, until none is better. It works under any objective."""

    def rank(self, options: Iterator[Any], key: Any = None) -> Any:
        best = min(options, key=key, default=None)
        return () if best is None else (best,)


def _has(neighbourhood: object, protocol: type) -> bool:
    """`isinstance`, which takes many microseconds for a protocol, answered from a cache."""
    cls: type = type(neighbourhood)
    return provides(cls, protocol)


def _until_expired(items: Iterable[T], run: Run[Any]) -> Iterator[T]:
    return itertools.takewhile(lambda _: not run.expired, items)
