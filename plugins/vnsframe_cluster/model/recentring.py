"""The centres that suit given clusters."""

from typing import Any

import numpy as np

from vnsframe_cluster.engine.kernels import choices
from vnsframe_cluster.model import choosing, validation
from vnsframe_cluster.model.priced import Priced

FINALISTS = 16, 6
"""How many sites near its centre, and how many at random, a cluster is priced at. More take longer steps."""
WITNESSES = 24
"""Where sites are not clients, so many of a cluster's clients pick its finalists."""


def means(draft: Priced, stride: float) -> np.ndarray:
    """Each centre, moved so many times the way to its clients' mean."""
    space, labels, weights, k = draft.problem.space, draft.labels, draft._weights, len(draft.centres)
    metric: Any = space.metric
    origins, mass = metric.coordinates(draft.centres), np.bincount(labels + 1, weights, k + 1)[1 : k + 1, None]

    def add(blocks: list[slice]) -> np.ndarray:
        sums = np.zeros(origins.shape)
        for rows in blocks:
            choices.add_rows(space._points(rows), weights[rows], labels[rows], origins, sums)
        return sums

    if space.has_coordinates:
        blocks = choosing.blocks(len(weights), origins.shape[1])
        offsets = sum(draft._map(add, [blocks[::2], blocks[1::2]])) if len(blocks) > 8 else add(blocks)
    else:
        from scipy.sparse import csr_array

        rows = np.flatnonzero((labels >= 0) & (labels < k))
        shares = csr_array((weights[rows], (labels[rows], rows)), (k, len(weights)))
        offsets = validation.as_dense(shares @ metric.embed(space.clients.astype(float, copy=False))) - mass * origins
    moved = origins + stride * offsets / np.where(mass > 0, mass, 1.0)
    return draft.problem.as_centres(np.ascontiguousarray(moved[:, : draft.centres.shape[1]]))


def medoids(draft: Priced, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's best site among a few that can hold it, and whether that is its present one."""
    problem, capacity, centres = draft.problem, draft.limits.capacity, draft.centres.copy()
    opening, loads = getattr(problem, "opening_costs", None), draft._loads(draft.labels)
    closed = draft.limits.usable.copy()
    closed[centres] = False
    for slot, rows in enumerate(choosing.members(draft.labels, len(centres))):
        if draft.centred[slot] or slot < problem.n_fixed or not len(rows) or draft._expired():
            continue
        inside = problem.space.shared and (len(rows) == 1 or closed[rows].any())
        sites = rows[closed[rows]] if inside else np.flatnonzero(closed)
        if capacity is not None:
            sites = sites[capacity[sites] >= min(loads[slot], capacity[centres[slot]])]
        sites = np.append(centres[slot], _finalists(draft, rows, sites, inside, rng))
        totals = draft._weights[rows] @ problem.space.costs(sites, rows) + (0.0 if opening is None else opening[sites])
        if totals.min() < totals[0] * (1 - 1e-12):
            closed[centres[slot]], centres[slot] = True, sites[totals.argmin()]
            closed[centres[slot]] = False
    return centres, centres == draft.centres


def _finalists(
    draft: Priced, rows: np.ndarray, sites: np.ndarray, inside: bool, rng: np.random.Generator
) -> np.ndarray:
    """Sites that are among the clients are ranked by their cost at the centre, and others by a few clients' costs."""
    if len(sites) <= sum(FINALISTS):
        return sites
    some = rows if inside else rng.permutation(rows)[:WITNESSES]
    guesses = draft.costs[sites] if inside else draft._weights[some] @ draft.problem.space.costs(sites, some)
    best, others = np.split(sites[np.argpartition(guesses, FINALISTS[0])], FINALISTS[:1])
    return np.append(best, others[rng.integers(len(others), size=FINALISTS[1])])
