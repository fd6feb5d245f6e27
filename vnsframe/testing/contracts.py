"""Contract checks for plugin authors. Call `check_component` from a test."""

from __future__ import annotations

import itertools
import json
import math
import numbers
import random
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from vnsframe.capabilities import ListsNeighbours, OffersMoves
from vnsframe.components.destroy_repair import Destroy, Repair
from vnsframe.components.stopping import Iterations
from vnsframe.interfaces import Component, Initial, Neighbourhood, Objective, Problem
from vnsframe.run import Outcome, Run
from vnsframe.testing.checked import TOLERANCE, broken, exact_value, snapshot
from vnsframe.testing.snapshot import Snapshot
from vnsframe.vns import VNS

_SEEDS = 3
_ITERATIONS = 40
_NEIGHBOURS = 500


def check_component(
    component: Component,
    *,
    problem: Problem[Any] | None = None,
    initial: Initial[Any] | None = None,
    objective: Objective[Any] | None = None,
    neighbourhood: Neighbourhood[Any] | None = None,
) -> None:
    """Raise ComponentError, with the fault, unless the component keeps the contract of its kind.

    Give a small `problem` with an `initial` and an `objective`, other than the one under test, and for a local search
    its `neighbourhood`. Acceptance, change and stopping rules that take any problem need none of them.

    Beyond all that `--check` verifies, the component must keep no state, and draw only from the run's generator.
    """
    if isinstance(component, Destroy | Repair):
        raise TypeError(f"A {component.kind} is checked through a `DestroyRepair` that holds it. Check that.")
    if component.kind not in _EXERCISES:
        raise TypeError(f"A {component.kind} is checked through the problem that holds it. Check that problem.")
    given: dict[str, Any] = {"problem": problem, "initial": initial, "objective": objective}
    if component.kind in ("acceptance", "change", "stop") and problem is None:
        given = {"problem": _Line(), "initial": _Middle(), "objective": _Height()}
        neighbourhood = _Step()
    given |= {"neighbourhood": neighbourhood, component.kind: component}
    if missing := [name for name in ("problem", "initial", "objective") if given[name] is None]:
        raise TypeError(f"Checking the {component.kind} '{component.name}' needs {' and '.join(missing)} as well.")

    problem = given.pop("problem")
    if component.kind in ("acceptance", "change", "stop"):
        given["shake"] = given.pop("neighbourhood")
    search = VNS(**given).checked()
    subject: Any = problem if component is problem else getattr(search, component.kind)
    subject = subject[0] if isinstance(subject, tuple) else subject
    state = Snapshot(subject, "self")

    def exercise(seed: int) -> list[Any]:
        run = search.new_run(problem, seed=seed)
        return [snapshot(item, run).contents for item in _EXERCISES[component.kind](subject, search, run)]

    for seed in range(_SEEDS):
        first = exercise(seed)
        generators = _global_generators()  # Not sooner: a library that the first run imports may draw as it loads.
        second = exercise(seed)
        if _global_generators() != generators:
            raise broken(component, "drew from a global generator. Draw from `run.rng`")
        if component is not problem and (path := state.changed()):
            raise broken(component, f"changed {path}. Keep what changes in `run.memory`")
        if first != second:
            raise broken(component, "gave two results for one seed. Keep state in `run.memory`; draw from `run.rng`")


def _global_generators() -> Any:
    return random.getstate(), Snapshot(np.random.get_state(), "state").contents  # noqa: NPY002


def _start(search: Any, run: Run[Any]) -> Any:
    """Begin the run as the loop would, and return its start."""
    return VNS(initial=search.initial, stop=Iterations(0)).solve(run)


def _some_sizes(neighbourhood: Any, run: Run[Any]) -> list[int]:
    sizes = 1 if neighbourhood is None else neighbourhood.sizes(run)
    return sorted({1, min(2, sizes), sizes})


