"""Fewer candidates, where there are too many to list all that cover each client."""

import numpy as np

from vnsframe_location.location_problems import Location
from vnsframe_location.places import Area, Siting

NEARNESS = 0.01, 0.3
"""Sites count as near a centre within a share of the radius, which is drawn between these on a log scale."""


def shortlisted(
    problem: Location, solution: Siting, radius: float, anywhere: int, nearby: int, rng: np.random.Generator
) -> Area:
    """The area among the open sites, so many drawn from all, and so many for each centre from near it."""
    chosen = [solution.centres, rng.choice(problem.candidates, min(anywhere, len(problem.candidates)), replace=False)]
    if nearby and radius < np.inf and len(clients := extremes(solution, np.flatnonzero(solution.labels >= 0), -1)):
        # Costs run from clients, so each centre's nearest one stands in for it.
        margin = radius * np.exp(rng.uniform(*np.log(NEARNESS)))
        pairs = problem.area.within(margin + float(np.median(solution.distances[clients])), clients)
        chosen += [rng.permutation(sites)[:nearby] for sites in np.split(pairs.sites, pairs.starts[1:-1])]
    return problem.area.among(np.concatenate(chosen))


def extremes(solution: Siting, clients: np.ndarray, sign: int = 1) -> np.ndarray:
    """Of these clients, each centre's farthest, or with a sign of -1 its nearest. The unreached have one too."""
    clients = clients[np.argsort(-sign * solution.distances[clients], kind="stable")]
    return clients[np.unique(solution.labels[clients], return_index=True)[1]]
