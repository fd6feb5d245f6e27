"""Work in blocks that the data alone fixes, so that the number of threads never changes a result."""

from collections.abc import Callable
from typing import TypeVar

from vnsframe import in_threads

T = TypeVar("T")

LEAST_BLOCK = 2**25
"""In steps of a kernel, each one coordinate of a distance. A smaller block would not repay waking a thread."""
LARGEST_BLOCK = 2**30
"""A larger one would keep Ctrl-C waiting."""
USUAL_BLOCKS = 16
"""More keep more threads busy to the end, and cost more calls."""
READING = 24
"""How many steps it takes to fetch a value from memory and do a little with it."""


def in_blocks(function: Callable[[int, int], T], count: int, work: float, threads: int, most: int = 2**31) -> list[T]:
    """The function's results for the start and stop of each block of so many items, each of so much work."""
    total = count * work
    blocks = int(max(1, min(count, most, max(min(total / LEAST_BLOCK, USUAL_BLOCKS), total / LARGEST_BLOCK))))
    if blocks == 1:
        return [function(0, count)]
    blocks -= blocks % 2
    return in_threads(lambda i: function(i * count // blocks, (i + 1) * count // blocks), range(blocks), threads)
