"""Results computed on first use, once, however many threads ask."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


class Memo:
    """Each key has its own lock, so a slow result does not hold up the others."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, Lock] = {}

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._values:
            with self._locks.setdefault(key, Lock()):
                if key not in self._values:
                    self._values[key] = _read_only(compute())
        return self._values[key]

    def __reduce__(self) -> tuple[type, tuple]:
        # Locks cannot be sent to another process; the results are computed again there.
        return Memo, ()


def _read_only(value: T) -> T:
    """Shared arrays refuse writes, so that one caller cannot spoil another's result."""
    for part in value if isinstance(value, tuple) else (value,):
        if isinstance(part, np.ndarray):
            part.flags.writeable = False
    return value
