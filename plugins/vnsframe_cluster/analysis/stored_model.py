"""What a result stores, as plain JSON, so that it can label new rows and start a new run."""

from __future__ import annotations

import json
import math
import warnings
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import cattrs
import numpy as np

from vnsframe import InputError, Registry
from vnsframe.output import RESULT, Format, counted, listed
from vnsframe_cluster.data.dataset import Dataset
from vnsframe_cluster.data.loading import load_with
from vnsframe_cluster.data.schema import Schema
from vnsframe_cluster.data.table_options import TableOptions
from vnsframe_cluster.metrics.lookup import as_metric, parameters_of
from vnsframe_cluster.model.metric import Metric
from vnsframe_cluster.problems import Means, Medoids
from vnsframe_cluster.report.findings import Findings
from vnsframe_cluster.report.statements import warn_of_unreached

MODEL = Format("model", 2)
FAR = 2.0
"""A new row is far outside a cluster at this many times the distance of its farthest member. Less flags more rows."""
MOST_WARNINGS = 5
_ROWS_AT_ONCE = 4096
_DAMAGE = (ValueError, LookupError, TypeError, ArithmeticError, RecursionError, cattrs.BaseValidationError)
_CONVERTER = cattrs.Converter()
_CONVERTER.register_structure_hook(bool | int | None, lambda header, _: header if isinstance(header, int) else None)


