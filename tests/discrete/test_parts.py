import json

import attrs
import numpy as np
import pytest

from tests.discrete.small import CLASSES, EXAMPLES, FILES, NAMES, instance, optimum, qap_numbers
from vnsframe import (
    VNS,
    Annealing,
    BestImprovement,
    ComponentError,
    DestroyRepair,
    FirstImprovement,
    InputError,
    Iterations,
    Objective,
    Tabu,
    Target,
)
from vnsframe.testing import check_component
from vnsframe_discrete import AtRandom, Bits, Empty, Flip, Greedy, Random, Scattered, Stretch, Swap

SCHEMES = {
    "tabu": lambda moves: {"shake": moves(6), "neighbourhood": moves(), "local_search": Tabu(patience=15)},
    "basic": lambda moves: {"shake": moves(6), "neighbourhood": moves(), "local_search": FirstImprovement()},
    "annealing": lambda moves: {"shake": moves(3), "acceptance": Annealing(end=0.05)},
    "ruins": lambda moves: {
        "shake": DestroyRepair([Scattered(), Stretch()], [AtRandom(), Greedy(moves())], most=0.9),
        "acceptance": Annealing(),
    },
}
BUDGETS = {"tabu": 30, "basic": 50, "annealing": 3000, "ruins": 300}


def search_for(objective, iterations=1, **parts):
    return VNS(initial=Random(), objective=objective, stop=Iterations(iterations), **parts)


def with_deltas(objective, name, way):
    """The objective with no deltas, or with those of one move at a time."""

    def delta(self, solution, *arguments):
        *move, run = arguments
        return self.evaluate(run.cache(self, list)[0].apply(solution, move, run), run) - self.evaluate(solution, run)

    members = {"evaluate": type(objective).evaluate, "maximise": objective.maximise}
    return type("Plain", (Objective,), members | ({f"{name}_delta": delta} if way == "singly" else {}))()


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("name", NAMES)
def test_every_scheme_finds_the_optimum_of_a_small_problem(name, scheme):
    problem, objective, moves = instance(name, seed=1, n=6 if name in NAMES[:3] else 10)
    search = search_for(objective, BUDGETS[scheme], **SCHEMES[scheme](moves))
    result = search.run(problem, seed=0)
    assert result.feasible
    assert result.objective == pytest.approx(optimum(problem, objective, search.new_run(problem)))


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("n", [1, 2, 5])
@pytest.mark.parametrize("name", NAMES)
def test_every_scheme_passes_its_checks_down_to_one_item(name, n, scheme):
    problem, objective, moves = instance(name, seed=n, n=n + 2 * (name == "subset"))
    search = search_for(objective, 2, **SCHEMES[scheme](moves))
    assert search.run(problem, seed=0, check=True).objective == search.run(problem, seed=0).objective


@pytest.mark.parametrize("name", NAMES)
def test_the_parts_keep_their_contracts(name):
    problem, objective, moves = instance(name, seed=0, n=5)
    for component in (problem, Random(), moves(3), Tabu(patience=2)):
        check_component(component, problem=problem, initial=Random(), objective=objective, neighbourhood=moves())


@pytest.mark.parametrize("name", NAMES)
def test_the_moves_are_distinct_can_be_undone_and_are_all_that_a_shake_draws(name):
    problem, objective, moves = instance(name, seed=0, n=5)
    moves, run = moves(), search_for(objective).new_run(problem, seed=0)
    start = Random().build(run)
    listed = [tuple(one) for one in moves.neighbours(start, 1, run)]
    assert len(listed) == len(set(listed)) and tuple(start) not in listed
    assert {tuple(moves.draw(start, 1, run)) for _ in range(300)} == set(listed)
    for move in moves.every(start, run).T:
        assert moves.apply(moves.apply(start, move, run), moves.inverse(move), run).tolist() == start.tolist()


@pytest.mark.parametrize("searcher", [FirstImprovement(), BestImprovement()], ids=str)
@pytest.mark.parametrize("way", ["together", "singly", "not at all"])
@pytest.mark.parametrize("name", ["swap", "cut", "knapsack"])
def test_a_descent_ends_at_a_feasible_local_optimum_however_its_moves_are_priced(name, way, searcher):
    for seed in range(4):
        problem, objective, moves = instance(name, seed, n=12)
        objective = objective if way == "together" else with_deltas(objective, moves.name, way)
        run = search_for(objective).new_run(problem, seed=seed)
        run.cache(objective, list).append(moves())
        found = run.score(searcher.search(Random().build(run), moves(), 1, run))
        assert not found.violation
        assert not any(run.score(one) < found for one in moves().neighbours(found.solution, 1, run))


