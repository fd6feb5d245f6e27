"""What a result stores, as plain JSON, so that it can label new rows and start a new run."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import cattrs
import numpy as np

from vnsframe import InputError
from vnsframe.storage import FORMAT
from vnsframe_cluster.metrics import fit_metric
from vnsframe_cluster.tables import Dataset
from vnsframe_cluster.tables.schema import Schema
from vnsframe_cluster.tables.table import listed
from vnsframe_cluster.validation import is_incomplete

if TYPE_CHECKING:
    from vnsframe_cluster.problems import Clustering
    from vnsframe_cluster.report.answer import Answer


@attrs.frozen(kw_only=True)
class Model:
    """Values are scaled and coded as `schema` says, with null for a missing one."""

    method: str
    schema: Schema
    centres: list[list[float | None]]
    """In the order of the clusters. The centre of a matrix is the number of its column, from 0."""
    precedence: list[int]
    """The order in which clusters win a tie."""
    site_names: list[str] | None
    bounds: list[list[float | None]]
    """Each column's least and greatest value, from which Gower's ranges and the largest distance follow."""
    metric_params: dict[str, Any]

    @classmethod
    def entry(cls, answer: Answer) -> dict[str, Any]:
        """The answer's model, as its part of the JSON document."""
        dataset, space = answer.dataset, answer.problem.space
        given = getattr(answer.problem, "metric_params", None)
        model = cls(
            method=answer.problem.name,
            schema=dataset.schema,
            centres=answer.centre_values.reshape(len(answer.order), -1).tolist(),
            precedence=np.argsort(answer.order).tolist(),
            site_names=answer.site_names,
            bounds=[] if dataset.is_matrix else _bounds(dataset.values).tolist(),
            metric_params=getattr(space.metric, "parameters", given or {}),
        )
        return {"model": attrs.asdict(model)}

    @classmethod
    def read(cls, path: Path) -> Model:
        """From a result's folder, or from its JSON document."""
        file = path / "result.json" if path.is_dir() else path
        try:
            document = json.loads(file.read_bytes())
            if (found := document["format"]) == FORMAT:
                model = cattrs.structure(document["model"], cls)
                if model._is_whole():
                    return model
                raise ValueError
        except (ValueError, LookupError, TypeError, RecursionError, cattrs.BaseValidationError):
            raise InputError(f"{file} is not a result of `vnsframe cluster`, or is damaged.") from None
        raise InputError(f"{file} has format {found}, but this version of vnsframe reads format {FORMAT}.")

    def assign(self, dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
        """The cluster and distance of each row of a file that was read with this model's schema."""
        if self.method == "means" or self.schema.metric == "haversine":
            dataset.refuse_missing("Means" if self.method == "means" else "Haversine distances", "remove their rows")
        centres = np.array(self.centres, float)[self.precedence]
        metric = fit_metric(
            self.schema.metric,
            np.array(self.bounds, float),
            self.metric_params,
            dataset.categorical,
            len(dataset.incomplete) > 0 or is_incomplete(centres),
        )
        slots, distances = metric.nearest(dataset.values, centres[:, 0].astype(int) if dataset.is_matrix else centres)
        return np.array([*self.precedence, -1])[slots], distances

    def start_for(self, problem: Clustering) -> list[Any]:
        """These centres in the terms of another problem: its coordinates, or its nearest sites."""
        dataset, space = problem.dataset, problem.space
        assert dataset is not None
        centres = np.array(self.centres, float)
        if dataset.is_matrix != (self.schema.metric == "precomputed"):
            raise InputError("A result on a cost matrix cannot start a run on coordinates, nor the reverse.")
        if dataset.is_matrix:
            wanted = {self.schema.names[int(site)] for site in centres[:, 0]}
            if sites := [site for site, name in enumerate(dataset.schema.names) if name in wanted]:
                return sites
            raise InputError(f"The file has none of the sites of the earlier result: {listed(sorted(wanted))}.")

        centres = dataset.schema.adopt(centres, self.schema)
        if problem.name == "means":
            return np.where(np.isnan(centres), np.nanmean(dataset.values, axis=0), centres).tolist()
        # Equally near sites are equally good starts, so which of them is found does not matter.
        return list(dict.fromkeys(space.nearest_sites(centres).tolist()))

    def _is_whole(self) -> bool:
        k, width, matrix = len(self.centres), len(self.schema.features), self.schema.metric == "precomputed"
        centres = np.array(self.centres, float)
        if sorted(self.precedence) != list(range(k)) or len(self.site_names or self.centres) != k:
            return False
        if matrix:
            return centres.shape == (k, 1) and bool(np.isin(centres, range(width)).all())
        return centres.shape == (k, width) and np.array(self.bounds, float).shape == (2, width)


def _bounds(values: np.ndarray) -> np.ndarray:
    """Each column's least and greatest value. NumPy reduces long rows far faster, so 64 at a time are joined."""
    width, rest = values.shape[1], len(values) % 64
    joined = values[rest:].reshape(-1, 64 * width)
    partial = [own.reduce(joined, initial=np.nan).reshape(64, width) for own in (np.fmin, np.fmax)]
    extremes = np.vstack([values[:rest], *partial])
    return np.array([np.fmin.reduce(extremes), np.fmax.reduce(extremes)])
