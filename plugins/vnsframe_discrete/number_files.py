"""The format of most benchmark libraries."""

import math
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from vnsframe import InputError, Problem


@attrs.frozen(eq=False, slots=False)
class NumberFile(Problem[np.ndarray]):
    """A further base for a problem whose instance is a run of numbers. By default, the first is its `size`."""

    data: Any = attrs.field(metadata={"path": True})
    """A file of numbers with white space between them, or the numbers themselves."""

    @cached_property
    def numbers(self) -> np.ndarray:
        is_file = isinstance(self.data, str | Path)
        where = self.data if is_file else "`data`"
        try:
            given = Path(self.data).read_text(encoding="utf-8-sig").split() if is_file else self.data
            numbers = np.array(given, float).ravel()
        except OSError as error:
            raise InputError(f"{where}: {error.strerror}.") from None
        except (ValueError, TypeError, OverflowError) as error:
            raise InputError(f"{where} must hold only numbers: {error}.") from None
        if not len(numbers) or np.isnan(numbers).any():
            raise InputError(f"{where} is empty, or has a missing value.")
        return numbers

    @cached_property
    def size(self) -> int:
        return self._count(self.numbers[0])

    def take(self, start: int, *shape: int) -> np.ndarray:
        """The numbers from this position on, counted from 0, as an array of this shape. With none, one number."""
        start, shape = self._count(start), tuple(map(self._count, shape))
        end = start + math.prod(shape)
        if end > len(self.numbers):
            raise InputError(
                f"The data of '{self.name}' ends after {len(self.numbers):,} numbers, but {end:,} are needed."
            )
        return self.numbers[start:end].reshape(shape)

    def _count(self, number: float) -> int:
        if not (number >= 0 and float(number).is_integer()):
            raise InputError(f"The data of '{self.name}' has {float(number):g} where a count is needed.")
        return int(number)
