"""How each column, clustered or not, differs from cluster to cluster."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from vnsframe.output import percent
from vnsframe_cluster.data.dates import format_day
from vnsframe_cluster.data.features import Feature
from vnsframe_cluster.report.grouping import Groups, of_the_others, shares
from vnsframe_cluster.report.phrases import clipped, quantity

NOTABLE = 0.5
"""A mean sets a cluster apart from so many of the column's standard deviations, and a share from half as much."""
NARROW = 0.5
"""Failing that, its range does, if its own deviation is under this share of the column's."""
CHANCE = 3.0
"""A column that was not clustered must also differ by so many standard errors. Fewer would report accidents."""
MOST_CATEGORIES = 250
"""Rarer ones are never named."""


class Profile(ABC):
    """One column. Its arrays have an entry for each cluster."""

    leanings: np.ndarray
    """How far each is from all rows: from -1 to 1."""
    strengths: np.ndarray
    """How much the column sets each apart from the others; 0 if too little to mention."""

    def __init__(self, feature: Feature, groups: Groups, clustered: bool) -> None:
        self.feature, self.clustered, self._groups = feature, clustered, groups
        self.name, self.column = feature.name, feature.position

    @property
    @abstractmethod
    def overall(self) -> str:
        """The cell of all rows that have a cluster."""

    @property
    @abstractmethod
    def values(self) -> Any:
        """The means, or the commonest categories."""

    @abstractmethod
    def cell(self, cluster: int) -> str: ...

    @abstractmethod
    def trait(self, cluster: int, opening: bool) -> str:
        """What sets the cluster apart. If it is `opening` a sentence, a word of ours has a capital."""

    @property
    def separation(self) -> float:
        return float(self.leanings**2 @ self._groups.sizes)

    def _of_share(self, value: str, own: float, others: float, gaps: bool = False) -> str:
        whole = "rows" if self._groups.weights is None else "weight"
        whole = f"{whole} where it is known" if gaps else whole
        return f"{clipped(self.name)} is {clipped(value)} in {percent(own)} of its {whole} (others {percent(others)})"

    def _is_sure(self, deviations: np.ndarray) -> np.ndarray:
        sizes = self._groups.sizes
        effective = sizes * of_the_others(sizes) / max(sizes.sum(), 1)
        return self.clustered | (deviations * np.sqrt(effective) > CHANCE)


def _is_known(known: Groups, groups: Groups) -> np.ndarray:
    """A few known cells do not speak for a cluster."""
    return 2 * known.mass >= groups.mass


