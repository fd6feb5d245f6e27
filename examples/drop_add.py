# drop_add.py
import attrs
import numpy as np

from vnsframe_cluster import SiteSearch


@attrs.frozen
class DropAdd(SiteSearch):
    """Close each centre in turn, and open the candidate that best replaces it."""

    rounds: int = 1
    """How many times to go through the centres."""

    def improve(self, solution, sites, run):
        problem = solution.problem
        sites = np.union1d(sites, solution.centres)
        costs = problem.space.costs(sites)  # [client, candidate]
        chosen = np.searchsorted(sites, solution.centres)
        for slot in list(range(problem.n_fixed, problem.n_clusters)) * self.rounds:
            others = np.delete(chosen, slot)
            without = costs[:, others].min(axis=1, initial=np.inf)
            totals = problem.space.weights @ np.minimum(costs, without[:, None])
            totals[others] = np.inf
            chosen[slot] = totals.argmin()
            if run.expired:
                break
        return problem.solution(sites[chosen])
