import numpy as np
import pandas as pd
import pytest

from vnsframe import InputError
from vnsframe_cluster.data.loading import load_like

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
        ("price_index", np.arange(30) * 7, True),
        ("Human Development Index", np.arange(30) * 7, True),
        ("units per sku", np.arange(30) * 7, True),
        ("index", np.arange(30) * 7, False),
        ("row_index", np.arange(30) * 7, False),
        ("SKU", np.arange(30) * 7, False),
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
        ({"columns": "plan"}, "`metric='gower'`"),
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
    assert read(csv(a=[1, 5, 9], b=[10, 30, 90], c=0.1, d=0.1), scale="auto").schema.scale == "standard"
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
    np.testing.assert_array_equal(load_like(first, write("visits;Spend;age\n3;1200,5;31\n")).values, first.values[:1])
    np.testing.assert_array_equal(load_like(first, write("Bo,45,90000,1,gold\n")).values, first.values[1:2])
    with pytest.raises(InputError, match=r"lacks the column\(s\) spend"):
        load_like(first, write("age,visits\n1,2\n"))


def test_gower_codes_categories_but_not_names(read, write):
    first = read(SHOP, "gower", scale="auto")
    assert first.categorical.tolist() == [False, False, False, True]
    np.testing.assert_array_equal(first.values[:, 3], [0, 1, 0, np.nan])
    assert load_like(first, write("age,spend,visits,plan\n1,2,3,new\n1,2,3, gold\n")).values[:, 3].tolist() == [2, 1]


def test_spellings_of_a_word_are_one_category_but_short_codes_stay_apart(read):
    dataset = read("plan,gene\nGold,Aa\ngold.,AA\nbasic,aa\nGold,Aa\n", "gower")
    assert dataset.values.T.tolist() == [[0, 0, 1, 0], [0, 1, 2, 0]]
    assert "'gold.' as 'Gold'" in dataset.table.notes[0]


@pytest.mark.parametrize("header", ["colour,size\n", ""])
def test_a_table_of_words_alone_is_read_for_gower(read, header):
    assert read(header + "red,very big\nblue,small\nred,small\n", "gower").values.tolist() == [[0, 0], [1, 1], [0, 1]]


@pytest.mark.parametrize("names", ["X,Y", "POINT_X,POINT_Y", "lng,north", "east,Lat"])
def test_x_is_longitude_and_the_notes_say_so(read, names):
    dataset = read(f"{names}\n10.75,59.91\n5.32,60.39\n", "haversine")
    assert dataset.values[0].tolist() == [59.91, 10.75]
    assert "Latitude is '{1}', and longitude is '{0}'.".format(*names.split(",")) in dataset.account()


def test_the_account_points_to_gower_and_haversine_only_where_they_could_help(read):
    def account(*given):
        return " ".join(read(*given).account())

    assert "`metric='gower'`" in account(SHOP) and "`metric='gower'`" not in account("who,x\nAl,1\nBo,4\nCy,2\n")
    assert "`metric='haversine'`" in account("lat,lon\n1,2\n3,5\n") and "`metric='haversine'`" not in account(SHOP)


@pytest.mark.parametrize(
    ("cells", "missing", "categories"),
    [
        ("NA EU AS", (), ("NA", "EU", "AS")),
        ("NA M F", (), ("M", "F")),
        ("NA EU AS", "NA", ("EU", "AS")),
        ("NA EMEA APAC", "", ("NA", "EMEA", "APAC")),
        ("+ - ?", (), ("+", "-")),
    ],
)
def test_na_is_a_category_among_like_codes_or_on_request(read, write, cells, missing, categories):
    text = "x,region\n" + "".join(f"1.5,{cell}\n" for cell in cells.split() * 2)
    dataset = read(text, "gower", missing=[missing] if missing != () else ())
    assert dataset.schema.features[1].categories == categories
    alone = load_like(dataset, write(f"x,region\n1.5,{cells.split()[0]}\n"))
    np.testing.assert_array_equal(alone.values, dataset.values[:1])


def test_numbers_can_be_declared_categories(read):
    text = "x,zip\n1.5,10\n2.5,20\n3.5,90\n"
    assert read(text, "gower", categorical="zip").values[:, 1].tolist() == [0, 1, 2]
    assert read("x,c\n1.5,10\n2.5,20\n", categorical=2).schema.names == ["x"]
    with pytest.raises(InputError, match="Only `metric='gower'`"):
        read(text, columns="x,zip", categorical="zip")


@pytest.mark.parametrize(
    "cells",
    [
        "1970-01-02 1970-01-14",
        "02/01/1970 14/01/1970",
        "1/2/1970 1/14/1970",
        "2.1.1970 14.1.1970",
        "02-Jan-1970 14-JAN-1970",
        "1970-01-02T01:00+01:00 1970-01-14T00:00Z",
    ],
)
def test_dates_count_in_days_under_gower(read, cells):
    text = "day,x\n" + "".join(f"{cell},0.5\n" for cell in cells.split())
    assert read(text, "gower").values[:, 0].tolist() == [1, 13]
    assert read(text).schema.names == ["x"]


def test_dates_that_could_begin_with_the_day_or_the_month_stop_unless_an_earlier_file_settled_it(read, write):
    with pytest.raises(InputError, match="day or with the month"):
        read(doubtful := "day,x\n02/01/1970,1.5\n", "gower")
    assert load_like(read("day,x\n14/01/1970,1.5\n", "gower"), write(doubtful)).values[0, 0] == 1


def test_column_weights_apply_after_scaling(read):
    plain, weighted = (read(SHOP, scale="standard", column_weights=own) for own in (None, {"age": 3}))
    np.testing.assert_allclose(weighted.values, plain.values * [3, 1, 1])
    np.testing.assert_allclose(weighted.schema.unscaled(weighted.values), read(SHOP, scale="none").values)


@pytest.mark.parametrize(
    ("metric", "weights", "message"),
    [
        ("euclidean", {"age": 0}, "above 0"),
        ("euclidean", {"plan": 2}, "not clustered"),
        ("euclidean", [1, 2], "must be a mapping"),
        ("mahalanobis", {"age": 2}, "cannot weight"),
    ],
)
def test_a_column_weight_that_cannot_apply_is_refused(read, metric, weights, message):
    with pytest.raises(InputError, match=message):
        read(SHOP, metric, column_weights=weights)


def test_the_column_that_readr_leaves_unnamed_names_the_rows(read):
    assert read("...1,x,x...3\n2,1,5\n16,4,3\n7,2,2\n").schema.names == ["x", "x...3"]
