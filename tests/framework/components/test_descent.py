import math

import attrs
import pytest

from tests.framework.toys import At, Height, Line, Stride
from vnsframe import (
    VNS,
    BestImprovement,
    FirstImprovement,
    InputError,
    Iterations,
    Neighbourhood,
    Objective,
)


@attrs.frozen
class Priced(Neighbourhood):
    bias: float = 0.0

    def draw(self, solution, k, run):
        return solution

    def prices(self, objective):
        return isinstance(objective, Height)

    def moves(self, solution, k, run):
        return ((abs(solution + step) - abs(solution) + self.bias, step) for step in (1, -1, -2))

    def apply(self, solution, move, run):
        return solution + move


class Both(Priced):
    def neighbours(self, solution, k, run):
        return [solution + 10]


class Near(Objective):
    def evaluate(self, solution, run):
        return abs(solution - 25)


def descend(searcher, neighbourhood, objective=None, start=5):
    parts = {"neighbourhood": neighbourhood, "local_search": searcher, "objective": objective or Height()}
    return [r.value for r in VNS(initial=At(start), stop=Iterations(1), **parts).run(Line()).history]


@pytest.mark.parametrize("neighbourhood", [Stride(), Priced(), Both()])
def test_descents_take_the_first_or_the_best_step_to_a_local_optimum(neighbourhood):
    assert descend(FirstImprovement(), neighbourhood) == [5, 4, 3, 2, 1, 0]
    assert descend(BestImprovement(), neighbourhood) == [5, 3, 1, 0]
    assert descend(BestImprovement(steps=1), neighbourhood) == [5, 3]


def test_moves_are_not_trusted_under_an_objective_that_they_do_not_price():
    assert descend(BestImprovement(), Both(), Near()) == [20, 10, 0]


def test_a_neighbourhood_that_neither_prices_nor_lists_is_refused():
    with pytest.raises(InputError, match="'priced' under the objective 'near'"):
        descend(BestImprovement(), Priced(), Near())


@pytest.mark.parametrize("searcher", [FirstImprovement(), BestImprovement()])
def test_deltas_that_always_promise_a_gain_cannot_make_a_descent_cycle(searcher):
    assert descend(searcher, Priced(bias=-5))[-1] == 0


def test_the_fallback_leads_out_of_infinite_values():
    class Walled(Height):
        def evaluate(self, solution, run):
            return solution if solution > 30 else math.inf

        def fallback(self, solution, run):
            return (-solution,)

    assert descend(BestImprovement(), Both(), Walled())[-1] == 31


@pytest.mark.parametrize("searcher", [FirstImprovement(), BestImprovement()])
def test_a_descent_leaves_an_endless_neighbourhood_when_the_run_expires(searcher):
    class Endless(Stride):
        def neighbours(self, solution, k, run):
            if solution == 5:
                yield 4
            run.cancel()
            while True:
                yield solution

    assert descend(searcher, Endless())[1] == 4
