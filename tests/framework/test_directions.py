"""Maximising, and feasibility."""

import math

import attrs
import numpy as np
import pytest

from tests.framework.components.test_acceptance import RULES
from tests.framework.toys import At, Height, Jitter, Line, Script, Stride
from vnsframe import (
    VNS,
    Always,
    BestImprovement,
    ComponentError,
    Destroy,
    DestroyRepair,
    Iterations,
    Objective,
    Repair,
    Tabu,
    Target,
)
from vnsframe.plots import convergence_figure


class Depth(Objective):
    maximise = True

    def evaluate(self, solution, run):
        return -abs(solution)


class Floored(Line):
    def violation(self, solution):
        return 50 - solution


def scripted(values, **parts):
    return VNS(
        **{"initial": At(), "shake": Script(values), "objective": Height(), "stop": Iterations(len(values))} | parts
    )


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_maximising_mirrors_minimising(rule):
    def run(objective, target):
        stop, seen = [Iterations(200), Target(target)], []
        search = VNS(initial=At(), shake=Jitter(), objective=objective, acceptance=rule, stop=stop)
        watch = [lambda outcome, run: seen.append((outcome, run.current.solution, run.stalled(0.1)))]
        return search.run(Line(), seed=0, callbacks=watch), seen

    (low, low_steps), (high, high_steps) = run(Height(), 75), run(Depth(), -75)
    assert high_steps == low_steps and high.iterations < 200
    assert (high.objective, high.initial_objective) == (-low.objective, -100)
    assert [record.value for record in high.history] == [-record.value for record in low.history]
    assert len(convergence_figure(high).axes) == len(convergence_figure(low).axes)


@pytest.mark.parametrize("rule", [*RULES, Always()], ids=str)
def test_a_feasible_solution_beats_any_other_and_alone_meets_a_target(rule):
    search = scripted((10, 90, 20, 60, 0), initial=At(5), acceptance=rule, stop=[Iterations(5), Target(55)])
    result = search.run(Floored(), seed=0)
    assert (result.solution, result.feasible, result.iterations) == (60, True, 5)
    assert [record.value for record in result.history] == [math.inf, math.inf, 90, 60]


def test_without_a_feasible_solution_the_nearest_is_the_result_and_says_so():
    result = scripted((10, 30, 20), initial=At(5)).run(Floored())
    assert (result.objective, result.feasible, result.violation) == (30, False, 20)


class Growing(Objective):
    def evaluate(self, solution, run):
        return solution + run.iteration**2 * max(50 - solution, 0) / 10


def test_a_penalty_that_grows_cannot_hide_the_best_feasible_solution():
    assert scripted((10, 60, 70, 55, 10), objective=Growing()).run(Floored()).solution == 55


def test_an_objective_that_changes_is_noticed():
    search = scripted((10, 60, 70, 55, 10), objective=Growing())
    with pytest.warns(UserWarning, match="now gives it"):
        search.run(Line())
    with pytest.raises(ComponentError, match="must not change during a run"):
        search.run(Line(), check=True)


def test_tabu_search_climbs_out_of_a_dip_in_any_neighbourhood():
    class Dip(Objective):
        def evaluate(self, solution, run):
            return {0: -1, 9: -5}.get(solution, 0 if solution > 0 else 9)

    search = VNS(initial=At(0), neighbourhood=Stride(), objective=Dip(), stop=Iterations(1))
    found = [
        attrs.evolve(search, local_search=one).run(Line()).solution for one in (BestImprovement(), Tabu(patience=20))
    ]
    assert found == [0, 9]


def test_destroy_and_repair_learns_which_operators_pay():
    class Forget(Destroy):
        def destroy(self, solution, share, run):
            return solution

    @attrs.frozen
    class Step(Repair):
        length: float

        def repair(self, ruin, run):
            return ruin + self.length

    shake = DestroyRepair(Forget(), [Step(1), Step(-0.01)])
    tallies = VNS(initial=At(), shake=shake, objective=Height(), stop=Iterations(1000)).run(Line(), seed=0).tallies
    harmful, helpful = tallies["repair: step", 1], tallies["repair: step", 2]
    assert (harmful.successes, helpful.successes, harmful.tries + helpful.tries) == (0, helpful.tries, 1000)
    assert harmful.tries < 150


@pytest.mark.parametrize("number", [lambda n: 2**60 + n, np.uint8])
def test_whole_values_are_compared_exactly(number):
    class Count(Depth):
        def evaluate(self, solution, run):
            return number(solution)

    assert scripted((1, 3, 2), initial=At(0), objective=Count()).run(Line()).solution == 3
