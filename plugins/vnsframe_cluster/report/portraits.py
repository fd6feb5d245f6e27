"""Each cluster in words: what sets it apart, and a typical row."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from vnsframe.output import format_number
from vnsframe_cluster.data.table import Table
from vnsframe_cluster.report.phrases import clipped
from vnsframe_cluster.report.profiles import Profile

MOST_TRAITS, MOST_OTHER_TRAITS = 3, 2
"""How many columns a description names: of the clustered ones, and of the others."""
MOST_CELLS = 8
LONGEST_NUMBER = 12
"""A cell of more characters was written by a program, and is rounded."""


class Portrait(NamedTuple):
    description: str
    row: int
    """The position of its typical row, or -1 if it has no rows."""
    columns: list[Profile]
    """Those to show of that row."""

    def cells(self, table: Table) -> dict[str, str]:
        return {clipped(profile.name): _cell(table, profile, self.row) for profile in self.columns}


def portraits(profiles: list[Profile], rows: np.ndarray, openings: list[str] | None) -> list[Portrait]:
    """`openings` stand in for the clustered columns where those are costs or places, whose means say little."""
    clustered, others = ([profile for profile in profiles if profile.clustered is own] for own in (True, False))
    traits = _strongest(clustered if openings is None else [], len(rows), MOST_TRAITS)
    further = _strongest(others, len(rows), MOST_OTHER_TRAITS)
    leading, found = sorted(profiles, key=lambda profile: -profile.separation)[:MOST_CELLS], []
    for cluster, row in enumerate(rows.tolist()):
        if row < 0:
            found.append(Portrait("It has no rows.", row, []))
            continue
        description = openings[cluster] if openings else _sentence(traits[cluster], cluster, len(rows))
        if phrases := [profile.trait(cluster, opening=False) for profile in further[cluster]]:
            description += f" Also, though not clustered on: {'; '.join(phrases)}."
        shown = list(dict.fromkeys([*traits[cluster], *further[cluster], *leading]))[:MOST_CELLS]
        found.append(Portrait(description, row, sorted(shown, key=lambda profile: profile.column)))
    return found


def _strongest(profiles: list[Profile], k: int, most: int) -> list[list[Profile]]:
    strengths = np.reshape([profile.strengths for profile in profiles], (len(profiles), k)).T
    return [[profiles[at] for at in np.argsort(-own, kind="stable")[:most] if own[at] > 0] for own in strengths]


def _sentence(traits: list[Profile], cluster: int, k: int) -> str:
    if not traits:
        return "No single clustered column sets it far apart." if k > 1 else "It is the only cluster."
    return "; ".join(profile.trait(cluster, opening=not place) for place, profile in enumerate(traits)) + "."


def _cell(table: Table, profile: Profile, row: int) -> str:
    cell = table.columns[profile.column][row].as_py() if table.array is None else table.array[row, profile.column]
    text = "" if cell is None else str(cell).strip()
    text = text.removesuffix(".0") if isinstance(cell, float) else text
    if profile.feature.is_number and not profile.feature.unit and len(text) > LONGEST_NUMBER:
        text = format_number(float(table.numbers(profile.column).values[row]))
    return clipped(text) or "–"
