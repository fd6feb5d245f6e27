import gzip
import json
import sys
import zipfile
from pathlib import Path

import geopandas as gpd
import networkx
import numpy as np
import pandas as pd
import pyproj
import pytest
import shapely

from vnsframe import InputError
from vnsframe_location import locate

CLIENTS = pd.DataFrame(
    {
        "name": ["Harlem", "Chelsea", "Astoria", "Flatbush", "Jamaica", "Bronx"],
        "people": [120, 40, 80, 100, 60, 90],
        "lon": [-73.946, -74.001, -73.923, -73.959, -73.789, -73.865],
        "lat": [40.812, 40.746, 40.764, 40.641, 40.702, 40.845],
    }
)
SITES = pd.DataFrame(
    {"depot": ["North", "Middle", "South"], "lon": [-73.91, -73.95, -73.88], "lat": [40.82, 40.75, 40.66]}
)
UTM, FEET, MERCATOR = 32618, 2263, 3857


def layer(frame, crs=4326):
    points = gpd.points_from_xy(frame.lon, frame.lat)
    return gpd.GeoDataFrame(frame.drop(columns=["lon", "lat"]), geometry=points, crs=4326).to_crs(crs)


def geodesic_km():
    pairs = CLIENTS.merge(SITES, how="cross")
    metres = pyproj.Geod(ellps="WGS84").inv(pairs.lon_x, pairs.lat_x, pairs.lon_y, pairs.lat_y)[2]
    return np.reshape(metres, (len(CLIENTS), len(SITES))) / 1000


def assert_true_trips(trips):
    assert trips == pytest.approx(geodesic_km().min(axis=1), rel=0.005)


@pytest.mark.parametrize("sites_crs", [4326, FEET, MERCATOR])
@pytest.mark.parametrize("crs", [4326, 4269, UTM, FEET, MERCATOR])
def test_trips_are_true_km_whatever_the_systems(crs, sites_crs):
    plan = locate(layer(CLIENTS, crs), sites=layer(SITES, sites_crs), n_sites=3, weights="people")
    assert_true_trips(plan.trips)
    assert (plan.places.unit, plan.site_names) == ("km", ["North", "Middle", "South"])


def test_a_true_grid_is_measured_as_a_gis_would_and_web_mercator_is_not():
    clients, sites = layer(CLIENTS, FEET), layer(SITES, FEET)
    feet = [sites.distance(point).min() for point in clients.geometry]
    assert locate(clients, sites=sites, n_sites=3).trips == pytest.approx(np.multiply(feet, 1.2 / 3937), rel=1e-9)
    assert "distorts distances here by up to 32" in locate(layer(CLIENTS, MERCATOR), n_sites=1).summary()


@pytest.mark.parametrize("crs", [None, 4326, MERCATOR])
def test_city_blocks_are_measured_on_a_true_plane(crs):
    corner = pd.DataFrame({"lon": [10.0, 10.1], "lat": [60.0, 60.05]})
    earth = pyproj.Geod(ellps="WGS84")
    metres = earth.inv(10, 60.025, 10.1, 60.025)[2] + earth.inv(10, 60, 10, 60.05)[2]
    plan = locate(layer(corner, crs) if crs else corner, n_sites=1, metric="manhattan")
    assert plan.objective == pytest.approx(metres / 1000, rel=1e-3)


def save(frame, name):
    if name.endswith(".parquet"):
        frame.to_parquet(name)
    elif name.endswith(".gz"):
        Path(name).write_bytes(gzip.compress(frame.to_json().encode()))
    elif name.endswith(".zip"):
        frame.to_file("inner.shp")
        with zipfile.ZipFile(name, "w") as archive:
            archive.writestr("__MACOSX/data/._inner.shp", "shadow")
            for part in Path().glob("inner.*"):
                archive.write(part, f"data/{part}")
    else:
        frame.to_file(name, driver="GeoJSON" if name.endswith("json") else None)


