"""The distances that TSPLIB files declare, without the library's rounding to whole numbers."""

import attrs
import numpy as np

from vnsframe_cluster.metrics.coordinates import Haversine
from vnsframe_cluster.model.metric import Norm


@attrs.frozen
class Att(Norm):
    """TSPLIB's pseudo-Euclidean distance: the straight line over the root of 10."""

    scalable = False
    factor = 10**-0.5


@attrs.frozen
class Geo(Norm):
    """TSPLIB's distance on the globe, in km. Latitude and longitude are written as degrees.minutes."""

    norm = "arc"
    scalable = False
    factor = 6378.388

    def embed(self, rows: np.ndarray) -> np.ndarray:
        degrees = np.trunc(rows)
        return Haversine().embed(degrees + (rows - degrees) * 100 / 60)
