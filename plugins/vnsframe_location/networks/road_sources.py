"""The one way in for a network: a file, a table, a layer, a graph or a matrix, with the coordinates of its nodes."""

from __future__ import annotations

import os
import re
from typing import Any

import attrs
import numpy as np
import pandas as pd
from scipy.sparse import issparse

from vnsframe import InputError
from vnsframe.output import listed
from vnsframe_cluster import Table, TableOptions, is_file, load_table, naming, read_bytes
from vnsframe_location.gis.layers import layer_format, read_layer
from vnsframe_location.gis.positions import read_positions
from vnsframe_location.gis.systems import DEGREES, as_system
from vnsframe_location.networks import graphs
from vnsframe_location.networks.edge_lists import from_edge_list
from vnsframe_location.networks.lines import from_lines
from vnsframe_location.networks.node_names import IDENTIFIER, NODE, called, names_in, numbers_of
from vnsframe_location.networks.roads import Roads
from vnsframe_location.networks.spots import read_coordinates

_OSMNX_UNITS: dict[Any, str] = {"length": "m", "travel_time": "s"}
_GRAPHML = re.compile(rb"<(\w+:)?graphml\b")


def read_roads(
    source: Any,
    options: TableOptions,
    *,
    length: str | int | None = None,
    directed: bool | None = None,
    ends: str | None = None,
    nodes: Any = None,
    layer: str | None = None,
    crs: Any = None,
) -> Roads:
    """`crs` is the system of any coordinates that state none."""
    with naming(source if isinstance(source, str | os.PathLike) else "the network"):
        if format := layer_format(source):
            found = read_layer(source, format, layer)
            if ends is None and nodes is None and found.attributes.index.nlevels == 1:  # OSMnx's index has the nodes.
                return from_lines(found, length, directed, crs)
            source = found.attributes
        elif layer is not None:
            raise InputError(f"It is not a GIS file, so it has no layer '{layer}'.")
        roads = _read(source, options, length, directed, ends)
    crs = None if crs is None else as_system(crs).to_string()
    if isinstance(nodes, str | os.PathLike) and layer_format(nodes):
        nodes = read_positions(nodes, TableOptions(), None, crs).source
    if nodes is not None:
        with naming(nodes if is_file(nodes) else "the nodes"):
            roads = _with_nodes(roads, _table(nodes, attrs.evolve(options, sep=None, header=None, sheet=None)))
    return _with_coordinates(roads, str(nodes.crs) if getattr(nodes, "crs", None) else crs)


def _with_coordinates(roads: Roads, crs: str | None) -> Roads:
    """Those in its table of nodes: by their columns' names or, without a header, in the last two."""
    if (table := roads.table) is None:
        return roads
    columns = list(range(table.width))
    found = read_coordinates(table, columns if table.header else columns[table.width != 2 :][-2:])
    if found is None or (table.header and not found.ordered):
        return roads
    return attrs.evolve(roads, coordinates=found.values, crs=roads.crs or (DEGREES if found.degrees else crs))


def _read(source: Any, options: TableOptions, length: Any, directed: bool | None, ends: str | None) -> Roads:
    if issparse(source):
        if length is not None or ends is not None:
            raise InputError("A matrix has no columns for `length` or `ends` to name: its entries are the lengths.")
        return graphs.from_sparse(source, directed)
    source = read_bytes(source) if isinstance(source, str | os.PathLike) else source
    if hasattr(source, "is_directed"):
        graph = graphs.read_networkx(source, length)
    elif isinstance(source, bytes) and _GRAPHML.search(source[:2000]):
        graph = graphs.read_graphml(source, length)
    else:
        return from_edge_list(_table(source, options), length, directed, ends)
    if ends is not None:
        raise InputError("A graph has no columns for `ends` to name.")
    roads = graphs.from_graph(graph, length, directed)
    table = load_table(graph.nodes.rename_axis("node").reset_index(allow_duplicates=True), TableOptions())
    return attrs.evolve(roads, table=table, crs=graph.crs, unit=_OSMNX_UNITS.get(roads.length, "") * bool(graph.crs))


def _table(source: Any, options: TableOptions) -> Table:
    """OSMnx keeps the nodes of its tables in their indices."""
    if is_file(source) or isinstance(source, bytes):
        return load_table(source, options)
    if not hasattr(source, "columns"):
        if not (isinstance(source, list | tuple | np.ndarray) and len(source)):
            raise InputError(f"This must be a file, a table, a graph or a sparse matrix; got {source!r:.60}.")
        source = pd.DataFrame(source)
        if source.shape[0] == source.shape[1] > 3:
            raise InputError(
                "A dense matrix cannot say which pairs have no road. Give a sparse one, or a list of edges."
            )
    if isinstance(source, pd.DataFrame):
        source = pd.DataFrame(source.drop(columns="geometry", errors="ignore"))
        named = all(name is not None and name not in source.columns for name in source.index.names)
        source = source.reset_index(drop=not named)
    return load_table(source, TableOptions())


def _name_column(table: Table) -> int | None:
    if table.header is None:
        return None if table.width == 2 else 0
    found = called(table, NODE)
    return called(table, IDENTIFIER) if found is None else found


def _with_nodes(roads: Roads, table: Table) -> Roads:
    """The nodes take the order of the table. Its rows that no road touches are dropped."""
    if (column := _name_column(table)) is None:
        if len(table) != len(roads):
            raise InputError(
                f"There are {len(table):,} rows for {len(roads):,} nodes, and no column called 'node' to say which is "
                f"which. The columns are {listed(table.names)}."
            )
        return attrs.evolve(roads, table=table)
    names = pd.Index(np.asarray(names_in(table, column)), object)
    table.refuse(names.duplicated(), column, "is listed twice.")
    rows = numbers_of(roads.names, names)
    if len(lacking := roads.names[rows < 0]):
        raise InputError(f"There is no row for the node(s) {listed(lacking.tolist(), 5)}, at which roads end.")
    notes = [f"Left out {len(table) - len(rows):,} node(s) that no road touches."] * (len(table) > len(rows))
    return attrs.evolve(roads.take(np.argsort(rows)), table=table.take(np.sort(rows)), notes=(*roads.notes, *notes))
