"""A run that is broken off and resumed, beside one that is not."""

import itertools
import os
import signal
import subprocess
import sys

import attrs
import numpy as np
import pytest

from tests.discrete.small import EXAMPLES, instance, qap_numbers
from tests.discrete.test_parts import SCHEMES, search_for
from tests.framework.experiments.walk import wait_for
from tests.framework.processes import COMMAND
from vnsframe import (
    VNS,
    Adaptive,
    BestImprovement,
    Checkpoint,
    Cyclic,
    GreatDeluge,
    InputError,
    Iterations,
    LateAcceptance,
    MultiStart,
    Recipe,
    Run,
    Seconds,
    load_recipe,
)
from vnsframe.output import to_json

SEARCHES = SCHEMES | {
    "late": lambda moves: {"shake": moves(3), "acceptance": LateAcceptance(4), "change": Adaptive()},
    "descent": lambda moves: {"shake": moves(8), "acceptance": GreatDeluge(), "change": Cyclic("stop")},
    "opening": lambda moves: {"shake": moves(2), "neighbourhood": moves(), "opening": [BestImprovement(1)] * 3},
    "nested": lambda moves: {"shake": moves(2), "local_search": MultiStart(VNS(shake=moves(), stop=Iterations(3)), 2)},
}


def outcome(result, problem):
    tallies = {key: (tally.tries, tally.successes) for key, tally in result.tallies.items()}
    figures = result.objective, result.initial_objective, result.iterations, [record[1:] for record in result.history]
    return to_json([problem.describe(result.solution), figures]), tallies


@pytest.fixture
def broken(tmp_path, monkeypatch):
    """Runs a recipe in pieces, each cancelled at the given count of evaluations, and gives all their results."""
    monkeypatch.setattr("vnsframe.recipes.checkpoints.PAUSE", 0)
    monkeypatch.setattr("vnsframe.recipes.checkpoints.PAUSE_PER_SECOND", 0)
    score = Run.score

    def run(recipe, *counts, finish=True):
        results = []
        for count in (*counts, None) if finish else counts:

            def counted(self, solution, calls=itertools.count(1), count=count):  # noqa: B008
                if next(calls) == count:
                    self.cancel()
                return score(self, solution)

            monkeypatch.setattr(Run, "score", counted)
            results.append(recipe.run(checkpoint=Checkpoint(tmp_path / "run.json")))
        return results

    return run


@pytest.mark.parametrize("name", ["swap", "knapsack"])
@pytest.mark.parametrize("scheme", SEARCHES)
def test_a_generic_search_ends_exactly_as_an_unbroken_one(name, scheme, broken):
    problem, objective, moves = instance(name, seed=0, n=14)
    recipe = Recipe(problem, search_for(objective, 40, **SEARCHES[scheme](moves)), seed=5)
    unbroken = recipe.run()
    first, *_, last = broken(recipe, 3, 9, 11, 17, 60)
    assert first.cancelled and not last.cancelled
    assert outcome(last, problem) == outcome(unbroken, problem) == outcome(*broken(recipe), problem)


def test_whole_values_stay_whole_in_a_resumed_history(broken):
    problem, objective, moves = instance("swap", seed=0, n=14)

    class Whole(type(objective)):
        def evaluate(self, places, run):
            return np.int64(super().evaluate(places, run))

    recipe = Recipe(problem, search_for(Whole(), 40, shake=moves()), seed=5)
    assert outcome(broken(recipe, 20)[-1], problem) == outcome(recipe.run(), problem)


@pytest.mark.parametrize("searcher", ["clarans", "pam", "kmedoids", "kmeans"])
@pytest.mark.parametrize("name", ["paper-hcvns", "paper-hcvns-literal"])
def test_the_papers_recipe_ends_exactly_as_an_unbroken_run(name, searcher, broken):
    recipe = load_recipe(name, {"problem.data": "blobs-600", "local_search": searcher, "stop.iterations": 12})
    unbroken = recipe.run()
    assert outcome(broken(recipe, 2, 5, 6, 7)[-1], recipe.problem) == outcome(unbroken, recipe.problem)


@pytest.mark.parametrize("name", ["kmedoids", "kmeans"])
def test_any_other_search_keeps_its_best_its_history_and_its_count(name, broken):
    first, last = broken(load_recipe(name, {"problem.data": "blobs-2000", "stop": {"iterations": 30}}, seed=0), 12)
    assert 0 < first.iterations < last.iterations == 30
    assert last.objective <= first.objective and last.history[: len(first.history)] == first.history


