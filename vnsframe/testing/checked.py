"""`--check`: copies of components that verify each call, and name the component that broke its contract.

A copy is of a subclass of the component's own class, so it keeps every protocol and passes every `isinstance`.
"""

from __future__ import annotations

import contextlib
import copy
import functools
import math
import numbers
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np

from vnsframe.capabilities import MoveTable
from vnsframe.errors import ComponentError
from vnsframe.interfaces import Component, Objective
from vnsframe.registry.fields import parameters
from vnsframe.run import Outcome, Run, Scored
from vnsframe.slots import Slots
from vnsframe.testing.snapshot import Snapshot, attributes

C = TypeVar("C", bound=Component)

TOLERANCE = 1e-5
"""How far a reported cost may be from the exact one, relative to it."""
NEGLIGIBLE = 1e-20
"""A difference that always passes, since a cost that should be 0 may be made of rounding errors alone."""


def checked(component: C, copies: dict[int, Any] | None = None) -> C:
    """A checking copy of the component and of all that it holds."""
    copies = {} if copies is None else copies  # One component in two places must still share its memory.
    if id(component) in copies:
        return copies[id(component)]

    def convert(value: Any) -> Any:
        if isinstance(value, tuple | list) and value and all(isinstance(item, Component) for item in value):
            return type(value)(map(convert, value))
        return checked(value, copies) if isinstance(value, Component) else value

    cls = _original_class(component)
    twin = _recast(component, cls if isinstance(component, Slots) else _checking_class(cls))
    for field in parameters(cls).values():
        object.__setattr__(twin, field.name, convert(getattr(component, field.name)))
    return copies.setdefault(id(component), twin)


def broken(component: Component, fault: str) -> ComponentError:
    """The error that blames this component."""
    return ComponentError(f"The {component.kind} '{component.name}' {fault}.")


def snapshot(solution: Any, run: Run[Any]) -> Snapshot:
    """A solution's state, apart from what belongs to its problem, whose caches may change."""
    return Snapshot(solution, "solution", attributes(run.problem).values())


def exact_value(solution: Any, run: Run[Any]) -> float:
    """The solution's exact value, computed without further checks."""
    return _unchecked(run.objective).exact(solution, run)


def _original_class(component: Any) -> Any:
    return vars(type(component)).get("_checks", type(component))


def _recast(component: Any, cls: type) -> Any:
    twin = copy.copy(component)
    object.__setattr__(twin, "__class__", cls)
    return twin


def _unchecked(component: Any) -> Any:
    return _recast(component, _original_class(component)) if "_checks" in vars(type(component)) else component


@functools.cache
def _checking_class(cls: Any) -> type:
    members = {
        name: _wrap(getattr(cls, name), check)
        for name, check in _CHECKS.get(cls.kind, {}).items()
        if hasattr(cls, name)
    }
    members |= {"__slots__": (), "__module__": cls.__module__, "name": cls.name, "_checks": cls}
    if cls.__eq__ is not object.__eq__:
        members |= {"__eq__": lambda self, other: _unchecked(self) == _unchecked(other), "__hash__": cls.__hash__}
    return type(cls)(cls.__name__, (cls,), members)


def _wrap(method: Any, check: Any) -> Any:
    """A method that hands the original, already bound, to its check."""
    return functools.wraps(method)(lambda self, *args, **kwargs: check(self, method.__get__(self), *args, **kwargs))


@contextlib.contextmanager
def _unchanged(component: Component, *snapshots: Snapshot) -> Iterator[None]:
    yield
    _compare(component, *snapshots)


def _compare(component: Component, *snapshots: Snapshot) -> None:
    for before in snapshots:
        if path := before.changed():
            raise broken(component, f"changed its input, at {path}. It must work on a copy")


def _data(run: Run[Any]) -> list[Snapshot]:
    """The state of the arrays and lists that the problem was given."""
    cls: type = type(run.problem)
    given = {name: getattr(run.problem, field.name) for name, field in parameters(cls).items()}
    return [Snapshot(data, f"problem.{name}") for name, data in given.items() if isinstance(data, np.ndarray | list)]


