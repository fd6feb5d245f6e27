"""The summary in the terminal."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

import attrs
import numpy as np

from vnsframe.cli import print_summary, print_table
from vnsframe.output import format_number, listed, printable
from vnsframe_cluster.data import Dataset

if TYPE_CHECKING:
    from vnsframe_cluster.report.answer import Answer

MAX_CLUSTERS = 25


def print_answer(answer: Answer) -> None:
    print_lines([*answer.account(), ""])
    if answer.verdict:
        header, rows = answer.trial_table()
        print_table(rows, header, right=range(len(header) - 1))
        print_lines([*answer.verdict.sentences, ""])
    header, rows = answer.cluster_table(MAX_CLUSTERS)
    print_table(rows, header, right=range(len(answer.statistics)))
    if (more := len(answer.order) - len(rows)) > 0:
        print(f"... and {more:,} smaller clusters.")
    print_lines(answer.on_limits())
    if len(answer.result.solution.unreached):
        print(f"The clients that are reached cost {format_number(answer.result.solution.cost)}.")
    print()
    print_summary(answer.recipe, attrs.evolve(answer.result, tallies={}))


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


def unreached_note(dataset: Dataset, distances: np.ndarray) -> str:
    clients = np.flatnonzero(np.isinf(distances))
    if not len(clients):
        return ""
    names = listed(dataset.row_names(clients), 10)
    return f"No chosen site reaches {len(clients):,} client(s): {names}. They have cluster -1 and are not in the cost."


def warn_of_unreached(dataset: Dataset, distances: np.ndarray) -> None:
    if note := unreached_note(dataset, distances):
        warnings.warn(note, stacklevel=1)
