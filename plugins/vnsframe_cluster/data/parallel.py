"""Work on several columns, or blocks of rows, at once. Arrow and NumPy release the interpreter's lock."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import pyarrow as pa

from vnsframe import in_threads

Part = TypeVar("Part")
Outcome = TypeVar("Outcome")
_FEWEST_ROWS = 20_000


def shared_out(work: Callable[[Part], Outcome], parts: Iterable[Part], rows: int) -> list[Outcome]:
    """`map`, on as many threads as Arrow may use if the table has enough `rows` to repay them."""
    return in_threads(work, parts, pa.cpu_count() if rows >= _FEWEST_ROWS else 1)
