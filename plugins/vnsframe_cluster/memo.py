"""A cache that the copies of a frozen object share."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """It keeps one result under each name, for as long as it is asked for with the very same inputs."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Sequence[Any], Any]] = {}

    def get(self, name: str, inputs: Sequence[Any], create: Callable[[], T]) -> T:
        kept = self._kept.get(name)
        if kept is None or not all(new is old for new, old in zip(inputs, kept[0], strict=True)):
            kept = self._kept[name] = inputs, create()
        return kept[1]

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, ()
