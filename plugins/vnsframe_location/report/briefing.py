"""What a plan means, in sentences and tables. The terminal, the page and the files all take it from here."""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np

from vnsframe import Gap
from vnsframe.output import counted, format_cell, format_number, listed, percent
from vnsframe_location.report.scenes import Scene, scene_of

if TYPE_CHECKING:
    from vnsframe_location.plans import Plan

BANDS = 5
"""About how many round distances the shares are given for."""
USUAL_SHARE = 0.98
"""Those distances span this share of the weight, so that one remote client does not make them all too coarse."""
DIGITS, NAMED = 4, 3


class Listing(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    text: tuple[int, ...] = ()
    """The columns that hold names."""
    more: int = 0
    """How many rows are not shown."""


@attrs.frozen(eq=False, slots=False)
class Briefing:
    plan: Plan

    @functools.cached_property
    def scene(self) -> Scene:
        return scene_of(self.plan.places)

    @functools.cached_property
    def weighted(self) -> bool:
        return bool((self.plan.weights[~np.isnan(self.plan.trips)] != 1).any())

    @property
    def whom(self) -> str:
        """What the weights count."""
        return (self.scene.weight_name or "weight") if self.weighted else "clients"

    def length(self, trip: float, digits: int = DIGITS) -> str:
        return f"{format_number(trip, digits)} {self.scene.unit}".strip() if math.isfinite(trip) else "–"

    @property
    def title(self) -> str:
        plan, sites = self.plan, counted(len(self.plan.sites), "site")
        aims = {
            "median": "for the shortest mean trip",
            "centre": "for the shortest worst trip",
            "max-cover": f"for the most {self.whom} within {self._radius}",
            "set-cover": f"to put every client within {self._radius}",
            "fixed-charge": "for the least cost of opening and travel",
        }
        return f"{sites} {aims[plan.model]}"

    @property
    def headlines(self) -> dict[str, str]:
        plan = self.plan
        figures = {"Mean trip": self.length(plan.mean_trip), "Worst trip": self.length(plan.worst_trip)}
        if plan.radius is not None:
            figures[f"Within {self._radius}"] = f"{percent(plan.share_within(plan.radius), 1)} of {self.whom}"
        if plan.radius is not None or len(plan.left_out):
            figures["Left out"] = self._weight(plan.left_out) if self.weighted else self._amount(plan.left_out)
        if plan.charges is not None:
            opening = float(plan.charges.sum())
            costs = {"Opening": opening, "Travel": plan.objective - opening, "Total cost": plan.objective}
            figures |= {name: format_number(cost, 6) for name, cost in costs.items()}
        elif plan.model == "median":
            figures["Total travel"] = format_number(plan.objective)
        return figures

    @property
    def assurance(self) -> str:
        """What is proven of the plan, if anything."""
        if (bound := self.plan.lower_bound) is None:
            return ""
        return f"This plan is proven to be {Gap(self.plan.objective, bound).wording}."

    @functools.cached_property
    def bands(self) -> np.ndarray:
        """Round distances below the worst trip, the radius, and the worst trip itself."""
        plan = self.plan
        if not (counts := self.plan.counted).any():
            return np.array([])
        trips = plan.trips[counts]
        usual = np.quantile(trips, USUAL_SHARE, weights=plan.weights[counts], method="inverted_cdf") or trips.max()
        step = round_number(usual / BANDS) if usual else 1.0
        rounds = np.array([float(f"{step * band:.3g}") for band in range(1, int(usual / step) + 2)])
        bands = [*rounds[rounds < trips.max()], trips.max(), *([] if plan.radius is None else [plan.radius])]
        return np.sort(list({self.length(band): band for band in bands}.values()))  # Of two that read alike, the later.

    @property
    def shares(self) -> Listing:
        total, rows = self.plan.weights.sum(), []
        for band, share in zip(self.bands, self.plan.share_within(self.bands), strict=True):
            within = self._radius if band == self.plan.radius else self.length(band)
            rows.append([within, format_cell(share * total), percent(share, 1)])
        return Listing(["within", self.whom, "share"], rows)

    @functools.cached_property
    def site_figures(self) -> dict[str, np.ndarray]:
        """Columns with an entry for each open site."""
        plan, counts, size = self.plan, self.plan.counted, len(self.plan.sites)
        slots, trips, weights = self.slots[counts], plan.trips[counts], plan.weights[counts]
        np.fmax.at(worst := np.full(size, np.nan), slots, trips)
        figures = {"clients": np.bincount(self.slots + 1, minlength=size + 1)[1:], "weight": plan.served}
        if plan.radius is not None:
            beyond = plan.left_out[counts[plan.left_out]]
            figures["beyond_radius"] = np.bincount(self.slots[beyond], plan.weights[beyond], size)
        figures["mean_trip"] = np.bincount(slots, weights * trips, size) / np.where(plan.served, plan.served, np.nan)
        figures["worst_trip"] = worst
        if plan.places.limits.keys() - {"outliers"}:
            figures["load"] = plan.loads
        if plan.capacities is not None:
            figures["capacity"] = np.where(np.isinf(plan.capacities), np.nan, plan.capacities)
        if plan.charges is not None:
            figures["opening_cost"] = plan.charges
        return figures

    @functools.cached_property
    def slots(self) -> np.ndarray:
        """[client]: where its site stands in `plan.sites`, or -1."""
        return np.where(self.plan.assignment < 0, -1, np.searchsorted(self.plan.sites, self.plan.assignment))

    @functools.cached_property
    def kept(self) -> np.ndarray:
        """[open site]: whether it had to stay open."""
        return np.isin(self.plan.sites, self.plan.area.fixed)

    @functools.cached_property
    def busiest(self) -> np.ndarray:
        return np.argsort(-self.plan.served, kind="stable")

    def sites(self, limit: int) -> Listing:
        """From the busiest."""
        figures = {name: own for name, own in self.site_figures.items() if name != "weight" or self.weighted}
        figures = {name: figures[name] for name in ("load", "capacity") if name in figures} | figures
        titles = {"weight": self.whom, "beyond_radius": f"beyond {self._radius}"}
        rows = [
            [self.plan.site_names[slot] + " (kept)" * int(self.kept[slot])]
            + [format_cell(values[slot]) for values in figures.values()]
            for slot in self.busiest[:limit]
        ]
        header = ["site", *(titles.get(name, name.replace("_", " ")) for name in figures)]
        return Listing(header, rows, (0,), len(self.busiest) - len(rows))

    @property
    def on_left_out(self) -> str:
        plan = self.plan
        beyond = plan.left_out[plan.assignment[plan.left_out] >= 0]
        parts = [f"No open site reaches {self._amount(plan.unreached)}."] if len(plan.unreached) else []
        parts += [plan.on_unreached] if plan.on_unreached else []
        parts += [f"Left out as outliers: {self._amount(plan.outliers)}."] if len(plan.outliers) else []
        parts += [f"Beyond {self._radius}: {self._amount(beyond)}."] if len(beyond) else []
        every = "every client" if plan.weights.all() else "every client with a weight"
        served = "reaches a site" if plan.radius is None else f"is within {self._radius}"
        if len(blank := np.flatnonzero(np.isnan(plan.trips))):
            names = listed(plan.area.client_names(blank), NAMED)
            parts.append(f"Not counted, for want of coordinates: {counted(len(blank), 'client')} ({names}).")
        return " ".join(parts) or f"Nobody is left out: {every} {served}."

    def left_out(self, limit: int) -> Listing:
        """From the heaviest, and of equals the farthest."""
        clients = self.plan.left_out
        return self._clients(clients[np.lexsort([-self.plan.trips[clients], -self.plan.weights[clients]])], limit)

    def farthest(self, limit: int) -> Listing:
        clients = np.flatnonzero(self.plan.counted)
        return self._clients(clients[np.argsort(-self.plan.trips[clients], kind="stable")[:limit]], limit)

    @functools.cached_property
    def curve_figures(self) -> dict[str, list[Any]]:
        """Columns with an entry for each number of sites."""
        curve, radius = self.plan.curve, self.plan.radius
        figures: dict[str, list[Any]] = {
            "sites": [len(plan.sites) for plan in curve],
            "objective": [plan.objective for plan in curve],
            "mean_trip": [plan.mean_trip for plan in curve],
            "worst_trip": [plan.worst_trip for plan in curve],
        }
        if radius is not None:
            figures["share_within"] = [float(plan.share_within(radius)) for plan in curve]
        return figures | {"left_out": [float(plan.weights[plan.left_out].sum()) for plan in curve]}

    @property
    def curve_titles(self) -> dict[str, str]:
        """The columns of the curve that say something, with the model's own first."""
        titles = {"mean_trip": "mean trip", "worst_trip": "worst trip"}
        titles |= {} if self.plan.radius is None else {"share_within": f"within {self._radius}"}
        titles |= {"objective": "total cost"} if self.plan.charges is not None else {}
        titles |= {"left_out": f"{self.whom} left out"} if any(self.curve_figures["left_out"]) else {}
        own = {"centre": "worst_trip", "max-cover": "share_within", "fixed-charge": "objective"}
        first = own.get(self.plan.model, "mean_trip")
        return {first: titles[first]} | titles

    @property
    def curve(self) -> Listing:
        titles = {"sites": "sites"} | self.curve_titles
        columns = [
            [percent(value, 1) if name == "share_within" else format_cell(value) for value in self.curve_figures[name]]
            for name in titles
        ]
        return Listing(list(titles.values()), [list(row) for row in zip(*columns, strict=True)])

    @property
    def on_curve(self) -> str:
        k = len(self.plan.sites)
        return f"The plan here is the best of them, with {counted(k, 'site')}. For another, ask for its number alone."

    @property
    def on_search(self) -> str:
        result = self.plan.result
        seconds = sum(plan.result.seconds for plan in self.plan.curve or [self.plan])
        search = f"The search took {seconds:.2f} s, with seed {self.plan.recipe.seed}."
        return search + " It was interrupted, and this is the best that it had found." * result.cancelled

    def _clients(self, clients: np.ndarray, limit: int) -> Listing:
        plan, shown = self.plan, clients[:limit]
        columns = {"client": plan.area.client_names(shown)}
        header = ["client", *[self.whom] * self.weighted, "site", "trip"]
        columns |= {"weight": [format_cell(weight) for weight in plan.weights[shown]]} if self.weighted else {}
        columns["site"] = [plan.site_names[slot] if slot >= 0 else "none" for slot in self.slots[shown]]
        columns["trip"] = [self.length(trip) for trip in plan.trips[shown]]
        rows = [list(row) for row in zip(*columns.values(), strict=True)]
        return Listing(header, rows, (0, len(header) - 2), len(clients) - len(shown))

    def _amount(self, clients: np.ndarray) -> str:
        count = counted(len(clients), "client")
        return f"{count} ({self._weight(clients)})" if self.weighted and len(clients) else count

    def _weight(self, clients: np.ndarray) -> str:
        """A weight of 1 is given out of the total, since a column's name, such as `people`, has no singular."""
        weight = format_cell(self.plan.weights[clients].sum())
        of_all = f" of {format_cell(self.plan.weights.sum())}" if weight == "1" else ""
        return f"{weight}{of_all} {self.whom}"

    @property
    def _radius(self) -> str:
        return self.length(self.plan.radius or 0.0, 7)


def round_number(value: float) -> float:
    """The nearest of 1, 2, 5, 10, 20 and so on, in either direction."""
    power = 10.0 ** math.floor(math.log10(value))
    return min((factor * power for factor in (1, 2, 5, 10)), key=lambda own: abs(math.log(own / value)))
