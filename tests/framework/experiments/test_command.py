import json
import re

import pandas as pd
import pytest

from vnsframe import InputError
from vnsframe.experiments import compare
from vnsframe.output import LockedFolder

ARGUMENTS = ("compare", "trial.yaml", "--plugin", "walk.py", "--jobs", 1)


def test_json_lists_the_runs_and_nothing_is_written_without_out(command, folder):
    before = set(folder.iterdir())
    status, out, _ = command(*ARGUMENTS, "--json")
    runs = json.loads(out)["runs"]
    assert (status, len(runs)) == (0, 12)
    assert list(runs[0])[:5] == ["recipe", "instance", "seed", "objective", "seconds"]
    assert set(folder.iterdir()) - {folder / "__pycache__"} == before


def test_failures_are_shown_and_fail_the_command(command):
    failing = (*ARGUMENTS, "--set", "recipes.timid={recipe: walk.yaml, shake.trick: raise}")
    status, out, errors = command(*failing)
    assert status == 1
    assert re.search(r"near +timid +ZeroDivisionError: no luck +0 1 2", out)
    assert "6 of 12 runs failed" in errors
    assert [run["objective"] is None for run in json.loads(command(*failing, "--json")[1])["runs"]] == [False, True] * 6


def test_the_summary_says_which_differences_are_significant(command):
    assert "0 of 3 pairs" in command(*ARGUMENTS)[1]
    assert "2 of 3 pairs.\nOn near, bold beats timid, with p = 0.0078.\n" in command(*ARGUMENTS, "--set", "seeds=8")[1]


def test_time_gives_every_run_the_budget(command):
    runs = json.loads(command(*ARGUMENTS, "--time", 0, "--json")[1])["runs"]
    assert {run["iterations"] for run in runs} == {0}


def test_a_folder_with_other_results_is_refused_but_a_journal_resumes(command, folder, no_report):
    (folder / "out").mkdir()
    (folder / "out" / "report.html").write_text("mine")
    status, _, errors = command(*ARGUMENTS, "--out", "out")
    assert status == 1 and "already holds report.html" in errors
    assert command(*ARGUMENTS, "--out", "out", "--force")[0] == command(*ARGUMENTS, "--out", "out")[0] == 0


def test_the_saved_files_hold_the_results_and_names_stay_text(command, folder):
    name = "=<b>[red]$x^|&_"
    path = folder / "trial.yaml"
    figures = "figures: {boxes: {}, growth: {measure: seconds, sizes: {near: 1, far: 10}}}\n"
    path.write_text(path.read_text().replace("timid", f"'{name}'") + figures)
    status, out, _ = command(*ARGUMENTS, "--out", "out")
    saved = {file.name: file.read_bytes() for file in (folder / "out").iterdir()}
    assert status == 0 and name in out
    assert saved["boxes.png"].startswith(b"\x89PNG") and saved["growth.png"].startswith(b"\x89PNG")

    runs = pd.read_csv(folder / "out" / "runs.csv", converters={"objective": float})
    assert set(runs.recipe) == {"bold", f"'{name}"}
    assert runs.objective.tolist() == [json.loads(line)["objective"] for line in saved["journal.jsonl"].splitlines()]
    assert r"| =\<b\>\[red\]\$x^\|\&\_ |" in saved["tables.md"].decode()
    assert (
        r"{[}red]\$x\textasciicircum{}\textbar{}\&\_" in saved["tables.tex"].decode()
        and b"gap \\%" in saved["tables.tex"]
    )
    page = saved["report.html"].decode()
    assert "=&lt;b&gt;" in page and "<b>" not in page
    assert re.findall(r'(?:src|href)="(?!data:|#)', page) == []
    assert page.count("data:image/svg+xml") == 4 and page.count("Wilcoxon tests, paired") == 3


@pytest.mark.parametrize("change", ["floor: .inf", "data: walk.yaml"])
def test_a_report_is_made_even_if_no_run_has_a_finite_result(trial, folder, change):
    keys = change if "data" in change else f"data: near.txt, {change}"
    figures = "figures={a: {}, b: {sizes: {only: 3}}}"
    compare(trial(f"instances={{only: {{{keys}}}}}", figures, "seeds=2"), out="out")
    assert ("Failed runs" if "data" in change else ">inf<") in (folder / "out" / "report.html").read_text()


def contents(path):
    return {file.name: file.read_bytes() for file in path.iterdir()}


def test_a_report_is_replaced_whole_with_its_figures_or_not_at_all(command, folder):
    small = (*ARGUMENTS, "--set", "instances={near: {data: near.txt}}", "--out", "out")
    assert command(*small, "--set", "seeds=1", "--set", "figures={first: {}}")[0] == 0
    (folder / "out" / "mine.png").write_bytes(b"\x89PNG of my own")
    before = contents(folder / "out")
    assert command(*small, "--set", "figures={second: {measure: misspelt}}")[0] == 1
    after = contents(folder / "out")
    assert after.pop("journal.jsonl").startswith(before.pop("journal.jsonl")) and after == before

    assert "already holds mine.png" in command(*small, "--set", "figures={mine: {}}")[2]
    assert command(*small, "--set", "figures={second: {}}")[0] == 0
    assert {file.name for file in (folder / "out").glob("*.png")} == {"mine.png", "second.png"}


def test_a_folder_in_use_is_refused_before_any_run(command, trial, folder):
    with LockedFolder(folder / "out"):
        assert "Another command is using out" in command(*ARGUMENTS, "--out", "out")[2]
        with pytest.raises(InputError, match="Another command is using out"):
            compare(trial(), out="out")
    assert not (folder / "out").exists()


def test_the_report_does_not_replace_an_input(command, folder):
    (folder / "runs.csv").write_text("7")
    status, _, errors = command(*ARGUMENTS, "--set", "instances.near.data=runs.csv", "--out", ".", "--force")
    assert (status, "runs.csv is an input" in errors, (folder / "runs.csv").read_text()) == (1, True, "7")


def test_a_single_run_has_one_thread_for_matrix_products_as_in_a_comparison(command, folder):
    with (folder / "walk.py").open("a") as plugin:
        plugin.write("class Threads(Away):\n    def evaluate(self, *_):\n")
        plugin.write("        return max((pool['num_threads'] for pool in threadpool_info()), default=1)\n")
    changes = "--set", "problem.data=near.txt", "--set", "objective=threads", "--set", "stop.iterations=0"
    assert json.loads(command("run", "walk.yaml", "--plugin", "walk.py", *changes, "--json")[1])["objective"] == 1
