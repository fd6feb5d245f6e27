"""Opening costs on a clustering problem, which is how fixed charges meet capacities."""

from __future__ import annotations

import functools
from typing import Any, Self

import attrs
import numpy as np

from vnsframe import Objective, Run
from vnsframe_cluster import ClusterObjective, Solution, SumOfDistances
from vnsframe_location.amounts import as_amounts, by_position
from vnsframe_location.gis.p_median import PMedian

ROLE = "opening cost"


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class ChargedMedoids(PMedian):
    """Medoids whose sites cost something to open."""

    charges: Any = 0.0
    """What opening a site costs: one number, a column of the sites, a number for each, or a mapping from names."""
    any_number: bool = False
    """Whether a solution may have any number of sites. `n_clusters` is then only one at which the limits can be met."""

    @functools.cached_property
    def opening_costs(self) -> np.ndarray:  # type: ignore[override]
        table, given = self.site_dataset or self.dataset, self.charges
        given = self.site_column(given, ROLE) if isinstance(given, str) else given
        found = as_amounts(given, ROLE, len(self.space.eligible), table.site_names if table else by_position)
        return np.zeros(len(self.space.eligible)) if found is None else found

    @property
    def load_columns(self) -> dict[str, str | int]:
        in_data = isinstance(self.charges, str) and self.sites is None
        return super().load_columns | ({ROLE: self.charges} if in_data else {})

    def restore(self, described: Any) -> Solution:
        count = len(described["medoid_indices"]) if self.any_number else self.n_clusters
        return super().restore(described) if count == self.n_clusters else self.with_clusters(count).restore(described)

    def explain(self, problem: Any, objective: Objective[Solution]) -> str | None:
        sizes = f"Any number of sites among {len(self.space.candidates):,}, for {len(self.space.weights):,} clients."
        return sizes if self.any_number else super().explain(problem, objective)

    def with_space(self, space: Any, n_clusters: int | None = None, fixed: Any = None) -> Self:
        return attrs.evolve(super().with_space(space, n_clusters, fixed), charges=self.opening_costs)

    def restrict(self, clients: np.ndarray, sites: np.ndarray, *rest: Any, **named: Any) -> Self:
        return attrs.evolve(super().restrict(clients, sites, *rest, **named), charges=self.opening_costs[sites])


@attrs.frozen
class ChargedSum(ClusterObjective):
    """The weighted sum of the distances, and the opening costs."""

    problem_type = ChargedMedoids  # type: ignore[assignment]
    title = "total cost"

    def evaluate(self, solution: Solution, run: Run[Solution]) -> float:
        return SumOfDistances().evaluate(solution, run) + _charges(solution)

    def exact(self, solution: Solution, run: Run[Solution]) -> float:
        return SumOfDistances().exact(solution, run) + _charges(solution)

    def fallback(self, solution: Solution, run: Run[Solution]) -> tuple[float, ...]:
        *faults, cost = super().fallback(solution, run)
        return *faults, cost + _charges(solution)


def _charges(solution: Any) -> float:
    return float(solution.problem.opening_costs[np.sort(solution.centres)].sum())
