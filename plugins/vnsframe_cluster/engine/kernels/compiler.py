"""How kernels are compiled, and how the compiled code is kept between processes."""

import functools
import hashlib
import logging
import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache, NullCache
from numba.core.serialize import dumps

from vnsframe.output import write_atomically

F = TypeVar("F", bound=Callable[..., Any])

# Without Numba's runtime a kernel cannot allocate, but neither does it count references to every array it is passed.
_jit: Any = functools.partial(numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)


def kernel(function: F) -> F:
    """Compile a function that Python calls, and cache it on disk if any folder can be written."""
    compiled = _jit()(function)
    try:
        compiled._cache = _Cache(function)
    except RuntimeError:
        compiled._cache = _NoCache()
    return cast(F, compiled)


def routine(function: F) -> F:
    """Compile a function that only kernels call."""
    return cast(F, _jit(no_cpython_wrapper=True)(function))


def inline(function: F) -> F:
    """A routine so short that a call would cost more than its body."""
    return cast(F, _jit(no_cpython_wrapper=True, forceinline=True)(function))


def reordering(function: F) -> F:
    """A routine whose sums may be reordered, which lets its loops use vector registers."""
    return cast(F, _jit(no_cpython_wrapper=True, fastmath={"reassoc", "contract"})(function))


class _Cache(FunctionCache):
    """Numba's cache without its index, which can point at other code after a failed write."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        file = Path(function.__code__.co_filename)
        self._cache_file: Any = _Entries(Path(self.cache_path), f"{file.stem}.{function.__name__}", file.parent)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            loaded = super().load_overload(sig, target_context)
        except Exception:  # An absent file, or a damaged pickle, which can raise anything.
            loaded = None
        if loaded is None:
            _announce("Compiling search kernels. This happens once; later runs start at once.")
        return loaded

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError as error:
            _announce(f"The compiled kernels cannot be kept in {self.cache_path}: {error.strerror}.")


class _Entries(NamedTuple):
    """One file for each compiled version, named after all that went into it, and written whole or not at all."""

    folder: Path
    name: str
    sources: Path

    def load(self, key: Any) -> Any:
        return pickle.loads(self._path(key).read_bytes())

    def save(self, key: Any, data: Any) -> None:
        write_atomically(self._path(key), dumps(data))
        for path in self.folder.glob(f"{self.name}.{sys.implementation.cache_tag}.*.nbc"):
            if _sources_digest(self.sources) not in path.name:
                path.unlink(missing_ok=True)

    def _path(self, key: Any) -> Path:
        """The key holds the signature, the processor's features and the function's own code."""
        digests = _sources_digest(self.sources), _digest(repr(key).encode())
        return self.folder / ".".join([self.name, sys.implementation.cache_tag, *digests, "nbc"])


class _NoCache(NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _announce("Compiling search kernels. To do so only once, set NUMBA_CACHE_DIR to a folder that can be written.")


@functools.cache
def _sources_digest(folder: Path) -> str:
    """Stands for this file and every one in a kernel's folder, since a kernel holds the code of those that it calls."""
    sources = map(Path.read_bytes, [Path(__file__), *sorted(filter(Path.is_file, folder.glob("*.py")))])
    return _digest(b"".join([numba.__version__.encode(), *sources]))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


@functools.cache
def _announce(message: str) -> None:
    logging.getLogger(__name__).warning(message)


_compiling = event.TimingListener()
event.register("numba:compiler_lock", _compiling)


def clock() -> float:
    """Seconds, less those spent compiling or loading kernels."""
    return time.perf_counter() - getattr(_compiling, "duration", 0.0)
