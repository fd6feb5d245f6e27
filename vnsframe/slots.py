"""The slots of a search: which components it holds. The loop over them is in `vns`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import attrs

from vnsframe.components.acceptance import Better
from vnsframe.components.change import Sequential
from vnsframe.interfaces import Acceptance, Change, Component, Initial, LocalSearch, Neighbourhood, Objective, S, Stop
from vnsframe.registry.fields import parts


def as_tuple(value: Any) -> tuple[Any, ...]:
    """None, one value or several."""
    if value is None:
        return ()
    return tuple(value) if isinstance(value, list | tuple) else (value,)


@attrs.frozen(kw_only=True)
class Slots(LocalSearch[S]):
    """What a search is assembled from."""

    initial: Initial[S] | None = None
    """Builds the start, unless one is given."""
    opening: tuple[LocalSearch[S], ...] = attrs.field(default=(), converter=as_tuple)
    """Local searches that are run once each, in turn, from the start. Each of their stages is an iteration."""
    shake: tuple[Neighbourhood[S], ...] = attrs.field(default=(), converter=as_tuple)
    """Where each iteration jumps. k runs through the sizes of each neighbourhood in turn."""
    neighbourhood: tuple[Neighbourhood[S], ...] = attrs.field(default=(), converter=as_tuple)
    """What the local search explores. k indexes it when there is no shake. Nested, the default is the parent's."""
    local_search: LocalSearch[S] | None = None
    """Improves the shaken solution. It may be another search."""
    objective: Objective[S] | None = None
    """What to minimise or maximise. Nested, the default is the parent's."""
    acceptance: Acceptance[S] = attrs.field(factory=Better)
    """Whether a candidate replaces the current solution."""
    change: Change = attrs.field()
    """Which k comes next. The default is sequential: at the last size a shake wraps, and a search without one stays."""
    stop: tuple[Stop, ...] = attrs.field(default=(), converter=as_tuple)
    """The first rule that is met ends the search."""

    @change.default
    def _sequential(self) -> Change:
        return Sequential("wrap" if self.shake else "stay")

    def explored(self, problem: Any) -> tuple[Neighbourhood[S], ...]:
        """The neighbourhoods, unless its searchers ignore them all on this problem."""
        searchers = [*self.opening, *as_tuple(self.local_search)]
        used = any(searcher.explores(one, problem) for searcher in searchers for one in self.neighbourhood)
        return self.neighbourhood if used or not searchers else ()


def in_use(component: Component, problem: Any, objective: Objective[Any]) -> Iterator[tuple[Component, Objective[Any]]]:
    """The component and its parts at any depth that act on this problem, each with the objective that it serves."""
    held = list(parts(component))
    if isinstance(component, Slots) and component.neighbourhood and not component.explored(problem):
        held = list(parts(attrs.evolve(component, neighbourhood=())))
    objective = next((part for part in held if isinstance(part, Objective)), objective)
    yield component, objective
    for part in held:
        yield from in_use(part, problem, objective)
