"""Coordinate systems: to degrees, and to a plane whose distances are true."""

from __future__ import annotations

from typing import Any

import numpy as np

from vnsframe import InputError
from vnsframe_location.gis.extra import gis_library

DEGREES = "EPSG:4326"
"""WGS 84, with longitude first. Coordinates in it need no library."""
EARTH = 6_371_008.8
"""Its mean radius in metres."""
TOLERANCE = 0.005
"""The share by which a plane may be off its scale. A sphere is as far from the Earth."""
_PROBES, _STEP_METRES, _BEARINGS = 200, 100.0, (0.0, 45.0, 90.0, 135.0)


def as_system(given: Any) -> Any:
    pyproj = gis_library("pyproj")
    try:
        crs = pyproj.CRS(given)
    except pyproj.exceptions.CRSError:
        raise InputError(f"'{given}' is not a coordinate system. Give a code, as in EPSG:27700.") from None
    if not (crs.is_geographic or crs.is_projected):
        raise InputError(f"'{given}' ({crs.name}) is neither a map projection nor latitude and longitude.")
    return crs


def is_projected(crs: Any) -> bool:
    return crs is not None and crs is not DEGREES and crs.is_projected


def transformed(points: np.ndarray, source: Any, target: Any) -> np.ndarray:
    """Infinite where a point lies outside either system. East comes first in both."""
    if source is target:
        return points
    pyproj = gis_library("pyproj")
    try:
        change = pyproj.Transformer.from_crs(source, target, always_xy=True)
    except pyproj.exceptions.ProjError as error:
        raise InputError(f"The coordinate system cannot be related to the Earth's: {error}") from None
    moved = np.column_stack(change.transform(*points.T.tolist()))
    return np.where(np.isnan(points).any(axis=1, keepdims=True), np.nan, moved)


def beyond_degrees(points: np.ndarray) -> np.ndarray:
    """[point]: whether it cannot be a longitude and a latitude."""
    return (np.abs(points) > (360, 90)).any(axis=1)


def km_per_unit(crs: Any) -> float:
    return crs.axis_info[0].unit_conversion_factor / 1000


def distortion(crs: Any, degrees: np.ndarray) -> float:
    """The greatest share by which short steps from these places are too long or too short in a projection."""
    extremes = degrees[[*degrees.argmin(axis=0), *degrees.argmax(axis=0)]]
    probes = np.vstack([extremes, degrees[:: 1 + len(degrees) // _PROBES]])
    starts, bearings = np.repeat(probes, len(_BEARINGS), axis=0), np.tile(_BEARINGS, len(probes))
    earth = gis_library("pyproj").Geod(ellps="WGS84")
    ends = np.column_stack(earth.fwd(*starts.T, bearings, np.full(len(starts), _STEP_METRES))[:2])
    with np.errstate(invalid="ignore"):
        steps = np.hypot(*(transformed(ends, DEGREES, crs) - transformed(starts, DEGREES, crs)).T)
    return float(np.nan_to_num(np.abs(steps * km_per_unit(crs) * 1000 / _STEP_METRES - 1), nan=np.inf).max())


def middle_longitude(longitudes: np.ndarray) -> float:
    """Opposite the widest gap, so that places on both sides of the 180th meridian stay together."""
    ordered = np.sort(longitudes % 360)
    gaps = np.diff(ordered, append=ordered[0] + 360)
    return float((ordered[gaps.argmax()] + gaps.max() / 2) % 360 - 180)


def local_plane(degrees: np.ndarray) -> Any:
    """An azimuthal equidistant projection about the middle of these places."""
    north = (degrees[:, 1].min() + degrees[:, 1].max()) / 2
    return as_system({"proj": "aeqd", "lon_0": middle_longitude(degrees[:, 0]), "lat_0": north, "datum": "WGS84"})
