"""Results computed on first use, once, however many threads ask."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")
# (name, compute) -> the result, from wherever other processes can find it too.
Share = Callable[[Hashable, Callable[[], Any]], Any]


class Memo:
    """Each key has its own lock, so a slow result does not hold up the others."""

    def __init__(self, share: Share | None = None) -> None:
        self._share = share
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, Lock] = {}

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._values:
            with self._locks.setdefault(key, Lock()):
                if key not in self._values:
                    self._values[key] = _read_only(compute())
        return self._values[key]

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, unless another process has the result. It is not kept here."""
        return compute() if self._share is None else self._share(key, compute)

    def __reduce__(self) -> tuple[type, tuple]:
        # Locks cannot be sent to another process; the results are computed again there.
        return Memo, ()


def _read_only(value: T) -> T:
    """Shared arrays refuse writes, so that one caller cannot spoil another's result."""
    for part in value if isinstance(value, tuple) else (value,):
        if isinstance(part, np.ndarray):
            part.flags.writeable = False
    return value
