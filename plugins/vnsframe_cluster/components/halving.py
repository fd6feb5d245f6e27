"""Finding the medoid of a large cluster from few of its costs, by correlated sequential halving."""

import numpy as np

from vnsframe_cluster.model.drafts import Draft

FIRST_JUDGES = 8
"""How many clients judge every candidate. More seldom lose the best one, and cost more."""
THINNING = 4
"""Each round keeps one candidate in so many, and has so many times the judges."""
FINALISTS = 2
"""How many candidates of a cluster are left, to be priced in full."""


def central_sites(draft: Draft, slots: list[int], sites: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each of these clusters, those of the sites in it that serve it best."""
    space, labels, homes, found = draft.problem.space, draft.labels, draft.site_slots[sites], [sites[:0]]
    for slot in slots:
        candidates, members = sites[homes == slot], np.flatnonzero((labels == slot) & (space.weights > 0))
        if not len(members):
            continue
        weights, count = space.weights[members], FIRST_JUDGES
        while len(candidates) > FINALISTS:
            if count < len(members):
                judges = rng.choice(members, count, p=weights / weights.sum())
                totals = draft.transform(space.costs(candidates, judges)).sum(axis=0)
                kept = max(FINALISTS, len(candidates) // THINNING)
            else:
                totals, kept = weights @ draft.transform(space.costs(candidates, members)), FINALISTS
            candidates, count = candidates[np.argsort(totals, kind="stable")[:kept]], count * THINNING
        found.append(candidates)
    return np.concatenate(found)
