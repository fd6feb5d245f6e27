"""What a client's distance costs."""

import math

import attrs
import numpy as np
from attrs.validators import ge, in_


@attrs.frozen(cache_hash=True)
class Transform:
    """A function that never falls as the distance grows. Drafts price and descend its weighted sum over the clients."""

    power: int = attrs.field(default=1, validator=in_((1, 2)))
    cap: float = attrs.field(default=math.inf, converter=float, validator=ge(0))
    """A longer distance costs only as much as this one, as an outlier's does."""
    threshold: float = attrs.field(default=math.inf, converter=float, validator=ge(0))
    """If finite, a client costs 1 beyond this distance and 0 within it, as in covering."""

    @property
    def bounded(self) -> bool:
        """Whether even a client that no centre reaches has a finite cost."""
        return min(self.cap, self.threshold) < math.inf

    def __call__(self, distances: np.ndarray) -> np.ndarray:
        if self.threshold < math.inf:
            return (distances > self.threshold).astype(float)
        return np.minimum(distances, self.cap) ** self.power
