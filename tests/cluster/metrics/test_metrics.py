"""Metrics as plugins, and the bundled ones on data that is hard for them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import nan_euclidean_distances

from vnsframe import InputError, Registry
from vnsframe_cluster import Medoids, Metric, VNSKMedoids
from vnsframe_cluster.metrics.lookup import as_metric
from vnsframe_cluster.model import validation

ROWS = np.random.default_rng(0).lognormal(size=(200, 3))
PLUGIN = """
import attrs
import numpy as np
from vnsframe_cluster import Metric, Norm

@attrs.frozen
class Uphill(Metric):
    values = "non-negative"
    scalable = False
    slope: float = 2.0
    unit: float | None = None

    def fit(self, rows, weights):
        return attrs.evolve(self, unit=float(rows.max()))

    def costs(self, clients, sites):
        rises = (sites[None] - clients[:, None]) / self.unit
        return np.maximum(rises * self.slope, -rises).sum(axis=2)

class Logarithmic(Norm):
    norm = "manhattan"
    scalable = False

    def embed(self, rows):
        return np.log(rows)
"""


def expected(name, centres, slope=2.0):
    if name == "logarithmic":
        return cdist(np.log(ROWS), np.log(ROWS[centres]), "cityblock").min(axis=1)
    rises = (ROWS[centres][None] - ROWS[:, None]) / ROWS.max()
    return np.maximum(rises * slope, -rises).sum(axis=2).min(axis=1)


@pytest.mark.parametrize("name", ["uphill", "logarithmic"])
def test_a_metric_in_a_plugin_file_works_in_a_recipe_the_commands_and_the_estimators(name, vnsframe):
    Path("mine.py").write_text(PLUGIN)
    pd.DataFrame(ROWS, columns=list("abc")).to_csv("rows.csv", index=False)
    Path("new.csv").write_text("".join(Path("rows.csv").read_text().splitlines(keepends=True)[:4]))
    command = vnsframe.json(f"cluster rows.csv -k 3 --metric {name} --plugin mine.py --out result")["solution"]
    distances = expected(name, command["medoid_indices"])
    assert command["cost"] == pytest.approx(distances.sum())
    assert vnsframe.json("run result/recipe.yaml --plugin mine.py")["objective"] == pytest.approx(command["cost"])
    assert vnsframe.json("assign new.csv --using result --plugin mine.py")["distances"] == pytest.approx(distances[:3])
    assert f"no metric '{name}'" in vnsframe.error("assign new.csv --using result")
    assert name in vnsframe.json("list --plugin mine.py")["metric"]
    cls = Registry.load(["mine.py"]).find("metric", name)
    for metric in (cls, cls()):
        model = VNSKMedoids(3, metric=metric, random_state=0).fit(ROWS)
        assert model.inertia_ == pytest.approx(command["cost"]) == -model.score(ROWS)
    assert Medoids(ROWS, 3, metric=cls()).space.has_coordinates == (name == "logarithmic")


def test_a_metrics_parameters_and_traits_apply(vnsframe):
    Path("mine.py").write_text(PLUGIN)
    np.save("rows.npy", ROWS)
    line = "run kmedoids.yaml --plugin mine.py --set problem.data=rows.npy --set problem.metric=uphill"
    for setting in ("problem.metric.slope=5", "problem.metric_params.slope=5"):
        found = vnsframe.json(f"{line} --set {setting}")
        assert found["objective"] == pytest.approx(expected("uphill", found["solution"]["medoid_indices"], 5).sum())
    assert "no parameter 'slop'" in vnsframe.error(f"{line} --set problem.metric_params.slop=5")
    np.save("rows.npy", ROWS - 1)
    assert "no negative value" in vnsframe.error(line)


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        (lambda a, b: cdist(b, a), "shape"),
        (lambda a, b: -cdist(a, b), "at least 0"),
        (lambda a, b: a @ b.T * np.nan, "nan"),
    ],
)
def test_a_metric_that_gives_no_costs_is_named(costs, message):
    broken = type("Broken", (Metric,), {"costs": staticmethod(costs)})
    with pytest.raises(InputError, match=f"'broken' .*{message}"):
        VNSKMedoids(3, metric=broken).fit(ROWS)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "manhattan", "chebyshev", "cosine", "canberra"])
@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_large_sparse_data_gives_the_dense_result_in_any_batch(metric, offset, monkeypatch):
    rng = np.random.default_rng(0)
    rows = np.column_stack([np.eye(4)[rng.integers(4, size=120)], offset + rng.random(120) / 10])
    rows[5] *= offset > 0
    dense = VNSKMedoids(4, metric=metric, init=[0, 1, 2, 5], max_iter=0).fit(rows)
    monkeypatch.setattr(validation, "DENSE_LIMIT", 100)
    model = VNSKMedoids(4, metric=metric, init=[0, 1, 2, 5], max_iter=0).fit(sparse.csr_matrix(rows))
    assert sparse.issparse(model.cluster_centers_)
    assert model.inertia_ == pytest.approx(dense.inertia_, abs=1e-12)
    for batch in (slice(None), slice(3, 9)):
        for fitted, form in [(model, sparse.csr_matrix), (model, np.array), (dense, sparse.csr_matrix)]:
            np.testing.assert_allclose(fitted.transform(form(rows[batch])), dense.transform(rows)[batch], atol=1e-12)


@pytest.mark.parametrize("metric", ["dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule"])
def test_a_boolean_metric_takes_counts_as_true_or_false(metric):
    counts = np.column_stack([np.random.default_rng(0).poisson(1, (60, 8)), np.full(60, 2)])
    model = VNSKMedoids(3, metric=metric, random_state=0).fit(counts)
    np.testing.assert_allclose(model.transform(counts), cdist(counts > 0, model.cluster_centers_ > 0, metric))


@pytest.mark.parametrize("metric", ["mahalanobis", "seuclidean", "gower"])
def test_a_fitted_metric_ignores_units_and_takes_a_weight_as_copies(metric):
    weights, centres = np.random.default_rng(0).integers(0, 4, 200), np.arange(3)
    plain = Medoids(ROWS.repeat(weights, axis=0), 3, metric=metric).space.metric.pairwise(ROWS, ROWS[centres])
    weighted = Medoids(ROWS * [1e7, 0.05, 1], 3, metric=metric, weights=weights)
    np.testing.assert_allclose(weighted.space.costs(centres), plain, atol=1e-9)


@pytest.mark.parametrize("lacking", [1, 3])
@pytest.mark.parametrize("size", [1, 5, 300])
def test_a_group_whose_rows_all_lack_columns_gets_a_medoid(lacking, size):
    groups = np.repeat([0, 1, 2], [350, 350, size])
    rows = np.array([0, 10, 1000.0])[groups, None] + np.random.default_rng(0).normal(size=(len(groups), 4))
    rows[groups == 2, :lacking] = np.nan
    model = VNSKMedoids(3, random_state=0).fit(rows)
    assert sorted(groups[model.medoid_indices_]) == [0, 1, 2]
    assert model.inertia_ == pytest.approx(nan_euclidean_distances(rows, model.cluster_centers_).min(axis=1).sum())


def test_a_group_that_lacks_a_column_gets_a_medoid_among_groups_that_differ_in_it():
    rng, groups = np.random.default_rng(1), np.arange(2000) % 20
    rows = rng.uniform(-30, 30, (20, 4))[groups] + rng.normal(size=(2000, 4))
    rows[groups == 7, 3] = np.nan
    assert sorted(groups[VNSKMedoids(20, random_state=0).fit(rows).medoid_indices_]) == list(range(20))


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "gower"])
@pytest.mark.parametrize("count", [1, 200])
def test_a_nearly_empty_row_does_not_win_by_being_near_everything(metric, count):
    rng, groups = np.random.default_rng(0), np.arange(900) % 3
    rows = rng.normal(size=(900, 4)) + np.outer(groups, [0, 50, 50, 50])
    rows[groups == 2, 3] = rows[:count, 1:] = np.nan
    model = VNSKMedoids(3, metric=metric, random_state=0).fit(rows)
    assert model.medoid_indices_.min() >= count
    assert sorted(groups[model.medoid_indices_]) == [0, 1, 2]


@pytest.mark.parametrize("name", ["jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule"])
@pytest.mark.parametrize(("rows", "width"), [(9, 1), (40, 63), (40, 64), (40, 65), (400, 200)])
def test_the_metrics_between_sets_equal_scipys(name, rows, width):
    rng = np.random.default_rng(0)
    sets = rng.random((rows, width)) < rng.random((rows, 1))
    sets[0], sets[1] = False, True
    for given in ({}, {"w": rng.integers(1, 8, width) / 8}):
        expected = np.nan_to_num(cdist(sets, sets[: rows // 2], name, **given))
        for form in (np.asarray, sparse.csr_array):
            found = as_metric(name, given).pairwise(form(sets * 3.0), form(sets[: rows // 2] * 1.0))
            np.testing.assert_allclose(found, expected, atol=1e-14)


@pytest.mark.parametrize("w", [None, [1, 0, 2.5, 1, 4]])
def test_correlation_equals_scipys_and_refuses_a_constant_row(w):
    rows, metric = np.random.default_rng(0).normal(100, 1, (30, 5)), as_metric("correlation", {"w": w})
    expected = cdist(rows, rows, "correlation", **({"w": w} if w else {}))
    np.testing.assert_allclose(metric.pairwise(rows, rows), expected, atol=1e-12)
    with pytest.raises(InputError, match="all equal"):
        metric.pairwise(rows, np.full((1, 5), 0.1))
