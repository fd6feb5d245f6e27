"""Where compiled code is kept between processes.

Numba's own cache has an index, which can point at other code after a failed write. Here each version has one file,
named after all that went into it, and written whole or not at all.
"""

import functools
import hashlib
import logging
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target
from numba.core.serialize import dumps

from vnsframe.output import write_atomically

T = TypeVar("T")


class Store:
    """The compiled versions of one function, one for each tuple of argument types."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.file = function, Path(function.__code__.co_filename)
        self.prefix = f"{self.file.stem}.{function.__name__}.{sys.implementation.cache_tag}"
        # A notebook's cells and a closure's variables can change while no file does.
        self.lasting = self.file.is_file() and function.__qualname__ == function.__name__

    def name(self, arguments: tuple[Any, ...]) -> str:
        settings = cpu_target.target_context.codegen().magic_tuple(), numba.config.BOUNDSCHECK, int(numba.config.OPT)
        return f"{self.prefix}.{_sources_digest(self.file.parent)}.{digest(repr((arguments, settings)).encode())}.nbc"

    def load(self, arguments: tuple[Any, ...], rebuild: Callable[..., T]) -> T | None:
        """What `rebuild` makes of the parts that were saved, or None. An image's folder can be read but not written."""
        if not self.lasting:
            return None
        for folder in filter(None, [self.folder, self.file.parent / "__pycache__"]):
            try:
                return rebuild(*pickle.loads((folder / self.name(arguments)).read_bytes()))
            except Exception:  # An absent file, or a damaged pickle, which can raise anything.
                continue
        if self.folder:
            _announce("Compiling code that has not run here before, and keeping it. `vnsframe compile` does it all.")
        else:
            _announce("Compiling the search. To do so only once, set NUMBA_CACHE_DIR to a folder that can be written.")
        return None

    def save(self, arguments: tuple[Any, ...], *parts: Any) -> None:
        if not (self.lasting and self.folder):
            return
        try:
            write_atomically(self.folder / self.name(arguments), dumps(parts))
            for path in self.folder.glob(f"{self.prefix}.*.nbc"):
                if _sources_digest(self.file.parent) not in path.name:
                    path.unlink(missing_ok=True)
        except OSError as error:
            _announce(f"The compiled code cannot be kept in {self.folder}: {error.strerror}.")

    @functools.cached_property
    def folder(self) -> Path | None:
        """The first that can be written of NUMBA_CACHE_DIR, `__pycache__` and the user's cache."""
        try:
            return Path(FunctionCache(self.function).cache_path)
        except RuntimeError:
            return None


@functools.cache
def _sources_digest(folder: Path) -> str:
    """Stands for the compiler and every file in a kernel's folder, since a kernel holds the code of what it calls."""
    files = [file for place in (Path(__file__).parent, folder) for file in sorted(place.glob("*.py")) if file.is_file()]
    return digest(b"".join([numba.__version__.encode(), *map(Path.read_bytes, files)]))


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


@functools.cache
def _announce(message: str) -> None:
    logging.getLogger(__name__).warning(message)
