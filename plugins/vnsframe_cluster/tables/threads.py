"""Work on several columns, or blocks of rows, at once. Arrow and NumPy release the interpreter's lock."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

Part = TypeVar("Part")
Outcome = TypeVar("Outcome")
_FEWEST_ROWS = 20_000


def in_threads(work: Callable[[Part], Outcome], parts: Iterable[Part], rows: int) -> list[Outcome]:
    """`map`, on as many threads as Arrow may use if the table has enough `rows` to repay them."""
    if rows < _FEWEST_ROWS:
        return list(map(work, parts))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, parts))
