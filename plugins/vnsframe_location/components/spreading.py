"""A start for every model."""

import attrs
import numpy as np

from vnsframe import Initial, InputError, Run
from vnsframe_location.components.shortlists import farthest
from vnsframe_location.location_problems import Location, SetCover
from vnsframe_location.places import Siting

GROWTH = 0.25
"""Each round adds this share of the sites that are open. Smaller rounds spread better, and each takes a pass."""


@attrs.frozen
class Spread(Initial[Siting]):
    """Open the nearest sites of the clients that are worst served, in rounds: until enough are, or all are covered."""

    problem_type = Location

    sites: tuple[int, ...] = ()
    """Sites, numbered from 0, to begin from. The default is the fixed ones, or else the nearest of a random client."""

    def build(self, run: Run[Siting]) -> Siting:
        problem = run.problem
        given = problem.checked_sites(self.sites)
        if len(given) > (problem.n_sites or len(given)):
            raise InputError(f"The start has {len(given):,} sites, and only {problem.n_sites:,} may open.")
        firsts = problem.nearest_sites[problem.reachable] if len(problem.reachable) else problem.candidates
        solution = problem.solution(given if len(given) else run.rng.choice(firsts, 1))
        if isinstance(problem, SetCover):
            return covering_all(solution, run)
        while (missing := (problem.n_sites or 1) - len(solution.centres)) > 0:
            if run.expired or not len(sites := _wanted(solution, 0.0, missing, run)):
                sites = run.rng.choice(np.setdiff1d(problem.candidates, solution.centres), missing, replace=False)
            solution = problem.solution(np.append(solution.centres, sites))
        return solution


def covering_all(solution: Siting, run: Run[Siting]) -> Siting:
    """The solution, with further sites until every client is within the problem's radius."""
    while len(sites := _wanted(solution, run.problem.longest, len(run.problem.candidates), run)):
        solution = run.problem.solution(np.append(solution.centres, sites))
    return solution


def _wanted(solution: Siting, radius: float, most: int, run: Run[Siting]) -> np.ndarray:
    """The closed nearest sites of some clients beyond the radius: the unreached first, then each centre's farthest."""
    problem, trips = run.problem, solution.distances
    waiting = problem.reachable[trips[problem.reachable] > radius]
    waiting = run.rng.permutation(waiting[~np.isin(problem.nearest_sites[waiting], solution.centres)])
    remote = farthest(waiting[trips[waiting] < np.inf], solution.labels, trips)
    clients = np.append(waiting[trips[waiting] == np.inf], remote[np.argsort(-trips[remote], kind="stable")])
    size = 1 + int(len(solution.centres) * (1 if run.expired else GROWTH))
    return np.unique(problem.nearest_sites[clients[: min(most, size)]])
