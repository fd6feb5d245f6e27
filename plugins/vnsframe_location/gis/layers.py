"""A layer of a GIS file, or a GeoDataFrame, as its attributes and its shapes."""

from __future__ import annotations

import gzip
import json
import os
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from vnsframe import InputError, did_you_mean
from vnsframe.output import listed
from vnsframe_cluster import read_bytes
from vnsframe_location.amounts import LARGEST
from vnsframe_location.gis.extra import gis_library
from vnsframe_location.gis.systems import DEGREES, as_system, beyond_degrees, is_projected, transformed

_OPENINGS = {
    "GeoJSON": rb'(\xef\xbb\xbf)?[\s\x1e]*\{\s*"[^"]*"\s*:',
    "GeoPackage": rb"SQLite format 3\x00",
    "shapefile": rb"\x00\x00\x27\x0a",
    "FlatGeobuf": rb"fgb\x03",
}
_HEAD_BYTES = 1024
_ZIPPED = (".shp", ".gpkg", ".geojson")


class Layer(NamedTuple):
    attributes: Any
    """A DataFrame."""
    shapes: np.ndarray
    """[feature]: as Shapely has them, or None."""
    crs: Any
    """As pyproj has it, or None if the layer does not say where on the Earth it lies."""
    format: str


def layer_format(source: Any) -> str | None:
    """What kind of layer the source is, by its content. It needs none of the extra's libraries."""
    if hasattr(type(source), "set_crs"):
        return "GeoDataFrame"
    if not isinstance(source, str | os.PathLike) or not (path := Path(source)).is_file():
        return None
    try:
        return _file_format(path)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, pa.ArrowException):
        return None  # The reader of tables says what is wrong with it.


def read_layer(source: Any, format: str, name: str | None) -> Layer:
    if format in ("GeoDataFrame", "GeoParquet") and name is not None:
        raise InputError(f"A {format} has no layers, and so none called '{name}'.")
    frame, name = (source, None) if format == "GeoDataFrame" else _read_file(Path(source).absolute(), format, name)
    frame = frame.to_frame("geometry") if frame.ndim == 1 else frame
    if not len(frame):
        raise InputError("The layer has no features.")
    if getattr(frame, "active_geometry_name", None) not in frame.columns:
        raise InputError("The layer has no geometry.")
    shapes = np.array(frame.geometry, object)
    corners, features = gis_library("shapely").get_coordinates(shapes, return_index=True)
    if len(broken := features[~(np.abs(corners) <= LARGEST).all(axis=1)]):
        raise InputError(f"A coordinate of feature {broken[0] + 1} is missing or too large.")
    if format == "GeoJSON":
        _refuse_skipped(read_bytes(source), shapes)
    attributes = frame.drop(columns=frame.select_dtypes("geometry").columns)
    crs = frame.crs if frame.crs and (frame.crs.is_geographic or frame.crs.is_projected) else None
    return Layer(attributes, shapes, crs, format + (f", layer '{name}'" if name else ""))


def points_of(layer: Layer) -> tuple[np.ndarray, list[str]]:
    """[feature]: east and north in the layer's own system, or NaN without a geometry; and any notes on that."""
    shapes = layer.shapes.copy()
    astride = _join_across_date_line(shapes) if layer.crs and layer.crs.is_geographic else []
    points, notes = _inner_points(shapes)
    points[astride, 0] = (points[astride, 0] + 180) % 360 - 180
    return points, notes


def placed_system(layer: Layer, points: np.ndarray, features: np.ndarray, crs: Any) -> tuple[Any, bool]:
    """The system in which these points of its features are on the Earth, or None; and whether that is `crs`."""
    # GeoJSON without a system of its own is taken to be in degrees, whatever it holds.
    beyond = bool(beyond_degrees(points).any())
    assumed = crs is not None and (layer.crs is None or (beyond and not is_projected(layer.crs)))
    system = as_system(crs) if assumed else layer.crs
    if system is None and not beyond:
        raise InputError(
            "The layer states no coordinate system. If it is in degrees, add `crs='EPSG:4326'`; "
            "otherwise give its own code."
        )
    if system is not None and (faulty := beyond_degrees(transformed(points, system, DEGREES))).any():
        east, north = points[faulty.argmax()]
        raise InputError(
            f"Feature {features[faulty.argmax()] + 1} is at ({east:.7g}, {north:.7g}), which is not on the Earth in "
            f"{system.name}. East comes first. If the layer is in another system, give that with `crs`."
        )
    return system, assumed


def _file_format(path: Path) -> str | None:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith(b"PAR1"):
        import pyarrow.parquet

        return "GeoParquet" if b"geo" in (pyarrow.parquet.read_metadata(path).metadata or {}) else None
    if head.startswith(b"PK\x03\x04"):
        return "zip archive" if _members(path) else None
    return next((format for format, opening in _OPENINGS.items() if re.match(opening, head)), None)


