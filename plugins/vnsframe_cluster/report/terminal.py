"""The short form of the report, for a terminal."""

from __future__ import annotations

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator

from vnsframe.cli import format_table
from vnsframe.output import counted, format_number, printable
from vnsframe_cluster.report import statements
from vnsframe_cluster.report.findings import Findings
from vnsframe_cluster.report.text_tables import cluster_table, trial_table

MAX_CLUSTERS, MAX_DESCRIBED, WIDTH = 25, 10, 120
"""How many clusters are listed and described, and the longest line."""


def short_form(found: Findings) -> str:
    """In the order of the page."""
    parts = [
        _wrapped([f"{found.title}.", *statements.on_trust(found), *statements.cautions(found)]),
        [*_table(found), *_wrapped(statements.on_limits(found))],
        _descriptions(found),
        _choice(found),
        _wrapped([*statements.account(found), _search(found)], "  "),
    ]
    return "\n\n".join(filter(None, map("\n".join, parts)))


def _table(found: Findings) -> Iterator[str]:
    header, rows = cluster_table(found, MAX_CLUSTERS)
    yield format_table(rows, header, right=range(len(header) - 1))
    if (more := found.k - len(rows)) > 0:
        yield f"... and {counted(more, 'smaller cluster')}."


def _descriptions(found: Findings) -> Iterator[str]:
    shown = found.portraits[:MAX_DESCRIBED] if found.k > 1 else []
    yield from _wrapped((f"{cluster}: {own.description}" for cluster, own in enumerate(shown)), "   ")
    if shown and found.k > len(shown):
        yield "The report describes the others."


def _choice(found: Findings) -> Iterator[str]:
    if found.verdict:
        header, rows = trial_table(found)
        yield format_table(rows, header, right=range(len(header) - 1))
        yield from _wrapped([found.verdict.reason])


def _search(found: Findings) -> str:
    """Q(C) is left to the page, which explains it, unless it is what the search lowered."""
    result, title = found.result, found.recipe.objective_title
    figures = {name: value for name, value in found.measures.items() if name != "Q(C)" or name == title}
    if len(result.solution.unreached):
        figures = {"cost of the clients that are reached": result.solution.cost} | figures
    values = "; ".join(f"{name} {format_number(value)}" for name, value in figures.items())
    return f"{counted(result.iterations, 'iteration')} in {result.seconds:.2f} s, with seed {result.seed}: {values}."


def _wrapped(lines: Iterable[str], indent: str = "") -> Iterator[str]:
    """Only for a screen, so that a program finds each sentence on one line."""
    width = min(shutil.get_terminal_size().columns, WIDTH)
    for line in map(printable, lines):
        if sys.stdout.isatty():
            line = textwrap.fill(line, width, subsequent_indent=indent, break_on_hyphens=False)
        yield line
