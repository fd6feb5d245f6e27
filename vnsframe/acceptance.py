"""Acceptance rules."""

from typing import Any

import attrs

from vnsframe.interfaces import Acceptance
from vnsframe.run import Run, Scored


@attrs.frozen
class Better(Acceptance[Any]):
    """Accept only an improvement on the current solution."""

    def accept(self, candidate: Scored[Any], current: Scored[Any], run: Run[Any]) -> bool:
        return candidate < current


@attrs.frozen
class BetterOrEqual(Acceptance[Any]):
    """Accept whatever is no worse than the current solution, so that the search can cross a plateau."""

    def accept(self, candidate: Scored[Any], current: Scored[Any], run: Run[Any]) -> bool:
        return not current < candidate
