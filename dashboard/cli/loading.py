"""Importing the libraries, which is most of a command's time on a small study."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading_libraries() -> Iterator[None]:
    """Modules live until the end, so the collector need not search them, now or on exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
