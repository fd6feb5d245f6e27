"""Choosing the number of clusters."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, Literal, NamedTuple

import attrs

from vnsframe import VNS, InputError, Recipe, Result, Seconds
from vnsframe.output import listed
from vnsframe_cluster.components.pacing import Converged
from vnsframe_cluster.components.starts import Given
from vnsframe_cluster.judging.cloud import Cloud
from vnsframe_cluster.judging.criteria import VOTE, Trial, as_criterion, elect, knees
from vnsframe_cluster.judging.separation import RowSample, Squares, silhouette
from vnsframe_cluster.judging.structure import FOR_THE_BEST_K, ROWS_IN_A_GROUP, Structure, structure_at, structure_of, structure_or_better_k
from vnsframe_cluster.judging.verdict import Verdict
from vnsframe_cluster.model import measures
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.limits import LimitsError
from vnsframe_cluster.model.solutions import Solution

MOST_TRIALS = 1000
"""How many values of k may be compared. Each costs a search."""
ROUGH = Converged(gain=0.02, window=4, per_centre=0.25, sampled=True)
"""What stands in for `converged` while values of k are compared. Each starts near its optimum, so little is lost."""
FURTHER = (1.5, 3, 10)
"""The multiples of the largest k at which a sample is searched for groups that the range has missed."""
_INSTEAD = "with these costs, use vote, knee or medoid-silhouette."


class Choice(NamedTuple):
    """The run at the chosen k, whose recipe repeats it; the trials of all k in rising order; and what they show."""

    recipe: Recipe
    result: Result[Any]
    trials: list[Trial]
    verdict: Verdict


def choose_k(
    recipe: Recipe, ks: Iterable[int], run: Callable[[Recipe], Result[Any]] = Recipe.run, *, criterion: str = VOTE
) -> Choice:
    """Solve each k roughly, from the solution of the next larger one, and then the best k in full.

    `criterion` is one of `criteria.CRITERIA`. Of a time limit, half goes to the trials and half to the last run.
    """
    problem, ks, criterion = recipe.problem, as_range(ks), as_criterion(criterion)
    if not isinstance(problem, Clustering):
        raise InputError("Only a clustering problem has a k to choose.")
    ks = _within_limits(problem, ks)
    # The knee at the largest k needs one trial more.
    beyond = [ks[-1] + 1] if criterion in (VOTE, "knee") and ks[-1] < len(problem.space.candidates) else []
    beyond = [k for k in beyond if not _refusal(problem, k)]

    study, cancelled = _Study(ks, criterion), False
    try:
        for k in [*reversed(ks), *beyond]:
            attempt = _variant(recipe, k, study.start_for(k), 0.5 / (len(ks) + len(beyond)), rough=True)
            if not (result := run(attempt)).solution.violation:
                study.add(attempt, result)
            elif k in ks:
                warnings.warn(f"No way was found to keep the limits with k = {k}, so it is left out.", stacklevel=2)
            if cancelled := result.cancelled:
                break
    except KeyboardInterrupt:  # Ctrl-C between two runs.
        if not study.runs:
            raise
        cancelled = True

    if not study.runs.keys() & set(ks):
        raise LimitsError(f"The search found no way to keep the limits with any k from {ks[0]} to {ks[-1]}.")
    trials, verdict = study.trials, study.verdict()
    attempt, result = study.runs[verdict.k]
    if cancelled:
        return Choice(attempt, attrs.evolve(result, cancelled=True), trials, verdict)
    final = _variant(recipe, verdict.k, result.solution, 0.5, rough=False)
    if (last_run := run(final)).solution.violation:  # Tight limits were met by chance.
        return Choice(attempt, result, trials, verdict)
    result = last_run
    last = study.measure(result.solution)[0]
    # The full search may have moved rows, and its clusters must be judged as they would be at a given k.
    found, better_k = structure_or_better_k(result.solution, Cloud.of(result.solution, study.sample))
    widen = "up" if better_k and better_k > ks[-1] and not _refusal(problem, ks[-1] + 1) else verdict.widen
    verdict = verdict._replace(structure=found, better_k=better_k, widen=widen)
    return Choice(final, result, [last._replace(knee=own.knee) if own.k == last.k else own for own in trials], verdict)


def as_range(ks: Iterable[int]) -> list[int]:
    """The values of k in rising order, unless there are none or too many."""
    if not 1 <= len(ks := list(islice(ks, MOST_TRIALS + 1))) <= MOST_TRIALS:
        raise InputError(f"A range of k must have from 1 to {MOST_TRIALS:,} values, since each costs a search.")
    return sorted(set(ks))


def _within_limits(problem: Clustering, ks: list[int]) -> list[int]:
    """Those at which the arithmetic of any limits works out. The ends must suit the data too."""
    refusals = {k: _refusal(problem, k) for k in (ks[::-1] if problem.limits else (ks[-1], ks[0]))}
    if not (kept := [k for k in ks if not refusals.get(k)]):
        raise LimitsError(f"No k from {ks[0]} to {ks[-1]} can keep the limits. With {ks[-1]}: {refusals[ks[-1]]}")
    if refused := [k for k in ks if refusals.get(k)]:
        message = (
            f"The limits rule out k = {listed(list(map(str, refused)))}. With {refused[-1]}: {refusals[refused[-1]]}"
        )
        warnings.warn(message, stacklevel=3)
    return kept


def _refusal(problem: Clustering, k: int) -> str:
    try:
        problem.with_clusters(k).prepare()
    except LimitsError as error:
        return str(error)
    return ""


@attrs.define
class _Study:
    """The rough runs so far, and their measures."""

    ks: list[int]
    criterion: str
    runs: dict[int, tuple[Recipe, Result[Any]]] = attrs.field(factory=dict)
    _measured: dict[int, tuple[Trial, Squares]] = attrs.field(factory=dict)
    sample: RowSample | None = None

    def start_for(self, k: int) -> Solution | None:
        return self.runs[min(self.runs, key=lambda own: abs(own - k))][1].solution if self.runs else None

    def add(self, recipe: Recipe, result: Result[Any]) -> None:
        k = len(result.solution.centres)
        measured = self.measure(result.solution)
        self.runs[k], self._measured[k] = (recipe, attrs.evolve(result, solution=_bare(result.solution))), measured

    def measure(self, solution: Solution) -> tuple[Trial, Squares]:
        if self.sample is None:  # The first solution has the largest k, so it shows the sample the most groups.
            self.sample = RowSample.of(solution)
        squares = Squares.of(solution, self.sample)
        if math.isnan(squares.between) and self.criterion in ("silhouette", "calinski-harabasz"):
            raise InputError(f"The criterion '{self.criterion}' needs a distance between any two clients; {_INSTEAD}")
        if not (related := solution.problem.space.relates_sites) and self.criterion == "davies-bouldin":
            raise InputError(f"The criterion '{self.criterion}' needs distances between sites; {_INSTEAD}")
        k = len(solution.centres)
        trial = Trial(
            k=k,
            cost=solution.cost,
            qc=Clustering.measures(solution.problem, solution).get("Q(C)", math.nan),
            silhouette=silhouette(solution, self.sample),
            calinski_harabasz=squares.calinski_harabasz,
            unreached=len(solution.unreached),
            knee=math.nan,
            medoid_silhouette=measures.medoid_silhouette(solution) if k > 1 else math.nan,
            davies_bouldin=measures.davies_bouldin(solution) if k > 1 and related else math.nan,
        )
        return trial, squares

    @property
    def trials(self) -> list[Trial]:
        """Those in the range, with their knees. Sums of squares compare only where they cover as many clients."""
        fewest = min(trial.unreached for trial, _ in self._measured.values() if trial.k in self.ks)
        alike = {k: squares for k, (trial, squares) in self._measured.items() if trial.unreached == fewest}
        between, within, _, n_rows = next(iter(alike.values()))
        found = knees({1: between + within} | {k: squares.within for k, squares in alike.items()}, n_rows)
        return [self._measured[k][0]._replace(knee=found.get(k, math.nan)) for k in self.ks if k in self._measured]

    def verdict(self) -> Verdict:
        trials = self.trials
        k, votes = elect(trials, self.criterion, self._measured[trials[-1].k][1].n_rows)
        cloud = Cloud.of(self.runs[k][1].solution, self.sample)
        found = structure_of(self.runs[k][1].solution, cloud)
        passed_over = None
        if cloud and found.clear is False:  # A coarse split may hide groups that one voter has seen.
            others = {own: structure_at(own, cloud) for own in sorted(set(votes.values()) - {k})}
            if clear := [own for own in others if others[own].clear]:
                passed_over, k = k, max(clear, key=lambda own: others[own].excess)
                found = others[k]
        by_reach = len({trial.unreached for trial in trials}) > 1
        widen = self._widen(self._measured[k][0], cloud, found)
        if found.clear is False and trials[0].k == 1 and self.criterion == VOTE and not by_reach:
            k = 1
        tried = (trials[0].k, trials[-1].k)
        return Verdict(k, self.criterion, votes, found, widen, tried, by_reach, passed_over, tried[0] > self.ks[0])

    def _widen(self, best: Trial, cloud: Cloud | None, found: Structure) -> Literal["up", "down"] | None:
        """At an end of the range, if there is anything past it; or if a sample shows clearer groups further on."""
        problem, (least, most) = self.runs[best.k][1].solution.problem, (self.ks[0], self.ks[-1])
        at_top = best.k == most and found.clear is not False
        at_bottom = best.k == least > max(2, problem.n_fixed) and not best.unreached
        if at_bottom and found.clear is not False and not _refusal(problem, least - 1):
            return "down"
        if most < len(problem.space.candidates) and (best.cost or best.unreached) and not _refusal(problem, most + 1):
            if at_top:
                return "up"
            finest = len(cloud.points) // ROWS_IN_A_GROUP if cloud else 0
            further = sorted({min(round(most * factor), finest) for factor in FURTHER})
            finer = (structure_at(k, cloud, FOR_THE_BEST_K) for k in further if cloud and k > most)
            if any(own.clear and (not found.clear or own.excess > found.excess) for own in finer):
                return "up"
        return None


def _bare(solution: Solution) -> Solution:
    """Without its caches, which hold several numbers for each row."""
    return attrs.evolve(solution, states={})


def _variant(recipe: Recipe, k: int, start: Solution | None, share: float, *, rough: bool) -> Recipe:
    """The recipe at this k, with a share of its time."""
    search = _roughly(recipe.search) if rough else recipe.search
    stop = [Seconds(rule.limit * share) if isinstance(rule, Seconds) else rule for rule in search.stop]
    initial = recipe.search.initial if start is None else Given(centres=start.centres.tolist())
    problem: Any = recipe.problem
    return Recipe(problem.with_clusters(k), attrs.evolve(search, initial=initial, stop=stop), recipe.seed)


def _roughly(search: VNS[Solution]) -> VNS[Solution]:
    """The search with little patience, in its opening too."""
    steps: Any = search.opening
    opening = [attrs.evolve(step, each=_roughly(step.each)) if hasattr(step, "each") else step for step in steps]
    return attrs.evolve(search, opening=opening, stop=[ROUGH if isinstance(r, Converged) else r for r in search.stop])
