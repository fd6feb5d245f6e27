"""The five location problems. Each asks its own question of the same places."""

from __future__ import annotations

import functools
import math
import numbers
from typing import Any, ClassVar

import attrs
import numpy as np

from vnsframe import InputError, Objective, Problem
from vnsframe.output import counted, listed
from vnsframe_cluster import clock
from vnsframe_location.amounts import as_numbers, is_whole, with_leeway
from vnsframe_location.places import Area, Places, Siting


@attrs.frozen(eq=False, slots=False)
class Location(Problem[Siting]):
    """Sites to open among some places. Each client goes to the nearest, and one without weight does not count."""

    n_sites: ClassVar[int | None] = None
    """How many are opened, the fixed ones included; None for any number."""

    places: Places
    """The clients, the sites and the costs: `points` or a `network`."""

    @property
    def area(self) -> Area:
        return self.places.area

    @functools.cached_property
    def clients(self) -> np.ndarray:
        """Those that have weight."""
        return np.flatnonzero(self.area.weights > 0)

    @functools.cached_property
    def candidates(self) -> np.ndarray:
        """The sites that may be opened."""
        return np.flatnonzero(self.area.eligible)

    @property
    def nearest_sites(self) -> np.ndarray:
        """For each client that counts, its site were every one open."""
        return self._shortest[0]

    @property
    def shortest_trips(self) -> np.ndarray:
        """For each client, its trip to that site. It is infinite for one that does not count."""
        return self._shortest[1]

    @functools.cached_property
    def reachable(self) -> np.ndarray:
        """Those of `clients` that some site reaches."""
        return np.flatnonzero(self.shortest_trips < np.inf)

    @functools.cached_property
    def anchors(self) -> np.ndarray:
        """For each of the `candidates`, a client whose nearest site it is, or -1."""
        anchors = np.full(len(self.area.eligible), -1)
        anchors[self.nearest_sites[self.reachable]] = self.reachable
        return anchors[self.candidates]

    @functools.cached_property
    def _shortest(self) -> tuple[np.ndarray, np.ndarray]:
        sites, trips = np.full(len(self.area.weights), -1), np.full(len(self.area.weights), np.inf)
        sites[self.clients], trips[self.clients] = self.area.shortest(self.clients)
        return sites, trips

    def solution(self, sites: Any) -> Siting:
        """The solution with these sites open. The fixed ones need not be listed."""
        return self.area.siting(self.area.with_fixed(sites))

    def prepare(self) -> None:
        if limit := next(iter(self.places.limits), None):
            raise InputError(
                f"The problem '{self.name}' sends each client to its nearest site, so it cannot keep `{limit}`. "
                "The problem placed_medoids can."
            )
        check_count(self.area, self.n_sites)

    def checked_sites(self, given: Any) -> np.ndarray:
        """The fixed sites, and then these, which a user gives by name or number."""
        area = self.area
        sites = area.with_fixed(as_numbers(given, len(area.eligible), area.site_names))
        if not area.eligible[sites].all():
            raise InputError(f"The site '{area.site_names(sites[~area.eligible[sites]])[0]}' may not be opened.")
        return sites

    def as_start(self, given: Any) -> Siting:
        sites = self.checked_sites(getattr(given, "centres", given))
        if len(sites) != (self.n_sites or len(sites) or 1):
            raise InputError(f"There must be {self.n_sites or 'some'} sites, the fixed included; got {len(sites)}.")
        return self.solution(sites)

    def describe(self, solution: Siting) -> dict[str, Any]:
        assignment = np.append(solution.centres, -1)[solution.labels]
        return {"sites": sorted(solution.centres.tolist()), "assignment": assignment.tolist()}

    def restore(self, described: Any) -> Siting:
        return self.as_start(described["sites"])

    def explain(self, problem: Any, objective: Objective[Siting]) -> str:
        count = "Sites" if self.n_sites is None else counted(self.n_sites, "site")
        return f"{count} among {len(self.candidates):,} candidates, for {len(self.area.weights):,} clients."

    def distance(self, a: Siting, b: Siting) -> float:
        return float(np.isin(a.centres, b.centres, invert=True).mean())

    def clock(self) -> float:
        return clock()


