"""The searches of maximal covering."""

import math
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, gt

from vnsframe import LocalSearch, Neighbourhood, Run
from vnsframe_cluster import Covering
from vnsframe_location.components.boards import Board
from vnsframe_location.components.shortlists import shortlisted
from vnsframe_location.location_problems import MaxCover
from vnsframe_location.places import Siting

PROBES = 64
"""How many clients show how many sites cover one."""
MOST_PAIRS, MOST_CELLS = 6e6, 1e7
"""What a board may hold, and the table of an annealing, which has a row for each centre that moves."""
MOST_SITES, FEWEST_SITES = 250, 16
"""About how many sites a board keeps for a client: no more than the first, and to save memory down to the second."""
MOST_CLIENTS = 600
"""About how many clients a site keeps. Annealing slows with both."""
NEARBY = 48
"""How many sites near each centre a sample has as well."""
HEAT = 0.01, 0.1
"""The usual heat has this share of what a centre covers, and this of its geometric mean with a client's weight."""
COOLED, QUENCHED = 0.15, 0.03
"""The shares of that at which an annealing ends, and the short one that follows it."""
QUENCH_WORK = 12
"""The work of that for each centre, in moves."""
FAR = 0.3
"""The share of offers that would take a centre anywhere."""
POOL = 8
"""How many sites a pool has for each centre."""
GROWTH = 20
"""Annealings are longer by their first length after every so many iterations..."""
LONGEST = 4
"""...up to this multiple."""
NEARLY_ALL = 0.99
"""Pressing pays once this share of the weight that can be covered is."""


class _Survey:
    """What the searches of a run share."""

    def __init__(self, run: Run[Siting]) -> None:
        problem = self.problem = run.problem
        weights, within = (
            problem.area.weights[problem.clients],
            problem.shortest_trips[problem.clients] <= problem.radius,
        )
        run.bound = self.coverable = float(weights[within].sum())
        self.clients, self.weights = problem.clients[within], weights[within]
        probes = problem.area.within(problem.radius, run.rng.choice(self.clients, PROBES))
        per_client = max(1.0, len(probes.sites) / PROBES)
        self.n_clients = min(len(self.clients), math.ceil(MOST_CLIENTS * len(problem.candidates) / per_client))
        self.site_share = min(1.0, np.clip(MOST_PAIRS / self.n_clients, FEWEST_SITES, MOST_SITES) / per_client)
        self.is_whole = self.n_clients == len(self.clients) and self.site_share == 1
        self.votes = np.zeros(len(problem.area.eligible))
        self._board: Board | None = None

    @classmethod
    def of(cls, run: Run[Siting]) -> "_Survey":
        return run.cache(cls, lambda: cls(run))

    def board(self, solution: Siting, rng: np.random.Generator) -> Board:
        """That of all, or else a fresh sample that has the solution's sites."""
        problem = self.problem
        if self.is_whole:
            self._board = self._board or Board.of(problem.area, problem.radius, self.clients, self.weights)
            return self._board
        drawn = math.ceil(self.site_share * len(problem.candidates))
        area = shortlisted(problem, solution, problem.radius, drawn, NEARBY * (self.site_share < 1), rng)
        if self.n_clients == len(self.clients):
            return Board.of(area, problem.radius, self.clients, self.weights)
        ends = np.cumsum(self.weights)
        marks = (np.arange(self.n_clients) + rng.random(self.n_clients)) / self.n_clients * ends[-1]
        chosen, counts = np.unique(np.searchsorted(ends[:-1], marks), return_counts=True)
        return Board.of(area, problem.radius, self.clients[chosen], counts * ends[-1] / self.n_clients)

    def heat(self, board: Board, run: Run[Siting]) -> float:
        pairs = board.by_client
        usual = float(board.weights @ np.diff(pairs.starts)) / len(board.sites)
        covered = max(run.best.value / self.problem.n_sites, min(usual, self.coverable / self.problem.n_sites))
        return HEAT[0] * covered + HEAT[1] * math.sqrt(covered * board.weights.mean())

    def slots(self, solution: Siting, most: int, board: Board, rng: np.random.Generator) -> np.ndarray:
        """Up to so many slots that may move: those nearest to one or two random clients."""
        slots = np.arange(len(self.problem.area.fixed), len(solution.centres))
        if len(slots) <= (most := min(most, max(8, int(MOST_CELLS / len(board.sites))))):
            return slots
        costs = self.problem.area.costs(solution.centres[slots], rng.choice(self.clients, rng.integers(1, 3)))
        return slots[np.lexsort((rng.random(len(slots)), costs.min(axis=0)))[:most]]


