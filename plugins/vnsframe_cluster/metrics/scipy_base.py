"""The base of the metrics that have SciPy's names, parameters and values."""

from typing import Any, Self

import attrs
import numpy as np

from vnsframe_cluster.metrics.parameters import are_numbers, as_column_weights
from vnsframe_cluster.model.metric import Metric


@attrs.frozen(eq=False)
class SciPyMetric(Metric):
    symmetric = True
    scalable = False
    parallel = True

    w: Any = attrs.field(default=None, validator=are_numbers)
    """A weight for each column."""

    def fit(self, rows: Any, weights: np.ndarray) -> Self:
        as_column_weights(self.w, rows.shape[1])
        return self

    def costs(self, clients: np.ndarray, sites: np.ndarray) -> np.ndarray:
        from scipy.spatial.distance import cdist

        given = {name: value for name, value in attrs.asdict(self, recurse=False).items() if value is not None}
        return cdist(clients, sites, self.name, **given)
