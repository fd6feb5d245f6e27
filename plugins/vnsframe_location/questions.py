"""From a planner's question to a problem and a recipe, and from their result to a plan."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable
from itertools import islice
from typing import Any

import attrs
import numpy as np

from vnsframe import VNS, InputError, Problem, Recipe, Registry, Result, Seconds, load_search, suggest
from vnsframe.output import counted, listed
from vnsframe_cluster import Given, LimitsError, Medoids
from vnsframe_location.amounts import is_whole
from vnsframe_location.components.spreading import Spread
from vnsframe_location.location_problems import (
    Centre,
    FixedCharge,
    Location,
    MaxCover,
    Median,
    SetCover,
    check_count,
    check_radius,
    on_possible_counts,
    possible_counts,
)
from vnsframe_location.networks.network import Network
from vnsframe_location.placed_medoids import PlacedMedoids
from vnsframe_location.places import Area, Places
from vnsframe_location.plans import Plan
from vnsframe_location.points import Points
from vnsframe_location.units import in_unit

Runner = Callable[[Recipe], Result[Any]]
MODELS = ("median", "centre", "max-cover", "set-cover", "fixed-charge")
MOST_COUNTS = 1000
"""How many numbers of sites a curve may have. Each costs a search."""


def _as_model(name: Any) -> str:
    model = str(name).replace("_", "-").replace("center", "centre")
    if model not in MODELS:
        raise InputError(f"There is no model '{name!s:.40}'. {suggest(model, MODELS)}")
    return model


def _as_radius(given: Any, question: Any) -> float | None:
    """A number in the unit of the trips, or text with a unit of its own."""
    if given is None:
        return None
    if isinstance(given, str):
        return in_unit(given, question.places.unit)
    check_radius(given)
    question.places.check_unit(given)
    return given


@attrs.frozen(eq=False, slots=False)
class Question:
    """A model, asked of some places. What makes no sense together is refused before any search."""

    places: Places
    model: str = attrs.field(default="median", converter=_as_model)
    n_sites: Any = None
    """A number, or several for a curve."""
    radius: float | None = attrs.field(default=None, converter=attrs.Converter(_as_radius, takes_self=True))  # type: ignore[misc]

    def __attrs_post_init__(self) -> None:
        model, places = self.model, self.places
        if self.radius is None and model.endswith("cover"):
            raise InputError(f"The model {model} needs a radius: the longest trip that counts as covered.")
        if model == "set-cover" and self.n_sites is not None:
            raise InputError("The model set-cover finds the number of sites. To give one, or a range, use max-cover.")
        if model == "fixed-charge" and places.opening_costs is None:
            raise InputError("The model fixed-charge needs opening costs: one number, a column, or one for each site.")
        if model != "fixed-charge" and places.opening_costs is not None:
            raise InputError(f"The model {model} has no opening costs. To count them, use fixed-charge.")
        for limit in places.limits:
            if model not in ("median", "fixed-charge"):
                raise InputError(
                    f"The model {model} sends every client to its nearest site, so it cannot keep `{limit}`. "
                    "The median can, and with a `radius` it says who is beyond that."
                )
            if model == "fixed-charge" and limit != "capacity":
                raise InputError(f"The model fixed-charge keeps capacities alone. For `{limit}`, use the median.")
        if places.demand is not None and not places.limits.keys() - {"outliers"}:
            raise InputError("A demand only fills capacities, and none is given. To make clients count, use weights.")

    @functools.cached_property
    def counts(self) -> list[Any]:
        """The numbers of sites to try, in rising order. None stands for any."""
        given, table = self.n_sites, self.places.dataset
        if given is None and self.model not in ("set-cover", "fixed-charge"):
            given = table.n_clusters if table else None
            if given is None:
                raise InputError(f"The model {self.model} needs the number of sites, or a range of them.")
        if np.iterable(given) and not isinstance(given, str):
            return _possible_among(list(islice(given, MOST_COUNTS + 1)), self.places.area)
        check_count(self.places.area, given)
        return [None if given is None else int(given)]

    @functools.cached_property
    def problem(self) -> Problem[Any]:
        """The problem with the first of the `counts`."""
        places, count, radius = self.places, self.counts[0], self.radius or 0.0
        if places.limits or (self.model == "median" and isinstance(places, Points)):
            return _as_medoids(places, count)
        match self.model:
            case "median":
                return Median(places, count)
            case "centre":
                return Centre(places, count)
            case "max-cover":
                return MaxCover(places, count, radius)
            case "set-cover":
                return SetCover(places, radius)
        return FixedCharge(places, count)

    @property
    def recipe_name(self) -> str:
        """The bundled recipe that solves the problem."""
        model, limited = self.model, bool(self.places.limits)
        if isinstance(self.places, Network) and model in ("median", "fixed-charge") and not limited:
            return f"network-{model}.yaml"
        return f"{'limited-' * limited}{'kmedoids' if model == 'median' else model}.yaml"

    @property
    def overrides(self) -> tuple[str, ...]:
        """What is changed in that recipe, as `--set` takes it."""
        return ("opening=[rank_sets]",) if self.recipe_name == "limited-kmedoids.yaml" else ()

    @property
    def search(self) -> VNS[Any]:
        """That recipe's search."""
        return _bundled(self.recipe_name, type(self.problem), self.overrides)

    def answer(self, recipe: Recipe, run: Runner = Recipe.run) -> Plan:
        """The plan of a recipe for `problem`. Of several counts it is the best, and they share any time limit."""
        if len(self.counts) == 1:
            plan = self._plan(recipe, run)
        else:
            curve = self._curve(recipe, run)
            plan = attrs.evolve(min(curve, key=_rank), curve=tuple(curve))
            plan = attrs.evolve(plan, result=attrs.evolve(plan.result, cancelled=curve[-1].result.cancelled))
        if len(unreached := plan.unreached) and plan.model != "max-cover":
            count, names = counted(len(unreached), "client"), listed(plan.area.client_names(unreached), 5)
            message = f"No open site reaches {count}, whom the objective leaves out: {names}. {plan.on_unreached}"
            warnings.warn(message.strip(), stacklevel=2)
        return plan

    def _curve(self, recipe: Recipe, run: Runner) -> list[Plan]:
        share = len(self.counts)
        stop = [Seconds(rule.limit / share) if isinstance(rule, Seconds) else rule for rule in recipe.search.stop]
        search = attrs.evolve(recipe.search, stop=stop)
        curve: list[Plan] = []
        refusals: dict[int, LimitsError] = {}
        for count in self.counts:
            try:
                curve.append(self._next_plan(_with_count(recipe.problem, count), search, recipe.seed, curve, run))
            except LimitsError as error:
                refusals[count] = error
            if curve and curve[-1].result.cancelled:
                break
        if refusals:
            message = f"The limits rule out k = {listed(list(map(str, refusals)))}. {refusals[max(refusals)]}"
            if not curve:
                raise LimitsError(message)
            warnings.warn(message, stacklevel=3)
        return curve

    def _next_plan(self, problem: Any, search: VNS[Any], seed: int, curve: list[Plan], run: Runner) -> Plan:
        """If a further site could only have helped, and did not, search on from the last plan."""
        plan = self._plan(Recipe(problem, search, seed), run)
        may_hurt = self.model == "fixed-charge" or self.places.limits.keys() & {"size_min", "balanced"}
        if not curve or may_hurt or plan.result.cancelled or _rank(plan) <= _rank(curve[-1]):
            return plan
        sites = curve[-1].result.solution.centres.tolist()
        initial = Spread(tuple(sites)) if isinstance(problem, Location) else Given(sites)
        return min(plan, self._plan(Recipe(problem, attrs.evolve(search, initial=initial), seed), run), key=_rank)

    def _plan(self, recipe: Recipe, run: Runner) -> Plan:
        result = run(recipe)
        solution, outliers = result.solution, np.empty(0, int)
        centres, labels, trips = solution.centres, solution.labels, solution.distances
        if self.places.limits:
            solution.require_feasible()
            centres = self.places.shortlist[centres]
            labels, trips = self._allocation(centres, solution)
            outliers = solution.outliers[labels[solution.outliers] < 0]
        return Plan(
            model=self.model,
            places=getattr(recipe.problem, "places", self.places),
            radius=getattr(recipe.problem, "radius", self.radius),
            recipe=recipe,
            result=result,
            sites=np.sort(centres),
            assignment=np.append(centres, -1)[labels],
            trips=trips,
            outliers=outliers,
        )

    def _allocation(self, centres: np.ndarray, solution: Any) -> tuple[np.ndarray, np.ndarray]:
        """The labels and the exact trips under limits. The search may put anywhere one who has no weight or demand."""
        area, labels, limits = self.places.area, solution.labels.copy(), solution.problem.limits
        nearest = area.siting(centres)
        idle = (area.weights == 0) & (limits.demand == 0)
        labels[idle] = nearest.labels[idle]
        trips = np.where((labels == nearest.labels) | np.isnan(nearest.distances), nearest.distances, np.inf)
        diverted = np.flatnonzero((labels >= 0) & (labels != nearest.labels))
        for slots, costs in area.blocks(centres, diverted):
            own = np.flatnonzero((labels[diverted] >= slots.start) & (labels[diverted] < slots.stop))
            trips[diverted[own]] = costs[own, labels[diverted[own]] - slots.start]
        return labels, trips


