import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

TOWNS = "town,x,y,parcels\nA,0,0,4\nB,1,0,4\nC,2,0,3\nD,9,0,1\nE,10,0,2\n"
DEPOTS = "depot,x,y,room\nWest,0,0,8\nMiddle,5,0,2\nEast,10,0,7\n"
TIMES = "from,to,minutes,parcels,room\nann,N,1,2,3\nann,S,5,2,9\nbob,N,1,2,3\nbob,S,3,2,9\ncy,S,1,1,9\n"


@pytest.fixture(autouse=True)
def files(tmp_path):
    for name, text in {"towns": TOWNS, "depots": DEPOTS, "times": TIMES}.items():
        (tmp_path / f"{name}.csv").write_text(text)


@pytest.mark.parametrize("capacity", ["room", "West=8,Middle=2,East=7"])
def test_each_load_is_shown_against_its_sites_capacity_with_what_the_limits_cost(vnsframe, capacity):
    out = vnsframe(f"cluster towns.csv --sites depots.csv --demand parcels --capacity {capacity} -k 2 --out plan").out
    centres = pd.read_csv("plan/centres.csv")
    assert centres[["depot", "load", "greatest_load"]].to_numpy().tolist() == [["East", 6, 7], ["West", 8, 8]]
    for text in (out, Path("plan/report.html").read_text()):
        assert (
            "greatest load" in text and "The limits add 6, or 150.00%, to the least cost found without them, 4." in text
        )
    assert vnsframe.json("run plan/recipe.yaml")["objective"] == 10


def test_a_long_table_gives_demands_by_origin_and_capacities_by_destination(vnsframe):
    solution = vnsframe.json("cluster times.csv --long --demand parcels --capacity room -k 2")["solution"]
    assert (solution["sites"], solution["loads"], solution["cost"], solution["free_cost"]) == (["S", "N"], [3, 2], 5, 3)


@pytest.mark.parametrize("method", ["means", "medoids"])
def test_outliers_are_told_apart_from_empty_rows(vnsframe, method):
    Path("rows.csv").write_text("name,x,y\na,0,0\nb,1,0\nc,,\nd,90,0\ne,5,5\nf,5,6\n")
    vnsframe(f"cluster rows.csv -k 2 --outliers 20% --balance 0 --method {method} --out plan")
    rows = pd.read_csv("plan/rows.csv")
    assert rows.cluster.tolist() == [0, 0, -1, -1, 1, 1]
    assert rows.flag.fillna("").tolist() == ["", "", "empty", "outlier", "", ""]


def test_a_range_of_k_skips_those_that_cannot_hold_the_rows(vnsframe, customers):
    captured = vnsframe("cluster customers.csv -k 2..7 --size-max 25 --size-min 10 --json")
    assert "rule out k = 2, 7" in captured.err
    assert "No k from 2 to 3" in vnsframe.error("cluster customers.csv -k 2..3 --size-max 10")


def test_spherical_means_show_one_minus_the_cosine(vnsframe):
    Path("rows.csv").write_text("x,y\n1,0\n0,2\n")
    vnsframe("cluster rows.csv -k 1 --method means --metric cosine --out plan")
    assigned = vnsframe.json("assign rows.csv --using plan")["distances"]
    assert pd.read_csv("plan/rows.csv").distance.tolist() == pytest.approx([1 - 0.5**0.5] * 2) == assigned


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--demand parcels --size-max 6", "The total demand is 14, but 2 clusters can hold at most 2 × 6 = 12"),
        ("--demand town --size-max 9", "town"),
        ("--balance 5", "a share below 1"),
        ("--capacity Nowhere=3", "no site 'Nowhere'"),
        ("--capacity parcels --method means", "use medoids"),
    ],
)
def test_bad_limits_are_refused_and_nothing_is_saved(vnsframe, options, message):
    assert message in " ".join(vnsframe.error(f"cluster towns.csv -k 2 {options} --out plan").split())
    assert not list(Path().glob("plan/*"))


def test_a_recipe_that_finds_no_way_to_keep_the_limits_says_so_and_fails(vnsframe):
    Path("costs.csv").write_text("client,N,S\na,1,inf\nb,1,inf\nc,1,inf\nd,inf,1\n")
    keys = ["data=costs.csv", "metric=precomputed", "size_max=2", "n_clusters=2"]
    line = "run limited-kmedoids.yaml" + "".join(f" --set problem.{key}" for key in keys)
    said = vnsframe(f"{line} --json", status=1)
    assert json.loads(said.out)["feasible"] is False
    assert "No feasible solution was found" in said.err


def test_a_report_on_categories_draws_the_outliers(vnsframe, customers):
    vnsframe("cluster customers.csv -k 3 --metric gower --outliers 2 --out plan")
    assert "is an outlier" in Path("plan/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("options", ["", "--method means", "--metric gower --ignore plan"])
def test_a_slip_that_is_left_out_does_not_flatten_its_column(vnsframe, customers, options):
    customers.loc[0, "age"], customers["spend"] = 9999, np.tile([100, 300, 200], 20)
    customers.assign(again=customers.age * 12).to_csv("slip.csv", index=False)
    result = vnsframe.json(f"cluster slip.csv -k 3 --outliers 1 {options}")
    assert result["solution"]["labels"] == [-1] + [2] * 9 + [0] * 30 + [1] * 20
    assert vnsframe.json(f"cluster slip.csv -k 3 {options}")["solution"]["sizes"] != result["solution"]["sizes"]