def _members(path: Path) -> list[str]:
    """The GIS files of an archive, in any folder, without the shadows that macOS adds."""
    with zipfile.ZipFile(path) as archive:
        return [name for name in archive.namelist() if name.lower().endswith(_ZIPPED) and "__MACOSX" not in name]


def _read_file(path: Path, format: str, name: str | None) -> tuple[Any, str | None]:
    """The layer, and its name if there were several to choose from."""
    geopandas, pyogrio = gis_library("geopandas"), gis_library("pyogrio")
    faults = (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, gis_library("shapely").errors.ShapelyError)
    try:
        if format == "GeoParquet":
            return geopandas.read_parquet(path), None
        files = [f"/vsigzip/{path}" if path.suffix == ".gz" else str(path)]
        if format == "zip archive":
            files = [f"/vsizip/{{{path}}}/{member}" for member in _members(path)]
        if format == "shapefile":
            _require_companions(path)
        layers = [(layer, file) for file in files for layer, shape in pyogrio.list_layers(file) if shape]
        name, file = layers[_chosen([layer for layer, _ in layers], name)]
        with np.errstate(invalid="ignore"):  # A coordinate that is NaN is refused later, with its feature.
            return pyogrio.read_dataframe(file, layer=name), name if len(layers) > 1 else None
    except InputError:
        raise
    except (*faults, pa.ArrowException, ValueError, OSError) as error:
        raise InputError(f"The {format} cannot be read: {str(error).partition('; It might help')[0]}") from None


def _refuse_skipped(data: bytes, shapes: np.ndarray) -> None:
    """GDAL passes over a malformed feature, or its geometry, without a word."""
    try:
        features = json.loads(data)["features"]
        stated = [bool((feature.get("geometry") or {}).get("coordinates")) for feature in features]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return  # It is not one collection, as a lone feature or a feature on each line is not.
    if len(stated) != len(shapes):
        odd = next((number for number, one in enumerate(features) if one.get("type") != "Feature"), 0)
        raise InputError(f"Only {len(shapes):,} of its {len(stated):,} features can be read. See feature {odd + 1}.")
    if (broken := ~_are_present(shapes) & stated).any():
        raise InputError(f"The geometry of feature {broken.argmax() + 1} cannot be read. Check its type and numbers.")


def _are_present(shapes: np.ndarray) -> np.ndarray:
    return gis_library("shapely").get_num_coordinates(shapes) > 0


def _require_companions(path: Path) -> None:
    """GDAL would read the shapes without their attributes, or advise setting one of its own variables."""
    for suffix in (".shx", ".dbf"):
        if not any(path.with_suffix(spelt).exists() for spelt in (suffix, suffix.upper())):
            raise InputError(f"A shapefile is several files, and {path.with_suffix(suffix).name} is not beside it.")


def _chosen(layers: list[str], name: str | None) -> int:
    if not layers:
        raise InputError("The file has no layer with a geometry.")
    if name is None and len(layers) > 1:
        raise InputError(
            f"The file has the layers {listed(layers)}. "
            "Choose with `layer` for the clients, `sites_layer` for the sites and `network_layer` for the roads."
        )
    found = [number for number, layer in enumerate(layers) if name is None or layer.casefold() == name.casefold()]
    if len(found) > 1:
        raise InputError(f"Several layers are called '{name}'. Unpack the archive, and give the file of one.")
    if not found:
        raise InputError(f"There is no layer '{name}'. {did_you_mean(str(name), layers)}There are {listed(layers)}.")
    return found[0]


def _join_across_date_line(shapes: np.ndarray) -> list[int]:
    """Give longitudes from 0 to 360 to the shapes that lie on both sides of 180° and nowhere near 0°, and list them."""
    shapely, astride = gis_library("shapely"), []
    west, _, east, _ = shapely.bounds(shapes).T
    for number in np.flatnonzero(east - west > 180):
        if np.abs(shapely.get_coordinates(shapes[number])[:, 0]).min() > 90:
            shapes[number] = shapely.transform(shapes[number], lambda corners: corners + (corners < 0) * [360, 0])
            astride.append(int(number))
    return astride


def _inner_points(shapes: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """A polygon stands at its centroid if that is inside it, as it is not for a ring or a crescent."""
    shapely = gis_library("shapely")
    points, present = np.full((len(shapes), 2), np.nan), _are_present(shapes)
    points[present] = shapely.get_coordinates(shapely.centroid(shapes[present]))
    spread = np.flatnonzero(present & (shapely.get_num_coordinates(shapes) > 1))
    outside = spread[~shapely.contains_xy(shapes[spread], points[spread])]
    points[outside] = shapely.get_coordinates(shapely.point_on_surface(shapes[outside]))
    note = f"{len(spread):,} polygon(s) or other shapes each stand at a point inside them."
    return points, [note] if len(spread) else []
