"""Neighbourhood change: which k follows which."""

import bisect
import itertools
from abc import abstractmethod
from typing import Any, Literal

import attrs
from attrs.validators import gt, in_, le

from vnsframe.interfaces import Change
from vnsframe.run import Outcome, Run


@attrs.frozen
class Sequential(Change):
    """Return to k = 1 after an improvement on the current solution; otherwise go on to k + 1."""

    at_last: Literal["wrap", "stay", "stop"] = attrs.field(default="wrap", validator=in_(("wrap", "stay", "stop")))
    """What follows a failure at the last size."""

    def next_k(self, outcome: Outcome, run: Run[Any]) -> int | None:
        if outcome >= Outcome.BETTER:
            return 1
        if run.k < run.sizes:
            return run.k + 1
        return {"wrap": 1, "stay": run.k, "stop": None}[self.at_last]

    @property
    def ends(self) -> bool:
        return self.at_last == "stop"


@attrs.frozen
class _Roaming(Change):
    """A rule with no last size: it is stuck once every size has failed since the last improvement."""

    when_stuck: Literal["continue", "stop"] = attrs.field(default="continue", validator=in_(("continue", "stop")))
    """What to do once every size has failed since the last improvement. `stop` makes the search a descent."""

    def next_k(self, outcome: Outcome, run: Run[Any]) -> int | None:
        improved = outcome >= Outcome.BETTER
        if self.ends:
            failed: set[int] = run.memory(_Roaming, set)
            if improved:
                failed.clear()
            else:
                failed.add(run.k)
            if len(failed) == run.sizes:
                return None
        return self.choose(improved, run)

    @abstractmethod
    def choose(self, improved: bool, run: Run[Any]) -> int:
        """The successor of `run.k`."""

    @property
    def ends(self) -> bool:
        return self.when_stuck == "stop"


@attrs.frozen
class Pipe(_Roaming):
    """Keep k while it improves the current solution; otherwise go on to the next, and from the last to 1."""

    def choose(self, improved: bool, run: Run[Any]) -> int:
        return run.k if improved else run.k % run.sizes + 1


@attrs.frozen
class Cyclic(_Roaming):
    """Go on to the next k whatever happened, and from the last to 1."""

    def choose(self, improved: bool, run: Run[Any]) -> int:
        return run.k % run.sizes + 1


@attrs.frozen
class Adaptive(_Roaming):
    """Draw k at random, with weights that follow each size's recent rate of success."""

    reaction: float = attrs.field(default=0.1, validator=[gt(0), le(1)])
    """The share of a weight that its latest try decides."""
    floor: float = attrs.field(default=0.02, validator=[gt(0), le(1)])
    """The least weight, so that no size is given up. Weights start at 1."""

    def choose(self, improved: bool, run: Run[Any]) -> int:
        weights = run.memory(self, lambda: [1.0] * run.sizes)
        weight = weights[run.k - 1]
        weights[run.k - 1] = max(weight + self.reaction * (improved - weight), self.floor)
        return roulette(weights, run) + 1


def roulette(weights: list[float], run: Run[Any]) -> int:
    """A position, drawn with odds in proportion to its weight."""
    totals = list(itertools.accumulate(weights))
    return bisect.bisect_left(totals, run.rng.random() * totals[-1])
