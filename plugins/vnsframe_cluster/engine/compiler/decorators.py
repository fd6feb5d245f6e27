"""The decorators that compile a function, and a clock that leaves out the time that they take."""

import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from vnsframe_cluster.engine.compiler.linking import OPTIONS, Inlined, KernelCache, Routine
from vnsframe_cluster.engine.compiler.store import is_lasting

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile a function that Python calls."""
    compiled: Any = numba.jit(nogil=True, **OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return cast(F, compiled)


def routine(function: F) -> F:
    """Compile a function that only kernels call."""
    return cast(F, (Routine if is_lasting(function) else Inlined)(function).for_kernels())


def inline(function: F) -> F:
    """A routine so short that a call would cost more than its body."""
    return cast(F, Inlined(function, forceinline=True).for_kernels())


def reordering(function: F) -> F:
    """A routine whose sums may be reordered, which lets its loops use vector registers."""
    return cast(F, Inlined(function, fastmath={"reassoc", "contract"}).for_kernels())


_compiling = event.TimingListener()
event.register("numba:compiler_lock", _compiling)


def clock() -> float:
    """Seconds, less those spent compiling or loading kernels."""
    return time.perf_counter() - getattr(_compiling, "duration", 0.0)
