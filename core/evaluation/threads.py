"""One BLAS thread for loops over small matrices, where waking a second costs more than it saves."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

SMALL_STUDY = 400

# The limit is the whole process's. Were two callers to set it, the later would restore it wrongly.
_limiting = threading.Lock()
_controller = cache(ThreadpoolController)


@contextmanager
def one_thread_if_small(n_samples: int) -> Iterator[None]:
    if n_samples > SMALL_STUDY or not _limiting.acquire(blocking=False):
        yield
        return
    try:
        with _controller().limit(limits=1, user_api="blas"):
            yield
    finally:
        _limiting.release()
