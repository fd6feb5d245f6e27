"""The compiled descents and ventures, driven in short spells so that deadlines and Ctrl-C hold."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from vnsframe import Run
from vnsframe_location.networks.kernels import ventures
from vnsframe_location.networks.kernels.ventures import COUNTS, END, MOST_MOVES, Rules, Search
from vnsframe_location.networks.road_sitings import WORK, RoadSiting

LEAST_GAIN = 1e-11
"""As a share of the cost. A smaller gain may be rounding."""


class Pace(NamedTuple):
    candidates: int
    slack: float
    hope: float = 0.0


class Walk:
    """One search from a siting. It is made and used on one thread."""

    def __init__(self, start: RoadSiting, pace: Pace, run: Run[Any], rng: np.random.Generator) -> None:
        self._draft, self._run, self._rng, area = start.edit(run), run, rng, start.area
        charges, cost = area.charges, self._draft.standing[1] + area.charges[start.centres].sum()
        rules = Rules(
            charges=charges,
            handiest=area.handiest,
            uneven=bool(charges.min() < charges.max()),
            any_number=run.problem.n_sites is None,
            least_gain=float(LEAST_GAIN * cost),
            candidates=pace.candidates,
            slack=float(pace.slack),
            hope=float(pace.hope),
        )
        counts = np.zeros(1, COUNTS)
        counts["random"], counts["before"] = rng.integers(2**63), np.inf
        self._search = Search(
            layout=area.layout,
            service=self._draft.own(),
            scratch=area.routes.scratch,
            rules=rules,
            counts=counts,
            queue=np.empty(len(charges), np.int64),
            stirred=np.zeros(len(charges)),
            finalists=np.empty(2 * pace.candidates + 1, np.int64),
            journal=np.empty(MOST_MOVES, np.int64),
        )

    def descend(self) -> RoadSiting:
        search, centres = self._search, self._rng.permutation(self._draft.centres)
        search.queue[: len(centres)], search.stirred[centres], search.counts["tail"] = centres, np.inf, len(centres)
        while not self._run.expired and not ventures.descend(search._replace(service=self._draft.own()), WORK):
            pass
        return self._draft.freeze()

    def venture(self, draws: np.ndarray, local: float) -> list[np.ndarray]:
        """Returns the moves of each that has gained."""
        search = self._with_journal(len(draws))
        while not self._run.expired and not ventures.venture(search, draws, float(local), WORK):
            pass
        journal = search.journal[: search.counts["kept"][0]]
        return [np.sort(moves)[-2::-1].copy() for moves in np.split(journal, np.flatnonzero(journal == END) + 1)[:-1]]

    def repeat(self, gainful: list[np.ndarray]) -> RoadSiting:
        """Make again those ventures that still can be, and still gain."""
        search = self._with_journal(len(gainful))
        for moves in gainful:
            ventures.replay(search, moves)
        return self._draft.freeze()

    def _with_journal(self, n_ventures: int) -> Search:
        return self._search._replace(journal=np.empty(MOST_MOVES * (n_ventures + 1), np.int64))
