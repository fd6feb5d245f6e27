"""Noticing which files a run reads, since a plugin may read one that its recipe does not name."""

import contextlib
import functools
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from vnsframe.experiments.plan.fingerprints import file_fingerprint
from vnsframe.registry.registry import bundled_packages

SYSTEM_FOLDERS = ("/proc", "/sys", "/dev", "/etc", "/usr/lib", "/usr/share")
CHANGED = "changed during the run"

_watches: list["Watch"] = []


class Watch:
    """The files that Python opened while a block lasted. Those that compiled libraries open themselves are not seen."""

    def __init__(self) -> None:
        self.read: dict[str, tuple[int, int] | None] = {}
        """The stamp that each had when it was first opened."""
        self.written: set[str] = set()

    def inputs(self, ignored: Iterable[str]) -> dict[str, str]:
        """The fingerprint of each of the user's files that was only read, but for these files and folders."""
        ignored = [*ignored, *_library_folders()]
        found = {}
        for name, stamp in self.read.items():
            path = Path(name).absolute()
            is_ignored = _is_library_file(path) or any(map(path.is_relative_to, ignored))
            if stamp and not is_ignored and name not in self.written and (now := _fingerprint(path, _stamp(name))):
                found[name] = now if _stamp(name) == stamp else CHANGED
        return found


@contextlib.contextmanager
def watching(wanted: bool) -> Iterator[Watch]:
    """Python cannot take an audit hook back, so none is added until it is wanted."""
    if wanted:
        _add_hook()
    watch = Watch()
    _watches[:] = [watch] if wanted else []
    try:
        yield watch
    finally:
        _watches.clear()


@functools.cache
def _add_hook() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and not isinstance(arguments[0], int):
        for watch in _watches:
            name = os.fsdecode(arguments[0])
            if name.endswith(".pyc"):  # An import opens this in the place of the source.
                with contextlib.suppress(ValueError):
                    name = importlib.util.source_from_cache(name)
            elif arguments[2] & (os.O_WRONLY | os.O_RDWR):
                watch.written.add(name)
            watch.read.setdefault(name, _stamp(name))


def _stamp(name: str) -> tuple[int, int] | None:
    try:
        status = Path(name).stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


@functools.cache
def _fingerprint(path: Path, stamp: tuple[int, int] | None) -> str | None:
    """A large file is hashed once, for as long as it keeps its stamp."""
    return file_fingerprint(str(path))


def _is_library_file(path: Path) -> bool:
    return any(part == "__pycache__" or part.endswith(("-packages", ".dist-info")) for part in path.parts)


@functools.cache
def _library_folders() -> list[str]:
    specs = filter(None, map(importlib.util.find_spec, bundled_packages()))
    bundled = [folder for spec in specs for folder in spec.submodule_search_locations or ()]
    return [*SYSTEM_FOLDERS, sysconfig.get_path("stdlib"), *bundled]
