import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.framework import toys
from tests.framework.processes import COMMAND
from vnsframe.cli.documents import KEYS
from vnsframe.cli.folder import FILES
from vnsframe.cli.progress import solve_recipe
from vnsframe.output.files import replacing

NOISY = """
import logging, signal, warnings
from vnsframe import LocalSearch, Objective

class Chatty(LocalSearch):
    def search(self, solution, neighbourhood, k, run):
        if run.iteration == 1:
            print("chatter")
            warnings.warn("Mind \\x1b[31mthis.")
            logging.getLogger("mine").warning("Compiling.")
        return solution

class Interrupted(LocalSearch):
    def search(self, solution, neighbourhood, k, run):
        if run.iteration == 5:
            signal.raise_signal(signal.SIGINT)
        return solution

class Deaf(LocalSearch):
    def search(self, solution, neighbourhood, k, run):
        while run.iteration == 5:
            signal.raise_signal(signal.SIGINT)
        return solution

class Waiting(LocalSearch):
    def search(self, solution, neighbourhood, k, run):
        logging.warning("Waiting.")
        while not run.expired:
            pass
        return 1.0

class Forgetting(LocalSearch):
    def search(self, solution, neighbourhood, k, run):
        pass

class Infinite(Objective):
    def evaluate(self, solution, run):
        return float("inf")
"""
RUN = ["run", "recipe.yaml", "--plugin", toys.__file__, "--plugin", "noisy.py"]


@pytest.fixture
def run(command, recipe_file, tmp_path):
    (tmp_path / "noisy.py").write_text(NOISY)
    return lambda *arguments: command(*RUN, *arguments)


def test_the_summary_shows_the_start_the_result_the_measures_and_the_tallies(run, tmp_path):
    status, output, errors = run("--set", "start_title='[bold]Morg'", "--seed", 3)
    assert (status, errors) == (0, "")
    for expected in ("H(x) of [bold]Morg (the start) 100", "H(x) of the result", "twice", "seed 3", "jitter 2"):
        assert expected in " ".join(output.split())
    assert {path.name for path in tmp_path.iterdir()} == {"recipe.yaml", "noisy.py"}


@pytest.mark.filterwarnings("default")
def test_json_is_alone_on_standard_output_and_notices_are_single_lines(run):
    status, output, errors = run("--json", "--set", "local_search=chatty", "--set", "objective=infinite")
    document = json.loads(output)
    assert (status, document["format"], document["objective"], document["iterations"]) == (0, 1, None, 20)
    assert document["seed"] == document["recipe"]["seed"]
    assert errors.splitlines() == ["chatter", r"Warning: Mind \x1b[31mthis.", "Compiling."]


def test_a_saved_recipe_repeats_the_run(run, command, tmp_path):
    printed = json.loads(run("--out", "a/b", "--json")[1])
    folder = tmp_path / "a" / "b"
    assert {path.name for path in folder.iterdir()} == set(FILES)
    assert list(printed) == list(KEYS)
    assert json.loads((folder / "result.json").read_text()) == printed
    assert float((folder / "trace.csv").read_text().split(",")[-1]) == printed["objective"]
    again = command("run", "a/b/recipe.yaml", "--plugin", toys.__file__, "--json")[1]
    assert json.loads(again)["solution"] == printed["solution"]


def test_a_folder_with_a_result_is_refused_before_any_work_unless_forced(run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "result.json").write_text("old")
    status, _, errors = run("--out", "out", "--set", "local_search=chatty")
    assert (status, errors) == (1, "Error: out already holds result.json. Choose another folder, or add --force.\n")
    assert run("--out", "out", "--force", "--set", "objective=infinite")[0] == 0
    assert json.loads((tmp_path / "out" / "result.json").read_text())["format"] == 1


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "result.json").write_text("old")
    with pytest.raises(ZeroDivisionError), replacing(path) as temporary:
        temporary.write_text(str(temporary.write_text("half") / 0))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_time_replaces_the_stopping_rules(run):
    assert json.loads(run("--time", 0.01, "--json")[1])["recipe"]["stop"] == {"seconds": 0.01}