def _agree(reported: float, exact: float, scale: float = 0.0) -> bool:
    return math.isclose(reported, exact, rel_tol=TOLERANCE, abs_tol=TOLERANCE * scale + NEGLIGIBLE)


def _product(component: Component, solution: Any, run: Run[Any]) -> Any:
    """A solution that the component made, once the cost that it carries is seen to be true."""
    if solution is None:
        raise broken(component, "returned None, not a solution")
    objective = _unchecked(run.objective)
    if run.history and not isinstance(solution, usual := type(run.best.solution)):
        try:
            objective.evaluate(solution, run)
        except Exception as error:
            raise broken(
                component, f"returned a value of type {type(solution).__name__}, not {usual.__name__}"
            ) from error
    if type(objective).exact is not Objective.exact:
        value, exact = objective.evaluate(solution, run), objective.exact(solution, run)
        if not (_agree(value, exact) or math.isnan(value)):
            fault = (
                f"returned a solution that the objective '{objective.name}' values at {value}, but exactly at {exact}"
            )
            raise broken(component, fault)
    return solution


def _build(self: Any, build: Any, run: Run[Any]) -> Any:
    with _unchanged(self, *_data(run)):
        solution = build(run)
    return _product(self, solution, run)


def _evaluate(self: Any, evaluate: Any, solution: Any, run: Run[Any]) -> float:
    with _unchanged(self, snapshot(solution, run)):
        value = evaluate(solution, run)
    if not isinstance(value, numbers.Real) or math.isnan(value):
        raise broken(self, f"returned {value!r}, not a number")
    if type(self).exact is not Objective.exact:
        exact = _unchecked(self).exact(solution, run)
        if not _agree(float(value), exact):
            raise broken(self, f"gave {value} for a solution whose exact value is {exact}")
    _check_steady(self, evaluate, solution, float(value), run)
    return value  # type: ignore[return-value]


def _check_steady(self: Any, evaluate: Any, solution: Any, value: float, run: Run[Any]) -> None:
    """The first and the latest solution that it valued must still have their values."""
    earlier: list[tuple[Any, Snapshot, float]] = run.cache(self, list)
    for old, state, was in earlier:
        if not state.changed() and not _agree(now := evaluate(old, run), was):
            raise broken(
                self,
                f"gave a solution the value {was}, and later {now}. A value must not change during a run: "
                "leave penalties to the problem's `violation`",
            )
    earlier[1:] = [(solution, snapshot(solution, run), value)]


def _sizes(self: Any, sizes: Any, run: Run[Any]) -> int:
    if not isinstance(count := sizes(run), numbers.Integral) or count < 1:
        raise broken(self, f"has {count!r} sizes, but needs a whole number from 1")
    return int(count)


def _draw(self: Any, draw: Any, solution: Any, k: int, run: Run[Any]) -> Any:
    with _unchanged(self, snapshot(solution, run), *_data(run)):
        drawn = draw(solution, k, run)
    return _product(self, drawn, run)


def _apply(self: Any, apply: Any, solution: Any, move: Any, run: Run[Any]) -> Any:
    with _unchanged(self, snapshot(solution, run)):
        neighbour = apply(solution, move, run)
    return _product(self, neighbour, run)


def _watched(self: Any, generate: Any, solution: Any, k: int, run: Run[Any]) -> Iterator[Any]:
    """What the method generates. Its consumer may stop at any item, so the input is checked at each."""
    before = snapshot(solution, run)
    for item in generate(solution, k, run):
        _compare(self, before)
        yield item
    _compare(self, before)


def _neighbours(self: Any, neighbours: Any, solution: Any, k: int, run: Run[Any]) -> Iterator[Any]:
    return (_product(self, neighbour, run) for neighbour in _watched(self, neighbours, solution, k, run))


def _moves(self: Any, moves: Any, solution: Any, k: int, run: Run[Any]) -> Iterator[tuple[float, Any]]:
    before = exact_value(solution, run) if self.prices(run.objective) else math.inf
    for delta, move in _watched(self, moves, solution, k, run):
        if math.isfinite(before):
            _check_delta(self, move, delta, before, exact_value(self.apply(solution, move, run), run))
        yield delta, move


