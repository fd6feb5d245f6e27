"""Sums and means over the rows of each cluster."""

from __future__ import annotations

from functools import cached_property

import attrs
import numpy as np


@attrs.frozen(eq=False, slots=False)
class Groups:
    """A row with the label -1 is in none."""

    labels: np.ndarray
    k: int
    weights: np.ndarray | None

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self._bins, minlength=self.k + 1)[1:]

    @cached_property
    def mass(self) -> np.ndarray:
        return self.sizes if self.weights is None else np.bincount(self._bins, self.weights, self.k + 1)[1:]

    def where(self, kept: np.ndarray) -> Groups:
        """The same clusters with only these rows."""
        return self if kept.all() else attrs.evolve(self, labels=np.where(kept, self.labels, -1))

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Weighted."""
        with np.errstate(invalid="ignore"):  # A row in no cluster may be infinitely far, and weigh nothing.
            return np.bincount(self._bins, values if self.weights is None else values * self.weights, self.k + 1)[1:]

    def means(self, values: np.ndarray) -> np.ndarray:
        return shares(self.sums(values), self.mass)

    def extremes(self, choose: np.ufunc, values: np.ndarray) -> np.ndarray:
        """The least or the greatest, for `np.fmin` or `np.fmax`. NaN for a cluster without rows."""
        found = np.full(self.k + 1, np.nan)
        choose.at(found, self._bins, values)
        return found[1:]

    def tabulate(self, codes: np.ndarray, n_codes: int) -> np.ndarray:
        """[cluster, code]: the weight of the rows."""
        return np.bincount(self._bins * n_codes + codes, self.weights, (self.k + 1) * n_codes).reshape(-1, n_codes)[1:]

    def lowest_rows(self, values: np.ndarray) -> np.ndarray:
        """The first row of each cluster that has its least value; -1 for a cluster without rows."""
        rows = np.flatnonzero(values == np.append(np.nan, self.extremes(np.fmin, values))[self._bins])
        clusters, first = np.unique(self.labels[rows], return_index=True)
        found = np.full(self.k, -1)
        found[clusters] = rows[first]
        return found

    @cached_property
    def _bins(self) -> np.ndarray:
        return self.labels + 1


def shares(parts: np.ndarray, wholes: np.ndarray | float) -> np.ndarray:
    """NaN where the whole is nothing."""
    return parts / np.where(np.asarray(wholes) > 0, wholes, np.nan)


def of_the_others(sums: np.ndarray) -> np.ndarray:
    """For each cluster, the sum over all the others. Subtracting its own from the total could lose every digit."""
    none = np.zeros_like(sums[:1])
    return np.concatenate([none, sums[:-1].cumsum(axis=0)]) + np.concatenate([sums[:0:-1].cumsum(axis=0)[::-1], none])
