"""Work on the blocks of a large array side by side. NumPy and SciPy release Python's lock for it.

Callers cut the blocks without regard to the number of threads, and results come back in order,
so no answer depends on the machine.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np

Item = TypeVar("Item")
T = TypeVar("T")

# Each thread holds a block, and past a few they only wait for memory.
MOST_THREADS = 6

# The limit is the whole process's. Were two callers to set it, the later would restore it wrongly.
_limiting = threading.Lock()
_this_thread = threading.local()


def thread_count() -> int:
    """The processors that are ours, and no more than `OMP_NUM_THREADS` asks of the libraries."""
    ours = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(ours or 1, int(asked) if asked.isdecimal() else MOST_THREADS, MOST_THREADS))


def in_threads(work: Callable[[Item], T], items: Iterable[Item]) -> Iterator[T]:
    """`map(work, items)`, to be read to its end. Work that asks for threads again gets none."""
    items = list(items)
    count = min(len(items), thread_count())
    if count < 2 or getattr(_this_thread, "is_helper", False):
        yield from map(work, items)
        return
    with one_blas_thread(), ThreadPoolExecutor(count, initializer=_become_helper) as pool:
        yield from pool.map(work, items)


def run_in_threads(work: Callable[[Item], Any], items: Iterable[Item]) -> None:
    """For work that fills its own part of an array."""
    for _ in in_threads(work, items):
        pass


def sum_in_threads(work: Callable[[Item], np.ndarray], items: Iterable[Item]) -> np.ndarray:
    return total(in_threads(work, items))


def total(parts: Iterator[np.ndarray]) -> np.ndarray:
    """The sum, in double precision, of one array or more. The first may be overwritten."""
    so_far = next(parts).astype(np.float64, copy=False)
    for part in parts:
        so_far += part
    return so_far


@contextmanager
def one_blas_thread() -> Iterator[None]:
    if not _limiting.acquire(blocking=False):
        yield
        return
    try:
        with _controller().limit(limits=1, user_api="blas"):
            yield
    finally:
        _limiting.release()


@cache
def _controller() -> Any:
    # SciPy has a BLAS of its own, which the controller knows only if it is loaded by now.
    import scipy.linalg  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _become_helper() -> None:
    _this_thread.is_helper = True
