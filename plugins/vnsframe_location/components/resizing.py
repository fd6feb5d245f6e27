"""Fixed charges with capacities: the start, and the shake that changes the number of sites."""

from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import VNS, Component, Initial, InputError, Iterations, Neighbourhood, Run
from vnsframe_cluster import Allocation, Solution
from vnsframe_location.charged import ChargedMedoids
from vnsframe_location.components.charging import OpenClose, Toggle
from vnsframe_location.components.spreading import Spread
from vnsframe_location.goals import TotalCost
from vnsframe_location.location_problems import FixedCharge
from vnsframe_location.points import Points

EXCHANGES = [(1, 0), (0, 1), (1, 2), (2, 1)]
"""How many sites each size of the shake closes, and how many it opens."""
CHOICES = 24
"""A site to open is the best of those nearest to so many clients, and as many others."""


class _Limited(Component):
    problem_type = ChargedMedoids

    def check(self, problem: ChargedMedoids) -> None:
        if not problem.limits:
            raise InputError("Without capacities, use the problem fixed_charge and the recipe fixed-charge.yaml.")


def _with_count(count: int, run: Run[Solution]) -> ChargedMedoids:
    problems: dict[int, ChargedMedoids] = run.cache(_with_count, dict)
    if count not in problems:
        problems[count] = run.problem.with_clusters(count)
    return problems[count]


def _room(centres: np.ndarray, run: Run[Solution]) -> np.ndarray:
    return np.minimum(run.problem.limits.most_at(centres), run.problem.limits.demand.sum())


def _opening(centres: np.ndarray, strain: np.ndarray, short: float, run: Run[Solution]) -> np.ndarray:
    """The centres and one more, near clients that are drawn by their strain: the cheapest for the room it lacks."""
    space, rng = run.problem.space, run.rng
    if not len(closed := np.setdiff1d(space.candidates, centres)):
        return centres
    ends = np.cumsum(strain + (strain.mean() or 1.0) / 100)
    sites = space.shortest(np.searchsorted(ends, rng.random(CHOICES) * ends[-1]))[0]
    sites = np.intersect1d(np.append(sites, rng.choice(closed, CHOICES)), closed)
    sites = rng.permutation(sites)[: 1 + int(len(sites) * rng.random())]
    draft = run.problem.with_space(space, len(centres)).solution(centres).edit(run)
    prices = run.problem.opening_costs[sites] - draft.gains(sites)
    if short > 0:
        shares = np.minimum(_room(sites, run) / short, 1)
        prices = np.where(prices > 0, prices / np.maximum(shares, 1e-9), prices * shares)
    return np.append(centres, sites[prices.argmin()])


def _with_room(centres: np.ndarray, run: Run[Solution]) -> np.ndarray:
    """Sites are opened, where the nearest clients would overfill, until they hold the total demand."""
    problem, demand = run.problem, run.problem.limits.demand
    while (short := demand.sum() * (1 - 1e-11) - _room(centres, run).sum()) > 0:
        if run.expired:
            closed = np.setdiff1d(problem.space.candidates, centres)
            closed = closed[np.argsort(-_room(closed, run), kind="stable")]
            return np.append(centres, closed[: 1 + np.searchsorted(np.cumsum(_room(closed, run)), short)])
        draft = problem.with_space(problem.space, len(centres)).solution(centres).edit(run)
        loads = np.bincount(draft.labels, demand, len(centres))
        excess = np.maximum(loads - _room(centres, run), 0) / np.where(loads > 0, loads, 1)
        centres = _opening(centres, demand * excess[draft.labels], short, run)
    return centres


@attrs.frozen
class Uncapacitated(_Limited, Initial[Solution]):
    """Search without the capacities, and then open further sites, or larger ones, until every client fits."""

    iterations: int = attrs.field(default=10, validator=ge(0))
    """How long it searches without them, by the components of `fixed-charge.yaml`."""

    def build(self, run: Run[Solution]) -> Solution:
        problem = run.problem
        places = Points(problem.space, metric="euclidean", fixed=problem.fixed, opening_costs=problem.opening_costs)
        free = FixedCharge(places, None if problem.any_number else problem.n_clusters)
        search: Any = VNS(initial=Spread(), shake=Toggle(), local_search=OpenClose(), stop=Iterations(self.iterations))
        objective: Any = TotalCost()
        centres = search.solve(run.child(free, objective)).centres
        centres, further = _with_room(centres, run) if problem.any_number else centres, 1
        while True:
            draft = Allocation(_with_count(len(centres), run), centres, run=run).solve()
            closed = np.setdiff1d(problem.space.candidates, centres)
            if not (draft.violation and problem.any_number and len(closed)):
                draft.make_room()
                return draft.freeze()
            largest = closed[np.lexsort((problem.opening_costs[closed], -_room(closed, run)))]
            centres, further = np.append(centres, largest[:further]), 2 * further


@attrs.frozen
class Resize(_Limited, Neighbourhood[Solution]):
    """Close a site, open one, or exchange one for two or two for one; then search with that number of sites."""

    each: VNS[Solution]
    """What searches on from the changed sites."""

    def sizes(self, run: Run[Solution]) -> int:
        return len(EXCHANGES) * run.problem.any_number

    def draw(self, solution: Solution, k: int, run: Run[Solution]) -> Solution:
        problem, (closing, opening), centres = run.problem, EXCHANGES[k - 1], solution.centres
        if len(centres) - closing < max(problem.n_fixed, 1 - opening):
            return solution
        slots = self._least_missed(solution, closing, run)
        displaced = np.isin(solution.labels, slots) | (solution.labels < 0)
        costs = np.nan_to_num(solution.distances, posinf=0) * problem.space.weights
        for _ in range(opening):
            centres = _opening(centres, 1.0 * displaced if displaced.any() else costs, 0.0, run)
        if not len(centres := np.delete(centres, slots)):
            return solution
        if not closing or len(centres := _with_room(centres, run)) <= len(solution.centres) + opening:
            return self._searched(centres, run) or solution
        return solution

    def _least_missed(self, solution: Solution, count: int, run: Run[Solution]) -> np.ndarray:
        """Of a random few, those that save most for each unit of their load."""
        first, centres = run.problem.n_fixed, solution.centres
        slots = first + run.rng.permutation(len(centres) - first)
        slots = slots[: max(count, int(len(slots) ** run.rng.random()))]
        savings = run.problem.opening_costs[centres] - np.nan_to_num(solution.edit(run).losses, posinf=0)
        return slots[np.argsort(-savings[slots] / (solution.loads[slots] + solution.loads.mean() + 1e-200))[:count]]

    def _searched(self, centres: np.ndarray, run: Run[Solution]) -> Solution | None:
        problem = _with_count(len(centres), run)
        try:
            problem.prepare()
        except InputError:  # The limits rule out this count.
            return None
        if problem.space.unreachable and np.isinf(problem.space.costs(centres)).all():
            return None
        return self.each.solve(run.child(problem), Allocation(problem, centres, run=run).solve(flows=2).freeze())
