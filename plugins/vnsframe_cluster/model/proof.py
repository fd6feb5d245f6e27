"""A value that no choice of sites can beat, from a Lagrangian relaxation or by trying every choice.

Whatever the clients bid, the weighted bids, less what the K richest sites earn by undercutting them, are a lower bound.
So the bids may come from the kernels, in single precision. The bound itself comes from one pass over the exact costs.
"""

from __future__ import annotations

import inspect
import math
from typing import Any

import numpy as np

from vnsframe import Gap, InputError, Objective, Run
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.enumeration import optimal_sites
from vnsframe_cluster.model.relaxation import Relaxation
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.sums import ClientSum
from vnsframe_cluster.model.transform import Transform

BRIEF, LONGEST = 1.0, 1200.0
"""The counted seconds that a command spends unasked, and the most that a bound may be asked to take."""
MOST_STEPS, FEWEST_STEPS = 1200, 300
"""Of the ascent. It is usually spent before the most, and with too few its bound says little."""
STEPS_PER_PATIENCE, LEAST_PATIENCE = 40, 8
"""An ascent that has fewer steps slows down sooner, so that it still ends on short ones."""
MOMENTUM = 0.9
"""More than a shake's ascent has, since the last digits of the bound lie along a narrow ridge."""
SURVEY_EVERY = 20
"""After so many steps on the core, all sites are priced. More often is slower, and hardly tighter."""
ENUMERATION = 2e8
"""Up to so many sets times clients, trying them all is quicker than an ascent, and leaves no gap."""
CLOSED, NEARLY_CLOSED = 1e-8, 1e-5
"""The gaps at which single precision can do no more, and below which the bids are fitted to the solution."""
BLOCK, FEWEST_SITES = 2**18, 48
"""How many exact costs are held at once, and for how many sites at the least."""
ROUNDING = 1e-11
"""The share by which two ways of computing one cost in float64 may differ."""

# Nanoseconds on one core. They turn counted work into seconds, so that no clock decides a result.
EXACT_PAIR, CACHED_PAIR, KERNEL_EFFORT, CLIENT_STEP = 5.0, 0.3, 0.025, 12.0
EXACT_EFFORT = {"compiled": 0.15, "vectorised": 1.5, "interpreted": 1.0}
OBJECT_PAIR = {"compiled": 2e3, "vectorised": 2e3, "interpreted": 1e4}
CACHED_PAIRS = 2**23, 2**26
"""How many costs stay in the cache, under a metric of the fast path and under any other."""


def proven_gap(solution: Solution, objective: Objective[Solution] | None = None, seconds: float = BRIEF) -> Gap | None:
    """How far the solution can be from the best possible, under the objective or else the sum of distances.

    It is None if there is an `obstacle_to_proof`, if a client that some site reaches is left unreached, or if the work,
    which is counted and not timed, is over so many seconds.
    """
    run = Run(solution.problem, objective or ClientSum(), np.random.default_rng(0))
    return prove(solution, run, seconds)


def lower_bound(solution: Solution, objective: Objective[Solution] | None = None) -> float | None:
    """The bound of `proven_gap`, with the time that it needs."""
    check_size(solution.problem)
    gap = proven_gap(solution, objective, LONGEST)
    return gap.bound if gap else None


def obstacle_to_proof(problem: Clustering, objective: Objective[Solution] | None = None) -> str | None:
    """Why there is no bound for this kind of problem, if there is none."""
    if not isinstance(problem, SiteClustering):
        return "the centres are not sites"
    if problem.limits or problem.opening_costs is not None:
        return "the problem has limits, outliers or opening costs"
    kind = type(objective or ClientSum())
    methods = inspect.unwrap(kind.evaluate), inspect.unwrap(kind.exact)  # A checked search wraps them.
    plain = methods == (ClientSum.evaluate, ClientSum.exact) and not kind.maximise
    return None if plain else "the objective is not a plain sum over the clients"


def check_size(problem: Clustering) -> None:
    """Refuse a problem whose bound would take longer than `LONGEST`."""
    if not obstacle_to_proof(problem) and (seconds := counted_seconds(problem, FEWEST_STEPS)) > LONGEST:
        clients, sites = len(problem.space.weights), len(problem.space.candidates)
        raise InputError(
            f"A lower bound must look at all {clients:,} × {sites:,} pairs of a row and a site. That would take about "
            f"{seconds / 60:,.0f} minutes, and the limit is {LONGEST / 60:.0f}. Do without it, or use fewer rows."
        )


def counted_seconds(problem: Clustering, steps: int) -> float:
    """About how long an ascent of so many steps takes, with the exact pass after it."""
    space = problem.space
    clients, sites, compiled = len(space.weights), len(space.candidates), space.speed == "compiled"
    objects = space.metric.values == "objects"
    exact = OBJECT_PAIR[space.speed] if objects else EXACT_PAIR + EXACT_EFFORT[space.speed] * space.effort
    computed = KERNEL_EFFORT * space.effort if compiled else exact
    cached = clients * sites <= CACHED_PAIRS[not compiled]
    surveys = sites / SURVEY_EVERY * (min(CACHED_PAIR, computed) if cached else computed)
    # The more centres there are, the more sites are in the core, and the fewer clients each of them concerns.
    core = min(sites, 300 + problem.n_clusters) * min(CACHED_PAIR, computed)
    return 1e-9 * clients * (sites * exact + steps * (surveys + core + CLIENT_STEP))


