"""The metrics that SciPy computes."""

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe_cluster.metrics.scipy_base import SciPyMetric


class _NanForEqualRows(SciPyMetric):
    """SciPy divides 0 by 0 in these, or takes the root of a rounding error."""

    def costs(self, clients: np.ndarray, sites: np.ndarray) -> np.ndarray:
        return np.nan_to_num(super().costs(clients, sites), nan=0.0, posinf=np.inf)


@attrs.frozen(eq=False)
class Minkowski(SciPyMetric):
    """The p-norm of the difference."""

    scalable = True

    p: float = attrs.field(default=2.0, converter=float, validator=attrs.validators.gt(0))
    """The power."""


class Jensenshannon(_NanForEqualRows):
    """The Jensen–Shannon distance between rows as shares of their sums."""

    values = "non-negative"

    def costs(self, clients: np.ndarray, sites: np.ndarray) -> np.ndarray:
        if not (clients.any(axis=1).all() and sites.any(axis=1).all()):
            raise InputError("The metric 'jensenshannon' needs rows with a sum above 0.")
        return super().costs(clients, sites)


class Braycurtis(_NanForEqualRows):
    """The Bray–Curtis dissimilarity of counts."""


class Canberra(SciPyMetric):
    """The sum of the columns' relative differences."""


class Hamming(SciPyMetric):
    """The share of columns that differ."""
