"""The opening of a search, on solutions that are their own values."""

import attrs
import pytest

from vnsframe import (
    VNS,
    Always,
    ComponentError,
    Iterations,
    LocalSearch,
    Neighbourhood,
    Objective,
    Outcome,
    Problem,
    StagedSearch,
)


class Value(Objective):
    def evaluate(self, solution, run):
        return solution


class Up(Neighbourhood):
    def draw(self, solution, k, run):
        return solution + 10


class Down(LocalSearch):
    def search(self, solution, neighbourhood, k, run):
        return solution - 1


@attrs.frozen
class Script(StagedSearch):
    values: tuple = ()

    def stages(self, solution, neighbourhood, k, run):
        yield from self.values


def trajectory(iterations, *opening):
    search = VNS(opening=opening, shake=Up(), local_search=Down(), objective=Value(), stop=Iterations(iterations))
    run = search.new_run(Problem())
    return [(outcome, run.current.value) for outcome in search.steps(run, 100)], run


def test_each_stage_is_an_iteration_and_the_first_descent_follows_the_best():
    steps, run = trajectory(5, Script((90, 95)), Script(), Down())
    best, rejected = Outcome.BEST, Outcome.REJECTED
    assert steps == [(best, 90), (rejected, 90), (best, 89), (rejected, 88), (rejected, 88)]
    assert [(record.iteration, record.value) for record in run.history] == [(0, 100), (1, 90), (3, 89), (3, 88)]
    assert (run.tallies["script", 1].tries, run.tallies["script", 1].successes) == (2, 1)


@pytest.mark.parametrize(("iterations", "value"), [(0, 100), (1, 89), (2, 79)])
def test_a_limit_cuts_the_opening_short_but_not_the_first_descent(iterations, value):
    _, run = trajectory(iterations, Script((90, 80, 70)))
    assert (run.iteration, run.best.value) == (iterations, value)


def test_as_a_local_search_it_gives_its_best_stage_or_its_start():
    for values, best in [((90, 80, 95), 80), ((120,), 100), ((), 100)]:
        search = VNS(local_search=Script(values), acceptance=Always(), objective=Value(), stop=Iterations(1))
        run = search.new_run(Problem())
        search.solve(run, 100)
        assert run.current.value == best


def test_check_names_a_stage_that_is_no_solution():
    with pytest.raises(ComponentError, match="'script' returned None"):
        VNS(opening=Script((None,)), objective=Value(), stop=Iterations(1)).run(Problem(), start=1, check=True)