def _table(self: Any, table: Any, solution: Any, k: int, run: Run[Any]) -> MoveTable:
    with _unchanged(self, snapshot(solution, run), *_data(run)):
        found = table(solution, k, run)
    before, plain = exact_value(solution, run), _unchecked(self)
    for n, move in enumerate(found.moves.T.tolist() if math.isfinite(before) else ()):
        neighbour = plain.apply(solution, found.moves[:, n], run)
        _check_delta(self, move, found.deltas[n], before, exact_value(neighbour, run))
        if found.violations is not None:
            said, real = found.violations[n], max(run.problem.violation(neighbour), 0)
            if not _agree(said, real, 1e-4):
                raise broken(self, f"gave the move {move!r} a violation of {said}, but it leads to one of {real}")
    return found


def _check_delta(self: Any, move: Any, delta: float, before: float, after: float) -> None:
    if not _agree(before + delta, after, abs(before)):
        raise broken(self, f"priced the move {move!r} at {delta}, but it changes the value by {after - before}")


def _destroy(self: Any, destroy: Any, solution: Any, share: float, run: Run[Any]) -> Any:
    with _unchanged(self, snapshot(solution, run), *_data(run)):
        return destroy(solution, share, run)


def _repair(self: Any, repair: Any, ruin: Any, run: Run[Any]) -> Any:
    """It may change its ruin, unless that shares something with the current solution."""
    with _unchanged(self, *([snapshot(run.current.solution, run)] if run.history else []), *_data(run)):
        repaired = repair(ruin, run)
    return _product(self, repaired, run)


def _search(self: Any, search: Any, solution: Any, neighbourhood: Any, k: int, run: Run[Any]) -> Any:
    records = len(run.history)
    with _unchanged(self, snapshot(solution, run), *_data(run)):
        found = search(solution, neighbourhood, k, run)
    _product(self, found, run)
    if len(run.history) > records and not _agree(run.best.value, exact := exact_value(run.best.solution, run)):
        raise broken(self, f"reported the value {run.best.value} for a solution whose exact value is {exact}")
    return found


def _stages(self: Any, stages: Any, solution: Any, neighbourhood: Any, k: int, run: Run[Any]) -> Iterator[Any]:
    found = _watched(self, lambda *_: stages(solution, neighbourhood, k, run), solution, k, run)
    return (_product(self, stage, run) for stage in found)


def _accept(self: Any, accept: Any, candidate: Scored[Any], current: Scored[Any], run: Run[Any]) -> bool:
    shared = attributes(run.problem).values()
    with _unchanged(self, Snapshot(candidate, "candidate", shared), Snapshot(current, "current", shared)):
        verdict = accept(candidate, current, run)
    if not isinstance(verdict, bool | np.bool_):
        raise broken(self, f"returned {verdict!r}, not True or False")
    return bool(verdict)


def _next_k(self: Any, next_k: Any, outcome: Outcome, run: Run[Any]) -> int | None:
    k = next_k(outcome, run)
    if k is not None and not (isinstance(k, numbers.Integral) and 1 <= int(k) <= run.sizes):
        raise broken(self, f"chose k = {k!r}, but k runs from 1 to {run.sizes}")
    return k  # type: ignore[return-value]


def _progress(self: Any, progress: Any, run: Run[Any]) -> float:
    done = progress(run)
    if not (isinstance(done, numbers.Real | np.bool_) and float(done) >= 0):
        raise broken(self, f"reported a progress of {done!r}, but it must be a number from 0")
    return float(done)


_CHECKS: dict[str, dict[str, Any]] = {
    "initial": {"build": _build},
    "objective": {"evaluate": _evaluate},
    "neighbourhood": {
        "sizes": _sizes,
        "draw": _draw,
        "neighbours": _neighbours,
        "moves": _moves,
        "apply": _apply,
        "table": _table,
    },
    "destroy": {"destroy": _destroy},
    "repair": {"repair": _repair},
    "local_search": {"search": _search, "stages": _stages},
    "acceptance": {"accept": _accept},
    "change": {"next_k": _next_k},
    "stop": {"progress": _progress},
}
