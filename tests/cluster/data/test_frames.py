import datetime
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from vnsframe import InputError
from vnsframe_cluster import Means, Medoids, VNSKMedoids

SIZES = ["xs", "s", "m", "l", "xl"]
CELLS = {
    "price": [Decimal("1.5"), Decimal("2.5"), None, Decimal("9.5")],
    "size": ["xl", "xs", "s", "xs"],
    "day": [datetime.date(1970, 1, day) for day in (2, 3, 5, 10)],
    "wait": [datetime.timedelta(seconds=seconds) for seconds in (0.5, 60, 30, 90)],
    "digits": ["10", "20", "10", "90"],
    "region": ["NA", "north", None, "NA"],
    "point": [[1.0, 2.0], [3.0, 5.0], None, [0.0, 4.0]],
}
CODED = [
    [1.5, 4, 1, 0.5, 0, 0, 1, 2],
    [2.5, 0, 2, 60, 1, 1, 3, 5],
    [np.nan, 1, 4, 30, 0, np.nan, np.nan, np.nan],
    [9.5, 0, 9, 90, 2, 0, 0, 4],
]
MIXED = pd.DataFrame(CELLS).astype({"size": pd.CategoricalDtype(SIZES, ordered=True)})
POLARS = pl.DataFrame(CELLS, schema_overrides={"size": pl.Enum(SIZES)})
SHOPS = pd.DataFrame({"a": [1.0, 2, 8, 9], "b": [100.0, 300, 900, 700], "w": [1, 2, 3, 4], "kind": [0, 0, 1, 1]})


def costs_of(problem):
    return problem.space.costs(np.arange(len(problem.space.eligible)))


def gower(rows, nominal, weights):
    rows = np.array(rows)
    gaps = np.abs(rows[:, None] - rows) / (np.nanmax(rows, axis=0) - np.nanmin(rows, axis=0))
    gaps[..., nominal] = np.sign(gaps[..., nominal])
    return np.nansum(gaps * weights, axis=2) / (~np.isnan(gaps) @ np.array(weights, float))


@pytest.mark.parametrize("form", ["pandas", "polars", "pandas' parquet", "polars' parquet"])
def test_declared_types_hold_in_every_source(tmp_path, form):
    data = POLARS if "polars" in form else MIXED.set_axis([7, 3, 9, 4])
    if "parquet" in form:
        (data.write_parquet if "polars" in form else data.to_parquet)(data := tmp_path / "mixed.parquet")
    problem = Medoids(data, 2, metric="gower")
    np.testing.assert_array_equal(problem.dataset.values, CODED)
    np.testing.assert_allclose(costs_of(problem), gower(CODED, [4, 5], np.ones(8)))
    plain = Medoids(data, 2, ignore="digits").dataset.schema
    assert (plain.names, plain.features[1].unit) == (["price", "wait", "point[0]", "point[1]"], "s")


@pytest.mark.parametrize("frame", [MIXED, POLARS], ids=["pandas", "polars"])
def test_the_estimators_gower_has_the_same_types_at_fit_and_afterwards(frame):
    model = pickle.loads(pickle.dumps(VNSKMedoids(2, metric="gower", random_state=0).fit(frame)))
    expected = gower(CODED, [4, 5], np.ones(8))[:, model.medoid_indices_]
    np.testing.assert_allclose(model.transform(frame), expected)
    np.testing.assert_allclose(model.transform(frame[1:3]), expected[1:3])
    assert model.cluster_centers_.shape == (2, 7)


def test_the_estimators_gower_takes_rows_of_objects_and_keeps_declared_categories_apart():
    rows = [[1, "a"], [2.5, "a"], [None, "b"], [9, 3]]
    model = VNSKMedoids(1, metric="gower", init=[0], max_iter=0)
    assert model.fit(rows).transform(rows)[0, 0] == 0 and len(set(model.transform(rows)[:, 0])) == 3
    assert model.fit(pd.DataFrame({"c": pd.Categorical(["Gold", "gold", "Gold"])})).inertia_ == 1


def test_parquet_keeps_categories_that_are_numbers(read):
    frame = pd.DataFrame(
        {"x": [0.5, 1, 2, 3], "c": pd.Categorical([9, 1, 2, 9]), "r": pd.Categorical([90, 1, 2, 1], ordered=True)}
    )
    assert read(frame.to_parquet(), "gower").values[:, 1:].T.tolist() == [[0, 1, 2, 0], [2, 0, 1, 0]]


@pytest.mark.parametrize("vectors", [[[1.5, 2], [3, 4]], list(np.array([[1.5, 2], [3, 4]]))])
def test_a_vector_in_a_text_cell_is_one_column_by_name_and_position(read, vectors):
    text = pd.DataFrame({"id_vector": vectors, "n": [7, 9]}).to_csv(index=False)
    assert read(text).values.tolist() == [[1.5, 2, 7], [3, 4, 9]]
    assert read(text, columns="id_vector").values.tolist() == read(text, ignore=2).values.tolist() == [[1.5, 2], [3, 4]]


