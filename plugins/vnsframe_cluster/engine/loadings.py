"""Driving the kernels that move whole clients."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vnsframe_cluster.engine.kernels import shifts, trials

FIRST_RATE = 0.3
"""The penalty for a mean demand too much, as a share of a client's mean cost. Less mends more cheaply, and slower."""
MOST_ROUNDS = 120
"""How many times the penalties rise before the limits count as beyond mending..."""
MOST_WORK = 15_000
"""...or how many times each client may be looked at. Past a deadline, a tenth of that may save a descent's gains."""
CREEP = 1.1
"""How fast the least penalty rises in a patient mending. Faster ends sooner, and heeds the costs less."""
WORK_IN_A_CALL = 2**20
"""How many clients trials look at before deadlines and Ctrl-C are heard."""
COOLING_STEPS = 16
"""In about so many steps the temperature falls. Each is a call."""
SLACK = 2e-11
"""What rounding may add to a load, as a share of it."""
NO_SITES = trials.Sites(
    *np.empty((2, 0, 0), np.float32),  # type: ignore[call-arg]
    np.empty((0, 0), np.int32),
    np.empty(0),
    np.empty(0, np.float32),
    np.empty(0, np.int64),
    np.empty(0, np.float32),
)


class Loader:
    """Some clients in their clusters, beside a `base` load of others that stay."""

    def __init__(
        self,
        near: np.ndarray,
        costs: np.ndarray,
        labels: np.ndarray,
        own: np.ndarray,
        demand: np.ndarray,
        *,
        window: tuple[np.ndarray, np.ndarray],
        base: np.ndarray,
        prices: np.ndarray,
        spare: int,
        scale: float,
        centres: np.ndarray | None = None,
    ) -> None:
        """`scale` is a client's usual cost. All that moves change is laid out in one buffer."""
        k, low, high = len(base), window[0] * (1 - SLACK), window[1] * (1 + SLACK)
        whole = [near, labels, labels, np.zeros(k), np.zeros(k) if centres is None else centres]
        real = [costs, own, base, high, np.zeros(k)]
        words = sum(array.size for array in real)
        self._live = np.empty(words + (sum(array.size for array in whole) + 1) // 2, np.int64)
        costs, own, load, high, fine = _laid_out(real, self._live[:words].view(np.float64))
        near, labels, after, first, centres = _laid_out(whole, self._live[words:].view(np.int32))
        self._rate = FIRST_RATE * scale / (float(demand.mean()) or 1.0)
        rates = np.where(np.arange(k) == spare, FIRST_RATE * scale, self._rate)
        changing = near, costs, labels, own, after, first, load, high, fine, centres
        self.state = shifts.Loading(
            *changing, demand, low, prices, rates, np.zeros(k + 1, np.int64), np.zeros(1, np.int64), spare, 1e-9 * scale
        )
        shifts.enrol(self.state)

    def mend(self, expired: Callable[[], bool], patient: bool = False) -> bool:
        """Whether the limits are now kept.

        If `patient`, all penalties slowly follow the highest, lest a small excess become a large one next door.
        """
        state = self.state
        for turn in range(MOST_ROUNDS * (4 if patient else 1)):
            if shifts.mend(state):
                return True
            if state.work[0] > MOST_WORK * (len(state.label) + 100) / (10 if expired() else 1):
                break
            if patient:
                np.maximum(state.rate, min(state.rate.max() / 3, self._rate * CREEP**turn), out=state.rate)
        return False

    def anneal(
        self,
        sites: trials.Sites,
        count: int,
        work: float,
        heat: float,
        rng: np.random.Generator,
        expired: Callable[[], bool],
    ) -> None:
        """From a state that keeps the limits to the best that so many trials find, or fewer if the work runs out."""
        copies, values = trials.Copies(self._live, self._live.copy(), self._live.copy()), np.full(2, np.inf)
        done, spent = 0, self.state.work
        while (progress := max(done / count, spent[0] / work)) < 1 and not expired():
            draws = rng.random((1 + count // COOLING_STEPS, trials.DRAWS))
            until = int(spent[0] + 1 + min(work / COOLING_STEPS, WORK_IN_A_CALL))
            done += trials.anneal(self.state, sites, copies, draws, heat * (1 - progress), until, values, self._rate)
        self._live[:] = copies.best


def _laid_out(arrays: list[Any], buffer: np.ndarray) -> list[np.ndarray]:
    """Copies of the arrays, one after another in the buffer."""
    ends = np.cumsum([array.size for array in arrays]).tolist()
    views = [buffer[end - array.size : end].reshape(array.shape) for array, end in zip(arrays, ends, strict=True)]
    for view, array in zip(views, arrays, strict=True):
        view[...] = array
    return views
