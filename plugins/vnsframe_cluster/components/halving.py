"""Finding the best successor to a centre from few of its cluster's costs, by correlated sequential halving."""

import numpy as np

from vnsframe import in_threads
from vnsframe_cluster.model.drafts import Draft

FIRST_JUDGES = 8
"""How many clients judge every candidate. More seldom lose the best one, and cost more."""
THINNING = 4
"""Each round keeps one candidate in so many, and has so many times the judges."""
FINALISTS = 2
"""How many candidates of a cluster are left, to be priced in full."""
CARE = 4
"""Objects that are quick to compare get so many times the judges and finalists. Little else tells of their medoids."""


def central_sites(
    draft: Draft, slots: list[int], sites: np.ndarray, rng: np.random.Generator, threads: int = 1
) -> np.ndarray:
    """For each of these centres, those of the sites in its cluster that would best take its place.

    The judges are the clients that have it as one of their nearest two. Each would pay no more than at the other.
    """
    space, labels, homes = draft.problem.space, draft.labels, draft.site_slots[sites]
    runners_up, nearest, second = draft.runners_up, draft.nearest, draft.second
    care = CARE if space.metric.values == "objects" and space.speed != "interpreted" else 1
    finalists, offsets = FINALISTS * care, dict(zip(slots, rng.random(len(slots)), strict=True))

    def halve(slot: int) -> np.ndarray:
        candidates, clients = sites[homes == slot], np.flatnonzero((labels == slot) | (runners_up == slot))
        if not len(clients := clients[space.weights[clients] > 0]):
            return sites[:0]
        clients = clients[np.lexsort((nearest[clients], runners_up[clients], labels[clients]))]  # Draws then spread.
        count, weights = FIRST_JUDGES * care, space.weights[clients]
        elsewhere = np.where(labels[clients] == slot, second[clients], nearest[clients])
        while len(candidates) > finalists:
            if count < len(clients):
                judges, votes = _drawn(weights, count, offsets[slot])
                kept = max(finalists, len(candidates) // THINNING)
            else:
                judges, votes, kept = np.arange(len(clients)), weights, finalists
            costs = np.minimum(draft.transform(space.costs(candidates, clients[judges])), elsewhere[judges, None])
            totals = np.einsum("i,ij->j", votes, costs)
            candidates, count = candidates[np.argsort(totals, kind="stable")[:kept]], count * THINNING
        return candidates

    return np.concatenate([sites[:0], *in_threads(halve, slots, threads)])


def _drawn(weights: np.ndarray, count: int, offset: float) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spaced draws by weight: which were drawn, and how often."""
    ends = np.cumsum(weights)
    places = (np.arange(count) + offset) * (ends[-1] / count)
    return np.unique(np.searchsorted(ends, places).clip(max=len(ends) - 1), return_counts=True)
