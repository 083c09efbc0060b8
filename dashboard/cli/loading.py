"""Importing the libraries, which is most of a command's time on a small study."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def loading_libraries() -> Iterator[None]:
    """Modules live until the end, so the collector need not search them, now or on exit.

    Dask is hidden meanwhile. Wherever it is installed, AnnData would load it for arrays that we
    never make, and that takes a fifth of a short command's time.
    """
    hidden: dict[str, Any] = {} if "dask" in sys.modules else {"dask": None}
    sys.modules.update(hidden)
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        for name in hidden:
            del sys.modules[name]
