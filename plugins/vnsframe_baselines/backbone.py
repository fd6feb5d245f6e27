"""What several local optima have in common."""

from __future__ import annotations

import functools
import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import InputError, Run
from vnsframe_baselines.guided import Guided, best_of, reported
from vnsframe_cluster import Clustering, Random, Solution

SAMPLE = 256
"""A large group's medoid is chosen among this many of its rows."""


class Backbone:
    """The groups of rows that share a cluster in every one of some solutions. Rows without weight are in none."""

    def __init__(self, optima: Sequence[Solution]) -> None:
        self.optima, self.problem = optima, optima[0].problem
        rows = np.flatnonzero(self.problem.space.weights)
        labels = np.array([optimum.labels[rows] for optimum in optima])
        order = np.lexsort(labels)
        self.groups: list[np.ndarray] = np.split(rows[order], 1 + np.flatnonzero(np.diff(labels[:, order]).any(axis=0)))
        self.weights = np.array([self.problem.space.weights[group].sum() for group in self.groups])

    @functools.cached_property
    def middles(self) -> np.ndarray:
        """What stands for each group: the number of its medoid or, where centres are free, its mean."""
        return np.array([self.middle(group) for group in self.groups])

    def middle(self, group: np.ndarray) -> Any:
        space = self.problem.space
        if self.optima[0].centres.ndim == 2:
            return np.average(space.clients[group], axis=0, weights=space.weights[group])
        eligible = group[space.eligible[group]]
        rows, sites = _thinned(group), _thinned(eligible if len(eligible) else group)
        return sites[(space.weights[rows] @ space.between(rows, sites)).argmin()] if len(sites) > 1 else sites[0]


def _thinned(rows: np.ndarray) -> np.ndarray:
    return rows[:: math.ceil(len(rows) / SAMPLE)]


@attrs.frozen(kw_only=True)
class BackboneGuided(Guided):
    """Find local optima, build a start from their backbone, and descend from it. The best of them all is kept."""

    optima: int = attrs.field(default=9, validator=ge(1))
    """How many local optima are intersected: one from the given start, and the others from random starts."""

    def check(self, problem: Clustering) -> None:
        if not problem.space.shared:
            raise InputError(f"'{self.name}' groups rows, so it needs the sites to be the clients.")

    @abstractmethod
    def start_from(self, backbone: Backbone, run: Run[Solution]) -> Solution:
        """A solution of the whole problem."""

    def search(self, solution: Solution, neighbourhood: Any, k: int, run: Run[Solution]) -> Solution:
        found = [reported(self.descend(solution, neighbourhood, k, run), run)]
        while len(found) < self.optima and not run.expired:
            found.append(reported(self.descend(Random().build(run), neighbourhood, k, run), run))
        if not run.expired:
            found.append(self.descend(self.start_from(Backbone(found), run), neighbourhood, k, run))
        return best_of(found, run)
