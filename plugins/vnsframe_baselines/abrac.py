"""ABRAC, clustering on an instance reduced by an approximate backbone."""

from collections.abc import Callable

import attrs
import numpy as np

from vnsframe import Run
from vnsframe_baselines.backbone import Backbone, BackboneGuided
from vnsframe_cluster import All, Clustering, Part, Random, Solution


@attrs.frozen(kw_only=True)
class Abrac(BackboneGuided):
    """ABRAC, reconstructed: collapse the groups that local optima agree on to weighted points, and solve those first.

    All that is known of the original is that the intersection of local optima is an approximate backbone, and that
    fixing it shrinks the instance.
    """

    restarts: int = attrs.field(default=20, validator=attrs.validators.ge(1))
    """How many descents are made on the reduced instance, each from a random start."""

    def start_from(self, backbone: Backbone, run: Run[Solution]) -> Solution:
        if len(backbone.groups) < backbone.problem.n_clusters:
            return backbone.optima[0]
        problem, lift = reduced(backbone)
        child = run.child(problem)
        found = [self.descend(Random().build(child), All(), 1, child) for _ in range(self.restarts)]
        return backbone.problem.solution(lift(min(found, key=lambda solution: solution.edit(child).cost)))


def reduced(backbone: Backbone) -> tuple[Clustering, Callable[[Solution], np.ndarray]]:
    """The instance with one client for each group, and the way from its solutions to centres of the whole."""
    whole, middles = backbone.problem, backbone.middles
    if middles.ndim == 2:  # Means, which are no rows of the whole.
        rows = np.array([group[0] for group in backbone.groups])
        order = np.argsort(rows)
        small = whole.restrict(rows[order], rows[order], backbone.weights[order])
        moved = attrs.evolve(small.space, clients=middles[order], sites=middles[order])
        return small.with_space(moved), lambda solution: solution.centres
    order = np.argsort(middles)
    sites = np.union1d(middles, [optimum.centres for optimum in backbone.optima])
    part = Part(whole, middles[order], sites, backbone.weights[order])
    return part.problem, part.lift
