"""One source of clients or sites, read once, with where each of its rows lies."""

from __future__ import annotations

import functools
from typing import Any

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe_cluster import Opened, Table, TableOptions, coordinate_columns, load_table, naming, open_source
from vnsframe_location.gis.layer_options import LayerOptions
from vnsframe_location.gis.layers import layer_format, placed_system, points_of, read_layer
from vnsframe_location.gis.systems import DEGREES, as_system, beyond_degrees, is_projected, transformed

DEGREE_COLUMNS = ("longitude", "latitude")


@attrs.frozen(eq=False, slots=False)
class Positions:
    source: Opened
    points: np.ndarray | None = None
    """[row]: east and north, or NaN. None if the source does not say."""
    crs: Any = None
    """`DEGREES`, a system as pyproj has it, or None for plain numbers."""
    columns: tuple[str, ...] = ()
    """The names of the two columns that hold the points. A layer has none."""
    assumed: bool = False
    """Whether the system is the user's word, for want of the source's own."""

    @property
    def table(self) -> Table:
        assert self.source.table is not None
        return self.source.table

    @property
    def is_layer(self) -> bool:
        return self.points is not None and not self.columns

    @functools.cached_property
    def degrees(self) -> np.ndarray | None:
        """[row]: longitude and latitude in WGS 84, if the system is known."""
        return None if self.points is None or self.crs is None else transformed(self.points, self.crs, DEGREES)

    def with_points(self, names: tuple[str, ...], points: np.ndarray) -> Opened:
        """The source with these coordinates under these names."""
        return attrs.evolve(self.source, content=self.table.with_columns(dict(zip(names, points.T, strict=True))))


def read_both(
    clients: Any, sites: Any, options: TableOptions, layers: LayerOptions, degrees: bool = False
) -> tuple[Positions, Positions | None]:
    """The sites' coordinates are found by their own names, or else by those of the clients'."""
    if sites is None and layers.sites_layer is not None:
        raise InputError("`sites_layer` is a layer of the file `sites`, which is not given.")
    first = read_positions(clients, options, layers.layer, layers.crs, degrees)
    second = None if sites is None else _read_sites(first, sites, options, layers, degrees)
    both = [first, second] if second else [first]
    if options.columns and all(one.is_layer for one in both):
        raise InputError("The geometry of a layer says where its features are, so `columns` cannot apply.")
    if layers.crs is not None and not any(one.assumed or as_system(layers.crs) == one.crs for one in both):
        if any(one.points is None for one in both):
            raise InputError("`crs` needs two columns of coordinates. Name them with `columns`, east first.")
        raise InputError(f"`crs` is for coordinates without a system, but these are in {as_system(first.crs).name}.")
    return first, second


def _read_sites(
    clients: Positions, sites: Any, options: TableOptions, layers: LayerOptions, degrees: bool
) -> Positions:
    own = TableOptions(sheet=options.sites_sheet, missing=options.missing)
    found = read_positions(sites, own, layers.sites_layer, layers.crs, degrees, guess=False)
    if found.is_layer or (table := found.source.table) is None:
        return found
    wanted = options.columns if clients.is_layer else clients.columns
    with naming(found.source):
        if not (wanted and (clients.is_layer or all(table.named(name) is not None for name in clients.columns))):
            return found
        if clients.is_layer:
            return _from_columns(found.source, attrs.evolve(own, columns=wanted), layers.crs, degrees)
        east, north = (table.find_one(name) or 0 for name in clients.columns)
        return _checked(found.source, east, north, clients.crs, clients.assumed)


def read_positions(
    source: Any, options: TableOptions, layer: str | None, crs: Any, degrees: bool = False, guess: bool = True
) -> Positions:
    """`crs` is for a source that states none. With `degrees`, columns that are not named as such are degrees too.

    With `guess`, the only two columns of a table are its coordinates if it must have some.
    """
    with naming(source) as name:
        if format := layer_format(source):
            return _from_layer(source, name, format, options, layer, crs)
        if layer is not None:
            raise InputError(f"It is not a GIS file, so it has no layer '{layer}'.")
    opened = open_source(source, options)
    with naming(opened):
        return _from_columns(opened, options, crs, degrees, guess)


def _from_layer(source: Any, name: str, format: str, options: TableOptions, chosen: str | None, crs: Any) -> Positions:
    for option in ("sep", "decimal", "header", "encoding", "sheet"):
        if getattr(options, option) is not None:
            raise InputError(f"`{option}` says how to read a table, but this is a {format}.")
    layer = read_layer(source, format, chosen)
    points, notes = points_of(layer)
    if np.isnan(points).all():
        raise InputError("No feature has a geometry.")
    system, assumed = placed_system(layer, points, np.arange(len(points)), crs)
    names, shown = (("x", "y"), points) if system is None else (DEGREE_COLUMNS, transformed(points, system, DEGREES))
    table = load_table(layer.attributes.assign(**dict(zip(names, shown.T, strict=True))), options)
    table.format = f"{layer.format}, in {'no stated system' if system is None else system.name}"
    table.notes += notes
    return Positions(Opened(name, table), points, system, assumed=assumed)


def _from_columns(opened: Opened, options: TableOptions, crs: Any, degrees: bool, guess: bool = True) -> Positions:
    if (table := opened.table) is None or (table.metric and crs is None):
        return Positions(opened)
    barred = table.find(options.ignore)
    among = [column for column in table.find(options.columns) or range(table.width) if column not in barred]
    system = None if crs is None else as_system(crs)
    if len(among) != 2 and options.columns:
        return Positions(opened)
    if (found := coordinate_columns(table, among)) is None:
        if len(among) != 2 or not (guess and (system or degrees)):
            return Positions(opened)
        found = (among[0], among[1], False) if is_projected(system) else (among[1], among[0], False)
    east, north, named_degrees = found
    if not (named_degrees or system or degrees or options.columns) and table.named("z") is not None:
        return Positions(opened)

    assumed = system is not None and not (named_degrees and is_projected(system))
    system = system if assumed else DEGREES if named_degrees or degrees else None
    return _checked(opened, east, north, system, assumed)


def _checked(opened: Opened, east: int, north: int, system: Any, assumed: bool) -> Positions:
    table = Positions(opened).table
    points = np.column_stack([table.values(east), table.values(north)])
    for column, gaps in zip((east, north), np.isnan(points).T, strict=True):
        table.refuse(
            gaps & ~np.isnan(points).all(axis=1), column, "is not a coordinate. Fill it in, or remove the row."
        )
    positions = Positions(opened, points, system, (table.names[east], table.names[north]), assumed)
    if positions.degrees is not None and is_projected(system):
        table.refuse(beyond_degrees(positions.degrees), east, f"is not on the Earth in {system.name}.")
    elif system is not None:
        table.refuse(np.abs(points[:, 1]) > 90, north, "is not a latitude in degrees.")
        table.refuse(np.abs(points[:, 0]) > 360, east, "is not a longitude in degrees.")
    return positions
