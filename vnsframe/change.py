"""Neighbourhood change: which k follows which."""

from typing import Any, Literal

import attrs

from vnsframe.interfaces import Change
from vnsframe.run import Outcome, Run


@attrs.frozen
class Sequential(Change):
    """Return to k = 1 after an improvement on the current solution; otherwise go on to k + 1."""

    at_last: Literal["wrap", "stay", "stop"] = "wrap"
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
