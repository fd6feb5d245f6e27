"""What the neighbourhoods and searchers of clustering share: a region of candidate sites."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple, Protocol, runtime_checkable

import numpy as np

from vnsframe import LocalSearch, Neighbourhood, Objective, Run
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.drafts import Draft
from vnsframe_cluster.model.parts import Part
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.sums import ClientSum

BATCH = 256
"""How many sites are priced between two looks at the result. More cost less each, and answer later."""
COLUMNS_IN_A_LINE = 16
"""So many neighbouring costs of a matrix are fetched from memory together."""


class Region(NamedTuple):
    sites: np.ndarray
    """The candidates, each once. The present centres are always allowed, and may or may not be listed."""
    clients: np.ndarray | None = None
    """The clients on whom a searcher counts cost; None for all."""


@runtime_checkable
class NamesRegion(Protocol):
    """A neighbourhood that names candidate sites."""

    def region(self, solution: Any, k: int, run: Run[Any]) -> Region: ...


def in_batches(sites: np.ndarray, size: int = BATCH) -> list[np.ndarray]:
    return [sites[start : start + size] for start in range(0, len(sites), size)]


def scrambled(problem: Clustering, sites: np.ndarray, seed: int = 0) -> np.ndarray:
    """The sites in an order unrelated to the data's. A matrix's columns stay in runs that share a cache line."""
    runs = sites // (COLUMNS_IN_A_LINE if problem.space.is_matrix else 1)
    return sites[np.argsort(np.random.default_rng(seed).random(runs.max() + 1)[runs], kind="stable")]


def promising_sites(draft: Draft, near: int, draws: int, rng: np.random.Generator) -> np.ndarray:
    """So many sites near each cluster's mean, and so many random ones in all, perhaps with repeats."""
    candidates = draft.problem.space.candidates
    if draws >= len(candidates):
        return candidates
    central = draft.near_means(near) if near else candidates[:0]
    return np.append(central[central >= 0], rng.choice(candidates, draws, replace=False))


class SiteNeighbourhood(Neighbourhood[Solution]):
    """The swaps of any movable centre for any site of a region. Write `region`, and the rest follows."""

    problem_type: ClassVar[type] = Clustering

    @abstractmethod
    def region(self, solution: Solution, k: int, run: Run[Solution]) -> Region: ...

    def _swaps(self, solution: Solution, k: int, run: Run[Solution]) -> tuple[range, np.ndarray]:
        slots = range(solution.problem.n_fixed, solution.problem.n_clusters)
        sites = solution.edit(run).closed(self.region(solution, k, run).sites)
        return slots, sites if slots else sites[:0]

    def draw(self, solution: Solution, k: int, run: Run[Solution]) -> Solution:
        slots, sites = self._swaps(solution, k, run)
        return solution.swap(run.rng.choice(slots), run.rng.choice(sites)) if len(sites) else solution

    def neighbours(self, solution: Solution, k: int, run: Run[Solution]) -> Iterator[Solution]:
        slots, sites = self._swaps(solution, k, run)
        return (solution.swap(slot, site) for site in run.rng.permutation(sites) for slot in slots)

    def prices(self, objective: Objective[Any]) -> bool:
        return isinstance(objective, ClientSum)

    def moves(self, solution: Solution, k: int, run: Run[Any]) -> Iterator[tuple[float, tuple[int, int]]]:
        (slots, sites), draft = self._swaps(solution, k, run), solution.edit(run)
        sites = run.rng.permutation(sites)
        if draft.transform != getattr(run.objective, "transform", None):
            value = run.score(solution).value
            moves = ((slot, site) for site in sites for slot in slots)
            yield from ((run.score(solution.swap(*move)).value - value, move) for move in moves)
            return
        for batch in in_batches(sites):
            best, changes = draft.best_swaps(batch)
            yield from zip(changes.tolist(), zip(best.tolist(), batch.tolist(), strict=True), strict=True)

    def apply(self, solution: Solution, move: tuple[int, int], run: Run[Solution]) -> Solution:
        return solution.swap(*move)


class SiteSearch(LocalSearch[Solution]):
    """A searcher among the sites of a region. Write `improve`; a region's own clients are taken care of."""

    problem_type: ClassVar[type] = SiteClustering
    needs: ClassVar[type | None] = NamesRegion
    """With None it asks for no neighbourhood, and takes all sites unless it is handed one that names some."""
    deterministic: ClassVar[bool] = False
    """Whether the same start and region always give the same result, which then need not be found twice in a row."""

    @abstractmethod
    def improve(self, solution: Solution, sites: np.ndarray, run: Run[Solution]) -> Solution:
        """The best solution found whose centres are among these sites and the present centres."""

    def explain(self, problem: Clustering, objective: Objective[Any]) -> str | None:
        if problem.n_clusters == 1 or (aim := self._aim(problem, objective)) is None:
            return None
        title = objective.title or objective.name
        return f"The searcher '{self.name}' {aim}; {title} decides whether its result is kept."

    def _aim(self, problem: Clustering, objective: Objective[Any]) -> str | None:
        """What it does, unless that is to lower the objective itself."""
        if (descended := problem.descended(objective)) == getattr(objective, "transform", None):
            return None
        return f"descends the sum of {'squares' if descended.power == 2 else 'distances'}"

    def explores(self, neighbourhood: Any, problem: Clustering) -> bool:
        """Free centres go wherever their clients draw them, so it makes no difference which sites are named."""
        is_free = self.needs is None and not isinstance(problem, SiteClustering)
        return not (is_free and getattr(neighbourhood, "scope", None) == "data")

    def search(self, solution: Solution, neighbourhood: Any, k: int, run: Run[Solution]) -> Solution:
        problem = solution.problem
        if problem.n_fixed == problem.n_clusters:
            return solution
        named = hasattr(neighbourhood, "region")
        region = neighbourhood.region(solution, k, run) if named else Region(problem.space.candidates)
        if not self.deterministic:
            return self._search(solution, region, run)
        last: list[Any] = run.cache(self, list)
        if not (last and last[0] is solution and all(map(np.array_equal, last[1], list[Any](region)))):
            last[:] = solution, region, self._search(solution, region, run)
        return last[2]

    def _search(self, solution: Solution, region: Region, run: Run[Solution]) -> Solution:
        problem = solution.problem
        if region.clients is None:
            return self.improve(solution, region.sites, run)
        if not problem.space.weights[region.clients].any():
            return solution
        part = Part(problem, region.clients, np.union1d(region.sites, solution.edit(run).open_sites))
        start = part.lower(solution.centres)
        found = self.improve(start, part.problem.space.candidates, run.child(part.problem))
        return solution if np.array_equal(found.centres, start.centres) else problem.solution(part.lift(found))
