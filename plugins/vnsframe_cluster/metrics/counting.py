"""The metrics between sets. They give SciPy's values, but count 64 columns at a time."""

from abc import abstractmethod
from typing import Any

import numpy as np

from vnsframe_cluster.metrics.scipy_base import SciPyMetric

PAIRS_AT_ONCE = 2**15
"""So many pairs' counts stay in the processor's cache."""


class _Boolean(SciPyMetric):
    values = "boolean"

    @abstractmethod
    def _ratio(self, both: Any, first: Any, second: Any, width: int) -> tuple[Any, Any]:
        """The numerator and denominator, from how many columns both rows have, and each of them has."""

    def costs(self, clients: np.ndarray, sites: np.ndarray) -> np.ndarray:
        if self.w is not None:
            return np.nan_to_num(super().costs(clients, sites))
        ours, theirs, costs = _as_words(clients), _as_words(sites), np.empty((len(sites), len(clients)))
        first, second = (np.bitwise_count(words).sum(axis=0, dtype=np.float64) for words in (ours, theirs))
        step = max(1, PAIRS_AT_ONCE // len(clients))
        for some in (slice(start, start + step) for start in range(0, len(sites), step)):
            both = np.zeros(costs[some].shape, np.uint32)
            for our_word, their_word in zip(ours, theirs, strict=True):
                both += np.bitwise_count(our_word & their_word[some, None])
            above, below = self._ratio(both.astype(np.float64), first, second[some, None], clients.shape[1])
            np.divide(above, np.maximum(below, 1), out=costs[some])  # Where the denominator is 0, so is the numerator.
        return costs.T


def _as_words(rows: np.ndarray) -> np.ndarray:
    """[word, row]: 64 columns in each."""
    packed = np.zeros((len(rows), -(-rows.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-rows.shape[1] // 8)] = np.packbits(rows, axis=1)
    return np.ascontiguousarray(packed.view(np.uint64).T)


class Jaccard(_Boolean):
    """Jaccard's dissimilarity of what two rows have."""

    def _ratio(self, both: Any, first: Any, second: Any, width: int) -> tuple[Any, Any]:
        either = first + second - both
        return either - both, either


class Dice(_Boolean):
    """Dice's dissimilarity of what two rows have."""

    def _ratio(self, both: Any, first: Any, second: Any, width: int) -> tuple[Any, Any]:
        return first + second - 2 * both, first + second


class Rogerstanimoto(_Boolean):
    """The Rogers–Tanimoto dissimilarity of what two rows have."""

    def _ratio(self, both: Any, first: Any, second: Any, width: int) -> tuple[Any, Any]:
        unlike = first + second - 2 * both
        return 2 * unlike, width + unlike


class Russellrao(_Boolean):
    """The Russell–Rao dissimilarity of what two rows have."""

    def _ratio(self, both: Any, first: Any, second: Any, width: int) -> tuple[Any, Any]:
        return width - both, width


class Sokalsneath(_Boolean):
    """The Sokal–Sneath dissimilarity of what two rows have."""

    def _ratio(self, both: Any, first: Any, second: Any, width: int) -> tuple[Any, Any]:
        unlike = first + second - 2 * both
        return 2 * unlike, both + 2 * unlike


class Yule(_Boolean):
    """Yule's dissimilarity of what two rows have."""

    def _ratio(self, both: Any, first: Any, second: Any, width: int) -> tuple[Any, Any]:
        crossed = (first - both) * (second - both)
        return 2 * crossed, both * (width - first - second + both) + crossed
