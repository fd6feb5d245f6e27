"""What the three methods share: each guides a classical descent, which it runs many times."""

from typing import Any

import attrs

from vnsframe import LocalSearch, Run
from vnsframe_cluster import Clustering, NamesRegion, Pam, Solution


@attrs.frozen(kw_only=True)
class Guided(LocalSearch[Solution]):
    problem_type = Clustering
    needs = NamesRegion

    local_search: LocalSearch[Solution] = attrs.field(factory=Pam)
    """The descent. Free centres need `kmeans` or `hartigan`."""

    def explores(self, neighbourhood: Any, problem: Clustering) -> bool:
        return self.local_search.explores(neighbourhood, problem)

    def descend(self, start: Solution, neighbourhood: Any, k: int, run: Run[Solution]) -> Solution:
        """Descend on the start's own problem, which may be a derived one."""
        own = start.problem is run.problem
        return self.local_search.search(start, neighbourhood, k, run if own else run.child(start.problem))


def best_of(solutions: list[Solution], run: Run[Solution]) -> Solution:
    """By the run's objective."""
    return min(map(run.score, solutions)).solution


def reported(solution: Solution, run: Run[Solution]) -> Solution:
    """The solution, which the run now knows of. Its history then shows a gain when it was made."""
    run.report(run.score(solution))
    return solution
