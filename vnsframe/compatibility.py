"""Refusing, before any work, a search whose parts cannot work together."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import attrs

from vnsframe.components.stopping import Seconds
from vnsframe.errors import InputError
from vnsframe.interfaces import Component, LocalSearch, Neighbourhood, Objective
from vnsframe.registry.fields import parts, provides, works_on
from vnsframe.slots import Slots

if TYPE_CHECKING:
    from vnsframe.registry.registry import Registry

Offered = tuple[Neighbourhood[Any], ...] | None
"""The neighbourhoods that a local search will be handed; None where only its holder knows."""


def check_search(
    search: Slots[Any], problem: Any, *, registry: Registry | None = None, open_ended: bool = False
) -> None:
    """Raise InputError unless the search can run on the problem, and will end (if it is not open-ended).

    The registry only supplies the alternatives that a refusal lists.
    """
    if search.objective is None:
        raise InputError("The search needs an `objective`.")
    _Check(problem, registry, search if open_ended else None).visit(search, (), search.objective, timed=False)


@attrs.frozen
class _Check:
    problem: Any
    registry: Registry | None
    open_ended: Slots[Any] | None

    def visit(self, component: Component, offered: Offered, objective: Objective[Any], timed: bool) -> None:
        """Check a component and all that it holds. It is `timed` if a search above it sets a deadline."""
        self.check_problem(component)
        held = list(parts(component))
        if not held and component.kind != LocalSearch.kind:
            return
        objective = next((part for part in held if isinstance(part, Objective)), objective)
        if isinstance(component, Slots):
            timed = timed or any(isinstance(rule, Seconds) for rule in component.stop)
            self.check_loop(component, timed)
            offered = component.neighbourhood or offered
        elif isinstance(component, LocalSearch):
            self.check_pair(component, offered, objective)
            offered = tuple(part for part in held if isinstance(part, Neighbourhood)) or offered or None
        else:
            offered = None
        for part in held:
            self.visit(part, offered, objective, timed)

    def check_problem(self, component: Component) -> None:
        wanted = component.problem_type
        if wanted is not None and not (
            works_on(type(component), type(self.problem)) or isinstance(self.problem, wanted)
        ):
            names = ", ".join(sorted({cls.name for cls in self.usable(component.kind)})) or "none"
            raise InputError(
                f"The {component.kind} '{component.name}' does not work on the problem '{self.problem.name}': "
                f"it needs {wanted.__name__}. Those that do: {names}."
            )
        component.check(self.problem)

    def check_loop(self, search: Slots[Any], timed: bool) -> None:
        if search.shake and len(search.neighbourhood) > 1:
            raise InputError(
                "With a `shake`, k indexes the shake, so `neighbourhood` cannot be a list. To descend through several "
                "neighbourhoods, list them in a nested search: `local_search: {type: vns, neighbourhood: [...], ...}`."
            )
        if search.neighbourhood and not (
            search.shake or search.local_search or search.opening or search is self.open_ended
        ):
            raise InputError("Nothing explores the `neighbourhood`. Add a `local_search`, or make it the `shake`.")
        if not (search.stop or search.change.ends or timed or search is self.open_ended):
            raise InputError(
                "A search would never end. Give it a rule such as `stop: {iterations: 100}`, "
                "or `change: {type: sequential, at_last: stop}`."
            )

    def check_pair(self, searcher: LocalSearch[Any], offered: Offered, objective: Objective[Any]) -> None:
        if searcher.needs is None or offered is None:
            return
        for neighbourhood in offered:
            if not (provides(type(neighbourhood), searcher.needs) or isinstance(neighbourhood, searcher.needs)):
                pairs = self.pairs()
                raise InputError(f"The local_search '{searcher.name}' cannot explore '{neighbourhood.name}'. {pairs}")
            searcher.check_neighbourhood(neighbourhood, objective)
        if not offered:
            raise InputError(f"The local_search '{searcher.name}' needs a `neighbourhood`. {self.pairs()}")

    def pairs(self) -> str:
        """Which searchers go with which neighbourhoods on this problem."""
        searchers: dict[str, list[str]] = {}
        neighbourhoods = self.usable("neighbourhood")
        for cls in self.usable("local_search"):
            needs = getattr(cls, "needs", None)
            if needs and (names := sorted(one.name for one in neighbourhoods if provides(one, needs))):
                searchers.setdefault(", ".join(names), []).append(cls.name)
        listed = "; ".join(f"{', '.join(sorted(names))} with {explored}" for explored, names in searchers.items())
        return f"Pairs that work: {listed}." if listed else "No registered pair works on this problem."

    def usable(self, kind: str) -> list[type[Component]]:
        from vnsframe.registry.registry import Registry

        return (self.registry or Registry.load()).of_kind(kind, type(self.problem))