@pytest.mark.parametrize("searcher", ["interrupted", "deaf"])
def test_ctrl_c_reports_and_saves_the_best_so_far(run, tmp_path, searcher):
    status, output, _ = run("--set", f"local_search={searcher}", "--out", "out")
    assert (status, "Interrupted after 5 iterations" in output) == (130, True)
    assert json.loads((tmp_path / "out" / "result.json").read_text())["cancelled"]


@pytest.mark.skipif(sys.platform == "win32", reason="SIGINT cannot be sent there")
def test_ctrl_c_reaches_searches_on_other_threads(run):
    searcher = "local_search={type: multi_start, each: {local_search: waiting, stop: {iterations: 1}}}"
    line = [
        *COMMAND,
        *RUN,
        "--json",
        "--jobs=2",
        "--set",
        searcher,
    ]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "Waiting" in line)
        process.send_signal(signal.SIGINT)
        assert (json.loads(process.communicate(timeout=60)[0])["objective"], process.returncode) == (1.0, 130)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "stpo=1"], "Did you mean 'stop'?"),
        (["--plugin", "absent.py"], "absent.py"),
        (["--out", "recipe.yaml/result"], "is not a folder"),
        (["--out", "."], "already holds recipe.yaml"),
        (["--check", "--set", "local_search=forgetting"], "'forgetting' returned None"),
    ],
)
def test_a_mistake_gives_one_line_and_a_failing_status(run, arguments, message):
    status, output, errors = run(*arguments)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert message in errors


def test_an_unknown_recipe_or_name_is_refused(command):
    assert "neither a file nor a bundled recipe" in command("run", "absent.yaml")[2]
    assert "Did you mean 'annealing'" in command("show", "anealing")[2]


def test_list_names_every_component_and_its_plugin(command):
    listed = json.loads(command("list", "--json", "--plugin", toys.__file__)[1])
    assert listed["initial"] == ["at", "random"]
    assert "late_acceptance" in listed["acceptance"]
    assert "skewed MeasuresDistance vnsframe" in " ".join(command("list")[1].split())


def test_show_gives_parameters_with_their_docs(command):
    shown = json.loads(command("show", "line", "--json", "--plugin", toys.__file__)[1])["components"][0]
    assert shown["parameters"][0] == {
        "name": "data",
        "type": "any value",
        "default": "plain",
        "doc": "What it is made from.",
    }
    assert "length a whole number 20 How many" in " ".join(command("show", "late_acceptance")[1].split())


def test_the_version_is_shown(command):
    assert command("--version")[1].startswith("vnsframe 0.")


def test_a_command_that_fails_leaves_no_folder_and_no_lock(run, tmp_path):
    assert run("--out", "a/b", "--set", "stpo=1")[0] == 1
    assert not (tmp_path / "a").exists()
    assert run("--out", "a/b")[0] == 0


def test_a_second_command_is_refused_while_the_first_is_searching(run, command, tmp_path, monkeypatch):
    second = []

    def searching(*arguments, **options):
        second.append(command(*RUN, "--out", "out", "--force"))
        return solve_recipe(*arguments, **options)

    monkeypatch.setattr("vnsframe.cli.run_command.solve_recipe", searching)
    assert run("--out", "out")[0] == 0
    assert second == [(1, "", "Error: Another command is using out. Wait for it, or choose another folder.\n")]


def test_a_saved_recipe_may_replace_its_own_result_from_within_the_folder(run, command, tmp_path, monkeypatch):
    run("--out", "out", "--seed", 1)
    monkeypatch.chdir(tmp_path / "out")
    (notes := tmp_path / "out" / "report.html").write_text("mine")
    assert command("run", "recipe.yaml", "--plugin", toys.__file__, "--seed", 2, "--out", ".", "--force")[0] == 0
    assert json.loads(Path("result.json").read_text())["seed"] == 2
    assert notes.read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "name"),
    [([], "recipe.yaml"), (["--plugin", "trace.csv"], "trace.csv"), (["--set", "problem.data=trace.csv"], "trace.csv")],
)
def test_force_does_not_replace_an_input(run, tmp_path, arguments, name):
    (tmp_path / "trace.csv").write_text("# Mine.")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    status, _, errors = run("--out", ".", "--force", *arguments)
    assert status == 1 and f"{name} is an input" in errors
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
