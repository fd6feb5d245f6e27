import random
import threading
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np
import pytest

from tests.framework.toys import At, Halve, Height, Jitter, Line, RandomOnLine, Stride
from vnsframe import (
    VNS,
    Acceptance,
    Annealing,
    BestImprovement,
    Change,
    ComponentError,
    Cyclic,
    DestroyRepair,
    FirstImprovement,
    Initial,
    Iterations,
    LocalSearch,
    MultiStart,
    Neighbourhood,
    Objective,
    Pipe,
    Problem,
    Registry,
    Scored,
    Seconds,
    Sequential,
    Stagnation,
    Stop,
    Tabu,
    Target,
)
from vnsframe.testing import check_component


class Arrays(NamedTuple):
    values: np.ndarray


@attrs.frozen(eq=False)
class Vectors(Problem):
    data: np.ndarray = attrs.field(factory=lambda: np.ones(3))
    cache: dict = attrs.field(factory=dict, init=False)
    scratch: threading.local = attrs.field(factory=threading.local, init=False)

    def describe(self, solution):
        return solution.arrays.values


@attrs.frozen(eq=False)
class Vector:
    problem: Vectors
    arrays: Arrays
    total: float

    @cached_property
    def largest(self):
        return self.arrays.values.max()


def vector(values, run, error=0.0):
    run.problem.cache[len(run.problem.cache)] = run.problem.scratch.last = values
    return Vector(run.problem, Arrays(values), values.sum() + error)


class Ones(Initial):
    def build(self, run):
        return vector(np.ones(3), run)


@attrs.frozen
class Total(Objective):
    def evaluate(self, solution, run):
        return solution.total

    def exact(self, solution, run):
        return solution.arrays.values.sum()


@attrs.frozen
class Shrink(Neighbourhood):
    def draw(self, solution, k, run):
        return self.apply(solution, run.rng.integers(3), run)

    def prices(self, objective):
        return objective == Total()

    def moves(self, solution, k, run):
        return ((-value / 2, index) for index, value in enumerate(solution.arrays.values) if solution.largest > 0.1)

    def apply(self, solution, move, run):
        return vector(solution.arrays.values * np.where(np.arange(3) == move, 0.5, 1), run)


def faulty(base, method, body):
    return type("Faulty", (base,), {method: body})()


def overwrite(solution):
    solution.arrays.values[0] += 1
    return solution


def report_falsely(self, solution, neighbourhood, k, run):
    run.report(Scored(solution, -1.0))
    return solution


def spoil_data(self, solution, neighbourhood, k, run):
    run.problem.data[0] += 1
    return solution


SOUND = {"initial": Ones(), "objective": Total(), "neighbourhood": Shrink()}
FAULTS = [
    (faulty(LocalSearch, "search", lambda self, s, n, k, run: overwrite(s)), r"at solution\.arrays\.values"),
    (faulty(LocalSearch, "search", lambda self, s, n, k, run: vector(np.ones(3), run, -0.01)), "values at 2.99"),
    (faulty(LocalSearch, "search", lambda self, s, n, k, run: None), "returned None"),
    (faulty(LocalSearch, "search", report_falsely), "reported the value -1"),
    (faulty(LocalSearch, "search", spoil_data), r"at problem\.data"),
    (faulty(Shrink, "draw", lambda self, s, k, run: overwrite(s)), "changed its input"),
    (faulty(Shrink, "moves", lambda self, s, k, run: [(-9.0, 0)]), "priced the move 0 at -9"),
    (faulty(Shrink, "apply", lambda self, s, move, run: overwrite(s)), "changed its input"),
    (faulty(Shrink, "sizes", lambda self, run: 0), "has 0 sizes"),
    (faulty(Ones, "build", lambda self, run: vector(np.ones(3), run, 1)), "values at 4"),
    (faulty(Objective, "evaluate", lambda self, s, run: overwrite(s).total), "changed its input"),
    (faulty(Objective, "evaluate", lambda self, s, run: "3"), "not a number"),
    (faulty(Acceptance, "accept", lambda self, a, b, run: setattr(b, "value", 0) or True), r"current\.value"),
    (faulty(Acceptance, "accept", lambda self, a, b, run: None), "not True or False"),
    (faulty(Change, "next_k", lambda self, outcome, run: 0), "chose k = 0"),
    (faulty(Stop, "progress", lambda self, run: float("nan")), "progress of nan"),
]


