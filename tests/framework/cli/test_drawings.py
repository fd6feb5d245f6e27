import json
from pathlib import Path

import pytest

from vnsframe.cli.folder import FILES

PLUGIN = """
import attrs
from matplotlib.figure import Figure
from vnsframe import Initial, LocalSearch, Objective, Problem

def sketch(recipe, run):
    print(f"drew {recipe.start_title} {run.start.solution} to {run.best.solution}")
    return Figure((1, 1))

@attrs.frozen
class Countdown(Problem):
    def explain(self, problem, objective):
        return "Count down."
    def figures(self, problem):
        return {"of-problem": sketch}

class Nine(Initial):
    def build(self, run):
        return 9

class Itself(Objective):
    def evaluate(self, solution, run):
        return solution

@attrs.frozen
class Less(LocalSearch):
    figure: str = "steps"
    def search(self, solution, neighbourhood, k, run):
        print("searched")
        return solution - 1
    def figures(self, problem):
        return {self.figure: (lambda recipe, run: 1 / 0) if self.figure == "broken" else sketch}
"""
RECIPE = "problem: countdown\ninitial: nine\nlocal_search: less\nobjective: itself\nstop: {iterations: 3}\n"
RUN = "run count.yaml --plugin countdown.py --set start_title=Top"
OUT = Path("out")


@pytest.fixture(autouse=True)
def files(vnsframe):
    Path("countdown.py").write_text(PLUGIN)
    Path("count.yaml").write_text(RECIPE)


def further_files():
    return {file.name for file in OUT.iterdir()} - set(FILES)


def test_a_run_says_what_it_solved_and_draws_nothing_unless_it_saves(vnsframe):
    printed = vnsframe(RUN)
    assert printed.out.startswith("Count down.\nObjective: itself; lower is better. Searcher: less.\n\n")
    assert "drew" not in printed.err


@pytest.mark.parametrize("option", ["", "--check"])
def test_the_problem_and_the_components_draw_the_finished_run(vnsframe, option):
    printed = vnsframe(f"{RUN} --out out --json {option}")
    document = json.loads(printed.out)
    assert document["figures"] == ["of-problem.png", "steps.png"] == sorted(further_files())
    assert document["recipe"]["stop"] == {"iterations": 3}
    assert (OUT / "steps.png").read_bytes().startswith(b"\x89PNG")
    assert printed.err.count("drew Top 9 to 6") == 2


def test_force_removes_the_old_figures_and_keeps_the_users_pictures(vnsframe):
    vnsframe(f"{RUN} --out out")
    (OUT / "kept.png").write_bytes((OUT / "steps.png").read_bytes())
    vnsframe(f"{RUN} --out out --force --set local_search.figure=other")
    assert further_files() == {"of-problem.png", "other.png", "kept.png"}


def test_a_users_picture_of_the_same_name_stops_the_run_before_it_searches(vnsframe):
    OUT.mkdir()
    (OUT / "steps.png").write_text("mine")
    assert vnsframe.error(f"{RUN} --out out").startswith("Error: out already holds steps.png.")
    assert (OUT / "steps.png").read_text() == "mine"


@pytest.mark.filterwarnings("default")
def test_a_figure_that_fails_does_not_lose_the_result(vnsframe):
    errors = vnsframe(f"{RUN} --out out --set local_search.figure=broken").err
    assert "broken.png could not be drawn: ZeroDivisionError" in errors
    assert json.loads((OUT / "result.json").read_text())["figures"] == ["of-problem.png"] == list(further_files())


@pytest.mark.parametrize("name", ["a/b", "convergence"])
def test_a_figure_needs_a_plain_name_of_its_own(vnsframe, name):
    assert f"'less' names a figure '{name}'" in vnsframe.error(f"{RUN} --out out --set local_search.figure={name}")


@pytest.mark.parametrize(("recipe", "used"), [("paper-hcvns", False), ("paper-hcvns-literal", True)])
def test_a_neighbourhood_that_the_searcher_ignores_is_neither_drawn_nor_listed(vnsframe, recipe, used):
    free = "--set problem.type=means --set problem.data=blobs-90 --set local_search=kmeans --set stop.iterations=2"
    printed = vnsframe(f"run {recipe} {free} --out out").out
    assert ("knn" in printed, "KN =" in printed, "neighbourhood.png" in further_files()) == (used, used, used)
