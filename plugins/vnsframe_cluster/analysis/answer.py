"""What `cluster` returns."""

from __future__ import annotations

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from vnsframe import Gap, InputError, Recipe, Result, output
from vnsframe.cli import OutputFolder
from vnsframe_cluster.analysis import frames, saving
from vnsframe_cluster.analysis.file_names import FILES
from vnsframe_cluster.analysis.stored_model import Model
from vnsframe_cluster.data import TableOptions
from vnsframe_cluster.judging.assessment import Assessment
from vnsframe_cluster.judging.criteria import Trial
from vnsframe_cluster.problems import Medoids
from vnsframe_cluster.report import sheets
from vnsframe_cluster.report.findings import Findings
from vnsframe_cluster.report.terminal import short_form

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Answer:
    """A clustering, with its clusters numbered from 0 by falling size. A notebook shows it as its report.

    Each table is made afresh, so that changing one changes nothing here.
    """

    def __init__(self, found: Findings) -> None:
        self._found = found

    @property
    def k(self) -> int:
        return self._found.k

    @property
    def cost(self) -> float:
        """The weighted sum of the distances, or for means of their squares, in scaled units."""
        return self.result.solution.cost

    @property
    def verdict(self) -> str:
        """`clear groups`, `no clear groups`, `not judged`, or such as `no clear groups with k = 2`."""
        return self.assessment.headline

    @property
    def assessment(self) -> Assessment:
        """What backs the verdict. Its arrays follow the solution's own numbers; `clusters` has them by cluster."""
        return self._found.assessment

    @property
    def gap(self) -> Gap | None:
        """How far the cost can be above the best possible, where that is quickly proved."""
        return self._found.gap

    @property
    def recipe(self) -> Recipe:
        return self._found.recipe

    @property
    def result(self) -> Result[Any]:
        """The last search. Its solution does not renumber the clusters."""
        return self._found.result

    @property
    def document(self) -> dict[str, Any]:
        """What result.json holds."""
        return saving.document(self._found)

    @cached_property
    def model(self) -> Model:
        """What labels new rows."""
        return Model.of(self._found)

    @property
    def labels(self) -> pd.Series:
        """Each row's cluster, or -1, on the index of the frame."""
        import pandas as pd

        return pd.Series(self._found.labels, self._index, name="cluster", copy=True)

    @property
    def medoid_indices(self) -> np.ndarray | None:
        """The position from 0 of each cluster's medoid, site or column of a matrix. None for means."""
        return None if self._found.candidates is None else self._found.centres

    @property
    def rows(self) -> pd.DataFrame:
        """The data with each row's `cluster`, `distance` and `flag`. A large array is not repeated."""
        import pandas as pd

        found = self._found
        added = sheets.row_columns(found.labels, found.distances, found.site_names, found.flags)
        if found.dataset.table.array is not None:
            return pd.DataFrame(added, self._index)
        return frames.with_columns(frames.given_rows(found.problem.data, found.dataset), added)

    @property
    def clusters(self) -> pd.DataFrame:
        """Each cluster's figures, the label of its typical row in the index, and its description."""
        found = self._found
        typical = [self._index[own.row] if own.row >= 0 else None for own in found.portraits]
        sites = {"site": found.site_names} if found.site_names else {}
        figures = {name: values for name, values in found.statistics.items() if name != "cluster"}
        return self._by_cluster(sites | figures | found.scores | {"typical_row": typical} | found.descriptions)

    @property
    def centres(self) -> pd.DataFrame:
        """The whole row of each medoid or site, or the means, in the data's own units."""
        found, problem = self._found, self._found.problem
        if not isinstance(problem, Medoids):
            return self._by_cluster(found.means_by_column)
        if found.dataset.is_matrix:
            return self._by_cluster({"site": found.site_names})
        source = problem.data if problem.sites is None else problem.sites
        rows = frames.given_rows(source, problem.site_dataset or found.dataset, found.centres)
        return rows.set_axis(range(self.k)).rename_axis("cluster")

    @property
    def profiles(self) -> pd.DataFrame:
        """Each cluster's mean or commonest category, in the clustered columns and then in the others."""
        return self._by_cluster({profile.name: profile.values for profile in self._found.profiles})

    @property
    def trials(self) -> pd.DataFrame:
        """The measures at each k of a range. Without a range it is empty."""
        import pandas as pd

        return pd.DataFrame(self._found.trials, columns=Trial._fields).set_index("k")

    def assign(self, data: Any, **reading: Any) -> pd.DataFrame:
        """The nearest `cluster` of new rows, with `distance` and `flag`, on their index.

        The keywords say how to read a file, such as `sep` or `sheet`, where that differs from the first.
        """
        import pandas as pd

        source, problem = frames.as_source(data), self._found.problem
        metric = problem.space.metric if isinstance(problem, Medoids) else self.model.metric()
        dataset, labels, distances, flags = self.model.assign(source, TableOptions(**reading), metric)
        added = sheets.row_columns(labels, distances, self.model.site_names, flags)
        return pd.DataFrame(added, frames.row_index(source, dataset))

    def save(self, folder: str | PathLike[str], *, force: bool = False) -> None:
        """Write the files that `vnsframe cluster --out` does. An earlier result is replaced only by `force`."""
        problem = self._found.problem
        inputs = [own for own in (problem.data, getattr(problem, "sites", None)) if isinstance(own, Path)]
        with OutputFolder(Path(folder).expanduser(), force, FILES, inputs=inputs) as claimed:
            saving.save(self._found, claimed)

    def plot_map(self, ax: Axes | None = None) -> Axes:
        """The rows by cluster: in their own two columns, or on their principal components."""
        from vnsframe_cluster.report.figures import draw_map
        from vnsframe_cluster.report.projection import project

        with output.axes_or_new(ax, (7, 5)) as axes:
            draw_map(axes, project(self._found))
        return axes

    def plot_profiles(self, ax: Axes | None = None) -> Axes:
        """The columns that separate the clusters most: red is above the mean of all rows, and blue below."""
        from vnsframe_cluster.report.figures import draw_profiles

        if not (profiles := self._found.leading_profiles):
            raise InputError("A table of costs has no columns to profile.")
        with output.axes_or_new(ax, (9, 1 + 0.35 * len(profiles))) as axes:
            draw_profiles(axes, profiles, self.k)
        return axes

    def plot_trials(self, measure: str | None = None, ax: Axes | None = None) -> Axes:
        """A column of `trials` against k. The default is the first criterion that had a say."""
        from vnsframe_cluster.report.figures import draw_curve

        found = self._found
        if not found.verdict:
            raise InputError("There are no trials to plot. Give a range of k, such as range(2, 11).")
        measure = (measure or next(iter(found.verdict.votes), "cost")).replace("-", "_")
        if measure not in found.trials[0]._fields[1:]:
            raise InputError(f"There is no measure '{measure}'; they are {', '.join(found.trials[0]._fields[1:])}.")
        with output.axes_or_new(ax) as axes:
            draw_curve(axes, found, measure)
        return axes

    def plot_history(self, ax: Axes | None = None) -> Axes:
        """The best cost so far against time."""
        return self.result.plot(ax)

    def __repr__(self) -> str:
        return short_form(self._found)

    def _repr_html_(self) -> str:
        from vnsframe_cluster.report.page import render_page

        return render_page(self._found, fragment=True)

    @cached_property
    def _index(self) -> pd.Index:
        return frames.row_index(self._found.problem.data, self._found.dataset)

    def _by_cluster(self, columns: dict[str, Any]) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(columns, pd.RangeIndex(self.k, name="cluster"), copy=True)