def _problem(problem: Any, search: Any, run: Run[Any]) -> list[Any]:
    problem.prepare()
    one, other = _start(search, run), search.initial.build(run)
    before = snapshot(one, run)
    try:
        described = json.dumps(problem.describe(one), default=lambda array: array.tolist())
    except (AttributeError, TypeError) as error:
        raise broken(problem, f"describes a solution with something that is not JSON data ({error})") from None
    measures = problem.measures(one)
    if not all(isinstance(name, str) and isinstance(value, numbers.Real) for name, value in measures.items()):
        raise broken(problem, f"has measures that are not numbers by name: {measures}")
    if type(problem).restore is not Problem.restore:
        was, now = exact_value(one, run), exact_value(problem.restore(json.loads(described)), run)
        if not math.isclose(was, now, rel_tol=TOLERANCE):
            raise broken(problem, f"restores a solution whose value was {was} as one whose value is {now}")
    if hasattr(problem, "distance"):
        if (distance := problem.distance(one, one)) != 0:
            raise broken(problem, f"puts a solution at a distance of {distance} from itself")
        if not 0 <= (distance := problem.distance(one, other)) <= 1:
            raise broken(problem, f"gave a distance of {distance}, but distances run from 0 to 1")
    if path := before.changed():
        raise broken(problem, f"changed its input, at {path}")
    return [described, measures]


def _initial(initial: Any, search: Any, run: Run[Any]) -> list[Any]:
    start = initial.build(run)
    run.cancel()
    return [start, initial.build(run)]


def _objective(objective: Any, search: Any, run: Run[Any]) -> list[Any]:
    start = _start(search, run)
    return [objective.evaluate(start, run), objective.exact(start, run), objective.fallback(start, run)]


def _neighbourhood(neighbourhood: Any, search: Any, run: Run[Any]) -> list[Any]:
    start, seen = _start(search, run), []
    for k in _some_sizes(neighbourhood, run):
        seen.append(neighbourhood.draw(start, k, run))
        values, deltas = [], None
        if isinstance(neighbourhood, ListsNeighbours):
            values = [
                exact_value(one, run) for one in itertools.islice(neighbourhood.neighbours(start, k, run), _NEIGHBOURS)
            ]
        if isinstance(neighbourhood, OffersMoves) and neighbourhood.prices(run.objective):
            deltas = [delta for delta, _ in itertools.islice(neighbourhood.moves(start, k, run), _NEIGHBOURS)]
        if values and deltas is not None and len(deltas) < _NEIGHBOURS:
            value = exact_value(start, run)
            least = min([0, *(run.sign * delta for delta in deltas)])
            if min(run.sign * (one - value) for one in values) < least - TOLERANCE * abs(value):
                raise broken(neighbourhood, f"offers no move to its best neighbour at size {k}")
        seen += [values, deltas, neighbourhood.table(start, k, run) if hasattr(neighbourhood, "table") else None]
    return seen


def _local_search(searcher: Any, search: Any, run: Run[Any]) -> list[Any]:
    start, neighbourhood = _start(search, run), next(iter(search.neighbourhood), None)
    found = [searcher.search(start, neighbourhood, k, run) for k in _some_sizes(neighbourhood, run)]
    run.cancel()
    return [*found, searcher.search(start, neighbourhood, 1, run)]


def _trajectory(rule: Any, search: Any, run: Run[Any]) -> list[Any]:
    limited = attrs.evolve(search, stop=(*search.stop, Iterations(_ITERATIONS)))
    return [(int(outcome), run.k, run.current.value) for outcome in limited.steps(run)]


def _change(change: Any, search: Any, run: Run[Any]) -> list[Any]:
    trajectory = _trajectory(change, search, run)
    if change.ends:
        for _ in range(10_000):
            if (k := change.next_k(Outcome.REJECTED, run)) is None:
                break
            run.k = k
        else:
            raise broken(change, "says that it ends a search, but went on through 10,000 failures")
    return trajectory


def _stop(rule: Any, search: Any, run: Run[Any]) -> list[Any]:
    trajectory = _trajectory(rule, search, run)
    return trajectory if run.deadline == math.inf else []  # A rule that reads the clock need not repeat itself.


_EXERCISES: dict[str, Callable[[Any, Any, Run[Any]], list[Any]]] = {
    "problem": _problem,
    "initial": _initial,
    "objective": _objective,
    "neighbourhood": _neighbourhood,
    "local_search": _local_search,
    "acceptance": _trajectory,
    "change": _change,
    "stop": _stop,
}


class _Line(Problem[float]):
    """Stands in for a problem when the component under test takes any."""

    def distance(self, a: float, b: float) -> float:
        return min(abs(a - b), 1.0)


class _Middle(Initial[float]):
    def build(self, run: Run[float]) -> float:
        return 100.0


class _Height(Objective[float]):
    def evaluate(self, solution: float, run: Run[float]) -> float:
        return solution


class _Step(Neighbourhood[float]):
    def draw(self, solution: float, k: int, run: Run[float]) -> float:
        return solution + k * run.rng.normal(0.5)

    def sizes(self, run: Run[float]) -> int:
        return 3
