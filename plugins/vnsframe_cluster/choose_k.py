"""Choosing the number of clusters."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, NamedTuple

import attrs

from vnsframe import VNS, InputError, Recipe, Result, Seconds
from vnsframe.output import listed
from vnsframe_cluster.components.pacing import Converged
from vnsframe_cluster.components.starts import Given
from vnsframe_cluster.judging.criteria import VOTE, Trial, as_criterion
from vnsframe_cluster.judging.k_comparison import Comparison, bare
from vnsframe_cluster.judging.row_sample import one_thread
from vnsframe_cluster.judging.verdict import Verdict
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.limits import LimitsError
from vnsframe_cluster.model.solutions import Solution

MOST_TRIALS = 1000
"""How many values of k may be compared. Each costs a search."""
ROUGH = Converged(gain=0.02, window=4, per_centre=0.25, sampled=True)
"""What stands in for `converged` while values of k are compared. Each starts near its optimum, so little is lost."""
TRIALS_SHARE = 0.5
"""The share of a time limit that goes to the trials. The rest is for the chosen k."""

Runner = Callable[[Recipe], Result[Any]]


class Choice(NamedTuple):
    """The run at the chosen k, whose recipe repeats it; the trials of all k in rising order; and what they show."""

    recipe: Recipe
    result: Result[Any]
    trials: list[Trial]
    verdict: Verdict


def choose_k(recipe: Recipe, ks: Iterable[int], run: Runner = Recipe.run, *, criterion: str = VOTE) -> Choice:
    """Solve each k roughly, from the solution of the next larger one, and then the best k in full.

    `criterion` is one of `criteria.CRITERIA`. A time limit covers all the searches together.
    """
    problem, ks, criterion = recipe.problem, as_range(ks), as_criterion(criterion)
    if not isinstance(problem, Clustering):
        raise InputError("Only a clustering problem has a k to choose.")

    def is_possible(k: int) -> bool:
        return problem.n_fixed <= k <= len(problem.space.candidates) and not _refusal(problem, k)

    comparison = Comparison(_within_limits(problem, ks), criterion, is_possible)
    runs, cancelled = _rough_runs(recipe, comparison, run)
    with one_thread():
        verdict = comparison.verdict()
    attempt, result = runs[verdict.k]
    if cancelled:
        return Choice(attempt, attrs.evolve(result, cancelled=True), comparison.trials, verdict)

    final = _variant(recipe, verdict.k, result.solution, 1 - TRIALS_SHARE)
    if (full := run(final)).solution.violation:  # Tight limits were met by chance.
        final, full = attempt, result
    with one_thread():
        return Choice(final, full, *comparison.confirmed(verdict, full.solution))


def as_range(ks: Iterable[int]) -> list[int]:
    """The values of k in rising order, unless there are none or too many."""
    if not 1 <= len(ks := list(islice(ks, MOST_TRIALS + 1))) <= MOST_TRIALS:
        raise InputError(f"A range of k must have from 1 to {MOST_TRIALS:,} values, since each costs a search.")
    return sorted(set(ks))


def _rough_runs(
    recipe: Recipe, comparison: Comparison, run: Runner
) -> tuple[dict[int, tuple[Recipe, Result[Any]]], bool]:
    """Add a solution for each k to the comparison. It gives their runs, and whether Ctrl-C ended them."""
    ks, rough = comparison.ks, attrs.evolve(recipe, search=_roughly(recipe.search))
    order = ks[::-1]
    if comparison.criterion in (VOTE, "knee") and comparison.is_possible(ks[-1] + 1):
        order.append(ks[-1] + 1)  # The knee at the largest k needs one trial more.
    runs: dict[int, tuple[Recipe, Result[Any]]] = {}
    try:
        for k in order:
            start = runs[min(runs, key=lambda own: abs(own - k))][1].solution if runs else None
            result = run(attempt := _variant(rough, k, start, TRIALS_SHARE / len(order)))
            if not result.solution.violation:
                with one_thread():
                    comparison.add(result.solution)
                runs[k] = attempt, attrs.evolve(result, solution=bare(result.solution))
            elif k in ks:
                warnings.warn(f"No way was found to keep the limits with k = {k}, so it is left out.", stacklevel=3)
            if cancelled := result.cancelled:
                break
    except KeyboardInterrupt:  # Ctrl-C between two runs.
        if not runs:
            raise
        cancelled = True
    if runs.keys().isdisjoint(ks):
        raise LimitsError(f"The search found no way to keep the limits with any k from {ks[0]} to {ks[-1]}.")
    return runs, cancelled


def _within_limits(problem: Clustering, ks: list[int]) -> list[int]:
    """Those at which the arithmetic of any limits works out. The ends must suit the data too."""
    refusals = {k: _refusal(problem, k) for k in (ks[::-1] if problem.limits else (ks[-1], ks[0]))}
    if not (kept := [k for k in ks if not refusals.get(k)]):
        raise LimitsError(f"No k from {ks[0]} to {ks[-1]} can keep the limits. With {ks[-1]}: {refusals[ks[-1]]}")
    if refused := [k for k in ks if refusals.get(k)]:
        names = listed([str(k) for k in refused])
        warnings.warn(f"The limits rule out k = {names}. With {refused[-1]}: {refusals[refused[-1]]}", stacklevel=3)
    return kept


def _refusal(problem: Clustering, k: int) -> str:
    try:
        problem.with_clusters(k).prepare()
    except LimitsError as error:
        return str(error)
    return ""


def _variant(recipe: Recipe, k: int, start: Solution | None, share: float) -> Recipe:
    """The recipe at this k, with a share of its time."""
    problem: Any = recipe.problem
    stop = [Seconds(rule.limit * share) if isinstance(rule, Seconds) else rule for rule in recipe.search.stop]
    initial = recipe.search.initial if start is None else Given(centres=start.centres.tolist())
    return Recipe(problem.with_clusters(k), attrs.evolve(recipe.search, initial=initial, stop=stop), recipe.seed)


def _roughly(search: VNS[Solution]) -> VNS[Solution]:
    """The search with little patience, in its opening too."""
    steps: Any = search.opening
    opening = [attrs.evolve(step, each=_roughly(step.each)) if hasattr(step, "each") else step for step in steps]
    stop = [ROUGH if isinstance(rule, Converged) else rule for rule in search.stop]
    return attrs.evolve(search, opening=opening, stop=stop)
