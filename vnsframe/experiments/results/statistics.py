"""Statistics on a table of values with one column for each recipe, in which lower is better and NaN is a failure."""

import itertools

import numpy as np
import pandas as pd
from scipy import stats

LEVEL = 0.05
MAX_ALL_PAIRS = 12
"""With more recipes than this, each is tested against the first alone."""
ALL = "all instances"
"""The family of tests that spans the instances."""
TEST_COLUMNS = ["recipe", "other", "wins", "ties", "losses", "p", "Holm p", "better"]


def _rounded(values: pd.DataFrame | np.ndarray) -> np.ndarray:
    """To about 11 digits, so that one solution whose cost is summed in two orders ties with itself."""
    fraction, exponent = np.frexp(np.asarray(values, float))
    return np.ldexp(np.round(fraction, 11), exponent)


def mean_ranks(values: pd.DataFrame) -> pd.Series:
    """Each row ranks the recipes from 1. Ties share their ranks, and failures come last."""
    return pd.DataFrame(_rounded(values), columns=values.columns).rank(axis=1, na_option="bottom").mean()


def wilcoxon(differences: np.ndarray) -> float:
    """The two-sided p of the signed-rank test, without the zeros."""
    differences = differences[differences != 0]
    if len(differences) < 2:
        return 1.0
    sizes = stats.rankdata(np.abs(differences))
    ranks = np.sign(differences) * sizes
    if len(np.unique(sizes)) < len(sizes) <= 13:  # SciPy's own exact test with ties gives this p, 100 times slower.
        return float(stats.permutation_test((ranks,), np.sum, permutation_type="samples", n_resamples=np.inf).pvalue)
    return float(stats.wilcoxon(ranks).pvalue)


def holm(p_values: np.ndarray) -> np.ndarray:
    """The p values, adjusted so that the chance of any false finding among them is at most the level."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def paired_tests(values: pd.DataFrame) -> pd.DataFrame:
    """A test for each pair of recipes, on the rows that both have. `better` names one if the Holm p is significant."""
    names, columns = list(values.columns), _rounded(values).T
    pairs = itertools.combinations(range(len(names)), 2)
    rows = []
    for a, b in pairs if len(names) <= MAX_ALL_PAIRS else itertools.islice(pairs, len(names) - 1):
        gains = np.subtract(columns[b], columns[a], out=np.zeros(len(values)), where=columns[a] != columns[b])
        gains = gains[~np.isnan(gains)]
        favoured = names[a if np.sign(gains) @ stats.rankdata(np.abs(gains)) > 0 else b]
        rows.append((names[a], names[b], sum(gains > 0), sum(gains == 0), sum(gains < 0), wilcoxon(gains), 1, favoured))
    tests = pd.DataFrame(rows, columns=TEST_COLUMNS)
    tests["Holm p"] = holm(tests["p"].to_numpy(float))
    tests["better"] = tests["better"].where(tests["Holm p"] < LEVEL, "")
    return tests


def growth(sizes: np.ndarray, values: np.ndarray) -> float:
    """The power of the size that the values follow best: 1 for linear, 2 for quadratic."""
    usable = np.isfinite(values) & (values > 0)
    if len(np.unique(sizes[usable])) < 2:
        return np.nan
    return float(stats.linregress(np.log(sizes[usable]), np.log(values[usable])).slope)