class NumberProfile(Profile):
    """Numbers or dates. Missing cells have no part in a mean."""

    def __init__(self, feature: Feature, numbers: np.ndarray, groups: Groups, clustered: bool) -> None:
        self._numbers, numbers = numbers, np.ascontiguousarray(numbers, float)  # The copy is not kept.
        super().__init__(feature, known := groups.where(np.isfinite(numbers)), clustered)
        sums, mass = known.sums(numbers), known.mass
        self._means, self._others = shares(sums, mass), shares(of_the_others(sums), of_the_others(mass))
        self._mean = float(shares(sums.sum(), mass.sum()))
        with np.errstate(all="ignore"):
            squares = known.sums(np.square(numbers - self._mean))
            deviation = float(np.sqrt(squares.sum() / mass.sum()))
            self._deviation = deviation if 1e-12 * abs(self._mean) < deviation < math.inf else math.nan
            offsets = (self._means - self._mean) / self._deviation
            widths = np.sqrt(np.maximum(squares / mass / self._deviation**2 - offsets**2, 0))
        self.leanings = np.nan_to_num(offsets / 2).clip(-1, 1)
        apart = np.abs(self._means - self._others) / self._deviation
        narrow = clustered & (widths < NARROW) & ~np.isnan(apart)
        strengths = np.where(
            apart >= NOTABLE, apart * self._is_sure(apart), np.where(narrow, NOTABLE / (2 + widths), 0)
        )
        self.strengths = strengths * _is_known(known, groups)

    @property
    def overall(self) -> str:
        return self.format(self._mean)

    @property
    def values(self) -> Any:
        if not self.feature.date_order:
            return self._means
        return (self._means * 86_400).round().astype("datetime64[s]")

    def cell(self, cluster: int) -> str:
        return self.format(self._means[cluster])

    def trait(self, cluster: int, opening: bool) -> str:
        name, own, others = clipped(self.name), self._means[cluster], self._others[cluster]
        if self.strengths[cluster] < NOTABLE:
            least, most = (self.format(ends[cluster]) for ends in self._ranges)
            return f"{name} is {least}" if least == most else f"{name} runs from {least} to {most}"
        if self._is_yes_or_no:
            if own > others:
                return self._of_share(self.feature.format(1), own, others)
            return self._of_share(self.feature.format(0), 1 - own, 1 - others)
        below, above = ("earlier", "later") if self.feature.date_order else ("lower", "higher")
        word = above if own > others else below
        mean = "mean" if self._groups.weights is None else "weighted mean"
        return f"{word.title() if opening else word} {name} ({mean} {self.format(own)}, others {self.format(others)})"

    def format(self, value: float) -> str:
        """With digits enough to show a hundredth of the column's deviation."""
        if self.feature.date_order and math.isfinite(value):
            moment = str(np.datetime64(round(value * 86_400), "s"))
            return moment.replace("T", " ") if self._deviation < 4 and abs(value) >= 1 else format_day(value)
        needed = math.log10(abs(value) / self._deviation) + 2 if abs(value) > self._deviation else 0
        return quantity(value, self.feature.unit, max(4, math.ceil(min(needed, 15))))

    @cached_property
    def _is_yes_or_no(self) -> bool:
        plain = self.feature.is_number and not self.feature.unit and 0 < self._mean < 1
        return plain and bool(((self._numbers == 0) | (self._numbers == 1)).all())

    @cached_property
    def _ranges(self) -> list[np.ndarray]:
        return [self._groups.extremes(choose, self._numbers) for choose in (np.fmin, np.fmax)]


class CategoryProfile(Profile):
    """Categories or ranks. Missing cells have no part in a share."""

    def __init__(self, feature: Feature, codes: np.ndarray, groups: Groups, clustered: bool) -> None:
        super().__init__(feature, known := groups.where(~np.isnan(codes)), clustered)
        names = feature.levels or feature.categories or ("",)
        numbers = np.nan_to_num(codes, nan=len(names)).astype(np.intp)
        common = np.argsort(-np.bincount(numbers, minlength=len(names))[: len(names)], kind="stable")[:MOST_CATEGORIES]
        places = np.full(len(names) + 1, len(common))
        places[common] = np.arange(len(common))
        self._names = [names[code] for code in common]
        counts = known.tabulate(places[numbers], len(common) + 1)
        self._shares, self._others, (self._overall,) = (
            np.nan_to_num(shares(own, own.sum(axis=1, keepdims=True)))[:, :-1]
            for own in (counts, of_the_others(counts), counts.sum(axis=0, keepdims=True))
        )
        clusters, self._commonest = np.arange(groups.k), self._shares.argmax(axis=1)
        self.leanings = np.maximum((self._shares - self._overall)[clusters, self._commonest], 0.0)
        self._telling = (self._shares - self._others).argmax(axis=1)
        lead, usual = (self._shares - self._others)[clusters, self._telling], self._overall[self._telling]
        sure = self._is_sure(shares(lead, np.sqrt(usual * (1 - usual)))) & (of_the_others(known.mass) > 0)
        self.strengths = np.where(sure & (2 * lead >= NOTABLE), 2 * lead, 0.0) * _is_known(known, groups)
        self._has_gaps = not np.array_equal(known.sizes, groups.sizes)

    @property
    def overall(self) -> str:
        return self._of_commonest(self._overall)

    @property
    def values(self) -> Any:
        return [self._names[own.argmax()] if own.any() else None for own in self._shares]

    def cell(self, cluster: int) -> str:
        return self._of_commonest(self._shares[cluster])

    def trait(self, cluster: int, opening: bool) -> str:
        code = self._telling[cluster]
        return self._of_share(
            self._names[code], self._shares[cluster, code], self._others[cluster, code], self._has_gaps
        )

    def _of_commonest(self, own: np.ndarray) -> str:
        return f"{clipped(self._names[own.argmax()], 30)} ({percent(own.max())})" if own.any() else "–"
