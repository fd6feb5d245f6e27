"""Places whose costs come from a metric, a matrix or a long table."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np

from vnsframe import InputError
from vnsframe_cluster import Medoids, Metric, Pairs, Solution, TableOptions
from vnsframe_location.amounts import Names, as_amounts, by_position
from vnsframe_location.charged import ChargedMedoids
from vnsframe_location.gis.layer_options import LayerOptions
from vnsframe_location.gis.p_median import PMedian
from vnsframe_location.places import Area, Places
from vnsframe_location.units import unit_named

if TYPE_CHECKING:
    from vnsframe_cluster import Dataset
    from vnsframe_location.gis.ground import Ground


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class Points(Places, LayerOptions, TableOptions):
    """Clients and sites under any metric, or a matrix or a long table of their costs. Read as for `medoids`."""

    data: Any = attrs.field(kw_only=False, metadata={"path": True})
    """The clients: a table, a GIS layer, a frame, an array or a named set. In a matrix of costs they are the rows."""
    metric: Metric | str | Callable[..., float] | None = None
    """Such as `haversine`, `manhattan` or `precomputed`. The default is the straight line, in km on the Earth."""
    metric_params: Any = None
    """Parameters of the metric, or keywords for the function."""
    sites: Any = attrs.field(default=None, metadata={"path": True})
    """A file, DataFrame or array of candidate sites. The default is the clients themselves."""
    eligible: Any = None
    """For each site, whether it may be opened."""

    __eq__, __hash__ = object.__eq__, object.__hash__

    @functools.cached_property
    def area(self) -> Area:  # type: ignore[override]
        problem = self._problem
        space, tables = problem.space, (problem.dataset, problem.site_dataset or problem.dataset)
        clients, sites = tables[0].row_names if tables[0] else by_position, _site_names(problem)
        demand, capacity = self.demand, self.capacity
        demand = tables[0].demand if isinstance(demand, str) and tables[0] else demand
        capacity = problem.site_column(capacity, "capacity") if isinstance(capacity, str) else capacity
        return _PointArea(
            weights=space.weights,
            eligible=space.eligible,
            fixed=problem.fixed,
            demand=as_amounts(demand, "demand", len(space.weights), clients),
            capacity=as_amounts(capacity, "capacity", len(space.eligible), sites, np.inf),
            opening_costs=problem.opening_costs,
            problem=Medoids(space, 1, fixed=problem.fixed),
            names=(clients, sites),
        )

    @property
    def dataset(self) -> Dataset | None:
        return self._problem.dataset

    @property
    def site_dataset(self) -> Dataset | None:
        return self._problem.site_dataset

    @property
    def ground(self) -> Ground | None:
        """Where the rows lie, unless they are costs or a plain array."""
        return self._problem.ground

    @property
    def unit(self) -> str:
        metric, table = self._problem.space.metric, self.dataset
        if metric.name == "haversine":
            return "radians" if getattr(metric, "radians", False) else "km"
        if table and table.schema.pair_columns:
            return unit_named(table.schema.pair_columns[-1])
        return self.ground.unit if self.ground else ""

    def check_unit(self, radius: float) -> None:
        if self.ground:
            self.ground.check_radius(radius)

    def medoids(self, n_sites: int) -> Medoids:
        return super().medoids(n_sites) if self.needs_matrix else self._problem.with_clusters(n_sites)

    @property
    def needs_matrix(self) -> bool:
        """Whether a client who has only a demand might be left out of reach, which `Places.medoids` guards against."""
        return self._problem.space.unreachable and bool(self.area.only_demands.any())

    @functools.cached_property
    def _problem(self) -> PMedian:
        keys = {name: getattr(self, name) for name in attrs.fields_dict(TableOptions) | attrs.fields_dict(LayerOptions)}
        if self.open_column is not None and self.sites is None:
            keys["ignore"] = [*np.ravel(np.array(self.ignore, object)), self.open_column]
        if isinstance(self.weights, str) and self.weight is not None:
            raise InputError("Give `weights` or `weight`, not both.")
        keys["weight" if isinstance(self.weights, str) else "weights"] = self.weights
        keys["size_max" if isinstance(self.capacity, numbers.Real) else "capacity"] = self.capacity
        keys |= {} if self.opening_costs is None else {"charges": self.opening_costs}
        problem = (PMedian if self.opening_costs is None else ChargedMedoids)(
            self.data,
            1,
            metric=self.metric,
            metric_params=self.metric_params,
            sites=self.sites,
            eligible=self.eligible,
            demand=self.demand,
            size_min=self.size_min,
            balanced=self.balanced,
            outliers=self.outliers,
            **keys,
        )
        if self.open_column is None and (self.fixed is None or not np.array(self.fixed, object).size):
            return problem
        rows, names = problem.site_dataset or (problem.dataset if self.sites is None else None), _site_names(problem)
        table = None if rows is None or rows.is_matrix else rows.table
        fixed = self.fixed_sites(len(problem.space.eligible), names, table)
        if rows and not rows.is_matrix and len(blank := np.compress(rows.empty[list(fixed)], fixed)):
            raise InputError(f"The site '{names(blank)[0]}' must stay open, but has no coordinates.")
        return attrs.evolve(problem, fixed=fixed)


def _site_names(problem: Medoids) -> Names:
    table = problem.site_dataset or (problem.dataset if problem.sites is None else None)
    return table.site_names if table else by_position


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class _PointArea(Area):
    problem: Medoids
    """Without limits."""
    names: tuple[Names, Names]

    def costs(self, sites: np.ndarray, clients: np.ndarray | None = None) -> np.ndarray:
        return self.problem.space.costs(sites, clients)

    def within(self, radius: float, clients: np.ndarray) -> Pairs:
        return self.problem.space.within(radius, clients)

    def siting(self, sites: np.ndarray) -> Solution:
        return self.problem.with_clusters(len(sites)).solution(sites)

    def among(self, sites: np.ndarray) -> Self:
        area = super().among(sites)
        return attrs.evolve(area, problem=Medoids(attrs.evolve(self.problem.space, eligible=area.eligible), 1))

    def shortest(self, clients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.problem.space.shortest(clients)

    def client_names(self, clients: np.ndarray) -> list[str]:
        return self.names[0](clients)

    def site_names(self, sites: np.ndarray) -> list[str]:
        return self.names[1](sites)
