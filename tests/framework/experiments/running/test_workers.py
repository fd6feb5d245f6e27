import json
import os
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest

from tests.framework.experiments.walk import wait_for
from tests.framework.processes import COMMAND
from vnsframe import InputError
from vnsframe.experiments import compare

FIGURES = ["recipe", "instance", "seed", "objective", "initial_objective", "iterations", "position"]


def tricked(trick):
    return f"recipes.timid={{recipe: walk.yaml, shake.trick: {trick}}}"


def test_one_and_two_workers_give_the_same_results_and_leave_the_global_generator_alone(trial):
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    serial, parallel = (compare(trial(), jobs=jobs).runs for jobs in (1, 2))
    assert serial.error.isna().all()
    assert serial[FIGURES].equals(parallel[FIGURES])
    assert np.array_equal(before, np.random.get_state()[1])  # noqa: NPY002


def test_two_processes_work_at_once(trial, folder):
    instances = f"instances={{near: {{data: near.txt, folder: {folder}}}}}"
    experiment = trial("recipes={meet: {recipe: walk.yaml, shake.trick: meet}}", instances, "seeds=4")
    entries = compare(experiment, jobs=2).entries.values()
    assert not any(entry.error for entry in entries)
    assert len({entry.worker for entry in entries}) == 2
    assert any(a.worker != b.worker and a.began < b.ended and b.began < a.ended for a in entries for b in entries)


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_run_has_a_new_problem_and_one_thread(trial, jobs):
    runs = compare(trial("instances.near.trick=count", "seeds=2"), jobs=jobs).runs
    assert set(runs.uses) == set(runs.threads) == {1}


def test_what_compiles_on_first_use_does_so_before_the_timed_run(trial):
    assert set(compare(trial(tricked("compile"))).runs.uses) == {1}


@pytest.mark.parametrize(
    ("trick", "jobs", "message"),
    [("raise", 1, "ZeroDivisionError: no luck"), ("exit", 1, "SystemExit: 3"), ("crash", 2, "process died")],
)
def test_a_failing_run_leaves_the_others_alone(trial, trick, jobs, message):
    runs = compare(trial(tricked(trick), "seeds=1", "instances={near: {data: near.txt}}"), jobs=jobs).runs
    assert runs.error.isna().tolist() == [True, False]
    assert message in runs.error[1]


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_after_ctrl_c_or_a_kill_the_workers_exit_and_the_same_command_does_the_rest(
    trial, folder, no_report, sent, status
):
    psutil = pytest.importorskip("psutil")
    instances = f"instances={{near: {{data: near.txt, trick: wait, folder: {folder}}}}}"
    arguments = ["compare", "trial.yaml", "--set", instances, "--plugin", "walk.py", "--out", "out", "--jobs", "2"]
    journal = folder / "out" / "journal.jsonl"
    with subprocess.Popen(
        [*COMMAND, *arguments, "--json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        env=os.environ | {"TMPDIR": str(folder)},
    ) as process:
        try:
            wait_for(lambda: (folder / "waiting").exists() and journal.exists() and journal.read_text().count("\n") > 2)
            workers = psutil.Process(process.pid).children()
        finally:  # A terminal sends Ctrl-C to the workers too.
            (os.killpg if sent == signal.SIGINT else os.kill)(process.pid, sent)
        out, errors = process.communicate(timeout=30)

    def is_gone(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert len(workers) >= 2
    wait_for(lambda: all(map(is_gone, workers)))
    kept = journal.read_text()
    assert process.returncode == status
    if sent == signal.SIGINT:
        assert "Interrupted after" in errors and "Traceback" not in errors
        # The signal may come while the third run is being written: it is then in the journal, but not yet listed.
        assert json.loads(out)["cancelled"] and 2 <= len(json.loads(out)["runs"]) < 6

    (folder / "go").touch()
    resumed = compare(trial(instances), out="out").runs
    assert journal.read_text().startswith(kept) and journal.read_text().count("\n") == 6
    assert resumed[FIGURES].equals(compare(trial(instances)).runs[FIGURES])


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    local["local_directory"] = str(tmp_path_factory.mktemp("dask"))
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, silence_logs=50, **local) as cluster:
        yield cluster.scheduler_address


def test_a_cluster_needs_no_shared_files_or_plugins_and_survives_a_killed_worker(trial, folder, scheduler):
    experiment = trial("instances.far.trick=die once", f"instances.far.folder={folder}")
    for name in ("near.txt", "far.txt", "walk.py", "walk.yaml"):
        (folder / name).unlink()
    comparison = compare(experiment, scheduler=scheduler)
    assert (folder / "died").exists()
    assert not any(entry.worker.endswith(f":{os.getpid()}") for entry in comparison.entries.values())
    assert comparison.runs.error.isna().all()
    assert comparison.runs[FIGURES].equals(compare(experiment).runs[FIGURES])


def test_a_scheduler_that_does_not_answer_is_named(trial, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("vnsframe.experiments.running.workers.CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers at tcp://127"):
            compare(trial(), scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")


def test_a_malformed_address_is_named(trial):
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="unknown address scheme"):
        compare(trial(), scheduler="tpc://127.0.0.1:0")


def test_a_missing_extra_says_what_to_install(trial, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install 'dask\[distributed\]'"):
        compare(trial(), scheduler="unused")


def test_a_run_that_crashes_on_a_cluster_fails_alone(trial, scheduler):
    runs = compare(trial(tricked("crash"), "seeds=1", "instances.far=null"), scheduler=scheduler).runs
    assert runs.error.isna().tolist() == [True, False] and "process died" in runs.error[1]
