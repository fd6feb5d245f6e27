import errno
import json
import shutil
from pathlib import Path

import pytest

from vnsframe.cli.folder import FILES

STORED = Path(__file__).parents[2] / "stored" / "0.1.0"
OWN = ("rows.csv", "centres.csv", "report.html")
PLAIN = "problem: {type: medoids, data: customers.csv, n_clusters: 2}\ninitial: random\nshake: jump\n"
OUT = Path("out")


def contents():
    return {file.name: file.read_bytes() for file in OUT.iterdir()}


@pytest.fixture
def old(vnsframe, customers):
    """A clustering of release 0.1.0 in `out`, beside a file of the user's."""
    shutil.copytree(STORED / "results" / "scaled", OUT)
    for name in (*OWN, "trace.csv", "convergence.png", "notes.csv"):
        shutil.copy("customers.csv", OUT / name)
    Path("plain.yaml").write_text(PLAIN + "objective: sum_of_distances\nstop: {iterations: 1}\n")
    Path("trial.yaml").write_text("recipes: [plain.yaml]\nseeds: 1\n")
    return contents()


def test_a_failed_write_leaves_the_old_result(vnsframe, old, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("vnsframe_cluster.report.page.render_page", full)
    assert "No space" in vnsframe.error("cluster customers.csv -k 2 --out out --force")
    assert contents() == old


@pytest.mark.parametrize(
    "line",
    [
        "cluster out/centres.csv -k 2",
        "cluster out/../out/rows.csv -k 2",
        "cluster customers.csv --sites out/centres.csv -k 2",
        "run plain.yaml --set problem.data=out/rows.csv",
        "compare trial.yaml --set instances.a.data=out/rows.csv",
    ],
)
def test_force_does_not_replace_or_remove_an_input(vnsframe, old, line):
    assert "is an input" in vnsframe.error(f"{line} --out out --force")
    assert contents() == old


def test_a_comparison_does_not_remove_the_saved_recipe_that_it_runs(vnsframe, old):
    shutil.copy("plain.yaml", OUT / "recipe.yaml")
    shutil.copy("customers.csv", OUT)
    Path("trial.yaml").write_text("recipes: [out/recipe.yaml]\n")
    assert "recipe.yaml is an input" in vnsframe.error("compare trial.yaml --out out --force")


def test_a_run_over_an_old_clustering_leaves_none_of_its_files(vnsframe, old):
    vnsframe("run plain.yaml --out out --force")
    assert set(contents()) == {*FILES, "notes.csv"}


def test_files_beside_a_printed_document_are_the_users(vnsframe, old):
    for name in ("trace.csv", "convergence.png", "recipe.yaml"):
        (OUT / name).unlink()
    vnsframe("run plain.yaml --out out --force")
    assert all(contents()[name] == old[name] for name in OWN)


def test_a_result_can_be_continued_used_and_repeated_in_its_own_folder(vnsframe, old):
    vnsframe("cluster out/notes.csv -k 2 --out out --force")
    vnsframe("cluster out/notes.csv -k 3 --start out/result.json --out out --force")
    saved = contents()
    assert json.loads(saved["result.json"])["k"] == len(saved["centres.csv"].splitlines()) - 1 == 3
    vnsframe("assign customers.csv --using out --out out --force")
    assert contents().items() > saved.items()
    vnsframe("run out/recipe.yaml --out out --force")
    assert set(contents()) == {*FILES, "notes.csv"}


def test_rows_that_were_assigned_by_a_result_go_with_it_but_not_if_they_are_an_input(vnsframe, old):
    vnsframe("cluster customers.csv -k 2 --out out --force")
    vnsframe("assign customers.csv --using out --out out")
    assert "is an input" in vnsframe.error("cluster out/assigned.csv -k 3 --out out --force")
    vnsframe("cluster customers.csv -k 3 --out out --force")
    assert set(contents()) == {*FILES, *OWN, "notes.csv"}
    vnsframe("assign customers.csv --using out --out apart")
    vnsframe("cluster customers.csv -k 2 --out apart --force")
    assert Path("apart/assigned.csv").exists()


def test_a_comparison_and_a_clustering_replace_each_other_whole_and_only_by_force(vnsframe, old):
    vnsframe("compare trial.yaml --jobs 1 --out out --force")
    assert set(contents()) == {"journal.jsonl", "runs.csv", "tables.md", "tables.tex", "report.html", "notes.csv"}
    vnsframe("cluster customers.csv -k 2 --out out --force")
    assert set(contents()) == {*FILES, *OWN, "journal.jsonl", "notes.csv"}
    assert "already holds report.html" in vnsframe.error("compare trial.yaml --jobs 1 --out out")