def possible_counts(area: Area) -> range:
    """The numbers of sites that the area can open."""
    if not area.eligible.any():
        raise InputError("There is no site that may be opened.")
    return range(max(1, len(area.fixed)), int(area.eligible.sum()) + 1)


def on_possible_counts(area: Area) -> str:
    """Those numbers and their reason, to end a sentence."""
    counts = possible_counts(area)
    kept = f". It includes the {len(area.fixed):,} that must stay open" if len(area.fixed) > 1 else ""
    return f"from {counts[0]:,} to {counts[-1]:,}, which is the number of candidates{kept}"


def check_count(area: Area, n_sites: Any) -> None:
    """Refuse a number of sites that the area cannot open. None stands for any."""
    counts = possible_counts(area)
    if n_sites is not None and not (is_whole(n_sites) and int(n_sites) in counts):
        raise InputError(
            f"The number of sites is {n_sites!s:.40}, but it must be a whole number {on_possible_counts(area)}."
        )


def check_radius(radius: Any) -> None:
    if isinstance(radius, bool) or not isinstance(radius, numbers.Real) or not 0 <= float(radius) < math.inf:
        raise InputError(f"The radius is {radius!r:.40}, but it must be a finite number from 0 up.")


@attrs.frozen(eq=False, slots=False)
class Median(Location):
    """Open so many sites that the weighted sum of the trips is least: p-median. On points, `medoids` is faster."""

    n_sites: int  # type: ignore[misc]
    """How many sites are opened, the fixed ones included."""


@attrs.frozen(eq=False, slots=False)
class Centre(Location):
    """Open so many sites that the worst trip is shortest: p-centre."""

    n_sites: int  # type: ignore[misc]
    """How many sites are opened, the fixed ones included."""


class _Covering(Location):
    radius: float

    @property
    def longest(self) -> float:
        """The radius, with some leeway for rounding."""
        return float(with_leeway(self.radius))

    def prepare(self) -> None:
        super().prepare()
        check_radius(self.radius)


@attrs.frozen(eq=False, slots=False)
class MaxCover(_Covering):
    """Open so many sites that the most weight is within a radius of one: maximal covering."""

    n_sites: int  # type: ignore[misc]
    """How many sites are opened, the fixed ones included."""
    radius: float
    """The longest trip that counts as covered."""

    def prepare(self) -> None:
        super().prepare()
        if (least := self.shortest_trips.min()) > self.longest:
            nearest = f"the shortest trip to any site is {least:g}" if least < math.inf else "none reaches a site"
            raise InputError(f"The radius {self.radius:g} covers no client: {nearest}.")


@attrs.frozen(eq=False, slots=False)
class SetCover(_Covering):
    """Open the fewest sites that put every client within a radius of one: set covering."""

    radius: float
    """The longest trip that counts as covered."""

    def prepare(self) -> None:
        super().prepare()
        trips = self.shortest_trips[self.clients]
        if len(far := np.flatnonzero(trips > self.longest)):
            far = far[np.argsort(-trips[far], kind="stable")]
            names = self.area.client_names(self.clients[far[:5]])
            shown = [f"'{name}' ({_away(trip)})" for name, trip in zip(names, trips[far], strict=False)]
            raise InputError(
                f"No site is within {self.radius:g} of {counted(len(far), 'client')}: {listed(shown)}"
                f"{', and more' * (len(far) > len(shown))}. Raise the radius, add sites, or use max-cover."
            )

    def violation(self, solution: Siting) -> float:
        return float(np.count_nonzero(solution.distances[self.clients] > self.longest))


def _away(trip: float) -> str:
    return f"the nearest is at {trip:g}" if trip < math.inf else "it reaches none"


@attrs.frozen(eq=False, slots=False)
class FixedCharge(Location):
    """Open the sites whose opening costs and weighted trips sum to the least: uncapacitated facility location."""

    n_sites: int | None = None  # type: ignore[misc]
    """How many sites are opened, the fixed ones included. The default is as many as pay."""

    def prepare(self) -> None:
        super().prepare()
        if self.area.opening_costs is None:
            raise InputError("Fixed charges need `opening_costs`: one number, a column, or a number for each site.")
