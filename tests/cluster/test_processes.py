"""Threads, forks, signals and the compile cache."""

import gc
import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import vnsframe_cluster
from vnsframe import load_recipe
from vnsframe_cluster import VNSKMeans, VNSKMedoids

ROWS = np.random.default_rng(0).normal(size=(2000, 3))
posix = pytest.mark.skipif(os.name != "posix", reason="It needs fork, signals or file modes.")


def fit(estimator):
    return estimator(8, random_state=0).fit(ROWS).labels_.tolist()


@pytest.mark.parametrize("estimator", [VNSKMedoids, VNSKMeans])
def test_threads_do_not_change_a_result_or_the_global_generator(estimator):
    rows, state = np.random.default_rng(0).random((6000, 2)), np.random.get_state()[1].copy()  # noqa: NPY002
    alone, together = (estimator(2000, n_jobs=jobs, max_iter=5, random_state=0).fit(rows) for jobs in (1, 2))
    np.testing.assert_array_equal(alone.cluster_centers_, together.cluster_centers_)
    estimator(3).fit(ROWS)
    np.testing.assert_array_equal(np.random.get_state()[1], state)  # noqa: NPY002


def test_threads_do_not_change_the_result_of_a_command(vnsframe):
    alone, together = (vnsframe.json(f"run multi-start.yaml --seed 1 --jobs {jobs}") for jobs in (1, 2))
    assert alone["solution"] == together["solution"]


@posix
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_fits_finish_in_threads_and_after_a_fork():
    estimators = [VNSKMedoids, VNSKMeans] * 2
    expected = list(map(fit, estimators))
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(fit, estimators)) == expected
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(fit, estimators).get(120) == expected


@pytest.mark.parametrize("name", ["kmedoids.yaml", "kmeans.yaml", "paper-hcvns.yaml"])
def test_a_recipe_repeats_itself_and_frees_its_memory_at_once(name):
    recipe = load_recipe(name, seed=0)
    assert len({recipe.run().objective for _ in range(3)}) == 1
    gc.disable()
    try:
        layout = weakref.ref(recipe.problem.space._layout)
        del recipe
        assert layout() is None
    finally:
        gc.enable()


@posix
def test_ctrl_c_inside_the_kernels_saves_the_best_so_far(tmp_path):
    (tmp_path / "bell.py").write_text(
        "import sys, vnsframe_cluster\n"
        "class Bell(vnsframe_cluster.Pam):\n"
        "    def improve(self, *arguments):\n"
        "        print('searching', file=sys.stderr, flush=True)\n"
        "        return super().improve(*arguments)\n"
    )
    line = "run paper-hcvns.yaml --plugin bell.py --set local_search=bell --set neighbourhood=all --out result --json"
    command = [
        sys.executable,
        "-c",
        "import vnsframe.cli as c; c.main()",
        *line.split(),
        "--set",
        "problem.data=blobs-400000x8",
    ]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert "searching\n" in process.stderr
        process.send_signal(signal.SIGINT)
        printed = json.loads(process.stdout.read())
    assert process.returncode == 130
    assert len(printed["solution"]["labels"]) == 400_000
    assert json.loads((tmp_path / "result/result.json").read_text())["objective"] == printed["objective"]


class Install:
    """A copy of the package without its compiled code, and a process that uses one small kernel of it."""

    def __init__(self, folder):
        self.folder, self.package = folder, folder / "vnsframe_cluster"
        shutil.copytree(
            Path(vnsframe_cluster.__file__).parent, self.package, ignore=shutil.ignore_patterns("__pycache__")
        )

    def compiles(self, prints="3.0", first="pass"):
        script = f"{first}; from vnsframe_cluster.engine.kernels.exact import extent, np; out = np.zeros(2); "
        script += "extent(np.eye(2), np.ones(2) * 3, out); print(out[0])"
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA", "XDG"))}
        environment["HOME"] = str(self.folder / "home")
        done = subprocess.run(
            [sys.executable, "-c", script], cwd=self.folder, env=environment, capture_output=True, text=True
        )
        assert done.stdout == f"{prints}\n", done.stderr
        return "Compiling" in done.stderr


def test_a_damaged_compile_cache_is_replaced(tmp_path):
    install = Install(tmp_path)
    assert install.compiles()
    [file] = install.package.rglob("*.nbc")
    content = file.read_bytes()
    file.write_bytes(content[:512] + bytes(512) + content[1024:])
    assert [install.compiles(), install.compiles()] == [True, False]


@posix
def test_after_an_upgrade_whose_cache_cannot_be_written_no_old_code_is_loaded(tmp_path):
    install = Install(tmp_path)
    assert install.compiles()
    source = install.package / "engine/kernels/exact.py"
    source.write_text(source.read_text(encoding="utf-8").replace("max(farthest[axis],", "max(9.0,"), encoding="utf-8")
    limited = "import sys, resource as r; sys.dont_write_bytecode = True; r.setrlimit(r.RLIMIT_FSIZE, (4000, 4000))"
    assert [install.compiles("9.0", limited), install.compiles("9.0"), install.compiles("9.0")] == [True, True, False]
    assert len(list(install.package.rglob("*.nbc"))) == 1


@posix
def test_kernels_run_where_no_folder_can_be_written(tmp_path):
    install = Install(tmp_path)
    # Files in the place of the cache folders stop root too, which file modes would not.
    (install.package / "engine/kernels/__pycache__").touch()
    (tmp_path / "home").touch()
    assert install.compiles()
    assert not list(tmp_path.rglob("*.nbc"))


def test_after_compile_no_search_compiles():
    script = """
import gc, numba, numpy as np, pandas as pd
from vnsframe import Registry
from vnsframe_cluster import HCVNS, VNSKMeans, VNSKMedoids

def versions():
    kernels = [found for found in gc.get_objects() if isinstance(found, numba.core.dispatcher.Dispatcher)]
    return {kernel.__name__: len(kernel.signatures) for kernel in kernels if "vnsframe_cluster" in kernel.__module__}

for job, plugin in Registry.load().warm_ups.items():
    if plugin == "vnsframe_cluster":
        job()
before, rng = versions(), np.random.default_rng(1)
assert len(before) > 50 and all(before.values()), before
for rows in (rng.normal(size=(90, 3)), rng.random((200, 70), np.float32), pd.DataFrame(rng.integers(9, size=(99, 60)))):
    for limits in ({}, {"size_max": 60}, {"outliers": 3}):
        VNSKMeans(4, max_iter=3, **limits).fit(rows).predict(rows)
        VNSKMedoids(4, max_iter=3, metric="cosine", **limits).fit(rows).transform(rows)
    HCVNS(4, local_search="kmeans").fit(rows)
assert versions() == before
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_kernels_that_an_image_holds_are_used_whatever_folder_new_ones_go_to(tmp_path):
    install = Install(tmp_path)
    assert install.compiles()
    elsewhere = f"import os; os.environ['NUMBA_CACHE_DIR'] = {str(tmp_path / 'cache')!r}"
    assert not install.compiles(first=elsewhere)
    shutil.rmtree(install.package / "engine/kernels/__pycache__")
    assert [install.compiles(first=elsewhere), install.compiles(first=elsewhere)] == [True, False]
    assert not list(install.package.rglob("*.nbc"))
