"""The table that journals print: a row for each instance, and a group of columns for each recipe."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from vnsframe.experiments.results.statistics import Standings
from vnsframe.experiments.results.targets import hits

if TYPE_CHECKING:
    from vnsframe.experiments.results.comparison import Comparison

ACROSS = 3
"""How many recipes stand side by side on a page."""


class Marked(NamedTuple):
    """A table whose columns are pairs of a group and a name, and which of its cells are bold."""

    cells: pd.DataFrame
    bold: pd.DataFrame

    def pages(self) -> list[Marked]:
        """The table in parts that fit a page. Each repeats the columns of no group."""
        groups = self.cells.columns.get_level_values(0)
        named = [group for group in groups.unique() if group]
        chosen = (groups.isin(["", *named[n : n + ACROSS]]) for n in range(0, len(named), ACROSS))
        return [Marked(self.cells.loc[:, columns], self.bold.loc[:, columns]) for columns in chosen]


def paper_table(comparison: Comparison) -> Marked:
    """Gaps and hits refer to the best known value or, where none is given, to the best that any run found."""
    comparison = comparison.quality
    uncounted = comparison.any_unusable
    recipes, sign = [recipe.name for recipe in comparison.experiment.recipes], comparison.sign
    times = comparison.values("time to best").where(comparison.values(comparison.measure).notna())
    means = comparison.standings.means().ranks()
    rows, bold = [], []
    for instance, values in comparison.values(comparison.measure).groupby("instance", sort=False):
        bests = sign * (sign * values).min()
        known = comparison.best_known(instance)
        reference = sign * (sign * bests).min() if known is None else known
        leaders = Standings.of((sign * bests).to_frame().T).ranks().iloc[0]
        row = {("", "instance"): instance, ("", "best known"): np.nan if known is None else known}
        marks = {}
        for recipe in recipes:
            found = values[recipe].dropna()
            usable = len(found) and reference and np.isfinite(reference)
            if uncounted:
                row[recipe, "usable runs"] = len(found)
            row[recipe, "best"] = bests[recipe]
            row[recipe, "mean gap %"] = 100 * sign * (found.mean() - reference) / abs(reference) if usable else np.nan
            row[recipe, "hits"] = hits(found, reference, sign)
            row[recipe, "time to best"] = times.loc[instance][recipe].mean()
            marks[recipe, "best"] = len(found) > 0 and leaders[recipe] == leaders.min()
            ranked = usable and instance in means.index
            marks[recipe, "mean gap %"] = bool(ranked and means.loc[instance, recipe] == means.loc[instance].min())
        rows.append(row)
        bold.append(dict.fromkeys(row, False) | marks)
    columns = pd.MultiIndex.from_tuples(rows[0] if rows else [("", "instance")])
    return Marked(*(pd.DataFrame([list(row.values()) for row in table], columns=columns) for table in (rows, bold)))
