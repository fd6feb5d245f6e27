"""What the neighbourhoods and searchers of clustering share: a region of candidate sites."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple, Protocol, runtime_checkable

import numpy as np

from vnsframe import LocalSearch, Neighbourhood, Objective, Run
from vnsframe_cluster.components.objectives import SumOfDistances
from vnsframe_cluster.metrics import Precomputed
from vnsframe_cluster.parts import Part
from vnsframe_cluster.problems import Clustering, Medoids
from vnsframe_cluster.solutions import MedoidsSolution, Solution


class Region(NamedTuple):
    sites: np.ndarray
    """The candidates, each once. The present centres are always allowed, and may or may not be listed."""
    clients: np.ndarray | None = None
    """The clients on whom a searcher counts cost; None for all."""


@runtime_checkable
class NamesRegion(Protocol):
    """A neighbourhood that names candidate sites."""

    def region(self, solution: Any, k: int, run: Run[Any]) -> Region: ...


def closed(solution: Solution, sites: np.ndarray) -> np.ndarray:
    """Those of the sites that are not centres."""
    is_open = np.zeros(len(solution.problem.space.eligible) + 1, bool)
    is_open[solution.cover.centres] = True
    return sites[~is_open[sites]]


def scrambled(solution: Solution, sites: np.ndarray, seed: int = 0) -> np.ndarray:
    """The sites in an order unrelated to the data's. A matrix's columns stay in runs that share a cache line."""
    runs = sites // (16 if isinstance(solution.problem.space.metric, Precomputed) else 1)
    return sites[np.argsort(np.random.default_rng(seed).random(runs.max() + 1)[runs], kind="stable")]


class SiteNeighbourhood(Neighbourhood[Solution]):
    """The swaps of any movable centre for any site of a region. Write `region`, and the rest follows."""

    problem_type: ClassVar[type] = Clustering

    @abstractmethod
    def region(self, solution: Solution, k: int, run: Run[Solution]) -> Region: ...

    def _swaps(self, solution: Solution, k: int, run: Run[Solution]) -> tuple[range, np.ndarray]:
        slots = range(solution.problem.n_fixed, solution.problem.n_clusters)
        return slots, closed(solution, self.region(solution, k, run).sites)[: None if slots else 0]

    def draw(self, solution: Solution, k: int, run: Run[Solution]) -> Solution:
        slots, sites = self._swaps(solution, k, run)
        return solution.swap(run.rng.choice(slots), run.rng.choice(sites)) if len(sites) else solution

    def neighbours(self, solution: Solution, k: int, run: Run[Solution]) -> Iterator[Solution]:
        slots, sites = self._swaps(solution, k, run)
        return (solution.swap(slot, site) for site in run.rng.permutation(sites) for slot in slots)

    def prices(self, objective: Objective[Any]) -> bool:
        return isinstance(objective, SumOfDistances)

    def moves(self, solution: Solution, k: int, run: Run[Solution]) -> Iterator[tuple[float, tuple[int, int]]]:
        slots, sites = self._swaps(solution, k, run)
        sites = run.rng.permutation(sites)
        if not isinstance(solution, MedoidsSolution):
            cost = solution.total(1)
            yield from ((solution.swap(slot, site).total(1) - cost, (slot, site)) for site in sites for slot in slots)
            return
        for part in solution.problem.workspace.batches(len(sites)):
            best, deltas = solution.best_swaps(sites[part])
            yield from zip(deltas.tolist(), zip(best.tolist(), sites[part].tolist(), strict=True), strict=True)

    def apply(self, solution: Solution, move: tuple[int, int], run: Run[Solution]) -> Solution:
        return solution.swap(*move)


class SiteSearch(LocalSearch[Solution]):
    """A searcher among the sites of a region. Write `improve`; a region's own clients are taken care of."""

    problem_type: ClassVar[type] = Medoids
    needs = NamesRegion
    deterministic: ClassVar[bool] = False
    """Whether the same start and region always give the same result, which then need not be found twice in a row."""

    @abstractmethod
    def improve(self, solution: Any, sites: np.ndarray, run: Run[Solution]) -> Solution:
        """The best solution found whose centres are among these sites and the present centres."""

    def search(self, solution: Solution, neighbourhood: NamesRegion, k: int, run: Run[Solution]) -> Solution:
        if solution.problem.n_fixed == solution.problem.n_clusters:
            return solution
        region = neighbourhood.region(solution, k, run)
        if not self.deterministic:
            return self._search(solution, region, run)
        last: list[Any] = run.memory(self, list)
        if not (last and last[0] is solution and all(map(np.array_equal, last[1], list[Any](region)))):
            last[:] = solution, region, self._search(solution, region, run)
        return last[2]

    def _search(self, solution: Solution, region: Region, run: Run[Solution]) -> Solution:
        problem = solution.problem
        if region.clients is None:
            return self.improve(solution, region.sites, run)
        if not problem.space.weights[region.clients].any():
            return solution
        sites = np.union1d(region.sites, solution.cover.centres) if isinstance(problem, Medoids) else region.clients
        part = Part(problem, region.clients, sites)
        start = part.lower(solution.centres)
        found = self.improve(start, part.problem.space.candidates, run.child(part.problem))
        return solution if np.array_equal(found.centres, start.centres) else problem.solution(part.lift(found))
