"""The criteria that choose among the trials of several k."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vnsframe import InputError, suggest

TITLES = {
    "silhouette": "the silhouette",
    "calinski-harabasz": "the Calinski-Harabasz score",
    "knee": "the knee",
    "medoid-silhouette": "the medoid silhouette",
    "davies-bouldin": "the Davies-Bouldin index",
}
"""Each names a field of `Trial`."""
VOTE = "vote"
CRITERIA = (VOTE, *TITLES)
LOOK_AHEAD = 2
"""A knee is measured against the steepest slope to so many later trials, since one flat step may be chance..."""
LEAST_SLOPE = 0.75
"""...and against at least this share of the slope over the upper half of the range, for the same reason."""
DOUBT = 4
"""How far a knee is discounted where clusters have few rows, which bend the curve by chance."""


class Trial(NamedTuple):
    """The measures of one k. Those that are undefined for it are NaN."""

    k: int
    cost: float
    qc: float
    silhouette: float
    calinski_harabasz: float
    unreached: int
    knee: float
    medoid_silhouette: float
    davies_bouldin: float

    def merit(self, criterion: str) -> float:
        """Higher is better."""
        value = getattr(self, criterion.replace("-", "_"))
        return -math.inf if math.isnan(value) else -value if criterion == "davies-bouldin" else value


def as_criterion(name: str) -> str:
    if (criterion := str(name).strip().lower().replace("_", "-")) not in CRITERIA:
        raise InputError(f"There is no criterion '{name}'. {suggest(criterion, CRITERIA)}")
    return criterion


def knees(within: Mapping[int, float], n_rows: float) -> dict[int, float]:
    """From the sum of squares at each k: its slope before k over that after k, on logarithmic axes.

    On those axes noise gives a straight line, whose knees are about 1 or less.
    """
    ks = sorted(k for k, squares in within.items() if squares >= 0)
    if len(ks) < 3 or not within[ks[0]]:
        return {}
    # Under limits the sum may rise with k, and its fall from there is no knee.
    x, y = np.log(ks), np.minimum.accumulate(np.log([max(within[k], 1e-30 * within[ks[0]]) for k in ks]))
    slopes = -np.diff(y) / np.diff(x)
    least = max(LEAST_SLOPE * float(np.median(slopes[len(slopes) // 2 :])), 0.01)

    def knee(place: int) -> float:
        ahead = slice(place + 1, place + 1 + LOOK_AHEAD)
        after = max(*(y[place] - y[ahead]) / (x[ahead] - x[place]), least)
        return float(slopes[place - 1] / after / (1 + DOUBT * math.sqrt(ks[place] / n_rows)))

    return {ks[place]: knee(place) for place in range(1, len(ks) - 1)}


def elect(trials: Sequence[Trial], criterion: str, n_rows: float) -> tuple[int, dict[str, int]]:
    """The best k, and the favourite of each criterion that had a say. Of equal ones the smaller k wins."""
    fewest = min(trial.unreached for trial in trials)
    trials = [trial for trial in trials if trial.unreached == fewest]
    voters = [criterion]
    if criterion == VOTE:
        # As k nears the number of rows, the sum of squares falls to 0 whatever the rows are.
        trials = [trial for trial in trials if 1 < trial.k <= n_rows / 2] or trials
        has_pairs = any(math.isfinite(trial.silhouette) for trial in trials)
        voters = ["silhouette", "calinski-harabasz", "knee"] if has_pairs else ["medoid-silhouette", "knee"]
    merits = {voter: np.array([trial.merit(voter) for trial in trials]) for voter in voters}
    favourites = {voter: int(own.argmax()) for voter, own in merits.items() if own.max() > -math.inf}
    votes, support = Counter(favourites.values()), sum(_shares(merits[voter]) for voter in favourites)
    best = max(sorted(votes), key=lambda place: (votes[place], np.take(support, place)), default=0)
    return trials[best].k, {voter: trials[place].k for voter, place in favourites.items()}


def _shares(merits: np.ndarray) -> np.ndarray:
    """Each as a share of the best."""
    best = merits.max()
    return np.maximum(merits, 0) / best if 0 < best < math.inf else 1.0 * (merits == best)
