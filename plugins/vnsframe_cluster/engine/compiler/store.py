"""Where compiled code is kept between processes.

Numba's own cache has an index, which can point at other code after a failed write. Here each version has one file,
named after all that went into it, and written whole or not at all.
"""

import contextlib
import functools
import logging
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.registry import cpu_target
from numba.core.serialize import dumps
from numba.misc.appdirs import user_cache_dir

from vnsframe.output import write_atomically
from vnsframe_cluster.engine.compiler.fingerprint import digest, fingerprint, type_facts

T = TypeVar("T")

_CONFIG: Any = numba.config
_COMPILER = digest(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))
"""Stands for the files of this folder, as they were when it was imported."""


def is_lasting(function: Callable[..., Any]) -> bool:
    """Whether it stands at the top of a file. Others, such as a notebook's, have no name to be kept under."""
    return Path(function.__code__.co_filename).is_file() and function.__qualname__.isidentifier()


class Store:
    """The compiled versions of one function, one for each tuple of argument types."""

    def __init__(self, function: Callable[..., Any], options: Any = None) -> None:
        self.function, self.options, self.file = function, options, Path(function.__code__.co_filename)
        self.prefix = f"{self.file.stem}.{function.__name__}.{sys.implementation.cache_tag}"
        self.lasting = is_lasting(function)

    def name(self, arguments: tuple[Any, ...]) -> str:
        settings = cpu_target.target_context.codegen().magic_tuple(), _CONFIG.BOUNDSCHECK, int(_CONFIG.OPT)
        version = digest(repr(([type_facts(kind) for kind in arguments], settings)).encode())
        return f"{self.prefix}.{self.source}.{version}.nbc"

    def load(self, arguments: tuple[Any, ...], rebuild: Callable[..., T]) -> T | None:
        """What `rebuild` makes of the parts that were saved, or None."""
        if not self.lasting:
            return None
        name = self.name(arguments)
        for folder in self._folders():
            with contextlib.suppress(OSError, LookupError):  # It is absent, or a routine that it calls is.
                seal, _, content = (folder / name).read_bytes().partition(b"\n")
                if seal == _seal(name, content):
                    return rebuild(*pickle.loads(content))
        _announce("Compiling code that has not run here before. `vnsframe compile` does it all, once.")
        return None

    def save(self, arguments: tuple[Any, ...], *parts: Any) -> None:
        """In the first folder that takes it, unless a constant has changed since the function's first use."""
        if not self.lasting or self.source != self._source_now():
            return
        name, content = self.name(arguments), dumps(parts)
        for folder in self._folders():
            with contextlib.suppress(OSError):
                write_atomically(folder / name, _seal(name, content) + b"\n" + content)
                for path in folder.glob(f"{self.prefix}.*.nbc"):
                    if self.source not in path.name:
                        path.unlink(missing_ok=True)
                return
        _announce("The compiled code cannot be kept. Set NUMBA_CACHE_DIR to a folder that can be written.")

    @functools.cached_property
    def source(self) -> str:
        return self._source_now()

    def _source_now(self) -> str:
        return digest(repr((fingerprint(self.function), self.options, numba.__version__, _COMPILER)).encode())

    def _folders(self) -> list[Path]:
        """NUMBA_CACHE_DIR if it is set, `__pycache__`, and the user's cache."""
        own = f"{self.file.parent.name}_{digest(os.fsencode(self.file.parent.absolute()))}"
        folders = [self.file.parent / "__pycache__", Path(user_cache_dir("numba", appauthor=False), own)]
        return [Path(_CONFIG.CACHE_DIR, own), *folders] if _CONFIG.CACHE_DIR else folders


def _seal(name: str, content: bytes) -> bytes:
    """Damaged machine code would crash the process, so a file is checked before it is loaded."""
    return digest(name.encode() + content).encode()


@functools.cache
def _announce(message: str) -> None:
    logging.getLogger(__name__).warning(message)
