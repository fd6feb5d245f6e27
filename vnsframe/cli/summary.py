"""The summary of a result, for a terminal."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from vnsframe.cli.aligned import print_table
from vnsframe.gap import Gap
from vnsframe.interfaces import Component, Objective
from vnsframe.output.text import counted, format_number, printable
from vnsframe.result import Result
from vnsframe.run import Tally
from vnsframe.slots import in_use

if TYPE_CHECKING:
    from vnsframe.recipes.recipe import Recipe

MAX_SIZES_SHOWN = 12


def print_summary(recipe: Recipe, result: Result[Any], *, introduce: bool = False, gap: Gap | None = None) -> None:
    """The objective of the start and of the result, the problem's measures, and how each neighbourhood fared.

    `introduce` first says what was solved, for a command that has given no account of its own.
    """
    if lines := _introduction(recipe, with_problem=introduce):
        print(*map(printable, lines), "", sep="\n")
    if result.violation:
        print("No feasible solution was found. The result is the one that came nearest.\n")
    print_table([(name, format_number(value)) for name, value in _figures(recipe, result, gap).items()], right=[1])
    if gap:
        print(f"\nThe result is {gap.wording}.")
    ending = "Interrupted after " if result.cancelled else ""
    print(f"\n{ending}{counted(result.iterations, 'iteration')} in {result.seconds:.2f} s, with seed {recipe.seed}.")
    if rows := _tally_rows(result.tallies):
        print()
        print_table(rows, ["neighbourhood", "size", "tries", "successes", "seconds"], right=range(1, 5))


def _figures(recipe: Recipe, result: Result[Any], gap: Gap | None) -> dict[str, float]:
    title = recipe.objective_title
    start = f"{recipe.start_title} (the start)" if recipe.start_title else "the start"
    if math.isinf(result.history[0].value) and math.isfinite(result.initial_objective):
        start += ", which is infeasible"
    figures = {f"{title} of {start}": result.initial_objective, f"{title} of the result": result.objective}
    figures |= {name: value for name, value in result.measures.items() if name != title}
    if result.violation:
        figures["violation of the result"] = result.violation
    if gap:
        figures["proven lower bound"] = gap.bound
    return figures


def _introduction(recipe: Recipe, with_problem: bool) -> list[str]:
    problem, search = recipe.problem, recipe.search
    assert search.objective is not None
    lines = []
    if with_problem:
        aim = f"Objective: {recipe.objective_title}; {'higher' if recipe.maximises else 'lower'} is better."
        searcher = f" Searcher: {search.local_search.name}." if search.local_search else ""
        lines += [*_explanations(problem, problem, search.objective), aim + searcher]
    lines += _explanations(search, problem, search.objective)
    return list(dict.fromkeys(lines))


def _explanations(component: Component, problem: Any, objective: Objective[Any]) -> list[str]:
    lines = (part.explain(problem, served) for part, served in in_use(component, problem, objective))
    return [line for line in lines if line]


def _tally_rows(tallies: dict[tuple[str, int], Tally]) -> list[tuple[str, ...]]:
    """One row for each size that was tried, with the sizes of a long ladder from `MAX_SIZES_SHOWN` on summed."""
    groups: dict[tuple[str, int], dict[int, Tally]] = {}
    for (name, size), tally in tallies.items():
        if tally.tries:
            groups.setdefault((name, min(size, MAX_SIZES_SHOWN)), {})[size] = tally
    return [
        (
            name,
            f"{min(group)}-{max(group)}" if len(group) > 1 else str(min(group)),
            f"{sum(tally.tries for tally in group.values()):,}",
            f"{sum(tally.successes for tally in group.values()):,}",
            f"{sum(tally.seconds for tally in group.values()):.3f}",
        )
        for (name, _), group in groups.items()
    ]
