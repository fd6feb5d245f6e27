"""A network from a graph: GraphML, a NetworkX graph or a SciPy sparse matrix."""

from __future__ import annotations

import io
import math
from collections import defaultdict
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from vnsframe import InputError, did_you_mean
from vnsframe.output import listed
from vnsframe_location.networks.edge_lists import LENGTHS
from vnsframe_location.networks.node_names import as_names, numbers_of
from vnsframe_location.networks.roads import Roads, shortest_arcs

Attributes = dict[str, Any]


class Graph(NamedTuple):
    """What GraphML and NetworkX both hold."""

    nodes: pd.DataFrame
    """Their attributes, by name."""
    edges: list[tuple[str, str, bool]]
    """Each one's nodes, and whether it runs one way."""
    lengths: dict[str, list[Any]]
    """For each attribute that the edges have, its values if they may be the lengths."""
    crs: str | None


class _Gatherer:
    """It keeps only what may be a length, since the geometry and the names of a city's roads are large."""

    def __init__(self, length: str | None) -> None:
        self.wanted: tuple[str, ...] = LENGTHS if length is None else (length,)
        self.edges: list[tuple[str, str, bool]] = []
        self.lengths: dict[str, list[Any]] = {}

    def add(self, tail: str, head: str, one_way: bool, attributes: Attributes) -> None:
        for name in attributes.keys() - self.lengths.keys():
            if not self.lengths:  # The first may be the only one, which is the length whatever its name.
                self.wanted += (name,)
            self.lengths[name] = [None] * len(self.edges) if name in self.wanted else []
        self.edges.append((tail, head, one_way))
        for name in self.lengths.keys() & self.wanted:
            self.lengths[name].append(attributes.get(name))


def read_networkx(graph: Any, length: str | None) -> Graph:
    names, gatherer = dict(zip(graph, as_names(graph), strict=True)), _Gatherer(length)
    for tail, head, attributes in graph.edges(data=True):
        gatherer.add(names[tail], names[head], graph.is_directed(), attributes)
    nodes = pd.DataFrame([graph.nodes[node] for node in names], list(names.values()))
    return Graph(nodes, gatherer.edges, gatherer.lengths, graph.graph.get("crs") and str(graph.graph["crs"]))


def read_graphml(data: bytes, length: str | None) -> Graph:
    """Element by element. NetworkX's reader holds the whole document, in several times the memory."""
    keys: dict[str | None, str] = {}
    defaults: dict[str, Attributes] = defaultdict(dict)
    nodes, gatherer, about, one_way = {}, _Gatherer(length), {}, True

    def attributes(element: ElementTree.Element, tag: str) -> Attributes:
        given = {keys[key]: child.text for child in element if (key := child.get("key")) in keys}
        return defaults["all"] | defaults[tag] | given

    try:
        for event, element in ElementTree.iterparse(io.BytesIO(data), ("start", "end")):
            tag = element.tag.rpartition("}")[2]
            if event == "start":
                one_way = element.get("edgedefault") != "undirected" if tag == "graph" else one_way
            elif tag == "key":
                name = keys[element.get("id")] = element.get("attr.name") or element.attrib["id"]
                for default in element.findall("{*}default"):
                    defaults[element.get("for", "all")][name] = default.text
            elif tag == "node":
                nodes[element.attrib["id"]] = attributes(element, tag)
                element.clear()
            elif tag == "edge":
                directed = element.get("directed", str(one_way)).lower() in ("true", "1")
                gatherer.add(element.attrib["source"], element.attrib["target"], directed, attributes(element, tag))
                element.clear()
            elif tag == "graph":
                about = attributes(element, tag)
    except ElementTree.ParseError as error:
        raise InputError(f"The GraphML cannot be read: {error}.") from None
    except KeyError as error:
        raise InputError(f"The GraphML has a <{tag}> without its {error}.") from None
    return Graph(pd.DataFrame(nodes.values(), list(nodes)), gatherer.edges, gatherer.lengths, about.get("crs"))


def from_graph(graph: Graph, length: str | None, directed: bool | None) -> Roads:
    names = graph.nodes.index.to_numpy(object)
    if not graph.edges:
        raise InputError("The graph has no edges.")
    for name in names[graph.nodes.index.duplicated()]:
        raise InputError(f"Two nodes of the graph are both written '{name}'.")
    *ends, one_way = (np.array(column, object) for column in zip(*graph.edges, strict=True))
    tails, heads = (numbers_of(end, names) for end in ends)
    for unknown in np.append(ends[0][tails < 0], ends[1][heads < 0]):
        raise InputError(f"An edge ends at '{unknown}', which is not a node of the graph.")
    one_way = one_way.astype(bool)
    if directed and not one_way.any():
        raise InputError("The graph is undirected, so it cannot say which way a road runs.")
    length = _length_name(graph, length)
    lengths = np.ones(len(tails)) if length is None else np.array([*map(_as_number, graph.lengths[length])])
    for edge in np.flatnonzero(~(lengths >= 0)):
        _refuse(names[tails[edge]], names[heads[edge]], f"'{length}'", graph.lengths[str(length)][edge])
    return _roads(names, tails, heads, lengths, one_way & (directed is not False), length)


def from_sparse(matrix: Any, directed: bool | None) -> Roads:
    """As SciPy's `csgraph` takes it: [from, to], where a zero that is stored is a road."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.shape[0] or matrix.dtype.kind == "c":
        raise InputError(f"A network's matrix must be square and real; this is {matrix.dtype} of shape {matrix.shape}.")
    arcs = matrix.tocsr().tocoo()
    tails, heads, lengths = arcs.row, arcs.col, arcs.data.astype(float)
    for arc in np.flatnonzero(~(lengths >= 0)):
        _refuse(tails[arc], heads[arc], "length", lengths[arc])
    names = as_names(range(matrix.shape[0]))
    return _roads(names, tails, heads, lengths, np.full(len(tails), directed is not False), None)


def _roads(
    names: np.ndarray, tails: np.ndarray, heads: np.ndarray, lengths: np.ndarray, one_way: np.ndarray, length: Any
) -> Roads:
    both = np.append(tails, heads), np.append(heads, tails), np.append(lengths, np.where(one_way, np.inf, lengths))
    measure = f" Lengths are '{length}'." if length else " Each counts as 1." if (lengths == 1).all() else ""
    how = "Each runs one way" if one_way.all() else "Some run one way" if one_way.any() else "They run both ways"
    note = f"Read {len(tails):,} edges between {len(names):,} nodes.{measure} {how}."
    return Roads(names=names, arcs=shortest_arcs(len(names), *both), length=length, notes=(note,))


def _length_name(graph: Graph, length: str | None) -> str | None:
    have = sorted(map(str, graph.lengths))
    if length is not None and length not in graph.lengths:
        raise InputError(f"No edge has '{length}'. {did_you_mean(length, have)}They have {listed(have) or 'nothing'}.")
    found = length or next((name for name in LENGTHS if name in graph.lengths), None)
    if found is None and len(have) > 1:
        raise InputError(f"Say with `length` which attribute holds the edges' lengths: {listed(have)}.")
    return found or next(iter(graph.lengths), None)


def _as_number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan


def _refuse(tail: Any, head: Any, what: str, value: Any) -> None:
    has = f"no {what}" if value is None else f"the {what} {value!s:.40}"
    raise InputError(f"The edge from '{tail}' to '{head}' has {has}: each needs a number from 0 up.")
