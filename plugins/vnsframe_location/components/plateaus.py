"""When a location search stops."""

import math

import attrs
from attrs.validators import ge

from vnsframe import Run, Stagnation
from vnsframe_location.location_problems import Location
from vnsframe_location.places import Siting

LEAST_PATIENCE = 0.25
"""However large the problem, it waits this share of its limit."""


@attrs.frozen
class Plateau(Stagnation):
    """As `stagnation`, but on large data, where iterations are dear, it waits for fewer and asks for a larger gain."""

    problem_type = Location

    large: int = attrs.field(default=15_000, validator=ge(1))
    """With more clients or candidates than this, both change by the square root of the ratio."""

    def progress(self, run: Run[Siting]) -> float:
        size = max(len(run.problem.clients), len(run.problem.candidates), self.large)
        patience = max(math.sqrt(self.large / size), LEAST_PATIENCE)
        return 1.0 if run.proved else run.stalled(self.gain / patience) / (self.limit * patience)
