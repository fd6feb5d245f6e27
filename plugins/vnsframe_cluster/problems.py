"""The problems as users describe them. Each reads its data once, into the space that the model works on."""

from __future__ import annotations

import functools
import os
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np

from vnsframe import Gap, InputError, Objective
from vnsframe_cluster.data import sources
from vnsframe_cluster.data.loads import read_capacity, read_site_column
from vnsframe_cluster.data.table_options import TableOptions
from vnsframe_cluster.memo import Memo
from vnsframe_cluster.metrics.coordinates import Sqeuclidean
from vnsframe_cluster.metrics.lookup import as_metric
from vnsframe_cluster.model.allocation import Allocation
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.free_clustering import FreeClustering
from vnsframe_cluster.model.limits import Limits
from vnsframe_cluster.model.measures import adjusted_rand_index
from vnsframe_cluster.model.metric import Metric
from vnsframe_cluster.model.proof import proven_gap
from vnsframe_cluster.model.refusals import check_limits
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.space import Space, build_space

if TYPE_CHECKING:
    from vnsframe_cluster.data.dataset import Dataset

LIMITS = ("size_min", "size_max", "balanced", "demand", "capacity", "outliers")
"""The fields that a problem on other arrays does not take over."""
_AS_GIVEN: Mapping[str, Any] = {}


def _as_tuple(sites: Any) -> tuple[int, ...]:
    if isinstance(sites, tuple) and all(type(site) is int for site in sites):
        return sites
    return tuple(np.ravel(() if sites is None else sites).tolist())


