"""Where an analysis keeps its results."""

from collections.abc import Callable
from typing import Any, TypeVar

import psutil

from core.common.memory import Memory
from core.geometry.memo import Share

T = TypeVar("T")


class MemoryCache:
    """Bounded. A cache that outlasts the process extends it with `read` and `write`."""

    def __init__(self) -> None:
        self.results = Memory(max_bytes=2**27, max_entries=1024)
        # Apart, so that many classes' tables of markers cannot push out a long search.
        self.finished = Memory(max_bytes=2**27, max_entries=1024)
        # Prepared matrices and geometries: too large to `write`.
        self.working = Memory(max_bytes=psutil.virtual_memory().total // 12, max_entries=64)

    def get(self, key: str, compute: Callable[[], T]) -> T:
        def stored() -> T:
            if (result := self.read(key)) is None:
                self.write(key, result := compute())
            return result

        return self.finished.get(key, stored)

    def sharing(self, key: str, values: int) -> Share:
        """Where large arrays that are made from so many `values` go, for other processes to use."""
        return lambda _, compute: compute()

    def read(self, key: str) -> Any:
        """The result that was written under `key`, or None."""

    def write(self, key: str, result: Any) -> None:
        """Keep a result beyond this process, if this cache can."""

    def forget(self) -> None:
        """Drop all that is in memory."""
        self.results.clear()
        self.finished.clear()
        self.working.clear()