@pytest.mark.parametrize(("component", "fault"), FAULTS, ids=[fault for _, fault in FAULTS])
def test_a_checked_run_names_the_component_at_fault_however_deep(component, fault):
    parts = SOUND | {component.kind: component}
    inner = VNS(
        shake=parts["neighbourhood"], local_search=parts.pop("local_search", BestImprovement()), stop=Iterations(2)
    )
    inner = attrs.evolve(inner, **{kind: parts.pop(kind) for kind in ("acceptance", "change", "stop") if kind in parts})
    if component.kind == "objective":
        inner = attrs.evolve(inner, local_search=None)
    with pytest.raises(ComponentError, match=f"The {component.kind} 'faulty' .*{fault}"):
        VNS(local_search=inner, stop=Iterations(2), **parts).run(Vectors(), check=True)


@pytest.mark.parametrize(("component", "fault"), FAULTS, ids=[fault for _, fault in FAULTS])
def test_a_broken_component_fails_its_contract(component, fault):
    with pytest.raises(ComponentError, match=f"The {component.kind} 'faulty' .*{fault}"):
        check_component(component, problem=Vectors(), **SOUND)


def test_checking_allows_caches_and_leaves_the_run_as_it_is():
    search = VNS(shake=Shrink(), local_search=BestImprovement(2), acceptance=Annealing(), stop=Iterations(9), **SOUND)
    plain, checked = (search.run(Vectors(), seed=2, check=check) for check in (False, True))
    assert [record[1:] for record in plain.history] == [record[1:] for record in checked.history]
    assert plain.tallies.keys() == checked.tallies.keys()


class Counting(Jitter):
    calls = 0

    def draw(self, solution, k, run):
        Counting.calls += 1
        return solution + Counting.calls


class Remembering(Acceptance):
    def __init__(self):
        self.seen = []

    def accept(self, candidate, current, run):
        self.seen.append(candidate.value)
        return True


class Forgetful(Stride):
    def prices(self, objective):
        return True

    def moves(self, solution, k, run):
        return [(-1.0, -1)]

    def apply(self, solution, move, run):
        return solution + move


class Endless(Cyclic):
    ends = True

    def next_k(self, outcome, run):
        return 1


ON_LINE = {"problem": Line(), "initial": RandomOnLine(), "objective": Height(), "neighbourhood": Stride()}


@pytest.mark.parametrize(
    ("component", "fault"),
    [
        (faulty(Initial, "build", lambda self, run: random.random()), "global generator"),
        (faulty(Initial, "build", lambda self, run: np.random.rand()), "global generator"),  # noqa: NPY002
        (faulty(Initial, "build", lambda self, run: None if run.expired else 1.0), "returned None"),
        (Counting(), "two results for one seed"),
        (Remembering(), r"changed self\.seen"),
        (Forgetful(), "no move to its best neighbour"),
        (Endless(), "says that it ends"),
        (faulty(Line, "describe", lambda self, s: object()), "not JSON data"),
        (faulty(Line, "measures", lambda self, s: {"a": "b"}), "not numbers"),
        (faulty(Line, "distance", lambda self, a, b: 1.0), "from itself"),
        (faulty(Line, "distance", lambda self, a, b: 7.0 * (a != b)), "from 0 to 1"),
    ],
)
def test_the_contract_goes_beyond_a_checked_run(component, fault):
    with pytest.raises(ComponentError, match=fault):
        check_component(component, **ON_LINE)


def test_every_component_of_the_framework_keeps_its_contract(installed):
    descent = VNS(local_search=FirstImprovement(), change=Sequential("stop"))
    ready = [descent, MultiStart(descent), Iterations(9), Seconds(9), Stagnation(9), Target(99), Pipe("stop")]
    ready.append(Tabu(patience=3))
    made = {DestroyRepair, *map(type, ready)}  # That one is checked with the operators of a problem.
    for component in [*ready, *(cls() for cls in Registry.load().components if cls not in made)]:
        assert (
            check_component(component, **{} if component.kind in ("acceptance", "change", "stop") else ON_LINE) is None
        )


@pytest.mark.parametrize("component", [Vectors(), *SOUND.values()], ids=lambda component: component.name)
def test_components_with_caches_keep_their_contract(component):
    assert check_component(component, problem=Vectors(), **SOUND) is None


def test_a_contract_check_says_what_it_lacks():
    with pytest.raises(TypeError, match="needs problem and objective"):
        check_component(Halve(), initial=At())


def test_a_searcher_that_returns_something_other_than_a_solution_is_named():
    class Wrapping(LocalSearch):
        def search(self, solution, neighbourhood, k, run):
            return [solution]

    search = VNS(initial=At(), local_search=Wrapping(), objective=Height(), stop=Iterations(1))
    with pytest.raises(ComponentError, match="'wrapping' returned a value of type list, not float"):
        search.run(Line(), check=True)


def test_a_cost_of_zero_may_differ_from_the_exact_one_by_rounding():
    class Rounded(Height):
        def exact(self, solution, run):
            return abs(solution) + 1e-31

    search = VNS(initial=At(0.0), objective=Rounded(), stop=Iterations(1))
    assert search.run(Line(), check=True).objective == 1e-31