def prove(solution: Solution, run: Run[Solution], seconds: float) -> Gap | None:
    """The gap under the run's objective, as `proven_gap` gives it. It is also None once the run has expired.

    A proof of optimality stays with the solution, so that one which ended a search is also the one that is reported.
    """
    problem: Any = solution.problem
    transform = problem.descended(run.objective)
    if obstacle_to_proof(problem, run.objective) or not _reaches_all(solution, transform):
        return None
    if transform in solution._proofs:
        return solution._proofs[transform]
    cost, fixed = _total(solution, transform), counted_seconds(problem, 0)
    steps = int(min(MOST_STEPS, (seconds - fixed) / (counted_seconds(problem, 1) - fixed)))
    if cost == 0 or problem.n_clusters in (problem.n_fixed, len(problem.space.candidates)):
        bound = cost
    elif steps < FEWEST_STEPS:
        return None
    elif (sites := optimal_sites(problem, run, ENUMERATION)) is not None:
        bound = _total(problem.solution(sites), transform)
        bound *= 1 if bound.is_integer() else 1 - ROUNDING
    else:
        bound = bound_of(problem, _ascend(solution, run, steps), run)
    if run.expired:
        return None
    gap = Gap(cost, min(bound, cost))
    return solution._proofs.setdefault(transform, gap) if gap.optimal else gap


def bound_of(problem: SiteClustering, bids: np.ndarray, run: Run[Solution]) -> float:
    """What any finite bids prove of the clients that some site reaches, less all that rounding could have added."""
    space, transform = problem.space, problem.descended(run.objective)
    weighted = space.weights > 0
    weights, bids, sites = space.weights[weighted], bids[weighted], problem.as_centres(space.candidates)
    earnings, cheapest, whole = np.empty(len(sites)), np.full(len(bids), np.inf), _are_whole(weights)
    for start in range(0, len(sites), step := max(FEWEST_SITES, BLOCK // len(weighted))):
        if run.expired:
            return 0.0
        costs = space.costs(sites[start : start + step])
        costs = costs if weighted.all() else costs[weighted]
        costs = costs if transform == Transform() else transform(costs)
        whole = whole and _are_whole(costs)
        np.minimum(cheapest, costs.min(axis=1), out=cheapest)
        undercuts = bids[:, None] - costs
        earnings[start : start + step] = np.einsum("i,ij->j", weights, np.maximum(undercuts, 0, out=undercuts))
    # A bid below a client's cheapest cost can rise to it, and no site earns more.
    paid = float(np.sum(weights * np.maximum(bids, cheapest), where=cheapest < np.inf))
    free = np.sort(earnings[problem.n_fixed :])[len(sites) - problem.n_clusters :]
    earned = float(earnings[: problem.n_fixed].sum() + free.sum())
    error = (paid + earned) * (ROUNDING + (len(bids) + len(free)) * math.ulp(1.0))
    bound = max(paid - earned - error, 0.0)
    return float(math.ceil(bound)) if whole else bound


def _ascend(solution: Solution, run: Run[Solution], steps: int) -> np.ndarray:
    """[client]: the best bids that so many steps find."""
    relaxation = Relaxation(solution, run, max(LEAST_PATIENCE, steps // STEPS_PER_PATIENCE), MOMENTUM)
    cost, best, bids = solution.edit(run).cost, -math.inf, relaxation.bids
    for _ in range(0, steps, SURVEY_EVERY):
        if (bound := relaxation.survey()) > best:
            best, bids = bound, relaxation.bids
        if relaxation.spent or run.expired or best >= cost * (1 - CLOSED):
            break
        for _ in range(SURVEY_EVERY):
            relaxation.step(cost)
    return _fitted(bids, solution, run) if best >= cost * (1 - NEARLY_CLOSED) else bids


def _fitted(bids: np.ndarray, solution: Solution, run: Run[Solution]) -> np.ndarray:
    """Bids between each client's two least costs. The bound is then the cost itself, if the centres earn most."""
    space, transform = solution.problem.space, solution.problem.descended(run.objective)
    fitted = bids.copy()
    for start in range(0, len(bids), step := max(1, BLOCK // len(solution.centres))):
        clients = np.arange(start, min(start + step, len(bids)))
        costs = np.column_stack([transform(space.costs(solution.centres, clients)), np.full(len(clients), np.inf)])
        fitted[clients] = np.clip(bids[clients], *np.partition(costs, 1, axis=1).T[:2])
    return np.where(np.isfinite(fitted), fitted, 0.0)


def _reaches_all(solution: Solution, transform: Transform) -> bool:
    """Whether it leaves out no client that some site reaches. Otherwise its cost compares with no other."""
    space = solution.problem.space
    if transform.bounded or not space.unreachable:
        return True
    stranded = solution.unreached[space.weights[solution.unreached] > 0]
    step = max(1, BLOCK // len(space.candidates))
    parts = (stranded[start : start + step] for start in range(0, len(stranded), step))
    return all(np.isinf(space.costs(space.candidates, clients)).all() for clients in parts)


def _total(solution: Solution, transform: Transform) -> float:
    """The exact cost of the clients that have one."""
    if transform == solution.problem.transform:
        return solution.cost
    costs = transform(solution.distances)
    return float(np.sum(solution.problem.space.weights * np.where(np.isfinite(costs), costs, 0.0)))


def _are_whole(values: np.ndarray) -> bool:
    return np.array_equal(values, np.floor(values))
