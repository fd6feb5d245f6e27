import io
import json
import sys
from pathlib import Path

import pandas as pd
import pytest

from vnsframe import InputError
from vnsframe_location import locate

DEPOTS = "locate towns.csv --sites depots.csv --weight people"


def names(document):
    return [site["name"] for site in document["plan"]["sites"]]


@pytest.mark.parametrize(
    ("options", "objective", "opened"),
    [
        ("-k 2", 13, ["a", "e"]),
        ("-k 2 --model center", 8, ["c", "e"]),
        ("-k 1 --model max-cover --radius 1", 7, ["b"]),
        ("--model set-cover --radius 1", 3, ["b", "d", "e"]),
        ("--model fixed-charge --opening-cost 5", 18, ["a", "d", "e"]),
        ("--model fixed-charge --opening-cost a=99,b=1,c=99,d=99,e=1", 17, ["b", "e"]),
        ("-k 2 --capacity 3", 23, ["a", "e"]),
    ],
)
def test_each_model_is_solved_on_the_coordinates_alone_and_its_recipe_repeats_it(vnsframe, options, objective, opened):
    document = vnsframe.json(f"locate line.csv --weight people {options} --out plan")
    assert (document["objective"], names(document)) == (pytest.approx(objective), opened)
    assert json.loads(Path("plan/result.json").read_text()) == document
    assert vnsframe.json("run plan/recipe.yaml")["objective"] == pytest.approx(objective)
    assert not Path("plan/sites.geojson").exists()


def test_the_summary_and_the_files_agree_with_a_hand_count(vnsframe):
    text = " ".join(vnsframe("locate line.csv --weight people -k 2 --radius 1.5 --out plan").out.split())
    assert "proven to be optimal" in text
    for figure in (
        "Mean trip 1.3 ",
        "Worst trip 10 ",
        "Within 1.5 80.0% of people",
        "Beyond 1.5: 2 clients (2 people)",
    ):
        assert figure in text
    assert Path("plan/sites.csv").read_text().splitlines()[:2] == [
        "site,position,kept,n_clients,total_weight,beyond_radius,mean_trip,worst_trip,name,x,y,people,age",
        "a,1,false,4,8,2,1.625,10,a,0,0,5,90",
    ]
    clients = pd.read_csv("plan/clients.csv")
    assert clients[["site", "trip", "left_out"]].to_numpy().tolist() == [
        ["a", 0, False],
        ["a", 1, False],
        ["a", 2, True],
        ["a", 10, True],
        ["e", 0, False],
    ]


def test_degrees_are_found_by_name_and_measured_as_cluster_measures_them(vnsframe):
    document = vnsframe.json(f"{DEPOTS} -k 2")
    clustered = vnsframe.json("cluster towns.csv --sites depots.csv --weight people --metric haversine -k 2")
    assert (document["objective"], document["plan"]["unit"]) == (pytest.approx(clustered["objective"]), "km")
    assert vnsframe.json(f"{DEPOTS} -k 2 --radius 10mi")["plan"]["radius"] == 16.09344


@pytest.mark.parametrize("option", ["--open dover", "--open 3", "--open #3", "--open-column open"])
def test_an_open_site_stays_and_is_marked(vnsframe, option):
    sites = vnsframe.json(f"{DEPOTS} -k 2 {option}")["plan"]["sites"]
    assert [(site["name"], site["kept"]) for site in sites] == [("Wakefield", False), ("Dover", True)]


def test_costs_and_capacities_come_from_the_sites_columns(vnsframe):
    options = "--model fixed-charge --opening-cost rent --capacity room --demand people"
    sites = vnsframe.json(f"{DEPOTS} {options}")["plan"]["sites"]
    assert [(site["load"], site["capacity"], site["opening_cost"]) for site in sites] == [
        (800, 900, 50),
        (300, 900, 70),
    ]


