"""The adaptive penalty, under which a search passes through infeasible solutions."""

import math

import attrs

WIDEST = 1e9
"""How many times larger or smaller than at first the weight may become."""


@attrs.frozen
class Penalty:
    """What a unit of violation costs. It rises while the search is infeasible and falls while it is feasible."""

    state: list[float]
    """The first weight and the present multiple of it, or nothing yet. A plain list, so that checkpoints save it."""

    @property
    def weight(self) -> float:
        return math.prod(self.state)

    def fit(self, cost: float, violation: float) -> None:
        """Begin at the first rate of exchange that is seen between cost and violation."""
        if not self.state and 0 < violation < math.inf:
            self.state[:] = (cost if 0 < cost < math.inf else 1.0) / violation, 1.0

    def adapt(self, violation: float, rate: float) -> None:
        """Take note of the current solution's violation."""
        if self.state:
            self.state[1] = min(self.state[1] * rate, WIDEST) if violation else max(self.state[1] / rate, 1 / WIDEST)