class Assigned(NamedTuple):
    dataset: Dataset
    labels: np.ndarray
    distances: np.ndarray
    flags: np.ndarray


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
    metric_params: dict[str, Any]
    """The fields of the metric, as it was fitted to the data."""
    metric_name: str | None = None
    """The name of that metric, if it is not the schema's."""
    given_params: dict[str, Any] = attrs.field(factory=dict)
    """The fields as the user gave them, for a new run."""
    radii: list[float] | None = None
    """The distance of each cluster's farthest member."""
    has_load_limits: bool = False
    has_outliers: bool = False

    @classmethod
    def of(cls, found: Findings) -> Model:
        problem, space = found.problem, found.problem.space
        given = as_metric(problem.metric, problem.metric_params) if isinstance(problem, Medoids) else None
        return cls(
            method=problem.name,
            schema=found.dataset.schema,
            centres=found.centre_values.reshape(found.k, -1).tolist(),
            precedence=np.argsort(found.order).tolist(),
            site_names=found.site_names,
            metric_params=parameters_of(space.metric),
            metric_name=space.metric.name if given else None,
            given_params=parameters_of(given) if given and given.name == found.dataset.schema.metric else {},
            radii=np.nan_to_num(found.statistics["max_distance"]).tolist(),
            has_load_limits=bool(problem.limits and problem.limits.on_loads),
            has_outliers=bool(problem.limits and problem.limits.outliers),
        )

    @property
    def document(self) -> dict[str, Any]:
        return {"format": MODEL.version, **attrs.asdict(self)}

    @classmethod
    def read(cls, path: Path) -> Model:
        """From a result's folder, or from its JSON document."""
        file = path / "result.json" if path.is_dir() else path
        try:
            document = json.loads(file.read_bytes(), parse_int=_whole_number)
            RESULT.check(document["format"], file)
            stored = dict(document["model"])
            MODEL.check(version := stored.get("format", 1), file)
            model = _CONVERTER.structure(_from_format_1(stored) if version == 1 else stored, cls)
            if model._is_whole():
                return model
            raise ValueError
        except InputError:
            raise
        except _DAMAGE:
            raise InputError(f"{file} is not a result of `vnsframe cluster`, or is damaged.") from None

    def metric(self, registry: Registry | None = None) -> Metric:
        """It is tried on a centre, since only the metric knows which parameters make sense."""
        metric = as_metric(self.metric_name or self.schema.metric, self.metric_params, registry)
        if (metric.values == "costs") != self._is_matrix:
            raise InputError(f"The result is damaged: its data does not suit its metric, {metric.name}.")
        try:
            if not self._is_matrix:
                rows = np.array(self.centres[:1] * 2, float)
                if metric.takes_missing:
                    rows[1, 1:] = np.nan
                metric.pairwise(rows, rows)
        except _DAMAGE as error:
            raise InputError(f"The result is damaged: its metric, {metric.name}, does not work. {error}") from None
        return metric

    def assign(self, source: Any, options: TableOptions, metric: Metric) -> Assigned:
        """Read new rows with this model's schema, and warn of any whose cluster is in doubt."""
        dataset = load_with(self.schema, source, options)
        labels, distances = self._nearest(dataset, metric)
        flags = self._flags(dataset, labels, distances, metric)
        warn_of_unreached(dataset, distances)
        if self.has_load_limits:
            warnings.warn("Each row gets its nearest centre, so the limits on the loads may not hold.", stacklevel=1)
        for flag, count in Counter(flags[flags != ""]).most_common(MOST_WARNINGS):
            first = dataset.table.row_number(int((flags == flag).argmax()))
            warnings.warn(f"Flagged {counted(count, 'row')}, from row {first}: {flag}.", stacklevel=1)
        return Assigned(dataset, labels, distances, flags)

    def _nearest(self, dataset: Dataset, metric: Metric) -> tuple[np.ndarray, np.ndarray]:
        if self.method == "means" or self.schema.metric == "haversine":
            dataset.refuse_missing("Means" if self.method == "means" else "Haversine distances", "remove their rows")
        centres = np.array(self.centres, float)[self.precedence]
        metric.admit(dataset.values)
        slots, distances = metric.nearest(dataset.values, centres[:, 0].astype(int) if dataset.is_matrix else centres)
        return np.array([*self.precedence, -1])[slots], distances

    def _flags(self, dataset: Dataset, labels: np.ndarray, distances: np.ndarray, metric: Metric) -> np.ndarray:
        """For each row that was assigned, why its cluster should not be trusted; or else an empty text."""
        flags = np.full(len(labels), "", object)
        flags[self._far_rows(dataset, labels, distances, metric)] = "far from every cluster; "
        if self.has_outliers and self.radii:
            flags[(labels >= 0) & (distances > max(self.radii) * (1 + 1e-9))] += "outlier; "
        for feature, codes in zip(self.schema.features, dataset.values.T, strict=True):
            if feature.categories is not None:
                flags[codes >= len(feature.categories)] += f"unseen category in {feature.name}; "
        flagged = flags != ""
        flags[flagged] = [flag.removesuffix("; ") for flag in flags[flagged]]
        return flags

    def _far_rows(self, dataset: Dataset, labels: np.ndarray, distances: np.ndarray, metric: Metric) -> np.ndarray:
        if self.radii is None:
            return np.arange(0)
        radii, centres = np.array(self.radii), np.array(self.centres, float)
        # A cluster of a few rows says little of its own width.
        limits = FAR * np.maximum(radii, np.median(radii[radii > 0]) if radii.any() else 0.0) + 1e-9
        rows = np.flatnonzero((labels >= 0) & (distances > limits[labels]))
        sites = centres[:, 0].astype(int) if dataset.is_matrix else centres
        blocks = (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))
        far = (some[(metric.pairwise(dataset.values[some], sites) > limits).all(axis=1)] for some in blocks)
        return np.concatenate([rows[:0], *far])

    def start_for(self, problem: Medoids | Means) -> list[Any]:
        """These centres in the terms of another problem: its coordinates, or its nearest sites."""
        dataset, space = problem.dataset, problem.space
        assert dataset is not None
        centres = np.array(self.centres, float)
        if dataset.is_matrix != self._is_matrix:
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

    @property
    def _is_matrix(self) -> bool:
        return self.schema.metric == "precomputed"

    def _is_whole(self) -> bool:
        """Whether its parts fit each other, and its numbers can be computed with."""
        centres, k, features = np.array(self.centres, float), len(self.centres), self.schema.features
        lengths = {len(own) for own in (self.site_names, self.radii) if own is not None}
        if sorted(self.precedence) != list(range(k)) or lengths - {k} or np.isinf(centres).any():
            return False
        if not all(math.isfinite(own.offset) and 0 < own.spread / own.weight < math.inf for own in features):
            return False
        if self._is_matrix:
            return centres.shape == (k, 1) and bool(np.isin(centres, range(len(features))).all())
        return centres.shape == (k, len(features))


def _whole_number(text: str) -> float:
    """One that is too long for NumPy becomes a float."""
    return int(text) if len(text) < 19 else float(text)


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """It held each column's least and greatest value, from which Gower's ranges and the largest distance follow."""
    schema = _CONVERTER.structure(stored["schema"], Schema)
    metric = as_metric(schema.metric, stored["metric_params"])
    if not metric.takes_missing:
        return stored
    if metric.name == "gower":
        metric = as_metric(metric, {"categorical": [feature.categories is not None for feature in schema.features]})
    extremes = np.array([*stored["bounds"], [None] * len(schema.features)], float)
    return stored | {"metric_params": parameters_of(metric.fit(extremes, np.ones(3)).fit_gaps(extremes))}
