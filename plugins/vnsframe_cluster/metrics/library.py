"""The metrics that SciPy computes."""

from typing import Any, Self

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe_cluster.metrics.parameters import are_numbers
from vnsframe_cluster.model.metric import Metric


@attrs.frozen(eq=False)
class _SciPy(Metric):
    symmetric = True
    scalable = False
    parallel = True

    w: Any = attrs.field(default=None, validator=are_numbers)
    """A weight for each column."""

    def fit(self, rows: Any, weights: np.ndarray) -> Self:
        if self.w is not None and (np.shape(self.w) != rows.shape[1:] or not np.all(np.array(self.w) >= 0)):
            raise InputError(f"`w` must have a weight from 0 up for each of the {rows.shape[1]} columns.")
        return self

    def costs(self, clients: np.ndarray, sites: np.ndarray) -> np.ndarray:
        from scipy.spatial.distance import cdist

        given = {name: value for name, value in attrs.asdict(self, recurse=False).items() if value is not None}
        return cdist(clients, sites, self.name, **given)


class _NanForEqualRows(_SciPy):
    """SciPy divides 0 by 0 in these, or takes the root of a rounding error."""

    def costs(self, clients: np.ndarray, sites: np.ndarray) -> np.ndarray:
        return np.nan_to_num(super().costs(clients, sites), nan=0.0, posinf=np.inf)


class _Boolean(_SciPy):
    values = "boolean"


@attrs.frozen(eq=False)
class Minkowski(_SciPy):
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


class Canberra(_SciPy):
    """The sum of the columns' relative differences."""


class Correlation(_SciPy):
    """One minus Pearson's correlation of two rows."""


class Hamming(_SciPy):
    """The share of columns that differ."""


class Dice(_NanForEqualRows):
    """Dice's dissimilarity of what two rows have."""

    values = "boolean"


class Jaccard(_Boolean):
    """Jaccard's dissimilarity of what two rows have."""


class Rogerstanimoto(_Boolean):
    """The Rogers–Tanimoto dissimilarity of what two rows have."""


class Russellrao(_Boolean):
    """The Russell–Rao dissimilarity of what two rows have."""


class Yule(_Boolean):
    """Yule's dissimilarity of what two rows have."""


class Sokalsneath(_NanForEqualRows):
    """The Sokal–Sneath dissimilarity of what two rows have."""

    values = "boolean"