def _as_python_number(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class _Described(TableOptions, Clustering):
    """A copy from `attrs.evolve` shares whatever was read or built from the fields that it leaves alone."""

    data: Any = attrs.field(kw_only=False, metadata={"path": True})
    """A file, DataFrame, array or named set: `blobs[-ROWS][xAXES]`, `iris`, `wine`, `breast_cancer`, `digits`."""
    n_clusters: int = attrs.field(kw_only=False, converter=_as_python_number)
    """K, the number of centres."""
    weights: Any = None
    """A number for each row. For a column of the data, use `weight`."""
    size_min: float | None = attrs.field(default=None, converter=_as_python_number)
    """The least load of a cluster. A load is a number of rows, or the sum of their `demand`."""
    size_max: float | None = attrs.field(default=None, converter=_as_python_number)
    """The greatest load of a cluster."""
    balanced: bool | float = attrs.field(default=False, converter=_as_python_number)
    """True makes the loads as equal as they can be. A share, such as 0.05, keeps each so near their mean."""
    demand: Any = None
    """What each row adds to its cluster's load: a column of the data, or a number for each row. It is not a weight."""
    outliers: float = attrs.field(default=0, converter=_as_python_number)
    """How many rows are left out, or below 1 what share of them."""
    _memo: Memo = attrs.field(factory=Memo, alias="_memo", repr=False, eq=False)

    __eq__, __hash__ = object.__eq__, object.__hash__

    @functools.cached_property
    def dataset(self) -> Dataset | None:
        """The data as a table with chosen and scaled columns, unless it is an array that is taken as it is."""
        return self._read.dataset

    @functools.cached_property
    def space(self) -> Space:  # type: ignore[override]
        names = [name for name in attrs.fields_dict(type(self)) if name not in ("n_clusters", "_memo", *LIMITS)]
        names += [*self.load_columns, "wild_rows"]
        return self.remembered("space", names, self._given_space if isinstance(self.data, Space) else self._build_space)

    @functools.cached_property
    def limits(self) -> Limits | None:
        given = {name: getattr(self, name) for name in self._no_limits}
        if all(value is None or value is False for value in (given | {"outliers": self.outliers or None}).values()):
            return None
        return Limits.of(self, **given | self._read_loads())

    @property
    def row_weights(self) -> Any:
        return self.weights

    @property
    def wild_rows(self) -> Any:
        sets_scales = self.outliers and (self.scale != "none" or self._reading_metric.name == "gower")
        return self.outliers if sets_scales else 0

    @property
    def load_columns(self) -> dict[str, str | int]:
        return {"demand": self.demand} if isinstance(self.demand, str | int) else {}

    @property
    def read_as(self) -> Mapping[str, Any]:
        """What is read in the place of `data`, `sites`, `columns` or `metric`, for a subclass's own formats."""
        return _AS_GIVEN

    def remembered(self, what: str, names: list[str], create: Callable[[], Any], *inputs: Any) -> Any:
        """Made once for all copies of the problem that have the same values in these fields, and the same inputs."""
        return self._memo.get(what, [*(getattr(self, name, None) for name in names), *inputs], create)

    def prepare(self) -> None:
        super().prepare()
        if self.limits:
            check_limits(self.limits, self.client_name)

    def client_name(self, row: int) -> str:
        """How a sentence of an error begins that is about this client."""
        if self.dataset is None:
            return f"{self.nouns[0].title()} {row} (from 0)"
        return f"The {self.nouns[0]} '{self.dataset.row_names(np.array([row]))[0]}'"

    def violation(self, solution: Solution) -> float:
        return solution.violation

    def with_limits(self, **limits: Any) -> Self:
        """The same problem with these of its limits changed."""
        return attrs.evolve(self, **limits)

    def explain(self, problem: Any, objective: Objective[Solution]) -> str | None:
        return " ".join([super().explain(problem, objective) or "", *(self.limits.explain() if self.limits else ())])

    def describe(self, solution: Solution) -> dict[str, Any]:
        if not self.limits:
            return super().describe(solution)
        return super().describe(solution) | {"loads": solution.loads.tolist(), "outliers": solution.outliers.tolist()}

    def with_clusters(self, n_clusters: int) -> Self:
        return attrs.evolve(self, n_clusters=n_clusters)

    def with_space(self, space: Space, n_clusters: int | None = None, fixed: Sequence[int] | None = None) -> Self:
        changes: dict[str, Any] = self._plain_fields | self._no_limits | ({} if fixed is None else {"fixed": fixed})
        return attrs.evolve(self, data=space, n_clusters=n_clusters or self.n_clusters, _memo=Memo(), **changes)

    def measures(self, solution: Solution) -> dict[str, float]:
        if self._read.classes is None:
            return super().measures(solution)
        agreement = adjusted_rand_index(self._read.classes, solution.labels)
        return super().measures(solution) | {"adjusted Rand index": agreement}

    @property
    @abstractmethod
    def _reading_metric(self) -> Metric:
        """The metric that the columns are chosen and scaled for."""

    @abstractmethod
    def _build_space(self) -> Space: ...

    @property
    def _plain_fields(self) -> dict[str, Any]:
        """The defaults of the fields that describe arrays, which have no say once there is a space."""
        unset = {"weights": None, "metric": "euclidean"}
        return {field.name: field.default for field in attrs.fields(TableOptions)} | unset

    def restore(self, described: Any) -> Solution:
        solution, labels = super().restore(described), np.array(described.get("labels", ()))
        if (
            not self.limits
            or labels.shape != self.space.weights.shape
            or not np.isin(labels, range(-1, self.n_clusters)).all()
        ):
            return solution
        left_out = np.flatnonzero(
            (labels < 0) & np.isfinite(self.assign(self.space.clients, solution.centre_values)[1])
        )
        labels[left_out] = self.n_clusters
        if len(left_out) != self.limits.outliers:
            return solution
        kept = Allocation(self, solution.centres, labels)
        return solution if kept.violation or not np.isfinite(kept.cost) else kept.freeze()

    @property
    def _no_limits(self) -> dict[str, Any]:
        return {field.name: field.default for field in attrs.fields(type(self)) if field.name in LIMITS}

    def _read_loads(self) -> dict[str, Any]:
        """The demands and capacities that are given as columns or by name."""
        return {"demand": self.dataset.demand} if self.dataset and "demand" in self.load_columns else {}

    @property
    def _read(self) -> sources.Rows:
        names = [
            "data",
            "metric",
            "weights",
            "sites",
            "wild_rows",
            *attrs.fields_dict(TableOptions),
            *self.load_columns,
        ]
        return self.remembered("rows", names, self._read_rows, self.read_as)

    def _read_rows(self) -> sources.Rows:
        options = attrs.evolve(self, columns=self.read_as["columns"]) if "columns" in self.read_as else self
        return sources.read(self.read_as.get("data", self.data), options, self._reading_metric)

    @property
    def _weights(self) -> Any:
        if self.weights is not None and self.weight is not None:
            raise InputError("Give `weights` or the column `weight`, not both.")
        return self.dataset.weights if self.weights is None and self.dataset is not None else self.weights

    def _given_space(self) -> Space:
        for name, default in self._plain_fields.items():
            if type(value := getattr(self, name)) is not type(default) or value != default:
                raise InputError(f"A space has its own arrays and metric, so `{name}` cannot apply.")
        return self.data

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in attrs.fields(type(self))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__init__(**{field.alias: state[field.name] for field in attrs.fields(type(self)) if field.init})  # type: ignore[misc]

    def __repr__(self) -> str:
        return f"{type(self).__name__}(n_clusters={self.n_clusters})"


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class Medoids(_Described, SiteClustering):
    """Open K sites so that the weighted sum of distances is least: k-medoids, or p-median if the sites are others."""

    metric: Metric | str | Callable[..., float] = "euclidean"
    """Such as `manhattan`, `cosine`, `haversine`, `gower` or `precomputed`; in Python, also a function of two rows."""
    metric_params: Any = None
    """Parameters of the metric, or keywords for the function."""
    sites: Any = attrs.field(default=None, metadata={"path": True})
    """A file, DataFrame or array of candidate sites. The default is the clients themselves."""
    fixed: tuple[int, ...] = attrs.field(default=(), converter=_as_tuple)
    """Sites, numbered from 0, that are open and must stay. They count towards K."""
    eligible: Any = None
    """For each site, whether it may be opened."""
    capacity: Any = None
    """The greatest load at each site: a column of the sites, a number for each, or a mapping from their names."""

    @functools.cached_property
    def site_dataset(self) -> Dataset | None:
        """The sites as a table with the columns and scales of the data, unless both are taken as they are."""
        if self.sites is None and self.sites_sheet is not None:
            raise InputError("`sites_sheet` is a sheet of the workbook `sites`, which is not given.")
        if self.sites is None or (dataset := self.dataset) is None:
            if isinstance(self.sites, str | os.PathLike):
                raise InputError("The sites can be a file only if the data is a file or a DataFrame.")
            return None
        if dataset.is_matrix:
            raise InputError("The data holds costs, which name their own sites, so no others can be given.")
        from vnsframe_cluster.data.loading import load_like

        return self._memo.get(
            "sites", [dataset, self.sites], lambda: load_like(dataset, self.read_as.get("sites", self.sites))
        )

    def proven_gap(self, solution: Solution, objective: Objective[Solution]) -> Gap | None:
        return proven_gap(solution, objective)

    @property
    def has_sites(self) -> bool:
        return self.sites is not None

    @property
    def load_columns(self) -> dict[str, str | int]:
        in_data = isinstance(self.capacity, str) and self.sites is None
        return super().load_columns | ({"capacity": self.capacity} if in_data else {})

    def site_column(self, column: str, role: str) -> np.ndarray:
        """A number for each site. If the column is in the data itself, `load_columns` must have it under this role."""
        return read_site_column(self.site_dataset or self.dataset, column, role)

    def _read_loads(self) -> dict[str, Any]:
        if not isinstance(self.capacity, str | Mapping):
            return super()._read_loads()
        return super()._read_loads() | {"capacity": read_capacity(self.site_dataset or self.dataset, self.capacity)}

    @property
    def _reading_metric(self) -> Metric:
        return as_metric(self.read_as.get("metric", self.metric), self.metric_params)

    @property
    def _plain_fields(self) -> dict[str, Any]:
        return super()._plain_fields | dict.fromkeys(["metric_params", "sites", "eligible"])

    def _build_space(self) -> Space:
        return build_space(
            self._read.values,
            self._metric_of_data(),
            weights=self._weights,
            sites=self.site_dataset.values if self.site_dataset else self.sites,
            eligible=self.eligible,
            fixed=self.fixed,
        )

    def _metric_of_data(self) -> Metric:
        """The given metric, or the data's own in place of the default, with what Gower must know of the columns."""
        dataset, metric, mask = self.dataset, self._reading_metric, self.category_mask
        if dataset is not None and dataset.schema.metric != metric.name:
            if metric.name != "euclidean":
                raise InputError(f"The data gives its own costs, so the metric cannot be {metric.name}.")
            metric = as_metric(dataset.schema.metric)
        if mask is None and dataset is not None and dataset.categorical.any():
            mask = dataset.categorical.tolist()
        if mask is not None:
            metric = as_metric(metric, {"categorical": mask})
        if dataset is not None and dataset.ranges is not None and getattr(metric, "ranges", ()) is None:
            metric = as_metric(metric, {"ranges": dataset.ranges})
        if dataset is not None and self.column_weights and metric.name == "gower":
            weights = [feature.weight for feature in dataset.schema.features]
            metric = as_metric(metric, {"column_weights": weights})
        return metric


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class Means(_Described, FreeClustering):
    """Place K centres anywhere so that the weighted sum of squared Euclidean distances is least: k-means."""

    metric: str = "euclidean"
    """With `cosine` it is spherical k-means: centres are unit vectors, and a row costs 1 − the cosine to its own."""

    @staticmethod
    def check_metric(metric: Any) -> None:
        if metric not in ("euclidean", "cosine"):
            raise InputError(f"Means take the metric euclidean or cosine, not {metric!r:.80}. Medoids take any.")

    @property
    def _reading_metric(self) -> Metric:
        self.check_metric(self.metric)
        return as_metric(self.metric)

    def _build_space(self) -> Space:
        if self.category_mask is not None:
            raise InputError("Means cannot use categories. Use medoids, with the metric gower.")
        if self.dataset is not None:
            if self.dataset.is_matrix:
                raise InputError("Means need coordinates, but the file holds a cost matrix. Use medoids.")
            if (own := self.dataset.schema.metric) != self.metric:
                raise InputError(f"The file declares the metric {own}. Use medoids, or name the `columns`.")
            self.dataset.refuse_missing("Means")
        metric = Sqeuclidean() if self.metric == "euclidean" else self._reading_metric
        return self._space_of(self._read.values, metric, self._weights)
