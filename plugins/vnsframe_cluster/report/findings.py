"""What is known of a finished clustering of a table, with its clusters numbered by falling size."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from vnsframe import Gap, Recipe, Result
from vnsframe.output import counted, format_cell
from vnsframe_cluster.data import Dataset
from vnsframe_cluster.data.features import Feature
from vnsframe_cluster.judging.assessment import Assessment, assess
from vnsframe_cluster.judging.criteria import Trial
from vnsframe_cluster.judging.verdict import Verdict
from vnsframe_cluster.model.proof import proven_gap
from vnsframe_cluster.problems import Means, Medoids
from vnsframe_cluster.report.columns import column_profiles
from vnsframe_cluster.report.grouping import Groups
from vnsframe_cluster.report.phrases import clipped, place
from vnsframe_cluster.report.portraits import Portrait, portraits
from vnsframe_cluster.report.profiles import Profile

MAX_PROFILES, MAX_OTHER_PROFILES = 20, 10
"""How many columns are shown: of the clustered ones, and of the others."""


@attrs.frozen(eq=False, slots=False)
class Findings:
    """Whatever is listed by cluster here is in the order of the new numbers."""

    recipe: Recipe
    result: Result[Any]
    trials: list[Trial]
    verdict: Verdict | None = None
    """On the choice of k, if there was one."""
    free_cost: float | None = None
    """The least cost that was found without the limits."""
    index: Any = None
    """That of the user's DataFrame."""

    @property
    def k(self) -> int:
        return self.problem.n_clusters

    @property
    def source(self) -> str:
        """The name of the file, if there is one."""
        return self.problem.data.name if isinstance(self.problem.data, Path) else ""

    @property
    def title(self) -> str:
        return f"{counted(self.k, 'cluster')} in {self.source or counted(len(self.labels), 'row')}"

    @property
    def problem(self) -> Medoids | Means:
        return self.result.solution.problem

    @property
    def dataset(self) -> Dataset:
        assert self.problem.dataset is not None
        return self.problem.dataset

    @property
    def candidates(self) -> Dataset | None:
        """The file that the centres were chosen from, unless they are free."""
        return (self.problem.site_dataset or self.dataset) if isinstance(self.problem, Medoids) else None

    @cached_property
    def order(self) -> np.ndarray:
        """Each cluster's slot in the solution. Of two of one size, the one whose first row comes first leads."""
        slots, k = self.result.solution.labels + 1, self.k
        first = np.full(k + 1, len(slots))
        np.minimum.at(first, slots, np.arange(len(slots)))
        return np.lexsort((first[1:], -np.bincount(slots, minlength=k + 1)[1:]))

    @cached_property
    def labels(self) -> np.ndarray:
        return np.append(np.argsort(self.order), -1)[self.result.solution.labels]

    @cached_property
    def distances(self) -> np.ndarray:
        """Under spherical means, 1 − the cosine."""
        return self.result.solution.distances**2 if self.is_spherical else self.result.solution.distances

    @property
    def is_spherical(self) -> bool:
        return isinstance(self.problem, Means) and self.problem.metric == "cosine"

    @cached_property
    def assessment(self) -> Assessment:
        return assess(self.result.solution, self.verdict)

    @cached_property
    def gap(self) -> Gap | None:
        return proven_gap(self.result.solution, self.recipe.search.objective)

    @cached_property
    def flags(self) -> np.ndarray:
        """Why a row has no cluster, or why its cluster is in doubt; or else an empty text."""
        flags, rows = self.assessment.marks.copy(), np.flatnonzero(self.labels < 0)
        distances = self.distances[rows]
        flags[rows] = np.select([np.isinf(distances), np.isnan(distances)], ["unreached", "empty"], "outlier")
        return flags

    @cached_property
    def mark_counts(self) -> dict[str, int]:
        counts = {mark: int(np.count_nonzero(self.assessment.marks == mark)) for mark in ("between", "far")}
        return {mark: count for mark, count in counts.items() if count}

    @property
    def measures(self) -> dict[str, float]:
        """The objective, and the problem's other figures that have a value."""
        others = {name: value for name, value in self.result.measures.items() if np.isfinite(value)}
        return {self.recipe.objective_title: self.result.objective} | others

    @cached_property
    def loads(self) -> dict[str, np.ndarray]:
        """Each cluster's load, beside those of its limits that are set."""
        if not (limits := self.problem.limits) or not limits.on_loads:
            return {}
        found = {"load": self.result.solution.loads[self.order]}
        if limits.least:
            found["least_load"] = np.full(self.k, limits.least)
        if np.isfinite(most := limits.most_at(self.centres)).any():
            found["greatest_load"] = np.where(np.isinf(most), np.nan, most)
        return {
            name: own.astype(int) if (own % 1 == 0).all() and own.max() < 2**53 else own for name, own in found.items()
        }

    @property
    def centres(self) -> np.ndarray:
        """Site numbers, or scaled coordinates."""
        return self.result.solution.centres[self.order]

    @property
    def centre_values(self) -> np.ndarray:
        return self.result.solution.centre_values[self.order]

    @cached_property
    def groups(self) -> Groups:
        weighted = self.dataset.weights is not None or self.problem.weights is not None
        return Groups(self.labels, self.k, self.problem.space.weights if weighted else None)

    @property
    def sizes(self) -> np.ndarray:
        return self.groups.sizes

    @cached_property
    def profiles(self) -> list[Profile]:
        return column_profiles(self.dataset, self.groups)

    @property
    def leading_profiles(self) -> list[Profile]:
        """Of the clustered columns and then of the others, those that separate the clusters most."""
        ranked = sorted(self.profiles, key=lambda profile: -profile.separation)
        others = [profile for profile in ranked if not profile.clustered][:MAX_OTHER_PROFILES]
        return [*[profile for profile in ranked if profile.clustered][:MAX_PROFILES], *others]

    @cached_property
    def portraits(self) -> list[Portrait]:
        return portraits(self.profiles, self._typical_rows(), self._whereabouts())

    @property
    def descriptions(self) -> dict[str, list[str]]:
        return {"description": [portrait.description for portrait in self.portraits]}

    def _typical_rows(self) -> np.ndarray:
        """The medoid if it is a member; else the member nearest the centre, and if possible one with every cell."""
        whole = self.groups.where(self.dataset.gaps == 0)
        rows = self.groups.lowest_rows(self.distances)
        if whole is not self.groups:
            rows = np.where(whole.sizes > 0, whole.lowest_rows(self.distances), rows)
        if self.candidates is not None and self.problem.space.shared:
            rows = np.where(self.labels[self.centres] == np.arange(self.k), self.centres, rows)
        return rows

    def _whereabouts(self) -> list[str] | None:
        """For costs and for places on the globe, how far each cluster's rows are from its centre."""
        if self.dataset.schema.metric not in ("precomputed", "haversine"):
            return None
        means, farthest = (map(format_cell, self.statistics[name]) for name in ("mean_distance", "max_distance"))
        mean = "mean" if self.groups.weights is None else "weighted mean"
        if self.dataset.is_matrix:
            parts = zip(map(clipped, self.site_names or ()), farthest, means, strict=True)
            return [
                f"Its rows reach the site {site} at a cost of up to {most} ({mean} {own})." for site, most, own in parts
            ]
        parts = zip((place(*centre) for centre in self.centre_values), farthest, means, strict=True)
        return [f"Its rows lie up to {most} km from {centre} ({mean} {own} km)." for centre, most, own in parts]

    @cached_property
    def site_names(self) -> list[str] | None:
        """What the centres are called, if they are sites and not rows of the file."""
        sites = self.candidates
        if sites is None or (sites is self.dataset and not sites.is_matrix):
            return None
        return sites.site_names(self.centres)

    @cached_property
    def statistics(self) -> dict[str, np.ndarray]:
        """Figures for each cluster."""
        found = {"cluster": np.arange(self.k), "size": self.sizes} | self.loads
        if self.groups.weights is not None:
            found["total_weight"] = self.groups.mass
        found["mean_distance"] = self.groups.means(self.distances)
        found["max_distance"] = self.groups.extremes(np.fmax, self.distances)
        if self.problem.n_fixed:
            found["already_open"] = np.where(self.order < self.problem.n_fixed, "yes", "no")
        return found

    @cached_property
    def scores(self) -> dict[str, np.ndarray]:
        """How far to trust each cluster."""
        return {
            "stability": self.assessment.stability[self.order],
            "silhouette": self.assessment.silhouettes[self.order],
        }

    @property
    def means_by_column(self) -> dict[str, np.ndarray]:
        columns = map(np.array, zip(*self.original_centres, strict=True))
        return dict(zip(self.dataset.schema.names, columns, strict=True))

    @cached_property
    def original_centres(self) -> list[list[Any]]:
        """The centres in the file's own units and categories."""
        if self.candidates is None:
            schema = self.dataset.schema
            return [list(map(_original_mean, schema.features, centre)) for centre in schema.unscaled(self.centres)]
        return self.candidates.originals(self.centres)


def _original_mean(feature: Feature, mean: float) -> float | str:
    """A date, the nearest rank, or a number. Undoing the scale leaves a trace where the mean is 0."""
    if feature.date_order or feature.levels:
        return feature.format(round(mean) if feature.levels else mean)
    return 0.0 if abs(mean) < 1e-14 * abs(feature.offset) else float(mean)
