"""The objectives of the location models. Where a client is out of reach, the weight of such clients ranks first."""

import math

import attrs
import numpy as np

from vnsframe import InputError, Objective, Run
from vnsframe_location.location_problems import FixedCharge, Location
from vnsframe_location.places import Siting


def _trips(solution: Siting, problem: Location) -> tuple[np.ndarray, np.ndarray]:
    """The trips and the weights of the clients that count."""
    return solution.distances[problem.clients], problem.area.weights[problem.clients]


@attrs.frozen
class TotalCost(Objective[Siting]):
    """The weighted sum of the trips; under fixed charges, with the opening costs."""

    problem_type = Location

    def evaluate(self, solution: Siting, run: Run[Siting]) -> float:
        unreached, cost = self.fallback(solution, run)
        return math.inf if unreached else cost

    def fallback(self, solution: Siting, run: Run[Siting]) -> tuple[float, float]:
        unreached, cost = solution.edit(run).standing
        return unreached, cost + self._charges(solution, run.problem)

    def exact(self, solution: Siting, run: Run[Siting]) -> float:
        trips, weights = _trips(solution, run.problem)
        return float(np.sum(trips * weights)) + self._charges(solution, run.problem)

    def _charges(self, solution: Siting, problem: Location) -> float:
        costs = problem.area.opening_costs if isinstance(problem, FixedCharge) else None
        return 0.0 if costs is None else float(costs[np.sort(solution.centres)].sum())


@attrs.frozen
class WorstTrip(Objective[Siting]):
    """The longest trip of any client."""

    problem_type = Location

    def evaluate(self, solution: Siting, run: Run[Siting]) -> float:
        return float(_trips(solution, run.problem)[0].max())

    def fallback(self, solution: Siting, run: Run[Siting]) -> tuple[float, float]:
        trips, weights = _trips(solution, run.problem)
        return float(weights[trips == np.inf].sum()), float(trips.max(where=trips < np.inf, initial=0.0))


@attrs.frozen
class CoveredWeight(Objective[Siting]):
    """The weight of the clients within the problem's radius of a site."""

    problem_type = Location
    maximise = True

    def check(self, problem: Location) -> None:
        if not hasattr(problem, "longest"):
            raise InputError(f"The objective '{self.name}' needs a problem with a radius.")

    def evaluate(self, solution: Siting, run: Run[Siting]) -> float:
        trips, weights = _trips(solution, run.problem)
        return float(weights[trips <= run.problem.longest].sum())


@attrs.frozen
class SiteCount(Objective[Siting]):
    """How many sites are open, the fixed ones included."""

    problem_type = Location
    title = "number of sites"

    def evaluate(self, solution: Siting, run: Run[Siting]) -> float:
        return len(solution.centres)
