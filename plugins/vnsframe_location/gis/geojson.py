"""Points as GeoJSON. RFC 7946 has them in WGS 84 with longitude first, which is where every GIS looks for them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

DECIMALS = 8
"""About a millimetre."""


def geojson(degrees: np.ndarray, properties: Mapping[str, Any]) -> str:
    """A row without coordinates is a feature without a geometry."""
    columns = {name: own.to_pandas() if isinstance(own, pa.ChunkedArray) else own for name, own in properties.items()}
    records = pd.DataFrame(columns).to_json(orient="records", lines=True, double_precision=15).splitlines()
    east = np.where(np.abs(degrees[:, 0]) > 180, (degrees[:, 0] + 180) % 360 - 180, degrees[:, 0])
    points = np.column_stack([east, degrees[:, 1]]).round(DECIMALS).tolist()
    shapes = (
        f'{{"type":"Point","coordinates":{point}}}' if known else "null"
        for point, known in zip(points, np.isfinite(degrees).all(axis=1), strict=True)
    )
    features = (
        f'{{"type":"Feature","geometry":{shape},"properties":{record}}}'
        for shape, record in zip(shapes, records, strict=True)
    )
    return '{"type":"FeatureCollection","features":[\n' + ",\n".join(features) + "\n]}\n"
