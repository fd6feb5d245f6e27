import gzip

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from vnsframe import InputError
from vnsframe_location import Network, locate

INF = np.inf
ONE_WAY = [[0, 2, 5], [INF, 0, 3], [INF, INF, 0]]
TWO_WAY = [[0, 2, 5], [2, 0, 3], [5, 3, 0]]
pytestmark = pytest.mark.filterwarnings("ignore:The largest part")


def costs(source, **keys):
    area = Network(source, **keys).area
    return area.costs(np.arange(len(area.eligible))).tolist()


@pytest.fixture
def saved(tmp_path):
    def save(text, name="roads.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def city():
    """As OSMnx has it, with parallel edges."""
    graph = nx.MultiDiGraph(crs="epsg:4326", simplified=True)
    for node, x in [(5_000_000_001, 13.400), (7, 13.401), (9, 13.402)]:
        graph.add_node(node, y=52.5, x=x, street_count=3)
    graph.add_edge(5_000_000_001, 7, osmid=[1, 2], oneway=True, length=8.0, travel_time=1.0)
    graph.add_edge(
        5_000_000_001, 7, osmid=3, oneway=True, length=2.0, travel_time=4.0, geometry="LINESTRING (1 2, 3 4)"
    )
    graph.add_edge(7, 9, osmid=4, oneway=True, length=3.0, travel_time=1.0, name="Große Straße")
    return graph


def as_osmnx_saves(graph, path):
    graph = graph.copy()
    for data in [graph.graph, *graph.nodes.values(), *graph.edges.values()]:
        data.update({key: str(value) for key, value in data.items()})
    nx.write_graphml(graph, path)
    return path


@pytest.mark.parametrize(
    ("text", "keys", "expected"),
    [
        ("from,to,km\na,b,2\nb,c,3\na,b,7\nc,c,1\n", {}, TWO_WAY),
        ("from,to,km\na,b,2\nb,c,3\nc,a,inf\n", {"directed": True}, ONE_WAY),
        ("# a comment\n9 10 2.0\n10 200 3.0\n", {}, TWO_WAY),
        ("id;Länge;To Node;From Node\n1;2,0;2;1\n2;3,0;3;2\n", {"directed": True}, ONE_WAY),
        ("u,v,key,osmid,length,speed\n1.0,2.0,0,77,2,50\n2.0,3.0,0,78,3,50\n", {}, TWO_WAY),
        ("source,target,km,minutes\n1,2,9,2\n2,3,9,3\n", {"length": "minutes"}, TWO_WAY),
        ("km,road,here,there\n2,A1,1,2\n3,A2,2,3\n", {"ends": "here,there"}, TWO_WAY),
        ("from,to,length,oneway\n1,2,2,yes\n3,2,3,-1\n", {}, ONE_WAY),
        ("from,to,length,oneway\n1,2,2,False\n2,3,3,\n", {"directed": True}, TWO_WAY),
        ("from,to,length,oneway\n1,2,2,yes\n3,2,3,-1\n", {"directed": False}, TWO_WAY),
        ("u,v,length,oneway\n1,2,2,False\n2,1,7,False\n", {}, [[0, 2], [7, 0]]),
        ("u,v,length,oneway\n1,2,2,False\n2,1,7,True\n", {}, [[0, 2], [2, 0]]),
        ("id,source,target,cost,reverse_cost\n1,1,2,2,-1\n2,3,2,-1,3\n", {}, ONE_WAY),
        ("source,target,cost,reverse_cost\n1,2,2,-1\n3,2,-1,3\n", {"directed": False}, TWO_WAY),
        ("from,to\na,b\nb,c\n", {}, [[0, 1, 2], [1, 0, 1], [2, 1, 0]]),
        ("from,to,km\n1,2,0\n2,3,3\n", {}, [[0, 0, 3], [0, 0, 3], [3, 3, 0]]),
    ],
)
def test_edge_lists_are_read_as_people_save_them(saved, text, keys, expected):
    assert costs(saved(text), **keys) == expected


def test_tables_graphs_and_matrices_agree(city):
    edges = nx.to_pandas_edgelist(city).replace({5_000_000_001: 1})
    assert costs(edges.rename(columns={"source": "u", "target": "v"}).set_index(["u", "v"])) == ONE_WAY
    assert costs(np.array([[0, 1, 2.0], [1, 2, 3.0]])) == costs([("a", "b", 2), ("b", "c", 3)]) == TWO_WAY
    assert costs(city) == ONE_WAY
    assert costs(city.to_undirected()) == costs(city, directed=False) == TWO_WAY
    matrix = csr_array(([2, 3], ([0, 1], [1, 2])), shape=(3, 3))
    assert (costs(matrix), costs(matrix, directed=False)) == (ONE_WAY, TWO_WAY)
    assert costs(matrix, outward=True) == np.transpose(ONE_WAY).tolist()
    assert costs(csr_array(([0.0], ([0], [1])), shape=(2, 2))) == [[0, 0], [INF, 0]]


def test_graphml_is_read_as_osmnx_saves_it(city, tmp_path):
    path = as_osmnx_saves(city, tmp_path / "city.graphml")
    (zipped := tmp_path / "city.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert costs(path) == costs(zipped) == ONE_WAY
    assert costs(path, length="travel_time")[0] == [0, 1, 2]
    roads = Network(path).roads
    assert roads.names.tolist() == ["5000000001", "7", "9"] and roads.geographic
    assert roads.coordinates[2].tolist() == [13.402, 52.5]


def test_graphml_may_have_defaults_and_mixed_directions(saved):
    text = """<graphml><key id="w" for="edge" attr.name="km"><default>3</default></key><graph edgedefault="undirected">
        <edge source="a" target="b" directed="true"><data key="w">2</data></edge><edge source="b" target="c"/>
        <node id="a"/><node id="b"/><node id="c"/></graph></graphml>"""
    assert costs(saved(text)) == [[0, 2, 5], [INF, 0, 3], [INF, 3, 0]]


def test_nodes_may_be_tuples():
    plan = locate([(0, 0), (0, 2), (2, 1)], network=nx.grid_2d_graph(3, 3), sites=[(0, 1), (1, 1)], n_sites=1)
    assert (plan.site_names, plan.objective) == (["(0, 1)"], 4)


def test_a_table_of_nodes_gives_their_order_and_their_columns(saved):
    nodes = saved("node,lat,lon,people\nc,1,2,10\nlost,0,0,5\nb,1,2.001,1\na,1,2.002,1\n", "nodes.csv")
    plan = locate(network=[("a", "b", 2), ("b", "c", 3)], nodes=nodes, weights="people", n_sites=1)
    assert (plan.sites.tolist(), plan.site_names, plan.objective) == ([0], ["c"], 8)


@pytest.mark.parametrize(
    "clients",
    [
        [9, "7"],
        pd.DataFrame({"people": [3, 4], "Node ID": [9.0, 7.0]}),
        pd.DataFrame({"Latitude": [52.5001, 52.5], "Longitude": [13.4019, 13.4012], "people": [3, 4]}),
        np.array([[52.5001, 13.4019], [52.5, 13.4012]]),
        [(13.4019, 52.5001), (13.4012, 52.5)],
    ],
)
def test_clients_are_named_or_snapped(city, clients):
    assert Network(city, clients=clients).client_spots.nodes.tolist() == [2, 1]


def test_degrees_are_projected_to_the_networks_system(city):
    transformer = pytest.importorskip("pyproj").Transformer.from_crs(4326, 32633, always_xy=True)
    city.graph["crs"] = "EPSG:32633"
    for data in city.nodes.values():
        data["x"], data["y"] = transformer.transform(data["x"], data["y"])
    spots = Network(city, clients=pd.DataFrame({"lat": [52.5001], "lon": [13.402]})).client_spots
    assert spots.nodes.tolist() == [2] and spots.snaps == pytest.approx([11.1], abs=0.1)


def test_x_and_y_are_degrees_if_the_clients_are_in_degrees():
    nodes = pd.DataFrame({"node": ["east", "north"], "x": [10.003, 10], "y": [60, 60.002]})
    spots = Network([("east", "north", 1)], nodes=nodes, clients=pd.DataFrame({"lat": [60], "lon": [10]})).client_spots
    assert spots.nodes.tolist() == [0] and spots.snaps == pytest.approx([167], abs=1)


def test_far_snaps_are_named(city):
    clients = pd.DataFrame({"name": ["Mill", "Farm"], "lat": [52.5, 52.51], "lon": [13.4, 13.4]})
    with pytest.warns(UserWarning, match=r"1 client, .*Farm \(1,112 m\)\."):
        plan = locate(clients, network=city, n_sites=1)
    assert plan.places.client_spots.far.tolist() == [False, True]


def test_parts_are_reported_and_the_largest_can_be_kept():
    edges = [("a", "b", 1), ("b", "c", 1), ("y", "z", 1)]
    with pytest.warns(UserWarning, match="2 clients in 1 other part: y, z"):
        assert locate(network=edges, n_sites=2).objective == 3
    assert locate(network=edges, n_sites=1, largest_part=True).site_names == ["b"]


def test_a_list_that_looks_directed_gets_a_caution():
    with pytest.warns(UserWarning, match="directed=True"):
        costs([(1, 2, 1), (2, 1, 1), (2, 3, 1)])


@pytest.mark.parametrize(
    ("text", "keys", "complaint"),
    [
        ("from,to,km\na,b,2\nb,c,-3\n", {}, r"roads.csv: row 3, column 'km': '-3' is not a length"),
        ("from,to,km\na,b,2\nb,c,\n", {}, "row 3, column 'km': an empty cell is not a length"),
        ("from,to,km\na,b,2\nb,c,3\nc,d,far\n", {}, "row 4, column 'km': 'far' is not a number"),
        ("from,to,km\na,b,2\nb,,3\n", {}, "row 3, column 'to': an empty cell names no node"),
        ("from,to,km,minutes\na,b,2,3\n", {}, "`length` .*: km, minutes"),
        ("from,to,km\na,b,2\n", {"length": "kms"}, "no column 'kms'"),
        ("p,q,r,s\n1,2,3,4\n", {}, "`ends`"),
        ("from,to,km,oneway\na,b,2,perhaps\n", {}, "'perhaps' does not say"),
        ("from,to,km\nAlton,b,2\n", {"clients": ["b", "Altom"]}, "Client 1 .*'Altom', is not a node.*'Alton'"),
        ("from,to,km\na,b,2\n", {"sites": pd.DataFrame({"node": ["a", "z"]})}, "row 2, column 'node': 'z' is not"),
        ("from,to,km\na,b,2\n", {"clients": np.ones((2, 2))}, "`nodes`"),
        ("from,to,km\na,b,2\n", {"nodes": pd.DataFrame({"node": ["a"], "x": [1], "y": [1]})}, "no row for .* b"),
        ("from,to,km\na,b,2\nb,c,1\ny,z,1\n", {"clients": ["z"], "largest_part": True}, "outside the largest part"),
        ("from,to,km\na,b,2\n", {"weights": "people"}, "no table"),
        ("from,to,km\na,b,2\n", {"weights": [1, -1]}, "weight of 'b' is -1"),
        ("from,to,km\na,b,2\n", {"scale": "robust"}, "`scale` cannot apply"),
        ("from,to,km\na,b,2\n", {"metric": "haversine"}, "`metric` cannot apply"),
        ("from,to,km\na,b,2\nb,c,1\nc,d,1e30\n", {}, "1e\\+30 would drown"),
        ("<graphml><graph><node id='a'/>", {}, "GraphML cannot be read"),
        ("<graphml><graph><node id='a'/><edge source='a' target='q'/></graph></graphml>", {}, "ends at 'q'"),
    ],
)
def test_bad_input_is_named(saved, text, keys, complaint):
    with pytest.raises(InputError, match=complaint):
        locate(network=saved(text), n_sites=1, **keys)


def test_bad_graphs_are_named(city):
    with pytest.raises(InputError, match="No client lies near the network"):
        costs(city, clients=pd.DataFrame({"lon": [52.5], "lat": [13.4]}))
    with pytest.raises(InputError, match=r"No edge has 'traveltime'. Did you mean 'travel_time'"):
        costs(city, length="traveltime")
    with pytest.raises(InputError, match="from '1' to '0' has the length -2"):
        costs(csr_array([[0, 1], [-2, 0]]))
    city.add_edge(9, 7)
    with pytest.raises(InputError, match="from '9' to '7' has no 'length'"):
        costs(city)
