"""Fewer candidates, where there are too many to list all that cover each client."""

import numpy as np

from vnsframe_location.location_problems import Location
from vnsframe_location.places import Siting

NEARNESS = 0.01, 0.3
"""Sites count as near a centre within a share of the radius, which is drawn between these on a log scale."""


def drawn_evenly(problem: Location, solution: Siting, count: int, rng: np.random.Generator) -> np.ndarray:
    """So many candidates, about as many from each centre's clients. Crowded places need no more than empty ones."""
    groups = np.where(problem.anchors < 0, 0, solution.labels[problem.anchors] + 1)
    sizes = np.bincount(groups).astype(float)
    sizes[0] = len(groups) / len(solution.centres)  # Those that lie by no centre count as lying by a usual one.
    return problem.candidates[np.argpartition(rng.random(len(groups)) * sizes[groups], count - 1)[:count]]


def near_centres(
    problem: Location, solution: Siting, radius: float, count: int, rng: np.random.Generator
) -> np.ndarray:
    """The open sites, and up to so many near each."""
    # Costs run from clients, so each centre's nearest one stands in for it.
    clients = farthest(np.flatnonzero(solution.labels >= 0), solution.labels, -solution.distances)
    if radius == np.inf or not len(clients):
        return solution.centres
    margin = radius * np.exp(rng.uniform(*np.log(NEARNESS)))
    pairs = problem.area.within(margin + float(np.median(solution.distances[clients])), clients)
    nearby = [rng.permutation(sites)[:count] for sites in np.split(pairs.sites, pairs.starts[1:-1])]
    return np.concatenate([solution.centres, *nearby])


def farthest(clients: np.ndarray, labels: np.ndarray, trips: np.ndarray) -> np.ndarray:
    """Of these clients, the one with the longest trip for each label. The unreached have one too."""
    groups, trips = labels[clients] + 1, trips[clients]
    longest = np.full(groups.max(initial=0) + 1, -np.inf)
    np.maximum.at(longest, groups, trips)
    tied = np.flatnonzero(trips == longest[groups])
    return clients[tied[np.unique(groups[tied], return_index=True)[1]]]
