"""The metrics between sets. They give SciPy's values, but count 64 columns at a time, or a sparse row's entries."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np

from vnsframe_cluster.metrics.parameters import as_column_weights
from vnsframe_cluster.metrics.scipy_base import SciPyMetric

PAIRS_AT_ONCE = 2**15
"""So many pairs' counts stay in the processor's cache."""


class _Boolean(SciPyMetric):
    values = "boolean"
    takes_sparse = True

    @abstractmethod
    def _ratio(self, both: Any, first: Any, second: Any, width: float) -> tuple[Any, Any]:
        """The numerator and denominator, from how many columns both rows have, and each of them has."""

    def costs(self, clients: Any, sites: Any) -> np.ndarray:
        weights, costs = as_column_weights(self.w, clients.shape[1]), np.zeros((sites.shape[0], clients.shape[0]))
        by_bits, width = self.w is None and isinstance(clients, np.ndarray), weights.sum()
        for some, both, first, second in _by_bits(clients, sites) if by_bits else _by_products(clients, sites, weights):
            above, below = self._ratio(both, first, second, width)
            np.divide(above, below, out=costs[some], where=np.greater(below, 0))
        return costs.T


def _by_bits(clients: np.ndarray, sites: np.ndarray) -> Iterator[tuple[slice, Any, Any, Any]]:
    """Some sites at a time, with the counts of each pair, of each client and of each of those sites."""
    ours, theirs = _as_words(clients), _as_words(sites)
    first, second = (np.bitwise_count(words).sum(axis=0, dtype=np.float64) for words in (ours, theirs))
    step = max(1, PAIRS_AT_ONCE // len(clients))
    for some in (slice(start, start + step) for start in range(0, len(sites), step)):
        both = np.zeros((len(second[some]), len(first)), np.uint32)
        for our_word, their_word in zip(ours, theirs, strict=True):
            both += np.bitwise_count(our_word & their_word[some, None])
        yield some, both.astype(np.float64), first, second[some, None]


def _by_products(clients: Any, sites: Any, weights: np.ndarray) -> Iterator[tuple[slice, Any, Any, Any]]:
    """The same for sparse rows, or weighted columns."""
    from scipy.sparse import csr_array

    ours, theirs = csr_array(clients, dtype=float), csr_array(sites, dtype=float)
    theirs.data *= weights[theirs.indices]
    yield slice(None), (ours @ theirs.T).toarray().T, ours @ weights, theirs.sum(axis=1)[:, None]


def _as_words(rows: np.ndarray) -> np.ndarray:
    """[word, row]: 64 columns in each."""
    packed = np.zeros((len(rows), -(-rows.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-rows.shape[1] // 8)] = np.packbits(rows, axis=1)
    return np.ascontiguousarray(packed.view(np.uint64).T)


class Jaccard(_Boolean):
    """Jaccard's dissimilarity of what two rows have."""

    def _ratio(self, both: Any, first: Any, second: Any, width: float) -> tuple[Any, Any]:
        either = first + second - both
        return either - both, either


class Dice(_Boolean):
    """Dice's dissimilarity of what two rows have."""

    def _ratio(self, both: Any, first: Any, second: Any, width: float) -> tuple[Any, Any]:
        return first + second - 2 * both, first + second


class Rogerstanimoto(_Boolean):
    """The Rogers–Tanimoto dissimilarity of what two rows have."""

    def _ratio(self, both: Any, first: Any, second: Any, width: float) -> tuple[Any, Any]:
        unlike = first + second - 2 * both
        return 2 * unlike, width + unlike


class Russellrao(_Boolean):
    """The Russell–Rao dissimilarity of what two rows have."""

    def _ratio(self, both: Any, first: Any, second: Any, width: float) -> tuple[Any, Any]:
        return width - both, width


class Sokalsneath(_Boolean):
    """The Sokal–Sneath dissimilarity of what two rows have."""

    def _ratio(self, both: Any, first: Any, second: Any, width: float) -> tuple[Any, Any]:
        unlike = first + second - 2 * both
        return 2 * unlike, both + 2 * unlike


class Yule(_Boolean):
    """Yule's dissimilarity of what two rows have."""

    def _ratio(self, both: Any, first: Any, second: Any, width: float) -> tuple[Any, Any]:
        crossed = (first - both) * (second - both)
        return 2 * crossed, both * (width - first - second + both) + crossed
