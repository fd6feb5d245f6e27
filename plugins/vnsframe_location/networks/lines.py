"""A network from a GIS layer of lines. Every vertex is a node, so lines meet wherever they share one."""

from typing import Any

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vnsframe import InputError
from vnsframe.output import counted
from vnsframe_cluster import TableOptions, load_table
from vnsframe_location.gis.extra import gis_library
from vnsframe_location.gis.layers import Layer, placed_system
from vnsframe_location.gis.systems import DEGREES, transformed
from vnsframe_location.networks.edge_lists import directions, lengths_in
from vnsframe_location.networks.roads import Roads, shortest_arcs

DECIMALS = 7
"""Vertices are the same if their degrees agree to so many places, which is about a centimetre."""


@attrs.frozen(eq=False)
class _Segments:
    """The straight pieces of all lines."""

    nodes: np.ndarray
    """[node]: longitude and latitude."""
    tails: np.ndarray
    heads: np.ndarray
    features: np.ndarray
    km: np.ndarray

    def shares(self) -> np.ndarray:
        """Of each one's feature, by length."""
        totals = np.bincount(self.features, self.km)[self.features]
        return np.divide(self.km, totals, out=np.zeros(len(totals)), where=totals > 0)


def from_lines(layer: Layer, length: str | int | None, directed: bool | None, crs: Any) -> Roads:
    """Without `length`, a road costs its length on the Earth. A column's cost is spread along its line."""
    pieces = _segments(layer, crs)
    table = load_table(layer.attributes.assign(**{"feature number": range(len(layer.shapes))}), TableOptions())
    column = table.find_one(length)
    lengths = pieces.km
    if column is not None:
        costs = lengths_in(table, column)[pieces.features]
        lengths = np.multiply(costs, pieces.shares(), out=costs, where=costs < np.inf)
    forwards, backwards, how = directions(table, directed)
    arcs = shortest_arcs(
        len(pieces.nodes),
        np.append(pieces.tails, pieces.heads),
        np.append(pieces.heads, pieces.tails),
        np.where(np.append(forwards[pieces.features], backwards[pieces.features]), np.tile(lengths, 2), np.inf),
    )
    measure = "Lengths are measured on the Earth, in km" if column is None else f"Lengths are '{table.names[column]}'"
    note = f"Read {counted(len(table), 'line')} with {len(pieces.nodes):,} vertices: {layer.format}. {measure}. {how}"
    east, north = (pa.array(axis).cast(pa.string()) for axis in pieces.nodes.T)
    return Roads(
        names=pc.binary_join_element_wise(north, east, " ").to_numpy(zero_copy_only=False),
        arcs=arcs,
        length="km" if column is None else table.names[column],
        coordinates=pieces.nodes,
        crs=DEGREES,
        notes=(note,),
    )


def _segments(layer: Layer, crs: Any) -> _Segments:
    shapely = gis_library("shapely")
    lines, features = shapely.get_parts(layer.shapes, return_index=True)
    if len(others := features[shapely.get_type_id(lines) != shapely.GeometryType.LINESTRING]):
        raise InputError(f"Roads must be lines, but feature {others[0] + 1} is a {layer.shapes[others[0]].geom_type}.")
    vertices, line_numbers = shapely.get_coordinates(lines, return_index=True)
    if not len(firsts := np.flatnonzero(np.diff(line_numbers) == 0)):
        raise InputError("No feature has a geometry.")
    features = features[line_numbers]
    if (system := placed_system(layer, vertices, features, crs)[0]) is None:
        raise InputError("The layer states no coordinate system. Give its code with `crs`, as in EPSG:27700.")
    degrees = transformed(vertices, system, DEGREES).round(DECIMALS)
    nodes, numbers = np.unique(degrees[:, 0] + 1j * degrees[:, 1], return_inverse=True)
    metres = gis_library("pyproj").Geod(ellps="WGS84").inv(*degrees[firsts].T, *degrees[firsts + 1].T)[2]
    points = np.column_stack([nodes.real, nodes.imag])
    return _Segments(points, numbers[firsts], numbers[firsts + 1], features[firsts], np.atleast_1d(metres) / 1000)
