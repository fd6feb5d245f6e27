"""Which sites lie near a centre, or near any point."""

import numpy as np

from vnsframe_cluster.kernels import middles, neighbours, norms
from vnsframe_cluster.kernels.source import SUPPLIED
from vnsframe_cluster.problems import Clustering
from vnsframe_cluster.solutions import MeansSolution, Solution


def cluster_means(solution: Solution) -> np.ndarray:
    """[slot, axis]: in the kernels' coordinates."""
    workspace = solution.problem.workspace
    means = workspace.source.points[solution.cover.centres]
    workspace.call(middles.find_means, solution.cover, means)
    return means


def sites_near_points(problem: Clustering, points: np.ndarray, count: int, allowed: np.ndarray) -> np.ndarray:
    """[point, count]: the allowed sites nearest each point of the kernels' coordinates, in no order; -1 if too few."""
    workspace = problem.workspace
    source, found = workspace.source, np.empty((len(points), count), np.int32)
    norm = norms.SQUARED if source.norm <= norms.ARC else source.norm  # These three order sites alike.
    shortlist = neighbours.new_shortlist(count, allowed)
    neighbours.nearest_sites(source.sites, points, norm, shortlist, workspace.scratch.pull[0], found)
    return found


def sites_near_centres(solution: Solution, count: int) -> np.ndarray:
    """[slot, count]: the same for each centre, among the sites that are not centres."""
    problem, space = solution.problem, solution.problem.space
    allowed = space.eligible.copy()
    if isinstance(solution, MeansSolution):
        return sites_near_points(problem, solution.clusters.places, count, allowed)
    allowed[solution.centres] = False
    source = problem.workspace.source
    if source.mode != SUPPLIED or not space.relates_sites:
        return sites_near_points(problem, solution.places, count, allowed)
    sites, found = np.flatnonzero(allowed), np.full((problem.n_clusters, count), -1)
    if len(sites) <= count:
        found[:, : len(sites)] = sites
    else:
        for slot, centre in enumerate(solution.centres):
            found[slot] = sites[np.argpartition(space.between(sites, centre[None])[:, 0], count)[:count]]
    return found


def promising_sites(solution: Solution, near: int, draws: int, rng: np.random.Generator) -> np.ndarray:
    """So many sites near each cluster's mean, and so many random ones in all, perhaps with repeats."""
    problem, candidates = solution.problem, solution.problem.space.candidates
    if draws >= len(candidates):
        return candidates
    central = (
        sites_near_points(problem, cluster_means(solution), near, problem.space.eligible) if near else candidates[:0]
    )
    return np.append(central[central >= 0], rng.choice(candidates, draws, replace=False))


def sites_within(solution: Solution, sites: np.ndarray, radius: float) -> np.ndarray:
    """Those of the sites that are within the radius of a centre."""
    space = solution.problem.space
    if space.shared:
        return sites[solution.distances[sites] <= radius]
    return sites[solution.problem.assign(space.sites[sites], solution.centre_values)[1] <= radius]
