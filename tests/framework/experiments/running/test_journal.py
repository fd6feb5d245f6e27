import json
import math
import shutil
import sys

import pytest

from vnsframe import InputError
from vnsframe.experiments import compare
from vnsframe.experiments.running.journal import Entry, Journal

pytestmark = pytest.mark.usefixtures("no_report")


@pytest.fixture
def journal(folder):
    return folder / "out" / "journal.jsonl"


def added_by(experiment, journal):
    """The recipes and instances of the runs that this call makes."""
    before = journal.read_text()
    compare(experiment, out=journal.parent)
    after = journal.read_text()
    assert after.startswith(before)
    return [(line["recipe"], line["instance"]) for line in map(json.loads, after[len(before) :].splitlines())]


def test_a_finished_experiment_runs_nothing_and_gives_the_same_table(trial, journal):
    first = compare(trial(), out="out").runs
    assert added_by(trial(), journal) == []
    assert compare(trial(), out="out").runs.equals(first)


def test_a_torn_last_line_costs_only_its_own_run(trial, journal):
    first = compare(trial(), out="out").runs
    journal.write_bytes(journal.read_bytes()[:-40])
    second = compare(trial(), out="out").runs
    times = ["seconds", "time to best", "time to target"]
    assert second.drop(columns=times).equals(first.drop(columns=times))
    assert second.seconds[:-1].equals(first.seconds[:-1])
    assert added_by(trial(), journal) == []


def test_only_what_has_changed_runs_again(trial, folder, journal):
    compare(trial(), out="out")
    assert len(added_by(trial("seeds=4"), journal)) == 4
    (folder / "far.txt").write_text("401")
    assert added_by(trial(), journal) == [("bold", "far"), ("timid", "far")] * 3
    assert {recipe for recipe, _ in added_by(trial("recipes.timid.stop={iterations: 9}"), journal)} == {"timid"}
    for name, addition in {"walk.yaml": "acceptance: always\n", "walk.py": "# changed\n"}.items():
        (folder / name).write_text((folder / name).read_text() + addition)
        assert len(added_by(trial(), journal)) == 12


READING = """
import functools
from rates import RATE
OFFSET = int(Path("offset.txt").read_text())
LOCK = __import__("threading").Lock()

@functools.cache
def toll():
    return int(Path("toll.txt").read_text())

class Charged(Away):
    def evaluate(self, solution, run):
        from late import FEE
        with LOCK, Path("log.txt").open("a") as log:
            log.write("asked")
        extra = int(Path(f"extra-{run.problem.state['goal']}.txt").read_text())
        return RATE * super().evaluate(solution, run) + OFFSET + toll() + FEE + extra
"""


def test_a_run_is_made_again_if_any_file_that_its_code_reads_has_changed(trial, folder, journal, caplog):
    files = dict.fromkeys(["offset.txt", "toll.txt", "extra-7.txt", "extra-400.txt"], "1")
    files |= {"rates.py": "RATE = 1", "late.py": "FEE = 1", "walk.py": (folder / "walk.py").read_text() + READING}
    for name, text in files.items():
        (folder / name).write_text(text)
    journal.parent.mkdir()
    journal.touch()

    def repeated():
        """As by a new command."""
        for module in ("rates", "late"):
            sys.modules.pop(module, None)
        experiment = trial("recipes={a: {recipe: walk.yaml, objective: charged}}", "seeds=2")
        return [instance for _, instance in added_by(experiment, journal)]

    everything = ["near", "near", "far", "far"]
    assert (repeated(), repeated()) == (everything, [])
    for name in ("extra-400.txt", "toll.txt", "offset.txt", "rates.py", "late.py"):
        (folder / name).write_text(files[name] + "0")
        assert (repeated(), repeated()) == (["far", "far"] if "400" in name else everything, []), name
    assert "files changed: extra-400.txt." in caplog.text


def test_a_moved_folder_keeps_its_runs(trial, folder, tmp_path_factory, monkeypatch):
    compare(trial(), out="out")
    moved = shutil.copytree(folder, tmp_path_factory.mktemp("elsewhere") / "copy")
    monkeypatch.chdir(moved)
    assert added_by(trial(), moved / "out" / "journal.jsonl") == []


def test_a_failed_run_is_recorded_and_tried_again(trial, folder, journal):
    (folder / "far.txt").write_text("far")
    comparison = compare(trial(), out="out")
    assert comparison.runs.query("instance == 'near'").error.isna().all()
    assert set(comparison.failures.error) == {f"ValueError: {folder / 'far.txt'} holds no number"}
    assert journal.read_text().count("holds no number") == 6
    assert {instance for _, instance in added_by(trial(), journal)} == {"far"}


def test_infinity_survives_the_journal(journal):
    Journal(journal).append(Entry("key", objective=math.inf, measures={"a": -math.inf}, history=[[0, math.inf]]))
    entry = Journal(journal).read()["key"]
    assert (entry.objective, entry.measures) == (math.inf, {"a": -math.inf})


def test_a_journal_of_another_format_is_refused(folder):
    (path := folder / "journal.jsonl").write_text('{"format": 2}\n')
    with pytest.raises(InputError, match="format 2"):
        Journal(path).read()
