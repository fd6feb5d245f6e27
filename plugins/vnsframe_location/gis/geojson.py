"""Points as GeoJSON. RFC 7946 has them in WGS 84 with longitude first, which is where every GIS looks for them."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

DECIMALS = 8
"""About a millimetre."""


def geojson(degrees: np.ndarray, properties: Mapping[str, Any]) -> str:
    """A row without coordinates is a feature without a geometry."""
    east = np.where(np.abs(degrees[:, 0]) > 180, (degrees[:, 0] + 180) % 360 - 180, degrees[:, 0])
    points, known = np.column_stack([east, degrees[:, 1]]).round(DECIMALS).tolist(), np.isfinite(degrees).all(axis=1)
    features = (
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": point} if is_known else None,
            "properties": dict(zip(properties, cells, strict=True)),
        }
        for point, is_known, *cells in zip(points, known, *map(_cells, properties.values()), strict=True)
    )
    encoder = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return '{"type":"FeatureCollection","features":[\n' + ",\n".join(map(encoder.encode, features)) + "\n]}\n"


def _cells(values: Any) -> list[Any]:
    """JSON has neither NaN nor infinity."""
    column = values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values)
    return (pc.if_else(pc.is_finite(column), column, None) if pa.types.is_floating(column.type) else column).to_pylist()
