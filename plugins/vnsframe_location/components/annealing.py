"""The searches of maximal covering."""

import functools
import math
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, gt

from vnsframe import LocalSearch, Neighbourhood, Run
from vnsframe_cluster import Covering
from vnsframe_location.components.boards import Board
from vnsframe_location.components.shortlists import near_centres
from vnsframe_location.location_problems import MaxCover
from vnsframe_location.places import Siting

PROBES = 64
"""How many clients show how many sites cover one."""
MOST_SITES, MOST_CLIENTS, MOST_PAIRS = 250, 600, 6e6
"""A board has everyone up to about so many sites for a client, clients for a site, and pairs in all."""
SAMPLE_SITES, SAMPLE_CLIENTS, SAMPLE_PAIRS = 100, 200, 2e6
"""The same for a sample. Annealing slows with both of the first two, and with fewer clients it fits their noise."""
FEWEST_SITES = 16
"""To save memory, a sample may have as few sites as this for a client."""
NEARBY, KEPT = 16, 4
"""For each centre, a sample also has so many sites near it, and so many that earlier annealings have chosen."""
MOST_CELLS = 1e7
"""The size of an annealing's table, which has a row for each centre that moves."""
HEAT = 0.01, 0.1
"""The usual heat has this share of what a centre covers, and this of its geometric mean with a client's weight."""
SPARSE, COOLEST = 0.15, 0.3
"""With less than the first share uncovered, moves change less, and the heat falls towards the second share of that."""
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
        self.clients = problem.clients[problem.shortest_trips[problem.clients] <= problem.longest]
        run.bound = self.coverable = float(problem.area.weights[self.clients].sum())
        probes = problem.area.within(problem.longest, run.rng.choice(self.clients, PROBES))
        per_client = max(1.0, len(probes.sites) / PROBES)
        n_pairs = per_client * len(self.clients)
        per_site = n_pairs / len(problem.candidates)
        self.is_whole = per_client <= MOST_SITES and per_site <= MOST_CLIENTS and n_pairs <= MOST_PAIRS
        self.n_clients = math.ceil(len(self.clients) * min(1.0, SAMPLE_CLIENTS / per_site))
        wanted = np.clip(SAMPLE_PAIRS / self.n_clients, FEWEST_SITES, SAMPLE_SITES)
        self.n_sites = math.ceil(len(problem.candidates) * min(1.0, wanted / per_client))
        if not self.is_whole and self.n_clients < len(self.clients):
            self.clients = self._by_neighbourhood(run)
        self.weights = problem.area.weights[self.clients]
        self.votes = np.zeros(len(problem.area.eligible))
        self._board: Board | None = None

    @classmethod
    def of(cls, run: Run[Siting]) -> "_Survey":
        return run.cache(cls, lambda: cls(run))

    def board(self, solution: Siting, rng: np.random.Generator) -> Board:
        """That of all, or else a fresh sample that has the solution's sites."""
        problem = self.problem
        if self.is_whole:
            self._board = self._board or Board.of(problem.area, problem.longest, self.clients, self.weights)
            return self._board
        drawn = rng.choice(problem.candidates, self.n_sites, replace=False)
        nearby = near_centres(problem, solution, problem.longest, NEARBY, rng)
        chosen = self.pool(problem.candidates, solution.centres, KEPT, rng)
        area = problem.area.among(np.concatenate([drawn, nearby, chosen]))
        if self.n_clients == len(self.clients):
            return Board.of(area, problem.longest, self.clients, self.weights)
        ends = np.cumsum(self.weights)
        marks = (np.arange(self.n_clients) + rng.random(self.n_clients)) / self.n_clients * ends[-1]
        chosen, counts = np.unique(np.searchsorted(ends[:-1], marks), return_counts=True)
        return Board.of(area, problem.longest, self.clients[chosen], counts * ends[-1] / self.n_clients)

    def pool(self, sites: np.ndarray, centres: np.ndarray, per_centre: int, rng: np.random.Generator) -> np.ndarray:
        """The centres, and some of these sites, drawn by how often annealings have chosen them."""
        chosen = sites[self.votes[sites] > 0]
        ranked = chosen[np.argsort(rng.exponential(size=len(chosen)) / self.votes[chosen])]
        return np.union1d(ranked[: per_centre * len(centres)], centres)

    def heat(self, board: Board, run: Run[Siting]) -> float:
        pairs = board.by_client
        usual = float(np.sum(board.weights * np.diff(pairs.starts))) / len(board.sites)
        covered = max(run.best.value / self.problem.n_sites, min(usual, self.coverable / self.problem.n_sites))
        cooler = float(np.clip((max(0, 1 - run.best.value / self.coverable) / SPARSE) ** 0.25, COOLEST, 1))
        return cooler * (HEAT[0] * covered + HEAT[1] * math.sqrt(covered * board.weights.mean()))

    def slots(self, solution: Siting, most: int, board: Board, rng: np.random.Generator) -> np.ndarray:
        """Up to so many slots that may move: those nearest to one or two random clients."""
        slots = np.arange(len(self.problem.area.fixed), len(solution.centres))
        if len(slots) <= (most := min(most, max(8, int(MOST_CELLS / len(board.sites))))):
            return slots
        costs = self.problem.area.costs(solution.centres[slots], rng.choice(self.clients, rng.integers(1, 3)))
        return slots[np.lexsort((rng.random(len(slots)), costs.min(axis=0)))[:most]]

    def _by_neighbourhood(self, run: Run[Siting]) -> np.ndarray:
        """The clients, with neighbours together, so that a sample at even steps of weight misses no place."""
        sites = np.unique(self.problem.nearest_sites[run.rng.choice(self.clients, self.n_clients // 2 + 1)])
        return self.clients[np.argsort(self.problem.solution(sites).edit(run).labels[self.clients], kind="stable")]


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
    """How many are made side by side. The best parts of each, and of the start, are then put together."""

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
            among = board.among(survey.pool(board.sites, centres, POOL, child.rng)) if self.pool else board
            heats = heat * child.rng.uniform(0.5, 1.3), heat * COOLED
            found = among.annealed(centres, slots, heats, FAR, work * len(slots), child)
            quench = QUENCH_WORK * board.move_work * len(slots)
            return slots, board.annealed(found, slots, (heat * COOLED * 1.5, heat * QUENCHED), 0.0, quench, child)

        attempts = run.map(attempt, [run.child(detached=True) for _ in range(self.attempts)])
        for slots, found in attempts:
            survey.votes[found[slots]] += 1
        return problem.solution(functools.reduce(board.crossed, [found for _, found in attempts], centres))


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
    """Where annealing sees only a sample, move the centres among a few nearby sites as all the clients judge them.

    Once all are covered that can be, the sites that are not needed move to where they shorten trips most.
    """

    problem_type = MaxCover

    def search(self, solution: Siting, neighbourhood: Any, k: int, run: Run[Siting]) -> Siting:
        problem, survey = run.problem, _Survey.of(run)
        if run.expired or len(problem.area.fixed) == problem.n_sites:
            return solution
        solution = solution if survey.is_whole else self._on_all_clients(solution, survey, run)
        if solution.distances[survey.clients].max() > problem.longest:
            return solution
        return _refilled(self._needed(solution, survey), run)

    def _on_all_clients(self, solution: Siting, survey: _Survey, run: Run[Siting]) -> Siting:
        problem, nearby = run.problem, int(np.clip(SAMPLE_PAIRS / len(survey.clients), 4, NEARBY))
        area = problem.area.among(near_centres(problem, solution, problem.longest, nearby, run.rng))
        board = Board.of(area, problem.longest, survey.clients, survey.weights)
        slots, heat = survey.slots(solution, len(solution.centres), board, run.rng), survey.heat(board, run) * QUENCHED
        work = QUENCH_WORK * board.move_work * len(slots)
        return problem.solution(board.annealed(solution.centres, slots, (heat, heat / 10), 0.0, work, run))

    def _needed(self, solution: Siting, survey: _Survey) -> Siting:
        """Without the centres whose clients all have another."""
        problem, area = survey.problem, survey.problem.area
        board = Board.of(area.among(solution.centres), problem.longest, survey.clients, survey.weights)
        coverage, kept = np.diff(board.by_client.starts), []
        for site, clients in zip(board.sites, np.split(board.by_site.sites, board.by_site.starts[1:-1]), strict=True):
            if site in area.fixed or (coverage[clients] == 1).any():
                kept.append(site)
            else:
                coverage[clients] -= 1
        return problem.solution(kept)


def _refilled(solution: Siting, run: Run[Siting]) -> Siting:
    """With as many sites as the problem has: each further one is the best of some clients' nearest."""
    problem, draft = run.problem, solution.edit(run)
    for _ in range(problem.n_sites - len(solution.centres)):
        sites = np.setdiff1d(problem.nearest_sites[run.rng.choice(problem.reachable, PROBES)], draft.centres)
        sites = sites if len(sites) else np.setdiff1d(problem.candidates, draft.centres)[:PROBES]
        draft.open(sites[draft.gains(sites).argmax()])
    return draft.freeze()
