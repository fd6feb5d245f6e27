"""The problems: centres chosen among sites (k-medoids and p-median), or placed freely (k-means)."""

from __future__ import annotations

import functools
import numbers
import os
from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Self

import attrs
import numpy as np

from vnsframe import InputError, Problem
from vnsframe_cluster import datasets, measures, validation
from vnsframe_cluster.kernels import compiler, means
from vnsframe_cluster.kernels.cover import assign_all, blank_cover
from vnsframe_cluster.layout import Layout
from vnsframe_cluster.solutions import MeansSolution, MedoidsSolution, Solution
from vnsframe_cluster.space import Space, build_space
from vnsframe_cluster.tables.options import TableOptions
from vnsframe_cluster.workspace import Workspace

if TYPE_CHECKING:
    from vnsframe_cluster.tables import Dataset


def _as_tuple(sites: Any) -> tuple[int, ...]:
    return tuple(np.ravel(() if sites is None else sites).tolist())


def _as_python_number(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class Clustering(TableOptions, Problem[Solution]):
    """Weighted clients, each served by the nearest of K centres."""

    power: ClassVar[int]
    """The cost is the weighted sum of this power of the distances."""

    data: Any = attrs.field(kw_only=False, metadata={"path": True})
    """A file, an array, or a named set: `blobs[-ROWS][xAXES]`, `iris`, `wine`, `breast_cancer`, `digits`."""
    n_clusters: int = attrs.field(kw_only=False, converter=_as_python_number)
    """K, the number of centres."""
    weights: Any = None
    """A number for each row. For a column of the file, use `weight`."""

    __eq__, __hash__ = object.__eq__, object.__hash__

    @functools.cached_property
    def dataset(self) -> Dataset | None:
        """The file as it was read, if the data is one."""
        if isinstance(self.data, os.PathLike) or (isinstance(self.data, str) and not datasets.is_named(self.data)):
            from vnsframe_cluster.tables import load

            return load(self.data, self, getattr(self, "metric", "euclidean"))
        return None

    @functools.cached_property
    def space(self) -> Space:
        """The clients, the sites and the exact costs between them."""
        if isinstance(self.data, Space):
            return self.data
        if self.dataset is not None:
            return self._build_space(
                self.dataset.values, self.dataset.weights if self.weights is None else self.weights
            )
        return self._build_space(
            datasets.load_named(self.data)[0] if isinstance(self.data, str) else self.data, self.weights
        )

    @abstractmethod
    def _build_space(self, rows: Any, weights: Any) -> Space: ...

    @functools.cached_property
    def _layouts(self) -> Callable[[], Layout]:
        """Builds the layout when a search first needs it, once for this problem and those with another K."""
        return functools.cache(functools.partial(Layout, self.space))

    @functools.cached_property
    def layout(self) -> Layout:
        return self._layouts()

    @property
    def workspace(self) -> Workspace:
        """The calling thread's."""
        local = self.layout.local
        found = getattr(local, "workspace", None)
        if found is None or found.n_centres != self.n_clusters:
            found = local.workspace = Workspace(self.layout, self.n_clusters, isinstance(self, Means), found)
        return found

    @property
    def n_fixed(self) -> int:
        """How many of the centres, from the first, may not move."""
        return 0

    @property
    def sample_size(self) -> int:
        """How many clients are enough to search on, given what the metric costs."""
        least, per_centre = self.space.metric.sample_size
        return max(least, per_centre * self.n_clusters)

    def prepare(self) -> None:
        n_sites, k = len(self.space.candidates), self.n_clusters
        if not isinstance(k, numbers.Integral) or isinstance(k, bool) or not max(1, self.n_fixed) <= k <= n_sites:
            what = "rows" if self.space.shared and n_sites == len(self.space.weights) else "sites that may be centres"
            raise InputError(
                f"The number of clusters is {k!r}, but it must be a whole number "
                f"from {max(1, self.n_fixed)} to {n_sites}, the number of {what}."
            )

    @abstractmethod
    def solution(self, centres: Any) -> Solution:
        """The solution with these centres."""

    @abstractmethod
    def solution_at(self, sites: np.ndarray) -> Solution:
        """The solution whose centres stand on these sites."""

    def assign(self, rows: Any, centre_values: Any) -> tuple[np.ndarray, np.ndarray]:
        """The label and the distance of each of any rows, under the metric as fitted to the problem's own."""
        if np.ndim(rows) == np.ndim(centre_values) == 2 and rows.shape[1] != centre_values.shape[1]:
            raise InputError(f"The rows have {rows.shape[1]} columns, but the centres have {centre_values.shape[1]}.")
        return self.space.metric.nearest(rows, centre_values)

    def with_clusters(self, n_clusters: int) -> Self:
        """The same problem with another K. It shares the data and the caches."""
        other = attrs.evolve(self, n_clusters=n_clusters)
        vars(other).update(dataset=self.dataset, space=self.space, _layouts=self._layouts)
        return other

    @abstractmethod
    def distance(self, a: Solution, b: Solution) -> float:
        """The share of a's centres that b lacks. A free centre is lacked if it is the nearest to none of b's."""

    def describe(self, solution: Solution) -> dict[str, Any]:
        solution.warn_of_duplicates()
        return {"labels": solution.labels.tolist(), "cost": solution.cost}

    def measures(self, solution: Solution) -> dict[str, float]:
        if self.dataset is not None:
            return measures.summary(solution, self.dataset.classes)
        classes = datasets.load_named(self.data)[1] if isinstance(self.data, str) else None
        return measures.summary(solution, classes)

    def clock(self) -> float:
        return compiler.clock()

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in attrs.fields(type(self))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(n_clusters={self.n_clusters})"


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class Medoids(Clustering):
    """Open K sites so that the weighted sum of distances is least: k-medoids, or p-median if the sites are others."""

    power = 1

    metric: Any = "euclidean"
    """A name, such as `manhattan`, `cosine`, `haversine`, `gower` or `precomputed`, or a function of two rows."""
    metric_params: Any = None
    """Keywords for a SciPy metric or a function."""
    sites: Any = attrs.field(default=None, metadata={"path": True})
    """A file or array of candidate sites. The default is the clients themselves."""
    fixed: tuple[int, ...] = attrs.field(default=(), converter=_as_tuple)
    """Sites, numbered from 0, that are open and must stay. They count towards K."""
    eligible: Any = None
    """For each site, whether it may be opened."""
    categorical: Any = None
    """For `gower` on an array: for each column, whether it holds category codes."""

    @functools.cached_property
    def site_dataset(self) -> Dataset | None:
        """The file of sites as it was read, if they are one."""
        if not isinstance(self.sites, str | os.PathLike):
            return None
        if self.dataset is None:
            raise InputError("The sites can be a file only if the data is one.")
        return self.dataset.like(self.sites)

    def _build_space(self, rows: Any, weights: Any) -> Space:
        dataset = self.dataset
        space = build_space(
            rows,
            "precomputed" if dataset and dataset.is_matrix else self.metric,
            weights=weights,
            sites=self.site_dataset.values if self.site_dataset else self.sites,
            eligible=self.eligible,
            categorical=dataset.categorical if dataset else self.categorical,
            parameters=self.metric_params,
        )
        fixed = validation.as_sites(self.fixed, len(space.eligible), "fixed sites")
        for site in fixed[~space.eligible[fixed]]:
            if isinstance(space.sites, np.ndarray) and space.sites.dtype == float and np.isnan(space.sites[site]).all():
                raise InputError(f"The fixed site {site} (from 0) has no values.")
        space.eligible[fixed] = True
        return space

    @property
    def n_fixed(self) -> int:
        return len(self.fixed)

    def after_fixed(self, sites: np.ndarray) -> np.ndarray:
        """The fixed sites, and then the others of these."""
        if not self.fixed:
            return sites
        return np.concatenate([self.fixed, sites[~np.isin(sites, self.fixed)]]).astype(np.int32)

    def solution(self, centres: Any) -> MedoidsSolution:
        """The solution with these sites open. They must include the fixed ones."""
        sites = validation.as_sites(centres, len(self.space.eligible), "centres")
        if not (eligible := self.space.eligible[sites]).all():
            raise InputError(
                f"Site {sites[eligible.argmin()]} may not be a centre: it is not eligible, or lacks too many values."
            )
        sites = self.after_fixed(sites)
        if len(sites) != self.n_clusters:
            raise InputError(f"There must be {self.n_clusters} centres, any fixed sites included; got {len(sites)}.")
        workspace = self.workspace
        cover = blank_cover(workspace.source, sites, self.n_fixed)
        workspace.call(assign_all, cover, workspace.source.points[sites])
        return MedoidsSolution(self, cover)

    def solution_at(self, sites: np.ndarray) -> MedoidsSolution:
        return self.solution(sites)

    def distance(self, a: Solution, b: Solution) -> float:
        return float(np.isin(a.centres, b.centres, invert=True).mean())

    def describe(self, solution: Solution) -> dict[str, Any]:
        unreached = {"unreached": solution.unreached.tolist()} if self.space.unreachable else {}
        return {**super().describe(solution), "medoid_indices": solution.centres.tolist(), **unreached}


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class Means(Clustering):
    """Place K centres anywhere so that the weighted sum of squared Euclidean distances is least: k-means."""

    power = 2

    def _build_space(self, rows: Any, weights: Any) -> Space:
        if self.dataset is not None:
            if self.dataset.is_matrix:
                raise InputError("Means need coordinates, but the file holds a cost matrix. Use medoids.")
            self.dataset.refuse_missing("Means")
        return build_space(validation.as_complete_rows(rows), "sqeuclidean", weights=weights)

    @functools.cached_property
    def frame(self) -> means.Frame:
        return means.Frame(self.layout.rows, self.layout.origin, self.layout.scale)

    def solution(self, centres: Any) -> MeansSolution:
        """The solution with centres at these coordinates."""
        frame, workspace, k = self.frame, self.workspace, self.n_clusters
        centres = np.array(validation.as_rows(centres), order="C")
        if centres.shape != (k, len(frame.origin)):
            raise InputError(
                f"The centres must be {k} rows of {len(frame.origin)} numbers; their shape is {centres.shape}."
            )
        if validation.has_missing(centres):
            raise InputError(f"Centre {np.isnan(centres).any(axis=1).argmax()} (from 0) has a missing value (NaN).")
        places = np.clip((centres - frame.origin) * frame.scale, -1e12, 1e12).astype(workspace.source.points.dtype)
        cover = blank_cover(workspace.source, np.full(k, -1, np.int32), 0)
        workspace.call(assign_all, cover, places)
        member = np.full_like(cover.label, -1)
        clusters = means.Clusters(
            member, np.zeros_like(centres), np.zeros(k), np.zeros(k, int), centres, places, np.full(k, -1)
        )
        solution = MeansSolution(self, cover, clusters=clusters)
        solution.move(-1, -1)
        return solution

    def solution_at(self, sites: np.ndarray) -> MeansSolution:
        return self.solution(self.space.clients[sites])

    def assign(self, rows: Any, centre_values: Any) -> tuple[np.ndarray, np.ndarray]:
        labels, squares = super().assign(rows, centre_values)
        return labels, np.sqrt(squares)

    def distance(self, a: Solution, b: Solution) -> float:
        matched = np.unique(self.assign(b.centres, a.centres)[0])
        return 1 - len(matched) / self.n_clusters

    def describe(self, solution: Solution) -> dict[str, Any]:
        return {**super().describe(solution), "centres": solution.centres.tolist()}
