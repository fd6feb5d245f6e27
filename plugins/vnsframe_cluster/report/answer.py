"""A finished clustering of a file, with its clusters numbered by falling size."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import attrs
import numpy as np

from vnsframe import Recipe, Result
from vnsframe.cli import result_document
from vnsframe.output import format_cell, format_number
from vnsframe_cluster.data import Dataset
from vnsframe_cluster.judging.criteria import Trial
from vnsframe_cluster.judging.verdict import Verdict
from vnsframe_cluster.problems import Means, Medoids

TextTable = tuple[list[str], list[list[str]]]
"""A header and rows."""
HEADINGS = {
    "cost": "cost",
    "silhouette": "silhouette",
    "calinski_harabasz": "Calinski-Harabasz",
    "knee": "knee",
    "medoid_silhouette": "medoid silhouette",
    "davies_bouldin": "Davies-Bouldin",
}


@attrs.frozen(eq=False, slots=False)
class Answer:
    """Whatever is listed by cluster here is in the order of the new numbers."""

    recipe: Recipe
    result: Result[Any]
    trials: list[Trial]
    verdict: Verdict | None = None
    """On the choice of k, if there was one."""
    free_cost: float | None = None
    """The least cost that was found without the limits."""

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
        slots, k = self.result.solution.labels + 1, self.problem.n_clusters
        first = np.full(k + 1, len(slots))
        np.minimum.at(first, slots, np.arange(len(slots)))
        return np.lexsort((first[1:], -np.bincount(slots, minlength=k + 1)[1:]))

    @cached_property
    def labels(self) -> np.ndarray:
        return np.append(np.argsort(self.order), -1)[self.result.solution.labels]

    @cached_property
    def distances(self) -> np.ndarray:
        """Under spherical means, 1 − the cosine."""
        spherical = isinstance(self.problem, Means) and self.problem.metric == "cosine"
        return self.result.solution.distances**2 if spherical else self.result.solution.distances

    @property
    def flags(self) -> np.ndarray | None:
        """Why each row has no cluster, where there are outliers to tell from the others."""
        if not (self.problem.limits and self.problem.limits.outliers):
            return None
        kinds = [self.labels >= 0, np.isinf(self.distances), np.isnan(self.distances)]
        return np.array(["", "unreached", "empty", "outlier"], object)[np.select(kinds, [0, 1, 2], 3)]

    @cached_property
    def loads(self) -> dict[str, np.ndarray]:
        """Each cluster's load, beside those of its limits that are set."""
        if not (limits := self.problem.limits) or not limits.on_loads:
            return {}
        found = {"load": self.result.solution.loads[self.order]}
        if limits.least:
            found["least_load"] = np.full(len(self.order), limits.least)
        if np.isfinite(most := limits.most_at(self.centres)).any():
            found["greatest_load"] = np.where(np.isinf(most), np.nan, most)
        return {
            name: own.astype(int) if (own % 1 == 0).all() and own.max() < 2**53 else own for name, own in found.items()
        }

    def on_limits(self) -> list[str]:
        """What the limits ask, and what they cost."""
        if not (limits := self.problem.limits):
            return []
        lines, cost, free = limits.explain(), self.result.solution.cost, self.free_cost
        if self.problem.outliers and not limits.outliers:
            lines.append("The share of outliers is less than one row, so there are none.")
        if self.loads:
            lines.insert(1, f"The loads run from {self.loads['load'].min():,.10g} to {self.loads['load'].max():,.10g}.")
        if free is not None and limits.on_loads:
            share = f", or {max(cost / free - 1, 0):.2%}," if free else ""
            lines.append(
                f"The limits add {format_number(max(cost - free, 0))}{share} to the least cost found without them, "
                f"{format_number(free)}."
            )
        elif free is not None:
            lines.append(f"Without outliers, the least cost found is {format_number(free)}.")
        return lines

    @property
    def centres(self) -> np.ndarray:
        """Site numbers, or scaled coordinates."""
        return self.result.solution.centres[self.order]

    @property
    def centre_values(self) -> np.ndarray:
        return self.result.solution.centre_values[self.order]

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.sums(None)

    def sums(self, values: np.ndarray | None) -> np.ndarray:
        return np.bincount(self._bins, values, len(self.order) + 1)[1:]

    def means(self, values: np.ndarray) -> np.ndarray:
        """The weighted mean over each cluster of the values that are not missing."""
        weights, mass = self.problem.space.weights, self._mass
        if not (known := np.isfinite(values)).all():
            values, mass = np.where(known, values, 0.0), self.sums(weights * known)
        with np.errstate(invalid="ignore"):
            return self.sums(weights * values) / mass

    @cached_property
    def _bins(self) -> np.ndarray:
        return self.labels + 1

    @cached_property
    def _mass(self) -> np.ndarray:
        return self.sums(self.problem.space.weights)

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
        found = {"cluster": np.arange(len(self.order)), "size": self.sizes} | self.loads
        if self.dataset.weights is not None:
            found["total_weight"] = self.sums(self.dataset.weights)
        farthest = np.full(len(self.order) + 1, np.nan)
        np.fmax.at(farthest, self.labels, self.distances)
        found |= {"mean_distance": self.means(self.distances), "max_distance": farthest[:-1]}
        if self.problem.n_fixed:
            found["already_open"] = np.where(self.order < self.problem.n_fixed, "yes", "no")
        return found

    @cached_property
    def document(self) -> dict[str, Any]:
        """The run's JSON document, renumbered, with how the file was read."""
        document, dataset = result_document(self.recipe, self.result), self.dataset
        solution = document["solution"] | {"labels": self.labels, "sizes": self.sizes}
        if self.problem.limits:
            solution |= {"loads": self.result.solution.loads[self.order], "free_cost": self.free_cost}
        if self.candidates is not None:
            solution["medoid_indices"] = self.centres
        if not dataset.is_matrix:
            solution["centres"] = self.original_centres
        if self.site_names:
            solution["sites"] = self.site_names
        data = {
            "rows": len(dataset.table),
            "read_as": dataset.table.format,
            "notes": dataset.table.notes,
            "columns": dataset.schema.names,
            "left_out": dataset.left_out,
            "scale": dataset.schema.scale,
        }
        document |= {"solution": solution, "k": len(self.order), "data": data}
        if self.verdict:
            document |= {"trials": [trial._asdict() for trial in self.trials], "choice": self.verdict.document}
        return document

    @cached_property
    def original_centres(self) -> list[list[Any]]:
        """The centres in the file's own units and categories."""
        if self.candidates is None:
            return self.dataset.schema.unscaled(self.centres).tolist()
        return self.candidates.originals(self.centres)

    def account(self) -> list[str]:
        """How the files were read, and which rows have no cluster."""
        lines = self.dataset.account()
        if self.candidates not in (None, self.dataset):
            lines += self.candidates.account()[:1] + self.candidates.table.notes
            if barred := len(self.candidates.values) - len(self.problem.space.candidates):
                lines.append(f"{barred:,} site(s) lack coordinates, and cannot be chosen.")
        if self.dataset.schema.metric == "haversine":
            lines.append("Distances are in km.")
        elif self.dataset.schema.scale != "none":
            lines.append("Distances are in scaled units; centres are in the original ones.")
        return lines

    def cluster_table(self, limit: int) -> TextTable:
        """The largest clusters, as text."""
        columns = {
            name.replace("_", " "): list(map(format_cell, own[:limit].tolist()))
            for name, own in self.statistics.items()
        }
        if self.candidates is not None:
            names = self.candidates.site_names(self.centres[:limit])
            columns["site" if self.site_names else "medoid"] = [name[:40] for name in names]
        return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]

    @cached_property
    def curves(self) -> dict[str, list[float]]:
        """The trials' measures that are shown, by title: the cost, the usual voters, and any other with a say."""
        assert self.verdict is not None
        voters = [voter.replace("-", "_") for voter in self.verdict.votes]
        fields = dict.fromkeys(["cost", "silhouette", "calinski_harabasz", "knee", *voters])
        columns = {HEADINGS[field]: [getattr(trial, field) for trial in self.trials] for field in fields}
        return {title: values for title, values in columns.items() if not np.isnan(values).all()}

    def trial_table(self) -> TextTable:
        columns = {"k": [str(trial.k) for trial in self.trials]}
        for title, values in self.curves.items():
            columns[title] = list(map(format_number if title == "cost" else format_cell, values))
        if any(trial.unreached for trial in self.trials):
            columns["unreached"] = [format_cell(trial.unreached) for trial in self.trials]
        columns[""] = ["chosen" * (trial.k == len(self.order)) for trial in self.trials]
        return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]
