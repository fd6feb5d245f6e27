from pathlib import Path

import pandas as pd
import pytest

TOWNS = "town,lat,lon,people\nLeeds,53.8,-1.55,800\nYork,53.96,-1.08,200\nBath,51.38,-2.36,90\nWells,51.21,-2.65,12\n"
DEPOTS = "depot,lon,lat,open\nLeeds,-1.55,53.8,no\nBristol,-2.59,51.45,\nDover,1.31,51.13,yes\n"
TIMES = "from,to,minutes\nann,North,4\nann,South,9\nbob,South,2\ncy,East,1\ndi,South,3\n"


@pytest.fixture(autouse=True)
def files(tmp_path):
    for name, text in {"towns": TOWNS, "depots": DEPOTS, "times": TIMES}.items():
        (tmp_path / f"{name}.csv").write_text(text)


def test_sites_are_chosen_from_their_own_list_with_distances_in_km(vnsframe):
    vnsframe("cluster towns.csv --sites depots.csv --metric haversine --weight people -k 2 --out plan")
    rows, centres = pd.read_csv("plan/rows.csv"), pd.read_csv("plan/centres.csv")
    assert rows.site.tolist() == ["Leeds", "Leeds", "Bristol", "Bristol"]
    assert rows.distance[:2].tolist() == pytest.approx([0, 35.6], abs=0.1)
    assert centres[["depot", "total_weight"]].to_numpy().tolist() == [["Leeds", 1000], ["Bristol", 102]]


@pytest.mark.parametrize("option", ["--open dover", "--open 3", "--open-column open"])
def test_an_open_site_stays_though_it_serves_nobody(vnsframe, option):
    document = vnsframe.json(f"cluster towns.csv --sites depots.csv --metric haversine -k 3 {option}")
    assert (document["solution"]["sites"][-1], document["solution"]["sizes"]) == ("Dover", [2, 2, 0])
    assert (
        "Dover"
        in vnsframe.json(f"cluster towns.csv --sites depots.csv --metric haversine -k 1 {option}")["solution"]["sites"]
    )


def test_the_column_of_open_rows_is_not_clustered(vnsframe):
    Path("rows.csv").write_text("x,open\n0,1\n5,0\n6,0\n7,0\n")
    document = vnsframe.json("cluster rows.csv -k 1 --open-column open")
    assert (document["data"]["columns"], document["solution"]["medoid_indices"]) == (["x"], [0])


def test_a_client_that_no_site_reaches_is_reported(vnsframe):
    text = vnsframe("cluster times.csv --long -k 1 --out plan")
    assert "No chosen site reaches 1 client: cy" in text.err
    assert "reaches 1 client: cy" in Path("plan/report.html").read_text("utf-8")
    assert Path("plan/rows.csv").read_text() == (
        "from,cluster,site,distance,flag\nann,0,South,9,\nbob,0,South,2,\ncy,-1,,,unreached\ndi,0,South,3,\n"
    )
    assert vnsframe.json("assign times.csv --using plan")["labels"] == [0, 0, -1, 0]


def test_the_choice_of_k_reaches_every_client_first(vnsframe):
    assert vnsframe.json("cluster times.csv --long -k 1..2")["solution"]["sites"] == ["South", "East"]


def test_a_rectangular_matrix_names_its_sites(vnsframe):
    Path("costs.csv").write_text("client,demand,A,B,C\nx,1,1,5,9\ny,1,2,5,9\nz,10,9,5,1\n")
    line = "cluster costs.csv --metric precomputed --weight demand"
    Path("plan.json").write_text(vnsframe(f"{line} -k 2 --json").out)
    solution = vnsframe.json(f"{line} --start plan.json")["solution"]
    assert (solution["sites"], solution["medoid_indices"], solution["cost"]) == (["A", "C"], [0, 2], 13)
    assert vnsframe.json("assign costs.csv --using plan.json")["labels"] == [0, 0, 1]


def test_an_or_library_file_brings_its_own_k(vnsframe):
    Path("graph.txt").write_text("4 3 2\n1 2 1\n2 3 50\n3 4 2\n")
    assert vnsframe.json("cluster graph.txt")["solution"]["cost"] == 3


def test_clients_and_sites_may_share_a_workbook(vnsframe):
    with pd.ExcelWriter("plan.xlsx") as book:
        for name in ("towns", "depots"):
            pd.read_csv(f"{name}.csv").to_excel(book, sheet_name=name, index=False)
    solution = vnsframe.json("cluster plan.xlsx --sites-sheet depots --metric haversine -k 2")["solution"]
    assert solution["sites"] == ["Leeds", "Bristol"]
