"""The short form of the report, for a terminal."""

from __future__ import annotations

import shutil
import sys
import textwrap
import warnings
from collections.abc import Iterable, Iterator

import numpy as np

from vnsframe.cli import format_table
from vnsframe.output import counted, format_number, printable
from vnsframe_cluster.data import Dataset
from vnsframe_cluster.report.findings import Findings, unreached_note

MAX_CLUSTERS, MAX_DESCRIBED, WIDTH = 25, 10, 120


def short_form(found: Findings) -> str:
    """In the order of the page."""
    trials = []
    if found.verdict:
        header, rows = found.trial_table()
        trials = [format_table(rows, header, right=range(len(header) - 1))]
    verdict = [f"{found.title}.", *found.on_trust(), *found.cautions()]
    parts = [
        _wrapped(verdict),
        [*_table(found), *_wrapped(found.on_limits())],
        _descriptions(found),
        [
            *trials,
            *_wrapped([line for line in found.verdict.sentences if line not in verdict] if found.verdict else []),
        ],
        _wrapped([*found.account(), _search(found)], "  "),
    ]
    return "\n\n".join(filter(None, map("\n".join, parts)))


def warn_of_unreached(dataset: Dataset, distances: np.ndarray) -> None:
    if note := unreached_note(dataset, distances):
        warnings.warn(note, stacklevel=1)


def _table(found: Findings) -> Iterator[str]:
    header, rows = found.cluster_table(MAX_CLUSTERS)
    yield format_table(rows, header, right=range(len(header) - 1))
    if (more := found.k - len(rows)) > 0:
        yield f"... and {counted(more, 'smaller cluster')}."


def _descriptions(found: Findings) -> Iterator[str]:
    shown = found.portraits[:MAX_DESCRIBED] if found.k > 1 else []
    yield from _wrapped((f"{cluster}: {own.description}" for cluster, own in enumerate(shown)), "   ")
    if shown and found.k > len(shown):
        yield "The report describes the others."


def _search(found: Findings) -> str:
    result, figures = found.result, found.measures
    if len(result.solution.unreached):
        figures = {"cost of the clients that are reached": result.solution.cost} | figures
    values = "; ".join(f"{name} {format_number(value)}" for name, value in figures.items())
    return f"{counted(result.iterations, 'iteration')} in {result.seconds:.2f} s, with seed {result.seed}: {values}."


def _wrapped(lines: Iterable[str], indent: str = "") -> Iterator[str]:
    """Only for a screen, so that a program finds each sentence on one line."""
    width = min(shutil.get_terminal_size().columns, WIDTH)
    for line in map(printable, lines):
        yield (
            textwrap.fill(line, width, subsequent_indent=indent, break_on_hyphens=False)
            if sys.stdout.isatty()
            else line
        )
