"""What a run's start and opening tell the stopping rule `converged`."""

from typing import Any, Self

import attrs

from vnsframe import Run


@attrs.define
class Headway:
    """On large data most of the search is done before the first shake, and more shakes would gain too little."""

    converged: bool = False
    """Whether the start or an opening has done all the searching that is worth its time."""
    sampling: bool = False
    """Whether a sample is being searched."""
    sampled_at: int = 0
    """The iteration in which the search of a sample ended."""
    far_rows: bool = True
    """Whether some rows may lie so far from every centre that they hide a group."""

    @classmethod
    def of(cls, run: Run[Any]) -> Self:
        return run.memory(cls, cls)
