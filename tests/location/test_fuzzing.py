"""Whatever a planner's files and keywords hold, they end in a plan or in one of our errors."""

import json
from pathlib import Path

import pytest

from tests.fuzzing import damaged_data, damaged_text, fuzz
from vnsframe_location import locate
from vnsframe_location.commands.place_options import AmountOptions, as_number
from vnsframe_location.report.briefing import Briefing
from vnsframe_location.report.plan_files import plan_document

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning:pyogrio")

EDGES = "from,to,km,oneway\na,b,2,no\nb,c,3.5,yes\nc,d,1,-1\nd,a,4,\n"
NODES = "node,lat,lon,people\na,52.5,13.4,3\nb,52.501,13.4,0\nc,52.501,13.402,2\nd,52.5,13.402,1\n"
TOWNS = "town,lat,lon,people,rent,open\nA,52.5,13.4,3,5,no\nB,52.501,13.401,0,6,yes\nC,52.5,13.402,2,7,\n"
GRAPHML = """<graphml><key id="w" for="edge" attr.name="length"><default>3</default></key><key id="c" attr.name="crs"/>
<key id="x" for="node" attr.name="x"/><key id="y" for="node" attr.name="y"/><graph edgedefault="directed">
<node id="a"><data key="x">13.4</data><data key="y">52.5</data></node>
<node id="b"><data key="x">13.402</data><data key="y">52.5</data></node>
<edge source="a" target="b"><data key="w">2</data></edge><edge source="b" target="a" directed="false"/>
<data key="c">epsg:4326</data></graph></graphml>"""
CORNERS = [[13.4, 52.5], [13.402, 52.5], [13.402, 52.501], [13.4, 52.5]]
PLACES = [("Point", CORNERS[0]), ("Polygon", [CORNERS]), ("MultiPoint", CORNERS[1:3])]
LINES = [("LineString", CORNERS[:2]), ("MultiLineString", [CORNERS[1:3], CORNERS[2:]])]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"edges": EDGES, "nodes": NODES, "towns": TOWNS}.items():
        Path(f"{name}.csv").write_text(text)


def report(**keys):
    plan = locate(**{"n_sites": 2, "model": "centre", "max_time": 0, "seed": 0} | keys)
    assert plan.summary() and plan_document(Briefing(plan))


def saved(text, name="damaged.txt"):
    Path(name).write_text(text, encoding="utf-8")
    return name


@pytest.mark.parametrize(
    ("text", "role", "keys"),
    [
        (EDGES, "network", {}),
        ("source target cost reverse_cost\n1 2 2 -1\n2 3 1e3 4\n3 1 0 0\n", "network", {"model": "median"}),
        (GRAPHML, "network", {"clients": "towns.csv"}),
        (NODES, "nodes", {"network": "edges.csv", "clients": "towns.csv"}),
        (TOWNS, "clients", {"network": "edges.csv", "nodes": "nodes.csv", "weights": "people"}),
        (TOWNS, "clients", {"weights": "people", "metric": "manhattan"}),
        (TOWNS, "sites", {"clients": "towns.csv", "model": "median", "capacity": "rent", "open_column": "open"}),
    ],
    ids=["edges", "costs", "graphml", "nodes", "snapped", "positions", "sites"],
)
def test_damaged_text_ends_in_a_plan_or_a_clear_error(text, role, keys):
    fuzz(50, lambda rng: damaged_text(text, rng), lambda given: report(**{role: saved(given)}, **keys))


@pytest.mark.parametrize(("shapes", "role"), [(PLACES, "clients"), (LINES, "network")])
def test_a_damaged_layer_ends_in_a_plan_or_a_clear_error(shapes, role):
    features = [
        {"type": "Feature", "properties": {"name": kind, "oneway": "no"}, "geometry": {"type": kind, "coordinates": at}}
        for kind, at in shapes
    ]
    layer = {"type": "FeatureCollection", "features": features}
    fuzz(40, lambda rng: damaged_data(layer, rng), lambda given: report(**{role: saved(json.dumps(given), "a.json")}))


@pytest.mark.parametrize("places", [{}, {"network": "edges.csv", "nodes": "nodes.csv"}], ids=["points", "network"])
def test_odd_amounts_end_in_a_plan_or_a_clear_error(places):
    keys = {"n_sites": [2, 3], "radius": "800m", "weights": [3, 0, 2], "eligible": [True] * 3, "fixed": ["A", 2]}
    keys |= {"capacity": {"A": 4, "B": 9}, "demand": [1, 2, 1], "opening_costs": [5, 6, 7.5]}
    common = places | {"clients": "towns.csv", "model": "fixed-charge"}

    def use(values):
        report(**common, **dict(zip(keys, values, strict=False)))

    fuzz(60, lambda rng: damaged_data([*keys.values()], rng), use)


def test_odd_options_end_in_a_plan_or_a_clear_error():
    def use(texts):
        cost, capacity, radius = texts
        amounts = AmountOptions(opening_cost=cost, capacity=capacity).fields()
        report(clients="towns.csv", model="fixed-charge", radius=as_number(radius), **amounts)

    def make(rng):
        texts, which = [rng.choice(["rent", "2.5", "A=1,B=2,#3=4"]), "A=9,C=1e3", "0.5 km"], rng.randrange(3)
        return [damaged_text(text, rng) if place == which else text for place, text in enumerate(texts)]

    fuzz(60, make, use)
