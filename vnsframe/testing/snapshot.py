"""Recording the state of any object, to see afterwards whether it was changed."""

import inspect
import numbers
import types
import zlib
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from vnsframe.interfaces import Component
from vnsframe.run import Run

_ATOMS = (numbers.Number, str, bytes, np.generic, type(None))
_OPAQUE = (Component, Run, type, types.ModuleType, types.FunctionType)


class Snapshot:
    """The contents of an object, by path. Caches may appear in it later; what was there must stay as it was."""

    def __init__(self, subject: Any, name: str, shared: Iterable[Any] = ()) -> None:
        """Nothing is recorded inside components, or inside the `shared` objects that the subject refers to."""
        self._subject, self._name = subject, name
        self._shared = {id(item) for item in shared} - {id(subject)}
        self.contents = self._read()

    def changed(self) -> str | None:
        """The path of the first part that is no longer as it was."""
        now = self._read()
        return next((path for path, content in self.contents.items() if now.get(path) != content), None)

    def _read(self) -> dict[str, Any]:
        contents: dict[str, Any] = {}
        pending, seen = deque([(self._name, self._subject)]), set(self._shared)
        while pending:
            path, value = pending.popleft()
            if isinstance(value, _ATOMS):
                contents[path] = repr(value)
            elif id(value) not in seen and (value is self._subject or not isinstance(value, _OPAQUE)):
                seen.add(id(value))
                contents[path], inside = _open(value)
                pending.extend((path + step, item) for step, item in inside)
        return contents


def _open(value: Any) -> tuple[Any, Iterable[tuple[str, Any]]]:
    """A digest of the object itself, and what it holds."""
    if isinstance(value, np.ndarray):
        return (value.shape, value.dtype, zlib.crc32(value.tobytes())), ()
    if isinstance(value, Mapping):
        return len(value), [(f"[{key!r}]", item) for key, item in value.items()]
    if isinstance(value, set | frozenset):
        return frozenset(value), ()
    if isinstance(value, bytearray):
        return bytes(value), ()
    if isinstance(value, list | tuple | deque):
        if all(type(item) in (int, float, bool, str) for item in value):
            return repr(value), ()
        steps = [f".{name}" for name in getattr(value, "_fields", ())] or [f"[{n}]" for n in range(len(value))]
        return len(value), zip(steps, value, strict=True)
    # A private attribute that is None or a dictionary is how a cache is written by hand.
    held = attributes(value).items()
    return None, [(f".{n}", item) for n, item in held if not (n[0] == "_" and isinstance(item, dict | None))]


def attributes(value: Any) -> dict[str, Any]:
    """What an object holds in its slots and its dictionary, without computing any cached property."""
    found = dict(getattr(value, "__dict__", {}))
    for cls in type(value).__mro__:
        for name, slot in vars(cls).items():
            if inspect.ismemberdescriptor(slot) and not name.startswith("__"):
                try:
                    found[name] = slot.__get__(value)
                except AttributeError:
                    continue
    return found
