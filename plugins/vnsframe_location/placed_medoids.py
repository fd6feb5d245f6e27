"""Limits on the sites' loads, for any places. They are kept by the clustering's search, on a matrix of costs."""

from __future__ import annotations

import functools
from typing import Any

import attrs
import numpy as np

from vnsframe_cluster import Solution
from vnsframe_location.charged import ChargedMedoids
from vnsframe_location.places import Places


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class PlacedMedoids(ChargedMedoids):
    """Medoids that take their costs, weights, fixed sites, limits and opening costs from places, such as a network.

    Its sites are numbered as in the places' `shortlist`.
    """

    places: Places
    """The clients, the sites, the costs and the limits."""
    data: Any = attrs.field(default=None, init=False)
    fixed: tuple[int, ...] = attrs.field(  # No parameter, or a stored recipe would keep it when the places change.
        default=attrs.Factory(lambda self: self.places.medoids(1).fixed, takes_self=True), init=False
    )

    @functools.cached_property
    def _on_matrix(self) -> Any:
        return self.places.medoids(self.n_clusters)

    @property
    def dataset(self) -> None:  # type: ignore[override]
        return None

    @property
    def space(self) -> Any:  # type: ignore[override]
        return self._on_matrix.space

    @property
    def limits(self) -> Any:  # type: ignore[override]
        return self._on_matrix.limits

    @property
    def opening_costs(self) -> Any:  # type: ignore[override]
        return self._on_matrix.opening_costs

    def client_name(self, row: int) -> str:
        return f"The client '{self.places.area.client_names(np.array([row]))[0]}'"

    def with_limits(self, **limits: Any) -> Any:
        return self._on_matrix.with_limits(**limits)

    def with_space(self, *given: Any, **named: Any) -> Any:
        return self._on_matrix.with_space(*given, **named)

    def restrict(self, *given: Any, **named: Any) -> Any:
        return self._on_matrix.restrict(*given, **named)

    def measures(self, solution: Solution) -> dict[str, float]:
        return self._on_matrix.measures(solution)
