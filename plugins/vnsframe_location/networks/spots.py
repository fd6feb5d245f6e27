"""Where clients or sites stand on a network: at named nodes, or at the nodes nearest their coordinates."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

import attrs
import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from vnsframe import InputError, did_you_mean
from vnsframe.output import counted, format_number, listed
from vnsframe_cluster import Table, TableOptions, coordinate_columns, load_table, naming, naming_column
from vnsframe_location.amounts import LARGEST, by_position
from vnsframe_location.gis.layers import layer_format
from vnsframe_location.gis.p_median import may_be_table
from vnsframe_location.gis.positions import Positions, read_positions
from vnsframe_location.gis.systems import DEGREES, EARTH, beyond_degrees, transformed
from vnsframe_location.networks.node_names import IDENTIFIER, NODE, as_names, called, names_in, numbers_of
from vnsframe_location.networks.roads import Roads

FAR_SPANS = 5
"""A snap is far beyond so many times the usual straight line between neighbouring nodes."""
NEAR_METRES, FAR_METRES = 250.0, 1000.0
"""On the Earth, it is never far within the first, and always beyond the second."""
NAMED = 5
"""How many far snaps a message names."""


@attrs.frozen(eq=False, kw_only=True)
class Spots:
    """Each array has an entry for each client, or for each site."""

    nodes: np.ndarray
    names: np.ndarray
    table: Table | None = None
    """Their rows as typed."""
    source: Any = None
    """What the table was read from."""
    points: np.ndarray | None = None
    """Their own coordinates in the network's system, if they were snapped."""
    snaps: np.ndarray | None = None
    """The straight line to the node: in metres if the network is in degrees, and otherwise in its own units."""
    unit: str = ""
    far: np.ndarray = attrs.Factory(lambda self: np.zeros(len(self.nodes), bool), takes_self=True)

    def called(self, rows: np.ndarray) -> list[str]:
        return self.names[rows].tolist()

    def notes(self, what: str) -> list[str]:
        """On the snapping, if there was any."""
        if self.snaps is None:
            return []
        usual, most = self._away(np.median(self.snaps)), self._away(self.snaps.max())
        return [
            f"Snapped {counted(len(self.snaps), what)} to the nearest node, {usual} away as a rule and {most} at most. "
            "Trips run between the nodes."
        ]

    def cautions(self, what: str) -> list[str]:
        """On those that are far from any node."""
        if self.snaps is None or not (count := int(self.far.sum())):
            return []
        named = [f"{self.names[row]} ({self._away(self.snaps[row])})" for row in np.argsort(-self.snaps)[:count]]
        return [f"The network is far from {counted(count, what)}, so trips are too short for: {listed(named, NAMED)}."]

    def _away(self, length: float) -> str:
        return f"{format_number(length, 3)} {self.unit}"


class Coordinates(NamedTuple):
    values: np.ndarray
    columns: list[int]
    degrees: bool = False
    """Whether their columns are called longitude and latitude."""
    ordered: bool = True
    """Whether the first is known to run east."""


def find_spots(
    roads: Roads, given: Any, what: str, options: TableOptions, node: str | int | None, layer: str | None, crs: Any
) -> Spots:
    """From names, from pairs of coordinates, or from a file, DataFrame or layer that has either."""
    if layer is not None or layer_format(given) or (crs is not None and may_be_table(given)):
        return _from_positions(roads, read_positions(given, options, layer, crs), node, what)
    if isinstance(given, str | os.PathLike) or hasattr(given, "columns"):
        with naming(given):
            return attrs.evolve(_from_table(roads, load_table(given, options), options, node, what), source=given)
    if not (np.iterable(given) and (values := list(given))):
        raise InputError(f"There must be at least one {what}, in a list, a table or a file; got {given!r:.40}.")
    names = as_names(values) if np.ndim(values[0]) == 0 or isinstance(values[0], tuple) else None
    if names is not None and (np.ndim(values[0]) == 0 or roads.coordinates is None or names[0] in roads.names):
        nodes = numbers_of(names, roads.names)
        for row in np.flatnonzero(nodes < 0):
            raise InputError(f"{what.title()} {row} (from 0), '{names[row]}', {_unknown(roads, names[row])}")
        return Spots(nodes=nodes, names=names)
    return attrs.evolve(_from_table(roads, load_table(np.array(values), options), options, None, what), table=None)


def _from_positions(roads: Roads, positions: Positions, node: str | int | None, what: str) -> Spots:
    """From a layer, or a table whose system is given. They are snapped unless their nodes are asked for, or needed."""
    table = positions.table
    with naming(positions.source):
        if node is not None or roads.coordinates is None or positions.points is None:
            return attrs.evolve(_from_table(roads, table, TableOptions(), node, what), source=positions.source)
        known = roads.system is not None and positions.crs is not None
        values = transformed(positions.points, positions.crs, roads.system) if known else positions.points
        points = Coordinates(values, table.find(positions.columns), positions.crs is DEGREES and not known)
        return attrs.evolve(_snapped(roads, points, table, what), source=positions.source)


