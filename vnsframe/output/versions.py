"""The versions of the stored formats. Each rises on its own, and every older one is still read."""

from typing import Any, NamedTuple

from vnsframe.errors import InputError


class Format(NamedTuple):
    name: str
    version: int
    """The one that is written."""

    def check(self, found: Any, where: object) -> None:
        """Refuse a version that this release does not know."""
        if found not in range(1, self.version + 1):
            known = "format 1" if self.version == 1 else f"formats 1 to {self.version}"
            raise InputError(f"{where} has {self.name} format {found}, but this version of vnsframe reads {known}.")


RECIPE = Format("recipe", 2)
RESULT = Format("result", 1)
EXPERIMENT = Format("experiment", 1)
JOURNAL = Format("journal", 1)
COMPARISON = Format("comparison", 1)
CHECKPOINT = Format("checkpoint", 1)
TUNING = Format("tuning", 1)
