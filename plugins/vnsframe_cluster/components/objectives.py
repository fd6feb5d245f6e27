"""Objectives for clustering."""

import attrs

from vnsframe import InputError, Objective, Run
from vnsframe_cluster.model.clustering import Clustering
from vnsframe_cluster.model.measures import davies_bouldin, medoid_silhouette, qc
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.sums import ClientSum, ClusterObjective
from vnsframe_cluster.model.transform import Transform


@attrs.frozen
class SumOfDistances(ClientSum):
    """The weighted sum of the distances from clients to their centres: the cost of k-medoids and p-median."""

    title = "sum of distances"
    transform = Transform()


@attrs.frozen
class SumOfSquares(ClientSum):
    """The weighted sum of the squared distances from clients to their centres: the cost of k-means."""

    title = "sum of squares"
    transform = Transform(power=2)


class _Separating(ClusterObjective):
    def check(self, problem: Clustering) -> None:
        if not problem.space.relates_sites or problem.space.unreachable:
            raise InputError(
                f"The objective '{self.name}' needs the distances between sites, which this matrix lacks. "
                "Use sum_of_distances."
            )


@attrs.frozen
class QC(_Separating):
    """Q(C): the mean distance from a client to its centre, over that between the centres of two random clients."""

    title = "Q(C)"

    def explain(self, problem: Clustering, objective: Objective[Solution]) -> str | None:
        return "With one cluster Q(C) is infinite, so the cost decides." if problem.n_clusters == 1 else None

    def evaluate(self, solution: Solution, run: Run[Solution]) -> float:
        return qc(solution)


@attrs.frozen
class DaviesBouldin(_Separating):
    """The Davies–Bouldin index, taken about the solution's centres."""

    def evaluate(self, solution: Solution, run: Run[Solution]) -> float:
        return davies_bouldin(solution)


@attrs.frozen
class MedoidSilhouette(ClusterObjective):
    """One minus the medoid silhouette, so that lower is better."""

    def evaluate(self, solution: Solution, run: Run[Solution]) -> float:
        return 1 - medoid_silhouette(solution)
