"""Text for people: tables, and the summary of a result."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from vnsframe.gap import Gap
from vnsframe.interfaces import Component, Objective
from vnsframe.output.text import counted, format_number, printable
from vnsframe.registry.fields import parts
from vnsframe.result import Result
from vnsframe.run import Tally

if TYPE_CHECKING:
    from vnsframe.recipes.recipe import Recipe

MAX_SIZES_SHOWN = 12


def print_table(rows: Iterable[Sequence[object]], header: Sequence[str] = (), right: Iterable[int] = ()) -> None:
    """Print what `format_table` gives."""
    print(format_table(rows, header, right))


def format_table(rows: Iterable[Sequence[object]], header: Sequence[str] = (), right: Iterable[int] = ()) -> str:
    """Aligned columns, of which those numbered in `right` are flush right. Cells are never markup."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    rows, right = list(rows), set(right)
    titles = header or [""] * max(map(len, rows), default=0)
    columns = [
        Column(Text(t), justify="right" if n in right else "left", overflow="fold") for n, t in enumerate(titles)
    ]
    table = Table(*columns, box=None, show_header=bool(header), pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(force_jupyter=False, color_system=None)
    if not console.is_terminal:
        console.width = 120
    with console.capture() as captured:
        console.print(table)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def print_summary(recipe: Recipe, result: Result[Any], *, introduce: bool = False, gap: Gap | None = None) -> None:
    """The objective of the start and of the result, the problem's measures, and how each neighbourhood fared.

    `introduce` first says what was solved, for a command that has given no account of its own.
    """
    title, objective = recipe.objective_title, recipe.search.objective
    assert objective is not None
    lines = [*_explanations(recipe.problem, recipe.problem, objective), _aim(recipe)] if introduce else []
    if lines := [*lines, *_explanations(recipe.search, recipe.problem, objective)]:
        print(*map(printable, dict.fromkeys(lines)), "", sep="\n")
    start = f"{recipe.start_title} (the start)" if recipe.start_title else "the start"
    if math.isinf(result.history[0].value) and math.isfinite(result.initial_objective):
        start += ", which is infeasible"
    figures = {f"{title} of {start}": result.initial_objective, f"{title} of the result": result.objective}
    figures |= {name: value for name, value in result.measures.items() if name != title}
    if result.violation:
        print("No feasible solution was found. The result is the one that came nearest.\n")
        figures["violation of the result"] = result.violation
    figures |= {"proven lower bound": gap.bound} if gap else {}
    print_table([(name, format_number(value)) for name, value in figures.items()], right=[1])
    if gap:
        print(f"\nThe result is {gap.wording}.")
    ending = "Interrupted after " if result.cancelled else ""
    print(f"\n{ending}{counted(result.iterations, 'iteration')} in {result.seconds:.2f} s, with seed {recipe.seed}.")
    if rows := _tally_rows(result.tallies):
        print()
        print_table(rows, ["neighbourhood", "size", "tries", "successes", "seconds"], right=range(1, 5))


def _aim(recipe: Recipe) -> str:
    searcher, better = recipe.search.local_search, "higher" if recipe.maximises else "lower"
    return f"Objective: {recipe.objective_title}; {better} is better." + (
        f" Searcher: {searcher.name}." if searcher else ""
    )


def _explanations(component: Component, problem: Any, objective: Objective[Any]) -> Iterator[str]:
    """What the component and those that it holds say of themselves, each under the objective that it works for."""
    held = list(parts(component))
    objective = next((part for part in held if isinstance(part, Objective)), objective)
    if line := component.explain(problem, objective):
        yield line
    for part in held:
        yield from _explanations(part, problem, objective)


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
