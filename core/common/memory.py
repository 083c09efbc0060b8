"""A bounded in-memory cache that computes each value once, however many threads ask."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

import numpy as np
import pandas as pd

T = TypeVar("T")

# One request needs a few entries at once; evicting those would only recompute them.
_ALWAYS_KEPT = 4


class Memory:
    """Drops the least recently used values past `max_bytes` or `max_entries`."""

    def __init__(self, max_bytes: int, max_entries: int) -> None:
        self._max_bytes, self._max_entries = max_bytes, max_entries
        self._values: OrderedDict[Hashable, Future[Any]] = OrderedDict()
        self._sizes: dict[Hashable, int] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], T], growth: int = 0) -> T:
        """`growth` is the memory that a value which computes lazily will take later."""
        with self._lock:
            known = key in self._values
            future = self._values.setdefault(key, Future())
            self._values.move_to_end(key)
        if known:
            return future.result()
        try:
            value = compute()
        except BaseException as error:
            with self._lock:
                self._values.pop(key, None)
            future.set_exception(error)
            raise
        future.set_result(value)
        self._admit(key, footprint(value) + growth)
        return value

    def __contains__(self, key: Hashable) -> bool:
        """Whether the value is there, and finished."""
        return key in self._sizes

    def clear(self) -> None:
        """Values still being computed reach those who asked, and are not kept."""
        with self._lock:
            self._values.clear()
            self._sizes.clear()

    def _admit(self, key: Hashable, size: int) -> None:
        with self._lock:
            if key not in self._values:
                return
            self._sizes[key] = size
            total = sum(self._sizes.values())
            for old in list(self._values)[:-_ALWAYS_KEPT]:
                if total <= self._max_bytes and len(self._values) <= self._max_entries:
                    break
                if old in self._sizes:
                    total -= self._sizes.pop(old)
                    del self._values[old]


def footprint(value: Any, depth: int = 4) -> int:
    """Roughly the bytes of the arrays and tables inside `value`. One with two names counts once."""
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, pd.DataFrame):
        return len(value) * sum(8 if dtype.kind in "biuf" else 32 for dtype in value.dtypes)
    if isinstance(value, pd.Series):
        return 32 * value.size
    parts = getattr(value, "__dict__", value)
    if depth == 0 or not isinstance(parts, dict | list | tuple):
        return 64
    items = list(parts.values()) if isinstance(parts, dict) else parts
    # Of a long collection, such as thousands of gene sets, a sample stands for the rest.
    step = len(items) // 64 + 1
    sample = {id(item): item for item in items[::step]}
    return step * sum(footprint(item, depth - 1) for item in sample.values())
