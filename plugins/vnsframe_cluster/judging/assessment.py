"""How far to trust a solution's clusters, in figures and in words."""

from __future__ import annotations

import functools
import math
from typing import Any

import attrs
import numpy as np

from vnsframe_cluster.judging.cloud import Cloud
from vnsframe_cluster.judging.marks import marks
from vnsframe_cluster.judging.separation import RowSample, relates_clients, silhouettes
from vnsframe_cluster.judging.stability import stability
from vnsframe_cluster.judging.structure import Structure, structure_or_better_k
from vnsframe_cluster.judging.verdict import Verdict
from vnsframe_cluster.model.solutions import Solution

STABLE = 0.75
"""A cluster counts as stable from this overlap up."""
MEANINGS = {
    "silhouette": "How much nearer rows are to their own cluster than to the next: 1 is far apart, 0 is on the border.",
    "stability": f"How much of a cluster comes back when the rows are resampled: 1 is all, and {STABLE} is stable.",
    "between": "The row lies near the border with another cluster, and could as well belong there.",
    "far": "The row is much further from its centre than the others in its cluster are.",
}
HEADLINES = {True: "clear groups", False: "no clear groups", None: "not judged"}


@attrs.frozen(eq=False, slots=False)
class Assessment:
    """Arrays by cluster are in the order of the solution's slots. What cannot be measured is NaN."""

    solution: Solution = attrs.field(repr=False)
    structure: Structure
    silhouette: float
    silhouettes: np.ndarray
    stability: np.ndarray
    better_k: int | None = None
    """About how many clear groups the rows have, if these clusters are not clear and some others are."""

    @property
    def clear(self) -> bool | None:
        """Whether the clusters are further apart than those of noise. None if there is no telling."""
        return self.structure.clear

    @property
    def headline(self) -> str:
        if not (self.better_k and self.clear is False):
            return HEADLINES[self.clear]
        k = len(self.solution.centres)
        return f"{HEADLINES[False]} {'in this result' if self.better_k == k else f'with k = {k}'}"

    @functools.cached_property
    def marks(self) -> np.ndarray:
        """[row]: "between", "far" or ""."""
        return marks(self.solution)

    @property
    def sentences(self) -> list[str]:
        """The verdict, and then the figures beside it."""
        found = [self._verdict]
        if self.better_k == len(self.solution.centres):
            found.append("The rows do form about that many clear groups, which this method or its limits miss.")
        elif self.better_k:
            found.append(f"The rows do form clear groups at about k = {self.better_k}: try a range of k.")
        if not math.isnan(self.silhouette):
            found.append(f"The silhouette is {self.silhouette:z.2f}.")
        if total := np.count_nonzero(~np.isnan(self.stability)):
            stable = int(np.sum(self.stability >= STABLE))
            some = "Every cluster is" if stable == total else f"{stable:,} of the {total:,} clusters are"
            some = {0: "No cluster is", 1: f"One of the {total:,} clusters is"}.get(stable, some)
            even_so = ", as a cut through noise can be" * (self.clear is False and not self.better_k and stable > 0)
            rivals = ", so other ways to divide them do about as well" * bool(self.clear and 2 * stable < total)
            found.append(f"{some} stable when the rows are resampled{even_so}{rivals}.")
        return found

    @property
    def document(self) -> dict[str, Any]:
        return {
            "verdict": self.headline,
            **self.structure.document,
            "better_k": self.better_k,
            "silhouette": self.silhouette,
            "stable_clusters": None if np.isnan(self.stability).all() else int(np.sum(self.stability >= STABLE)),
        }

    @property
    def _verdict(self) -> str:
        if self.clear:
            return "There are clear groups: the clusters are better separated than those of noise."
        if self.clear is False and self.better_k:
            return f"There are {self.headline}: these clusters are no better separated than those of noise."
        if self.clear is False:
            return "There are no clear groups: the rows divide no better than noise does."
        if not relates_clients(self.solution.problem.space):
            return "The groups are not judged, since the costs give no distance between some of the rows."
        if len(self.solution.centres) == 1:
            return "One cluster has nothing to be separated from."
        return "The groups are not judged, since the sample has too few rows for so many clusters."


def assess(solution: Solution, choice: Verdict | None = None) -> Assessment:
    """Judge the clusters on a bounded sample, which is the same every time.

    If k was chosen, give the verdict of that `choice`. It has judged this solution already, and looked at other k.
    """
    sample = RowSample.of(solution)
    found, better_k = (choice.structure, choice.better_k) if choice else structure_or_better_k(solution, Cloud.of(solution, sample))
    return Assessment(solution, found, *silhouettes(solution, sample), stability(solution, sample), better_k)
