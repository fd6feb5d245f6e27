"""When a location search ends."""

from typing import Any

import attrs
from attrs.validators import ge

from vnsframe import Run, Stop
from vnsframe_location.location_problems import Location


@attrs.frozen
class Stalled(Stop):
    """Stop when the latest iterations have gained little, or the optimum is known. It does not read the clock."""

    problem_type = Location

    window: int = attrs.field(default=40, validator=ge(1))
    """How many iterations are looked back on."""
    gain: float = attrs.field(default=0.0, validator=ge(0))
    """What counts as little, as a share of the objective."""

    def progress(self, run: Run[Any]) -> float:
        return 1.0 if run.proved else run.stalled(self.gain) / self.window
