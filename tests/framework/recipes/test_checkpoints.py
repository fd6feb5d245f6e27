"""Checkpoints and stored starts, with each kind of data and limit that the bundled problems have."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from vnsframe import Checkpoint, Registry, load_recipe
from vnsframe.cli import result_document
from vnsframe.cli.run_command import stored_start
from vnsframe.output import to_json
from vnsframe_cluster import Means, Medoids

REGISTRY = Registry.load()
ROWS = np.random.default_rng(0).normal(size=(80, 3))
MIXED = pd.DataFrame({"a": ROWS[:, 0], "b": ROWS[:, 1], "kind": np.where(ROWS[:, 2] > 0, "p", "q")})
SPARSE = sparse.random(80, 60, 0.2, format="csr", random_state=0)
CASES = {
    "gower": ("kmedoids", lambda: Medoids(MIXED, 8, metric="gower")),
    "dtw": ("kmedoids", lambda: Medoids(ROWS.cumsum(axis=1), 8, metric="dtw")),
    "sparse medoids": ("kmedoids", lambda: Medoids(SPARSE, 8, metric="cosine")),
    "sparse means": ("kmeans", lambda: Means(SPARSE, 8)),
    "means": ("kmeans", lambda: Means(ROWS, 8)),
    "balanced means": ("limited-kmeans", lambda: Means(ROWS, 8, balanced=True)),
    "demands": ("limited-kmedoids", lambda: Medoids(ROWS, 8, demand=1 + np.arange(80) % 3, size_max=22)),
    "outliers": ("limited-kmedoids", lambda: Medoids(ROWS, 8, outliers=4)),
}


@pytest.mark.parametrize("case", CASES)
def test_a_run_goes_on_from_a_checkpoint_that_a_kill_left_and_its_result_starts_another(case, tmp_path):
    name, problem = CASES[case]
    saved, left, stored = tmp_path / "run.json", tmp_path / "left.json", tmp_path / "result.json"

    def recipe(iterations):
        return load_recipe(name, {"stop": {"iterations": iterations}}, problem=problem(), registry=REGISTRY, seed=0)

    def keep_the_file(outcome, run):
        left.write_bytes(saved.read_bytes())

    whole = recipe(3).run(checkpoint=Checkpoint(saved, every=0.002), callbacks=[keep_the_file])
    assert whole.objective == recipe(3).run().objective
    for path in (left, saved):
        had = json.loads(path.read_text())["state"]["latest"]["value"]
        resumed = recipe(4).run(checkpoint=Checkpoint(path))
        assert (resumed.iterations, resumed.feasible) == (4, True) and resumed.objective <= had * (1 + 1e-6)

    stored.write_text(to_json(result_document(recipe(4), resumed)))
    again = recipe(0).run(start=stored_start(stored, recipe(0)))
    assert again.initial_objective == pytest.approx(resumed.objective)
    assert np.array_equal(again.solution.labels, resumed.solution.labels)