@attrs.frozen
class Anneal(Neighbourhood[Siting]):
    """Melt the centres of a region, or all, and let them slide between sites while they cool."""

    problem_type = MaxCover

    centres: int = attrs.field(default=200, validator=ge(1))
    """How many move, at the most."""
    work: float = attrs.field(default=30, validator=gt(0))
    """How long it takes for each of them, in moves to other clients. Later iterations take up to four times longer."""
    pool: bool = False
    """Whether they slide only among sites that earlier annealings have chosen, which is many times faster."""
    attempts: int = attrs.field(default=2, validator=ge(1))
    """How many are made side by side. The best is kept, with the others' moves if they add to it."""

    def draw(self, solution: Siting, k: int, run: Run[Siting]) -> Siting:
        problem, survey = run.problem, _Survey.of(run)
        if run.proved or len(problem.area.fixed) == problem.n_sites:
            run.bound = run.best.value
            return solution
        board = survey.board(solution, run.rng)
        heat, centres = survey.heat(board, run), solution.centres
        work = self.work * board.move_work * min(1 + run.iteration / GROWTH, LONGEST)

        def attempt(child: Run[Siting]) -> tuple[np.ndarray, np.ndarray]:
            slots = survey.slots(solution, self.centres, board, child.rng)
            among = board.among(self._pooled(board, centres, survey.votes, child.rng)) if self.pool else board
            heats = heat * child.rng.uniform(0.5, 1.3), heat * COOLED
            found = among.annealed(centres, slots, heats, FAR, work * len(slots), child)
            quench = QUENCH_WORK * board.move_work * len(slots)
            return slots, board.annealed(found, slots, (heat * COOLED * 1.5, heat * QUENCHED), 0.0, quench, child)

        attempts = run.map(attempt, [run.child(detached=True) for _ in range(self.attempts)])
        for slots, found in attempts:
            survey.votes[found[slots]] += 1
        return _merged(centres, [found for _, found in attempts], run)

    def _pooled(self, board: Board, centres: np.ndarray, votes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        chosen = board.sites[votes[board.sites] > 0]
        chosen = chosen[np.argsort(rng.exponential(size=len(chosen)) / votes[chosen])[: POOL * len(centres)]]
        return np.union1d(chosen, centres)


def _merged(centres: np.ndarray, found: list[np.ndarray], run: Run[Siting]) -> Siting:
    best, *others = sorted(run.score(run.problem.solution(sites)) for sites in found)
    for other in (other.solution.centres for other in others if other.value > run.current.value):
        kept = np.setdiff1d(best.solution.centres, np.setdiff1d(centres, other))
        if len(sites := np.union1d(kept, np.setdiff1d(other, centres))) == len(centres):
            best = min(best, run.score(run.problem.solution(sites)))
    return best.solution


@attrs.frozen
class Press(Neighbourhood[Siting]):
    """If nearly all weight is covered, swap sites while pressing ever harder on the clients that stay uncovered."""

    problem_type = MaxCover

    work: float = attrs.field(default=100, validator=gt(0))
    """How long it goes on after its last gain: so many moves for each centre."""

    def draw(self, solution: Siting, k: int, run: Run[Siting]) -> Siting:
        problem, survey = run.problem, _Survey.of(run)
        if run.best.value < NEARLY_ALL * survey.coverable:
            return solution
        board = survey.board(solution, run.rng)
        reached = np.flatnonzero(np.diff(board.by_client.starts))
        own = np.searchsorted(board.sites, solution.centres)
        covering = Covering(board.by_client.of(reached), board.weights[reached], own, len(problem.area.fixed))
        covering.search(self.work * board.move_work * len(own), run, patient=True)
        return problem.solution(board.sites[covering.best])


@attrs.frozen
class Refine(LocalSearch[Siting]):
    """Where annealing sees only a sample, move the centres among a few nearby sites as all the clients judge them."""

    problem_type = MaxCover

    def search(self, solution: Siting, neighbourhood: Any, k: int, run: Run[Siting]) -> Siting:
        problem, survey = run.problem, _Survey.of(run)
        if survey.is_whole or run.expired or len(problem.area.fixed) == problem.n_sites:
            return solution
        nearby = int(np.clip(MOST_PAIRS / len(survey.clients), 4, NEARBY))
        area = shortlisted(problem, solution, problem.radius, 0, nearby, run.rng)
        board = Board.of(area, problem.radius, survey.clients, survey.weights)
        slots, heat = survey.slots(solution, len(solution.centres), board, run.rng), survey.heat(board, run) * QUENCHED
        work = QUENCH_WORK * board.move_work * len(slots)
        return problem.solution(board.annealed(solution.centres, slots, (heat, heat / 10), 0.0, work, run))
