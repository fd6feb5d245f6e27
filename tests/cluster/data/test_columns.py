import pickle

import numpy as np
import pandas as pd
import pytest

from vnsframe import InputError
from vnsframe_cluster.data import FrameEncoder

RNG = np.random.default_rng(0)
SHOP = "name,age,spend,visits,plan\nAl,31,1200.5,3,basic\nBo,45,90000,1,gold\nCy,27,310,8,basic\nDi,52,7000,2,\n"


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


@pytest.mark.parametrize(
    ("name", "values", "used"),
    [
        ("CustomerID", RNG.integers(9, size=30), False),
        ("zip code", RNG.integers(99999, size=30), False),
        ("invoice_no", RNG.permutation(900)[:30], False),
        ("anything", np.arange(30) + 500, False),
        ("anything", RNG.permutation(30), False),
        ("paid", RNG.permutation(900)[:30], True),
        ("ID", RNG.random(30), True),
        ("price index", RNG.random(30), True),
        ("NO", RNG.integers(9, size=30), True),
        ("x", np.arange(30), True),
        ("rooms", [1, 2, 3, 4], True),
    ],
)
def test_identifiers_are_left_out_and_measurements_are_not(read, name, values, used):
    dataset = read(csv(**{name: values, "size": RNG.random(len(values))}))
    assert (name in dataset.schema.names) == used
    assert used or "identifier" in dataset.left_out[name]


def test_a_run_of_numbers_is_data_when_it_is_alone_or_asked_for(read):
    assert read(csv(n=range(30))).schema.names == ["n"]
    assert read(csv(id=range(30), y=0.5), columns=["id", "y"]).schema.names == ["id", "y"]


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({}, ["age", "spend", "visits"]),
        ({"columns": "visits,AGE"}, ["visits", "age"]),
        ({"columns": [2, "-2"]}, ["age", "visits"]),
        ({"columns": "age..4", "ignore": 3}, ["age", "visits"]),
        ({"weight": "visits", "label": "age"}, ["spend"]),
    ],
)
def test_columns_are_chosen_by_name_or_position(read, options, names):
    assert read(SHOP, **options).schema.names == names


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ignore": "spent"}, "Did you mean 'spend'"),
        ({"ignore": 0}, "from 1 to 5"),
        ({"columns": "plan"}, "--metric gower"),
        ({"weight": "plan"}, "row 2, column 'plan'"),
        ({"scale": "z"}, "one of none, auto"),
    ],
)
def test_a_wrong_option_says_what_is_allowed(read, options, message):
    with pytest.raises(InputError, match=message):
        read(SHOP, **options)


@pytest.mark.parametrize("weight", ["-1", ""])
def test_every_row_with_values_needs_a_weight(read, weight):
    with pytest.raises(InputError, match=r"row 3, column 'w'.*not a weight"):
        read(f"x,w\n1,2\n5,{weight}\n7,0\n", weight="w")


def test_columns_of_one_name_stay_apart(read):
    dataset = read("x,x,y\n1,2,3\n4,6,5\n", ignore="x (1)")
    assert dataset.values.tolist() == [[2, 3], [6, 5]]


def test_classes_are_coded_in_order_of_appearance(read):
    assert read(SHOP, label="plan").classes.tolist() == [0, 1, 0, 2]


def test_auto_standardises_only_unlike_units(read):
    assert read(SHOP).values[1, 1] == 90000
    scaled = read(SHOP, scale="auto")
    np.testing.assert_allclose(scaled.values.std(axis=0), 1)
    np.testing.assert_allclose(scaled.schema.unscaled(scaled.values), read(SHOP).values)
    assert "'spend'" in scaled.table.notes[0]
    assert read(csv(a=[1, 5, 9], b=[10, 30, 90], c=0.1, d=0.1), scale="auto").schema.scale == "none"
    assert read(csv(lat=[1, 1.1, 1.2], lon=[0, 50, 100]), scale="auto").schema.scale == "none"


@pytest.mark.parametrize(("scale", "scaled"), [("minmax", [0, 0.1, 0.2, 0.3, 1]), ("robust", [-1, -0.5, 0, 0.5, 4])])
def test_scales_match_their_definitions_and_spare_constant_columns(read, scale, scaled):
    values = read(csv(a=[0, 1, 2, 3, 10], b=7), scale=scale).values
    np.testing.assert_allclose(values, np.column_stack([scaled, [7] * 5]))


def test_haversine_finds_latitude_and_longitude_by_name(read):
    text = "pop,Longitude,Latitude\n9000,100.5,13.7\n20,-0.1,51.5\n"
    assert read(text, "haversine", scale="standard").values.tolist() == [[13.7, 100.5], [51.5, -0.1]]
    with pytest.raises(InputError, match=r"'100\.5' is not a latitude"):
        read("a,b\n100.5,13.7\n-0.1,51.5\n", "haversine")


def test_a_second_file_gets_the_columns_and_scales_of_the_first(read, write):
    first = read(SHOP, scale="standard")
    np.testing.assert_array_equal(first.like(write("visits;Spend;age\n3;1200,5;31\n")).values, first.values[:1])
    np.testing.assert_array_equal(first.like(write("Bo,45,90000,1,gold\n")).values, first.values[1:2])
    with pytest.raises(InputError, match=r"lacks the column\(s\) spend"):
        first.like(write("age,visits\n1,2\n"))


def test_gower_codes_categories_but_not_names(read, write):
    first = read(SHOP, "gower", scale="auto")
    assert first.categorical.tolist() == [False, False, False, True]
    np.testing.assert_array_equal(first.values[:, 3], [0, 1, 0, np.nan])
    assert first.like(write("age,spend,visits,plan\n1,2,3,new\n1,2,3, gold\n")).values[:, 3].tolist() == [2, 1]


def test_spellings_of_a_word_are_one_category_but_short_codes_stay_apart(read):
    dataset = read("plan,gene\nGold,Aa\ngold.,AA\nbasic,aa\nGold,Aa\n", "gower")
    assert dataset.values.T.tolist() == [[0, 0, 1, 0], [0, 1, 2, 0]]
    assert "'gold.' as 'Gold'" in dataset.table.notes[0]


@pytest.mark.parametrize("header", ["colour,size\n", ""])
def test_a_table_of_words_alone_is_read_for_gower(read, header):
    assert read(header + "red,very big\nblue,small\nred,small\n", "gower").values.tolist() == [[0, 0], [1, 1], [0, 1]]


def test_a_frame_is_encoded_alike_at_fit_and_predict():
    frame = pd.DataFrame(
        {"n": pd.array([1, None, 3]), "kind": ["a", "b", None], "on": True, "day": pd.to_datetime(["1970-01-02"] * 3)}
    )
    encoder = pickle.loads(pickle.dumps(FrameEncoder.fit(frame)))
    assert encoder.categorical.tolist() == [False, True, True, False]
    np.testing.assert_array_equal(encoder.encode(frame)[1:], [[np.nan, 1, 0, 86400], [3, np.nan, 0, 86400]])
    assert encoder.encode(frame.assign(kind=pd.Categorical(["b", "z", "a"])))[:, 1].tolist() == [1, 2, 0]
