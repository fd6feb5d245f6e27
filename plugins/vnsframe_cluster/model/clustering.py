"""What every clustering problem offers, wherever its arrays came from."""

from __future__ import annotations

import numbers
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from vnsframe import InputError, Objective, Problem
from vnsframe.output import counted
from vnsframe_cluster.engine.compiler import decorators
from vnsframe_cluster.engine.layout import Charge
from vnsframe_cluster.engine.state import State
from vnsframe_cluster.model import measures
from vnsframe_cluster.model.drafts import Draft
from vnsframe_cluster.model.solutions import Solution
from vnsframe_cluster.model.space import Space
from vnsframe_cluster.model.transform import Transform

SAMPLE_SIZES = {"compiled": (20_000, 200), "vectorised": (3000, 50), "interpreted": (700, 20)}
"""How many clients a search can afford at each speed of metric: at the least, and for each centre."""
WIDE_SAMPLE = 4
"""For means of many columns the least is this many times smaller, since every iteration reads the whole sample."""


class Clustering(Problem[Solution]):
    """Weighted clients, each served by the nearest of K centres."""

    transform: ClassVar[Transform]
    """What a distance adds to the problem's own cost."""
    _drafts: ClassVar[tuple[type[Draft], type[Draft]]]
    """For a tiled space, and for a streamed one."""
    _free: ClassVar[bool] = False
    """Whether the kernels must compute costs from the centres' places, since they have no cached rows."""

    nouns: ClassVar[tuple[str, str]] = ("row", "cluster")
    """What messages call a client, and a centre with its clients."""

    n_clusters: int
    fixed: tuple[int, ...] = ()

    @property
    @abstractmethod
    def space(self) -> Space:
        """The clients, the sites and the exact costs between them."""

    @abstractmethod
    def with_clusters(self, n_clusters: int) -> Self:
        """The same problem with another K. It shares the data and the caches."""

    @abstractmethod
    def with_space(self, space: Space, n_clusters: int | None = None, fixed: Sequence[int] | None = None) -> Self:
        """A problem of the same class, with the same fields of its own, on other arrays."""

    @abstractmethod
    def restrict(
        self, clients: np.ndarray, sites: np.ndarray, weights: np.ndarray | None = None, n_clusters: int | None = None
    ) -> Self:
        """The problem on some clients and sites, in rising order. A subclass cuts its own arrays here."""

    @property
    def n_fixed(self) -> int:
        """How many of the centres, from the first, may not move."""
        return len(self.fixed)

    @property
    def limits(self) -> Any:
        """The `Limits` on its clusters, or None if every client goes to its nearest centre."""
        return None

    @property
    def sample_size(self) -> int:
        """How many clients are enough to search on, given what the metric costs."""
        least, per_centre = SAMPLE_SIZES[self.space.speed]
        least //= WIDE_SAMPLE if self._free and self.space.is_wide else 1
        return max(least, per_centre * self.n_clusters)

    def prepare(self) -> None:
        n_sites, k = len(self.space.candidates), self.n_clusters
        if not isinstance(k, numbers.Integral) or isinstance(k, bool) or not max(1, self.n_fixed) <= k <= n_sites:
            every_client = self.space.shared and n_sites == len(self.space.weights)
            what = f"{self.nouns[0]}s" if every_client else "sites that may be centres"
            raise InputError(
                f"The number of {self.nouns[1]}s is {k!r}, but it must be a whole number "
                f"from {max(1, self.n_fixed)} to {n_sites}, the number of {what}."
            )

    @abstractmethod
    def solution(self, centres: Any) -> Solution:
        """The solution with these centres."""

    @abstractmethod
    def as_centres(self, given: Any) -> np.ndarray:
        """Any number of sites, or of centres in the problem's own terms, as centres. The fixed ones come first."""

    def solution_at(self, sites: np.ndarray) -> Solution:
        """The solution whose centres stand on these sites."""
        return self.solution(self.as_centres(sites))

    @abstractmethod
    def centre_values(self, centres: np.ndarray) -> Any:
        """The centres as the metric takes them."""

    @abstractmethod
    def between(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The distances from some centres to others."""

    @abstractmethod
    def on_sites(self, solution: Solution) -> Solution:
        """The solution with each centre on its nearest site."""

    @abstractmethod
    def renumbered(self, centres: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        """The centres where each site has the number that this array gives it."""

    @abstractmethod
    def descended(self, objective: Objective[Solution] | None) -> Transform:
        """What drafts price and descend in a run with this objective."""

    def as_distances(self, costs: np.ndarray) -> np.ndarray:
        """The distances that the space's costs stand for."""
        return costs

    def assign(self, rows: Any, centre_values: Any) -> tuple[np.ndarray, np.ndarray]:
        """The label and the distance of each of any rows, under the metric as fitted to the problem's own."""
        if np.ndim(rows) == np.ndim(centre_values) == 2 and rows.shape[1] != centre_values.shape[1]:
            raise InputError(f"The rows have {rows.shape[1]} columns, but the centres have {centre_values.shape[1]}.")
        labels, costs = self.space.metric.nearest(rows, centre_values)
        return labels, self.as_distances(costs)

    @abstractmethod
    def distance(self, a: Solution, b: Solution) -> float:
        """The share of a's centres that b lacks. A free centre is lacked if it is the nearest to none of b's."""

    def explain(self, problem: Any, objective: Objective[Solution]) -> str | None:
        space, source = self.space, getattr(self, "data", None)
        name = f"{Path(source).name}, with " if isinstance(source, str | Path) else ""
        if space.metric.values in ("costs", "objects"):
            rows = "rows of a cost matrix" if space.is_matrix else "objects"
        else:
            rows = f"rows of {counted(space.clients.shape[1], 'column')}"
        clusters = "1 cluster," if self.n_clusters == 1 else f"{self.n_clusters:,} clusters, each"
        if self._free:
            centres = f"{clusters} around its mean"
        elif space.shared:
            centres = f"{clusters} around one of the rows (its medoid)"
        else:
            centres = f"{counted(self.n_clusters, 'centre')}, among {len(space.candidates):,} candidate sites"
        return f"Data: {name}N = {len(space.weights):,} {rows}. K = {centres}."

    def describe(self, solution: Solution) -> dict[str, Any]:
        solution.warn_of_duplicates()
        return {"labels": solution.labels.tolist(), "cost": solution.cost}

    def measures(self, solution: Solution) -> dict[str, float]:
        """The figures by which methods are compared. Free centres first move to their nearest rows for Q(C)."""
        found = {"sum of distances": solution.total(1)}
        if self.transform.power == 2:
            found["sum of squares"] = solution.cost
        if self.space.unreachable:
            found["unreached clients"] = len(solution.unreached)
        elif self.space.relates_sites:
            found["Q(C)"] = measures.qc(self.on_sites(solution))
        return found

    def clock(self) -> float:
        return decorators.clock()

    @property
    def _draft(self) -> type[Draft]:
        return self._drafts[self.space.is_streamed]

    @abstractmethod
    def _charge(self, transform: Transform) -> Charge:
        """The transform in the kernels' terms."""

    @abstractmethod
    def _state(self, centres: np.ndarray, transform: Transform, threads: int) -> State:
        """The caches of a solution, from nothing."""