def test_a_resumed_run_gets_what_is_left_of_its_time(broken, monkeypatch):
    problem, objective, moves = instance("swap", seed=0)
    ticks = itertools.count()
    monkeypatch.setattr(type(problem), "clock", lambda _: next(ticks))
    search = attrs.evolve(search_for(objective, shake=moves()), stop=Seconds(2000))
    first, last = broken(Recipe(problem, search, seed=0), 100)
    assert first.seconds > 500 and 2000 <= last.seconds < 2020
    assert last.iterations / last.seconds == pytest.approx(first.iterations / first.seconds, rel=0.1)


def test_a_checkpoint_of_other_data_or_another_search_is_refused(broken):
    problem, objective, moves = instance("swap", seed=0)
    broken(recipe := Recipe(problem, search_for(objective, 5, shake=moves()), seed=0))
    with pytest.raises(InputError, match="does not fit this problem"):
        broken(attrs.evolve(recipe, problem=instance("swap", seed=1)[0]))
    with pytest.raises(InputError, match="another `shake`"):
        broken(attrs.evolve(recipe, search=attrs.evolve(recipe.search, shake=moves(2))))


@pytest.mark.skipif(sys.platform == "win32", reason="It has no such signals")
@pytest.mark.parametrize(("sent", "status"), [("SIGKILL", -9), ("SIGTERM", 130)])
def test_the_command_goes_on_after_a_signal_in_a_long_iteration(vnsframe, tmp_path, sent, status):
    np.savetxt("big.dat", qap_numbers(np.random.default_rng(0), 25), "%d")
    (tmp_path / "nap.py").write_text(
        "import os, time\nfrom vnsframe import Tabu\n"
        "class Napping(Tabu):\n    def search(self, solution, neighbourhood, k, run):\n"
        "        while run.iteration == 5 and 'NAP' in os.environ and not run.expired:\n"
        "            open('napping', 'w').close(), time.sleep(0.01)\n"
        "        return super().search(solution, neighbourhood, k, run)\n"
    )
    plugins = f"--plugin {EXAMPLES}/qap.py --plugin nap.py"
    changes = "objective=flow_cost problem=qap problem.data=big.dat local_search=napping local_search.patience=20"
    line = f"run permutation-tabu {plugins} --seed 1 --set stop.iterations=9 --set {changes.replace(' ', ' --set ')}"
    command = [*COMMAND, *line.split()]
    with subprocess.Popen([*command, "--checkpoint=0.02", "--out=out"], env=os.environ | {"NAP": ""}) as process:
        try:
            wait_for((tmp_path / "napping").exists)
        finally:
            process.send_signal(getattr(signal, sent))
    assert (process.returncode, (tmp_path / "out/result.json").exists()) == (status, sent == "SIGTERM")

    assert "--resume out" in vnsframe.error(f"{line} --out out")
    resumed, unbroken = vnsframe.json(f"run --resume out {plugins}"), vnsframe.json(line)
    assert [resumed[key] for key in ("solution", "iterations")] == [unbroken["solution"], 9]
    assert vnsframe.json(f"run --resume out {plugins} --set stop.iterations=12")["iterations"] == 12
    assert [file.name for file in (tmp_path / "out").glob(".*")] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("basic-vns --checkpoint 5", "needs a folder"),
        ("basic-vns --checkpoint 0 --out out", "above 0"),
        ("--resume nowhere", "There is no checkpoint"),
        ("basic-vns --start nowhere", "There is no result"),
    ],
)
def test_options_that_cannot_work_are_refused(vnsframe, arguments, message):
    assert message in vnsframe.error(f"run {arguments}")


@pytest.mark.parametrize("limit", [0, 1])
def test_a_resumed_run_that_ends_before_it_has_caught_up_keeps_its_best(broken, limit):
    problem, objective, moves = instance("swap", seed=0, n=14)
    recipe = Recipe(problem, search_for(objective, 5, **SCHEMES["tabu"](moves)), seed=0)
    first = broken(recipe, 12, finish=False)[0]
    again = broken(recipe, 6, finish=False)[0]
    last = broken(attrs.evolve(recipe, search=attrs.evolve(recipe.search, stop=Iterations(limit))))[0]
    assert last.objective <= again.objective == first.objective < first.initial_objective
    assert again.history == first.history


def test_a_checkpoint_is_refused_if_only_the_constraints_have_changed(broken):
    problem, objective, moves = instance("knapsack", seed=0)
    broken(recipe := Recipe(problem, search_for(objective, 50, shake=moves()), seed=0))
    with pytest.raises(InputError, match="had the violation"):
        broken(attrs.evolve(recipe, problem=type(problem)(np.append(problem.data[:-2], [0, 0]))))
