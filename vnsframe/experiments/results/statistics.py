"""Statistics on standings: a table of values with one column for each recipe, in which lower is better."""

from __future__ import annotations

import functools
import itertools
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

LEVEL = 0.05
MAX_ALL_PAIRS = 12
"""With more recipes than this, each is tested against the first alone."""
MOST_EXACT = 13
"""Up to so many pairs, SciPy counts all the patterns of signs even if there are ties."""
ROUNDING = 1e-11
"""Values this close are ties, unless both are whole: one solution's cost may be summed in two orders."""
ALL = "all instances"
"""The family of tests that spans the instances."""
TEST_COLUMNS = ["recipe", "other", "wins", "ties", "losses", "p", "Holm p", "A12", "r", "better"]
FAILED, INFEASIBLE, MISSED = 3, 2, 1
"""The grades of the runs that have no result to count."""
INFINITE = 0.5
"""The grade of a run that counts, but whose infinite objective says nothing: its `fallback` ranks it."""


class Standings(NamedTuple):
    """A lower grade always wins. Values decide between equal grades, and NaN ties with anything of its grade."""

    values: pd.DataFrame
    grades: pd.DataFrame

    @classmethod
    def of(cls, values: pd.DataFrame | Standings) -> Standings:
        """In a bare table, NaN is a failure."""
        return values if isinstance(values, Standings) else cls(values, values.isna() * FAILED)

    def by_instance(self) -> dict[str, Standings]:
        names = self.values.index.get_level_values("instance")
        return {name: Standings(self.values[names == name], self.grades[names == name]) for name in names.unique()}

    def means(self) -> Standings:
        """A row for each instance: the recipe with fewer runs that do not count wins, and then the better mean."""
        counted = self.values.where(self.grades == 0)
        uncounted = (self.grades > 0).groupby("instance", sort=False).sum()
        worst = self.grades.groupby("instance", sort=False).mean() / (FAILED + 1)
        means = counted.groupby("instance", sort=False).mean()
        return Standings(means.fillna(self.values.groupby("instance", sort=False).mean()), uncounted + worst)

    def gains(self, recipe: Any, other: Any, relative: bool = False) -> np.ndarray:
        """By how much the recipe beats the other in each row: infinity for a better grade.

        A `relative` gain is a share of the two values' mean size, so that rows may have different units.
        """
        a, b = self.values[recipe].to_numpy(float), self.values[other].to_numpy(float)
        with np.errstate(invalid="ignore", divide="ignore"):
            gains = np.where(_tied(a, b), 0.0, b - a)
            if relative:
                gains = np.where(np.isinf(gains) | (gains == 0), gains, gains / ((abs(a) + abs(b)) / 2))
        lead = (self.grades[other] - self.grades[recipe]).to_numpy(float)
        return np.where(lead == 0, gains, np.copysign(np.inf, lead))

    def ranks(self) -> pd.DataFrame:
        """Each row ranks the recipes from 1. Ties share their ranks."""
        ranks = _ranks(self.values.to_numpy(float), self.grades.to_numpy(float))
        return pd.DataFrame(ranks, self.values.index, self.values.columns)


def _ranks(values: np.ndarray, grades: np.ndarray) -> np.ndarray:
    """Within each row, by grade and then by value."""
    order = np.lexsort((values, grades))
    values, grades = np.take_along_axis(values, order, 1), np.take_along_axis(grades, order, 1)
    places = np.zeros(values.shape)
    steps = (grades[:, 1:] != grades[:, :-1]) | ~_tied(values[:, 1:], values[:, :-1])
    np.put_along_axis(places, order[:, 1:], steps.cumsum(axis=1), 1)
    return stats.rankdata(places, axis=1)


def _tied(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    whole = (a == a.round()) & (b == b.round()) & (abs(a) < 2**53)
    return np.where(whole, a == b, np.isclose(a, b, rtol=ROUNDING, atol=0)) | np.isnan(a) | np.isnan(b)


def mean_ranks(values: pd.DataFrame | Standings) -> pd.Series:
    return Standings.of(values).ranks().mean()


def signed_ranks(differences: np.ndarray) -> np.ndarray:
    """Zeros stay zeros, and take no rank."""
    sizes = stats.rankdata(np.abs(differences)) - np.count_nonzero(differences == 0)
    return np.sign(differences) * sizes


def wilcoxon(differences: np.ndarray) -> float:
    """SciPy's two-sided p of the signed-rank test."""
    ranks = signed_ranks(differences)
    if np.count_nonzero(ranks) < 2:
        return 1.0
    if len(ranks) > MOST_EXACT:
        return float(stats.wilcoxon(ranks).pvalue)
    return _exact_p(tuple(np.sort(ranks)))


@functools.lru_cache(10_000)
def _exact_p(ranks: tuple[float, ...]) -> float:
    """SciPy's own exact test with ties gives this p, 100 times slower. A few patterns of ranks keep recurring."""
    return float(stats.permutation_test((ranks,), np.sum, permutation_type="samples", n_resamples=np.inf).pvalue)


def holm(p_values: np.ndarray) -> np.ndarray:
    """The p values, adjusted so that the chance of any false finding among them is at most the level."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def a12(standings: Standings, recipe: Any, other: Any) -> float:
    """Vargha and Delaney's A: the chance that a run of the recipe beats a run of the other, with ties as half."""
    values, grades = (np.append(table[recipe], table[other]).astype(float)[None] for table in standings)
    count = len(standings.values)
    return float((_ranks(values, grades)[0, count:].mean() - (count + 1) / 2) / count)


def paired_tests(values: pd.DataFrame | Standings, *, across: bool = False) -> pd.DataFrame:
    """A test for each pair of recipes: paired by row or, `across` instances, by relative differences of their means.

    `better` names a recipe if the Holm p is significant.
    """
    standings = Standings.of(values)
    paired, samples = (standings.means(), standings.by_instance().values()) if across else (standings, [standings])
    names = list(standings.values.columns)
    pairs = itertools.combinations(names, 2)
    rows = []
    for a, b in pairs if len(names) <= MAX_ALL_PAIRS else itertools.islice(pairs, len(names) - 1):
        gains = paired.gains(a, b, relative=across)
        ranks = signed_ranks(gains)
        chance = np.mean([a12(sample, a, b) for sample in samples])
        correlation = ranks.sum() / (abs(ranks).sum() or 1)
        counts = sum(gains > 0), sum(gains == 0), sum(gains < 0)
        ahead = a if ranks.sum() > 0 else b
        rows.append((a, b, *counts, wilcoxon(gains), np.nan, chance, correlation, ahead))
    tests = pd.DataFrame(rows, columns=TEST_COLUMNS)
    tests["Holm p"] = holm(tests["p"].to_numpy(float))
    tests["better"] = tests["better"].where(tests["Holm p"] < LEVEL, "")
    return tests


def friedman(standings: Standings) -> tuple[float, float]:
    """SciPy's statistic and p for the hypothesis that three or more recipes rank alike."""
    ranks = standings.ranks().to_numpy()
    if (ranks == ranks[:, :1]).all():
        return 0.0, 1.0
    return tuple(map(float, stats.friedmanchisquare(*ranks.T)))  # type: ignore[return-value]


def growth(sizes: np.ndarray, values: np.ndarray) -> float:
    """The power of the size that the values follow best: 1 for linear, 2 for quadratic."""
    usable = np.isfinite(values) & (values > 0)
    if len(np.unique(sizes[usable])) < 2:
        return np.nan
    return float(stats.linregress(np.log(sizes[usable]), np.log(values[usable])).slope)