def test_a_range_gives_the_curve_and_a_later_plan_removes_it(vnsframe):
    curve = vnsframe.json("locate line.csv --weight people -k 1..3 --out plan")["plan"]["curve"]
    assert [(point["sites"], point["objective"]) for point in curve] == [(1, 73), (2, 13), (3, 3)]
    assert pd.read_csv("plan/curve.csv").names.tolist()[1:] == ["a, e", "a, d, e"]
    assert "already holds" in vnsframe.error("locate line.csv -k 1 --out plan")
    vnsframe("locate line.csv -k 1 --out plan --force")
    assert not Path("plan/curve.csv").exists()


def test_a_long_table_brings_its_unit_and_names_the_unreached(vnsframe):
    text = vnsframe("locate times.csv --long -k 1 --radius 300s --out plan")
    assert "No open site reaches 1 client. Beyond 5 min: 1 client." in text.out
    assert Path("plan/clients.csv").read_text().splitlines()[1:4] == [
        "ann,South,2,9,true",
        "bob,South,2,2,false",
        "cy,,,,true",
    ]


def test_every_node_of_a_network_is_a_client_and_a_number_is_a_name(vnsframe):
    Path("roads.csv").write_text("a,b,km,minutes\n10,20,1,5\n20,30,1,7\n30,10,1,100\n")
    line = "locate --network roads.csv --ends a,b --length minutes -k 1"
    assert vnsframe.json(f"{line} --open 30")["plan"]["trips"] == [12, 7, 0]
    assert vnsframe.json(f"{line} --open 30 --directed --outward --out plan")["plan"]["trips"] == [100, 105, 0]
    assert Path("plan/clients.csv").read_text().splitlines()[1] == "10,30,3,100,false"
    assert "no site '2'" in vnsframe.error(f"{line} --open 2")


def test_standard_input_is_read_once(vnsframe, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("line.csv").read_bytes())))
    assert names(vnsframe.json("locate - -k 2 --open b --out plan")) == ["b", "e"]


def test_a_failure_while_saving_leaves_the_earlier_plan(vnsframe, monkeypatch):
    vnsframe(f"{DEPOTS} -k 2 --out plan")
    before = {file.name: file.read_bytes() for file in Path("plan").iterdir()}

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("vnsframe_location.report.plan_files.geojson", full_disk)
    assert "No space" in vnsframe.error(f"{DEPOTS} -k 1 --out plan --force")
    assert {file.name: file.read_bytes() for file in Path("plan").iterdir()} == before


def test_an_input_is_never_replaced(vnsframe):
    Path("depots.csv").rename("sites.csv")
    assert "is an input" in vnsframe.error("locate towns.csv --sites sites.csv -k 1 --out . --force")
    with pytest.raises(InputError, match="is an input"):
        locate("towns.csv", sites="sites.csv", n_sites=1).save(".", force=True)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("locate", "Give the clients"),
        ("locate absent.csv -k 1", "absent.csv: No such file"),
        ("locate half.csv -k 1", "row 3, column 'lon': an empty cell is not a coordinate"),
        ("locate line.csv", "needs the number of sites"),
        ("locate line.csv -k 1 --model cover", "no model 'cover'"),
        ("locate line.csv -k 1 --radius near", "must be a number"),
        ("locate line.csv -k 1 --radius 2km", "unit of the trips is not known"),
        ("locate towns.csv -k 1 --radius 10min", "trips are in km"),
        ("locate line.csv -k 1 --length km", "--length is for a road network"),
        ("locate line.csv -k 1 --layer homes", "not a GIS file"),
        ("locate towns.csv -k 1 --sites line.csv", "line.csv: its coordinates have no stated system"),
        (f"{DEPOTS} -k 1 --open Dove", "Did you mean 'Dover'"),
    ],
)
def test_bad_input_is_named(vnsframe, line, complaint):
    assert complaint in vnsframe.error(line)
