"""The answer to a location question."""

from __future__ import annotations

import functools
import math
import os
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from vnsframe import Recipe, Result
from vnsframe_location.amounts import with_leeway
from vnsframe_location.places import Area, Places
from vnsframe_location.report import FILES
from vnsframe_location.report.briefing import Briefing


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class Plan:
    """The sites to open, and what they mean for the clients. Arrays follow the clients, or the order of `sites`."""

    model: str
    places: Places
    radius: float | None
    recipe: Recipe
    result: Result[Any]
    sites: np.ndarray
    """The open sites, by their numbers from 0, in rising order."""
    assignment: np.ndarray
    """Each client's site, which is its nearest unless a limit forbids that; -1 if it has none."""
    trips: np.ndarray
    """Each client's cost to its site: infinite if it has none, and NaN if its row is empty."""
    outliers: np.ndarray
    """The clients that `outliers` has left without a site."""
    curve: tuple[Plan, ...] = ()
    """After a range of k, the plan at each."""

    @property
    def area(self) -> Area:
        return self.places.area

    @property
    def weights(self) -> np.ndarray:
        return self.area.weights

    @functools.cached_property
    def counted(self) -> np.ndarray:
        """[client]: whether it has a weight and a site."""
        return (self.weights > 0) & (self.assignment >= 0)

    @functools.cached_property
    def objective(self) -> float:
        """The model's value, over the clients that are reached."""
        trips, weights = self._reached
        match self.model:
            case "centre":
                return self.worst_trip
            case "max-cover":
                return float(weights[trips <= with_leeway(self.radius)].sum())
            case "set-cover":
                return len(self.sites)
        return float(np.sum(trips * weights)) + (0.0 if self.charges is None else float(self.charges.sum()))

    @functools.cached_property
    def lower_bound(self) -> float | None:
        """A value below which no plan's objective lies, if one can be proved in about a second."""
        objective: Any = self.recipe.search.objective
        gap = self.recipe.problem.proven_gap(self.result.solution, objective)
        return gap.bound if gap and math.isclose(gap.cost, self.objective) else None

    @property
    def mean_trip(self) -> float:
        """By weight, over the clients that are reached."""
        trips, weights = self._reached
        return float(np.average(trips, weights=weights)) if len(trips) else math.nan

    @property
    def worst_trip(self) -> float:
        """Of the clients that have weight and are reached."""
        return float(trips.max()) if len(trips := self._reached[0]) else math.nan

    def share_within(self, distance: Any) -> Any:
        """The share of all weight whose trip is no longer than this distance, or than each of several."""
        trips, weights = self._reached
        order = np.argsort(trips)
        sums = np.append(0.0, np.cumsum(weights[order]))
        total = sums[-1] + self.weights[self.assignment < 0].sum()  # So that all is exactly 1.
        return sums[np.searchsorted(trips[order], with_leeway(distance), side="right")] / total

    @property
    def unreached(self) -> np.ndarray:
        """Those of `left_out` that no open site reaches."""
        return np.setdiff1d(self.left_out[self.assignment[self.left_out] < 0], self.outliers)

    @property
    def on_unreached(self) -> str:
        """Why they are, if that is not plain."""
        if not (self.places.limits and len(self.unreached)):
            return ""
        could = np.isfinite(self.area.shortest(self.unreached)[1]).any()
        return "Some candidate reaches them, but the limits or the number of sites keep it closed." if could else ""

    @property
    def left_out(self) -> np.ndarray:
        """The clients with weight that are beyond the radius, and those with weight or demand that have no site."""
        beyond = self.trips > (math.inf if self.radius is None else with_leeway(self.radius))
        unserved = (self.assignment < 0) & ~np.isnan(self.trips) & ((self.weights > 0) | self.area.only_demands)
        return np.flatnonzero((self.counted & beyond) | unserved)

    @property
    def served(self) -> np.ndarray:
        """The weight that goes to each open site."""
        return self._by_site(self.weights)

    @property
    def loads(self) -> np.ndarray:
        """The demand that goes to each open site, or else its number of clients with weight."""
        return self._by_site(self.weights > 0 if self.area.demand is None else self.area.demand)

    @property
    def capacities(self) -> np.ndarray | None:
        return None if self.area.capacity is None else self.area.capacity[self.sites]

    @property
    def charges(self) -> np.ndarray | None:
        """Each open site's opening cost."""
        return None if self.area.opening_costs is None else self.area.opening_costs[self.sites]

    @functools.cached_property
    def site_names(self) -> list[str]:
        return self.area.site_names(self.sites)

    @functools.cached_property
    def client_names(self) -> list[str]:
        return self.area.client_names(np.arange(len(self.trips)))

    def summary(self) -> str:
        """What `vnsframe locate` prints."""
        from vnsframe_location.report.plan_text import plan_text

        return plan_text(Briefing(self))

    def save(self, folder: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write what `vnsframe locate --out` does. Only with `force` is an earlier result replaced."""
        from vnsframe.cli import OutputFolder
        from vnsframe_location.report.plan_files import save_plan

        with OutputFolder(Path(folder), force, FILES, inputs=self.places.files) as output:
            save_plan(Briefing(self), output)

    def _repr_html_(self) -> str:
        from vnsframe_location.report.plan_page import plan_page

        return plan_page(Briefing(self), fragment=True)

    @property
    def _reached(self) -> tuple[np.ndarray, np.ndarray]:
        return self.trips[self.counted], self.weights[self.counted]

    def _by_site(self, amounts: np.ndarray | None) -> np.ndarray:
        return np.bincount(self.assignment + 1, amounts, len(self.area.eligible) + 1)[self.sites + 1]

    def __repr__(self) -> str:
        return f"Plan({self.model}, {len(self.sites):,} sites, objective {self.objective:,.10g})"