@pytest.mark.parametrize("suffix", ["geojson", "json", "geojson.gz", "gpkg", "shp", "zip", "parquet"])
def test_each_format_is_read_and_the_plan_is_written_in_the_right_place(vnsframe, suffix):
    save(layer(CLIENTS, FEET), f"clients.{suffix}")
    save(layer(SITES, MERCATOR), f"sites.{suffix}")
    document = vnsframe.json(f"locate clients.{suffix} --sites sites.{suffix} --weight people -k 3 --out plan")
    assert_true_trips(document["plan"]["trips"])
    for name, frame in (("clients", CLIENTS), ("sites", SITES)):
        written = gpd.read_file(f"plan/{name}.geojson")
        assert written.crs == 4326
        assert written.get_coordinates().to_numpy() == pytest.approx(frame[["lon", "lat"]].to_numpy(), abs=1e-6)
    assert gpd.read_file("plan/clients.geojson").people.tolist() == CLIENTS.people.tolist()
    assert vnsframe.json("run plan/recipe.yaml")["objective"] == pytest.approx(document["objective"])


def test_layers_are_chosen_by_name_and_never_guessed(vnsframe):
    layer(CLIENTS).to_file("city.gpkg", layer="homes")
    layer(SITES, UTM).to_file("city.gpkg", layer="depots")
    assert_true_trips(vnsframe.json("locate city.gpkg --layer homes --sites-layer depots -k 3")["plan"]["trips"])
    assert "has the layers homes, depots" in vnsframe.error("locate city.gpkg -k 3")
    assert "no layer 'home'. Did you mean 'homes'" in vnsframe.error("locate city.gpkg --layer home -k 3")


def test_tables_and_layers_mix(vnsframe):
    CLIENTS.to_csv("clients.csv", index=False)
    SITES.rename(columns={"lon": "Longitude", "lat": "Latitude"}).to_csv("sites.csv", index=False)
    save(layer(CLIENTS, FEET).assign(lat=0, x=1), "clients.gpkg")
    save(layer(SITES, MERCATOR).assign(lat=0, lon=0), "sites.gpkg")
    for name, frame in (("clients", CLIENTS), ("sites", SITES)):
        grid = layer(frame, FEET).get_coordinates().set_axis(["E", "N"], axis=1)
        grid.assign(size=7).to_csv(f"{name}-grid.csv", index=False)
    for files in (
        "clients.csv --sites sites.csv",
        "clients.csv --sites sites.gpkg",
        "clients.gpkg --sites sites.csv",
        "clients.gpkg --sites sites-grid.csv --columns E,N --crs EPSG:2263",
        "clients-grid.csv --sites sites.csv --columns E,N --crs EPSG:2263",
        "clients-grid.csv --sites sites-grid.csv --columns E,N --crs EPSG:2263",
    ):
        assert_true_trips(vnsframe.json(f"locate {files} -k 3")["plan"]["trips"])
    assert "--crs" in vnsframe.error("locate clients.gpkg --sites sites-grid.csv -k 3")


def test_a_polygon_stands_inside_itself_and_a_feature_without_a_shape_is_named(vnsframe):
    square, ring = shapely.box(0, 50, 0.2, 50.2), shapely.Point(1, 50).buffer(0.2) - shapely.Point(1, 50).buffer(0.1)
    islands = shapely.MultiPolygon([shapely.box(2, 50, 2.1, 50.1), shapely.box(3, 50, 3.1, 50.1)])
    shapes = [square, ring, islands, None]
    save(gpd.GeoDataFrame({"name": list("abcd")}, geometry=shapes, crs=4326), "areas.geojson")
    assert "for want of coordinates: 1 client (d)" in vnsframe("locate areas.geojson -k 1 --out plan").out
    points = gpd.read_file("plan/clients.geojson").geometry.tolist()
    assert shapely.contains(shapes[:3], points[:3]).all()
    assert (points[0], points[3]) == (shapely.Point(0.1, 50.1), None)


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_a_missing_or_wrong_system_is_asked_for(vnsframe):
    save(layer(CLIENTS).set_crs(None, allow_override=True), "bare.shp")
    assert "states no coordinate system" in vnsframe.error("locate bare.shp -k 1")
    assert vnsframe.json("locate bare.shp -k 1 --crs EPSG:4326")["plan"]["unit"] == "km"
    Path("feet.geojson").write_text(json.dumps(layer(CLIENTS, FEET).__geo_interface__))
    SITES.to_csv("sites.csv", index=False)
    assert "not on the Earth in WGS 84" in vnsframe.error("locate feet.geojson -k 1")
    assert_true_trips(vnsframe.json("locate feet.geojson --sites sites.csv --crs EPSG:2263 -k 3")["plan"]["trips"])
    assert "'mars' is not a coordinate system" in vnsframe.error("locate bare.shp -k 1 --crs mars")
    with pytest.raises(InputError, match="these are in WGS 84 / UTM"):
        locate(layer(CLIENTS, UTM), n_sites=1, crs="EPSG:2263")


