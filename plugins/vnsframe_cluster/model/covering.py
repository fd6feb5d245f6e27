"""The sites that cover the most weight, whatever they cost."""

import numpy as np

from vnsframe import InputError, Run
from vnsframe_cluster.engine.kernels.weighting import LAST_GAIN, STEP, Covering, Lists, cover_more
from vnsframe_cluster.engine.workspace import WORK
from vnsframe_cluster.model.solutions import Solution

CALLS_IN_A_SPELL = 16
"""A step here reads memory at random, so a call gets this many times less work than other kernels' do."""


def covering_sites(start: Solution, covers: np.ndarray, run: Run[Solution], patience: float) -> np.ndarray:
    """Centres found from the start's, given for each client and site whether the one covers the other.

    It ends when all are covered that can be, or once it has read `patience` pairs since it last gained.
    """
    problem, space = start.problem, start.problem.space
    if covers.shape != (len(space.weights), len(space.eligible)) or covers.dtype != bool:
        raise InputError("`covers` must be true or false for each client and site.")
    covers = covers & space.eligible
    wanted = (space.weights > 0) & covers.any(axis=1)
    covers, weights, centres = covers[wanted], space.weights[wanted], start.centres.copy()
    if covers[:, centres].any(axis=1).all():
        return centres

    n_clients, n_sites = covers.shape
    state = Covering(
        clients_of=_lists(covers.T),
        sites_of=_lists(covers),
        weights=weights,
        pressure=weights.copy(),
        coverage=np.zeros(n_clients, np.int32),
        owner=np.zeros(n_clients, int),
        uncovered=np.arange(n_clients),
        position=np.arange(n_clients),
        centres=centres,
        loss=np.where(np.arange(len(centres)) < problem.n_fixed, np.inf, 0.0),
        relief=np.zeros(len(centres)),
        moved=np.full(n_sites, -1),
        best=centres.copy(),
        least=np.array([np.inf]),
        counters=np.array([n_clients, 0, 0]),
    )
    pairs = len(state.sites_of.items)
    step_work = pairs / n_clients * (pairs / n_sites + len(centres)) + n_clients / 4
    most_failures = min(patience / step_work, 4 * pairs * len(centres))  # A tiny problem is soon exhausted.
    steps = 2 + int(min(WORK / CALLS_IN_A_SPELL / step_work, most_failures))
    while state.least[0] > 0 and state.counters[STEP] - state.counters[LAST_GAIN] <= most_failures and not run.expired:
        cover_more(state, run.rng.random(steps))
    return state.best


def _lists(table: np.ndarray) -> Lists:
    """For each row, the columns that are true."""
    starts = np.append(0, np.cumsum(np.count_nonzero(table, axis=1)))
    return Lists(starts, np.broadcast_to(np.arange(table.shape[1], dtype=np.int32), table.shape)[table])
