"""Roads from a GIS layer of lines."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from vnsframe import InputError
from vnsframe_location import Network, locate

UTM, ORIGIN = 32633, np.array([500_000, 5_800_000])
"""On the zone's middle, where a metre of the grid is 1.0004 on the Earth."""
pytestmark = pytest.mark.filterwarnings("ignore:The largest part")


def layer(shapes, **columns):
    return gpd.GeoDataFrame(columns, geometry=shapely.transform(shapes, lambda km: km * 1000 + ORIGIN), crs=UTM)


def places(*points):
    return layer(shapely.points(points))


STREETS = layer(
    shapely.from_wkt(
        [
            "LINESTRING (0 0, 1 0, 4 0)",
            "MULTILINESTRING ((1 0, 1 2), (1 2, 3 2))",
            "LINESTRING Z (3 2 9, 3 -1 9)",  # A bridge over the first.
        ]
    ),
    minutes=[8, 2, 30],
    oneway=["F", "B", None],
)
ENDS = places((0, 0), (4, 0), (3, -1))


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"directed": False}, [[0, 4, 8], [4, 0, 10], [8, 10, 0]]),
        ({}, [[0, 4, 8], [np.inf, 0, np.inf], [np.inf, 10, 0]]),
        ({"directed": False, "length": "minutes"}, [[0, 8, 34], [8, 0, 38], [34, 38, 0]]),
    ],
)
@pytest.mark.parametrize("crs", [UTM, 4326, 3857])
def test_lines_meet_at_shared_vertices_and_are_measured_on_the_earth(keys, expected, crs):
    area = Network(STREETS.to_crs(crs), clients=ENDS, **keys).area
    assert area.costs(np.arange(3)) == pytest.approx(np.array(expected), rel=5e-4)


def test_the_command_reads_a_layer_of_roads_and_its_recipe_repeats_the_plan(vnsframe):
    STREETS.to_file("town.gpkg", layer="roads")
    ENDS.to_file("town.gpkg", layer="homes")
    line = "locate town.gpkg --layer homes --network town.gpkg --undirected -k 1 --radius 5000m"
    assert "--network-layer for the roads" in vnsframe.error(line)
    assert "feature 1 is a Point" in vnsframe.error(f"{line} --network-layer homes")
    document = vnsframe.json(f"{line} --network-layer roads --out plan")
    assert (document["plan"]["unit"], document["plan"]["left_out"]) == ("km", [2])
    assert vnsframe.json("run plan/recipe.yaml")["objective"] == document["objective"] == pytest.approx(12, rel=5e-4)


def test_a_layer_whose_rows_name_their_nodes_may_be_an_edge_list():
    edges = STREETS.assign(u=["a", "b", "c"], v=["b", "c", "d"]).drop(columns="oneway")
    assert locate(["a", "d"], network=edges, ends="u,v", n_sites=1).objective == 40
    assert locate(["a", "d"], network=edges.set_index(["u", "v"]), n_sites=1).objective == 40


def test_bad_lines_are_named():
    with pytest.raises(InputError, match="states no coordinate system"):
        locate(network=STREETS.set_crs(None, allow_override=True), n_sites=1)
    with pytest.raises(InputError, match="column 'minutes': an empty cell is not a length"):
        locate(network=STREETS.assign(minutes=pd.Series([1, None, 2])), length="minutes", n_sites=1)