def test_tabu_search_takes_the_same_steps_with_deltas_and_without():
    problem, objective, moves = instance("knapsack", seed=0, n=25)
    parts = {"neighbourhood": moves(), "local_search": Tabu(patience=40)}
    fast, slow = (search_for(one, **parts).run(problem, seed=3) for one in (objective, with_deltas(objective, "", "")))
    assert [record.value for record in fast.history] == [record.value for record in slow.history]


@attrs.frozen
class Twins(Bits):
    """The bits must be equal, so no single flip is feasible."""

    size: int = 4

    def violation(self, bits):
        return min(bits.sum(), (~bits).sum())


class Ones(Objective):
    maximise = True

    def evaluate(self, bits, run):
        return bits.sum()


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"neighbourhood": Flip(), "local_search": BestImprovement()}, 0),
        ({"neighbourhood": Flip(), "local_search": Tabu(patience=30)}, 4),
        ({"shake": Flip(), "acceptance": Annealing(), "iterations": 2000}, 4),
    ],
)
def test_only_a_search_with_a_penalty_passes_through_infeasible_solutions(parts, expected):
    result = attrs.evolve(search_for(Ones(), **parts), initial=Empty()).run(Twins(), seed=0)
    assert (result.objective, result.feasible) == (expected, True)


@pytest.mark.parametrize(
    ("deltas", "message"),
    [(lambda self, x, i, run: i * 0 - 1.0, "priced the move"), (lambda self, x, i, run: 1.0, "one number for each")],
)
def test_wrong_deltas_are_named(deltas, message):
    objective = type("Wrong", (Ones,), {"flip_deltas": deltas})()
    with pytest.raises(ComponentError, match=message):
        search_for(objective, neighbourhood=Flip(), local_search=Tabu()).run(Twins(), seed=0, check=True)


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (type("Sizeless", (Bits,), {})(), "needs a `size`"),
        (Twins(2.5), "not a whole number"),
        (type("Misplaced", (Twins,), {"flip_deltas": None})(), "belongs to the objective"),
    ],
)
def test_a_mistake_in_a_problem_is_named(problem, message):
    with pytest.raises(InputError, match=message):
        search_for(Ones(), shake=Flip()).run(problem)


def test_a_file_that_ends_early_is_refused():
    with pytest.raises(InputError, match="ends after 4 numbers, but 5 are needed"):
        search_for(CLASSES["FlowCost"](), shake=Swap()).run(CLASSES["QAP"]([2, 1, 1, 1]))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_an_example_is_short(file):
    assert len(file.read_text(encoding="utf-8").splitlines()) < 30


def test_an_example_runs_on_a_bundled_recipe_and_its_result_starts_another_run(vnsframe, tmp_path):
    np.savetxt("nine.dat", qap_numbers(np.random.default_rng(0), 9), "%d", newline="\r\n")
    line = f"run permutation-tabu --plugin {EXAMPLES}/qap.py --set objective=flow_cost --set problem=qap"
    first = vnsframe.json(f"{line} --set problem.data=nine.dat --set stop.iterations=1 --out first")
    second = vnsframe.json(f"{line} --set problem.data=nine.dat --set stop.iterations=0 --start first")
    assert second["initial_objective"] == first["objective"] and second["solution"] == first["solution"]
    (tmp_path / "first/result.json").write_text(json.dumps(first | {"solution": [0] * 9}))
    assert "not an order of the numbers 0 to 8" in vnsframe.error(f"{line} --set problem.data=nine.dat --start first")


def test_a_short_tabu_search_ends_feasible_where_a_descent_would():
    problem, objective, moves = instance("knapsack", seed=0, n=40)
    search = search_for(objective, neighbourhood=moves(), local_search=Tabu(patience=1))
    assert all(search.run(problem, seed=seed).feasible for seed in range(20))


def test_tabu_search_ends_at_the_target():
    problem, objective, moves = instance("swap", seed=0)
    search = search_for(objective, neighbourhood=moves(), local_search=Tabu(patience=10**9))
    best = optimum(problem, objective, search.new_run(problem))
    assert attrs.evolve(search, stop=Target(best)).run(problem, seed=0).objective == best


@pytest.mark.parametrize(("name", "start"), [("swap", [3, 3, 3, 1, 1, 0]), ("subset", [1] * 6), ("cut", [0, 1])])
def test_a_start_that_is_no_solution_is_refused(name, start):
    problem, objective, moves = instance(name, seed=0)
    with pytest.raises(InputError, match="The start"):
        search_for(objective, shake=moves()).run(problem, start=start)


def test_maximize_may_be_spelt_with_a_z():
    assert type("Mine", (Objective,), {"maximize": True}).maximise
