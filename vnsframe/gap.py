"""How far a solution can be from the best possible."""

from __future__ import annotations

import math
from decimal import ROUND_CEILING, Context
from typing import Any, NamedTuple

ROUNDING = 1e-9
"""A gap of no more than this share is the rounding of the sums, and no gap."""
FINEST_SHOWN = 1e-5
"""The least share that is put in words. A smaller one is at most this too."""


class Gap(NamedTuple):
    """The cost of a solution to a problem that minimises, and a proven bound below which no solution lies."""

    cost: float
    bound: float

    @property
    def share(self) -> float:
        """The most by which the cost exceeds the optimum, as a share of that. Infinite if the optimum may be 0."""
        if self.cost <= self.bound:
            return 0.0
        nearest_zero = max(self.bound, -self.cost)
        return (self.cost - self.bound) / nearest_zero if nearest_zero > 0 else math.inf

    @property
    def optimal(self) -> bool:
        return self.share <= ROUNDING

    @property
    def wording(self) -> str:
        """Its figure is rounded up, so that the words are as true as the bound."""
        if self.optimal:
            return "optimal"
        relative = self.share < math.inf
        figure = 100 * max(self.share, FINEST_SHOWN) if relative else self.cost - self.bound
        rounded = Context(prec=2, rounding=ROUND_CEILING).create_decimal(f"{figure:.12g}").normalize()
        return f"at most {rounded:,f}{'%' if relative else ''} above the best possible"

    @property
    def document(self) -> dict[str, Any]:
        return {"lower_bound": self.bound, "gap": self.share, "optimal": self.optimal}