def _possible_among(counts: list[Any], area: Area) -> list[int]:
    if not 1 <= len(counts) <= MOST_COUNTS or not all(map(is_whole, counts)):
        raise InputError(f"A range must have from 1 to {MOST_COUNTS:,} whole numbers of sites, since each is a search.")
    wanted, possible = set(map(int, counts)), possible_counts(area)
    if ruled_out := [str(count) for count in sorted(wanted) if count not in possible]:
        message = f"k cannot be {listed(ruled_out, 5)}. The number of sites must be {on_possible_counts(area)}."
        if len(ruled_out) == len(wanted):
            raise InputError(message)
        warnings.warn(message, stacklevel=2)
    return sorted(count for count in wanted if count in possible)


def _as_medoids(places: Places, count: int | None) -> Any:
    """Without a count, it has as many clusters as may open."""
    n_clusters = count or int(places.area.eligible[places.shortlist].sum())
    if isinstance(places, Points) and not places.needs_matrix:
        problem: Any = places.medoids(n_clusters)
    else:
        problem = PlacedMedoids(n_clusters=n_clusters, places=places)
    return problem if count else attrs.evolve(problem, any_number=True)


@functools.cache
def _bundled(name: str, problem_type: type, overrides: tuple[str, ...]) -> VNS[Any]:
    """Reading a recipe takes longer than a small search. A file of its name in the working folder is not meant."""
    registry = Registry.load()
    path = next(path for path in registry.recipes if path.name == name)
    return load_search(path, problem_type, overrides, registry=registry)


def _with_count(problem: Any, count: int) -> Any:
    return problem.with_clusters(count) if isinstance(problem, Medoids) else attrs.evolve(problem, n_sites=count)


def _rank(plan: Plan) -> tuple[float, float]:
    if plan.model == "max-cover":
        return 0.0, -plan.objective
    return float(plan.weights[plan.unreached].sum()), plan.objective
