"""The solutions of several k, side by side: their scores, and which k they speak for."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from typing import Literal

import attrs

from vnsframe import InputError
from vnsframe_cluster.judging.cloud import Cloud
from vnsframe_cluster.judging.criteria import VOTE, Trial, elect, knees
from vnsframe_cluster.judging.row_sample import RowSample
from vnsframe_cluster.judging.separation import Squares, silhouette
from vnsframe_cluster.judging.structure import (
    OTHER_KS,
    ROWS_IN_A_GROUP,
    Structure,
    clearest_k,
    structure_at,
    structure_of,
    structure_or_better_k,
)
from vnsframe_cluster.judging.verdict import Verdict
from vnsframe_cluster.model import measures
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.solutions import Solution

FURTHER = (1.5, 3, 10)
"""The multiples of the largest k at which a sample is searched for groups that the range has missed."""


@attrs.define
class Comparison:
    ks: list[int]
    """The range, in rising order. A solution beyond it serves only to find the knee."""
    criterion: str
    is_possible: Callable[[int], bool]
    """Whether the problem can have so many clusters."""
    _solutions: dict[int, Solution] = attrs.field(factory=dict)
    _trials: dict[int, Trial] = attrs.field(factory=dict)
    _squares: dict[int, Squares] = attrs.field(factory=dict)
    _sample: RowSample | None = None

    def add(self, solution: Solution) -> None:
        """It takes the place of any earlier solution with as many clusters."""
        k, sample, relates_sites = (
            len(solution.centres),
            self._sample_of(solution),
            solution.problem.space.relates_sites,
        )
        squares = Squares.of(solution, sample)
        if math.isnan(squares.between) and self.criterion in ("silhouette", "calinski-harabasz"):
            raise self._refusal("a distance between any two rows")
        if not relates_sites and self.criterion == "davies-bouldin":
            raise self._refusal("distances between sites")
        self._trials[k] = Trial(
            k=k,
            cost=solution.cost,
            qc=Clustering.measures(solution.problem, solution).get("Q(C)", math.nan),
            silhouette=silhouette(solution, sample),
            calinski_harabasz=squares.calinski_harabasz,
            unreached=len(solution.unreached),
            knee=math.nan,
            medoid_silhouette=measures.medoid_silhouette(solution) if k > 1 else math.nan,
            davies_bouldin=measures.davies_bouldin(solution) if k > 1 and relates_sites else math.nan,
        )
        self._solutions[k], self._squares[k] = bare(solution), squares

    @property
    def trials(self) -> list[Trial]:
        """Those in the range, with their knees. Sums of squares compare only where they cover as many rows."""
        trials = [self._trials[k] for k in self.ks if k in self._trials]
        fewest = min(trial.unreached for trial in trials)
        alike = {k: squares for k, squares in self._squares.items() if self._trials[k].unreached == fewest}
        between, within, _, n_rows = next(iter(alike.values()))
        found = knees({1: between + within} | {k: squares.within for k, squares in alike.items()}, n_rows)
        return [trial._replace(knee=found.get(trial.k, math.nan)) for trial in trials]

    def verdict(self) -> Verdict:
        trials = self.trials
        tried = [trial.k for trial in trials]
        winner, votes = elect(trials, self.criterion, self._squares[tried[-1]].n_rows)
        cloud = self._cloud(self._solutions[winner])
        k, found = winner, structure_of(cloud)
        if cloud and found.clear is False and self.criterion == VOTE:
            if rival := _clear_rival(cloud, winner, sorted(set(votes.values())), tried):
                k, found = rival
            elif votes:  # Without groups a knee is an accident, so it breaks no tie.
                k = winner = Counter(votes.values()).most_common(1)[0][0]
        by_reach = len({trial.unreached for trial in trials}) > 1
        is_one_mass = found.clear is False and tried[0] == 1 and self.criterion == VOTE and not by_reach
        return Verdict(
            k=1 if is_one_mass else k,
            criterion=self.criterion,
            votes=votes,
            structure=found,
            widen=self._widen(k, cloud, found),
            ks=(tried[0], tried[-1]),
            by_reach=by_reach,
            passed_over=None if k == winner else winner,
            cut_short=tried[0] > self.ks[0],
        )

    def confirmed(self, verdict: Verdict, solution: Solution) -> tuple[list[Trial], Verdict]:
        """The trials and the verdict after a full search at the chosen k, which is judged as at a given k."""
        knees = [trial.knee for trial in self.trials]  # The others are still rough, and would bend the curve.
        self.add(solution)
        found, better_k = structure_or_better_k(self._cloud(solution))
        is_beyond = better_k and better_k > self.ks[-1] and self.is_possible(self.ks[-1] + 1)
        return (
            [trial._replace(knee=knee) for trial, knee in zip(self.trials, knees, strict=True)],
            verdict._replace(structure=found, better_k=better_k, widen="up" if is_beyond else verdict.widen),
        )

    def _widen(self, k: int, cloud: Cloud | None, found: Structure) -> Literal["up", "down"] | None:
        """At an end of the range, if there is anything past it; or if a sample shows clearer groups further on."""
        best, least, most = self._trials[k], self.ks[0], self.ks[-1]
        is_finding = found.clear is not False
        if is_finding and k == least > 2 and not best.unreached and self.is_possible(least - 1):
            return "down"
        if not (best.cost or best.unreached) or not self.is_possible(most + 1):
            return None
        if is_finding and k == most:
            return "up"
        if cloud is None:
            return None
        further = {min(round(most * factor), len(cloud.points) // ROWS_IN_A_GROUP) for factor in FURTHER}
        finer = clearest_k(cloud, sorted(own for own in further if own > most), found.excess if found.clear else 0.0)
        return "up" if finer else None

    def _sample_of(self, solution: Solution) -> RowSample:
        """The first solution has the largest k, so it shows a sample the most groups. But outliers differ by k."""
        if self._sample is None or len(solution.outliers):
            self._sample = RowSample.of(solution)
        return self._sample

    def _cloud(self, solution: Solution) -> Cloud | None:
        return Cloud.of(solution, self._sample_of(solution))

    def _refusal(self, need: str) -> InputError:
        return InputError(
            f"The criterion '{self.criterion}' needs {need}; with these costs, use vote, knee or medoid-silhouette."
        )


def bare(solution: Solution) -> Solution:
    """Without its caches, which hold several numbers for each row."""
    return attrs.evolve(solution, states={})


def _clear_rival(cloud: Cloud, winner: int, favourites: list[int], tried: list[int]) -> tuple[int, Structure] | None:
    """A k that gives clear groups where the winner does not: a voter's favourite if possible."""
    rivals = {k: structure_at(k, cloud) for k in favourites if k != winner}
    if clear := [k for k in rivals if rivals[k].clear]:
        k = max(clear, key=lambda own: rivals[own].excess)
        return k, rivals[k]
    found = clearest_k(cloud, [k for k in tried if k != winner and k in OTHER_KS])
    return (found, structure_at(found, cloud)) if found else None
