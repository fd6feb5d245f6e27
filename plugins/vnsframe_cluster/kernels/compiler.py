"""How kernels are compiled, and how the compiled code is kept between processes."""

import functools
import hashlib
import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache, NullCache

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
    """Numba's cache, made to notice a change in a callee's file and to survive a damaged entry."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), _sources_digest()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            loaded = super().load_overload(sig, target_context)
        except Exception:  # A damaged pickle can raise anything.
            self.flush()
            loaded = None
        if loaded is None:
            _announce("Compiling search kernels. This happens once; later runs start at once.")
        return loaded


class _NoCache(NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _announce("Compiling search kernels. To do so only once, set NUMBA_CACHE_DIR to a folder that can be written.")


@functools.cache
def _sources_digest() -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))).hexdigest()


@functools.cache
def _announce(message: str) -> None:
    logging.getLogger(__name__).warning(message)


_compiling = event.TimingListener()
event.register("numba:compiler_lock", _compiling)


def clock() -> float:
    """Seconds, less those spent compiling or loading kernels."""
    return time.perf_counter() - getattr(_compiling, "duration", 0.0)
