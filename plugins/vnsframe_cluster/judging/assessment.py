"""How far to trust a solution's clusters, in figures and in words."""

from __future__ import annotations

import functools
import math
from typing import Any

import attrs
import numpy as np

from vnsframe_cluster.judging.cloud import Cloud
from vnsframe_cluster.judging.marks import marks
from vnsframe_cluster.judging.row_sample import RowSample, one_thread, relates_clients
from vnsframe_cluster.judging.separation import silhouettes
from vnsframe_cluster.judging.stability import stability
from vnsframe_cluster.judging.structure import FOR_ONE_K, Structure, structure_or_better_k
from vnsframe_cluster.judging.verdict import Verdict
from vnsframe_cluster.model.solutions import Solution

STABLE = 0.75
"""A cluster counts as stable from this overlap up."""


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
        """Whether the clusters are separate groups, and not cuts through one mass. None if there is no telling."""
        return self.structure.clear

    @property
    def headline(self) -> str:
        if self.clear is None:
            return "not judged"
        if self.clear:
            return "clear groups"
        if not self.better_k:
            return "no clear groups"
        return "no clear groups in this result" if self.better_k == self._k else f"no clear groups with k = {self._k}"

    @functools.cached_property
    def marks(self) -> np.ndarray:
        """[row]: "between", "far" or ""."""
        return marks(self.solution)

    @property
    def sentences(self) -> list[str]:
        """The verdict, and then the figures beside it."""
        found = [self._on_groups()]
        if self.better_k == self._k:
            found.append("The rows do form about that many clear groups, which this method or its limits miss.")
        elif self.better_k:
            found.append(f"The rows do form clear groups at about k = {self.better_k}: try a range of k around that.")
        if not math.isnan(self.silhouette):
            found.append(f"The silhouette is {self.silhouette:z.2f}.")
        return [*found, self._on_stability()] if self._n_measured else found

    @property
    def document(self) -> dict[str, Any]:
        return {
            "verdict": self.headline,
            **self.structure.document,
            "better_k": self.better_k,
            "silhouette": self.silhouette,
            "stable_clusters": self._n_stable if self._n_measured else None,
        }

    @property
    def _k(self) -> int:
        return len(self.solution.centres)

    @property
    def _n_measured(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.stability)))

    @property
    def _n_stable(self) -> int:
        return int(np.count_nonzero(self.stability >= STABLE))

    def _on_groups(self) -> str:
        if self.clear:
            return "There are clear groups: some or all of the clusters stand apart by more than chance explains."
        if self.clear is False and self.better_k:
            return f"There are {self.headline}: these clusters stand no further apart than chance explains."
        if self.clear is False and self._k == 1:
            return "There are no clear groups: the rows form one mass."
        if self.clear is False and self.structure.valley < FOR_ONE_K.depth:
            return "There are no clear groups: the clusters run into each other, with no gap between them."
        if self.clear is False:
            return "There are no clear groups: data without any groups would divide as well as this."
        if not relates_clients(self.solution.problem.space):
            return "The groups are not judged, since the costs give no distance between some of the rows."
        if self._k == 1:
            return "The groups are not judged, since there is only one cluster."
        return "The groups are not judged, since the clusters have too few rows."

    def _on_stability(self) -> str:
        stable, measured = self._n_stable, self._n_measured
        if stable == self._k:
            subject = "Every cluster is"
        elif stable == 0:
            subject = "No cluster is"
        else:
            subject = f"Of the {self._k:,} clusters, {stable:,} {'is' if stable == 1 else 'are'}"
        aside = ""
        if self.clear is False and not self.better_k and stable:
            aside = ", which can happen without groups too"
        elif self.clear and 2 * stable < measured:
            aside = ", so other ways to divide them do about as well"
        elif measured < self._k:
            aside = f"; {self._k - measured:,} {'has' if measured + 1 == self._k else 'have'} too few rows to tell"
        return f"{subject} stable when the rows are resampled{aside}."


def assess(solution: Solution, choice: Verdict | None = None) -> Assessment:
    """Judge the clusters on a bounded sample, which is the same every time.

    If k was chosen, give the verdict of that `choice`. It has judged this solution already, and looked at other k.
    """
    sample = RowSample.of(solution)
    with one_thread():
        if choice:
            found, better_k = choice.structure, choice.better_k
        else:
            found, better_k = structure_or_better_k(Cloud.of(solution, sample))
        return Assessment(solution, found, *silhouettes(solution, sample), stability(solution, sample), better_k)