def test_a_column_weight_under_gower_is_that_of_a_weighted_mean():
    problem = Medoids(MIXED, 2, metric="gower", column_weights={"digits": 3, "point": 0.5})
    np.testing.assert_allclose(costs_of(problem), gower(CODED, [4, 5], [1, 1, 1, 1, 3, 1, 0.5, 0.5]))


@pytest.mark.parametrize("form", [lambda frame: frame, pl.from_pandas, np.asarray], ids=["pandas", "polars", "array"])
@pytest.mark.parametrize(
    "options", [{"scale": "standard"}, {"columns": np.array([2, 1])}, {"ignore": [1]}, {"missing": 300}]
)
def test_options_apply_to_data_and_sites_in_memory_as_to_files(write, form, options):
    options = options | {"weight": 3, "label": -1}
    sites = SHOPS[1:3] + 1
    from_files = Medoids(
        write(SHOPS.to_csv(index=False)), 2, sites=write(sites.to_csv(index=False), "s.csv"), **options
    )
    for given in (form(sites), sites.to_numpy().tolist()):
        problem = Medoids(form(SHOPS), 2, sites=given, **options)
        np.testing.assert_array_equal(costs_of(problem), costs_of(from_files))
    assert (problem.space.weights.tolist(), problem.dataset.classes.tolist()) == ([1, 2, 3, 4], [0, 0, 1, 1])


def test_a_named_set_takes_the_options_too():
    values = Means("iris", 3, scale="standard", ignore=1).space.clients
    np.testing.assert_allclose(values.std(axis=0), [1, 1, 1])


@pytest.mark.parametrize("data", [SHOPS, SHOPS.to_numpy(), "iris"], ids=["frame", "array", "name"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scale": "nonsense"}, "scale must be"),
        ({"columns": "nonsense"}, "no column"),
        ({"weight": 0}, "no column 0"),
        ({"label": 9}, "no column 9"),
        ({"sep": ";"}, "how to read a file"),
        ({"sites_sheet": 2}, "not given"),
        ({"categorical": "nonsense"}, "no column"),
    ],
)
def test_nonsense_is_refused_for_data_in_memory(data, options, message):
    with pytest.raises(InputError, match=message):
        Medoids(data, 2, **options).prepare()


@pytest.mark.parametrize("mask", [[False, True], np.array([False, True]), [0, 1]])
@pytest.mark.parametrize("form", [np.array, lambda rows: pd.DataFrame(rows, columns=["id", "class"])])
def test_categorical_may_be_a_mask(mask, form):
    rows = [[0, 1], [1, 2], [4, 9]]
    problem = Medoids(form(rows), 1, metric="gower", categorical=mask)
    np.testing.assert_allclose(costs_of(problem), gower(np.array(rows, float), [1], [1, 1]))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("names", [["id", "cluster", "distance"], [0, 1, 2], [30, 10, 20]])
def test_a_frame_of_costs_keeps_every_site(names):
    costs = np.array([[0, 1, 5], [1, 0, 7], [5, 7, 0]])
    problem = Medoids(pd.DataFrame(costs, names, names), 1, metric="precomputed")
    np.testing.assert_array_equal(costs_of(problem), costs)


def test_the_index_names_the_rows_and_numbers_left_out_are_warned_of():
    frame = SHOPS.rename(columns={"w": "store_id", "kind": "class"}).set_axis(list("pqrs"))
    with pytest.warns(UserWarning, match="'store_id'.*'class'.*`columns`"):
        dataset = Medoids(frame, 2).dataset
    assert (dataset.schema.names, dataset.row_names(np.array([2]))) == (["a", "b"], ["r"])


@pytest.mark.parametrize("index", [list("pqrs"), pd.MultiIndex.from_product([["p", "q"], [1, 2]])])
def test_an_index_takes_no_position(index):
    problem = Medoids(SHOPS.set_axis(index), 2, label=-1, sites=SHOPS.to_numpy())
    assert problem.dataset.classes.tolist() == [0, 0, 1, 1]
    np.testing.assert_array_equal(problem.space.sites, problem.space.clients)
    pairs = pd.DataFrame({"from": list("aabb"), "to": list("xyxy"), "km": [1, 2, 3, 4]}, index)
    assert Medoids(pairs, 1, long=True).dataset.values.tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize("options", [{"ignore": [2]}, {"columns": [0, 2]}, {"weight": 2}, {"column_weights": {2: 3}}])
def test_a_number_that_is_one_label_and_another_position_stops(options):
    with pytest.raises(InputError, match="'column_3' for the column labelled 2, or 'column_2'"):
        Medoids(pd.DataFrame(np.eye(3)), 2, **options).prepare()


@pytest.mark.parametrize(("labels", "ignore"), [(None, "column_3"), (None, -1), ([1, 2, 3], 3), ([7, 8, 2], "2")])
def test_a_label_or_a_position_that_is_not_in_doubt_is_taken(labels, ignore):
    frame = pd.DataFrame([[1.5, 2.5, 3.5], [4.5, 6.5, 9.5]], columns=labels)
    assert Medoids(frame, 2, ignore=ignore).dataset.values.tolist() == [[1.5, 2.5], [4.5, 6.5]]