def read_coordinates(table: Table, among: list[int]) -> Coordinates | None:
    """The coordinates among some columns: by their names, or else if there are just two."""
    found = coordinate_columns(table, among)
    if not found and not (len(among) == 2 and all(table.numbers(column).found for column in among)):
        return None
    columns = [*found[:2]] if found else among
    for column in columns:
        table.refuse(np.abs(table.values(column)) > LARGEST, column, "is too large for a coordinate.")
    values = np.column_stack([table.values(column) for column in columns])
    return Coordinates(values, columns, degrees=bool(found and found[2]), ordered=bool(found))


def _from_table(roads: Roads, table: Table, options: TableOptions, node: str | int | None, what: str) -> Spots:
    column = table.find_one(node) if node is not None else None if options.columns else called(table, NODE)
    if column is None:
        among = table.find(options.columns) if options.columns else list(range(table.width))
        points = read_coordinates(table, among)
        sure = points is not None and (points.ordered or options.columns or table.header is None)
        if points is not None and sure and (roads.coordinates is not None or options.columns):
            return _snapped(roads, points, table, what)
        column = among[0] if len(among) == 1 else called(table, IDENTIFIER) if roads.coordinates is None else None
        if column is None and points is not None and sure:
            _require_coordinates(roads)
    if column is None:
        raise InputError(
            f"Say where each {what} is: name its column of nodes with `node`, or its two coordinates with `columns`. "
            f"The columns are {listed(table.names)}."
        )
    names = names_in(table, column)
    nodes = numbers_of(names, roads.names)
    table.refuse(nodes < 0, column, _unknown(roads, names[int(nodes.argmin())].as_py()) if nodes.min() < 0 else "")
    return Spots(nodes=nodes, names=_row_names(table, [column], roads.names[nodes]), table=table)


def _row_names(table: Table, used: list[int], otherwise: Any) -> np.ndarray:
    if (column := naming_column(table, used)) is None:
        return np.array(otherwise, object)
    names = np.array(table.texts(column).fill_null("").to_pylist(), object)
    return np.where(names == "", otherwise, names)


def _unknown(roads: Roads, name: str) -> str:
    if name in roads.dropped:
        return "is outside the largest part of the network, which is all that `largest_part=True` keeps."
    hint = "" if name.isdigit() else did_you_mean(name, roads.names[:10_000])
    return f"is not a node of the network. {hint}Its nodes are {listed(roads.names.tolist(), 3)}."


def _require_coordinates(roads: Roads) -> np.ndarray:
    if roads.coordinates is None:
        raise InputError("To snap coordinates to the network, its nodes need theirs. Give them with `nodes`.")
    return roads.coordinates


def _snapped(roads: Roads, points: Coordinates, table: Table, what: str) -> Spots:
    if points.degrees and roads.crs is None and not beyond_degrees(_require_coordinates(roads)).any():
        roads = attrs.evolve(roads, crs=DEGREES)  # Its x and y can only be degrees too.
    places = _in_space(_require_coordinates(roads), roads.geographic)
    for row in np.flatnonzero(~np.isfinite(points.values).all(axis=1)):
        raise InputError(f"The {what} in row {table.row_number(int(row))} has no coordinates.")
    known = np.flatnonzero(np.isfinite(places).all(axis=1) & ~pd.DataFrame(places).duplicated().to_numpy())
    if not len(known):
        raise InputError("No node of the network has coordinates.")
    tree, tried = KDTree(places[known], balanced_tree=False), []
    for values in _readings(roads, points):
        tried.append((values, *tree.query(_in_space(values, roads.geographic))))
    values, snaps, nearest = min(tried, key=lambda found: np.median(found[1]))
    if snaps.min() > max(np.linalg.norm(tree.maxes - tree.mins), FAR_METRES * roads.geographic):
        raise InputError(
            f"No {what} lies near the network: the first is at {_pair(values[0])}, and the first node at "
            f"{_pair(_require_coordinates(roads)[known[0]])}. "
            f"Are both in the same system, and the same order? If the {what}s' is a map's grid, give it with `crs`."
        )
    snaps = 2 * EARTH * np.arcsin(np.minimum(snaps / 2 / EARTH, 1)) if roads.geographic else snaps
    names, far = _row_names(table, points.columns, by_position(np.arange(len(table)))), snaps > _far(roads, places)
    unit = "m" if roads.geographic else "map units"
    return Spots(nodes=known[nearest], names=names, table=table, points=values, snaps=snaps, far=far, unit=unit)


def _readings(roads: Roads, points: Coordinates) -> list[np.ndarray]:
    """The points in the network's system. Degrees without names may be in either order."""
    if points.degrees and roads.crs and not roads.geographic:
        return [transformed(points.values, DEGREES, roads.system)]
    return [points.values] + [points.values[:, ::-1]] * (roads.geographic and not points.ordered)


def _in_space(values: np.ndarray, geographic: bool) -> np.ndarray:
    """Degrees become metres from the middle of the earth, where the nearest by chord is the nearest by arc."""
    if not geographic:
        return values
    east, north = np.radians(values).T
    return EARTH * np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])


def _far(roads: Roads, places: np.ndarray) -> float:
    spans = np.linalg.norm(places[roads.edges[:, 0]] - places[roads.edges[:, 1]], axis=1)
    usual = np.median(spans[spans > 0]) if (spans > 0).any() else np.inf
    return np.clip(FAR_SPANS * usual, NEAR_METRES, FAR_METRES) if roads.geographic else FAR_SPANS * usual


def _pair(point: np.ndarray) -> str:
    return f"({point[0]:.7g}, {point[1]:.7g})"
