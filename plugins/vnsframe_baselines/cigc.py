"""CIGC, clustering guided by common information."""

import attrs
import numpy as np

from vnsframe import Run
from vnsframe_baselines.backbone import Backbone, BackboneGuided
from vnsframe_cluster import Given, Solution


@attrs.frozen(kw_only=True)
class Cigc(BackboneGuided):
    """CIGC, reconstructed: intersect several local optima, and descend from the K weightiest groups of rows.

    All that is known of the original is that information common to several local optima builds the start.
    """

    def start_from(self, backbone: Backbone, run: Run[Solution]) -> Solution:
        problem = backbone.problem
        groups = [backbone.groups[n] for n in np.argsort(-backbone.weights, kind="stable")]
        groups = [g for g in groups if problem.space.eligible[g].any() and not np.isin(problem.fixed, g).any()]
        centres = [backbone.middle(group) for group in groups[: problem.n_clusters - problem.n_fixed]]
        return Given(np.array(centres)).build(run) if centres else backbone.optima[0]