def test_a_radius_in_the_layers_own_unit_is_not_taken_for_km():
    with pytest.raises(InputError, match=r"the metre, write 5\b"):
        locate(layer(CLIENTS, UTM), n_sites=1, radius=5000)
    assert locate(layer(CLIENTS, UTM), n_sites=1, radius="5000 m").radius == 5


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("a.geojson", b'{"type": "FeatureCollection", "features": []}', "no features"),
        ("a.geojson", b'{"type": "FeatureCollection", "features": [{', "GeoJSON cannot be read"),
        ("a.json", b'{"rows": [1, 2]}', "GeoJSON cannot be read"),
        ("a.gpkg", b"SQLite format 3\0 and no more", "GeoPackage cannot be read"),
        ("a.shp", b"\0\0\x27\x0a", "a.shx is not beside it"),
    ],
)
def test_a_broken_file_is_named(vnsframe, name, content, complaint):
    Path(name).write_bytes(content)
    error = vnsframe.error(f"locate {name} -k 1")
    assert complaint in error and f"{name}: " in error


@pytest.mark.parametrize(("old", "new"), [('"Feature"', '"FEATURE"'), ('"Point"', '"Point."'), ("40.812", '"n/a"')])
def test_a_malformed_feature_is_never_passed_over(vnsframe, old, new):
    Path("a.geojson").write_text(layer(CLIENTS).to_json().replace(old, new, 1))
    assert "feature 1" in vnsframe.error("locate a.geojson -k 1")


def test_only_layers_need_the_extra(vnsframe, monkeypatch):
    save(layer(CLIENTS), "clients.geojson")
    CLIENTS.to_csv("clients.csv", index=False)
    for name in ("geopandas", "pyogrio", "pyproj", "shapely"):
        monkeypatch.setitem(sys.modules, name, None)
    assert "pip install geopandas" in vnsframe.error("locate clients.geojson -k 1")
    vnsframe("locate clients.csv -k 2 --out plan")
    assert len(json.loads(Path("plan/sites.geojson").read_text())["features"]) == 2


@pytest.mark.parametrize("crs", [4326, UTM])
def test_layers_are_snapped_to_a_network_in_its_own_system(vnsframe, crs):
    graph = networkx.MultiDiGraph(crs=f"epsg:{crs}")
    for node, (east, north) in enumerate(layer(CLIENTS, crs).get_coordinates().to_numpy().tolist()):
        graph.add_node(node, x=east, y=north)
    graph.add_edges_from([(a, b, {"length": 700.0}) for a in range(6) for b in (a - 1, a + 1) if 0 <= b < 6])
    networkx.write_graphml(graph, "roads.graphml")
    homes = CLIENTS.assign(lat=CLIENTS.lat + 0.001)
    layer(homes, FEET).to_file("city.gpkg", layer="homes")
    layer(CLIENTS[:1], MERCATOR).to_file("city.gpkg", layer="depots")
    line = "locate city.gpkg --layer homes --sites-layer depots --network roads.graphml -k 1 --radius 1.5km --out plan"
    plan = vnsframe.json(line)["plan"]
    assert (plan["trips"], plan["unit"], plan["left_out"]) == ([0, 700, 1400, 2100, 2800, 3500], "m", [3, 4, 5])
    written = gpd.read_file("plan/clients.geojson").get_coordinates().to_numpy()
    assert written == pytest.approx(homes[["lon", "lat"]].to_numpy(), abs=1e-6)
    assert "</i>road</span>" in Path("plan/report.html").read_text("utf-8")
    assert vnsframe.json("run plan/recipe.yaml")["objective"] == 10_500


@pytest.mark.parametrize(
    "shape",
    [
        shapely.Polygon([(179.9, -17), (-179.7, -17), (-179.7, -16), (179.9, -16)]),
        shapely.MultiPolygon([shapely.box(179.9, -17, 180, -16), shapely.box(-180, -17, -179.7, -16)]),
    ],
)
def test_a_polygon_across_the_date_line_stands_there(vnsframe, shape):
    save(gpd.GeoDataFrame({"name": ["Taveuni"]}, geometry=[shape], crs=4326), "areas.gpkg")
    vnsframe("locate areas.gpkg -k 1 --out plan")
    [point] = gpd.read_file("plan/clients.geojson").geometry
    assert (point.x, point.y) == pytest.approx((-179.9, -16.5))
