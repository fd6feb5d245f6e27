"""The one pool of threads. It lasts as long as the process, so that even a short piece of work can be shared."""

import contextlib
import functools
import numbers
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from vnsframe.errors import InputError

T = TypeVar("T")

MOST_THREADS = 1024
"""The pool starts a thread only when all that it has are busy."""


@functools.cache
def usable_cores() -> int:
    """The cores that this process may use, by its affinity and its container's quota."""
    import joblib

    return joblib.cpu_count()


def thread_count(n_jobs: Any) -> int:
    """The threads that `n_jobs` stands for: so many, or all cores for -1, all but one for -2, and so on."""
    if not isinstance(n_jobs, numbers.Integral) or n_jobs == 0:
        raise InputError(f"n_jobs is {n_jobs!r:.40}, but it must be a number of threads, or -1 for all cores.")
    count = int(n_jobs)
    return count if count > 0 else max(1, usable_cores() + 1 + count)


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MOST_THREADS, "vnsframe")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # A fork leaves the threads behind.


def _submit(work: Callable[[], None]) -> Future[None]:
    pool = _pool()
    try:
        return pool.submit(work)
    except KeyboardInterrupt:  # The pool may have started a thread and not recorded it, which would block the exit.
        _pool.cache_clear()
        pool.shutdown(wait=False)
        raise


def in_threads(
    function: Callable[[Any], T], items: Iterable[Any], threads: int, abort: Callable[[], None] = lambda: None
) -> list[T]:
    """The function's results in order. The caller is one of the threads, so calls may nest.

    After an error or Ctrl-C no further item is begun, and `abort` is called to hurry those that are under way.
    They are waited for, unless a second Ctrl-C comes.
    """
    waiting = deque(enumerate(items))
    results: list[Any] = [None] * len(waiting)

    def work() -> None:
        while True:
            try:
                position, item = waiting.popleft()
            except IndexError:
                return
            results[position] = function(item)

    @contextlib.contextmanager
    def aborting() -> Iterator[None]:
        try:
            yield
        except BaseException:
            waiting.clear()
            abort()
            raise

    helpers: list[Future[None]] = []
    try:
        with aborting():
            helpers.extend(_submit(aborting()(work)) for _ in range(min(threads, len(waiting)) - 1))
            work()
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
    except BaseException:
        wait([helper for helper in helpers if not helper.cancel()])
        raise
    return results
