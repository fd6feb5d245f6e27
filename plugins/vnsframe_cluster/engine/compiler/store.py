"""Where compiled code is kept between processes.

Numba's own cache has an index, which can point at other code after a failed write. Here each version has one file,
named after all that went into it, and written whole or not at all.
"""

import contextlib
import functools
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
from vnsframe_cluster.engine.compiler.fingerprint import digest, fingerprint, type_facts

T = TypeVar("T")

_COMPILER = digest(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))
"""Stands for the files of this folder, as they were when it was imported."""


class Store:
    """The compiled versions of one function, one for each tuple of argument types."""

    def __init__(self, function: Callable[..., Any], options: Any = None) -> None:
        self.function, self.options, self.file = function, options, Path(function.__code__.co_filename)
        self.prefix = f"{self.file.stem}.{function.__name__}.{sys.implementation.cache_tag}"
        self.lasting = self.file.is_file() and function.__qualname__.isidentifier()
        """Whether it stands at the top of a file. Others, such as a notebook's, have no name to be kept under."""

    def name(self, arguments: tuple[Any, ...]) -> str:
        config: Any = numba.config
        settings = cpu_target.target_context.codegen().magic_tuple(), config.BOUNDSCHECK, int(config.OPT)
        version = digest(repr(([type_facts(kind) for kind in arguments], settings)).encode())
        return f"{self.prefix}.{self.source}.{version}.nbc"

    def load(self, arguments: tuple[Any, ...], rebuild: Callable[..., T]) -> T | None:
        """What `rebuild` makes of the parts that were saved, or None. An image's folder can be read but not written."""
        if not self.lasting:
            return None
        name = self.name(arguments)
        for folder in filter(None, [self.folder, self.file.parent / "__pycache__"]):
            with contextlib.suppress(OSError, LookupError):  # It is absent, or a routine that it calls is.
                seal, _, content = (folder / name).read_bytes().partition(b"\n")
                if seal == _seal(name, content):
                    return rebuild(*pickle.loads(content))
        if self.folder:
            _announce("Compiling code that has not run here before, and keeping it. `vnsframe compile` does it all.")
        else:
            _announce("Compiling the search. To do so only once, set NUMBA_CACHE_DIR to a folder that can be written.")
        return None

    def save(self, arguments: tuple[Any, ...], *parts: Any) -> None:
        """Unless a constant has been given another value since the function's first use."""
        if not (self.lasting and self.folder and self.source == self._source_now()):
            return
        name, content = self.name(arguments), dumps(parts)
        try:
            write_atomically(self.folder / name, _seal(name, content) + b"\n" + content)
            for path in self.folder.glob(f"{self.prefix}.*.nbc"):
                if self.source not in path.name:
                    path.unlink(missing_ok=True)
        except OSError as error:
            _announce(f"The compiled code cannot be kept in {self.folder}: {error.strerror}.")

    @functools.cached_property
    def source(self) -> str:
        return self._source_now()

    def _source_now(self) -> str:
        return digest(repr((fingerprint(self.function), self.options, numba.__version__, _COMPILER)).encode())

    @functools.cached_property
    def folder(self) -> Path | None:
        """The first that can be written of NUMBA_CACHE_DIR, `__pycache__` and the user's cache."""
        try:
            return Path(FunctionCache(self.function).cache_path)
        except RuntimeError:
            return None


def _seal(name: str, content: bytes) -> bytes:
    """Damaged machine code would crash the process, so a file is checked before it is loaded."""
    return digest(name.encode() + content).encode()


@functools.cache
def _announce(message: str) -> None:
    logging.getLogger(__name__).warning(message)
