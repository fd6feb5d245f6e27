"""A start for every model."""

import attrs
import numpy as np

from vnsframe import Initial, Run
from vnsframe_location.components.shortlists import extremes
from vnsframe_location.location_problems import Location, SetCover
from vnsframe_location.places import Siting

GROWTH = 0.25
"""Each round adds this share of the sites that are open. Smaller rounds spread better, and each takes a pass."""
CHOICES = 8
"""Towards a cover, so many of the sites that cover a client are tried."""


@attrs.frozen
class Spread(Initial[Siting]):
    """Open sites by the clients that are worst served, in rounds: until there are enough, or all are covered."""

    problem_type = Location

    def build(self, run: Run[Siting]) -> Siting:
        problem = run.problem
        covers = isinstance(problem, SetCover)
        count = len(problem.candidates) if covers else problem.n_sites or 1
        solution = problem.solution(problem.area.fixed or run.rng.choice(problem.candidates, 1))
        while (missing := count - len(solution.centres)) > 0:
            waiting = problem.reachable[solution.distances[problem.reachable] > (problem.radius if covers else 0)]
            if covers and not len(waiting):
                break
            size = min(missing, 1 + int(GROWTH * len(solution.centres)))
            sites = [] if run.expired and not covers else _sites_for(problem, solution, waiting, size, run.rng)
            if not len(sites):
                closed = np.setdiff1d(problem.candidates, solution.centres)
                sites = run.rng.choice(closed, missing if run.expired else size, replace=False)
            solution = problem.solution(np.append(solution.centres, sites))
        return solution


def _sites_for(problem: Location, solution: Siting, waiting: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """The nearest sites of up to so many clients, no two of one centre, that would be better served there."""
    shortest = problem.shortest_trips[np.searchsorted(problem.clients, waiting)]
    waiting = rng.permutation(waiting[shortest < solution.distances[waiting] * (1 - 1e-9)])
    clients = extremes(solution, waiting)
    clients = clients[np.argsort(-solution.distances[clients], kind="stable")]
    clients = np.append(waiting[solution.labels[waiting] < 0][1 : size], clients)[:size]
    if not len(clients):
        return clients
    radius = problem.shortest_trips[np.searchsorted(problem.clients, clients)].max() * (1 + 1e-9)
    pairs = problem.area.within(radius, clients)
    rows = zip(np.split(pairs.sites, pairs.starts[1:-1]), np.split(pairs.costs, pairs.starts[1:-1]), strict=True)
    return np.setdiff1d([sites[costs.argmin()] for sites, costs in rows], solution.centres)
